/* SPDX-License-Identifier: GPL-2.0-only */
/* A file's call frame information, as libdw reads it. Only for the sandbox's parser. */
#ifndef PMCREAD_SYMBOL_CFI_H
#define PMCREAD_SYMBOL_CFI_H

#include "lib/recording.h"

/* Registers, by their numbers in DWARF. A stack is unwound on the machine that it is of. */
#ifdef __powerpc64__
#define NR_GPRS 32
#define STACK_POINTER 1
#define FRAME_POINTER 1
#define RETURN_COLUMN 65
#else
#define NR_GPRS 16
#define STACK_POINTER 7
#define FRAME_POINTER 6
#define RETURN_COLUMN 16
#endif

struct cfi_frame {
	uint64_t regs[NR_GPRS + 1]; /* the last is that of RETURN_COLUMN */
	uint64_t ip;
	bool interrupted; /* the address is no call's return address */
};

enum cfi_step {
	CFI_NO_RULE,
	CFI_CALLER,
	CFI_OUTERMOST,
	CFI_BROKEN, /* the copy ends too soon, or the rule makes no sense */
};

struct cfi;

/* NULL if it has none, or is not the file with that id. It is done with @fd on return. */
struct cfi *cfi_open(int fd, const struct pmc_file_id *id);
void cfi_close(struct cfi *cfi);
/* About how much memory it takes by now. */
size_t cfi_size(const struct cfi *cfi);

/* Makes @frame its caller's, if it returns CFI_CALLER. @offset is that of its code in the file. */
enum cfi_step cfi_step(struct cfi *cfi, uint64_t offset, const struct pmc_sample_values *copy,
		       struct cfi_frame *frame);

bool stack_read(const struct pmc_sample_values *copy, uint64_t address, uint64_t *word);

#endif /* PMCREAD_SYMBOL_CFI_H */
