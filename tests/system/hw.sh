# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh disable=SC2034 # the tests use these
#
# For the tests of a real host. It has other work, so they look only at their own
# processes. Real counters add a little at each interrupt, so all has a margin.

LOOP=400000000 MARGIN_PPM=20000

# What a sound host may answer instead of counting. Anything else is a failure.
EXCUSES='no PMU|KVM gives the PMU|is held|cannot keep perf off|no driver|does not share|pinned too many'

# has_counters MODE: skips, with pmcread's reason, if that mode has none here.
has_counters()
{
	pmcread stat --pmu "$1" -e instructions:u -o /dev/null true 2>why &&
		! grep -q 'not counted' why && return
	if grep -qE "$EXCUSES" why; then
		skip "$1 mode: $(grep -E "$EXCUSES" why | head -n 1)"
	else
		fail "$1 mode: $(cat why)"
	fi
	return 1
}

has_guests()
{
	minivm run 2>why && return
	skip "no guest runs here, even without pmcmod: $(cat why)"
	return 1
}
