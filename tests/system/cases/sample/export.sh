# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# What perf, on the machine that recorded it, makes of an exported recording.

exported()
{
	record "$@"
	rm -f perf.data
	pmcread export --to perf -i data 2>err || fail "pmcread: $(cat err)"
}

perf_rows()
{
	perf report --stdio -t '|' -g none --no-children "$@" 2>err | grep '^[^#]' |
		sed 's/ *| */|/g; s/^ *//; s/ *$//' >rows
}

of() { grep -F -- "|$1" rows | cut -d'|' -f1 | added; }

# Reading the kernel's symbols takes perf long here, so it does that once, on one machine.
if [ "$MACHINE" = amd ]; then
	exported -e cpu-clock -F 500 -g work faults=4000
	perf_rows -F sample,sym
	is "perf has every sample" "$(of '')" "$(samples)"
	hottest=$(grep -F '|[k] ' rows | sort -rn | head -1)
	is "the kernel's hottest function, ${hottest##* }, has those that kallsyms gives it" \
		"${hottest%|*}" "$(samples_in "^${hottest##* }\$")"
fi

if [ "$MACHINE" != intel-v5 ]; then
	# shellcheck disable=SC2016 # for the inner shell
	exported --vm -e instructions:G -c 300007 -- sh -c '
		minivm instructions=90000000 run -- -name web
		minivm instructions=30000000 run -- -name "$(printf "db\033[1m")"'
	perf_rows --symfs /tmp -F period,comm
	near "a guest's instructions" "$(of web)" 90000000 30000
	near "and another's, whose name stays text" "$(of 'db\x1b[1m')" 30000000 30000
else
	exported -e mem-loads:u -c 1009 taskset 1 work misses=3100 hits=2000
	perf_rows --symfs /tmp --mem-mode -F sample,local_weight,mem
	is "loads from memory, and from the last cache" "$(of '100|Local RAM') $(of '40|L3')" '3 2'
fi
