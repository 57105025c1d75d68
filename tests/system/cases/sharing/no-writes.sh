# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# Counting writes no register: not at a switch, an exit or a flush.

if has_kvm; then
	minivm vcpus=1 touch=ready await=go exits=2000 run touch=ran await=never &
	await test -e ready
else
	touch ran
fi
begin -I 100 -e cycles,instructions,llc-misses,cs
writes=$(msr all "$LAB_WRITES") reads=$(msr all "$LAB_READS" | sum)
touch go
work naps=1000
await test -e ran
intervals 2
is "writes" "$(msr all "$LAB_WRITES")" "$writes"
at_least "reads" $(($(msr all "$LAB_READS" | sum) - reads)) 6000
end
at_least "switches meanwhile" "$(total host:cs)" 2000

rmmod pmcmod
set_watchdog 0
accesses=$(msr all "$LAB_READS" "$LAB_WRITES")
insmod /work/pmcmod.ko
work naps=10
is "loading touches no register" "$(msr all "$LAB_READS" "$LAB_WRITES")" "$accesses"
