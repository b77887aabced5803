// SPDX-License-Identifier: GPL-2.0-only
/* Turns the variants of a comparison into configs. */
#include "core/config/workload.h"
#include "userctl/analysis/grid.h"
#include "userctl/compare/compare.h"

#define BLANKS " \t\r\n"

/* A comma starts a new setting only before "name=", so that cpus=0,2 stays whole. */
static char *setting_end(char *text)
{
	char *comma;

	for (comma = strchr(text, ','); comma; comma = strchr(comma + 1, ',')) {
		char *name = comma + 1 + strspn(comma + 1, BLANKS), *end = name;

		while (isalnum((u8)*end) || *end == '_' || *end == '-')
			end++;
		if (end > name && end[strspn(end, BLANKS)] == '=')
			break;
	}
	return comma;
}

int variant_apply(struct sm_config *cfg, const char *settings, struct sm_error *err)
{
	char *copy = xasprintf("%s", settings), *setting, *next;
	int ret = 0;

	for (setting = copy; setting && !ret; setting = next) {
		const char *key = "impl";

		next = setting_end(setting);
		if (next)
			*next++ = '\0';
		if (strchr(setting, '='))
			key = trim_blanks(strsep(&setting, "="));
		ret = sm_config_set(cfg, key, trim_blanks(setting), err);
	}
	free(copy);
	return ret;
}

/* Give @cfg the given keys of @from, but for those in @kept. */
static void overlay(struct sm_config *cfg, const struct sm_config *from, u64 kept)
{
	u64 keys = from->given & ~kept;
	const struct sm_param *param;

	sm_for_each_param(param)
		if (keys & sm_param_bit(param) && param->offset)
			memcpy((char *)cfg + param->offset, (const char *)from + param->offset,
			       sizeof(u64));
	/* These are not plain numbers. */
	if (keys & SM_PARAM_BIT(IMPL))
		cfg->impl = from->impl;
	if (keys & SM_PARAM_BIT(CPUS))
		cfg->cpus = from->cpus;
	if (keys & SM_PARAM_BIT(WIDTH))
		cfg->width = from->width;
	if (keys & SM_PARAM_BIT(DELAY))
		cfg->delay = from->delay;
	if (keys & SM_PARAM_BIT(LABEL))
		memcpy(cfg->label, from->label, sizeof(cfg->label));
	if (keys & SM_PARAM_BIT(COUNTERS)) {
		cfg->nr_counters = from->nr_counters;
		memcpy(cfg->counters, from->counters, sizeof(cfg->counters));
	}
	cfg->given |= keys;
}

int variant_config(const struct compare_plan *plan, size_t series, size_t variant,
		   struct sm_config *cfg, u64 *own, struct sm_error *err)
{
	const struct compare_lock *lock = compare_lock_of(plan, series);
	const struct variant *side = &plan->variants[variant];
	u64 given;

	*cfg = *plan->base;
	if (lock) {
		if (lock->given)
			overlay(cfg, lock->given, plan->base->given);
		cfg->impl = lock->impls[variant];
		cfg->given |= SM_PARAM_BIT(IMPL);
	}
	given = cfg->given;
	cfg->given = 0;
	if (side->given)
		overlay(cfg, side->given, 0);
	*own = cfg->given;
	cfg->given |= given;
	if (*own & SM_PARAM_BIT(DURATION_MS))
		return sm_fail(err, "duration_ms: all rounds are equally long; use --round-ms");
	if (!plan->nr_threads)
		return 0;
	if (*own & SM_PARAM_BIT(THREADS))
		return sm_fail(err, "threads: give it in the variants or as --threads, not both");
	cfg->threads = plan->threads[series % plan->nr_threads];
	cfg->given |= SM_PARAM_BIT(THREADS);
	return 0;
}

int compare_open(struct session *session, const struct options *opts,
		 const struct compare_plan *plan)
{
	size_t count = compare_nr_series(plan) * plan->nr_variants, nr_impls = 0, i;
	const struct sm_impl **impls = xcalloc(count, sizeof(*impls));
	struct sm_config *cfg = xcalloc(1, sizeof(*cfg));
	struct sm_error err;
	int ret = EXIT_OK;
	u64 own;

	for (i = 0; i < count && !ret; i++) {
		if (variant_config(plan, i / plan->nr_variants, i % plan->nr_variants, cfg, &own,
				   &err))
			ret = bad_input("%s", err.text);
		else if (sm_workload_of(cfg)->locking)
			impls[nr_impls++] = cfg->impl;
	}
	if (!ret)
		ret = session_open(session, opts, impls, nr_impls);
	free(cfg);
	free(impls);
	return ret;
}
