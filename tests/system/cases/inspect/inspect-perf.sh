# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh disable=SC2016 # the guest expands those
#
# A guest's kernel functions and their callers, beside perf's inside it for the same work.

# shellcheck source=tests/system/linux-guest.sh
. linux-guest.sh

# A fixed period would keep step with the loops, which an emulator runs so evenly.
RATE=8000
# Interrupts follow the clock, and so differ between the runs.
PAIRS='!/asm_sysvec_/ { n[$5 ";" $3] += $1 } END { for (pair in n) print "pair=" pair, n[pair] }'

# Lines of "FUNCTION CALLER SHARE", in hundredths of a percent, from those of "CALLER;FUNCTION N".
shares_of()
{
	awk '{ n = split($1, frame, ";"); sum[frame[n] " " frame[n - 1]] += $2; all += $2 }
		END { for (pair in sum) printf "%s %.0f\n", pair, 10000 * sum[pair] / all }' | sort -k3,3nr
}

# compare WHAT WORK. Where a sample is in a retpoline, perf finds no caller.
compare()
{
	./in-guest web "$2"
	inspect web "$2" -g -e instructions:Gk -F $RATE
	fold_stacks
	grep '^web;dd;' stacks | grep -v 'asm_sysvec_' | shares_of >ours

	: >web.out
	perf_rate 100000
	./in-guest web "perf record -B -N -m 16M -g -e instructions:k -F $RATE -o /tmp/perf.data sh -c '$2'"
	./in-guest web "perf script -i /tmp/perf.data --comms dd -F period,ip,sym | awk -v RS= '$PAIRS'"
	sed -n 's/^pair=\(.*\)\r$/\1/p' web.out | shares_of | grep -v unknown | head -5 >theirs
	is "$1: perf finds five functions" "$(wc -l <theirs)" 5
	while read -r function caller expected; do
		between "$1: $function from $caller, where perf has $expected" \
			"$(awk -v pair="$function $caller" '$1 " " $2 == pair { print $3 }' ours)" \
			$((expected > 300 ? expected - 200 : expected / 3)) $((expected + 200))
	done <theirs
}

for kernel in $(guest_kernels); do
	GUEST_PROGRAMS=perf start_guest web "$kernel" -m 512
	booted web
	./in-guest web 'cd /proc/sys/kernel; echo 100000 >perf_event_max_sample_rate; echo 0 >perf_cpu_time_max_percent'
	compare "$kernel, random bytes" 'dd if=/dev/urandom of=/dev/null bs=4096 count=10000'
	compare "$kernel, small writes" 'dd if=/dev/zero of=/tmp/file bs=100 count=200000'
	stop_guest web
done
