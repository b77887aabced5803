// SPDX-License-Identifier: GPL-2.0-only
/* Lays a sweep out for this machine: its thread counts, what cannot run, and what is done. */
#include "core/config/workload.h"
#include "core/config/impl.h"
#include "userctl/sweep/schedule.h"

/* The warm-up's part of a run's duration, unless it is given. */
#define WARMUP_PART 10
#define LEAST_DURATION_MS 1
/* Starting the threads, and writing the record. */
#define RUN_OVERHEAD_S 0.001

static bool seen_before(const struct cpu *const *cpus, size_t index, size_t member)
{
	int own = *(const int *)((const char *)cpus[index] + member);
	size_t i;

	for (i = index; i--;)
		if (*(const int *)((const char *)cpus[i] + member) == own)
			return true;
	return false;
}

/*
 * Mark the last count before the threads first spill into another cache, node,
 * package or kind of core, and the last before two of them first share a core.
 */
static void mark_boundaries(const struct cpu *const *cpus, size_t count, bool *wanted)
{
	static const size_t domains[] = { offsetof(struct cpu, l3), offsetof(struct cpu, node),
					  offsetof(struct cpu, package),
					  offsetof(struct cpu, kind) };
	size_t domain, i;

	for (domain = 0; domain < ARRAY_SIZE(domains); domain++) {
		for (i = 1; i < count && seen_before(cpus, i, domains[domain]); i++)
			;
		wanted[i] = true;
	}
	for (i = 1; i < count; i++)
		if (cpus[i]->core >= 0 && seen_before(cpus, i, offsetof(struct cpu, core)))
			break;
	wanted[i] = true;
}

static char *default_threads(const struct session *session, const struct sm_config *base)
{
	const struct sm_cpu_list *list = sm_given(base, CPUS) ? &base->cpus : &session->usable;
	size_t most = sm_min(list->count, SM_MAX_THREADS), count = 0, i;
	const struct cpu **cpus = xcalloc(most, sizeof(*cpus));
	bool *wanted = xcalloc(most + 2, sizeof(*wanted));
	struct sm_text text = { 0 };

	while (count < most && (cpus[count] = topology_cpu(session->topo, list->cpu[count])))
		count++;
	mark_boundaries(cpus, count, wanted);
	for (i = 1; i <= most; i++)
		if (wanted[i] || !(i & (i - 1)) || i == most)
			sm_text_printf(&text, "%s%zu", text.len ? "," : "threads=", i);
	free(wanted);
	free(cpus);
	return finish_text(&text);
}

static int make_grid(struct grid *grid, const struct sweep_plan *plan)
{
	struct sm_error err;
	size_t i;

	for (i = 0; i < plan->nr_vary; i++)
		if (grid_add(grid, plan->vary[i], &err))
			return bad_input("%s", err.text);
	return grid_check(grid, &err) ? bad_input("%s", err.text) : EXIT_OK;
}

int sweep_open(struct session *session, const struct options *opts, const struct sweep_plan *plan)
{
	const struct sm_impl **impls;
	struct grid grid = { 0 };
	int ret = make_grid(&grid, plan), axis = grid_find(&grid, "impl");
	size_t count = axis < 0 ? 1 : grid.axes[axis].count, i;

	if (!ret && opts->place != PLACE_DEFAULT && grid_find(&grid, "cpus") >= 0)
		ret = bad_input("--place chooses the CPUs itself; give it or vary cpus, not both");
	if (ret)
		goto out;
	impls = xcalloc(count, sizeof(*impls));
	for (i = 0; i < count; i++)
		impls[i] = axis < 0 ? plan->base->impl : sm_impl_find(grid.axes[axis].values[i]);
	if (!sm_workload_of(plan->base)->locking && grid_find(&grid, "workload") < 0)
		count = 0;
	ret = session_open(session, opts, impls, count);
	free(impls);
out:
	grid_free(&grid);
	return ret;
}

