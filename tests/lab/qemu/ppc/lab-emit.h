/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Register accesses that the model must see. Part of QEMU's POWER translator. */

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
