/* SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only */
/* What the operations on an LWLock have in common. */
#ifndef SPINMOD_PG_OPS_LWLOCK_H
#define SPINMOD_PG_OPS_LWLOCK_H

#include "pg/ops/operation.h"

#include "storage/lwlock.h"

_Static_assert(sizeof(LWLock) + 2 * sizeof(uint64) <= SM_LOCK_BYTES,
	       "LWLock is too large to be measured");

static void SM_SYMBOL(init)(void *lock)
{
	LWLockInitialize(lock, LWTRANCHE_WAL_INSERT);
}

static sm_inline bool acquire_exclusive(void *lock, struct sm_thread *t)
{
	LWLockAcquire(lock, LW_EXCLUSIVE);
	return true;
}

static sm_inline bool acquire_shared(void *lock, struct sm_thread *t)
{
	LWLockAcquire(lock, LW_SHARED);
	return true;
}

static sm_inline bool acquire_either(void *lock, struct sm_thread *t)
{
	LWLockAcquire(lock, t->shared ? LW_SHARED : LW_EXCLUSIVE);
	return true;
}

static sm_inline void release(void *lock, struct sm_thread *t)
{
	LWLockRelease(lock);
}

#define LWLOCK_IN(type) .impl.size = sizeof(type), .impl.init = SM_SYMBOL(init)

#endif
