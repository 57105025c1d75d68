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

# An exit for an interrupt takes a path of its own, up to the handler, which runs
# thousands of instructions. The emulator's speed decides the mix of both kinds.
taskset 2 work timer=10000 &
per_exit
at_least "a 10 kHz timer causes exits" "$exits" 600
between "whose handler is not the guest's" $extra 500 1200
per_exit exits=20000
between "nor among other exits" $extra 500 1200
