/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Many short runs on pairs of CPUs: which pairs, which of them together, and in
 * what order.  It is the plan of spinctl line too, which varies more than the op.
 */
#ifndef SPINCTL_C2C_PLAN_H
#define SPINCTL_C2C_PLAN_H

#include "userctl/c2c/matrix.h"
#include "userctl/c2c/pairs.h"
#include "userctl/c2c/request.h"

#define C2C_MAX_ROUNDS 100000
/* Pairs times ops times rounds: each is kept in memory. */
#define C2C_MAX_MEASUREMENTS 20000000
#define C2C_SAMPLE ((struct c2c_choice){ .most = 8, .of_each_relation = true })

/* The pairs of one run. */
struct c2c_step {
	u32 first;
	u32 count;
};

struct c2c_run;

struct c2c_plan {
	/* What is asked for. */
	struct sm_config cfg; /* what all runs have in common; its cpus are those to pair */
	struct c2c_choice choice;
	bool parallel;
	u64 rounds;
	struct c2c_axis ops;
	struct c2c_axis states;
	struct c2c_axis atomics;

	const char *command;
	struct sm_word id;
	/* Adds the plan facts that the command's analysis needs. */
	void (*label)(const struct c2c_plan *plan, const struct c2c_run *run,
		      struct record *record);
	double seconds; /* no later round starts that would end after this long; 0 for no limit */
	/* It is part of another command: it prints and saves nothing, and @seconds cuts a round. */
	bool nested;
	bool pooled; /* see pool.h; from c2c_plan_settle() */

	/* From c2c_plan_make(). */
	const struct topology *topo;
	struct c2c_link *links;
	size_t nr_links;
	struct c2c_step *steps;
	size_t nr_steps;
	u64 random;
	u64 next; /* how many runs have been handed out */
};

/* One run of a plan. */
struct c2c_run {
	struct sm_config cfg;
	const struct c2c_link *links;
	size_t nr_links;
	u64 round; /* from 0 */
	u64 number;
};

/* c2c's default plan, with the parameters that are given in @cfg. */
void c2c_plan_init(struct c2c_plan *plan, const struct sm_config *cfg);
/* Make it part of the command of @session, on that command's CPUs. */
void c2c_plan_nest(struct c2c_plan *plan, const struct session *session, double seconds, u64 seed);
/* Read c2c's flags.  This and the next say what is wrong, and return an exit code. */
int c2c_plan_request(struct c2c_plan *plan, const struct options *opts);
/* Choose its CPUs among the session's, check that they can run it, and make it. */
int c2c_plan_settle(struct c2c_plan *plan, const struct session *session);
/* @topo has all the CPUs of @plan->cfg.  One alone is paired with itself. */
void c2c_plan_make(struct c2c_plan *plan, const struct topology *topo);
void c2c_plan_free(struct c2c_plan *plan);
/* False after the last.  Each round takes every step, in an order of its own. */
bool c2c_plan_next(struct c2c_plan *plan, struct c2c_run *run);
double c2c_plan_seconds(const struct c2c_plan *plan);

/* Its size and estimated time, in one line.  Free it. */
char *c2c_plan_text(const struct c2c_plan *plan);

/* The runs of one pair in one round. */
static inline u64 c2c_plan_cells(const struct c2c_plan *plan)
{
	return plan->ops.count * sm_max(plan->states.count, 1) * sm_max(plan->atomics.count, 1);
}

static inline u64 c2c_plan_runs(const struct c2c_plan *plan)
{
	return plan->rounds * plan->nr_steps * c2c_plan_cells(plan);
}

static inline u64 c2c_plan_measurements(const struct c2c_plan *plan)
{
	return plan->rounds * plan->nr_links * c2c_plan_cells(plan);
}

/* userctl/c2c/measure.c.  Both say what went wrong, and return an exit code. */

/* Make up to @most of @plan's runs.  Each goes into @matrix, or if that is NULL into @records. */
int c2c_measure(struct session *session, struct c2c_plan *plan, u64 most, struct c2c_matrix *matrix,
		struct records *records);

/*
 * Measure for at most about @seconds and in at most @most_runs, printing
 * nothing, and append the records to @out: a sample of each relation first, and
 * then as many pairs and rounds as fit.  One CPU gives no record.
 */
int c2c_within(struct session *session, double seconds, size_t most_runs, u64 seed,
	       struct records *out);

#endif
