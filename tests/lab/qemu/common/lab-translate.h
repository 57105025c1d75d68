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

/* Runs once the block's length is known; its code goes to the block's front. */
static void lab_gen_block(DisasContext *s)
{
	size_t budget = offsetof(CPUArchState, lab_tallies.budget);
	TCGv_i64 left = tcg_temp_new_i64();
	TCGLabel *within_budget = gen_new_label();
	TCGOp *first = QTAILQ_FIRST(&tcg_ctx->ops);

	while (first->opc != INDEX_op_insn_start)
		first = QTAILQ_NEXT(first, link);

	tcg_ctx->emit_before_op = first;
	tcg_gen_ld_i64(left, tcg_env, budget);
	tcg_gen_brcondi_i64(TCG_COND_GE, left, 0, within_budget);
	gen_helper_lab_budget_spent(tcg_env);
	gen_set_label(within_budget);
	lab_gen_add(budget, -s->base.num_insns);
	lab_gen_tally(s, LAB_INSTRUCTIONS, s->base.num_insns);
	tcg_ctx->emit_before_op = NULL;
}
