// SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only
/*
 * Gives each inline operation of a tree's spinlocks and atomics a function of
 * its own name.  -fkeep-inline-functions does that for those that are functions,
 * whichever the tree has; this does it for those that are macros.
 */
#include "postgres.h"

#include "port/atomics.h"
#include "storage/spin.h"

/* The brackets round a name keep its macro from expanding. */
#define SPINLOCK_OPERATION(name)             \
	void(name)(volatile slock_t * lock); \
	void(name)(volatile slock_t * lock)  \
	{                                    \
		name(lock);                  \
	}

#define BARRIER(name)     \
	void(name)(void); \
	void(name)(void)  \
	{                 \
		name();   \
	}

#ifdef SpinLockAcquire
SPINLOCK_OPERATION(SpinLockAcquire)
#endif
#ifdef SpinLockRelease
SPINLOCK_OPERATION(SpinLockRelease)
#endif
#ifdef SpinLockInit
SPINLOCK_OPERATION(SpinLockInit)
#endif
#ifdef pg_memory_barrier
BARRIER(pg_memory_barrier)
#endif
#ifdef pg_read_barrier
BARRIER(pg_read_barrier)
#endif
#ifdef pg_write_barrier
BARRIER(pg_write_barrier)
#endif
#ifdef pg_spin_delay
BARRIER(pg_spin_delay)
#endif
