// SPDX-License-Identifier: GPL-2.0-only
/* Fits an experiment to this machine, this backend and the budget, and runs it. */
#include <math.h>

#include "core/config/impl.h"
#include "userctl/experiment/layout.h"
#include "userctl/base/progress.h"
#include "userctl/base/signals.h"

#define OVERLOAD 4
#define LOW_LOAD_PART 8
#define FEW_CORES 8
/* With --quick, at most this many steps lead from two threads to the most. */
#define QUICK_STEPS 5
/* Beyond half of the CPUs, or this many, one order takes much the same ones as another. */
#define MOST_PLACED 64

/*
 * Every round is a saved record, so their number is bounded rather than their
 * length.  Short of time, they stay long beside PostgreSQL's sleeps for as
 * long as that leaves enough of them for an interval.
 */
#define MOST_ROUNDS 96
#define FEWEST_ROUNDS 14
#define GOOD_ROUND_MS 50.0
#define SHORTEST_ROUND_MS 2.0
#define LONGEST_ROUND_MS 1000.0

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
	const struct variant *variant;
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
static void add_threads(struct stage *stage, u64 threads)
{
	size_t *count = &stage->plan.nr_threads;

	threads = sm_clamp(threads, 1, SM_MAX_THREADS);
	if (!*count || threads > stage->threads[*count - 1])
		stage->threads[(*count)++] = threads;
}

/* Powers of two, and @top.  If some are left out, the rest are evenly spread. */
static void add_ladder(struct stage *stage, u64 least, u64 top, bool quick)
{
	double doublings = log2((double)top / 2);
	double stride = quick ? fmax(doublings / QUICK_STEPS, 1) : 1;
	int step;

	add_threads(stage, least);
	for (step = 0; step * stride < doublings - 0.01; step++)
		add_threads(stage, sm_min(2ULL << lround(step * stride), top));
	add_threads(stage, top);
}

static void choose_threads(struct stage *stage, u64 fast_cores, u64 cpus, bool quick)
{
	switch (stage->part->load) {
	case LOAD_FAST_CORES:
		add_ladder(stage, 1, fast_cores, quick);
		break;
	case LOAD_ALL_CPUS:
		add_ladder(stage, 1, cpus, quick);
		break;
	case LOAD_OVERLOAD:
		add_ladder(stage, 1, cpus, quick);
		if (!quick)
			add_threads(stage, 2 * cpus);
		add_threads(stage, OVERLOAD * cpus);
		break;
	case LOAD_LEVELS:
		add_threads(stage, cpus / LOW_LOAD_PART);
		add_threads(stage, cpus / 2);
		add_threads(stage, cpus);
		add_threads(stage, OVERLOAD * cpus);
		break;
	case LOAD_FULL:
		/* A stall costs nothing more unless somebody waits. */
		add_threads(stage, sm_max(cpus, 2));
		break;
	case LOAD_PAIR:
		add_threads(stage, sm_min(cpus, 2));
		break;
	case LOAD_FEW_CORES:
		add_threads(stage, sm_min(fast_cores, FEW_CORES));
		break;
	case LOAD_PLACED:
		add_ladder(stage, 2, 1ULL << (int)log2(stage->base.cpus.count), true);
		break;
	}
}

/* The engine's @message is "key=value: why; what is allowed". */
static void leave_out(struct layout *layout, const char *what, const char *message)
{
	const char *colon = strstr(message, ": "), *why = colon ? colon + 2 : message;
	char *reason = xasprintf(" (%.*s)", (int)strcspn(why, ";"), why);
	struct sm_text *list = &layout->left_out;

	if (list->len && !strcmp(sm_text_str(list) + layout->reason_at, reason)) {
		sm_text_truncate(list, layout->reason_at);
		sm_text_puts(list, ", ");
	} else if (list->len) {
		sm_text_puts(list, "; ");
	}
	sm_text_puts(list, what);
	layout->reason_at = list->len;
	sm_text_puts(list, reason);
	if (list->failed)
		out_of_memory();
	free(reason);
}

/* Whether @settings can run with the stage's most threads. */
static bool can_run(const struct session *session, const struct stage *stage, const char *settings,
		    struct sm_error *err)
{
	struct sm_config *cfg = xcalloc(2, sizeof(*cfg));
	bool can;

