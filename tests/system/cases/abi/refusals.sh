# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# A request that is refused writes no register.

set_watchdog 0
writes=$(msr all "$LAB_WRITES")
abi boundaries
is "no register was written" "$(msr all "$LAB_WRITES")" "$writes"
