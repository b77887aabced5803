/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Paired comparisons.  compare_run() makes records, compare_analyse() makes a
 * result from records and nothing else, and the rest present a result:
 *
 *	struct compare_plan plan = { .base = &opts->cfg, .variants = variants, .nr_variants = 2 };
 *
 *	ret = compare_run(&session, &plan, &records, &result);
 *	compare_print(&result, opts->format);
 *	compare_free(&result);
 *
 * A round is one short run of one variant, and a pair is the rounds of all
 * variants that ran side by side.  A series is the pairs of one lock at one
 * thread count: series = lock * nr_threads + the count's index.
 */
#ifndef SPINCTL_COMPARE_COMPARE_H
#define SPINCTL_COMPARE_COMPARE_H

#include "userctl/output/columns.h"
#include "userctl/output/origin.h"
#include "userctl/output/plot.h"
#include "userctl/run/plan.h"

#define COMPARE_MAX_VARIANTS 32
#define COMPARE_MAX_COUNTS 64
#define COMPARE_MAX_LOCKS 32
#define COMPARE_MAX_SERIES (COMPARE_MAX_LOCKS * COMPARE_MAX_COUNTS)
#define COMPARE_MAX_DISTANCES MAX_DISTANCES
#define COMPARE_MAX_ROUNDS 100000
#define COMPARE_BUDGET_S 10.0
#define COMPARE_MAX_BUDGET_S 86400
#define COMPARE_MARGIN 0.02
#define COMPARE_THINK_NS 100

/* What to measure. */

struct variant {
	const char *label;
	const struct sm_config *given; /* optional: its given keys win over all others */
};

/* For variants that each supply several locks, as source trees do. */
struct compare_lock {
	const char *name;
	const struct sm_config *given; /* optional: the base and the variants win over its keys */
	const struct sm_impl *const *impls; /* by variant */
	double round_ms; /* optional: of this lock's rounds, unless the plan has a length for all */
};

/* What is left zero takes its default. */
struct compare_plan {
	struct plan_owner owner;
	const struct sm_config *base; /* the plan sets duration_ms, seed, placement, spins_start */
	const struct variant *variants; /* each is compared with the first */
	size_t nr_variants;
	const char *const *sources; /* optional, by variant: what its code was made from */
	const u64 *threads; /* a series for each; none: as the configs say */
	size_t nr_threads;
	const struct compare_lock *locks; /* optional: all of that for each of these */
	size_t nr_locks;
	const double *weights; /* optional, by series: the heavier go first, and get more time */
	u64 think_ns; /* for a series of two or more threads, where no config gives one */
	double budget_s; /* of wall time, for it and all that compare_next() measures with it */
	double round_ms; /* default: chosen for each series */
	double margin; /* a fraction */
	double began; /* by now_seconds(), if the budget has been running since then */
};

static inline size_t compare_nr_series(const struct compare_plan *plan)
{
	return sm_max(plan->nr_locks, 1) * sm_max(plan->nr_threads, 1);
}

/* NULL if @plan has no locks. */
static inline const struct compare_lock *compare_lock_of(const struct compare_plan *plan,
							 size_t series)
{
	return plan->nr_locks ? &plan->locks[series / sm_max(plan->nr_threads, 1)] : NULL;
}

/* Set a lock's name, or "key=value,...", in @cfg.  0, or -EINVAL with the reason in @err. */
int variant_apply(struct sm_config *cfg, const char *settings, struct sm_error *err);
/* The config of @variant in @series.  *@own: the keys that it sets itself.  As variant_apply(). */
int variant_config(const struct compare_plan *plan, size_t series, size_t variant,
		   struct sm_config *cfg, u64 *own, struct sm_error *err);

/* What was found. */

/* One variant in one series, while the first two CPUs were at one distance. */
struct compare_distance {
	double transfer_ns; /* NaN with one thread or one CPU, and wherever it was not measured */
	struct point point; /* a variant's throughput is the baseline's, times the ratio */
	struct interval ratio; /* of its throughput to the baseline's; NaN in the baseline's row */
	enum verdict verdict; /* never VERDICT_DEPENDS */
	size_t pairs;
	size_t placements; /* the code addresses that each side ran at */
	double effort; /* as stats_effort(), if it is inconclusive */
	bool noisy; /* its pairs are spoilt, so it has no verdict */
	bool starved; /* the winner, this or the baseline, won by starving a thread */
	bool streaks; /* the winner passed the lock on far less often */
};

