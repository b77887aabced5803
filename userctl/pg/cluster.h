/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A side's data folder, and the one server that may be running in it.  It has
 * no TCP port, and its socket is in that folder, which only its user can enter.
 */
#ifndef SPINCTL_PG_CLUSTER_H
#define SPINCTL_PG_CLUSTER_H

#include "pg/server/protocol.h"
#include "userctl/pg/brood.h"
#include "userctl/pg/operations.h"
#include "userctl/pg/settings.h"

#define CLUSTER_USER "spinmod"

/* What a server is started for. */
struct cluster_use {
	u32 order;
	const struct pg_operation *op; /* NULL for clients */
	u32 backends; /* or clients */
};

/* Starts zeroed, but for the first two. */
struct cluster {
	const char *dir; /* the side's */
	struct settings settings;

	char *data; /* once it has been made */
	char *socket_dir;
	int data_fd;
	bool initialized;

	/* While a server runs. */
	struct brood brood;
	struct cluster_use use;
	int channel, log, places;
};

/* Why a server is not there any more.  With @error, that is no fault of its code. */
struct cluster_failure {
	int error; /* an errno, or 0 */
	enum sm_status status;
	struct sm_error reason;
};

/* These return false with a @failure, and the server has then been killed. */

/* Have a server running for @use.  @fresh is set if it had to be started. */
bool cluster_ensure(struct cluster *cluster, const struct cluster_use *use, bool *fresh,
		    struct cluster_failure *failure);
/* Send the server @request, and await a reply that is not SM_PG_ALIVE.  NULL only awaits one. */
bool cluster_ask(struct cluster *cluster, const struct sm_text *request, struct sm_pg_reply *reply,
		 struct sm_text *text, struct cluster_failure *failure);

/* The program of link order @order.  The caller frees it. */
char *cluster_program(const struct cluster *cluster, u32 order);
/* Add to @err what the log says and where the server's processes are, and kill it. */
void cluster_abandon(struct cluster *cluster, struct sm_error *err);
void cluster_kill(struct cluster *cluster);
/* Shut it down in good order, so that the next starts quickly. */
void cluster_stop(struct cluster *cluster);
void cluster_free(struct cluster *cluster);

#endif
