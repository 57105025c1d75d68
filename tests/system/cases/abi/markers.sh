# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# For the debug kernel, whose checks give an NMI room between any two loads.

abi markers
