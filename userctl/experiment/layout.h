/* SPDX-License-Identifier: GPL-2.0-only */
/* Fits an experiment to this machine, and runs it. */
#ifndef SPINCTL_EXPERIMENT_LAYOUT_H
#define SPINCTL_EXPERIMENT_LAYOUT_H

#include "userctl/experiment/experiment.h"

/* One part, fitted to the machine. */
struct stage {
	const struct part *part;
	struct sm_config base;
	struct variant variants[COMPARE_MAX_VARIANTS];
	struct sm_word delays[SM_NR_DELAYS];
	u64 threads[COMPARE_MAX_SERIES];
	struct sm_word parts, cpus;
	struct plan_value facts[8]; /* of the plan's owner */
	struct compare_plan plan;
};

struct layout {
	const struct experiment *experiment;
	struct stage stages[EXPERIMENT_MAX_PARTS]; /* those that can run */
	size_t nr_stages;
	u64 cpus;
	double budget_s;
	struct sm_text left_out; /* "a, b (why); c (why)"; empty if everything can run */
	size_t reason_at; /* where the last "(why)" starts */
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

/* With @quick it has fewer thread counts, over the same range. */
struct layout *layout_make(const struct session *session, const struct experiment *experiment,
			   bool quick);
/* Of a layout without stages: add the reason to @skipped, under the experiment's name. */
void layout_say_why_not(const struct layout *layout, struct sm_facts *skipped);
/* Before it is printed or run. */
void layout_set_budget(struct layout *layout, double budget_s);
void layout_free(struct layout *layout);
/* Each stage as the spinctl compare that it amounts to. */
void layout_print(const struct layout *layout, enum sm_backend backend, FILE *out);
/* Save the records and append them to @records.  Says what is wrong, and returns an exit code. */
int layout_run(struct layout *layout, struct session *session, struct records *records);

#endif
