/* SPDX-License-Identifier: GPL-2.0-only */
/* The formats of pmcread export. docs/reference/exports.md describes each. */
#ifndef PMCREAD_EXPORT_EXPORT_H
#define PMCREAD_EXPORT_EXPORT_H

#include <stdio.h>

#include "profile/profile.h"
#include "stream/header.h"

/* It lasts from a format's begin() to its end(). */
struct export_job {
	FILE *out; /* the caller checks it for errors */
	const struct stream_header *header;
	const struct selection *selection;
	struct model *model; /* up to an interval ahead of the records */
	const struct profile_filter *choice;

	/* With EXPORT_DIRECTORY. The caller of the format checks and closes each file. */
	struct output_dir *dir;
};

enum export_output {
	EXPORT_TEXT, /* may go anywhere */
	EXPORT_BINARY, /* not to a terminal */
	EXPORT_SEEKING, /* only to a file */
	EXPORT_DIRECTORY, /* several files, of its own naming */
};

struct exporter {
	const char *name; /* after --to */
	const char *file; /* without -o; "-" is standard output */
	enum export_output output;
	bool takes_choice; /* the options for symbols, -e, --time and --comm */

	/* Returns the data for the others. */
	void *(*begin)(const struct export_job *job);
	/* Optional. Gets every record in the file's order, as a model needs them. */
	pmc_record_fn *peek;
	/* In time order. Those of tasks and their code come whatever is selected. */
	pmc_record_fn *record;
	/* Frees the data. Returns NULL, or a message that the caller frees. */
	char *(*end)(void *data);
};

extern const struct exporter export_perf, export_trace;
extern const struct exporter export_folded, export_flamegraph, export_gmon, export_pprof;

#endif /* PMCREAD_EXPORT_EXPORT_H */
