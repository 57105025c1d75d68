# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# stat's output beside perf stat's.

set -- work instructions=20000000 mispredicts=50
pmcread stat "$@" 2>table
for line in 'msec task-clock +# .* CPUs utilized' 'context-switches +# .*/sec' \
	cpu-migrations page-faults 'cycles +# .* GHz' 'stalled-cycles-frontend +# .*% frontend' \
	'instructions +# +0\.500 insn per cycle' 'branches +# .*/sec' \
	' 50 +branch-misses +# .*% of all branches' 'seconds time elapsed' 'seconds user'; do
	says "the default has /$line/" table "$line"
done

for options in '' -a '-r 1' '-I 10'; do
	# shellcheck disable=SC2086 # words
	pmcread stat $options gzip -c table >table.gz 2>err
	is "stat $options leaves standard output to the command" "$(gzip -c table | cmp - table.gz 2>&1)" ''
	says "and has its table on standard error" err 'seconds time elapsed'
done
is "a format asks for standard output" "$(pmcread stat --format table true 2>err | grep -c elapsed)" 1

# The shape of each line: numbers become N, and the derived figure goes.
shape()
{
	sed -E '/^(#|$)/d; s/^ +//; s/,[^,]*,[^,]*$//; s/[0-9]+(\.[0-9]+)?/N/g' | sort -u
}

sleep 1000 &
while read -r options; do
	# shellcheck disable=SC2086 # words
	is "-x, $options" \
		"$(pmcread stat -x, -e task-clock,instructions $options sleep 0.25 2>err | shape)" \
		"$(perf stat -x, -e task-clock,instructions $options sleep 0.25 2>&1 | shape)"
done <<END
--
-r 2
-a -I 100
-a -A
-a -A -I 100
END

pmcread stat -x, -e instructions --per-thread true >ours 2>err
says "a thread leads its line" ours '^true-[0-9]+,[0-9]+,,instructions,[0-9]+,100\.00,'
perf stat -x, -a -e cs -G stat-output sleep 0.1 2>theirs
pmcread stat -x, -a -e cs --per-cgroup true >ours 2>err
is "a cgroup follows the event" "$(grep stat-output ours | tr -d / | shape)" \
	"$(sed 's/<[a-z ]*>/0/' theirs | shape)"
is "what the CPU lacks" "$(pmcread stat -x, -e node-prefetches true 2>err)" \
	"$(perf stat -x, -e node-prefetches true 2>&1)"

pmcread stat --format json -e 'Instructions:u,{cycles:u,cs}' "$@" >lines 2>err
is "JSON" "$(jq -c '[.final, (.counts | keys_unsorted), .metrics.ipc, .quality]' lines)" \
	'[true,["Instructions:u","cycles:u","cs"],0.5,{}]'
