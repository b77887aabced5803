// SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only
/* The tree's LWLock with a variable, used as a WAL insertion lock is. */
#include "pg/ops/lwlock.h"

struct room {
	LWLock lock;
	uint64 variable[2]; /* a uint64 up to release 16, and an atomic since */
};

static sm_inline void *variable_of(void *room)
{
	return ((struct room *)room)->variable;
}

/* A flush waits for the insertion in progress to show where it is; then comes one of its own. */
static sm_inline bool acquire_variable(void *lock, struct sm_thread *t)
{
	uint64 seen;

	LWLockWaitForVar(lock, variable_of(lock), 0, &seen);
	LWLockAcquire(lock, LW_EXCLUSIVE);
	LWLockUpdateVar(lock, variable_of(lock), 1);
	return true;
}

static sm_inline void release_variable(void *lock, struct sm_thread *t)
{
	LWLockReleaseClearVar(lock, variable_of(lock), 0);
}

SM_PG_LOCK(acquire_variable, release_variable, LWLOCK_IN(struct room));
