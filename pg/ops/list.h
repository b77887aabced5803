/* SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only */
/*
 * The operations that spinctl pg can measure.  Each is the file pg/ops/ID.c.
 *
 * X(ID, name, kind, what one operation is).
 */
#ifndef SPINMOD_PG_OPS_LIST_H
#define SPINMOD_PG_OPS_LIST_H

#include "core/config/impl.h"

enum pg_operation_kind {
	PG_OP_SPINLOCK,
	PG_OP_LWLOCK,
	PG_OP_SHARED, /* an LWLock that is only read */
	PG_OP_MIXED, /* an LWLock that is taken as shared_pct says */
	PG_OP_ATOMIC, /* on a word of ours, with no critical section */
	PG_OP_CALL, /* of the server's functions, on the server's own data */
};

/* clang-format off */
#define PG_OPERATIONS(X) \
	X(spin, "spin", SPINLOCK, "take and release a spinlock") \
	X(lwlock, "lwlock", LWLOCK, "take and release an LWLock, exclusive") \
	X(lwlock_shared, "lwlock-shared", SHARED, "take and release an LWLock, shared") \
	X(lwlock_mixed, "lwlock-mixed", MIXED, "take and release an LWLock, shared or exclusive") \
	X(lwlock_var, "lwlock-var", LWLOCK, "wait for, take, update and release an LWLock with a variable") \
	X(atomic_add, "atomic-add", ATOMIC, "add to an atomic word") \
	X(atomic_cas, "atomic-cas", ATOMIC, "increment an atomic word by compare-and-exchange") \
	X(atomic_exchange, "atomic-exchange", ATOMIC, "exchange an atomic word") \
	X(buffer_pin, "buffer-pin", CALL, "pin and unpin one shared buffer") \
	X(buffer_lock, "buffer-lock", CALL, "take and release one buffer's content lock, shared") \
	X(buffer_evict, "buffer-evict", CALL, "read a page of a table that is larger than shared_buffers") \
	X(snapshot, "snapshot", CALL, "take a snapshot") \
	X(wal_insert, "wal-insert", CALL, "insert a small WAL record") \
	X(relation_lock, "relation-lock", CALL, "take and release a ShareLock on one table") \
	X(driver, "driver", CALL, "call the driver's spinmod_operation()")

/* The flags of an operation's sm_impl.  A patch may make any of them use the server's globals. */
#define PG_OP_FLAGS(kind) \
	(SM_OWN_MEMORY | \
	 ((kind) == PG_OP_ATOMIC ? SM_LOCKLESS | SM_HOST_WAITS : SM_SLEEPS | SM_OWN_SPINS) | \
	 ((kind) == PG_OP_CALL ? SM_LOCKLESS | SM_NO_EXCLUSION : 0) | \
	 ((kind) == PG_OP_LWLOCK || (kind) == PG_OP_SHARED || (kind) == PG_OP_MIXED ? SM_SHARES : 0))
/* clang-format on */

#define PG_OP_ID(id, name, kind, description) PG_OP_##id,
enum pg_operation_id {
	PG_OPERATIONS(PG_OP_ID) PG_NR_OPERATIONS,
};

#endif
