# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# One CPU of the emulator does not disturb another's guest. Stock QEMU fails this:
# see tests/lab/qemu/patches/0005-x86-lost-updates.patch. No pmcmod here.

taskset -c 1 work fp-loads=1000000000000 &
taskset -c 0 minivm exits=10000 run
is "a guest survives while another CPU loads its FPU" $? 0
