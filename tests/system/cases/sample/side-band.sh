# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# The records beside the samples: tasks, their code, switches and VM exits.

# code_of PID: its first executable mapping, as a line of dump has it.
code_of()
{
	awk '$2 ~ /x/ { split($1, at, "-"); sub(/^0+/, "", at[1]); sub(/^0+/, "", at[2])
		print "start=0x" at[1] " end=0x" at[2] " .* inode=" $5 " path=" $6; exit }' "/proc/$1/maps"
}

odd='a "b" c=d'
cp "$(which work)" "$odd"
sleep 1000 & earlier=$!
await grep -q sleep "/proc/$earlier/cmdline"

modprobe -r vhost_net
begin_dump -a -e cpu-clock -F 10
"./$odd" threads=2 await=go >threads & program=$!
await has_lines threads 2
printf 'new\tname' >/proc/self/comm
code=$(code_of $program | sed 's/ path=.*//')
touch go
wait $program
modprobe vhost_net
address=$(awk '$1 == "vhost_net" { print $6 }' /proc/modules)
rmmod vhost_net
end

is "a task that was there" "$(lines_of task "pid=$earlier tid=$earlier .*comm=s(leep|h) ")" 1
is "with its code" "$(lines_of map "pid=$earlier .* $(code_of $earlier) snapshot=true")" 1
is "a kernel module that was there" "$(lines_of module 'name=pmcmod .* snapshot=true')" 1
is "a program's life" "$(grep " pid=$program " lines | grep -v ' sample ' | cut -d' ' -f2 | uniq | xargs)" \
	"fork exec map fork exit"
is "its threads" "$(field tid " fork .* pid=$program .* ppid=$program " | sort | xargs)" \
	"$(sort threads | xargs)"
is "its code" "$(lines_of map "pid=$program .* $code path=\"$PWD/a ..b.. c=d\"$")" 1
is "its vDSO" "$(lines_of map "pid=$program .* path=\"\[vdso\]\"$")" 1
at_least "its end" "$(lines_of exit "pid=$program .* last=true")" 1
is "a new name" "$(lines_of comm 'comm="new.u0009name"')" 1
is "a module comes and goes" "$(lines_of module "name=vhost_net start=$address end=[^ ]*( gone=true)?$")" 2
is "all in time order" "$(lines_out_of_order)" 0

dump -e cpu-clock -p $earlier -- work
is "with targets, only theirs" "$(distinct pid)" $earlier
dump -e cpu-clock -C 0 -- taskset 2 work
is "with -C, those of other CPUs too" "$(lines_of map 'path=/usr/local/bin/work$')" 1

# Rings of a page, and a reader that stands still while they overflow.
rm -f begun ended
# shellcheck disable=SC2016 # for that shell
collect pmcread record -o data -m 1 -e cpu-clock -F 2000 -- sh -c '
	minivm touch=begun await=stopped
	for _ in $(seq $(($(grep -m1 KernelPageSize /proc/self/smaps | tr -dc 0-9) * 6))); do work; done
	minivm touch=started await=never & echo $! >late; minivm await=ended' 2>record.err
await test -e begun
signal STOP
touch stopped
await test -e started
await test -s late
signal CONT
code=$(code_of "$(cat late)")
end
kill "$(cat late)"
dump -i data --type all
at_least "a stalled reader loses records of tasks" "$(field tasks ' lost ' | added)" 1
is "and reads them again" "$(lines_of map "pid=$(cat late) .* $code snapshot=true")" 1
says "which it says" record.err 'read again from /proc'
lost=$(($(field ring_full | added) + $(field nested | added)))
at_least "it loses samples" $lost 1
is "in the file, delivered and lost are all that were taken" $(($(samples) + lost)) \
	"$(field samples_taken | tail -2 | added)"
says "and in the summary" record.err "^pmcread: $(samples) samples, $lost lost"

events=cs,page-faults
perf_has_driver && events=$events,llc-misses:u
dump -e cpu-clock --switches --also-count $events -m 1M work naps=20 misses=777
pid=$(field pid ' exec ')
at_least "a switch for each nap" "$(grep " switch .* pid=$pid " lines | grep -vc preempted)" 20
# The session may stop before the last switch, which comes after the parent is told of the exit.
is "and one back" "$(sed -n "s/.* switch .* pid=$pid .*/out/p; s/.* switch .* next_pid=$pid .*/in/p" lines |
	xargs | sed 's/^\(out in \)\{19,\}out\( in\)\?$/in turn/')" "in turn"
is "each counts itself" "$(distinct cs " switch .* pid=$pid ")" 1
! perf_has_driver ||
	is "with the counts since the last" "$(field llc-misses:u " switch .* pid=$pid " | added)" 777
kill $earlier

has_kvm || return 0
case $MACHINE in
power*) reason=hypercall ;;
*) reason=io-instruction ;;
esac
dump --vm -e cpu-clock --exits --also-count exits -m 1M -- \
	minivm vcpus=2 exits=50 run sleep=300 exits=0 run -- -name web
# An interrupt that comes just before KVM reports an exit leaves it no reason.
for vcpu in 0 1; do
	between "a vCPU's exits have their reason" "$(lines_of vm-exit "vm=web vcpu=$vcpu reason=$reason ")" 48 52
	at_least "or none" "$(lines_of vm-exit "vm=web vcpu=$vcpu reason=($reason|-) ")" 52
done
is "all that were counted" "$(lines_of vm-exit)" "$(field exits ' domain=guest ' | added)"
between "one lasts for as long as the VMM sleeps" \
	"$(field duration_ns ' vcpu=0 ' | sort -n | tail -1)" 300000000 60000000000
is "only the last has no end" "$(lines_of vm-exit ' duration_ns=- ')" 2
[ $reason = hypercall ] || between "on x86, they have their port" "$(lines_of vm-exit ' port=0xe0$')" 96 100
