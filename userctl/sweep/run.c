// SPDX-License-Identifier: GPL-2.0-only
/* Runs a sweep: every point once in a shuffled order, and then again. */
#include "core/config/workload.h"
#include "userctl/base/progress.h"
#include "userctl/sweep/schedule.h"

/* A run whose threads never met is the machine's fault, and the next try may well succeed. */
#define TRIES 3

/* Each reason with the points that it keeps from running, so that the records can list them. */
static void mark_skipped(const struct schedule *schedule, struct record *record)
{
	struct sm_text points[SWEEP_MAX_SKIP_REASONS] = { 0 }, *list;
	const char *reasons[SWEEP_MAX_SKIP_REASONS];
	size_t count = 0, point, i;

	for (point = 0; point < schedule->grid.nr_points; point++) {
		const char *reason = schedule->skipped[point];

		if (!reason)
			continue;
		for (i = 0; i < count && strcmp(reasons[i], reason) != 0; i++)
			;
		if (i == count && count < SWEEP_MAX_SKIP_REASONS) {
			if (++count == SWEEP_MAX_SKIP_REASONS)
				reason = "one of many reasons; --dry-run names them";
			reasons[i] = reason;
		}
		list = &points[sm_min(i, SWEEP_MAX_SKIP_REASONS - 1)];
		sm_text_printf(list, "%s%zu", list->len ? "," : "", point);
	}
	for (i = 0; i < count; i++) {
		char *text = finish_text(&points[i]);

		plan_set_member(record, PLAN_WHY, sm_decimal(i + 1, 0).s, reasons[i]);
		plan_set_member(record, PLAN_SKIP, sm_decimal(i + 1, 0).s, text);
		free(text);
	}
}

/* Only a record says what the machine is, so this has to wait for a new one. */
static int check_machine(const struct record *earlier, const struct record *record,
			 struct sm_error *err)
{
	static const char *const keys[] = { "arch", "cpu", "emulated" };
	size_t i;

	for (i = 0; i < ARRAY_SIZE(keys); i++) {
		const char *then = sm_fact(&earlier->res, SM_MACHINE, keys[i]);

		if (!sm_fact_is(&record->res, SM_MACHINE, keys[i], then))
			return sm_fail(
				err,
				"cannot resume: the saved sweep is another machine's, with %s=%s",
				keys[i], sm_excerpt(then).s);
	}
	return 0;
}

static int mark(void *arg, struct record *record, struct sm_error *err)
{
	struct schedule *schedule = arg;
	size_t i;

	schedule->foreign =
		schedule->earlier >= 0 &&
		check_machine(&schedule->plan.records->items[schedule->earlier], record, err);
	if (schedule->foreign)
		return EXIT_BAD_INPUT;
	for (i = 0; i < schedule->grid.nr_axes; i++)
		plan_set_member(record, PLAN_VARY, sm_decimal(i + 1, 0).s, schedule->specs[i]);
	plan_set(record, PLAN_POINT, "%zu", schedule->point);
	plan_set(record, PLAN_REPEAT, "%llu", schedule->repeat);
	plan_set(record, PLAN_REPEATS, "%llu", schedule->repeats);
	if (!schedule->skips_saved)
		mark_skipped(schedule, record);
	schedule->skips_saved = true;
	return EXIT_OK;
}

static int run_point(struct schedule *schedule)
{
	struct sm_config *cfg = &schedule->scratch;
	size_t point = schedule->point;
	struct record record;
	struct sm_error err;
	char *label;
	int ret;

	*cfg = schedule->base;
	/* Each repeat has another cache line and another code address. */
	cfg->seed = (cfg->seed + schedule->repeat) & sm_params[SM_PARAM_SEED].max;
	cfg->given |= SM_PARAM_BIT(SEED);
	if (grid_apply(&schedule->grid, point, cfg, &err))
		return bad_input("%s", err.text);
	/* A seed that is an axis would hold the address still. */
	if (grid_find(&schedule->grid, "seed") >= 0 && !sm_given(cfg, PLACEMENT) &&
	    sm_workload_of(cfg)->locking) {
		cfg->placement = schedule->repeat;
		cfg->given |= SM_PARAM_BIT(PLACEMENT);
	}
	ret = plan_step(&schedule->plan, cfg, &record, &err);
	if (!ret) {
		schedule->failed[point] = record_failed(&record);
		schedule->done[point * schedule->repeats + schedule->repeat] =
			record_counts(&record);
		return EXIT_OK;
	}
	if (ret != EXIT_BAD_INPUT || !schedule->plan.session->ready || schedule->foreign) {
		note("%s", err.text);
		return ret;
	}
	/* The backend knows of limits that could not be seen in advance. */
	label = grid_label(&schedule->grid, point, -1);
	note("skipping %s: %s", label, err.text);
	free(label);
	schedule->skipped[point] = xasprintf("%s", err.text);
	schedule->skips_saved = false;
	return EXIT_OK;
}

/* Whole passes, so that drift is spread over the points and Ctrl-C leaves them about even. */
static int run_passes(struct schedule *schedule, double planned_s)
{
	size_t points = schedule->grid.nr_points, *order = xcalloc(points, sizeof(*order)), i;
	u64 random = schedule->base.seed;
	int ret = EXIT_OK, try;

	for (; schedule->repeat < schedule->repeats && !ret; schedule->repeat++) {
		plan_shuffle(order, points, &random);
		for (i = 0; i < points && !ret; i++) {
			schedule->point = order[i];
			for (try = 0; try < TRIES && !ret &&
				      schedule_due(schedule, order[i], schedule->repeat);
			     try++) {
				schedule->plan.done +=
					try ? 0 : schedule->run_s[order[i]] / planned_s;
				ret = run_point(schedule);
			}
		}
	}
	free(order);
	return ret;
}

static int check_outcome(const struct schedule *schedule)
{
	size_t measured = 0, point;
	int ret = EXIT_OK;

	for (point = 0; point < schedule->grid.nr_points; point++) {
		bool any =
			memchr(&schedule->done[point * schedule->repeats], true, schedule->repeats);
		char *label;

		measured += any;
		if (schedule->skipped[point] || (any && !schedule->failed[point]))
			continue;
		label = grid_label(&schedule->grid, point, -1);
		ret = failed("%s: %s", label,
			     schedule->failed[point] ?
				     "a run failed" :
				     "the threads were too seldom running at the same time");
		free(label);
	}
	return ret || measured ? ret : bad_input("no combination can run here");
}

static void analyse_own(const struct schedule *schedule, const struct records *records,
			struct sweep_result *result)
{
	size_t count, own = 0, i;
	const struct record **pointers = plan_pointers(records, 0, &count);

	for (i = 0; schedule->plan.settings && i < count; i++)
		if (plan_owns(&schedule->plan, pointers[i]))
			pointers[own++] = pointers[i];
	sweep_analyse(pointers, own, result);
	free(pointers);
}

int sweep_run(struct session *session, const struct sweep_plan *plan, struct records *records,
	      struct sweep_result *result)
{
	struct schedule *schedule;
	int ret = schedule_make(&schedule, session, plan, records);
	double planned_s;

	schedule->plan.records = records;
	schedule->plan.mark = mark;
	schedule->plan.arg = schedule;
	if (!ret && schedule_left(schedule, &planned_s)) {
		progress_start("sweep", planned_s);
		ret = run_passes(schedule, planned_s);
		progress_stop();
	}
	if (!ret)
		ret = check_outcome(schedule);
	if (result)
		analyse_own(schedule, records, result);
	schedule_free(schedule);
	return ret;
}
