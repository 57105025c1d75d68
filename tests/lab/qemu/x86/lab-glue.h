/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The calls that the patch adds to QEMU. Included at the end of cpu.h. */
#ifndef LAB_GLUE_H
#define LAB_GLUE_H

void lab_glue_reset(X86CPU *cpu);
void lab_glue_cpuid(CPUX86State *env, uint32_t leaf, uint32_t subleaf);
bool lab_glue_rdmsr(CPUX86State *env, uintptr_t retaddr);
bool lab_glue_wrmsr(CPUX86State *env, uint64_t val, uintptr_t retaddr);
void lab_glue_rdpmc(CPUX86State *env, uintptr_t retaddr);

/* lab-rdt.c. The last two return whether the register is theirs. */
void lab_rdt_cpuid(CPUX86State *env, uint32_t leaf, uint32_t subleaf);
bool lab_rdt_rdmsr(CPUX86State *env, uint32_t msr, uint64_t *val);
bool lab_rdt_wrmsr(CPUX86State *env, uint32_t msr, uint64_t val);

/* Everything that changes the mode ends a translation block. */
static inline unsigned int lab_mode(uint32_t tb_flags)
{
	return (tb_flags & HF_CPL_MASK ? LAB_MODE_USER : 0) |
	       (tb_flags & HF_GUEST_MASK ? LAB_MODE_GUEST : 0);
}

#endif /* LAB_GLUE_H */
