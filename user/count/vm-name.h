/* SPDX-License-Identifier: GPL-2.0-only */
/* What to call a VM. Only a label: two VMs may have the same. */
#ifndef PMCREAD_COUNT_VM_NAME_H
#define PMCREAD_COUNT_VM_NAME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define UUID_LENGTH 36
/* A command line can be megabytes, and dump repeats a name on each line. */
#define LONGEST_VM_NAME 1024
#define LONGEST_VM_ID 64
#define CUT_MARK "..."

struct vm_name {
	char *name; /* any bytes but NUL */
	char uuid[UUID_LENGTH + 1]; /* in lower case, or empty */
	char id[LONGEST_VM_ID + 1]; /* its manager's, or empty */
};

/* @cmdline has @len bytes of NUL-separated arguments, and a NUL after them. */
void vm_name_from_cmdline(struct vm_name *label, const char *cmdline, size_t len, const char *comm,
			  uint32_t pid);
/* From /proc/PID/cgroup: the one that holds the whole VM, to be freed; or NULL. */
char *vm_cgroup_from(const char *memberships);
/* Cuts a @name from malloc() to @limit bytes, of which the last are CUT_MARK. */
char *name_cut(char *name, size_t limit);
bool uuid_parse(char uuid[UUID_LENGTH + 1], const char *text);

#endif /* PMCREAD_COUNT_VM_NAME_H */
