/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * All the names that one CPU's events have. In order of precedence: the generic
 * ones, those in --events-dir, the few that are built in, and libpfm4's.
 */
#ifndef PMCREAD_CATALOG_H
#define PMCREAD_CATALOG_H

#include <stddef.h>

#include "encoding.h"

/* The reason, wherever the module reports a mediated vPMU. */
#define MEDIATED_PMU \
	"KVM gives the PMU to its guests; load kvm_intel or kvm_amd with enable_mediated_pmu=0"

/* Where the package pmcread-events has them. */
#define INSTALLED_TABLES "/usr/share/pmcread/events"

struct table_event {
	char *name;
	char *description;
	struct encoding encoding;
};

struct table_metric {
	char *name, *expression, *description;
	char *groups; /* between semicolons */
	char *scale_unit; /* as in "100%" */
};

struct tables {
	struct table_event *events;
	size_t n;
	struct table_metric *metrics;
	size_t nr_metrics;
};

struct catalog {
	struct cpu cpu;
	const struct vendor *vendor; /* NULL without a PMU */
	struct tables tables;
	char *installed_error; /* why the installed tables are of no use */
};

enum source {
	SOURCE_GENERIC,
	SOURCE_CACHE,
	SOURCE_TABLE,
	SOURCE_BUILTIN,
	SOURCE_LIBPFM,
};

typedef void event_fn(const char *name, enum source source, const struct encoding *encoding,
		      void *data);

/* Those that return text return NULL, or a message that the caller frees. */
char *catalog_open(struct catalog *catalog, const struct cpu *cpu, const char *events_dir);
/* If it has no tables yet. They take some tens of milliseconds to read, so only on demand. */
void catalog_add_installed(struct catalog *catalog);
void catalog_close(struct catalog *catalog);
/* @spec is a name, rNNNN or PMU/TERMS/. A name= term goes to @label. */
char *catalog_encode(const struct catalog *catalog, const char *spec, struct encoding *encoding,
		     char **label);
/* For a name of our own, which a table may have for another event. */
void catalog_add_efficient(const struct catalog *catalog, const char *name,
			   struct encoding *encoding);
void catalog_built_in(const struct catalog *catalog, const char *name, struct encoding *encoding);
/* Each name once. */
void catalog_walk(const struct catalog *catalog, event_fn *fn, void *data);
/* Why there are no vendor's names but those built in, or NULL. */
const char *catalog_gap(const struct catalog *catalog);

/* For terms.c: a name alone, and not yet completed by its vendor. */
bool catalog_find(const struct catalog *catalog, const char *name, enum core_type core,
		  struct encoding *encoding);
char *catalog_unknown(const struct catalog *catalog, const char *name);

/* terms.c */
char *terms_encode(const struct catalog *catalog, const char *spec, struct encoding *encoding,
		   char **label);
bool raw_parse(const char *text, uint64_t *config);

/* tracepoints.c. Their names are SYSTEM:NAME. */
typedef void tracepoint_fn(const char *name, const struct encoding *encoding, void *data);

/* Does @text begin with the name of a system, and a colon? */
bool tracepoint_has_system(const char *text);
/* Why none can be found, or NULL. */
char *tracefs_problem(void);
/* @pattern may have wildcards on both sides of its colon. */
void tracepoints_walk(const char *pattern, tracepoint_fn *fn, void *data);
char *tracepoint_encode(const char *name, struct encoding *encoding);

/* pmu-events.c and mapfile.c */
bool tables_are_installed(void);
char *tables_load(struct tables *tables, const struct cpu *cpu, const char *dir);
char *tables_read(struct tables *tables, const struct cpu *cpu, const char *path,
		  enum core_type core);
const struct table_metric *tables_find_metric(const struct tables *tables, const char *name);
void tables_free(struct tables *tables);

/* pfm.c. pfm_gap() says why libpfm4 cannot help with this CPU, or NULL. */
const char *pfm_gap(const struct cpu *cpu);
bool pfm_encode(const struct cpu *cpu, const char *name, struct encoding *encoding);
void pfm_walk(const struct cpu *cpu, event_fn *fn, void *data);

#endif /* PMCREAD_CATALOG_H */
