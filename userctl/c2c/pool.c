// SPDX-License-Identifier: GPL-2.0-only
/* Puts the pairs of many runs into one record. */
#include "userctl/c2c/pool.h"
#include "userctl/record/plan_facts.h"

/* Half a second's measuring, which is what a crash can lose. */
#define POOLED_PAIRS 256

static void flush_op(struct c2c_pool *pool, size_t op)
{
	if (!pool->runs[op])
		return;
	record_set(&pool->records[op], SM_RUN, C2C_POOLED_RUNS, "%llu", pool->runs[op]);
	pool->emit(pool->arg, &pool->records[op]);
	record_free(&pool->records[op]);
	pool->runs[op] = 0;
}

void c2c_pool_add(struct c2c_pool *pool, enum sm_op op, const struct record *record)
{
	struct record *into = &pool->records[op];
	u32 i;

	if (record->res.status != SM_STATUS_OK) {
		pool->emit(pool->arg, record);
		return;
	}
	if (pool->runs[op]++) {
		sm_facts_add(&into->res.facts[SM_PLAN], plan_key_name(PLAN_TOPOLOGY), ",%s",
			     plan_fact(record, PLAN_TOPOLOGY));
	} else {
		c2c_copy_setting(into, record);
		c2c_copy_facts(into, record, SM_RUN);
	}
	c2c_copy_facts(into, record, SM_WARNING);
	for (i = 0; i < record->res.pairs.count; i++) {
		struct sm_pair_row *row = sm_result_add_row(&into->res, SM_SECTION_PAIR);

		if (!row)
			out_of_memory();
		*row = *sm_pair_row(&record->res, i);
		row->id = into->res.pairs.count - 1;
	}
	if (into->res.pairs.count >= POOLED_PAIRS)
		flush_op(pool, op);
}

void c2c_pool_flush(struct c2c_pool *pool)
{
	size_t op;

	for (op = 0; op < C2C_NR_OPS; op++)
		flush_op(pool, op);
}
