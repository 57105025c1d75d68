# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# All counters sample at once. The lab's runner watches for unknown NMIs and stalls.

abi overflows
