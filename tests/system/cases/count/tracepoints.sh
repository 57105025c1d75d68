# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# Tracepoints and probes, counted and sampled by name. "stacks turns=N kernel" calls
# getppid() N/100 times, and nothing else here calls it.

ASKS=syscalls:sys_enter_getppid

stacks turns=1000000000000 kernel & bystander=$!
tally -e $ASKS,sched:sched_process_exec stacks turns=123400 kernel
is "a command's, and not another task's" "$(counted $ASKS)" 1234
kill $bystander
wait
tally -e sched:sched_switch,cs work naps=50
at_least "a switch is of the task that leaves" "$(counted sched:sched_switch)" 50
is "as often as that does" "$(counted sched:sched_switch)" "$(counted cs)"
tally -e raw_syscalls:sys_enter stacks turns=50000 kernel
is "as perf counts them" "$(counted raw_syscalls:sys_enter)" \
	"$(perf_count raw_syscalls:sys_enter stacks turns=50000 kernel)"
tally -e $ASKS,instructions:u --per-thread sh -c 'stacks turns=30000 kernel & stacks turns=10000 kernel; wait'
is "for each thread" "$(cells "counts:$ASKS" | sort -n | grep -x ... | head -2 | xargs)" "100 300"
tally -e 'syscalls:sys_*_getppid' stacks turns=700 kernel
is "a pattern" "$(counted $ASKS) $(counted syscalls:sys_exit_getppid)" "7 7"
tally -e 'sched:*' true
is "a whole system" "$(counted sched:sched_process_exit)" 1

pmcread stat -e $ASKS -x, -o outer pmcread stat -e $ASKS -x, -o inner stacks turns=900 kernel 2>err
is "two sessions at once" "$(cut -d, -f1 outer inner | grep '^[0-9]' | xargs)" "9 9"

exits "a typo" 2 "did you mean sched:sched_switch" pmcread stat -e sched:sched_swich true
exits "an unknown system" 2 "pmcread list tracepoint" pmcread stat -e nothing:at_all true
exits "too many" 2 "tracepoints match 'syscalls:\*', and the limit is 48" pmcread stat -e 'syscalls:*' true
[ ! -e /sys/kernel/tracing/events/ftrace/function/id ] ||
	exits "every function" 1 "would slow every function" pmcread stat -e ftrace:function true
[ "$MACHINE" != power8 ] ||
	exits "one in a hash fault" 1 "could hang the CPU" pmcread record -o data -e powerpc:hash_fault true
exits "a mode" 2 "a tracepoint cannot tell" pmcread stat -e sched:sched_switch:u true
exits "no system" 2 "did you mean sched:sched_switch" pmcread stat -e sched_switch true
pmcread list sched_wak >listed 2>err
says "they are listed" listed sched:sched_waking

profile_of()
{
	rm -f data
	pmcread record -o data "$@" 2>record.err || fail "pmcread: $(cat record.err)"
}
stacks_of() { pmcread export --to folded -i data "$@" 2>err; }

profile_of -g -e $ASKS stacks turns=20000 kernel
stacks_of >folded
says "each is a sample, with its stack" folded ';main;take_step;asking;.*getppid.* 200$'
profile_of -e $ASKS -c 10 taskset 1 stacks turns=20000 kernel
report
is "or one in ten" "$(of_rows 'map([.samples, .events]) | transpose | map(add) | join(" ")')" "20 200"
profile_of -g -e sched:sched_process_exec,cs,faults work naps=40 faults=500
stacks_of -e sched:sched_process_exec >folded
says "a stack in the kernel" folded ';do_execveat_common.*;bprm_execve.* 1$'
between "switches" "$(stacks_of -e cs | grep nanosleep | sed 's/.* //' | added)" 30 42
report -e faults -s dso
between "and faults, where they happen" "$(of_rows 'map(select(.dso == "work") | .samples) | add')" 500 540
pmcread export --to perf -i data 2>err
is "perf reads them" "$(perf script -F event -G 2>err | grep -c sched:sched_process_exec)" 1

# Its name could pass for modifiers.
perf probe -x /lib/*/libc.so.6 -a up=getppid 2>err ||
	fail "perf probe: $(cat err)"
tally -e probe_libc:up stacks turns=300 kernel
is "a library's probe" "$(counted probe_libc:up)" 3
# A breakpoint takes a copy of its page.
copied_code() { awk '/^[0-9a-f]+-/ { code = /r-xp.*libc/ } code && /^Anonymous:/ { n += $2 } END { print n + 0 }' "/proc/$1/smaps"; }
stacks poll=100000 & bystander=$!
stacks poll=100000 & target=$!
await grep -q libc /proc/$target/maps
pmcread stat -e probe_libc:up -p $target -- minivm touch=counting await=ended 2>err & counter=$!
await test -e counting
at_least "is in the target" "$(copied_code $target)" 4
is "and in no other process" "$(copied_code $bystander)" 0
touch ended
kill $bystander $target
wait $counter || fail "pmcread: $(cat err)"
tally -e probe_libc:up sh -c 'stacks turns=300 kernel; stacks turns=400 kernel; true'
between "its children have it too" "$(counted probe_libc:up)" 7 8
tally -e probe_libc:up -a stacks turns=300 kernel
is "or the whole host" "$(counted probe_libc:up)" 3
profile_of -g -e probe_libc:up stacks turns=200 kernel
stacks_of >folded
says "with its callers" folded ';main;take_step;asking;[_a-z]*getppid 2$'
perf probe -q -d probe_libc:up || fail "the probe is still held"
if [ -e /sys/kernel/tracing/kprobe_events ]; then
	echo 'p:probe/parent __task_pid_nr_ns' >>/sys/kernel/tracing/kprobe_events
	tally -e probe:parent stacks turns=100000 kernel
	between "a probe in the kernel" "$(counted probe:parent)" 1000 1010
	echo '-:probe/parent' >>/sys/kernel/tracing/kprobe_events || fail "the probe is still held"
else
	skip "a probe in the kernel: this one has no CONFIG_KPROBE_EVENTS"
fi

if [ "$(nproc)" -gt 1 ] && [ "${MACHINE#power}" = "$MACHINE" ]; then
	tally -e $ASKS -a sh -c 'taskset 2 stacks turns=500 kernel
		echo 0 >/sys/devices/system/cpu/cpu1/online; echo 1 >/sys/devices/system/cpu/cpu1/online
		sleep 1; taskset 2 stacks turns=600 kernel'
	is "a CPU that goes and comes, and the shell's own" "$(counted $ASKS)" 12
fi

has_kvm || return 0
case $MACHINE in
power*) EXITS=kvm:kvm_userspace_exit ;;
*) EXITS=kvm:kvm_pio ;;
esac
count -e $EXITS -- sh -c 'minivm exits=300 run -- -name web & minivm exits=100 run -- -name db; wait'
between "for each VM" "$(row host:$EXITS vm=web)" 300 305
between "and the other" "$(row host:$EXITS vm=db)" 100 105
profile_of --vm -e $EXITS sh -c 'minivm exits=300 run sleep=300 -- -name web & minivm exits=100 run sleep=300 -- -name db; wait'
report -s vm
between "sampled too" "$(of_rows 'map(select(.vm == "web") | .samples) | add')" 300 305
