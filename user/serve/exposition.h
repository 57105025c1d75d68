/* SPDX-License-Identifier: GPL-2.0-only */
/* A snapshot as text for Prometheus, made piece by piece as a reader takes it. */
#ifndef PMCREAD_EXPOSITION_H
#define PMCREAD_EXPOSITION_H

#include "snapshot.h"

enum dialect {
	DIALECT_PROMETHEUS,
	DIALECT_OPENMETRICS,
};

struct exposition;

/* Holds @snapshot until it is freed. */
struct exposition *exposition_new(struct snapshot *snapshot, enum dialect dialect);
/* Returns less than @size only at the end. */
size_t exposition_read(struct exposition *exposition, char *to, size_t size);
void exposition_free(struct exposition *exposition);

/* Anyone's text, for between a label's quotes; to be freed. */
char *exposition_escape(const char *text);

/* negotiate.c. @accept is HTTP's header, or NULL. */
enum dialect dialect_for(const char *accept);
const char *dialect_content_type(enum dialect dialect);

#endif /* PMCREAD_EXPOSITION_H */
