# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# What a switch and an exit cost on POWER. Needs --cpus 1 --icount=3.

# shellcheck source=tests/system/meter.sh
. meter.sh
PROFILE=0

prepare processes=2 yields=2000
meter pmcread stat -e "$FOUR_EVENTS" -p "$pids" --
between "instructions for a switch" "$added" 50 300

most=400
[ "$MACHINE" != power8 ] || most=900
prepare exits=2000
meter pmcread --vm -e "$FOUR_EVENTS" --
between "for an exit to the VMM" "$added" 200 $most
followed=$added
meter pmcread stat -e "$FOUR_EVENTS" --
between "a guest that no session follows keeps its registers" "$added" 0 $((followed - 100))
