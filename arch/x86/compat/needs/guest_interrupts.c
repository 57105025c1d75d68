// SPDX-License-Identifier: GPL-2.0-only
/* Needs: KVM's note of interrupts from a guest (handling_intr_from_guest) */
#include <linux/kvm_host.h>

const int probe = offsetof(struct kvm_vcpu, arch.handling_intr_from_guest);
