# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# Without a guest filter, each exit adds the same few host instructions to the
# guest's count. docs/accuracy.md states the figures that this prints.

# per_exit STEP...
per_exit()
{
	count -e instructions -- taskset 2 minivm instructions=300000000 "$@" run
	exits=$(row guest:exits kind=vm)
	extra=$((($(row guest:instructions kind=vm) - 300000000) / exits))
}

per_exit exits=5000
between "extra instructions for each exit" $extra 500 900
few=$extra
per_exit exits=40000
near "the same with eight times the exits" $extra $few 20000

taskset 2 work timer=10000 &
per_exit exits=20000
near "the same under a 10 kHz timer" $extra $few 100000
per_exit
at_least "which causes exits by itself" "$exits" 600
near "that cost the same too" $extra $few 200000