	*cfg = stage->base;
	cfg->threads = stage->threads[stage->plan.nr_threads - 1];
	cfg->given |= SM_PARAM_BIT(THREADS);
	can = !variant_apply(cfg, settings, err) && !session_resolve(session, cfg, cfg + 1, err);
	free(cfg);
	return can;
}

static void add_delays(struct stage *stage)
{
	size_t i;

	for (i = SM_DELAY_none + 1; i < SM_NR_DELAYS; i++) {
		struct sm_word *settings = &stage->delays[i];

		if (sm_delays[i].missing())
			continue;
		snprintf(settings->s, sizeof(settings->s), "delay=%s", sm_delays[i].name);
		stage->variants[stage->plan.nr_variants++] =
			(struct variant){ settings->s, sm_delays[i].name, NULL };
	}
}

/* False if there is nothing left to compare. */
static bool choose_variants(struct layout *layout, const struct session *session,
			    struct stage *stage)
{
	const struct part *part = stage->part;
	const struct variant *variant;
	struct sm_error err;

	if (variant_apply(&stage->base, part->settings, &err) ||
	    !can_run(session, stage, part->variants->settings, &err)) {
		leave_out(layout, part->name, err.text);
		return false;
	}
	stage->variants[stage->plan.nr_variants++] = part->variants[0];
	if (part->each_delay)
		add_delays(stage);
	for (variant = part->variants + 1; variant->settings; variant++) {
		if (can_run(session, stage, variant->settings, &err))
			stage->variants[stage->plan.nr_variants++] = *variant;
		else
			leave_out(layout, variant->label, err.text);
	}
	return stage->plan.nr_variants > 1;
}

/* False if the machine has no such order, or if an earlier part takes the same CPUs. */
static bool choose_cpus(const struct layout *layout, const struct session *session,
			struct stage *stage)
{
	struct sm_cpu_list *list = &stage->base.cpus;
	const struct stage *earlier;
	struct sm_error err;

	if (stage->part->place == PLACE_DEFAULT)
		return true;
	if (sm_given(&stage->base, CPUS) ||
	    topology_order(session->topo, stage->part->place, list, &err))
		return false;
	list->count = sm_min(list->count / 2, MOST_PLACED);
	stage->base.given |= SM_PARAM_BIT(CPUS);
	for (earlier = layout->stages; earlier < stage; earlier++) {
		const struct sm_cpu_list *taken =
			sm_given(&earlier->base, CPUS) ? &earlier->base.cpus : &session->usable;

		if (!memcmp(taken->cpu, list->cpu, list->count * sizeof(*list->cpu)))
			return false;
	}
	return list->count > 1;
}

static double count_cells(const struct stage *stage)
{
	return (double)(stage->plan.nr_threads * stage->plan.nr_variants);
}

/* Every variant gets the same time at every thread count. */
void layout_set_budget(struct layout *layout, double budget_s)
{
	struct stage *stage, *end = layout->stages + layout->nr_stages;
	double cells = 0, each_ms, round_ms;

	layout->budget_s = budget_s;
	for (stage = layout->stages; stage < end; stage++)
		cells += count_cells(stage);
	each_ms = fmax(1000 * budget_s / cells, FEWEST_ROUNDS * SHORTEST_ROUND_MS);
	round_ms = fmax(each_ms / MOST_ROUNDS, fmin(GOOD_ROUND_MS, each_ms / FEWEST_ROUNDS));
	for (stage = layout->stages; stage < end; stage++) {
		stage->plan.budget_s = each_ms * count_cells(stage) / 1000;
		stage->plan.round_ms = floor(fmin(round_ms, LONGEST_ROUND_MS));
	}
}

/* What its records say of it. */
static void describe(const struct layout *layout, struct stage *stage)
{
	const char *left_out = sm_text_str(&layout->left_out);
	const struct plan_value facts[ARRAY_SIZE(stage->facts)] = {
		{ PLAN_EXPERIMENT, layout->experiment->name },
		{ PLAN_QUESTION, layout->experiment->question },
		{ PLAN_PART, stage->part->name },
		{ PLAN_TITLE, stage->part->title },
		{ PLAN_PARTS, stage->parts.s },
		{ PLAN_CPUS, stage->cpus.s },
		{ PLAN_LEFT_OUT, *left_out ? left_out : NULL },
	};

	stage->parts = sm_decimal(layout->nr_stages, 0);
	stage->cpus = sm_decimal(layout->cpus, 0);
	memcpy(stage->facts, facts, sizeof(facts));
	stage->plan.owner.facts = stage->facts;
}

