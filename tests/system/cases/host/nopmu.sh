# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# With no PMU: the software columns, and why the others are missing.

pmcread stat work faults=500 2>table
says "stat has its software events" table ' 5[0-9][0-9] +page-faults'
says "and marks the others" table '<not supported> +cycles'
says "for the true reason" table 'cycles.*not counted: .*hypervisor gives it no PMU'
pmcread doctor >out
says "so does doctor" out '^limited +pmu .*hypervisor gives it no PMU'
is "which makes up no PMU to blame" "$(grep -cE 'miscounts|AuthenticAMD-6-' out)" 0
has_kvm || return 0

pmcread --vm -- minivm exits=100 run -- -name lone >table 2>err
is "status" $? 0
says "the reason" err 'cycles, instructions, llc-misses: not counted: .*no PMU'
says "software columns" table '^VM +pid +vCPUs +CPU-ms +wait-ms +RSS +exits/s +host-ms +exit +poll-ms$'
says "the VM" table '^lone +[0-9]+ +1 '

pmcread --vm lone --format json -- minivm exits=100 run -- -name lone >lines 2>err
is "JSON has null and a reason" \
	"$(jq -c '[.guest.cycles, .quality.guest.cycles.state, .metrics.ipc,
		.guest.exits > 100]' lines)" '[null,"not counted",null,true]'
