// SPDX-License-Identifier: GPL-2.0-only
#include <linux/kvm_host.h>

typedef void expected(struct kvm_vcpu *, u64 *, u64 *, u32 *, u32 *);

static_assert(__same_type(*kvm_x86_ops.get_exit_info, expected));