struct layout *layout_make(const struct session *session, const struct experiment *experiment,
			   bool quick)
{
	struct layout *layout = xcalloc(1, sizeof(*layout));
	bool chosen = sm_given(&session->opts->cfg, CPUS);
	const struct part *part;
	u64 fast_cores;
	size_t i;

	layout->experiment = experiment;
	layout->cpus = experiment_cpus(session)->count;
	fast_cores = chosen ? layout->cpus : count_fast_cores(session);
	for (part = experiment->parts; part->name; part++) {
		struct stage *stage = &layout->stages[layout->nr_stages];

		stage->part = part;
		stage->base = session->opts->cfg;
		stage->plan = (struct compare_plan){ .base = &stage->base,
						     .variants = stage->variants,
						     .threads = stage->threads };
		if (!choose_cpus(layout, session, stage))
			continue;
		choose_threads(stage, fast_cores, layout->cpus, quick);
		layout->nr_stages += choose_variants(layout, session, stage);
	}
	for (i = 0; i < layout->nr_stages; i++)
		describe(layout, &layout->stages[i]);
	return layout;
}

void layout_say_why_not(const struct layout *layout, struct sm_facts *skipped)
{
	const char *why = sm_text_str(&layout->left_out) + layout->reason_at + strlen(" (");

	sm_facts_add(skipped, layout->experiment->name, "%.*s", (int)strlen(why) - 1, why);
}

void layout_free(struct layout *layout)
{
	sm_text_free(&layout->left_out);
	free(layout);
}

/* "a=1,b=2" as "--a 1 --b 2". */
static void print_as_flags(const char *settings, FILE *out)
{
	fputs(" --", out);
	for (; *settings; settings++) {
		if (*settings == ',')
			fputs(" --", out);
		else
			fputc(*settings == '=' ? ' ' : *settings == '_' ? '-' : *settings, out);
	}
}

static void print_stage(const struct stage *stage, FILE *out)
{
	const struct compare_plan *plan = &stage->plan;
	struct sm_text cpus = { 0 };
	size_t i;

	fputs("spinctl compare", out);
	for (i = 0; i < plan->nr_variants; i++)
		fprintf(out, " %s", plan->variants[i].settings);
	print_as_flags(stage->part->settings, out);
	if (sm_given(&stage->base, CPUS)) {
		sm_text_puts(&cpus, " --cpus ");
		sm_cpu_list_format(&stage->base.cpus, &cpus);
		print_text(&cpus, out);
	}
	if (sm_given(&stage->base, SEED))
		fprintf(out, " --seed %llu", stage->base.seed);
	for (i = 0; i < plan->nr_threads; i++)
		fprintf(out, "%s%llu", i ? "," : " --threads ", plan->threads[i]);
	fprintf(out, " --budget %.4g --round-ms %g", plan->budget_s, plan->round_ms);
}

void layout_print(const struct layout *layout, enum sm_backend backend, FILE *out)
{
	const char *left_out = sm_text_str(&layout->left_out);
	size_t i;

	for (i = 0; i < layout->nr_stages; i++) {
		fprintf(out, "# %s: %s\n", layout->experiment->name, layout->stages[i].part->title);
		print_stage(&layout->stages[i], out);
		fprintf(out, " --backend %s\n", sm_backend_name(backend));
	}
	if (*left_out)
		fprintf(out, "# %s leaves out %s\n", layout->experiment->name, left_out);
}

int layout_run(struct layout *layout, struct session *session, struct records *records)
{
	struct sm_word id = plan_new_id();
	int ret = EXIT_OK;
	size_t i;

	progress_start(layout->experiment->name, layout->budget_s);
	for (i = 0; i < layout->nr_stages && !interrupted(); i++) {
		struct compare_plan plan = layout->stages[i].plan;
		struct compare_result result;
		int failure;

		plan.owner.command = "experiment";
		plan.owner.id = id.s;
		failure = compare_run(session, &plan, records, &result);
		compare_free(&result);
		ret = ret ? ret : failure;
		/* One lock's failure need not lose the other parts, but a backend's would recur. */
		if (!records->count)
			break;
	}
	progress_stop();
	return ret || i == layout->nr_stages ? ret : failed("interrupted by a signal");
}
