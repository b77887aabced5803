// SPDX-License-Identifier: GPL-2.0-only
/* Carries a plan out, and repeats the runs that were too short. */
#include "userctl/base/clock.h"
#include "userctl/base/progress.h"
#include "userctl/base/signals.h"
#include "userctl/c2c/plan.h"
#include "userctl/c2c/pool.h"
#include "userctl/run/plan.h"

/* A run that was too short is repeated this many times as long. */
#define RETRY_FACTOR 4
#define MAX_RETRY_NS SM_NS_PER_S
#define MAX_LENGTHENINGS 4
#define PATIENCE_SECONDS 10
/* With fewer, one interruption could be a line's median. */
#define ROBUST_SAMPLES 3
/* Each failure can take seconds, and the next pair's CPUs are unlikely to be any less busy. */
#define MAX_FAILURES_IN_A_ROW 5
/* A plan that takes longer says so first, even where there is no progress bar. */
#define ANNOUNCE_SECONDS 2
/* Enough to see a host move two CPUs; more would tell nothing new. */
#define MAX_BUDGETED_ROUNDS 100

/* No exit code: mark() refuses the record, since the run is to be made again. */
#define AGAIN (-1)

struct runner {
	struct plan steps;
	struct c2c_plan *plan;
	struct c2c_run run;
	struct c2c_matrix *matrix; /* or NULL */
	struct c2c_pool pool;
	double began;
	double patient_until; /* for this run */
	int lengthened; /* likewise */
	int failures_in_a_row;
	bool failed;
};

static bool falls_short(const struct c2c_run *run, const struct record *record)
{
	const struct sm_result *res = &record->res;
	u32 i;

	if (res->status != SM_STATUS_OK)
		return res->status == SM_STATUS_NO_OVERLAP;
	for (i = 0; i < res->lines.count; i++)
		if (sm_line_row(res, i)->samples < ROBUST_SAMPLES &&
		    record_has_warning(record, "disturbed"))
			return true;
	return res->lines.count < res->pairs.count * run->cfg.lines;
}

/* Choose the length of another attempt, if one is worth making. */
static bool try_again(struct runner *r, const struct record *record)
{
	const struct sm_result *res = &record->res;
	u64 *duration_ns = &r->run.cfg.duration_ns;

	if (now_seconds() > r->patient_until)
		return false;
	/* Where other tasks want the CPUs, only a short run can have both to itself. */
	if (res->status == SM_STATUS_NO_OVERLAP && !record_emulated(record) &&
	    (record_has_warning(record, "disturbed") || !res->summary.ops))
		*duration_ns = r->plan->cfg.duration_ns;
	else if (r->lengthened++ < MAX_LENGTHENINGS && *duration_ns < MAX_RETRY_NS)
		*duration_ns *= RETRY_FACTOR;
	else
		return false;
	return true;
}

static int mark(void *arg, struct record *record, struct sm_error *err)
{
	struct runner *r = arg;

	if (falls_short(&r->run, record) && try_again(r, record))
		return AGAIN;
	if (record_ok(record) && falls_short(&r->run, record))
		record_set(record, SM_WARNING, "lines",
			   "some cache lines were timed too seldom, or never; raise --duration-ms");
	c2c_trim_record(record);
	r->plan->label(r->plan, &r->run, record);
	return EXIT_OK;
}

/* An exit code for whether the plan can go on after @record. */
static int judge(struct runner *r, const struct record *record)
{
	enum sm_status status = record->res.status;

	r->failures_in_a_row = status == SM_STATUS_OK ? 0 : r->failures_in_a_row + 1;
	if (status == SM_STATUS_OK)
		return EXIT_OK;
	if (status == SM_STATUS_NO_OVERLAP && r->plan->nested)
		return EXIT_OK;
	r->failed = true;
	note("the run on CPUs %s ended as %s: %s",
	     sm_excerpt(sm_fact(&record->res, SM_CONFIG, "cpus")).s, sm_status_names[status],
	     sm_fact(&record->res, SM_RUN, "reason"));
	if (status == SM_STATUS_NO_OVERLAP && r->failures_in_a_row < MAX_FAILURES_IN_A_ROW)
		return EXIT_OK;
	return EXIT_FAILED;
}

/* A run's own record has been saved by plan_step(). */
static void keep(void *arg, const struct record *record)
{
	struct printer printer = { .format = FORMAT_RECORD };
	struct runner *r = arg;

	if (r->plan->pooled) {
		saver_add(&r->steps.session->saver, record);
		progress_set(r->steps.done);
	}
	if (!r->plan->nested && r->steps.session->opts->format == FORMAT_RECORD)
		print_record(&printer, record);
	if (r->matrix)
		c2c_matrix_add(r->matrix, record);
}

