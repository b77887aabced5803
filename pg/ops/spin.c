// SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only
/* The tree's spinlock, as a backend takes it. */
#include "pg/ops/operation.h"

#include "storage/spin.h"

_Static_assert(sizeof(slock_t) <= SM_LOCK_BYTES, "slock_t is too large to be measured");

static void SM_SYMBOL(init)(void *room)
{
	slock_t *lock = room;

	SpinLockInit(lock);
}

static sm_inline bool acquire(void *room, struct sm_thread *t)
{
	slock_t *lock = room;

	SpinLockAcquire(lock);
	return true;
}

static sm_inline void release(void *room, struct sm_thread *t)
{
	slock_t *lock = room;

	SpinLockRelease(lock);
}

SM_PG_LOCK(acquire, release, .impl.size = sizeof(slock_t), .impl.init = SM_SYMBOL(init));
