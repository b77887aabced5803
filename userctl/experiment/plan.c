// SPDX-License-Identifier: GPL-2.0-only
/* Fits an experiment to this machine and this backend, and runs it. */
#include <math.h>

#include "core/config/impl.h"
#include "userctl/experiment/plan.h"
#include "userctl/base/clock.h"
#include "userctl/base/progress.h"
#include "userctl/base/signals.h"
#include "userctl/machine/relation.h"

#define OVERLOAD 4
#define LOW_LOAD_PART 8
#define FEW_CORES 8
/* With --quick, at most this many steps lead from two threads to the most. */
#define QUICK_STEPS 5
/* Beyond half of the CPUs, or this many, one order takes much the same ones as another. */
#define MOST_PLACED 64
/* They are all kept in memory. */
#define MOST_RECORDS 20000

int experiment_take_flags(struct options *opts)
{
	static const struct flag flags[] = { EXPERIMENT_FLAGS };
	struct sm_error err;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(flags); i++) {
		const char *value = flag_value(opts, flags[i].name);

		if (value && sm_config_set(&opts->cfg, flags[i].name, value, &err))
			return bad_input("%s", err.text);
	}
	return EXIT_OK;
}

int experiment_check_flags(const struct session *session)
{
	struct sm_config *effective = xcalloc(1, sizeof(*effective));
	struct sm_error err;
	int ret = session_resolve(session, &session->opts->cfg, effective, &err);

	free(effective);
	return ret ? bad_input("%s", err.text) : EXIT_OK;
}

const struct sm_cpu_list *experiment_cpus(const struct session *session)
{
	return sm_given(&session->opts->cfg, CPUS) ? &session->opts->cfg.cpus : &session->usable;
}

const struct sm_impl *experiment_native_lock(const struct experiment *experiment)
{
	struct sm_config *cfg = xcalloc(1, sizeof(*cfg));
	const struct sm_impl *found = NULL;
	const struct part_variant *variant;
	const struct part *part;
	struct sm_error err;

	for (part = experiment->parts; part->name; part++) {
		for (variant = part->variants; variant->settings && !found; variant++) {
			sm_config_init(cfg);
			if (!variant_apply(cfg, part->settings, &err) &&
			    !variant_apply(cfg, variant->settings, &err) &&
			    cfg->impl->home == SM_NATIVE_ONLY)
				found = cfg->impl;
		}
	}
	free(cfg);
	return found;
}

/* The usable CPUs start with one of each core of the fastest kind. */
static u64 count_fast_cores(const struct session *session)
{
	const struct sm_cpu_list *usable = &session->usable;
	const struct cpu *first = topology_cpu(session->topo, usable->cpu[0]);
	u64 count;

	for (count = 1; count < usable->count; count++) {
		const struct cpu *cpu = topology_cpu(session->topo, usable->cpu[count]);

		if (cpu->sibling || cpu->kind != first->kind)
			break;
	}
	return count;
}

/* In rising order; on a small machine several loads are one. */
static void add_threads(struct part_plan *plan, u64 threads)
{
	size_t *count = &plan->compare.nr_threads;

	threads = sm_clamp(threads, 1, SM_MAX_THREADS);
	if (!*count || threads > plan->threads[*count - 1])
		plan->threads[(*count)++] = threads;
}

/* Powers of two, and @top.  If some are left out, the rest are evenly spread. */
static void add_ladder(struct part_plan *plan, u64 least, u64 top, bool quick)
{
	double doublings = log2((double)top / 2);
	double stride = quick ? fmax(doublings / QUICK_STEPS, 1) : 1;
	int step;

	add_threads(plan, least);
	for (step = 0; step * stride < doublings - 0.01; step++)
		add_threads(plan, sm_min(2ULL << lround(step * stride), top));
	add_threads(plan, top);
}

static void choose_threads(struct part_plan *plan, u64 fast_cores, u64 cpus, bool quick)
{
	switch (plan->part->load) {
	case LOAD_FAST_CORES:
		add_ladder(plan, 1, fast_cores, quick);
		break;
	case LOAD_ALL_CPUS:
		add_ladder(plan, 1, cpus, quick);
		break;
	case LOAD_OVERLOAD:
		add_ladder(plan, 1, cpus, quick);
		if (!quick)
			add_threads(plan, 2 * cpus);
		add_threads(plan, OVERLOAD * cpus);
		break;
	case LOAD_LEVELS:
		add_threads(plan, cpus / LOW_LOAD_PART);
		add_threads(plan, cpus / 2);
		add_threads(plan, cpus);
		add_threads(plan, OVERLOAD * cpus);
		break;
	case LOAD_FULL:
		/* A stall costs nothing more unless somebody waits. */
		add_threads(plan, sm_max(cpus, 2));
		break;
	case LOAD_PAIR:
		add_threads(plan, sm_min(cpus, 2));
		break;
	case LOAD_FEW_CORES:
		add_threads(plan, sm_min(fast_cores, FEW_CORES));
		break;
	case LOAD_PLACED:
		add_ladder(plan, 2, 1ULL << (int)log2(plan->base.cpus.count), true);
		break;
	}
}

