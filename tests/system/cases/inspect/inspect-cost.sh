# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh disable=SC2016 # the guest expands those
#
# What --inspect costs a guest of 4 GiB. With one CPU and --icount, time is instructions,
# and the guest waits for all of pmcread's too.

# shellcheck source=tests/system/linux-guest.sh
. linux-guest.sh

# In microseconds, by the guest's own clock.
NOW='$(adjtimex | grep time.tv | grep -o "[0-9]*$" | xargs)'
timed() { echo "start=$NOW; $1; echo took=\$start $NOW"; }
took() { told web took | awk '{ printf "%.0f\n", ($3 - $1) * 1000000 + $4 - $2 }'; }

# It takes a little over three seconds. in-guest would poll, and that would be timed and recorded too.
echo 'echo "0 $1" >web.in; exec sleep 4' >work

for kernel in $(guest_kernels); do
	start_guest web "$kernel" -m 4G -object memory-backend-ram,id=ram,size=4G,reserve=off \
		-machine memory-backend=ram
	booted web

	cut -d' ' -f1 /proc/uptime >began
	pmcread record -o data --vm=web --inspect -g cut -d' ' -f1 /proc/uptime >found 2>err
	between "$kernel: milliseconds until it has names" \
		"$(cat began found | xargs | awk '{ printf "%.0f\n", 1000 * ($2 - $1) }')" 0 2000

	for work in 'shares turns=1000000000 split' 'dd if=/dev/urandom of=/dev/null bs=4096 count=30000'; do
		sh work "$(timed "$work")"
		alone=$(took)
		for stacks in '' -g; do
			rm data
			: >web.out
			# shellcheck disable=SC2086 # or none
			pmcread record -o data --vm=web --inspect $stacks sh work "$(timed "$work")" 2>err ||
				fail "pmcread: $(cat err)"
			between "$kernel: ${work%% *} takes longer${stacks:+ with $stacks}, in hundredths of a percent" \
				$((10000 * ($(took) - alone) / alone)) 0 200
			report --sort comm --no-children
			at_least "which was sampled" "$(share self ".comm == \"${work%% *}\"")" 9000
		done
	done
	stop_guest web
done
