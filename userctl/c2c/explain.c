// SPDX-License-Identifier: GPL-2.0-only
/*
 * run --explain.  An acquisition either finds the lock where its thread left
 * it, and costs what it does uncontended, or takes it from another thread.  So
 * with a fraction f of handoffs, a handoff costs
 *
 *	(ns_per_op - (1 - f) * alone_ns) / f - hold_ns
 *
 * Dividing the whole time by the handoffs would instead charge each of them
 * with a streak of uncontended work, and make an unfair lock look dear.
 */
#include <math.h>

#include "core/config/workload.h"
#include "core/host.h"
#include "userctl/c2c/explain.h"
#include "userctl/c2c/plan.h"
#include "userctl/output/words.h"
#include "userctl/record/plan_facts.h"

/* Before the run, and as many after it. */
#define ROUNDS_EACH_SIDE 2ULL
/* So many that their mean stands for all pairs'. */
#define RANDOM_PAIRS 32
#define ALONE_NS (20 * SM_NS_PER_MS)
/* For each side, on a machine that is busy. */
#define PATIENCE_SECONDS 10
#define MIN_ALONE_OPS 20
/* Below this, an error in alone_ns is magnified, so the handoffs must stand well clear of it. */
#define SELDOM 0.02
#define CLEAR_SHARE 0.25

struct explainer {
	struct session *session;
	struct sm_config effective;
	struct c2c_plan plan;
	struct sm_config scratch;
	struct c2c_matrix matrix;
};

static int check(const struct sm_config *effective, struct sm_error *err)
{
	if (!sm_workload_of(effective)->locking)
		return sm_fail(
			err,
			"--explain: workload=%s has no lock to explain; allowed: pound, ring or lwlock",
			sm_workload_names[effective->workload]);
	if (effective->cpus.count < 2)
		return sm_fail(
			err,
			"--explain: the run has only CPU %u, so no line moves; allowed: two CPUs or more",
			effective->cpus.cpu[0]);
	return 0;
}

/* The lines go where the lock does, and are moved in the same context. */
static void plan_transfers(struct explainer *e)
{
	struct c2c_plan *plan = &e->plan;
	struct sm_config *cfg = &e->scratch;

	sm_config_init(cfg);
	cfg->cpus = e->effective.cpus;
	cfg->context = e->effective.context;
	cfg->node = e->effective.node;
	cfg->seed = e->effective.seed;
	cfg->given =
		SM_PARAM_BIT(CONTEXT) | (sm_host_has_node((int)cfg->node) ? SM_PARAM_BIT(NODE) : 0);
	c2c_plan_init(plan, cfg);
	plan->choice.most = RANDOM_PAIRS;
	plan->rounds = 2 * ROUNDS_EACH_SIDE;
	plan->nested = true;
	plan->seconds = PATIENCE_SECONDS;
	c2c_plan_make(plan, e->session->topo);
}

/* A run that fails leaves a gap in the yardstick; the lock's own run will say why. */
static void measure_transfers(struct explainer *e)
{
	c2c_measure(e->session, &e->plan, c2c_plan_runs(&e->plan) / 2, &e->matrix, NULL);
}

static double ns_per_op(const struct record *record)
{
	return (double)record->res.summary.measured_ns / (double)record->res.summary.ops;
}

static double measure_alone(struct explainer *e, const struct sm_config *asked)
{
	struct sm_config *cfg = &e->scratch;
	struct record record;
	struct sm_error err;
	double ns;

	*cfg = *asked;
	cfg->cpus = e->effective.cpus;
	cfg->threads = 1;
	cfg->think_ns = 0;
	cfg->duration_ns = sm_max(ALONE_NS, MIN_ALONE_OPS * cfg->hold_ns);
	cfg->warmup_ns = SM_NS_PER_MS;
	cfg->given |= SM_PARAM_BIT(CPUS) | SM_PARAM_BIT(THREADS) | SM_PARAM_BIT(DURATION_MS) |
		      SM_PARAM_BIT(WARMUP_MS);
	if (session_run(e->session, cfg, &record, &err))
		return NAN;
	ns = record_ok(&record) ? ns_per_op(&record) : NAN;
	record_free(&record);
	return ns;
}

static void take_transfers(struct c2c_matrix *matrix, struct yardstick *yardstick)
{
	const struct c2c_layer *layer = matrix->layers;
	double sum = 0;
	size_t i;

	c2c_matrix_finish(matrix);
	for (i = 0; i < layer->nr_pairs; i++)
		sum += layer->pairs[i].all.ns;
	yardstick->pairs = layer->nr_pairs;
	yardstick->transfer_ns = layer->nr_pairs ? sum / (double)layer->nr_pairs : NAN;
	yardstick->moved = layer->nr_moved;
}

int explain_run(struct session *session, const struct sm_config *cfg, struct record *record,
		struct sm_error *err)
{
	struct explainer *e = xcalloc(1, sizeof(*e));
	int ret = session_resolve(session, cfg, &e->effective, err);
	struct yardstick yardstick = { 0 };