/* The usable CPUs that are as fast as the first, as far as the topology knows them. */
static size_t fast_cpus(const struct session *session, const struct cpu **cpus)
{
	const struct sm_cpu_list *list = experiment_cpus(session);
	size_t count = 0, i;

	for (i = 0; i < list->count; i++) {
		cpus[count] = topology_cpu(session->topo, list->cpu[i]);
		count += cpus[count] && cpus[count]->kind == cpus[0]->kind;
	}
	return count;
}

/* Of two different cores each.  False if all cores are equally far apart. */
static bool choose_pairs(const struct session *session, int pairs[NR_CORES][2])
{
	const struct cpu **cpus = xcalloc(experiment_cpus(session)->count, sizeof(*cpus));
	enum distance nearest = DISTANCE_UNKNOWN, farthest = DISTANCE_SMT;
	size_t count = fast_cpus(session, cpus), a, b;

	for (a = 0; a < count; a++) {
		for (b = a + 1; b < count; b++) {
			enum distance distance = relation_distance(relation_of(cpus[a], cpus[b]));
			const int pair[2] = { cpus[a]->number, cpus[b]->number };

			if (distance == DISTANCE_SMT || distance == DISTANCE_UNKNOWN)
				continue;
			if (distance < nearest)
				memcpy(pairs[CORES_NEAREST], pair, sizeof(pair));
			if (distance > farthest)
				memcpy(pairs[CORES_FARTHEST], pair, sizeof(pair));
			nearest = sm_min(nearest, distance);
			farthest = sm_max(farthest, distance);
		}
	}
	free(cpus);
	return nearest < farthest;
}

/* Why @settings cannot run with the part's most threads, or NULL.  It may point into @err. */
static const char *why_not(const struct session *session, const struct part_plan *plan,
			   const char *settings, struct sm_error *err)
{
	struct sm_config *cfg = xcalloc(2, sizeof(*cfg));
	const char *why = NULL;

	*cfg = plan->base;
	cfg->threads = plan->threads[plan->compare.nr_threads - 1];
	cfg->given |= SM_PARAM_BIT(THREADS);
	if (variant_apply(cfg, settings, err) || session_resolve(session, cfg, cfg + 1, err))
		why = sm_impl_unavailable(cfg->impl, session->backend) ?: err->text;
	if (why && session->backend == SM_BACKEND_NATIVE && sm_given(cfg, CONTEXT) &&
	    cfg->context != SM_CONTEXT_PREEMPT)
		why = "needs the kernel backend";
	free(cfg);
	return why;
}

/* False, with @name among the plan's omissions, if the variant cannot run. */
static bool add_variant(struct experiment_plan *whole, struct part_plan *plan,
			struct part_variant variant, const char *name)
{
	struct sm_error err;
	const char *why = why_not(whole->session, plan, variant.settings, &err);
	struct sm_config *given;

	if (why) {
		if (!sm_facts_get(&whole->left_out, name))
			sm_facts_add(&whole->left_out, name, "%s", why);
		return false;
	}
	given = xcalloc(1, sizeof(*given));
	sm_config_init(given);
	variant_apply(given, variant.settings, &err);
	plan->settings[plan->compare.nr_variants] = xasprintf("%s", variant.settings);
	plan->variants[plan->compare.nr_variants++] =
		(struct variant){ .label = variant.label, .given = given };
	return true;
}

static void add_variants(struct experiment_plan *whole, struct part_plan *plan)
{
	const struct part_variant *variant = plan->part->variants;
	size_t i;

	if (!add_variant(whole, plan, *variant, plan->part->name))
		return;
	for (i = SM_DELAY_none + 1; plan->part->each_delay && i < SM_NR_DELAYS; i++) {
		const char *name = sm_delays[i].name;
		char *settings = xasprintf("delay=%s", name);

		if (!sm_delays[i].missing())
			add_variant(whole, plan, (struct part_variant){ settings, name }, name);
		free(settings);
	}
	while ((++variant)->settings)
		add_variant(whole, plan, *variant, variant->label);
}

