/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Sweeps.  sweep_run() makes records, sweep_analyse() makes a result from
 * records and nothing else, and the rest present a result:
 *
 *	static const char *const vary[] = { "impl=tas,cas", "threads=1-4" };
 *	struct sweep_plan plan = { .base = &opts->cfg, .vary = vary, .nr_vary = 2 };
 *
 *	ret = sweep_run(&session, &plan, &records, &result);
 *	sweep_print(&result, opts->format);
 *	sweep_free(&result);
 */
#ifndef SPINCTL_SWEEP_SWEEP_H
#define SPINCTL_SWEEP_SWEEP_H

#include "userctl/analysis/grid.h"
#include "userctl/output/chart.h"
#include "userctl/output/columns.h"
#include "userctl/output/origin.h"
#include "userctl/run/plan.h"

#define SWEEP_MAX_REPEATS 1000
#define SWEEP_MAX_RUNS 100000
#define SWEEP_REPEATS 9
#define SWEEP_DURATION_MS 100
/* The most reasons for skipping that a record names. */
#define SWEEP_MAX_SKIP_REASONS 64

/* What is left zero takes its default. */
struct sweep_plan {
	struct plan_owner owner;
	const struct sm_config *base; /* its duration_ms and warmup_ms count only if given */
	/* "KEY=V1,V2,...".  Unless this or the base sets threads or cpus is varied, threads is added. */
	const char *const *vary;
	size_t nr_vary;
	u64 repeats;
	double budget_s; /* if set, the runs' duration is chosen to fill about this long */
};

/* A point that could not run, or a run that failed. */
struct sweep_gap {
	size_t index; /* in the grid */
	const char *reason;
};

/* One combination of the axes' values that was measured. */
struct sweep_point {
	/* Its runs at each distance between the first two CPUs; the sweep's commonest first. */
	struct point at[MAX_DISTANCES];
	size_t count;
	const char *tipping; /* "peak", "half" or "", at the first of them */
};

/* Points into the records, which must outlive it and stay where they are. */
struct sweep_result {
	struct grid grid;
	size_t x_axis; /* threads if that varies; else the last that is numeric; else the last */
	struct sweep_point *points; /* by series, then along x; an index is that in the grid */
	size_t nr_points;
	size_t nr_distances; /* the most that any two CPUs were found at */
	/* Each holds one distance only, and has a peak only if the x axis is numeric. */
	struct series *series;
	size_t nr_series;
	struct sweep_gap *skipped;
	size_t nr_skipped;
	struct sweep_gap *failures; /* points with a run that ended as violation or stuck */
	size_t nr_failures;
	const struct record *first; /* NULL if there were no records */
	u64 repeats;
	size_t runs; /* that were made */
	size_t moved; /* of those, left out since they were at no one distance */
	size_t planned_runs;
	bool emulated; /* the timings mean nothing */
	struct sm_facts warnings; /* by a short, stable code: sentences */
};

#define for_each_sweep_point(point, result)                                                \
	for ((point) = (result)->points; (point) < (result)->points + (result)->nr_points; \
	     (point)++)

/* These say what is wrong, and return an exit code. */

/* session_open() for the locks of @plan. */
int sweep_open(struct session *session, const struct options *opts, const struct sweep_plan *plan);
/* Print what sweep_run() would do, and how long it would take. */
int sweep_dry_run(struct session *session, const struct sweep_plan *plan,
		  const struct records *records, enum format format);
/*
 * Run @plan, save its records through the session and append them to @records.
 * Runs that @records holds already, by the owner's id and facts, are not made
 * again.  @result, unless NULL, is always filled, and is good until the next
 * append.  EXIT_BAD_INPUT if no point can run here; EXIT_FAILED after Ctrl-C too.
 */
int sweep_run(struct session *session, const struct sweep_plan *plan, struct records *records,
	      struct sweep_result *result);

struct saved_sweep {
	struct sm_word id;
	const char *vary[GRID_MAX_AXES]; /* these point into the records' facts */
};

/*
 * For --resume: load opts->output into @records, less a record that a crash cut
 * off, and make @plan continue the last sweep in it.  A plan with no axes takes
 * that sweep's, and its settings too, into @opts.  They are kept in @saved.
 */
int sweep_resume(struct options *opts, struct sweep_plan *plan, struct saved_sweep *saved,
		 struct records *records);

/* From the records of one sweep.  Any others among them are passed over. */
void sweep_analyse(const struct record *const *records, size_t count, struct sweep_result *result);
void sweep_free(struct sweep_result *result);
/* Its last step. */
void sweep_warn(struct sweep_result *result);

/* What @series shows, as a sentence.  Free it. */
char *sweep_answer(const struct sweep_result *result, const struct series *series);
/* Any format but FORMAT_RECORD. */
void sweep_print(const struct sweep_result *result, enum format format);
/* @metric against the x axis.  Fills @plot; false, with nothing to free, if there is nothing. */
bool sweep_plot(const struct sweep_result *result, enum metric_id metric, struct plot *plot);

#endif
