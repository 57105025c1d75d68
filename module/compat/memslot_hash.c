// SPDX-License-Identifier: GPL-2.0-only
#include <linux/kvm_host.h>

const size_t probe = offsetof(struct kvm_memslots, id_hash);
