// SPDX-License-Identifier: GPL-2.0-only
/* Chooses the pairs and the cells, and shares the time out among them. */
#include <math.h>

#include "core/workload/access.h"
#include "userctl/line/costs.h"
#include "userctl/line/plan.h"
#include "userctl/record/plan_facts.h"

#define WORKLOAD "access"
/* For each table, leaving the command time to start and to print within two. */
#define DEFAULT_SECONDS 1.9
#define MAX_SECONDS 3600
/* So many that a cell has an interval in each mode, should the CPUs move once. */
#define USUAL_ROUNDS 24
#define MAX_ROUNDS 1000
/* Long enough for a few checks of the state, and short enough for the CPUs to stay put. */
#define MIN_RUN_NS (500 * SM_NS_PER_US)
#define MAX_RUN_NS (20 * SM_NS_PER_MS)

static void label(const struct c2c_plan *runs, const struct c2c_run *run, struct record *record)
{
	const struct line_plan *plan = container_of(runs, struct line_plan, runs);
	struct sm_facts *facts = &record->res.facts[SM_PLAN];
	u32 relation = c2c_link_relation(runs->topo, *run->links), i;
	const char *comma = "";

	plan_set(record, PLAN_ROUND, "%llu", run->round);
	if (run->cfg.cpus.count > 1) {
		plan_set(record, PLAN_RELATION, "%s", relation_key(relation));
		plan_set(record, PLAN_CORES, "%s", relation_kinds_key(relation));
	}
	for (i = 0; i < runs->ops.count; i++)
		sm_facts_add(facts, plan_key_name(PLAN_OPS), "%s%s", i ? "," : "",
			     line_op_name(runs->ops.values[i]));
	for (i = 0; i < SM_NR_STATES; i++) {
		if (!(plan->asked_states & 1U << i))
			continue;
		sm_facts_add(facts, plan_key_name(PLAN_STATES), "%s%s", comma, line_state_name(i));
		comma = ",";
		if (plan->refused[i])
			plan_set_member(record, PLAN_NO, line_state_name(i), plan->refused[i]);
	}
}

static struct c2c_axis every(size_t count)
{
	struct c2c_axis axis = { .count = count };

	while (count--)
		axis.values[count] = count;
	return axis;
}

void line_plan_init(struct line_plan *plan, const struct sm_config *cfg)
{
	struct c2c_plan *runs = &plan->runs;
	struct sm_error unused;

	memset(plan, 0, sizeof(*plan));
	c2c_plan_init(runs, cfg);
	sm_config_set(&runs->cfg, "workload", WORKLOAD, &unused);
	/* Until line_plan_settle() has chosen it. */
	if (!sm_given(cfg, DURATION_MS))
		sm_config_unset(&runs->cfg, &sm_params[SM_PARAM_DURATION_MS]);
	runs->command = "line";
	runs->label = label;
	runs->choice = (struct c2c_choice){ .most = 1, .of_each_relation = true, .first = true };
	runs->rounds = 0;
	runs->ops = every(SM_NR_OPS);
	runs->states = every(SM_NR_STATES);
}

int line_plan_request(struct line_plan *plan, const struct options *opts)
{
	struct c2c_plan *runs = &plan->runs;

	line_plan_init(plan, &opts->cfg);
	return c2c_check_workload(opts, WORKLOAD)					    ?:
		       flag_number(opts, "budget", 0.01, MAX_SECONDS, &runs->seconds)	    ?:
		       flag_count(opts, "rounds", 1, MAX_ROUNDS, &runs->rounds)		    ?:
		       c2c_take_words(opts, "op", sm_params[SM_PARAM_OP].words, &runs->ops) ?:
		       c2c_take_words(opts, "state", sm_params[SM_PARAM_STATE].words,
				      &runs->states);
}

/* Whether the plan's CPUs can make @state with @atomics; if so, as @effective. */
static bool can_run(const struct line_plan *plan, const struct session *session,
		    enum sm_state state, enum sm_atomics atomics, struct sm_config *effective,
		    struct sm_error *err)
{
	struct sm_config cfg = plan->runs.cfg;

	cfg.state = state;
	cfg.atomics = atomics;
	cfg.given |= SM_PARAM_BIT(STATE) | SM_PARAM_BIT(ATOMICS) | SM_PARAM_BIT(CPUS);
	return !session_resolve(session, &cfg, effective, err);
}

/* Why the plan's CPUs cannot make @state, or NULL. */
static const char *obstacle(const struct c2c_plan *runs, enum sm_state state)
{
	if (sm_state_needs_two(state) && runs->cfg.cpus.count < 2)
		return "needs a second CPU";
	return sm_state_needs_flush(state) ? sm_arch_flush_missing() : NULL;
}

