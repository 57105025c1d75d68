# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# pmcread report, on a program whose shares are known.

profile -g -e instructions:u shares turns=50000000 split
report --sort dso,symbol
for function in sixty:6000 thirty:3000 ten:1000; do
	between "the share of ${function%:*}" \
		"$(share self ".dso == \"shares\" and .symbol == \"${function%:*}\"")" \
		$((${function#*:} - 100)) $((${function#*:} + 100))
done
between "and of their caller" "$(share total '.symbol == "ninety"')" 8900 9100
pmcread export --to folded -i data >stacks 2>err
is "a stack" "$(grep ';thirty ' stacks | sort -k2 -rn | head -1 | sed 's/.*;main;//; s/ .*//')" \
	'take_step;share_out;ninety;thirty'
