/* SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only */
/* Joins PostgreSQL's headers to the engine's, and makes an operation of a file. */
#ifndef SPINMOD_PG_OPS_OPERATION_H
#define SPINMOD_PG_OPS_OPERATION_H

#include "postgres.h"

/* The engine has its own, and the C library's. */
#undef likely
#undef unlikely
#undef snprintf
#undef vsnprintf

#include "core/engine/run.h"
#include "core/lock.h"
#include "pg/ops/list.h"

/* pg/ops/driver.h says when the first three functions run.  Each may be NULL. */
struct sm_pg_operation {
	struct sm_impl impl;
	void (*prepare)(void);
	void (*setup)(void);
	void (*teardown)(void);
	void (*once)(void); /* one operation, outside the engine */
};

#define SM_PG_DECLARE(id, name, kind, description)                              \
	enum {                                                                  \
		sm_pg_flags_##id = PG_OP_FLAGS(PG_OP_##kind)                    \
	};                                                                      \
	static const char sm_pg_name_##id[] __attribute__((__unused__)) = name; \
	extern const struct sm_pg_operation sm_pg_##id##_export;
PG_OPERATIONS(SM_PG_DECLARE)

/* The build names the file's operation in SM_PG_ID. */
#define SM_LOCK_PREFIX SM_PASTE(SM_PASTE(sm_pg_, SM_PG_ID), _)

/* clang-format off */
#define SM_PG_NO_DATA(kind) { SM_SYMBOL(kind##none) }

/* Of the loops of SM_LOOPS(), those that every operation in one mode needs, and their table. */
#define SM_PG_LOOPS(acquire, release, by_data)                                                     \
	SM_BARE_LOOPS(, none, acquire, release, SM_DATA_NONE)                                      \
	SM_WORKING_LOOPS(, acquire, release)                                                       \
	SM_LOOP(observed, sm_loop_observed, acquire, release)                                      \
	SM_LOOP(general, sm_loop_general, acquire, release)                                        \
	static const struct sm_loops SM_SYMBOL(loops) = {                                          \
		.bare = by_data(bare_), .calling = by_data(calling_),                              \
		.working = SM_SYMBOL(working), .working_calling = SM_SYMBOL(working_calling),      \
		.observed = SM_SYMBOL(observed), .general = SM_SYMBOL(general),                    \
	};

/* Export SM_SYMBOL(loops).  The arguments initialize the rest of an sm_pg_operation. */
#define SM_PG_EXPORT(...)                                                                          \
	const struct sm_pg_operation SM_SYMBOL(export) = {                                         \
		.impl.name = SM_PASTE(sm_pg_name_, SM_PG_ID),                                      \
		.impl.flags = SM_PASTE(sm_pg_flags_, SM_PG_ID),                                    \
		.impl.loops = { { &SM_SYMBOL(loops) } },                                           \
		__VA_ARGS__                                                                        \
	}

/* A lock that is taken in one mode. */
#define SM_PG_LOCK(acquire, release, ...)                                                          \
	SM_BARE_LOOPS(, read, acquire, release, SM_DATA_READ)                                      \
	SM_BARE_LOOPS(, same, acquire, release, SM_DATA_SAME)                                      \
	SM_BARE_LOOPS(, other, acquire, release, SM_DATA_OTHER)                                    \
	SM_PG_LOOPS(acquire, release, SM_BY_DATA)                                                  \
	SM_PG_EXPORT(__VA_ARGS__)

/* An operation without a critical section, and so without data. */
#define SM_PG_LOCKLESS(operate, ...)                                                               \
	SM_PG_LOOPS(operate, sm_no_release, SM_PG_NO_DATA)                                         \
	SM_PG_EXPORT(__VA_ARGS__)

/* A lock for workload=lwlock.  @kind is reading or mixed; @either obeys sm_thread.shared. */
#define SM_PG_SHARED_LOCK(kind, exclusive, shared, either, release, ...)                           \
	SM_LOOP(bare_none, sm_loop_##kind, exclusive, shared, release, SM_DATA_NONE)               \
	SM_LOOP(bare_read, sm_loop_##kind, exclusive, shared, release, SM_DATA_READ)               \
	SM_LOOP(bare_same, sm_loop_##kind, exclusive, shared, release, SM_DATA_SAME)               \
	SM_LOOP(bare_other, sm_loop_##kind, exclusive, shared, release, SM_DATA_OTHER)             \
	SM_LOOP(general, sm_loop_general, either, release)                                         \
	static const struct sm_loops SM_SYMBOL(loops) = {                                          \
		.kind = SM_BY_DATA(bare_), .general = SM_SYMBOL(general),                          \
	};                                                                                         \
	SM_PG_EXPORT(__VA_ARGS__)
/* clang-format on */

#endif
