// SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only
/* Puts the engine's loops round a driver, which the build includes before this file. */
#include "pg/ops/driver.h"
#include "pg/ops/operation.h"

static sm_inline bool sm_pg_call(void *unused, struct sm_thread *t)
{
	spinmod_operation();
	/* Or a compiler could fold a batch of simple operations into one. */
	sm_barrier();
	return true;
}

static void SM_SYMBOL(once)(void)
{
	spinmod_operation();
}

SM_PG_LOCKLESS(sm_pg_call, .once = SM_SYMBOL(once), .prepare = spinmod_prepare,
	       .setup = spinmod_setup, .teardown = spinmod_teardown);
