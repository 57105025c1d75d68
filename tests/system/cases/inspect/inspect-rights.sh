# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# Who may inspect, and a guest that is not Linux. It locks the kernel down, so it comes last.

two_vms
pmcread record -o data --vm=web --inspect -g -e instructions:G sh -c "$RUN_TWO_VMS" 2>err ||
	fail "pmcread: $(cat err)"
is "a guest that is not Linux takes one line, and one that is not chosen none" \
	"$(grep inspecting err)" "pmcread: inspecting web: no 64-bit Linux with VMCOREINFO runs in it, or not yet"
report --sort vm,dso
is "and has its profile" "$(of_rows '.[0] | "\(.vm) \(.dso)"')" "web [guest kernel]"

two_vms
chmod 666 /dev/pmcmod
with_caps()
{
	caps=$1
	shift
	/usr/bin/setpriv --reuid 65534 --regid 65534 --clear-groups --inh-caps "$caps" --ambient-caps "$caps" "$@"
}
with_caps +perfmon pmcread record -o own --vm=web true 2>err
is "CAP_PERFMON may sample it" $? 0
exits "but not inspect it" 1 'cannot inspect web: no right to trace its VMM' \
	with_caps +perfmon pmcread record -o refused --vm=web --inspect touch ran
is "which runs nothing and leaves nothing" "$(ls ran refused 2>/dev/null)" ""
exits "nor with the right to open any file" 1 'no right to trace' \
	with_caps +perfmon,+dac_read_search pmcread top --vm=web --inspect true
exits "it takes CAP_SYS_PTRACE" 0 'inspecting web: no 64-bit Linux' \
	with_caps +perfmon,+dac_read_search,+sys_ptrace pmcread record -o own --vm=web --inspect true
exits "serve never does" 2 'only record and top' pmcread serve --inspect
exits "a COMMAND that is no VMM" 0 'add --vm' pmcread record -o data --inspect true
exits "a wrong name" 0 "no VM matches 'wbe'" pmcread top --vm=wbe --inspect true
abi inspection

if ! mount -t securityfs securityfs /sys/kernel/security 2>/dev/null; then
	skip "under lockdown: this kernel has none"
	return
fi
echo integrity >/sys/kernel/security/lockdown
exits "under lockdown" 1 'cannot inspect guests: the kernel is locked down' pmcread top --inspect true
