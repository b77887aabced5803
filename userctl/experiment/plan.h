/* SPDX-License-Identifier: GPL-2.0-only */
/* Fits an experiment to this machine, and runs it. */
#ifndef SPINCTL_EXPERIMENT_PLAN_H
#define SPINCTL_EXPERIMENT_PLAN_H

#include "userctl/experiment/experiment.h"

/* One part as a comparison, with all that @compare points to. */
struct part_plan {
	const struct part *part;
	enum cores cores;
	struct compare_plan compare;

	struct sm_config base;
	struct variant variants[COMPARE_MAX_VARIANTS];
	char *settings[COMPARE_MAX_VARIANTS];
	u64 threads[COMPARE_MAX_COUNTS];
	double weights[COMPARE_MAX_COUNTS]; /* only a survey has them */
	struct sm_word name, parts, cpus;
	struct plan_value facts[8];
};

struct experiment_plan {
	const struct experiment *experiment;
	struct session *session;
	struct sm_word id; /* may be changed until it runs */
	u64 cpus;
	struct part_plan *parts[EXPERIMENT_MAX_PARTS]; /* those that can run */
	size_t nr_parts;
	struct sm_facts left_out; /* by part or variant: why it cannot run */
	char *omissions; /* the same as a text, which may be empty */
};

enum extent {
	EXTENT_QUICK, /* fewer thread counts, over the same range */
	EXTENT_FULL,
	EXTENT_SURVEY, /* and two threads again, on the nearest cores and on the farthest */
};

/* The flags of every command that runs experiments, which are parameters of each run. */
#define EXPERIMENT_FLAGS                                                              \
	{ "cpus", "LIST", "use only these CPUs, in this order" },                     \
		{ "seed", "N", "picks the cache lines and the order of the rounds" }, \
	{                                                                             \
		"label", "TEXT", "a note to keep in the records"                      \
	}

/* These two say what is wrong, and return an exit code. */
int experiment_take_flags(struct options *opts);
/* A wrong --cpus is bad input, and not a reason to leave every part out. */
int experiment_check_flags(const struct session *session);
/* The CPUs that experiments take for the machine. */
const struct sm_cpu_list *experiment_cpus(const struct session *session);
/* One of its locks that only user space has, or NULL. */
const struct sm_impl *experiment_native_lock(const struct experiment *experiment);

struct experiment_plan *experiment_plan(struct session *session,
					const struct experiment *experiment, enum extent extent);
void experiment_plan_free(struct experiment_plan *whole);
/* Of a plan without parts. */
const char *experiment_why_not(const struct experiment_plan *whole);
/* Each part as the spinctl compare that it amounts to. */
void experiment_print_plan(const struct experiment_plan *whole, double budget_s);
/* Save the records and append them to @records.  Says what is wrong, and returns an exit code. */
int experiment_run(struct experiment_plan *whole, double budget_s, struct records *records);

#endif
