# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# The interface itself, from C.

abi requests mappings accounts privileges rings losses
