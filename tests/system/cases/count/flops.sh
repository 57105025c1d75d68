# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# FLOPs. Time must follow instructions here (--icount), or no load would be steady.

ROUNDS=8000000

case $MACHINE in
power*)
	# Ten events on four counters.
	per_round=22 fmas=$((4 * ROUNDS)) per_fma=4 ppm=30000 ;;
intel-v[45] | vmx)
	# With AVX-512, five.
	per_round=37 fmas=$((4 * ROUNDS)) per_fma=8 ppm=30000 ;;
*)
	per_round=37 fmas=1000000 per_fma=8 ppm=0 ;;
esac

tally -M flops work rounds=$ROUNDS
near "a task's mix" "$(row flops)" $((ROUNDS * per_round)) $ppm
near "and its rate" "$(row flops-per-second | cut -d. -f1)" \
	$(($(row flops) * 1000000000 / $(row interval_ns))) 1000

case $MACHINE in
amd-zen5 | intel-cwf)
	tally -M flops-single,flops-double work rounds=$ROUNDS
	near "in single precision" "$(row flops-single)" $((ROUNDS * 21)) 30000
	near "and in double" "$(row flops-double)" $((ROUNDS * 16)) 30000 ;;
esac

case $MACHINE in
amd*)
	case $MACHINE in amd-v2) raw=r1f03 ;; amd-zen5) raw=rf03 ;; *) raw=rff03 ;; esac
	is "perf agrees, on its own pair of counters" "$(perf_count $raw work fmas=1000)" 8000 ;;
intel-v[45])
	is "perf agrees that an FMA counts twice" "$(perf_count r10c7 work fmas=1000)" 2000 ;;
esac

if has_kvm; then
	count -M flops -- sh -c "minivm fmas=$fmas run -- -name sums &
		minivm instructions=50000000 run -- -name other; wait"
	near "a guest's fused multiply-adds" "$(row flops vm=sums)" $((fmas * per_fma)) $ppm
	is "its neighbour has none" "$(row flops vm=other)" 0
	says "the caveat is with the number" csv ',sums,.*flops caveat \('
	[ $ppm != 0 ] || is "exactly" "$(row quality vm=sums | grep -c 'flops scaled')" 0

	count -M flops -- minivm rounds=$ROUNDS run
	near "a guest's mix" "$(row flops kind=vm)" $((ROUNDS * per_round)) $ppm
fi

if [ "$MACHINE" = vmx ]; then
	count -M flops-by-width -- minivm rounds=$ROUNDS run
	is "eight events" "$(head -n 1 csv | grep -o guest:FP_ARITH | wc -l)" 8
	says "share four counters" csv 'flops scaled [0-9]'
	for term in single-scalar=1 single-128=4 single-256=16 double-scalar=2 \
		double-128=6 double-256=8 single=21 double=16; do
		near "flops-${term%=*}" "$(row "flops-${term%=*}" kind=vm)" \
			$((ROUNDS * ${term#*=})) 30000
	done
	near "their total" "$(row flops kind=vm)" $((ROUNDS * 37)) 30000
fi

[ "${MACHINE#power}" = "$MACHINE" ] || return 0
tally -M ipc,llc-mpki,llc-miss-ratio,branch-miss-ratio,stalls work rounds=$ROUNDS
millionths() { row "$1" | tr -d . | sed 's/^0*//'; }
near "ipc" "$(millionths ipc)" $((17000000 / 134)) 30000
near "llc-mpki" "$(millionths llc-mpki)" $((1000000000 / 17)) 30000
near "llc-miss-ratio" "$(millionths llc-miss-ratio)" 333333 1000
near "branch-miss-ratio" "$(millionths branch-miss-ratio)" 500000 30000
[ "$MACHINE" != intel-cwf ] || return 0
near "frontend-stall-share" "$(millionths frontend-stall-share)" $((1000000 / 134)) 30000
