# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# On a real host: what it is, for a report, and pmcread's own checks of it.

pmcread doctor >out 2>&1
status=$?
cat out
is "doctor's status" $status 0
