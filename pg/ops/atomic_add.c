// SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only
/* The tree's atomic addition. */
#include "pg/ops/atomic.h"

/* The result is used, or a compiler could choose an instruction that returns none. */
static sm_inline bool add(void *word, struct sm_thread *t)
{
	__asm__ volatile("" : : "r"(pg_atomic_fetch_add_u32(word, 1)));
	return true;
}

SM_PG_ATOMIC(add);