static int add_threads(struct schedule *schedule, const struct session *session)
{
	const struct sm_config *base = &schedule->base;
	struct grid *grid = &schedule->grid;
	bool chosen = sm_given(base, THREADS) || grid_find(grid, "cpus") >= 0 ||
		      !sm_workload_of(base)->locking;
	struct sm_error err;
	char *spec;

	if (grid_find(grid, "threads") >= 0 || (chosen && grid->nr_axes))
		return EXIT_OK;
	spec = chosen ? xasprintf("threads=%llu", sm_given(base, THREADS) ? base->threads : 2) :
			default_threads(session, base);
	if (grid_add(grid, spec, &err)) {
		free(spec);
		return bad_input("%s", err.text);
	}
	schedule->specs[grid->nr_axes - 1] = spec;
	return EXIT_OK;
}

static size_t find_skipped(struct schedule *schedule, const struct session *session)
{
	struct sm_config *cfg = &schedule->scratch, *effective = xcalloc(1, sizeof(*effective));
	size_t runnable = 0, point;
	struct sm_error err;

	for (point = 0; point < schedule->grid.nr_points; point++) {
		*cfg = schedule->base;
		if (grid_apply(&schedule->grid, point, cfg, &err) ||
		    session_resolve(session, cfg, effective, &err))
			schedule->skipped[point] = xasprintf("%s", err.text);
		else
			runnable++;
	}
	free(effective);
	return runnable;
}

static int choose_duration(struct schedule *schedule, double budget_s, size_t runs)
{
	struct sm_config *base = &schedule->base;
	double duration_ms = SWEEP_DURATION_MS, fixed_ms = 1000 * RUN_OVERHEAD_S, stretch = 1;
	bool varied = grid_find(&schedule->grid, "duration_ms") >= 0;

	if (budget_s && (varied || sm_given(base, DURATION_MS)))
		return bad_input("--budget chooses duration_ms itself; give one of them");
	if (sm_given(base, WARMUP_MS))
		fixed_ms += (double)base->warmup_ns / SM_NS_PER_MS;
	else
		stretch += 1.0 / WARMUP_PART;
	if (budget_s)
		duration_ms = floor((1000 * budget_s / (double)runs - fixed_ms) / stretch);
	if (duration_ms < LEAST_DURATION_MS)
		return bad_input(
			"budget=%g: too short for %zu runs; allowed with them: %g or more",
			budget_s, runs,
			ceil((double)runs * (fixed_ms + stretch * LEAST_DURATION_MS) / 100) / 10);
	if (!sm_given(base, DURATION_MS))
		base->duration_ns = sm_min((u64)duration_ms * SM_NS_PER_MS,
					   sm_params[SM_PARAM_DURATION_MS].max);
	if (!sm_given(base, WARMUP_MS))
		base->warmup_ns = base->duration_ns / WARMUP_PART;
	if (!varied)
		base->given |= SM_PARAM_BIT(DURATION_MS);
	if (grid_find(&schedule->grid, "warmup_ms") < 0)
		base->given |= SM_PARAM_BIT(WARMUP_MS);
	return EXIT_OK;
}

static void estimate(struct schedule *schedule)
{
	struct sm_config *cfg = &schedule->scratch;
	struct sm_error err;
	size_t point;

	for (point = 0; point < schedule->grid.nr_points; point++) {
		*cfg = schedule->base;
		if (!schedule->skipped[point] && !grid_apply(&schedule->grid, point, cfg, &err))
			schedule->run_s[point] =
				(double)(cfg->duration_ns + cfg->warmup_ns) / SM_NS_PER_S +
				RUN_OVERHEAD_S;
	}
}

static int differs(const char *what, const char *then, const char *now)
{
	if (!strcmp(then, now))
		return EXIT_OK;
	note("cannot resume: the saved sweep has other %s", what);
	note("  saved: %s", sm_excerpt(then).s);
	return bad_input("  now:   %s", sm_excerpt(now).s);
}

static int check_same(const struct schedule *schedule, const struct session *session,
		      const struct record *record)
{
	int ret = differs("settings", plan_fact(record, PLAN_BASE), schedule->plan.settings);
	size_t i;

	if (record_has_old_waits(record))
		return bad_input(
			"cannot resume: the saved sweep made its hold and think times in an older way; --replay measures all of it anew");
	for (i = 0; i < GRID_MAX_AXES && !ret; i++)
		ret = differs("axes", grid_spec(record, i),
			      schedule->specs[i] ? schedule->specs[i] : "");
	if (!ret)
		ret = differs("placement", plan_fact(record, PLAN_PLACE),
			      plan_places[session->opts->place]);
	if (!ret)
		ret = differs("backend", sm_fact(&record->res, SM_MACHINE, "backend"),
			      sm_backend_name(session->backend));
	return ret;
}

