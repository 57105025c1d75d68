# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# pmcread record, and the replay of its counts.

replay() { pmcread "$@" --format csv -o csv 2>err || fail "pmcread: $(cat err)"; }

record --vm -I 100 -- sh -c '
	minivm vcpus=2 instructions=5000000 misses=700 run sleep=300 -- \
		-name web -uuid 0a1b2c3d-0000-4000-8000-00000000beef &
	minivm instructions=3000000 misses=50 run -- -name db; wait'
is "the file is private" "$(stat -c %a data)" 600
rmmod pmcmod
replay --vm -i data
is "--vm -i, with no module: misses" "$(row guest:llc-misses vm=web) $(row guest:llc-misses vm=db)" "1400 50"
near "instructions" "$(row guest:instructions vm=db)" 3000000 $((GUEST_PPM ? 100000 : 0))
is "only totals" "$(rows final=false)" 0
replay --vm uuid:0a1b2c3d-0000-4000-8000-00000000beef -i data --per-vcpu
is "one VM by its uuid, for each vCPU" "$(row guest:llc-misses kind=vcpu)" "700 700"
replay --vm -i data -I 200
is "intervals add up" "$(total guest:llc-misses vm=web final=false)" 1400
insmod /work/pmcmod.ko
exits "threads were not told apart" 1 'record with -a' pmcread stat -i data --per-thread
exits "a VM's name after a space" 127 'write --vm=nonesuch' pmcread record -o other --vm nonesuch true
exits "events are the recording's" 2 'to pmcread record instead' pmcread stat -i data -e cycles
exits "-o onto the recording" 2 'choose another file' pmcread dump -i data -o data

pmcread record -o data -z -e instructions:u -c 1000003 work threads=2 instructions=10000000 \
	misses=321 >threads 2>err
says "an earlier recording is kept" err 'data was there already, and is now data.old$'
exits "whole" 0 ' samples, ' pmcread dump -i data.old
replay stat -i data
near "stat -i, compressed" "$(counted instructions:u)" 20000000 300000
replay stat -i data --per-thread
while read -r tid; do
	near "a thread's count of what is sampled by" "$(row counts:instructions:u "tid=$tid")" 10000000 300000
done <threads
pmcread stat -i data >out 2>err
says "the command is named" out "'work threads=2"
says "with its times" out 'seconds user'
dump -i data -t "$(head -1 threads)" --type sample
is "dump's filters" "$(distinct tid)" "$(head -1 threads)"
exits "a third is kept too" 0 'is now data.old.1$' pmcread record -o data true

pmcread record -o - --also-count llc-misses:u -- sh -c 'echo spoken; work misses=99' 2>piped.err |
	pmcread stat -i - --format csv -o csv 2>err
is "through a pipe" "$(counted llc-misses:u)" 99
says "which the command's output stays out of" piped.err '^spoken$'
{ pmcread record -o - -a -I 50 2>err; echo $? >status; } | head -c 10 >/dev/null
is "a closed pipe ends it" "$(cat status)" 1

collect pmcread record -o killed -I 50 -e cpu-clock -- minivm host-misses=5 touch=begun await=ended 2>err
has_samples() { pmcread dump -i killed --type counts 2>/dev/null | grep -q comm=minivm; }
await has_samples
kill_collector
exits "after kill -9 it reads up to the cut" 0 'killed ends early: it was cut off' pmcread stat -i killed
says "with counts" out task-clock

mkdir small
mount -t tmpfs -o size=192k tmpfs small
exits "a full disk" 1 'No space left.*can be read up to there' pmcread record -o small/data -a -F 1000
exits "reads up to the cut" 0 'cut off' pmcread dump -i small/data -o lines
at_least "with samples" "$(samples)" 1
umount small
exits "COMMAND's status" 3 'wrote .* seconds to pmcread.data' pmcread record sh -c 'exit 3'
