# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# The sampler's own register writes are no hot spot, and a program's are not hidden.

# shellcheck disable=SC2016 # for that shell
dump -F 5000 -m 1M sh -c 'for _ in $(seq 20); do work naps=5 instructions=3000000; done'
at_least "short commands that switch often: samples" "$(samples)" 300
between "in the code that writes MSRs" "$(samples_in '^native_write_msr')" 0 $(($(samples) / 100))

# shellcheck disable=SC2046 # a list
dump -e instructions:k -c 20011 -m 1M taskset 1 msr 0 $(yes "$LAB_NMI_DELAY=0" | head -n 30000)
at_least "a program that does write them" "$(samples_in '^native_write_msr')" 3
