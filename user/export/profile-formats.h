/* SPDX-License-Identifier: GPL-2.0-only */
/* A profile in the forms that other tools take. docs/reference/exports.md describes them. */
#ifndef PMCREAD_EXPORT_PROFILE_FORMATS_H
#define PMCREAD_EXPORT_PROFILE_FORMATS_H

#include "export.h"
#include "profile/profile.h"

/* Each returns NULL, or a message that the caller frees. */
typedef char *graph_fn(const struct export_job *job, const struct profile *profile,
		       unsigned int event);

graph_fn write_folded, write_flame_graph, write_gmon, write_pprof;

#endif /* PMCREAD_EXPORT_PROFILE_FORMATS_H */
