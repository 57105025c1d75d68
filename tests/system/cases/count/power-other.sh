# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# A POWER whose PMU is out of reach gets software events, and a line saying why.

count -- work naps=100
says "the reason" err 'cycles, instructions, llc-misses: not counted: .*POWER9 runs in the compatibility mode'
is "no value" "$(row host:cycles kind=host)" ""
at_least "time is counted" "$(row host:task-clock kind=host)" 1000000
