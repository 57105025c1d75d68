# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# Clearwater Forest's offcore events, which Linux 6.1's perf does not know.

for mode in auto shared; do
	set -- --pmu $mode -e LLC-loads:u,LLC-load-misses:u work misses=1000 hits=500
	if [ $mode = shared ] && uname -r | grep -q '^6\.1\.'; then
		exits "shared: not 0, but refused" 1 'would ignore the extra register' pmcread stat "$@"
	else
		tally "$@"
		is "$mode: loads and misses" "$(counted LLC-loads:u) $(counted LLC-load-misses:u)" "1500 1000"
	fi
done
