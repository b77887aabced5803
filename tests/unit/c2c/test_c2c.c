// SPDX-License-Identifier: GPL-2.0-only
/* c2c's plans, the matrix that is made of their records, and the arithmetic of --explain. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "tests/tools/fake_c2c.h"
#include "tests/unit/machines.h"
#include "userctl/c2c/explain.h"
#include "userctl/record/plan_facts.h"

#define RELATION(shared, cores) ((shared)*NR_KINDS + (cores))
#define ALL_PAIRS ((struct c2c_choice){ 0 })

static struct topology topo;
static struct c2c_plan plan;
static struct c2c_run run;
static struct c2c_matrix matrix;
static const struct c2c_layer *const layer = matrix.layers;

static void make_plan(struct c2c_choice choice, bool parallel, u64 rounds)
{
	struct sm_error err;

	sm_config_init(&run.cfg);
	c2c_plan_init(&plan, &run.cfg);
	plan.choice = choice;
	plan.parallel = parallel;
	plan.rounds = rounds;
	plan.cfg.lines = 1;
	assert_int_equal(topology_order(&topo, PLACE_DEFAULT, &plan.cfg.cpus, &err), 0);
	c2c_plan_make(&plan, &topo);
}

/* Carry the plan out with invented times, which @change may alter. */
static void measure(void (*change)(struct record *record))
{
	while (c2c_plan_next(&plan, &run)) {
		struct record record;

		fake_c2c_record(&plan, &run, &record);
		if (change)
			change(&record);
		c2c_matrix_add(&matrix, &record);
		record_free(&record);
	}
	c2c_matrix_finish(&matrix);
}

static struct sm_pair_row *first_pair(struct record *record)
{
	return record->res.pairs.rows;
}

static int clean_up(void **state)
{
	c2c_matrix_free(&matrix);
	c2c_plan_free(&plan);
	topology_free(&topo);
	return 0;
}

static void each_round_visits_each_pair_in_a_new_order(void **state)
{
	u8 visits[16][16] = { 0 };
	u16 order[2][120];
	size_t i;

	synthetic(&topo, TWO_PACKAGES);
	make_plan(ALL_PAIRS, false, 2);
	for (i = 0; c2c_plan_next(&plan, &run); i++) {
		const u16 *cpu = run.cfg.cpus.cpu;

		assert_int_equal(run.round, i / 120);
		assert_true(cpu[0] < cpu[1]);
		assert_int_equal(visits[cpu[0]][cpu[1]]++, run.round);
		order[run.round][i % 120] = 16 * cpu[0] + cpu[1];
	}
	assert_int_equal(i, 240);
	assert_memory_not_equal(order[0], order[1], sizeof(order[0]));
}

static void parallel_pairs_share_no_core(void **state)
{
	size_t pairs = 0, i;

	synthetic(&topo, CPUS_576);
	make_plan(ALL_PAIRS, true, 1);
	while (c2c_plan_next(&plan, &run)) {
		bool busy[288] = { false };

		for (i = 0; i < run.nr_links; i++, pairs++) {
			int a = run.cfg.cpus.cpu[2 * i] / 2, b = run.cfg.cpus.cpu[2 * i + 1] / 2;

			assert_false(busy[a] || busy[b]);
			busy[a] = true;
			busy[b] = true;
		}
	}
	assert_int_equal(pairs, 576 * 575 / 2);
	/* A core takes part in 1,149 pairs, so there cannot be fewer runs than that. */
	assert_in_range(plan.nr_steps, 1149, 1250);
	plan.next = 0;
	measure(NULL);
	assert_int_equal(layer->nr_pairs, pairs);
	assert_true(matrix.parallel);
}

static void a_sample_has_every_relation(void **state)
{
	synthetic(&topo, CPUS_576);
	make_plan(C2C_SAMPLE, false, 1);
	measure(NULL);
	assert_int_equal(layer->nr_pairs, 4 * C2C_SAMPLE.most);
	assert_int_equal(layer->relations[RELATION(DISTANCE_SMT, KINDS_FAST)].pairs,
			 C2C_SAMPLE.most);
	assert_int_equal(layer->relations[RELATION(DISTANCE_REMOTE, KINDS_FAST)].pairs,
			 C2C_SAMPLE.most);
	assert_int_equal(layer->nr_clusters, 4);
	assert_null(layer->clusters[0].group);
}

static void relations_and_order_follow_the_topology(void **state)
{
	synthetic(&topo, SMT4_STRIDED);
	make_plan(ALL_PAIRS, false, 3);
	measure(NULL);
	assert_int_equal(c2c_cpu_number(&matrix, 1), 4);
	assert_int_equal(c2c_cpu_number(&matrix, 4), 1);
	assert_int_equal(layer->relations[RELATION(DISTANCE_SMT, KINDS_FAST)].pairs, 24);
	assert_int_equal(layer->relations[RELATION(DISTANCE_PACKAGE, KINDS_FAST)].pairs, 96);
	assert_float_equal(c2c_find(layer, 3, 0)->all.ns, 8, 0.25);
	assert_float_equal(c2c_find(layer, 3, 4)->all.ns, 80, 2.5);
	assert_null(c2c_find(layer, 3, 3));
}