static int choose_cells(struct line_plan *plan, const struct session *session)
{
	struct c2c_plan *runs = &plan->runs;
	struct c2c_axis asked = runs->states;
	struct sm_config effective;
	struct sm_error err;
	size_t i;

	for (runs->states.count = 0, i = 0; i < asked.count; i++) {
		u32 state = asked.values[i];

		plan->asked_states |= 1U << state;
		plan->refused[state] = obstacle(runs, state);
		if (!plan->refused[state])
			runs->states.values[runs->states.count++] = state;
	}
	if (!runs->states.count) {
		can_run(plan, session, asked.values[0], runs->cfg.atomics, &effective, &err);
		return bad_input("%s", err.text);
	}

	can_run(plan, session, SM_STATE_OWN, runs->cfg.atomics, &effective, &err);
	runs->cfg.lines = effective.lines;
	if (!sm_given(&runs->cfg, ATOMICS) && effective.atomics == SM_ATOMICS_LSE &&
	    can_run(plan, session, SM_STATE_OWN, SM_ATOMICS_LLSC, &effective, &err))
		runs->atomics = (struct c2c_axis){ { SM_ATOMICS_LSE, SM_ATOMICS_LLSC }, 2 };
	return EXIT_OK;
}

/* Choose whichever of the rounds and the runs' length is still open. */
static void share_time(struct c2c_plan *plan, u64 most_runs)
{
	struct sm_config *cfg = &plan->cfg;
	double tables = (double)(plan->nr_links * sm_max(plan->atomics.count, 1));
	double share = (double)(plan->ops.count * plan->states.count) / (SM_NR_OPS * SM_NR_STATES);
	double seconds = plan->seconds ?: DEFAULT_SECONDS * tables * share, spare_ns;
	u64 asked = plan->rounds, per_round, most, rounds;

	plan->rounds = 1;
	per_round = c2c_plan_runs(plan);
	most = sm_clamp(most_runs / per_round, 1, MAX_ROUNDS);
	rounds = asked && plan->seconds ? asked : sm_min(USUAL_ROUNDS, most);
	if (!sm_given(cfg, DURATION_MS)) {
		cfg->duration_ns = 0;
		spare_ns = 1e9 * (seconds / (double)rounds - c2c_plan_seconds(plan)) /
			   (double)per_round;
		cfg->duration_ns = sm_clamp((u64)fmax(spare_ns, 0), MIN_RUN_NS, MAX_RUN_NS);
		cfg->duration_ns -= cfg->duration_ns % (10 * SM_NS_PER_US);
		cfg->given |= SM_PARAM_BIT(DURATION_MS);
	} else if (!plan->seconds) {
		seconds = (USUAL_ROUNDS + 1) * c2c_plan_seconds(plan);
		most = USUAL_ROUNDS;
	}
	plan->rounds = asked ?: sm_clamp((u64)(seconds / c2c_plan_seconds(plan)), 1, most);
	if (!asked)
		plan->seconds = seconds;
}

static int settle(struct line_plan *plan, const struct session *session, u64 most_runs)
{
	struct c2c_plan *runs = &plan->runs;
	const struct sm_cpu_list *cpus = &runs->cfg.cpus;
	struct c2c_link *link;
	int ret;

	/* The one state that every machine can make. */
	runs->cfg.state = SM_STATE_OWN;
	ret = c2c_take_cpus(session, 1, &runs->cfg) ?: choose_cells(plan, session);
	if (ret)
		return ret;
	c2c_plan_make(runs, session->topo);
	/* Of two CPUs, the first makes the access. */
	link = runs->links;
	if (cpus->count == 2 && session->topo->cpus[link->from].number != cpus->cpu[0])
		*link = (struct c2c_link){ link->to, link->from };
	share_time(runs, most_runs);
	return EXIT_OK;
}

int line_plan_settle(struct line_plan *plan, const struct session *session)
{
	return settle(plan, session, ~0ULL);
}

int line_within(struct session *session, double seconds, size_t most_runs, u64 seed,
		struct records *out)
{
	struct line_plan plan;
	int ret;

	if (seconds <= 0)
		return EXIT_OK;
	line_plan_init(&plan, &session->opts->cfg);
	c2c_plan_nest(&plan.runs, session, seconds, seed);
	ret = settle(&plan, session, most_runs) ?:
		      c2c_measure(session, &plan.runs, most_runs, NULL, out);
	c2c_plan_free(&plan.runs);
	return ret;
}
