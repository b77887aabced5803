// SPDX-License-Identifier: GPL-2.0-only
/* Makes a comparison's plan of the built sides. */
#include "core/config/workload.h"
#include "userctl/pg/measure.h"

_Static_assert(PG_NR_LOCKS <= COMPARE_MAX_LOCKS, "one comparison must hold every lock");

/* The parameter of @cfg that @lock cannot obey, or NULL. */
static const char *unsuited(const struct sm_config *cfg, const struct pg_lock *lock)
{
	if (lock->kind == PG_SHARED || lock->kind == PG_MIXED) {
		if (sm_given(cfg, WORKLOAD))
			return "workload";
		if (sm_given(cfg, FAST_PATH))
			return "fast_path";
	}
	if (lock->kind != PG_ATOMIC)
		return NULL;
	if (cfg->hold_ns)
		return "hold_ns";
	if (cfg->stall_ns)
		return "stall_ns";
	if (cfg->fault == SM_FAULT_HOLD)
		return "fault";
	return sm_given(cfg, DATA) && cfg->data != SM_DATA_NONE ? "data" : NULL;
}

unsigned int pg_suited(const struct sm_config *cfg, unsigned int locks)
{
	size_t i;

	for (i = 0; i < PG_NR_LOCKS; i++)
		if (unsuited(cfg, &pg_locks[i]))
			locks &= ~(1U << i);
	return locks;
}

int pg_check_config(const struct sm_config *cfg, unsigned int locks)
{
	const char *workload = sm_workload_names[cfg->workload];
	size_t i;

	if (sm_given(cfg, IMPL))
		return bad_input("--impl: pg measures a tree's own locks; --lock picks among them");
	if (strcmp(workload, "pound") != 0 && strcmp(workload, "ring") != 0)
		return bad_input(
			"workload=%s: allowed in pg: pound or ring; --lock lwlock-mixed has readers and writers",
			workload);
	for (i = 0; i < PG_NR_LOCKS; i++)
		if (locks & 1U << i && unsuited(cfg, &pg_locks[i]))
			return bad_input("%s: does not apply to --lock %s",
					 unsuited(cfg, &pg_locks[i]), pg_locks[i].name);
	return EXIT_OK;
}

/* All that the plan points to. */
struct parts {
	struct sm_config base;
	struct variant variants[COMPARE_MAX_VARIANTS];
	const char *sources[COMPARE_MAX_VARIANTS];
	struct compare_lock locks[PG_NR_LOCKS];
	const struct sm_impl *impls[PG_NR_LOCKS][COMPARE_MAX_VARIANTS];
	struct sm_word mixed;
};

static int add_lock(struct compare_plan *plan, struct parts *parts, const struct side *sides,
		    const struct pg_lock *lock)
{
	const struct sm_impl **impls = parts->impls[plan->nr_locks];
	struct compare_lock *added = &parts->locks[plan->nr_locks++];
	int ret = EXIT_OK;
	size_t i;

	*added = (struct compare_lock){ .name = lock->name, .impls = impls };
	if (lock->kind == PG_SHARED)
		added->settings = "workload=lwlock,shared_pct=100";
	if (lock->kind == PG_MIXED) {
		snprintf(parts->mixed.s, sizeof(parts->mixed.s), "workload=lwlock,shared_pct=%llu",
			 parts->base.shared_pct);
		added->settings = parts->mixed.s;
	}
	for (i = 0; i < plan->nr_variants && !ret; i++)
		ret = pg_load(sides[i].built, lock, &impls[i]);
	return ret;
}

int pg_measure(const struct options *opts, struct compare_request *request,
	       const struct side *sides, size_t count, const struct changes *changes,
	       unsigned int locks)
{
	struct parts *parts = xcalloc(1, sizeof(*parts));
	char *remarks = changes_note(changes, locks);
	const struct plan_value facts[] = { { PLAN_NOTE, remarks }, { 0 } };
	struct compare_plan *plan = &request->plan;
	int ret = EXIT_OK;
	size_t i;

	/* shared_pct is lwlock-mixed's alone. */
	parts->base = opts->cfg;
	parts->base.given &= ~SM_PARAM_BIT(SHARED_PCT);
	for (i = 0; i < count; i++) {
		parts->variants[i].label = sides[i].label;
		parts->sources[i] = sides[i].source;
	}
	plan->owner = (struct plan_owner){ .command = "pg", .facts = facts };
	plan->base = &parts->base;
	plan->variants = parts->variants;
	plan->nr_variants = count;
	plan->sources = parts->sources;
	plan->locks = parts->locks;
	for (i = 0; i < PG_NR_LOCKS && !ret; i++)
		if (locks & 1U << i)
			ret = add_lock(plan, parts, sides, &pg_locks[i]);
	if (!ret && !*parts->mixed.s && sm_given(&opts->cfg, SHARED_PCT))
		ret = bad_input("shared_pct: applies only to --lock lwlock-mixed");
	if (!ret) {
		note("measuring natively, in processes; PG_HEADERS takes an s_lock.h into the module");
		ret = compare_perform(opts, request, compare_present);
	}
	free(remarks);
	free(parts);
	return ret;
}
