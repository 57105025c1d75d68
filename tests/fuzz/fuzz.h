/* SPDX-License-Identifier: GPL-2.0-only */
/* What the targets share. Each is linked with libFuzzer, or else with replay.c. */
#ifndef FUZZ_H
#define FUZZ_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/util.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define require(condition) ((condition) ? (void)0 : broken(__FILE__, __LINE__, #condition))

_Noreturn void broken(const char *file, int line, const char *promise);

/* With no byte to spare, so that ASan sees any that is read past the end. */
void *copy_exactly(const void *data, size_t size);
/* The same, with a NUL after it. */
char *copy_as_text(const void *data, size_t size);
/* Has ASan check all of it. */
void touch(const void *data, size_t size);

/* A file in memory, which is made at its first use. */
struct scratch {
	int fd;
	char path[32];
};

/* Leaves it with these bytes alone, and returns its path. */
char *scratch_fill(struct scratch *file, const void *data, size_t size);

#endif /* FUZZ_H */
