/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The instructions that stand for events. Part of QEMU's x86 translator. */

static void gen_CLFLUSH(DisasContext *s, X86DecodedInsn *decode)
{
	lab_gen_tally(s, LAB_LLC_MISSES, 1);
}

static void gen_CLFLUSHOPT(DisasContext *s, X86DecodedInsn *decode)
{
	lab_gen_tally(s, LAB_LLC_HITS, 1);
}

static void lab_gen_branch(DisasContext *s, X86GenFunc gen)
{
	if (gen == gen_LOOP)
		lab_gen_tally(s, LAB_BRANCH_MISSES, 1);
	if (gen == gen_Jcc || gen == gen_JCXZ || gen == gen_JMP ||
	    gen == gen_JMP_m || gen == gen_CALL || gen == gen_CALL_m ||
	    gen == gen_RET || gen == gen_LOOP)
		lab_gen_tally(s, LAB_BRANCHES, 1);
}
