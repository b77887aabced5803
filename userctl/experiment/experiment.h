/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Ready-made experiments.  Each is data: a question and a few parts, every part
 * one paired comparison.  plan.h fits one to the machine and runs it, outcome.h
 * analyses its records, and answer.h puts the outcome into words.
 */
#ifndef SPINCTL_EXPERIMENT_EXPERIMENT_H
#define SPINCTL_EXPERIMENT_EXPERIMENT_H

#include "userctl/compare/compare.h"

/* The thread counts of a part. */
enum load {
	LOAD_FAST_CORES, /* 1, 2, 4... up to one on each core of the fastest kind */
	LOAD_ALL_CPUS, /* the same, up to one on each CPU */
	LOAD_OVERLOAD, /* and on, to four on each CPU */
	LOAD_LEVELS, /* low, half, full and fourfold */
	LOAD_FULL,
	LOAD_PAIR,
	LOAD_FEW_CORES, /* one on each of up to 8 fast cores */
	LOAD_PLACED, /* 2, 4... for as long as the order of the CPUs matters */
};

/* One published ratio of a variant to the part's first. */
struct figure {
	const char *hardware;
	const char *when; /* the author's load, in words */
	const char *variant; /* its label */
	double ratio;
	/* What it is held against here: so many threads, or else so many for each CPU. */
	u64 threads;
	double threads_per_cpu;
	bool per_cpu_second; /* operations per CPU second, rather than per second */
};

/* What of a part the experiment's answer reads, and so what a survey measures first. */
enum need {
	NEED_NOTHING,
	NEED_FULL_LOAD, /* the most threads that have a CPU each */
	NEED_EVERY_LOAD,
};

struct part_variant {
	const char *settings; /* as spinctl compare takes them */
	const char *label; /* kept in records */
};

/* Every list ends with a zeroed element, and may be NULL. */
struct part {
	const char *name; /* kept in records */
	const char *title;
	const char *about; /* optional: sentences on what the labels of its variants mean */
	const char *settings; /* for every variant, and always with think_ns */
	const struct part_variant *variants;
	enum load load;
	enum place place;
	enum need need;
	bool each_delay; /* the first variant is followed by one for each hint of this CPU */

	enum metric_id headline; /* shown by thread count and variant */
	const enum metric_id *details;
	bool by_lock; /* attribute spins and waits to each lock */

	const char *credit; /* who published @figures, where, and what they measured */
	const struct figure *figures;
};

/* On a machine with several distances, a survey runs a part again on two pairs of cores. */
enum cores {
	CORES_ANY,
	CORES_NEAREST,
	CORES_FARTHEST,
	NR_CORES,
};

/* An experiment may have 8, each of them on every choice of cores. */
#define EXPERIMENT_MAX_PARTS ((size_t)8 * NR_CORES)

struct outcome;
struct answer;

struct experiment {
	const char *name;
	const char *summary;
	const char *question; /* with the name, within one line */
	const struct part *parts;
	/* Optional.  Without it, the answer is a sentence for each variant of the first part. */
	void (*answer)(const struct outcome *outcome, struct answer *answer);
};

/* catalog.c.  The first is scaling, which belongs to a survey, but not to "experiment all". */
extern const struct experiment experiments[];

#define for_each_surveyed(experiment) \
	for ((experiment) = experiments; (experiment)->name; (experiment)++)
#define for_each_experiment(experiment) \
	for ((experiment) = experiments + 1; (experiment)->name; (experiment)++)

/* NULL if there is none. */
const struct experiment *experiment_find(const char *name);
/* What records call the part @name on @cores: "think", or "think-nearest". */
struct sm_word part_name(const char *name, enum cores cores);

#endif
