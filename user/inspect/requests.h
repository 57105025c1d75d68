/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the sandbox does for the inspector. Each request comes with the guest's memory as its
 * descriptor. The sandbox keeps what it has learnt of a guest, and finds it again after a crash.
 */
#ifndef PMCREAD_INSPECT_REQUESTS_H
#define PMCREAD_INSPECT_REQUESTS_H

#include "lib/recording.h"
#include "util/sandbox.h"

/* It has the form of a record, so that a record buffer can hold it and then its samples. */
struct inspect_request {
	struct pmc_record header;
	uint64_t vm_id;
	uint64_t root, fingerprint; /* of the kernel that has been found; or 0 */
	uint64_t spaces[PMC_MAX_ADDRESS_SPACES]; /* in which to look for one, up to a 0 */
	uint32_t epoch; /* a symbol is sent once in each */
	bool power, stacks;
	uint16_t reserved;
};

struct found_kernel {
	uint64_t root, fingerprint; /* 0 if there is none */
	struct pmc_guest_layout layout; /* but for its number */
};

/* A sample's whole stack. Values: the kernel's frames, and then the task's. */
struct found_frames {
	struct pmc_record header; /* of the type PMC_RECORD_SAMPLE; misc is 1 if it was passed over */
	uint64_t nr_kernel;
};

/* Answers with a struct found_kernel, and then with what is wrong, as text. */
parse_fn inspect_find_kernel;
/*
 * Takes such a buffer. Answers with the frames of each sample, after the GUEST_MAP and SYMBOL
 * records that name them; and with an INFO that has "why", for damage.
 */
parse_fn inspect_samples;
/* It needs no descriptor, and has no answer. */
parse_fn inspect_forget;

#endif /* PMCREAD_INSPECT_REQUESTS_H */
