/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef REGISTERS_H
#define REGISTERS_H

#include <stdbool.h>
#include <stdint.h>

/* Returns what to pass as @fd, or -1. */
int registers_open(long cpu);
bool registers_transfer(int fd, uint32_t reg, uint64_t *value, bool write);

#endif /* REGISTERS_H */
