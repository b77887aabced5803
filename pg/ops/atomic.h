/* SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only */
/* What the operations on a 32-bit atomic word have in common. */
#ifndef SPINMOD_PG_OPS_ATOMIC_H
#define SPINMOD_PG_OPS_ATOMIC_H

#include "pg/ops/operation.h"

#include "port/atomics.h"

static void SM_SYMBOL(init)(void *word)
{
	pg_atomic_init_u32(word, 0);
}

/* No slice is long enough for it to wrap. */
static u64 SM_SYMBOL(count)(const void *word)
{
	return pg_atomic_read_u32((void *)word);
}

#define SM_PG_ATOMIC(operate)                                          \
	SM_PG_LOCKLESS(operate, .impl.size = sizeof(pg_atomic_uint32), \
		       .impl.init = SM_SYMBOL(init), .impl.count = SM_SYMBOL(count))

#endif
