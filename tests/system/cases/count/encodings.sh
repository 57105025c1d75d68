# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# Names give the registers that perf gives them.

registers="$SELECTS 0x1a6"
names="ref-cycles bus-cycles cache-misses L1-dcache-loads L1-dcache-load-misses
	L1-dcache-stores L1-icache-loads L1-icache-load-misses dTLB-loads dTLB-load-misses
	dTLB-store-misses iTLB-loads iTLB-load-misses branch-load-misses"
case $MACHINE in
power*)
	registers=798 names="$names LLC-loads LLC-load-misses LLC-stores LLC-prefetches
		L1-dcache-prefetches stalled-cycles-frontend stalled-cycles-backend
		cpu/event=0x4c042/"
	# perf 6.1 does not know it there.
	[ "$MACHINE" = power10 ] || names="$names pm_data_from_l2" ;;
intel*)
	registers="$registers 0x3f7" names="$names MEM_LOAD_RETIRED.L3_MISS
		frontend_retired.dsb_miss r5300c4 cpu/event=0x0e,umask=1,cmask=2,inv,edge/
		cpu/event=0xb7,umask=1,offcore_rsp=0x3fbfc00001/"
	# Older drivers give Ice Lake-SP the client's values; tests/drivers has its own.
	[ "$MACHINE" = intel-v5 ] || names="$names LLC-loads LLC-load-misses LLC-stores
		LLC-store-misses node-loads node-load-misses node-stores node-store-misses" ;;
*)
	registers=$SELECTS names="$names cpu/event=0x1d0,umask=3,cmask=2,inv,edge/" ;;
esac
[ -z "$SELECTS" ] || set_watchdog 0

# What is not zero, less the interrupt bit that only perf sets on x86.
programmed()
{
	for register in $registers; do [ -z "$SELECTS" ] || msr 0 "$register=0" 2>/dev/null; done
	# shellcheck disable=SC2086 # a list
	"$@" -o result -x, -C 0 -- msr 0 $registers 2>err >values
	grep -q 'not supported' result && return
	for value in $(tr -d - <values); do
		[ "$value" = 0 ] || printf '%#x ' \
			$((value & 0x430000 ^ 0x430000 || ${#SELECTS} == 0 ? value : value & ~0x100000))
	done
}

for name in $names; do
	case $name in
	*/) modifier=HG ;;
	*) modifier=:HG ;;
	esac
	is "$name" "$(programmed pmcread stat -e "$name")" \
		"$(programmed perf stat -e "$name$modifier" | sed 's/0x3\(0[0-9a-f]\{9\}\)/0x\1/; s/0x0*/0x/')"
done
