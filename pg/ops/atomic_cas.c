// SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only
/* An increment by the tree's compare-and-exchange. */
#include "pg/ops/atomic.h"

static sm_inline bool increment(void *word, struct sm_thread *t)
{
	uint32 seen = pg_atomic_read_u32(word);

	while (!pg_atomic_compare_exchange_u32(word, &seen, seen + 1))
		;
	return true;
}

SM_PG_ATOMIC(increment);
