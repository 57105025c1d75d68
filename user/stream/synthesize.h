/* SPDX-License-Identifier: GPL-2.0-only */
/* Records of what is there already, from /proc. */
#ifndef PMCREAD_STREAM_SYNTHESIZE_H
#define PMCREAD_STREAM_SYNTHESIZE_H

#include "info.h"

/* Of the process that has thread @tid. False if its mappings cannot be read. It uses the sandbox. */
bool synthesize_process(uint32_t tid, uint64_t time, struct sink sink);
void synthesize_modules(uint64_t time, struct sink sink);

/* The same from the text of /proc/PID/maps and /proc/modules, which they change. */
void synthesize_maps_from(char *text, uint32_t pid, uint64_t time, struct sink sink);
void synthesize_modules_from(char *text, uint64_t time, struct sink sink);

#endif /* PMCREAD_STREAM_SYNTHESIZE_H */
