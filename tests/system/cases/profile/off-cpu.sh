# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# Blocked time, of a program whose sleeps are known. On one CPU with --icount.

# blocked FUNCTION [ARG...]: in milliseconds.
blocked()
{
	name=$1
	shift
	pmcread report -i data --off-cpu --format json "$@" 2>err |
		jq -s "map(select(.name == \"$name\") | .total_events) | (add // 0) / 1e6 | round"
}

pmcread record -o data --off-cpu sh -c 'stacks deep=1 & stacks deep=1; wait' 2>err
is "waiting for a CPU is not being blocked" "$(blocked leaf)" 0

pmcread record -o data --off-cpu stacks doze=300 deep=1 poll=60 poll=40 2>err
between "one sleep" "$(blocked dozing)" 300 306
between "two from one place" "$(blocked polling)" 100 112
pmcread report -i data --off-cpu >tree 2>err
says "the tree has times" tree '^ *7[0-9.]*% +30[0-9]\.[0-9]  .*dozing$'
pmcread export --to folded --off-cpu -i data >stacks 2>err
says "each stack is whole" stacks ';main;take_step;dozing;.*;do_nanosleep 30[0-9]{7}$'
between "a part of the time" "$(blocked dozing --time +0.1,+0.2)" 99 101
report --off-cpu -s symbol
is "a sleep's own place is the scheduler's caller" "$(of_rows '.[0].symbol')" do_nanosleep
report -e cycles -s symbol
is "the usual samples are there too" "$(of_rows '.[0].symbol')" leaf

mkfifo gate
sh -c 'read -r _ <gate; exec stacks poll=100000' & sleeper=$!
pmcread record -o data --off-cpu -p $sleeper sh -c 'echo >gate; sleep 0.6' 2>err
between "one that outlasts the recording" "$(blocked polling)" 550 700
pmcread top --off-cpu -I 200 -s comm --format json -o rows stacks doze=700 2>err
at_least "top has a part of a sleep in each interval" "$(of_rows length)" 2
between "and all of it once" "$(of_rows 'map(.events) | add / 1e6 | round')" 700 706
kill $sleeper
exits "some CPUs" 2 'wake up on any CPU' pmcread record --off-cpu -C 0 true
exits "counting it" 2 'record --off-cpu' pmcread stat -e offcpu-time true

has_kvm || return 0
pmcread record -o data --vm -g -e cycles,cs minivm exits=500 run -- -name web 2>err
says "an NMI that comes upon the copy of a stack is not lost" err ' samples, 0 lost'
pmcread record -o data --off-cpu --vm minivm doze=200 -- -name web 2>err
between "a vCPU that has halted" "$(blocked kvm_arch_vcpu_ioctl_run --vm=web)" 190 210
report --off-cpu -s vm,vcpu
between "by its number" "$(of_rows 'map(select(.vcpu == 0) | .events) | add / 1e6 | round')" 190 210
