# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh disable=SC2016 # the guest expands those
#
# A Linux guest's processes, functions and stacks, from the host. For each kernel in turn.

# shellcheck source=tests/system/linux-guest.sh
. linux-guest.sh

# Each program takes 3 million instructions to start, which must not show in the ratio.
TURNS=$((SLOWDOWN > 1 ? 40000000 : 80000000)) MISSES=$((24000 / SLOWDOWN))
both='(.comm == "alpha" or .comm == "beta")'

has_programs()
{
	inspect web "alpha turns=$((3 * TURNS)) split & echo alpha=\$!; beta turns=$TURNS split; wait" \
		-g -e instructions
	is "$kernel: nothing is lacking" "$(grep inspecting record.err)" ""
	report --sort vm,comm,pid
	between "$kernel: instructions of 3:1" "$(part '.comm == "alpha"' "$both")" 7300 7700
	is "$kernel: the guest's own pid" "$(of_rows '.[0] | "\(.vm) \(.comm) \(.pid)"')" "web alpha $(told web alpha)"
	report --comm alpha --sort dso,symbol --no-children
	between "$kernel: a program's function" "$(part '.symbol == "sixty"' '.dso == "alpha"')" 5700 6300
	fold_stacks
	at_least "$kernel: from VM to process to function" \
		"$(stacks_share '^web;alpha;.*;main;take_step;share_out;ninety;sixty ' 'alpha.*;sixty ')" 9900

	inspect web "alpha pad=4000 first=$MISSES & beta pad=4000 first=$((3 * MISSES)); wait" -e llc-misses
	report --sort comm
	between "$kernel: misses of 1:3" "$(part '.comm == "beta"' "$both")" 7300 7700
}

# Debian's busybox has no frame pointers, so its stacks end at the call.
has_kernel()
{
	inspect web "insmod /planted.ko; plant spin $((150 / SLOWDOWN))" -g -e instructions
	report --sort dso,symbol --no-children
	is "$kernel: a module's function" "$(of_rows '.[0] | "\(.dso) \(.symbol)"')" "[guest planted] planted_inner"
	fold_stacks
	at_least "$kernel: its callers, up to the program" \
		"$(stacks_share '^web;guest-init;[^;]*busybox[^;]*;(.*;)?entry_SYSCALL_64[^;]*;do_syscall_64;.*vfs_write;.*;spin_set;planted_outer;planted_inner ' ';planted_inner ')" 9900

	inspect web "plant spin 300" -g -e instructions:Gk -F 20000
	fold_stacks
	at_least "$kernel: from the stack for interrupts to the task's" \
		"$(stacks_share ';asm_sysvec_apic_timer_interrupt;sysvec_apic_timer_interrupt;__sysvec_' ';__sysvec_apic_timer')" 9000
}

# Each has a loop of its own, and lives for some tens of milliseconds or less.
has_short_lives()
{
	inspect web "for i in 1 2 3 4 5 6 7 8 9 10 11 12; do alpha first=1000; beta second=1000; done" \
		-e llc-misses:u -c 128
	report --sort comm,address
	between "$kernel: short lives are named" "$(share self '.comm == "alpha"')" 4500 5500
	is "$kernel: and none after another, by the places in their pages" \
		"$(of_rows "map(select($both and .samples > 1)) | group_by(.address[-3:]) | map(map(.comm) | unique | length) | max")" 1
}

for kernel in $(guest_kernels); do
	start_guest web "$kernel"
	booted web
	./in-guest web 'cp /usr/local/bin/shares /bin/alpha; cp /bin/alpha /bin/beta'
	has_programs
	has_kernel
	has_short_lives
	stop_guest web
done
