/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The code that keeps the tallies. Part of each of QEMU's translators.
 *
 * A block adds all its instructions as it starts. If one of them faults or is
 * intercepted, restore_state_to_opc() takes back those that did not retire.
 */

static void lab_gen_add(size_t offset, int64_t n)
{
	TCGv_i64 sum = tcg_temp_new_i64();

	tcg_gen_ld_i64(sum, tcg_env, offset);
	tcg_gen_addi_i64(sum, sum, n);
	tcg_gen_st_i64(sum, tcg_env, offset);
}

static void lab_gen_tally(DisasContext *s, enum lab_tally tally, int64_t n)
{
	size_t index = lab_mode(s->base.tb->flags) * LAB_NR_TALLIES + tally;

	lab_gen_add(offsetof(CPUArchState, lab_tallies.now) + 8 * index, n);
}

/* A hit or a miss. The caller ends the block, so that it can be looked at alone. */
static void lab_gen_access(DisasContext *s, enum lab_tally tally, TCGv ip, TCGv address)
{
	size_t budget = offsetof(CPUArchState, lab_tallies.budget);
	size_t access_budget = offsetof(CPUArchState, lab_tallies.access_budget);
	TCGv_i64 left = tcg_temp_new_i64(), spent = tcg_temp_new_i64();

	lab_gen_tally(s, tally, 1);
	tcg_gen_st_tl(ip, tcg_env, offsetof(CPUArchState, lab_tallies.access_ip));
	tcg_gen_st_tl(address, tcg_env, offsetof(CPUArchState, lab_tallies.access_address));
	lab_gen_add(access_budget, -1);
	tcg_gen_ld_i64(spent, tcg_env, access_budget);
	tcg_gen_sari_i64(spent, spent, 63);
	tcg_gen_ld_i64(left, tcg_env, budget);
	tcg_gen_or_i64(left, left, spent);
	tcg_gen_st_i64(left, tcg_env, budget);
}

static void lab_gen_profile(DisasContext *s)
{
	struct lab_profile *profile = &cpu_env(tcg_ctx->cpu)->lab_tallies.profile;
	struct lab_block *block = g_new0(struct lab_block, 1);
	TCGv_ptr place = tcg_constant_ptr(&block->running);
	TCGv_i64 sum = tcg_temp_new_i64();

	block->address = s->base.pc_first;
	block->next = profile->blocks;
	profile->blocks = block;
	tcg_gen_ld_i64(sum, place, 0);
	tcg_gen_addi_i64(sum, sum, s->base.num_insns);
	tcg_gen_st_i64(sum, place, 0);
}

/*
 * Runs once the block's length is known; its code goes to the block's front.
 * The helper gets @what, and runs before any block that may cause an overflow.
 */
static void lab_gen_block(DisasContext *s, uint64_t what)
{
	size_t budget = offsetof(CPUArchState, lab_tallies.budget);
	TCGv_i64 left = tcg_temp_new_i64();
	TCGLabel *within_budget = gen_new_label();
	TCGOp *first = QTAILQ_FIRST(&tcg_ctx->ops);

	while (first->opc != INDEX_op_insn_start)
		first = QTAILQ_NEXT(first, link);

	tcg_ctx->emit_before_op = first;
	tcg_gen_ld_i64(left, tcg_env, budget);
	tcg_gen_brcondi_i64(TCG_COND_GE, left, s->base.num_insns, within_budget);
	gen_helper_lab_budget_spent(tcg_env, tcg_constant_i64(what));
	gen_set_label(within_budget);
	lab_gen_add(budget, -s->base.num_insns);
	lab_gen_tally(s, LAB_INSTRUCTIONS, s->base.num_insns);
	if (tb_cflags(s->base.tb) & CF_USE_ICOUNT && !lab_mode(s->base.tb->flags))
		lab_gen_profile(s);
	tcg_ctx->emit_before_op = NULL;
}
