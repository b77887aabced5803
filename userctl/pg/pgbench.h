/* SPDX-License-Identifier: GPL-2.0-only */
/* pgbench as one more operation: a round is a run of it, against a side's server. */
#ifndef SPINCTL_PG_PGBENCH_H
#define SPINCTL_PG_PGBENCH_H

#include "userctl/compare/compare.h"
#include "userctl/pg/server.h"

/* pgbench runs for whole seconds. */
#define PGBENCH_ROUND_MS 1000
#define PGBENCH_BUDGET_S 120

struct pgbench_request {
	const char *script; /* as given; NULL if pgbench was not asked for */
	bool built_in;
	const char *setup; /* a script to run once, or NULL */
	u64 scale;
};

struct pgbench;

/* Says what is wrong, and returns an exit code. */
int pgbench_take_flags(const struct options *opts, const struct compare_plan *plan,
		       struct pgbench_request *request);

/* Every side is driven by the pgbench of @first, so that only the servers differ. */
struct pgbench *pgbench_new(const struct pgbench_request *request, const struct side *first,
			    const struct side *side, struct server *server);
void pgbench_free(struct pgbench *pgbench);
const struct sm_impl *pgbench_impl(const struct pgbench *pgbench);

#endif
