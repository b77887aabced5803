/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A side's server as the engine's host.  The engine and the operations are
 * linked into it, in many orders; at most one of those runs at a time.
 * Unless they take an sm_error, functions that return an int say what is
 * wrong, and return an exit code.
 */
#ifndef SPINCTL_PG_SERVER_H
#define SPINCTL_PG_SERVER_H

#include "userctl/pg/cluster.h"
#include "userctl/pg/operations.h"
#include "userctl/pg/side.h"
#include "userctl/pg/watch.h"
#include "userctl/run/session.h"

#define SERVER_MAX_BACKENDS SM_PG_MAX_BACKENDS
/* Where server_compile() leaves ID.o, in the side's folder, for each operation that compiles. */
#define SERVER_OPS_DIR "server/ops"
#define SERVER_USER CLUSTER_USER
#define SERVER_DATABASE "postgres"

struct server;

/* Checks side->settings and side->driver, and builds nothing.  @side must outlive it. */
int server_new(const struct side *side, struct server **server);
/* As in "my-test.c (sha256 0123456789ab)", or NULL if the side has no driver. */
const char *server_driver_source(const struct server *server);
/* Stops it first.  Call this before workspace_close().  NULL is allowed. */
void server_free(struct server *server);

/*
 * After SIDE_SERVER: compile the operations.  A cross compiler gets this far.
 * They are compiled as the server is, with one __LINE__, so inlined code that
 * differs shows as functions of theirs that differ: sm_pg_ID_*.
 */
int server_compile(struct server *server);
/* Then: why @op was left out of this side, in the compiler's words, or NULL if it was not. */
const char *server_left_out(const struct server *server, const struct pg_operation *op);

/* Whether its compiler compiles for this machine. */
bool server_is_native(const struct server *server);
/* After SIDE_INSTALLED and server_compile(): link the orders.  Refuses a cross compiler. */
int server_link(struct server *server);
u32 server_orders(const struct server *server);

/*
 * @op on this side, for session_run(), with the link orders as its placements.
 * NULL if it was left out.  A run starts the server that it needs, unless that
 * is running: a change of placement, operation or threads costs a restart.  If
 * the server hangs, crashes or raises an error, even as it starts, that is the
 * record's status, its reason says where each backend was, and it is killed.
 */
const struct sm_impl *server_impl(const struct server *server, const struct pg_operation *op);

/*
 * Run @cfg, whose impl is one of server_impl()'s, briefly and untimed in a
 * throw-away server, and mark those of @functions that a backend entered during
 * its operations.  Returns what session_run() does.  The caller frees @record,
 * whose status may be a failure, and whose timings mean nothing.
 */
int server_observe(struct server *server, struct session *session, const struct sm_config *cfg,
		   struct server_function *functions, size_t count, struct record *record,
		   struct sm_error *err);

/* For clients, such as pgbench. */

/*
 * Have the server of link order @order, modulo their number, running with room
 * for @clients and none of the engine's backends.  Its data outlive restarts.
 * Returns the folder of its socket, or NULL with the reason in @err; *@error is
 * then -errno, unless the fault is the side's.
 */
const char *server_for_clients(struct server *server, u64 order, u32 clients, int *error,
			       struct sm_error *err);
/* The running server's postmaster. */
pid_t server_pid(const struct server *server);
/* After a client failed or hung: add to @err what the log says and where each backend is, and kill it. */
void server_abandon(struct server *server, struct sm_error *err);
void server_stop(struct server *server);

#endif
