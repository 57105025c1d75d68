# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# The shipped unit, under systemd.

tar -xf /usr/local/bin/installed.tar -O usr/lib/systemd/system/pmcread-serve.service |
	sed 's|/usr/bin/pmcread|/usr/local/bin/pmcread|' >/etc/systemd/system/pmcread-serve.service
mkdir -p /etc/udev /run/pmcread
chmod 666 /dev/pmcmod # as the udev rule does
scrape() { wget -qO page http://127.0.0.1:9770/metrics 2>/dev/null && grep -qE "$1" page; }
main_pid() { systemctl show -P MainPID pmcread-serve; }
log() { journalctl --sync; journalctl -o cat -u pmcread-serve; }

is "systemd is the first process" "$(cat /proc/1/comm)" systemd
systemctl daemon-reload
systemctl start pmcread-serve
await scrape '^pmcmod_exporter_info.*pmu_mode="shared"'
log >out
says "with no VM yet, it says so" out 'no VMs are running'
first=$(main_pid)
is "it has no capability left" "$(awk '/^CapEff/ { print $2 }' "/proc/$first/status")" 0000000000000000

echo 'web project=shop' >/run/pmcread/labels
minivm ballast=20 exits=100 misses=777 run await=never -- -name web &
await scrape '^pmcmod_vm_events_total.vm="web".*"guest",event="llc-misses"} 777$' && pass "it counts a guest"
await scrape '^pmcmod_vm_exits_total.vm="web".*reason="io"} 101$' && pass "and its exits"
says "its wait" page '^pmcmod_vm_wait_seconds_total.vm="web"'
says "its memory" page '^pmcmod_vm_resident_bytes.vm="web".* 2[0-9]{7}$'
says "its cgroup and its labels" page '^pmcmod_vm_info.vm="web".*cgroup="/systemd",project="shop"'

systemctl reload pmcread-serve
sleep 1
is "a reload keeps the process" "$(main_pid)" "$first"
kill -KILL "$first"
is_another() { [ "$(main_pid)" != 0 ] && [ "$(main_pid)" != "$first" ]; }
await is_another && await scrape '^pmcmod_vm_running.vm="web"' && pass "it comes back after a crash"
systemctl stop pmcread-serve
is "and stops cleanly" "$(systemctl show -P Result pmcread-serve)" success

# As docs/guide/slow-vm.md has it.
mount -t resctrl resctrl /sys/fs/resctrl
mkdir /etc/systemd/system/pmcread-serve.service.d
printf '%s\n' '[Service]' Environment=ARGS=--resctrl DynamicUser=no ProtectKernelTunables=no \
	CapabilityBoundingSet=CAP_DAC_OVERRIDE >/etc/systemd/system/pmcread-serve.service.d/override.conf
systemctl daemon-reload
systemctl start pmcread-serve
await scrape '^pmcmod_vm_llc_occupancy_bytes.vm="web"' && pass "it can be let make groups"
systemctl stop pmcread-serve
is "and takes them away" "$(ls /sys/fs/resctrl/mon_groups)" ''
