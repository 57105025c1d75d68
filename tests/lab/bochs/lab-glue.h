/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The calls that the patch adds to Bochs. Included at the start of cpu.h. */
#ifndef LAB_GLUE_H
#define LAB_GLUE_H

class BX_CPU_C;
class bxInstruction_c;

/* All that an instruction touches; the model sees it between traces. */
struct lab_trace {
	Bit64s budget; /* instructions that cannot cause an overflow */
	Bit64u last_ip; /* of the one that went beyond the budget */
	unsigned int mode; /* in which these ran: */
	Bit64u retired[32]; /* by lab_glue_classify(); 0 for plain ones */
};

Bit8u lab_glue_classify(const bxInstruction_c *i);
void lab_glue_reset(BX_CPU_C *cpu);
void lab_glue_catch_up(BX_CPU_C *cpu);
void lab_glue_access(BX_CPU_C *cpu, Bit64u address);
void lab_glue_halt(BX_CPU_C *cpu);
void lab_glue_cpuid(BX_CPU_C *cpu, Bit32u leaf, Bit32u subleaf);

/* These return whether the register is the model's, and then set @ok. */
bool lab_glue_rdmsr(BX_CPU_C *cpu, Bit32u msr, Bit64u *val, bool *ok);
bool lab_glue_wrmsr(BX_CPU_C *cpu, Bit32u msr, Bit64u val, bool *ok);

/* These return whether they succeed. */
bool lab_glue_rdpmc(BX_CPU_C *cpu, Bit32u ecx, Bit64u *val);
bool lab_glue_vm_entry(BX_CPU_C *cpu);

void lab_glue_save_guest(BX_CPU_C *cpu);
void lab_glue_vm_exit(BX_CPU_C *cpu);

/* An instruction that faults or exits never gets here. */
#define LAB_RETIRE(i)                                             \
	do {                                                      \
		lab.retired[(i)->lab_class]++;                    \
		if (unlikely(--lab.budget < 0)) {                 \
			lab.last_ip = prev_rip;                   \
			async_event |= BX_ASYNC_EVENT_STOP_TRACE; \
		}                                                 \
	} while (0)

/* As lab-tally.h numbers them. */
#define LAB_MODE_OF(cpu) (!!(cpu)->sregs[BX_SEG_REG_CS].selector.rpl + 2U * (cpu)->in_vmx_guest)

/* Everything that changes the mode ends a trace. */
#define LAB_BETWEEN_TRACES()                                         \
	do {                                                         \
		if (lab.budget < 0 || lab.mode != LAB_MODE_OF(this)) \
			lab_glue_catch_up(this);                     \
	} while (0)

#endif /* LAB_GLUE_H */