static inline bool has_winner(const struct compare_distance *at)
{
	return at->verdict == VERDICT_FASTER || at->verdict == VERDICT_SLOWER;
}

/* One variant in one series. */
struct compare_row {
	size_t variant; /* 0 is the baseline, which has no ratio */
	size_t series;
	const char *lock; /* "" unless the plan had locks */
	const struct compare_row *baseline; /* NULL in the baseline's own row */

	/* From near to far.  At least one, and the same in every row of a series. */
	struct compare_distance distances[COMPARE_MAX_DISTANCES];
	size_t nr_distances;
	size_t commonest;

	/* Those of the commonest distance, never a blend. */
	struct point point;
	double transfer_ns;
	struct interval ratio;
	size_t blocks;
	size_t placements;
	/* Its verdict too; but VERDICT_DEPENDS if another has a different one that is decided. */
	enum verdict verdict;

	/* Over all distances. */
	double needed_s; /* if inconclusive, about the budget that would decide it; NaN or infinite */
	bool starved;
	bool streaks;
	size_t pairs; /* that count */
	bool same_code; /* the same machine code and settings as the baseline */
	size_t moved; /* pairs dropped because the CPUs moved */
	size_t disturbed; /* pairs dropped because a thread lost its CPU, or never met the others */
	bool noisy; /* too many such pairs to drop: they were kept, and decide nothing */
	double round_ms; /* of its middle round; they can grow longer, but never shorter */
};

/* Points into the records, which must outlive it and stay where they are. */
struct compare_result {
	struct compare_row *rows; /* by series, then by variant */
	size_t nr_rows;
	size_t nr_comparisons; /* that the intervals are corrected for */
	const struct record *first; /* NULL if there were no records */
	const struct record
		*failure; /* the first round that ended as violation, stuck or aborted */
	/* By variant: the round that showed it to be broken.  It has no ratio in any series. */
	const struct record *broken[COMPARE_MAX_VARIANTS];
	bool emulated; /* the verdicts mean nothing */
	bool complete; /* false after Ctrl-C or a failure, or if the last record is missing */
	double margin;
	double budget_s;
	double wall_s;
	double measuring_s; /* the part of @wall_s that was spent in slices, bare or observed */
	struct sm_facts warnings; /* by a short, stable code: sentences */
};

#define for_each_row(row, result) \
	for ((row) = (result)->rows; (row) < (result)->rows + (result)->nr_rows; (row)++)
#define for_each_distance(at, row) \
	for ((at) = (row)->distances; (at) < (row)->distances + (row)->nr_distances; (at)++)

/*
 * From the records of one comparison.  Any others among them are passed over.
 * Waits, interrupts, preemptions and gaps are those of disturbed rounds too: they are the tail.
 */
void compare_analyse(const struct record *const *records, size_t count,
		     struct compare_result *result);
void compare_free(struct compare_result *result);
/* Its last step. */
void compare_warn(struct compare_result *result);

/* Measuring.  These say what is wrong, and return an exit code. */

/* session_open() for the locks of @plan. */
int compare_open(struct session *session, const struct options *opts,
		 const struct compare_plan *plan);
/*
 * Run @plan, save its records through the session and append them to @records.
 * @result, unless NULL, is always filled, and is good until the next append.
 * EXIT_BAD_INPUT if a variant cannot run here; EXIT_FAILED after Ctrl-C too.
 */
int compare_run(struct session *session, const struct compare_plan *plan, struct records *records,
		struct compare_result *result);

/* The same in steps, for several comparisons that share one budget. */
struct comparison;

struct compare_limits {
	double deadline; /* by now_seconds() */
	bool overrun; /* go on past it until every series has an interval */
	double records; /* optional: how many more there is room for; each then pools more rounds */
};

/* It goes on from those of @records that an earlier attempt made, with the same plan->owner. */
struct comparison *compare_start(struct session *session, const struct compare_plan *plan,
				 struct records *records);
