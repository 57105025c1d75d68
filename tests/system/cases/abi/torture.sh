# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# A random mix of everything. SEED, MINUTES and the first ROUND may come from the
# kernel's command line.

export KVM_MODULE LAB_MISSES
! is_debug_kernel || export SLOW_KERNEL=1
torture "${SEED:-1}" $((${MINUTES:-1} * 60)) "${ROUND:-0}" || fail "torture ended with status $?"
