# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# Precise samples have whole stacks too, whoever programs the PMU.

for mode in direct shared; do
	profile -g --pmu $mode -e instructions:upp stacks deep=3
	report
	at_least "$mode" "$(share total '.symbol == "main"')" 9500
done
