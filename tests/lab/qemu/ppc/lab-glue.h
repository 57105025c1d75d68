/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the patch adds to QEMU's cpu.h for POWER. */
#ifndef LAB_GLUE_H
#define LAB_GLUE_H

/*
 * A window for tests, open to user mode: write the number of a PMU register,
 * or of one of the lab's own, to the first, and then use the second.
 */
#define SPR_LAB_INDEX 1004
#define SPR_LAB_DATA 1005

/* Everything that changes the mode ends a translation block. */
static inline unsigned int lab_mode(uint32_t tb_flags)
{
	return (tb_flags >> HFLAGS_PR & 1 ? LAB_MODE_USER : 0) |
	       (tb_flags >> HFLAGS_HV & 1 ? 0 : LAB_MODE_GUEST);
}

uint64_t *lab_purr(CPUPPCState *env);

#endif /* LAB_GLUE_H */
