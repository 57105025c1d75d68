// SPDX-License-Identifier: GPL-2.0-only
#include <linux/kvm_host.h>

const int probe = offsetof(struct kvm_vcpu_stat, pf_taken) +
		  offsetof(struct kvm_vcpu_stat, pf_emulate);
