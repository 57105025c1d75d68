# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# The timer's samples of guests under kvm_intel, from the VMCS. A million
# instructions take 10 ms, which is 5 samples. minivm's kernel mode runs at low
# addresses, where a guess would say user mode.

# Just out of step with the host's tick.
timed() { dump -e cpu-clock -F 497 "$@"; }
addresses() { field ip "$1" | while read -r ip; do echo $((ip)); done | sort -n; }

# about WHAT REGEX SAMPLES: each interrupt costs an exit, which draws the work out.
about() { between "$1" "$(samples "$2")" $(($3 - 3)) $(($3 * 11 / 10 + 2)); }

timed --vm -- minivm instructions=30000000 user-instructions=10000000 run -- -name web
about "3:1, in kernel mode" ' vm=web vcpu=0 .* mode=guest-kernel ' 150
about "3:1, in user mode" ' vm=web vcpu=0 .* mode=guest-user ' 50
is "all in the guest's code" "$(samples_within "$GUEST_CODE" 4096 mode=guest)" \
	"$(samples mode=guest)"
between "whose user part comes after its kernel part" \
	"$(addresses mode=guest-user | head -n 1)" \
	$(($(addresses mode=guest-kernel | tail -n 1) + 1)) $((GUEST_CODE + 4096))
is "no mode is a guess" "$(samples mode_guessed)" 0

# They take turns on a CPU, so the current VMCS keeps changing.
timed --vm -- taskset 1 sh -c '
	minivm vcpu=3 vcpu=8 instructions=20000000 run -- -name kernel &
	minivm user-instructions=20000000 run -- -name user; wait'
# The way back in after a switch is long, with interrupts off, but as long for each.
other=$(samples ' vm=user vcpu=0 .* mode=guest-user ')
between "one VM" "$other" 85 130
for vcpu in 3 8; do
	near "vCPU $vcpu of another" "$(samples " vm=kernel vcpu=$vcpu .* mode=guest-kernel ")" \
		"$other" 150000
done
is "none has the other's mode" "$(samples ' vm=kernel .* mode=guest-user ')" 0

timed --vm=web -- sh -c '
	minivm instructions=10000000 run -- -name other
	minivm user-instructions=10000000 run -- -name web'
about "one VM by its name" ' vm=web .* mode=guest-user ' 50
is "and nothing of the other" "$(samples ' vm=other ')" 0

# A miss is three instructions. Meanwhile the VMCS still describes the guest.
timed --vm -- minivm exits=10 exit-misses=1000000 run
about "the VMM's work is the host's" ' mode=user ' 150
between "and not the guest's" "$(samples mode=guest)" 0 2

timed --vm -- minivm halt=300
at_least "polling for a sleeping guest is the host's" "$(samples ' mode=kernel ')" 50
between "and not the guest's either" "$(samples mode=guest)" 0 2
