/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_CORE_SAMPLE_DATA_H
#define PMC_CORE_SAMPLE_DATA_H

#include <linux/types.h>

#include "uapi/pmcmod_stream.h"

struct kvm_vcpu;

/* What a back end knows of a sample. The fields are those of its record. */
struct pmc_sample_data {
	u64 age;	/* in nanoseconds */
	u64 ip;
	const struct kvm_vcpu *vcpu;	/* these two are only a guest's */
	u64 address_space;
	u8 mode;
	u8 flags;
	u16 has;	/* PMC_SAMPLE_HAS_*: which of the rest are valid */
	u16 nr_raw;
	const u64 *raw;
	u64 address;
	u64 source;
	u64 latency;
	u64 registers[PMC_NR_REGISTERS];
};

/* The same for most samples of a batch: exact, of the host, and with no registers. */
struct pmc_batch_sample {
	u64 age;
	u64 ip;
	u64 address;	/* 0 if it has none */
	u64 source;
	u64 latency;
	u8 mode;
};

#endif /* PMC_CORE_SAMPLE_DATA_H */
