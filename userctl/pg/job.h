/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One run of spinctl pg: what was asked for, and what has been found so far.
 * Its steps are declared here in their order.  Each says what is wrong, and
 * returns an exit code; a side that turns out to be wrong is a finding, not an error.
 */
#ifndef SPINCTL_PG_JOB_H
#define SPINCTL_PG_JOB_H

#include "userctl/compare/request.h"
#include "userctl/pg/check.h"
#include "userctl/pg/difference.h"
#include "userctl/pg/ordering.h"
#include "userctl/pg/pgbench.h"
#include "userctl/pg/server.h"

#define PG_MAX_SIDES COMPARE_MAX_VARIANTS

/* A set of operations has a bit for each of pg_operations[]. */
#define OP_BIT(op) (1U << ((op)-pg_operations))
#define DRIVER_OP (1U << PG_OP_driver)
#define BUILT_IN_OPS (DRIVER_OP - 1)

#define for_each_op(op, set)                                                        \
	for ((op) = pg_operations; (op) < pg_operations + PG_NR_OPERATIONS; (op)++) \
		if ((set)&OP_BIT(op))

/* What goes with one of the job's sides. */
struct entrant {
	struct sm_config given; /* the parameters that it has for itself */
	struct server *server;

	/* Against the first side. */
	struct difference difference;
	struct ordering ordering;
	struct server_function *functions; /* the server's among those that differ */
	size_t nr_functions;
	bool lost_functions; /* some of them are only in the first side */

	struct record *failure; /* of an untimed run that hung, crashed or let two in */
};

struct pg_job {
	const struct options *opts;
	struct compare_request request;
	struct sm_config base; /* the parameters of all sides */
	u32 asked; /* the operations of --lock and --driver */
	struct pgbench_request pgbench;
	struct check_request check;
	bool build_only, check_only, no_check, details;

	struct side sides[PG_MAX_SIDES];
	struct entrant entrants[PG_MAX_SIDES];
	struct check checks[PG_MAX_SIDES];
	size_t nr_sides;

	u32 left_out; /* the operations that do not compile against some side */
	u32 changed; /* those that run code which differs */
	u32 watched; /* those that were run to see whether they do */
	u32 measured;
	bool runs_pgbench;
};

/* Whether side @i was found to be wrong, and so gets no speed verdict. */
static inline bool side_is_wrong(const struct pg_job *job, size_t i)
{
	return check_failed(&job->checks[i]) || job->entrants[i].failure;
}

/* flags.c */
int job_take_flags(struct pg_job *job, const struct options *opts);
/* Those of @ops that can obey every side's parameters. */
u32 job_suited(const struct pg_job *job, u32 ops);
/* Refuse the first of @ops that cannot. */
int job_check_suited(const struct pg_job *job, u32 ops);

/* examine.c: build the sides, find what differs, and check that it is right. */
int job_examine(struct pg_job *job, const struct workspace *workspace);
/* The operation that @change is part of, or NULL if it is the server's. */
const struct pg_operation *job_owner_of(const struct change *change);
void job_free(struct pg_job *job);

/* choose.c: find which operations run changed code, and choose those to measure. */
int job_choose(struct pg_job *job, struct session *session);

/* measure.c: time what was chosen, if anything, and print the answer. */
int job_measure(struct pg_job *job, struct session *session);

#endif
