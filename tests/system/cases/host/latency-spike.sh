# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# A real-time application is kept waiting for 20 ms, once, and signals the flight
# recorder. On one CPU with --icount, where an instruction takes 1 ns.

is "the kernel" "$(uname -v | grep -o PREEMPT_RT)" PREEMPT_RT
cp "$(which work)" culprit
cp "$(which work)" bystander

collect pmcread record -a -o data --overwrite=4M -m 1M -e cycles -F 1000 2>record.err
await grep -q 'kill -USR2' record.err
work priority=50 timer=1000 deadline=2000 "alarm=$(collector_pid)" >late &
application=$!

./bystander instructions=300000000
is "neither a busy task nor the recorder delays it" "$(cat late)" ""

./culprit priority=90 instructions=20000000 &
culprit=$!
await test -e data.1
kill $application
signal INT
end

between "it is late once, by as many microseconds" "$(cat late)" 19000 22000
is "so there is one dump" "$(echo data.*)" data.1
pmcread report -i data.1 --latency -p $application 2>err | grep -A1 wait-us | tail -1 >first
says "whose longest wait is for the culprit" first "^ +(19|2[012])[0-9]{3}\.[0-9] .*  culprit \($culprit\)$"
dump -i data.1 --type all
spike=$(grep " switch .* pid=$culprit " lines | awk '/ ran_ns=[0-9]{8}/')
is "which has one long run of the culprit" "$(echo "$spike" | grep -c ' comm=culprit ')" 1
between "for that long" "$(field ran_ns " switch .* pid=$culprit " | sort -n | tail -1)" \
	20000000 22000000
between "with samples of it, one a millisecond" "$(samples " pid=$culprit .*mode=user")" 17 23
is "and its program" "$(lines_of map "pid=$culprit .* path=$PWD/culprit$")" 1
