/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The memory of a made-up x86 Linux guest, with one module and one process. It has what the
 * lab's kernels lack: five levels of page tables, frame pointers, and large folios.
 */
#ifndef UNIT_LINUX_GUEST_H
#define UNIT_LINUX_GUEST_H

#include "inspect/requests.h"
#include "stream/record-buffer.h"

#define GUEST_SIZE 0x30000
/* Each function has 256 bytes: first "schedule", then "inner" and "outer". */
#define GUEST_TEXT 0xffffffff81000000
#define GUEST_INNER (GUEST_TEXT + 0x100)
#define GUEST_OUTER (GUEST_TEXT + 0x200)
/* "work" of the module "driver", and "compute" of /opt/app. */
#define GUEST_WORK (GUEST_TEXT + 0x20000)
#define GUEST_COMPUTE 0x401000

struct guest_style {
	bool five_levels;
	bool frame_pointers; /* in place of ORC */
	bool stripped; /* the program has only dynamic symbols */
};

struct linux_guest {
	unsigned char memory[GUEST_SIZE];
	uint64_t root, task;
	/* For a test to change, as offsets in the memory. */
	size_t vmcoreinfo, pointer, spare_pointer, spare_page, exec_id, inode, page_flags,
		file_name;
};

void linux_guest_make(struct linux_guest *guest, struct guest_style style);
/* Runs a request here, where the sandbox hides no crash. The answer is to be freed. */
void *linux_guest_ask(const struct linux_guest *guest, parse_fn *parse, const void *what,
		      size_t size, size_t *answered);
/* Adds a sample in "inner", called by "work", by "outer", and by "compute" and then by junk. */
void linux_guest_add_sample(const struct linux_guest *guest, struct record_buffer *batch);

#endif /* UNIT_LINUX_GUEST_H */
