# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# pmcread doctor, on a sound host and on ones that need mending.

# examine WHAT STATUS: "found CHECK..." then gives their states.
examine()
{
	pmcread doctor --format json >out 2>err
	is "$1: status" $? "$2"
}
found() { for check; do jq -r --arg c "$check" 'select(.check == $c).status' out; done | xargs; }

guests=skipped
! has_kvm || guests=ok
examine "a sound host" 0
is "its known loops" "$(found module counting sampling guests)" "ok ok ok $guests"
pmcread doctor >out
says "as text" out '^ok +counting +a loop'

if perf_has_driver; then
	perf stat -o /dev/null -e "$RAW_MISSES" -- minivm touch=ready await=go &
	await test -e ready
	perf_rate 100000
	examine "beside perf" 0
	is "it shares" "$(found holder counting sampling guests)" "limited ok ok $guests"
	says "and names the holder" out "open in perf \(pid $!\)"
	touch go
	wait
fi

begin
examine "beside another session" 0
is "it counts and samples" "$(found counting sampling)" "ok ok"
end

begin_dump -a -F 10
examine "beside one that samples" 0
is "it does so too" "$(found sampling)" ok
end

case $MACHINE in
amd* | intel* | vmx*)
	set_watchdog 0
	msr all "$LAB_FAULTS=$FAULT_GARBAGE"
	examine "a broken PMU" 1
	says "is named" out 'miscounts a known loop'
	msr all "$LAB_FAULTS=0"
	;;
esac

rmmod pmcmod
examine "no module" 1
says "its remedy" out '"remedy":"run: sudo insmod pmcmod.ko"'
sed "s/vermagic=./vermagic=9/" /work/pmcmod.ko >pmcmod.ko
exits "a module for another kernel" 1 'built for Linux 9.*make module' pmcread --vm
rm pmcmod.ko
mkdir -p /var/lib/dkms/pmcmod
exits "one that DKMS has not built" 1 'dkms autoinstall' pmcread stat true
rmdir /var/lib/dkms/pmcmod
# Lockdown itself could not be undone.
mkdir security
echo 'none [integrity] confidentiality' >security/lockdown
mount --bind security /sys/kernel/security
exits "Secure Boot" 1 'only signed.*mokutil --import' pmcread --vm
is "in one line" "$(wc -l <err)" 1
umount /sys/kernel/security
insmod /work/pmcmod.ko
