// SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only
/* The tree's atomic exchange. */
#include "pg/ops/atomic.h"

/* Each puts a one in and keeps what was there, so the ones add up only if it is atomic. */
static sm_inline bool exchange(void *word, struct sm_thread *t)
{
	t->node[0] += pg_atomic_exchange_u32(word, 1);
	return true;
}

SM_PG_ATOMIC(exchange);