/* False if the machine has no such order, or if an earlier part takes the same CPUs. */
static bool place_threads(const struct experiment_plan *whole, struct part_plan *plan)
{
	struct sm_cpu_list *list = &plan->base.cpus;
	struct sm_error err;
	size_t i;

	if (plan->part->place == PLACE_DEFAULT)
		return true;
	if (sm_given(&plan->base, CPUS) ||
	    topology_order(whole->session->topo, plan->part->place, list, &err))
		return false;
	list->count = sm_min(list->count / 2, MOST_PLACED);
	plan->base.given |= SM_PARAM_BIT(CPUS);
	for (i = 0; i < whole->nr_parts; i++) {
		const struct sm_config *earlier = &whole->parts[i]->base;
		const struct sm_cpu_list *taken =
			sm_given(earlier, CPUS) ? &earlier->cpus : &whole->session->usable;

		if (taken->count >= list->count &&
		    !memcmp(taken->cpu, list->cpu, list->count * sizeof(*list->cpu)))
			return false;
	}
	return list->count > 1;
}

static struct part_plan *new_part(const struct experiment_plan *whole, const struct part *part,
				  enum cores cores)
{
	struct part_plan *plan = xcalloc(1, sizeof(*plan));
	struct sm_error err;

	plan->part = part;
	plan->cores = cores;
	plan->name = part_name(part->name, cores);
	plan->base = whole->session->opts->cfg;
	variant_apply(&plan->base, part->settings, &err);
	plan->compare =
		(struct compare_plan){ .owner = { "experiment", whole->id.s, .facts = plan->facts },
				       .base = &plan->base,
				       .variants = plan->variants,
				       .threads = plan->threads };
	return plan;
}

static void free_part(struct part_plan *plan)
{
	size_t i;

	for (i = 0; i < plan->compare.nr_variants; i++) {
		free((void *)plan->variants[i].given);
		free(plan->settings[i]);
	}
	free(plan);
}

/* Takes over @plan, which is kept if it has thread counts and something to compare. */
static void add_part(struct experiment_plan *whole, struct part_plan *plan)
{
	if (plan->compare.nr_threads)
		add_variants(whole, plan);
	if (plan->compare.nr_variants > 1)
		whole->parts[whole->nr_parts++] = plan;
	else
		free_part(plan);
}

static void add_on_pair(struct experiment_plan *whole, const struct part *part, enum cores cores,
			const int pair[2])
{
	struct part_plan *plan = new_part(whole, part, cores);

	plan->base.cpus.cpu[0] = pair[0];
	plan->base.cpus.cpu[1] = pair[1];
	plan->base.cpus.count = 2;
	plan->base.given |= SM_PARAM_BIT(CPUS);
	add_threads(plan, 2);
	add_part(whole, plan);
}

static bool answers_for_two(const struct part_plan *plan)
{
	size_t i;

	for (i = 0; i < plan->compare.nr_threads; i++)
		if (plan->threads[i] == 2)
			return plan->part->need && plan->part->place == PLACE_DEFAULT;
	return false;
}

/* "a, b (why); c (why)" */
static char *omissions_text(const struct sm_facts *left_out)
{
	const struct sm_fact *fact, *end = left_out->items + left_out->count;
	struct sm_text text = { 0 };

	for (fact = left_out->items; fact < end; fact++) {
		const char *why = sm_text_str(&fact->value);

		if (fact + 1 < end && !strcmp(why, sm_text_str(&fact[1].value)))
			sm_text_printf(&text, "%s, ", fact->key);
		else
			sm_text_printf(&text, "%s (%s)%s", fact->key, why,
				       fact + 1 < end ? "; " : "");
	}
	return finish_text(&text);
}

/* What its records say of it. */
static void describe(const struct experiment_plan *whole, struct part_plan *plan)
{
	const struct plan_value facts[ARRAY_SIZE(plan->facts)] = {
		{ PLAN_EXPERIMENT, whole->experiment->name },
		{ PLAN_QUESTION, whole->experiment->question },
		{ PLAN_PART, plan->name.s },
		{ PLAN_TITLE, plan->part->title },
		{ PLAN_PARTS, plan->parts.s },
		{ PLAN_CPUS, plan->cpus.s },
		{ PLAN_LEFT_OUT, *whole->omissions ? whole->omissions : NULL },
	};

	plan->parts = sm_decimal(whole->nr_parts, 0);
	plan->cpus = sm_decimal(whole->cpus, 0);
	memcpy(plan->facts, facts, sizeof(facts));
}

