/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The instructions that stand for events. Part of QEMU's x86 translator. */

static void lab_gen_load(DisasContext *s, enum lab_tally tally)
{
	lab_gen_access(s, tally, eip_cur_tl(s), s->A0);
	s->base.is_jmp = DISAS_TOO_MANY;
}

static void gen_CLFLUSH(DisasContext *s, X86DecodedInsn *decode)
{
	lab_gen_load(s, LAB_LLC_MISSES);
}

static void gen_CLFLUSHOPT(DisasContext *s, X86DecodedInsn *decode)
{
	lab_gen_load(s, LAB_LLC_HITS);
}

static void lab_gen_branch(DisasContext *s, X86GenFunc gen)
{
	if (gen == gen_LOOP)
		lab_gen_tally(s, LAB_BRANCH_MISSES, 1);
	if (gen == gen_Jcc || gen == gen_JCXZ || gen == gen_JMP || gen == gen_JMP_m ||
	    gen == gen_CALL || gen == gen_CALL_m || gen == gen_RET || gen == gen_LOOP)
		lab_gen_tally(s, LAB_BRANCHES, 1);
}

static void lab_gen_fp(DisasContext *s, enum lab_tally kind, bool scalar, bool single)
{
	enum lab_shape shape = s->vex_l ? LAB_256_DOUBLE : LAB_128_DOUBLE;

	lab_gen_tally(s, kind + (scalar ? LAB_SCALAR_DOUBLE : shape) + single, 1);
}

static void lab_gen_events(DisasContext *s, const X86DecodedInsn *decode)
{
	X86GenFunc gen = decode->e.gen;

	lab_gen_branch(s, gen);
	if (gen == gen_HLT)
		gen_helper_lab_halt(tcg_env);
	if (decode->e.cpuid == X86_FEAT_FMA)
		lab_gen_fp(s, LAB_FMA, (decode->b & 9) == 9, !s->vex_w);
	else if (gen == gen_VADD || gen == gen_VSUB || gen == gen_VMUL || gen == gen_VDIV ||
		 gen == gen_VSQRT)
		lab_gen_fp(s, LAB_FP, s->prefix & (PREFIX_REPZ | PREFIX_REPNZ),
			   !(s->prefix & (PREFIX_DATA | PREFIX_REPNZ)));
}
