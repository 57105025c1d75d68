# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# A sleeping guest, whose vCPU thread polls on the host.

count -- minivm halt=1000
guest=$(row guest:instructions kind=vm)
between "the guest is near 0" "$guest" 0 5000
at_least "the host is not" "$(row host:instructions kind=vm)" 5000000
at_least "and spends its time polling" "$(row host:task-clock kind=vm)" 300000000
between "guest time" "$(row guest:task-clock kind=vm)" 0 50000000
says "the host's share" csv ',vm,.*,(0\.99[0-9]*|1\.0*),0,'

# 100 instructions and 20 misses are 2,200 cycles. The host's IPC is 0.5.
[ "$GUEST_PPM" != 0 ] || {
	count -- minivm halt=300 instructions=100 misses=20 run
	is "IPC is the guest's alone" "$(row ipc kind=vm)" 0.045455
}

# Its cycles stand still, so they cannot tell its time.
minivm idle-in-guest doze=10 touch=ready await=go doze=500 &
guest=$!
await test -e ready
begin
touch go
wait $guest
end
# Interrupts take it to the host for a part of the sleep, which is long on a slow kernel.
slept=$(row guest:task-clock kind=vm)
between "a guest that sleeps without an exit has most of that time" "$slept" 250000000 700000000
at_least "and the host has the rest" $((slept + $(row host:task-clock kind=vm))) 400000000
is "and that is no guess" "$(row quality kind=vm | grep -c task-clock)" 0