static void kinds_of_core_are_kept_apart(void **state)
{
	hybrid(&topo);
	make_plan(ALL_PAIRS, false, 1);
	measure(NULL);
	assert_true(matrix.hybrid);
	assert_int_equal(layer->relations[RELATION(DISTANCE_L2, KINDS_FAST)].pairs, 2);
	assert_int_equal(layer->relations[RELATION(DISTANCE_L2, KINDS_SLOW)].pairs, 2);
	assert_int_equal(layer->relations[RELATION(DISTANCE_L3, KINDS_FAST)].pairs, 4);
	assert_int_equal(layer->relations[RELATION(DISTANCE_L3, KINDS_MIXED)].pairs, 16);
}

/* Even and odd CPUs are really two chips, and a few pairs come out anywhere in between. */
static void hide_two_chips(struct record *record)
{
	struct sm_pair_row *pair = first_pair(record);

	pair->median_ps = (pair->from + pair->to) % 2 ? 60000 : 30000;
	pair->median_ps += 10 * pair->from;
	if (!pair->from && pair->to <= 8 && pair->to % 2 == 0)
		pair->median_ps += 2000 * pair->to;
}

static void clusters_see_through_a_false_topology(void **state)
{
	synthetic(&topo, "package:1 l3:1 core:96 pu:1");
	make_plan(ALL_PAIRS, false, 1);
	measure(hide_two_chips);
	assert_int_equal(layer->relations[RELATION(DISTANCE_L3, KINDS_FAST)].pairs, 96 * 95 / 2);
	assert_int_equal(layer->nr_clusters, 2);
	assert_int_equal(layer->clusters[0].stats.pairs, 48 * 47);
	assert_int_equal(layer->clusters[0].nr_groups, 2);
	assert_int_equal(layer->clusters[0].group[94], 0);
	assert_int_equal(layer->clusters[0].group[95], 1);
	assert_int_equal(layer->clusters[1].nr_groups, 1);
}

static u32 outlier_to, outlier_percent;

static void slow_one_pair(struct record *record)
{
	struct sm_pair_row *pair = first_pair(record);

	if (!pair->from && pair->to == outlier_to)
		pair->median_ps = pair->median_ps * outlier_percent / 100;
}

/* Two packages of L3s of three cores of two CPUs, with a slow pair at each level in turn. */
static void one_outlier_makes_no_group(void **state)
{
	static const struct {
		const char *topology;
		size_t groups[4];
	} machines[] = { { "package:2 l3:4 core:3 pu:2", { 24, 8, 2, 1 } },
			 { "package:2 l3:1 core:3 pu:2", { 6, 2, 1 } } };
	static const u32 partners[] = { 1, 2, 6, 24 };
	size_t i, level, levels;

	for (i = 0; i < ARRAY_SIZE(machines) * ARRAY_SIZE(partners); i++) {
		for (outlier_percent = 150; outlier_percent <= 240; outlier_percent += 10) {
			outlier_to = partners[i / 2];
			synthetic(&topo, machines[i % 2].topology);
			make_plan(ALL_PAIRS, false, 1);
			measure(slow_one_pair);
			levels = 4 - i % 2;
			assert_int_equal(layer->nr_clusters, levels);
			for (level = 0; level < levels; level++)
				assert_int_equal(layer->clusters[level].nr_groups,
						 machines[i % 2].groups[level]);
			clean_up(state);
		}
	}
}

static void memory_nodes_in_one_cache_are_a_relation(void **state)
{
	synthetic(&topo, "package:1 l3:1 group:2 [numa] core:4 pu:1");
	make_plan(ALL_PAIRS, false, 1);
	measure(NULL);
	assert_int_equal(layer->relations[RELATION(DISTANCE_L3, KINDS_FAST)].pairs, 12);
	assert_int_equal(layer->relations[RELATION(DISTANCE_NODE, KINDS_FAST)].pairs, 16);
}

static void move_one_pair(struct record *record)
{
	static const u64 ps[] = { 120000, 27000, 122000, 28000 };
	struct sm_pair_row *pair = first_pair(record);

	if (pair->from == 65 && pair->to == 1025)
		pair->median_ps = ps[run.round];
}

static void a_pair_that_moves_is_flagged(void **state)
{
	struct c2c_mode modes[C2C_MAX_MODES];
	const struct c2c_pair *pair;

	synthetic(&topo, HIGH_NUMBERS);
	make_plan(ALL_PAIRS, false, 4);
	measure(move_one_pair);
	pair = c2c_find(layer, 1, 3);
	assert_int_equal(layer->nr_moved, 1);
	assert_true(pair->moved);
	assert_int_equal(c2c_modes(&matrix, pair, modes), 2);
	assert_float_equal(modes[0].ns, 27.5, 0.001);
	assert_float_equal(modes[1].ns, 121, 0.001);
	assert_int_equal(modes[1].rounds, 2);
	/* Not 74, which is the median, and was never seen. */
	assert_float_equal(pair->all.ns, 27.5, 0.001);
}