static int take_run(struct runner *r)
{
	const struct c2c_plan *plan = r->plan;
	struct record record;
	struct sm_error err;
	int ret;

	r->lengthened = 0;
	r->patient_until = now_seconds() + PATIENCE_SECONDS;
	if (plan->nested && plan->seconds)
		r->patient_until = fmin(r->patient_until, r->began + plan->seconds);
	r->steps.done = (double)plan->next / (double)c2c_plan_runs(plan);
	do
		ret = plan_step(&r->steps, &r->run.cfg, &record, &err);
	while (ret == AGAIN);
	if (ret && !interrupted())
		note("%s", err.text);
	if (ret)
		return interrupted() ? EXIT_OK : ret;

	if (plan->pooled)
		c2c_pool_add(&r->pool, r->run.cfg.op, &record);
	else
		keep(r, &record);
	ret = judge(r, &record);
	if (r->matrix)
		record_free(&record);
	return ret;
}

static bool has_time(const struct runner *r)
{
	const struct c2c_plan *plan = r->plan;
	u64 per_round = c2c_plan_runs(plan) / plan->rounds, rounds = plan->next / per_round;
	double spent = now_seconds() - r->began;

	if (plan->seconds && rounds && plan->next % per_round == 0)
		return spent + spent / (double)rounds <= plan->seconds;
	return !plan->seconds || !plan->nested || spent < plan->seconds;
}

int c2c_measure(struct session *session, struct c2c_plan *plan, u64 most, struct c2c_matrix *matrix,
		struct records *records)
{
	struct runner *r = xcalloc(1, sizeof(*r));
	char *size = c2c_plan_text(plan);
	int ret = EXIT_OK;

	r->steps = (struct plan){ plan->command,
				  { .id = plan->id.s },
				  session,
				  records,
				  mark,
				  r,
				  .unsaved = plan->nested || plan->pooled };
	r->plan = plan;
	r->matrix = matrix;
	r->pool = (struct c2c_pool){ .emit = keep, .arg = r };
	r->began = now_seconds();
	plan_begin(&r->steps, NULL);
	if (!plan->nested && c2c_plan_seconds(plan) > ANNOUNCE_SECONDS)
		note("%s; Ctrl-C keeps what is finished", size);
	if (!plan->nested)
		progress_start(plan->command, c2c_plan_seconds(plan));
	while (!ret && !interrupted() && most-- && has_time(r) && c2c_plan_next(plan, &r->run))
		ret = take_run(r);
	c2c_pool_flush(&r->pool);
	if (!plan->nested)
		progress_stop();
	if (!ret && !plan->nested && interrupted())
		ret = failed("interrupted after %zu of %llu runs",
			     matrix ? matrix->runs.count : records->count, c2c_plan_runs(plan));
	if (!ret && r->failed)
		ret = EXIT_FAILED;
	plan_end(&r->steps);
	free(size);
	free(r);
	return ret;
}

static int run_within(struct session *session, struct c2c_plan *plan, size_t most_runs,
		      struct records *out)
{
	int ret;

	c2c_plan_make(plan, session->topo);
	ret = c2c_measure(session, plan, most_runs, NULL, out);
	c2c_plan_free(plan);
	return ret;
}

int c2c_within(struct session *session, double seconds, size_t most_runs, u64 seed,
	       struct records *out)
{
	double began = now_seconds(), spent;
	size_t pairs, sampled, runs;
	struct c2c_plan plan;
	int ret;

	c2c_plan_init(&plan, &session->opts->cfg);
	c2c_plan_nest(&plan, session, seconds, seed);
	plan.choice = C2C_SAMPLE;
	plan.rounds = 1;
	pairs = (size_t)plan.cfg.cpus.count * (plan.cfg.cpus.count - 1) / 2;
	if (!pairs || seconds <= 0)
		return EXIT_OK;
	ret = run_within(session, &plan, most_runs, out);
	spent = now_seconds() - began;
	if (ret || spent >= seconds)
		return ret;

	/* The sample has shown what a run takes. */
	sampled = plan.nr_links;
	runs = sm_min(most_runs - plan.next, (u64)((seconds / spent - 1) * (double)sampled));
	if (runs >= pairs)
		plan.choice = (struct c2c_choice){ 0 };
	else
		plan.choice.most = sm_max(plan.choice.most * runs / sampled, 1);
	plan.rounds = sm_clamp(runs / pairs, 1, MAX_BUDGETED_ROUNDS);
	plan.cfg.seed += sampled;
	plan.seconds -= spent;
	return run_within(session, &plan, most_runs - plan.next, out);
}