struct experiment_plan *experiment_plan(struct session *session,
					const struct experiment *experiment, enum extent extent)
{
	struct experiment_plan *whole = xcalloc(1, sizeof(*whole));
	u64 cpus = experiment_cpus(session)->count;
	u64 fast_cores = sm_given(&session->opts->cfg, CPUS) ? cpus : count_fast_cores(session);
	int pairs[NR_CORES][2];
	bool paired = extent == EXTENT_SURVEY && choose_pairs(session, pairs);
	const struct part *part;
	size_t i;

	*whole = (struct experiment_plan){ experiment, session, plan_new_id(), .cpus = cpus };
	for (part = experiment->parts; part->name; part++) {
		struct part_plan *plan = new_part(whole, part, CORES_ANY);
		bool again;

		if (place_threads(whole, plan))
			choose_threads(plan, fast_cores, cpus, extent == EXTENT_QUICK);
		again = paired && answers_for_two(plan);
		/* The two chosen pairs say all that any other pair would. */
		if (again && part->load == LOAD_PAIR)
			plan->compare.nr_threads = 0;
		add_part(whole, plan);
		for (i = CORES_NEAREST; again && i < NR_CORES; i++)
			add_on_pair(whole, part, i, pairs[i]);
	}
	whole->omissions = omissions_text(&whole->left_out);
	for (i = 0; i < whole->nr_parts; i++)
		describe(whole, whole->parts[i]);
	return whole;
}

void experiment_plan_free(struct experiment_plan *whole)
{
	while (whole->nr_parts)
		free_part(whole->parts[--whole->nr_parts]);
	sm_facts_free(&whole->left_out);
	free(whole->omissions);
	free(whole);
}

const char *experiment_why_not(const struct experiment_plan *whole)
{
	const struct sm_facts *left_out = &whole->left_out;

	return left_out->count ? sm_text_str(&left_out->items->value) : "it has nothing to compare";
}

/* "a=1,b=2" as "--a 1 --b 2". */
static void print_as_flags(const char *settings)
{
	fputs(" --", stdout);
	for (; *settings; settings++) {
		if (*settings == ',')
			fputs(" --", stdout);
		else
			putchar(*settings == '=' ? ' ' : *settings == '_' ? '-' : *settings);
	}
}

static void print_part(const struct part_plan *plan)
{
	struct sm_text cpus = { 0 };
	size_t i;

	fputs("spinctl compare", stdout);
	for (i = 0; i < plan->compare.nr_variants; i++)
		printf(" %s", plan->settings[i]);
	print_as_flags(plan->part->settings);
	if (sm_given(&plan->base, CPUS)) {
		sm_text_puts(&cpus, " --cpus ");
		sm_cpu_list_format(&plan->base.cpus, &cpus);
		print_text(&cpus, stdout);
	}
	if (sm_given(&plan->base, SEED))
		printf(" --seed %llu", plan->base.seed);
	for (i = 0; i < plan->compare.nr_threads; i++)
		printf("%s%llu", i ? "," : " --threads ", plan->threads[i]);
}

void experiment_print_plan(const struct experiment_plan *whole, double budget_s)
{
	size_t i;

	for (i = 0; i < whole->nr_parts; i++) {
		const struct part_plan *plan = whole->parts[i];
		double least_s = compare_least_seconds(&plan->compare, whole->cpus, 0);

		printf("# %s: %s\n", whole->experiment->name, plan->part->title);
		print_part(plan);
		printf(" --budget %.4g --backend %s\n",
		       fmax(budget_s / (double)whole->nr_parts, least_s),
		       sm_backend_name(whole->session->backend));
	}
	if (*whole->omissions)
		printf("# %s leaves out %s\n", whole->experiment->name, whole->omissions);
}

int experiment_run(struct experiment_plan *whole, double budget_s, struct records *records)
{
	struct compare_limits limits = { .deadline = now_seconds() + budget_s, .overrun = true };
	struct comparison *runs[EXPERIMENT_MAX_PARTS];
	bool done = false;
	int ret = EXIT_OK;
	size_t i;

	for (i = 0; i < whole->nr_parts; i++) {
		whole->parts[i]->compare.budget_s = budget_s;
		runs[i] = compare_start(whole->session, &whole->parts[i]->compare, records);
	}
	progress_start(whole->experiment->name, budget_s);
	/* One lock's failure need not lose the other parts, but a backend's would recur. */
	while (!done && !interrupted() && !whole->session->saver.failed &&
	       (!ret || records->count)) {
		limits.records = fmax(MOST_RECORDS - (double)records->count, 1);
		ret = compare_next(runs, whole->nr_parts, &limits, &done) ?: ret;
	}
	progress_stop();
	for (i = 0; i < whole->nr_parts; i++)
		compare_end(runs[i]);
	return ret || !interrupted() ? ret : failed("interrupted by a signal");
}
