/* SPDX-License-Identifier: GPL-2.0-only */
/* Between families.c, which says what the series are, and exposition.c, their syntax. */
#ifndef PMCREAD_FAMILIES_H
#define PMCREAD_FAMILIES_H

#include "snapshot.h"

struct exposition;

enum scope {
	OF_EXPORTER,
	OF_HOST, /* each owner that is no VM */
	OF_VM,
	OF_VCPU,
};

/* What is being written. Only the snapshot is there for OF_EXPORTER. */
struct series_owner {
	const struct snapshot *snapshot;
	const struct owner_totals *totals;
	size_t row;
};

struct family {
	enum scope scope;
	bool counter;
	const char *name; /* without "_total" */
	void (*put)(struct exposition *out, const struct series_owner *place);
	const char *help;
};

/* Up to one without a name. */
extern const struct family families[];

/* A sample starts with the labels of its place, takes more, and ends with its value. */
void sample_begin(struct exposition *out);
void sample_label(struct exposition *out, const char *key, const char *text);
/* Ready-made ones, each after a comma. */
void sample_labels(struct exposition *out, const char *labels);
void sample_label_event(struct exposition *out, unsigned int event);
void sample_end(struct exposition *out, uint64_t n);
/* With @n / 10^@places. */
void sample_end_decimal(struct exposition *out, uint64_t n, unsigned int places);

#endif /* PMCREAD_FAMILIES_H */
