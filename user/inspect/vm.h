/* SPDX-License-Identifier: GPL-2.0-only */
/* What the inspector keeps of one VM. */
#ifndef PMCREAD_INSPECT_VM_H
#define PMCREAD_INSPECT_VM_H

#include "inspector.h"
#include "requests.h"

struct inspected_vm {
	uint64_t key; /* its id */
	char *name; /* NULL until it is chosen */
	uint32_t pid;
	int memory; /* or -1 */
	bool given_up;
	unsigned int failures; /* of the sandbox */
	uint64_t next_renewal, next_search;
	uint64_t pause, searching; /* between searches; and the time that they have taken lately */
	struct found_kernel kernel;
	uint64_t found_at;
	/* Why some of its samples lack names: for as long as that holds, and in this interval. */
	char *lack, *mishap;
	bool told; /* the stream has both */
	bool has_missed; /* a sample that was kept has fitted no known kernel */

	/* Since the last search: the latest address spaces of samples that fit no known kernel. */
	uint64_t spaces[PMC_MAX_ADDRESS_SPACES];
	size_t nr_strange, nr_fitting;

	struct record_buffer batch;
};

/* vm.c */
struct inspect_request inspected_request(const struct inspector *inspector,
					 const struct inspected_vm *vm);
void inspected_set_mishap(struct inspected_vm *vm, const char *why);
/* False, with no answer, if the sandbox has failed. */
bool inspected_ask(struct inspected_vm *vm, parse_fn *parse, const void *request, size_t size,
		   struct sandbox_answer *answer);
/* Both reasons, to be freed; or NULL. */
char *inspected_why(const struct inspected_vm *vm);
/* Frees @why. */
void inspected_give_up(struct inspected_vm *vm, char *why);
/* @spaces is optional, and receives those that KVM remembers. */
void inspected_renew(struct inspector *inspector, struct inspected_vm *vm, uint64_t *spaces);
void inspected_search(struct inspector *inspector, struct inspected_vm *vm);
/* The module and the sandbox forget it. */
void inspected_let_go(struct inspector *inspector, struct inspected_vm *vm);

/* batch.c */
void batch_add(struct inspector *inspector, struct inspected_vm *vm,
	       const struct pmc_record *sample, int cpu);
/* Names its batch, and passes that on. */
void batch_pass(struct inspector *inspector, struct inspected_vm *vm);
/* Without any of its stack. @vm may be NULL. */
void batch_pass_unnamed(struct inspected_vm *vm, const struct pmc_record *record, int cpu,
			struct sink sink);

#endif /* PMCREAD_INSPECT_VM_H */
