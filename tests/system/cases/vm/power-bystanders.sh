# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# A guest that no session follows keeps its registers to itself. Borrowing them takes
# thousands of instructions at each exit. Needs --cpus 1 --icount=3.

# shellcheck source=tests/system/meter.sh
. meter.sh
PROFILE=0

prepare exits=1000
meter pmcread --vm -e "$FOUR_EVENTS" --
at_least "an exit of a guest that is followed" "$added" 1000
meter pmcread stat -e "$FOUR_EVENTS" --
between "and of one that is not" "$added" 0 600
