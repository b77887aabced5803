/* SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only */
/*
 * The interface of a --driver file, and of the operations here that call the
 * server's own functions.  The build includes it before the file's first line.
 * docs/pg-drivers.md has an example.
 */
#ifndef SPINMOD_PG_OPS_DRIVER_H
#define SPINMOD_PG_OPS_DRIVER_H

#include "postgres.h"

#include "utils/relcache.h"

/* The build names the operation in SM_PG_ID, so that many such files can be in one server. */
#ifdef SM_PG_ID
#define SPINMOD_JOIN(id, what) sm_pg_##id##_##what
#define SPINMOD_OWN(id, what) SPINMOD_JOIN(id, what)
#define spinmod_prepare SPINMOD_OWN(SM_PG_ID, prepare)
#define spinmod_setup SPINMOD_OWN(SM_PG_ID, setup)
#define spinmod_teardown SPINMOD_OWN(SM_PG_ID, teardown)

/* The file defines this: one operation, which each backend repeats.  Only it is timed. */
static inline void spinmod_operation(void) __attribute__((__unused__));

/* Optional.  In one backend, in a transaction of its own, each time the server has started. */
void spinmod_prepare(void) __attribute__((__weak__));
/* Optional.  In each backend, before and after each round, in the round's transaction. */
void spinmod_setup(void) __attribute__((__weak__));
void spinmod_teardown(void) __attribute__((__weak__));
#endif

/* This backend's number, from 0, and how many there are. */
extern int spinmod_backend;
extern int spinmod_backends;

/* Shared memory, at one address in all backends.  It is zero before spinmod_prepare(). */
#define SPINMOD_SHARED_BYTES (1024 * 1024)
extern void *spinmod_shared;

/* Run SQL.  Tables outlive the server's restarts. */
void spinmod_sql(const char *statement);
/* For spinmod_prepare(): see to it that there is a table @name, of @pages empty pages or more. */
void spinmod_create_table(const char *name, uint32 pages);
/* For spinmod_setup(): the table @name, open until the round is over. */
Relation spinmod_table(const char *name);

#endif
