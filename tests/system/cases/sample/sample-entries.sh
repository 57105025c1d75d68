# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# Two vCPUs take turns at each exit, so that many periods end on the way into a
# guest. That is the host's work. Needs --cpus 1 --icount.

# shellcheck source=tests/system/meter.sh
. meter.sh

prepare vms=1 entries=1 processes=2 yields=5000
dump -e instructions -c 30011 -m 2M -p "$pids" -- sh round
at_least "samples of the host" "$(samples mode=kernel)" 1000
is "none is of a guest that has yet to run" "$(samples mode=guest-unknown)" 0