	if (!ret && check(&e->effective, err))
		ret = EXIT_BAD_INPUT;
	if (ret)
		goto out;
	e->session = session;
	plan_transfers(e);
	measure_transfers(e);
	ret = session_run(session, cfg, record, err);
	if (!ret && record_ok(record)) {
		measure_transfers(e);
		take_transfers(&e->matrix, &yardstick);
		yardstick.alone_ns = measure_alone(e, cfg);
		explain_record(record, &e->effective, &yardstick);
	}
	c2c_matrix_free(&e->matrix);
	c2c_plan_free(&e->plan);
out:
	free(e);
	return ret;
}

static void set_figure(struct record *record, enum plan_key key, double value)
{
	plan_set(record, key, "%.3f", value);
}

static const char never_changed[] = "the lock never changed owner";

/* Why the run's time cannot be put down to its handoffs, or NULL. */
static const char *obstacle(const struct sm_summary *sum, const struct sm_config *cfg,
			    const struct yardstick *yardstick)
{
	if (sm_workload_of(cfg)->params & SM_PARAM_BIT(SHARED_PCT) || cfg->locks > 1 ||
	    cfg->hot_pct)
		return "several threads can be inside at once";
	if (sm_workload_of(cfg) == sm_workload_find("ring"))
		return "a message moves other lines than the lock's";
	if (sum->handoffs == SM_UNKNOWN || !sum->exclusive_ops)
		return "this lock has no owner";
	if (!sum->handoffs)
		return never_changed;
	return isnan(yardstick->alone_ns) ? "the uncontended run failed" : NULL;
}

static void explain_handoff(struct record *record, const struct sm_config *cfg,
			    const struct yardstick *yardstick, struct sm_text *words)
{
	const struct sm_summary *sum = &record->res.summary;
	double fraction = (double)sum->handoffs / (double)sum->exclusive_ops;
	double ns = (ns_per_op(record) - (1 - fraction) * yardstick->alone_ns) / fraction -
		    (double)cfg->hold_ns;

	if (ns <= 0 || (fraction < SELDOM && fraction * ns < CLEAR_SHARE * ns_per_op(record))) {
		sm_text_puts(
			words,
			"The cost of a change of owner is unknown, since the run was hardly slower than one thread alone.");
		return;
	}
	set_figure(record, PLAN_ALONE_NS, yardstick->alone_ns);
	set_figure(record, PLAN_HANDOFF_NS, ns);
	set_figure(record, PLAN_TRANSFERS_PER_HANDOFF, ns / yardstick->transfer_ns);
	sm_text_printf(words,
		       "A change of owner costs %s%s, as much as moving a cache line %.2f times",
		       cfg->think_ns ? "at most " : "", show_ns(ns).s, ns / yardstick->transfer_ns);
	if (cfg->think_ns)
		sm_text_puts(words, ". That includes time in which the lock lay free");
	else if (fraction < SELDOM)
		sm_text_puts(words,
			     ". That includes all the failed attempts since the last change");
	sm_text_printf(words, ". One thread alone takes %s for an operation.",
		       show_ns(yardstick->alone_ns).s);
}

void explain_record(struct record *record, const struct sm_config *cfg,
		    const struct yardstick *yardstick)
{
	const char *why = obstacle(&record->res.summary, cfg, yardstick);
	double per_op = ns_per_op(record) / yardstick->transfer_ns;
	struct sm_text words = { 0 };

	if (isnan(yardstick->transfer_ns)) {
		plan_set(record, PLAN_EXPLAIN, "The transfer cost could not be measured.");
		return;
	}
	set_figure(record, PLAN_TRANSFER_NS, yardstick->transfer_ns);
	plan_set(record, PLAN_TRANSFER_PAIRS, "%zu", yardstick->pairs);
	set_figure(record, PLAN_TRANSFERS_PER_OP, per_op);
	if (why)
		sm_text_printf(&words, "The cost of a change of owner is unknown, since %s.", why);
	else
		explain_handoff(record, cfg, yardstick, &words);
	if (!cfg->think_ns && !*plan_fact(record, PLAN_HANDOFF_NS) &&
	    (!why || why == never_changed))
		sm_text_puts(&words, " With --think-ns 100 the lock changes owner more often.");
	sm_text_printf(&words, " Moving a line takes %s", show_ns(yardstick->transfer_ns).s);
	if (yardstick->pairs > 1)
		sm_text_printf(&words, ", the mean of %zu pairs of the run's CPUs",
			       yardstick->pairs);
	sm_text_printf(&words, ", and the average operation takes %.2f times as long.", per_op);
	plan_set(record, PLAN_EXPLAIN, "%s", sm_text_str(&words));
	if (yardstick->moved)
		record_set(
			record, SM_WARNING, "explain_moved",
			"the CPUs' distance changed while we measured, so the comparison with moving a cache line is doubtful");
	sm_text_free(&words);
}