static void damage(struct record *record)
{
	static const char *const facts[] = { "",
					     ",,,",
					     "0:1",
					     "99999:0:0:0:0:0:0:0",
					     "-1:0:0:0:0:0:0:0",
					     "1:99999999999999999999:0:0:0:0:0:0" };
	struct sm_pair_row *pair = first_pair(record);

	plan_set(record, PLAN_TOPOLOGY, "%s", facts[run.number % ARRAY_SIZE(facts)]);
	pair->min_ps = SM_UNKNOWN;
	pair->max_ps = 0;
	pair->node = SM_UNKNOWN;
	if (run.number == 0)
		pair->from = SM_UNKNOWN;
	if (run.number == 1)
		pair->from = pair->to;
	if (run.number == 2)
		pair->median_ps = SM_UNKNOWN;
	if (run.number == 3)
		pair->median_ps = 0;
	if (run.number == 4)
		record->res.status = SM_STATUS_NO_OVERLAP;
	if (run.number == 5)
		record_set(record, SM_CONFIG, "op", "nonesuch");
}

static void damaged_records_are_left_out(void **state)
{
	struct sm_facts warnings = { 0 };

	synthetic(&topo, TWO_PACKAGES);
	make_plan(ALL_PAIRS, false, 1);
	measure(damage);
	assert_int_equal(layer->relations[RELATION(DISTANCE_UNKNOWN, KINDS_FAST)].pairs, 114);
	assert_float_equal(layer->pairs[0].all.min_ns, layer->pairs[0].all.ns, 0);
	assert_int_equal(layer->pairs[0].all.node, -1);
	c2c_warnings(&matrix, &warnings);
	assert_non_null(strstr(sm_facts_get(&warnings, "incomplete"), "114 of the plan's 120"));
	assert_non_null(strstr(sm_facts_get(&warnings, "failed"), "2 of 120"));
	sm_facts_free(&warnings);
}

/* The transfers for each handoff of a run of 1,000 operations, where a transfer is 50 ns. */
static void assert_explained(const char *config, u64 ns_per_op, u64 handoffs, const char *transfers,
			     const char *words)
{
	const struct yardstick yardstick = { .transfer_ns = 50, .pairs = 1, .alone_ns = 10 };
	char *text = xasprintf("%s", config);
	struct record record = { 0 };
	struct sm_error err;

	sm_config_init(&run.cfg);
	assert_int_equal(sm_config_parse(&run.cfg, text, &err), 0);
	sm_result_init(&record.res);
	record.res.summary.ops = 1000;
	record.res.summary.measured_ns = 1000 * ns_per_op;
	record.res.summary.exclusive_ops = 1000;
	record.res.summary.handoffs = handoffs;
	explain_record(&record, &run.cfg, &yardstick);
	assert_string_equal(plan_fact(&record, PLAN_TRANSFERS_PER_HANDOFF), transfers);
	assert_non_null(strstr(plan_fact(&record, PLAN_EXPLAIN), words));
	record_free(&record);
	free(text);
}

static void a_handoff_is_not_charged_with_its_streak(void **state)
{
	/* Every handoff takes 100 ns, and every other acquisition 10. */
	assert_explained("impl=tas", 100, 1000, "2.000", "2.00 times");
	assert_explained("impl=tas", 55, 500, "2.000", "2.00 times");
	assert_explained("impl=tas", 19, 100, "2.000", "2.00 times");
	assert_explained("hold_ns=25", 100, 1000, "1.500", "1.50 times");
	assert_explained("think_ns=100", 100, 1000, "2.000", "at most 100 ns");
}

static void no_figure_where_it_would_mislead(void **state)
{
	assert_explained("impl=tas", 11, 1, "", "hardly slower");
	assert_explained("impl=tas", 4, 500, "", "hardly slower");
	assert_explained("impl=tas", 10, 0, "", "never changed owner");
	assert_explained("impl=empty", 10, SM_UNKNOWN, "", "no owner");
	assert_explained("locks=16", 100, 1000, "", "several threads");
}

#define WITH_PLAN(test) cmocka_unit_test_teardown(test, clean_up)

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_PLAN(each_round_visits_each_pair_in_a_new_order),
		WITH_PLAN(parallel_pairs_share_no_core),
		WITH_PLAN(a_sample_has_every_relation),
		WITH_PLAN(relations_and_order_follow_the_topology),
		WITH_PLAN(kinds_of_core_are_kept_apart),
		WITH_PLAN(clusters_see_through_a_false_topology),
		cmocka_unit_test(one_outlier_makes_no_group),
		WITH_PLAN(memory_nodes_in_one_cache_are_a_relation),
		WITH_PLAN(a_pair_that_moves_is_flagged),
		WITH_PLAN(damaged_records_are_left_out),
		cmocka_unit_test(a_handoff_is_not_charged_with_its_streak),
		cmocka_unit_test(no_figure_where_it_would_mislead),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
