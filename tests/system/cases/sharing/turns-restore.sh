# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# However a session with turns ends, the registers are as they were.

case $MACHINE in
power*)
	registers=$PMU_SPRS events=ra080,ra082,ra098,ra09a,ra09c,ra09e ;;
amd*)
	registers="$SELECTS $COUNTERS $SHARED"
	events=fp_ret_sse_avx_ops.all,r1,r2,r4,r5,r6,r7,r8 ;;
*)
	registers="$SELECTS $COUNTERS $SHARED 0x1a6 0x1a7 0x3f7"
	events=LLC-loads,LLC-stores,node-loads,cpu/r1c6,frontend=0x11/,r1,r2,r4,r5,r6,r7,r8
	msr all 0x1a6=0x11 0x1a7=0x22 0x3f7=0x13 ;;
esac
[ -z "$SELECTS" ] || set_watchdog 0

# shellcheck disable=SC2086 # a list
state() { msr all $registers; }
restored() { [ "$(state)" = "$before" ]; }
before=$(state)

begin -I 100 -e $events
intervals 2
first=$(state)
changed() { [ "$(state)" != "$first" ]; }
await changed
set_online 1 0
set_online 1 1
intervals 2
end
is "turns go on through hotplug, and all adds up" "$(grep -c 'add up\|PMU taken' csv)" 0
says "there were turns" csv ' scaled '

before=$(state)
count -e $events -- sleep 0.2
is "after an orderly end" "$(state)" "$before"
begin -e $events
kill_collector
await restored
pass "after kill -9"

case $MACHINE in
intel*)
	exits "a bit that this model's register lacks" 1 'does not take 0x1000 in the extra register' \
		pmcread stat -e cpu/r1b7,offcore_rsp=0x1000/ true
	is "which is left as it was" "$(state)" "$before"
	msr all 0x1a6=0 0x1a7=0 0x3f7=0 ;;
esac
