/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef FUZZ_MUTATOR_H
#define FUZZ_MUTATOR_H

#include <stddef.h>
#include <stdint.h>

/*
 * Which view an input is meant for, or -1 for all. Mutations mostly keep that, so
 * those of an input that got far in one view go there too. A replay has no mutator,
 * and so takes every view.
 */
__attribute__((weak)) int chosen_view(const uint8_t *data, size_t size);

#endif /* FUZZ_MUTATOR_H */
