# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# Where there are no precise samples, the cause and a way on.

case $MACHINE in
amd*) cause='has no IBS' ;;
intel-v2) cause='has no PEBS' ;;
intel-pebs7) cause='format that pmcmod does not know' ;;
intel-cwf) cause="architectural PEBS, which this kernel's perf does not know" ;;
power*) cause='no instruction.*PM_MRK_DATA_FROM_L3MISS' ;;
esac
echo earlier >data
exits "cycles:pp" 2 "cannot be precise.*$cause" pmcread record -o data -e cycles:pp true
says "and what to do" err '[Ww]ithout the p|drop the p'
is "an earlier recording stays where it is" "$(cat data)" earlier

record -e cycles:P work instructions=30000000
is "cycles:P falls back, and the recording says so" \
	"$(field precision 'kind=event .* samples=1') $(samples precise=)" "0 0"
at_least "with samples" "$(samples)" 1
