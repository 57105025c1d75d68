/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Instructions that the model must see. Part of QEMU's POWER translator. */

void spr_write_lab_pmu(DisasContext *ctx, int sprn, int gprn)
{
	gen_helper_lab_store(tcg_env, tcg_constant_i32(sprn), cpu_gpr[gprn]);
	translator_io_start(&ctx->base);
	ctx->base.is_jmp = DISAS_EXIT_UPDATE;
}

void spr_read_lab_data(DisasContext *ctx, int gprn, int sprn)
{
	gen_helper_lab_load(cpu_gpr[gprn], tcg_env);
	translator_io_start(&ctx->base);
}

static void lab_gen_load(DisasContext *ctx, enum lab_tally tally, TCGv address)
{
	lab_gen_access(ctx, tally, tcg_constant_tl(ctx->cia), address);
	ctx->base.is_jmp = DISAS_TOO_MANY;
}

/* After an instruction's own code: additions, products and multiply-adds. */
static void lab_gen_fp(DisasContext *ctx, uint32_t insn)
{
	unsigned int opcode = insn >> 26, a_form = extract32(insn, 1, 5);
	unsigned int xx3 = extract32(insn, 3, 8);

	if (ctx->base.is_jmp == DISAS_NORETURN)
		return;

	if (opcode == 59 || opcode == 63) {
		enum lab_shape shape = LAB_SCALAR_DOUBLE + (opcode == 59);

		if (a_form == 20 || a_form == 21 || a_form == 25)
			lab_gen_tally(ctx, LAB_FP + shape, 1);
		else if (a_form >= 28)
			lab_gen_tally(ctx, LAB_FMA + shape, 1);
	} else if (opcode == 60 && xx3 & 0x40) {
		enum lab_shape shape = LAB_128_DOUBLE + !(xx3 & 0x20);

		if (!(xx3 & 0x87) && (xx3 & 0x18) != 0x18)
			lab_gen_tally(ctx, LAB_FP + shape, 1);
		else if ((xx3 & 7) == 1)
			lab_gen_tally(ctx, LAB_FMA + shape, 1);
	}
}
