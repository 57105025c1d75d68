# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# A switch between two VMs costs the same however often they exit, as docs/reference/cost.md says.
# Needs --cpus 1, --icount on QEMU, and mitigations=off.

# shellcheck source=tests/system/meter.sh
. meter.sh
PROFILE=0

prepare processes=2 yields=2000
meter pmcread stat -e "$FOUR_EVENTS" -p "$pids" --
between "a switch between tasks" "$added" 50 200

for exits in 1 100; do
	prepare_mix $exits
	# What KVM adds under VMX, for any event that counts only guests.
	kvms=0 most=450
	if [ "$VM_MODE" = shared ]; then
		meter perf stat -a -o /dev/null -e "$(echo "$FOUR_EVENTS" | sed 's/,/:G,/g; s/$/:G/')" --
		kvms=$added most=600
	fi
	meter pmcread --vm -e "$FOUR_EVENTS" --
	between "--vm, with $exits exits" $((added - kvms)) 100 $most
	meter serving -e "$FOUR_EVENTS" --
	between "serve, with $exits exits" $((added - kvms)) 100 600
	meter pmcread stat -e "$FOUR_EVENTS" --
	between "stat of a command, with $exits exits of others" "$added" 50 $((200 + exits / 2))
done