/*
 * Choose a series of @runs and the length of its rounds, and measure it for some
 * tenths of a second.  Every series first gets an interval, the heavier first;
 * then time goes where intervals are widest.  Sets *@done once time or room is up,
 * or nothing is left that can run.  A variant that fails is left out from then on, and
 * its comparison too unless the baseline and another are left.  Each is complete
 * once all of its series have an interval.
 */
int compare_next(struct comparison *const *runs, size_t count, const struct compare_limits *limits,
		 bool *done);
/* Whether each series that weighs at least @weight has an interval, or has failed. */
bool compare_has_intervals(struct comparison *const *runs, size_t count, double weight);
/* About the least time that those series of @plan need for one, on so many @cpus. */
double compare_least_seconds(const struct compare_plan *plan, u64 cpus, double weight);
void compare_end(struct comparison *run);

/* A result in words.  Free each text that is returned. */

/* Whether two distances are both decided, and differ.  VERDICT_DEPENDS asks less than that. */
bool compare_disagrees(const struct compare_result *result, const struct compare_row *row);

/* What is NULL takes its default. */
struct compare_names {
	const char *variant; /* the row's label */
	const char *baseline; /* the baseline's label; "" leaves out "than ..." */
	const char *thread; /* "thread"; or such as "backend" */
};

/*
 * What holds at one distance, without naming it: "is 26% slower than pg", "is as fast
 * as pg, within 2%", "is within 3% of pg, either way", "is between 5% slower and
 * 9% faster than pg".  @baseline may be "": "is 26% slower", "is the same, within 2%".
 */
char *compare_predicate_at(const struct compare_result *result, const struct compare_distance *at,
			   const char *baseline);
/* The same for a table's cell: "26% slower", "2.3x as fast", "same, within 2%", "-5% to +9%". */
struct sm_word compare_cell(const struct compare_result *result, const struct compare_distance *at);
/*
 * The same for a whole row, with its distances: "is as fast as pg, within 2%, while
 * the CPUs are 27 ns apart, and 26% slower while they are 120 ns apart".
 */
char *compare_predicate(const struct compare_result *result, const struct compare_row *row,
			const char *baseline);
/* "With 2 threads, mcs PREDICATE."  @names may be NULL. */
char *compare_sentence(const struct compare_result *result, const struct compare_row *row,
		       const struct compare_names *names);
/*
 * Sentences for all thread counts of @row's variant and lock, with counts that agree
 * taken together: "With 1 thread, cas is 3% faster than tas.  With 4 to 64 threads, it
 * is 7% to 31% faster while ...".  NULL unless @row is the first of them.
 */
char *compare_answer(const struct compare_result *result, const struct compare_row *row,
		     const struct compare_names *names);
/* "With 2 or more threads, each works for 100 ns on average between acquisitions."  Or "". */
char *compare_load(const struct compare_result *result, const char *thread);

/* Any format but FORMAT_RECORD. */
void compare_print(const struct compare_result *result, enum format format);
/*
 * Its parts, for a command that gives its own heading and answers, in FORMAT_TABLE or
 * FORMAT_MARKDOWN.  Each starts with a blank line.  @thread is as in struct compare_names.
 */

/*
 * One table of the ratios of all locks, with a line for each distance, and its key.  Of more
 * than @most lines (0: any number), those that tell least are left to --details.
 */
void compare_print_ratios(const struct compare_result *result, enum format format,
			  const char *thread, size_t most, FILE *out);
/* The table of waits and shares, and how many rounds were made and dropped. */
void compare_print_details(const struct compare_result *result, enum format format,
			   const char *thread, FILE *out);
/* The warnings but that of a failure, and the one whose code is @except. */
void compare_print_warnings(const struct compare_result *result, enum format format,
			    const char *except, FILE *out);
/* One line, for the budget that would decide all that one can; or nothing. */
void compare_print_advice(const struct compare_result *result, enum format format, FILE *out);
/* The machine, the settings, each side's source and spinmod's version. */
void compare_print_origin(const struct compare_result *result, enum format format, FILE *out);

void compare_print_csv(const struct compare_result *result);
/* The last columns of a CSV: the ratio at each distance. */
void csv_distance_headings(struct table *table);
void csv_distances(struct table *table, const struct compare_row *row);
json_t *compare_json(const struct compare_result *result);
/* Each ratio with its interval.  Fills @plot; false, with nothing to free, if there is none. */
bool compare_plot(const struct compare_result *result, struct plot *plot);

#endif
