# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# -g, on a program that has no frame pointers and whose stacks are known.

# Under KASAN the reader falls behind large copies, and most of those samples have no callers.
unwound() { if is_debug_kernel; then grep -v '^stacks;leaf '; else cat; fi; }

# heaviest: that stack of a recording, from main() if it has that, with FRAME*N for repeats.
heaviest()
{
	pmcread export --to folded -i data 2>err | unwound | sort -k2 -rn | head -1 |
		sed 's/ .*//; s/.*;main;/main;/' | tr ';' '\n' | sed 's/^libc.so.6+.*/libc/; s/^0x.*/made/' | uniq -c |
		awk '{ printf "%s%s%s", (NR > 1 ? " " : ""), $2, ($1 > 1 ? "*" $1 : "") }'
}
stack_of()
{
	rm -f data
	pmcread record -o data -g "$@" 2>record.err || fail "pmcread: $(cat record.err)"
	heaviest
}
has_stack() { stack_of stacks "$2" >stack; says "$1" stack "$3"; }
# POWER's compiler does eight turns in the instructions of one.
case $MACHINE in
power*) SPEED=8 ;;
*) SPEED=1 ;;
esac
# On a busy host, the kernel would lower its limit until a short run had no samples to speak of.
[ $SPEED = 1 ] || perf_rate 100000
STEP='^main take_step' CUT='stop short of their thread'

has_stack "plain calls" deep=3 "$STEP descend\\*3 leaf$"
stack_of stacks turns=$((10000000 * SPEED)) deep=3 >/dev/null
is "of which nothing is said" "$(grep -c "$CUT" record.err)" 0
has_stack "more frames than the module follows" deep=300 "$STEP descend\\*300 leaf$"
has_stack "a frame that only an expression finds" aligned "$STEP aligned leaf$"
has_stack "untouched pages in between" buffer=50000 "$STEP buffered leaf$"
has_stack "through a library" library "$STEP qsort_r libc.* compare leaf$"
has_stack "through a signal" signal "$STEP signalled raise .* handle leaf$"
has_stack "through a JIT's code" jit "$STEP call_made_code made leaf$"
has_stack "a thread, from its start" thread '^stacks (clone libc|libc\*2) in_thread leaf$'
has_stack "beyond the copy, by frame pointers" framed=100 ' take_step framed\*100 leaf$'
has_stack "beyond it without" buffer=100000 '^stacks buffered leaf$'
says "which is said" record.err "$CUT"
is "a smaller copy" "$(stack_of --call-graph dwarf,8192 stacks buffer=50000)" 'stacks buffered leaf'
is "frame pointers alone" "$(stack_of --call-graph fp shares turns=20000000 split)" \
	'main take_step share_out ninety sixty'

stack_of -e cpu-clock stacks kernel >/dev/null
report
at_least "under the kernel's frames" "$(share total '.symbol == "asking"')" 5000

stack_of stacks secret >/dev/null
is "a recording has none of the stack's bytes" "$(grep -c 'attack at dawn' data)" 0

stacks turns=100000000000 deep=3 &
pmcread top -g -p $! -l 1000 --format json -o rows sleep 1 2>err
at_least "top, of a program that was there" "$(share total '.symbol == "main"')" 9500
dump -g -p $! -e cpu-clock --type sample sleep 1
is "and dump" "$(field user_stack ' mode=user ' | awk -F, 'NF >= 7 { n++ } END { print (n > NR * 0.95) }')" 1
kill $!

# A CPU's 2 MiB hold 36 such copies, and the reader is stopped for many more.
# shellcheck disable=SC2016 # for that shell
stack_of -e instructions:u -c 2000003 sh -c 'kill -STOP $PPID; taskset 1 stacks turns=$0 buffer=50000; kill -CONT $PPID' \
	$((60000000 * SPEED)) >stack
says "a reader that falls behind loses no sample" record.err ' samples, 0 lost'
dump -i data
at_least "they keep their addresses" "$(samples ' ip=0x[0-9a-f]* stack=dropped$')" 10
says "and are counted" record.err "^pmcread: $(samples stack=dropped) samples have no callers in user space"
