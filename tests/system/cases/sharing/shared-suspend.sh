# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# The same through perf, which does not program the last CPU again by itself.

PMU_MODE=shared
# shellcheck source=tests/system/cases/host/suspend.sh
. /usr/local/bin/suspend.sh
