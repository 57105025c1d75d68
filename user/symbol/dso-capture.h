/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What can be learned of a mapping only here and now: which file it is, or who has made
 * its code. A file that no path of ours leads to, since it is a container's or has been
 * deleted, is held by a descriptor. So is a JIT's own /tmp.
 */
#ifndef PMCREAD_SYMBOL_DSO_CAPTURE_H
#define PMCREAD_SYMBOL_DSO_CAPTURE_H

#include "dso-finder.h"
#include "stream/info.h"
#include "stream/record-buffer.h"
#include "util/hashmap.h"
#include "util/range-map.h"

struct dso_capture {
	void (*complain)(const char *subject, const char *why); /* the caller may set it */

	struct record_buffer maps; /* that have yet to be looked into */
	struct hashmap files;
	uint64_t files_swept;
	struct held *held; /* by number; the oldest gives way to a new one */
	uint32_t nr_held, room;
	uint32_t numbers; /* given out so far */
	struct pmc_file_id vdso;
	struct range_map changes; /* of the kernel's code; the values are the latest times */
};

void dso_capture_init(struct dso_capture *capture);
void dso_capture_free(struct dso_capture *capture);

/* Takes note of code that comes or goes in the kernel, as soon as that has been read. */
void dso_capture_note(struct dso_capture *capture, const struct pmc_record *record);
/* The same, and true for a mapping, which it keeps. It never waits. */
bool dso_capture_take(struct dso_capture *capture, const struct pmc_record *record, int cpu);
/* Passes on the mappings that it has kept, with their files' ids. It uses the sandbox. */
void dso_capture_flush(struct dso_capture *capture, struct sink sink);

/* The file or directory with that number. Its descriptor is -1 unless it is held. */
struct sandbox_route dso_capture_file(const struct dso_capture *capture, uint32_t number);
/* The same for the debugging file that its container has for it. */
struct sandbox_route dso_capture_debug_file(const struct dso_capture *capture, uint32_t number);
/* It cannot be read, and is not worth another try. */
void dso_capture_drop(struct dso_capture *capture, uint32_t number);
/* A sweep lets go of all that have been neither mapped nor kept since the last. */
void dso_capture_keep(struct dso_capture *capture, uint32_t number);
void dso_capture_sweep(struct dso_capture *capture);

#endif /* PMCREAD_SYMBOL_DSO_CAPTURE_H */