static int find_done(struct schedule *schedule, const struct session *session,
		     const struct records *records)
{
	const struct record *record;

	for (record = records->items; record && record < records->items + records->count;
	     record++) {
		u64 point = plan_number(record, PLAN_POINT);
		u64 repeat = plan_number(record, PLAN_REPEAT);

		if (!plan_owns(&schedule->plan, record))
			continue;
		if (check_same(schedule, session, record))
			return EXIT_BAD_INPUT;
		schedule->earlier = record - records->items;
		if (point >= schedule->grid.nr_points || repeat >= schedule->repeats)
			continue;
		schedule->failed[point] |= record_failed(record);
		schedule->done[point * schedule->repeats + repeat] |= record_counts(record);
	}
	return EXIT_OK;
}

static int lay_out(struct schedule *schedule, const struct session *session, double budget_s)
{
	size_t points = schedule->grid.nr_points, runnable;

	if (schedule->repeats > SWEEP_MAX_REPEATS || points * schedule->repeats > SWEEP_MAX_RUNS)
		return bad_input(
			"repeats=%llu: too many runs; allowed with %zu combinations: 1 to %llu",
			schedule->repeats, points,
			sm_min(SWEEP_MAX_REPEATS, SWEEP_MAX_RUNS / points));
	schedule->skipped = xcalloc(points, sizeof(*schedule->skipped));
	schedule->failed = xcalloc(points, sizeof(*schedule->failed));
	schedule->done = xcalloc(points * schedule->repeats, sizeof(*schedule->done));
	schedule->run_s = xcalloc(points, sizeof(*schedule->run_s));
	runnable = find_skipped(schedule, session);
	if (!runnable)
		return bad_input("no combination can run here: %s", schedule->skipped[0]);
	if (choose_duration(schedule, budget_s, runnable * schedule->repeats))
		return EXIT_BAD_INPUT;
	estimate(schedule);
	plan_begin(&schedule->plan, &schedule->base);
	return EXIT_OK;
}

int schedule_make(struct schedule **made, struct session *session, const struct sweep_plan *plan,
		  const struct records *records)
{
	struct schedule *schedule = *made = xcalloc(1, sizeof(*schedule));
	int ret = make_grid(&schedule->grid, plan);
	size_t i;

	if (ret)
		return ret;
	schedule->plan = (struct plan){ .kind = "sweep", .owner = plan->owner, .session = session };
	schedule->base = *plan->base;
	schedule->repeats = plan->repeats ? plan->repeats : SWEEP_REPEATS;
	schedule->earlier = -1;
	for (i = 0; i < plan->nr_vary; i++) {
		schedule->specs[i] = xasprintf("%s", plan->vary[i]);
		/* The axis wins, so the base's value would only mislead. */
		sm_config_unset(&schedule->base, sm_param_find(schedule->grid.axes[i].key));
	}
	ret = add_threads(schedule, session);
	if (!ret)
		ret = lay_out(schedule, session, plan->budget_s);
	return ret || !records ? ret : find_done(schedule, session, records);
}

void schedule_free(struct schedule *schedule)
{
	size_t i;

	for (i = 0; schedule->skipped && i < schedule->grid.nr_points; i++)
		free(schedule->skipped[i]);
	for (i = 0; i < GRID_MAX_AXES; i++)
		free(schedule->specs[i]);
	grid_free(&schedule->grid);
	plan_end(&schedule->plan);
	free(schedule->skipped);
	free(schedule->failed);
	free(schedule->done);
	free(schedule->run_s);
	free(schedule);
}

bool schedule_due(const struct schedule *schedule, size_t point, u64 repeat)
{
	return !schedule->skipped[point] && !schedule->failed[point] &&
	       !schedule->done[point * schedule->repeats + repeat];
}

size_t schedule_left(const struct schedule *schedule, double *seconds)
{
	size_t runs = 0, point;
	u64 repeat;

	for (*seconds = 0, point = 0; point < schedule->grid.nr_points; point++) {
		for (repeat = 0; repeat < schedule->repeats; repeat++) {
			if (!schedule_due(schedule, point, repeat))
				continue;
			runs++;
			*seconds += schedule->run_s[point];
		}
	}
	return runs;
}
