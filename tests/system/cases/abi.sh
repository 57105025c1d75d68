# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# The interface itself, from C.

abi-test || fail "abi-test ended with status $?"
