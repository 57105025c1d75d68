/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The instructions that the host's kernel has run in each translation block.
 *
 * Unlike a sampler, this sees into NMIs and real mode, and adds no instruction.
 * It is kept only with -icount, and is whole only on a machine with one CPU.
 */
#ifndef LAB_PROFILE_H
#define LAB_PROFILE_H

#include <stdbool.h>
#include <stdint.h>

/* Reading them has these effects. */
#define LAB_REG_PROFILE_CUT 0x4c414210 /* ends a profile, and begins the next */
#define LAB_REG_PROFILE_NEXT 0x4c414211 /* its next block's count; 0 at the end */
#define LAB_REG_PROFILE_ADDRESS 0x4c414212 /* of that block */

struct lab_block {
	uint64_t address;
	uint64_t running; /* written by translated code */
	uint64_t cut;
	struct lab_block *next;
};

struct lab_profile {
	struct lab_block *blocks;
	const struct lab_block *unread;
	uint64_t address;
};

static inline void lab_cut_profile(struct lab_profile *profile)
{
	for (struct lab_block *b = profile->blocks; b; b = b->next) {
		b->cut = b->running;
		b->running = 0;
	}
	profile->unread = profile->blocks;
}

static inline uint64_t lab_next_block(struct lab_profile *profile)
{
	while (profile->unread) {
		const struct lab_block *block = profile->unread;

		profile->unread = block->next;
		profile->address = block->address;
		if (block->cut)
			return block->cut;
	}
	return 0;
}

static inline bool lab_read_profile(struct lab_profile *profile, uint32_t reg, uint64_t *val)
{
	*val = 0;
	if (reg == LAB_REG_PROFILE_CUT)
		lab_cut_profile(profile);
	else if (reg == LAB_REG_PROFILE_NEXT)
		*val = lab_next_block(profile);
	else if (reg == LAB_REG_PROFILE_ADDRESS)
		*val = profile->address;
	else
		return false;
	return true;
}

#endif /* LAB_PROFILE_H */
