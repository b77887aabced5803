/* SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only */
/*
 * The engine's host inside a PostgreSQL server.  One background worker, the
 * conductor, talks to spinctl.  The others, here called backends, have a
 * database connection and are the engine's threads, for as long as the server runs.
 */
#ifndef SPINMOD_PG_SERVER_SERVER_H
#define SPINMOD_PG_SERVER_SERVER_H

#include "pg/ops/driver.h"
#include "pg/ops/operation.h"
#include "pg/server/protocol.h"

enum sm_pg_command {
	SM_PG_START, /* which each obeys unasked */
	SM_PG_PREPARE,
	SM_PG_SETUP,
	SM_PG_RUN,
	SM_PG_TEARDOWN,
};

/* The postmaster maps this before it forks, so it has one address in all. */
struct sm_pg_shared {
	enum sm_pg_command command;
	u32 commands; /* how many there have been */
	u32 pending; /* backends that have yet to finish the last */

	u32 failing; /* a backend has claimed the next two */
	u32 status; /* an sm_status, set once @reason is whole */
	struct sm_error reason;

	/* For the run in hand. */
	struct sm_pg_request request;
	struct sm_run *run;
	s64 *watched;
	u8 *entered;
};

extern struct sm_pg_shared *sm_pg;
/* The one that this server was started for, or NULL. */
extern const struct sm_pg_operation *sm_pg_operation;

/* What module.c calls. */
void spinmod_start(void);
void spinmod_conduct(void);
void spinmod_serve(int backend);

/* backend.c: end the run, say where this backend is, and wait to be killed. */
void sm_pg_fail(enum sm_status status, const char *fmt, ...) sm_printf(2, 3)
	__attribute__((__noreturn__));

/* helpers.c: close what spinmod_table() has opened. */
void sm_pg_close_tables(void);

/* memory.c.  The first is for the postmaster; the second makes all of the engine's pages fresh. */
bool sm_pg_map_memory(void);
void sm_pg_forget_pages(void);
struct sm_kept sm_pg_lock_pages(int node);

/* place.c: tell spinctl where this process is.  Safe in a signal's handler. */
void sm_pg_report_place(void);

/* waits.c: between these two, the server's spins and sleeps are @t's. */
void sm_pg_waits_begin(struct sm_thread *t);
void sm_pg_waits_end(struct sm_thread *t);

/* watch.c: between these two, note which of the watched functions are entered. */
void sm_pg_watch_begin(void);
void sm_pg_watch_end(void);
/* For SIGILL's handler: whether @address was a watched function's, which can now go on. */
bool sm_pg_watch_hit(void *address);

static inline s64 sm_pg_distance(const void *address)
{
	return (const char *)address - (const char *)spinmod_start;
}

#endif
