# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# The model's PEBS under Linux's own perf driver, which is its referee. No pmcmod here.
# A switch can cost a record, so the work runs at a real-time priority and with --icount.

# Linux 6.1 calls format 5 format 4.
dmesg >log
says "perf's driver finds the format" log "PEBS fmt$((PEBS_FORMAT - (PEBS_FORMAT == 5)))"

perf_rate 100000
# precisely FIELDS ARG...: prints how many samples have each value of those.
precisely()
{
	fields=$1
	shift
	taskset 1 perf record -B -N -q -o perf.data "$@" >where
	perf script -i perf.data -F "$fields" | sort | uniq -c | xargs
}

p=upp
[ "$PEBS_FORMAT" != 1 ] || p=up
# A period's last event only arms PEBS, and the one after it has the record.
got=$(precisely ip -e r20d1:$p -c 1000 work priority=1 misses=100500 callers=1)
read -r start _ data <where
[ "$PEBS_FORMAT" != 1 ] || start=$((start + MISS_LENGTH))
miss=$(printf %x $((start + MISS_AT)))
is "perf has the instruction that missed" "$got" "100 $miss"
is "an overflow that no miss follows has no record" \
	"$(precisely ip -e r20d1:$p -c 10000 work priority=1 misses=$((3 * 10001 - 1)))" "2 $miss"

# The loop counts down in RAX.
is "a record has the registers of the miss after the overflow" \
	"$(precisely iregs -e r20d1:$p -c 1000 --intr-regs=ax work priority=1 misses=1500 | sed 's/.*AX://')" \
	"$(hex "1500 - 1001")"

loads=cpu/event=0xcd,umask=1,ldlat=50/$p
[ -z "$LOAD_COMPANION" ] || loads="{$LOAD_COMPANION:u,$loads}"
is "and a load's address and latency" \
	"$(precisely addr,weight,ip -d -W -e "$loads" -c 1000 \
		work priority=1 misses=50500 hits=9000 callers=1)" "50 ${data#0x} 100 $miss"

# The loop has two instructions, and records are an odd number apart.
is "it has each instruction of a loop in turn" \
	"$(precisely ip -e instructions:$p -c 100002 work priority=1 instructions=10050000 |
		cut -d' ' -f1,3)" "50 50"
