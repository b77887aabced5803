// SPDX-License-Identifier: GPL-2.0-only
/* Picks a sweep up again from the file that it was saving to. */
#include "userctl/sweep/sweep.h"

static int take_settings(struct options *opts, const struct record *record)
{
	char *base = xasprintf("%s", plan_fact(record, PLAN_BASE));
	struct sm_error err;
	int ret = EXIT_OK;
	size_t i;

	if (*base && sm_config_parse(&opts->cfg, base, &err))
		ret = bad_input("%s: %s", opts->output, err.text);
	for (i = 0; i < ARRAY_SIZE(plan_places); i++)
		if (plan_is(record, PLAN_PLACE, plan_places[i]))
			opts->place = i;
	if (opts->backend == BACKEND_AUTO)
		opts->backend = sm_fact_is(&record->res, SM_MACHINE, "backend", "kernel") ?
					BACKEND_KERNEL :
					BACKEND_NATIVE;
	free(base);
	return ret;
}

static int take_plan(struct options *opts, struct sweep_plan *plan, struct saved_sweep *saved,
		     const struct record *record)
{
	u64 repeats = plan_number(record, PLAN_REPEATS);
	size_t i;

	snprintf(saved->id.s, sizeof(saved->id.s), "%s", plan_fact(record, PLAN_ID));
	plan->owner.id = saved->id.s;
	if (!plan->repeats && repeats <= SWEEP_MAX_REPEATS)
		plan->repeats = repeats;
	/* A command that says anything of the plan has to say all of it, and is checked. */
	if (plan->nr_vary || opts->cfg.given || opts->place != PLACE_DEFAULT || plan->budget_s)
		return EXIT_OK;
	for (i = 0; i < GRID_MAX_AXES && *grid_spec(record, i); i++)
		saved->vary[i] = grid_spec(record, i);
	plan->vary = saved->vary;
	plan->nr_vary = i;
	return take_settings(opts, record);
}

int sweep_resume(struct options *opts, struct sweep_plan *plan, struct saved_sweep *saved,
		 struct records *records)
{
	const char *path = opts->output;
	size_t i;
	int ret;

	if (!path)
		return bad_input("--resume: needs -o FILE, where the sweep was being saved");
	ret = records_resume(records, path);
	if (ret)
		return ret;
	for (i = records->count; i--;)
		if (plan_is(&records->items[i], PLAN_COMMAND, "sweep"))
			return take_plan(opts, plan, saved, &records->items[i]);
	if (records->count || !(plan->nr_vary || opts->cfg.given))
		return bad_input("--resume: %s holds no sweep", path);
	note("%s holds no sweep yet; starting from the beginning", path);
	return EXIT_OK;
}
