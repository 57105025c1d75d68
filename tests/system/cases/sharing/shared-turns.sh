# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# The worker that changes turns outranks other tasks, and must leave them the CPU however
# slow perf is. Needs the debug kernel, where a change can take longer than a turn.

workers_ns()
{
	grep -l '^kworker/0:[0-9]*H' /proc/[0-9]*/comm | sed 's/comm$/schedstat/' |
		xargs cut -d ' ' -f 1 | sum
}

uptime_ms() { awk '{ printf "%d", $1 * 1000 }' /proc/uptime; }

# perf ends a sampler's throttling whenever it moves events, so these slow each change.
pmcread dump --pmu shared -C 0 -e cycles -c 128 -o /dev/null -- minivm touch=samples await=ended 2>said &
sampler=$!
await test -e samples
begin --pmu shared -I 100000 -e r4,r6,r8,r10,r12,r14,r16,r18,r1a,r1c,r20,r22
worked=$(workers_ns) began=$(uptime_ms)
sleep 5
share=$((($(workers_ns) - worked) / ($(uptime_ms) - began) / 10000))
end
wait $sampler || fail "pmcread: $(cat said)"
between "percent of a CPU for changing turns" $share 1 20
