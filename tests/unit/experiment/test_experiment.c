// SPDX-License-Identifier: GPL-2.0-only
/* An experiment's figures and conclusions, from records whose truth is known. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "userctl/experiment/print.h"

#define PAIRS 24
#define ROUND_NS (100 * SM_NS_PER_MS)

#define MAX_VARIANTS 6

/* One part, at one thread count. */
struct truth {
	const char *experiment;
	const char *part;
	u64 parts;
	u64 cpus;
	u64 threads;
	const char *labels[MAX_VARIANTS];
	u64 ops[MAX_VARIANTS]; /* in each round */
	void (*fill)(struct sm_result *res, size_t variant);
	u64 transfer_ns; /* optional */
};

struct fixture {
	struct records records;
	struct outcome outcome;
};

static void add_round(struct fixture *f, const struct truth *truth, size_t pair, size_t variant)
{
	struct record record = { 0 };
	struct sm_summary *sum = &record.res.summary;

	sm_result_init(&record.res);
	record.res.status = SM_STATUS_OK;
	sum->ops = truth->ops[variant];
	sum->measured_ns = ROUND_NS;
	sum->per_op_ps = 1000 * ROUND_NS / sum->ops;
	record_set(&record, SM_CONFIG, "threads", "%llu", truth->threads);
	record_set(&record, SM_IMPL, "placement", "%zu", pair);
	plan_set(&record, PLAN_KIND, "compare");
	plan_set(&record, PLAN_EXPERIMENT, "%s", truth->experiment);
	plan_set(&record, PLAN_PART, "%s", truth->part);
	plan_set(&record, PLAN_PARTS, "%llu", truth->parts);
	plan_set(&record, PLAN_CPUS, "%llu", truth->cpus);
	plan_set(&record, PLAN_NAME, "%s", truth->labels[variant]);
	plan_set(&record, PLAN_VARIANT, "%zu", variant);
	plan_set(&record, PLAN_SERIES, "%llu", truth->threads);
	plan_set(&record, PLAN_PAIR, "%zu", pair);
	plan_set(&record, PLAN_LAST, "%d", pair % PAIRS == PAIRS - 1);
	if (truth->transfer_ns)
		record.res.transfer = (struct sm_transfer){ 0, 1, 1000 * truth->transfer_ns,
							    1000 * truth->transfer_ns };
	if (truth->fill)
		truth->fill(&record.res, variant);
	records_append(&f->records, &record);
}

static const struct part_result *analyse(struct fixture *f, const struct truth *truths,
					 size_t count)
{
	const struct record **pointers;
	size_t i, j;

	for (i = 0; i < count; i++)
		for (j = 0; j < (size_t)MAX_VARIANTS * PAIRS; j++)
			if (truths[i].labels[j % MAX_VARIANTS])
				add_round(f, &truths[i], i * PAIRS + j / MAX_VARIANTS,
					  j % MAX_VARIANTS);
	pointers = plan_pointers(&f->records, 0, &count);
	outcome_analyse(experiment_find(truths->experiment), pointers, count, &f->outcome);
	free(pointers);
	return f->outcome.parts;
}

/* The answer and its remarks have each of @words, in that order. */
static void assert_words(const struct fixture *f, u64 threads, const char *const *words)
{
	struct answer answer = outcome_answer(&f->outcome);
	char *text = xasprintf("%s %s", sm_text_str(&answer.text), sm_text_str(&answer.remarks));
	const char *at;

	for (at = text; at && *words; words++)
		if (!(at = strstr(at, *words)))
			fail_msg("'%s' is not in its place in '%s'", *words, text);
	assert_int_equal(answer.threads, threads);
	answer_free(&answer);
	free(text);
}

#define assert_says(f, threads, ...) \
	assert_words(f, threads, (const char *const[]){ __VA_ARGS__, NULL })

/* Its cells, each followed by a bar. */
static void assert_table(const struct fixture *f, const char *expected)
{
	struct answer answer = outcome_answer(&f->outcome);
	struct table table = answer_table(&answer);
	struct sm_text text = { 0 };
	size_t i;

	for (i = 0; i < table.count; i++)
		sm_text_printf(&text, "%s|", table.cells[i]);
	assert_string_equal(sm_text_str(&text), expected);
	sm_text_free(&text);
	table_free(&table);
	answer_free(&answer);
}

static void assert_near(double value, double expected)
{
	if (!(fabs(value - expected) <= 1e-6 * expected))
		fail_msg("%g is not %g", value, expected);
}

static const struct truth reversal[] = {
	{ "tas-vs-cas", "no-think", 2, 2, 2, { "tas", "cas" }, { 5000000, 6000000 }, .fill = NULL },
	{ "tas-vs-cas", "think", 2, 2, 2, { "tas", "cas" }, { 1000000, 800000 }, .fill = NULL },
};

static void think_time_reverses_the_verdict(void **state)
{
	const struct part_result *result = analyse(*state, reversal, 2);
	const struct figure *figures = result->part->figures;
	struct fixture *f = *state;

	assert_near(result->compared.rows[0].point.value[METRIC_TPS], 1000);
	assert_near(figure_here(&f->outcome, result, &figures[1]).ratio, 1.2);
	assert_true(isnan(figure_here(&f->outcome, result, &figures[2]).ratio));
	assert_says(f, 2, "depends", "CAS", "20% slower", "TAS", "no such work", "20% faster");
}

static void half_an_experiment_answers_with_what_it_has(void **state)
{
	struct fixture *f = *state;

	analyse(f, reversal, 1);
	assert_false(f->outcome.complete);
	assert_says(f, 2, "2 threads", "no work", "20% faster");
}

static void two_distances_are_never_blended(void **state)
{
	const struct truth truths[] = {
		{ "lock-or-atomic",
		  "think",
		  1,
		  2,
		  2,
		  { "spinlock", "cas-loop", "fetch-add" },
		  { 2000, 1000, 2400 },
		  NULL,
		  27 },
		{ "lock-or-atomic",
		  "think",
		  1,
		  2,
		  2,
		  { "spinlock", "cas-loop", "fetch-add" },
		  { 1000, 900, 740 },
		  NULL,
		  120 },
	};

	analyse(*state, truths, ARRAY_SIZE(truths));
	assert_says(*state, 2, "20% faster", "27", "26% slower", "120 ns");
	assert_table(*state, "against a spinlock|27 ns apart|120 ns apart|"
			     "fetch-and-add|20% faster|26% slower|CAS loop|50% slower|10% slower|");
}

static void a_large_machine_answers_for_its_nearest_and_farthest_cores(void **state)
{
	const struct truth truths[] = {
		{ "tas-vs-cas", "think", 3, 96, 96, { "tas", "cas" }, { 1000, 900 }, NULL, 40 },
		{ "tas-vs-cas",
		  "think-nearest",
		  3,
		  96,
		  2,
		  { "tas", "cas" },
		  { 1000, 950 },
		  NULL,
		  30 },
		{ "tas-vs-cas",
		  "think-farthest",
		  3,
		  96,
		  2,
		  { "tas", "cas" },
		  { 1000, 1300 },
		  NULL,
		  200 },
	};

	analyse(*state, truths, ARRAY_SIZE(truths));
	assert_says(*state, 96, "depends", "96 threads", "10% slower", "nearest", "30 ns",
		    "5% slower", "farthest", "200 ns", "30% faster");
}

static void a_message_goes_round_the_whole_ring(void **state)
{
	/* 4 threads at 40 M steps a second take 10 million messages round in one. */
	const struct truth truth = {
		"spin-delay",	      "control",   2, 8, 4, { "no lock", "pg" },
		{ 4000000, 1000000 }, .fill = NULL
	};
	const struct part_result *result = analyse(*state, &truth, 1);

	assert_near(result->compared.rows[0].point.value[METRIC_RING_MS], 1000);
	assert_near(result->compared.rows[1].point.value[METRIC_RING_MS], 4000);
}

static void fill_cpu_time(struct sm_result *res, size_t variant)
{
	res->summary.cpu_ns = res->summary.ops * (variant ? 600 : 1000);
	res->summary.user_ns = variant ? res->summary.cpu_ns / 4 : res->summary.cpu_ns;
	if (!variant)
		res->summary.longest_wait_ns = 5000;
}

static void cpu_time_is_split_and_held_against_half_load(void **state)
{
	const struct truth truth = { "spin-vs-futex",
				     "loads",
				     1,
				     192,
				     96,
				     { "spin adaptive", "pthread-mutex" },
				     { 1000000, 900000 },
				     .fill = fill_cpu_time };
	const struct part_result *result = analyse(*state, &truth, 1);
	struct fixture *f = *state;

	assert_near(result->compared.rows[1].point.value[METRIC_USER_PER_OP], 150);
	assert_near(result->compared.rows[1].point.value[METRIC_SYSTEM_PER_OP], 450);
	assert_near(figure_here(&f->outcome, result, &result->part->figures[0]).ratio, 0.9);
	assert_near(figure_here(&f->outcome, result, &result->part->figures[1]).ratio,
		    1000.0 / 600);
	assert_says(f, 96, "No.", "mutex", "10% slower", "'pthread-mutex'", "40% less");

	/* The mutex's waits are only sampled, so their longest is not known. */
	assert_near(result->compared.rows[0].point.value[METRIC_LONGEST_WAIT], 5000);
	assert_true(isnan(result->compared.rows[1].point.value[METRIC_LONGEST_WAIT]));
}

static void fill_locks(struct sm_result *res, size_t variant)
{
	static const struct sm_lock_row rows[] = {
		{ .id = 0, .acquires = 100, .acquire_spins = 6, .samples = 1, .acquire_ps = 50000 },
		{ .id = 1, .acquires = 200, .release_spins = 4, .samples = 3, .acquire_ps = 10000 },
		{ .id = 2, .hot = 1, .acquires = 700, .acquire_spins = 54, .release_spins = 36 },
	};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(rows); i++)
		*(struct sm_lock_row *)sm_result_add_row(res, SM_SECTION_LOCK) = rows[i];
}

static void spins_go_to_their_lock_and_their_side(void **state)
{
	const struct truth truth = {
		"tipping-point",      "lwlocks",	 1, 64, 64, { "pg guard", "atomic" },
		{ 1000000, 4000000 }, .fill = fill_locks
	};
	struct lock_uses *uses = point_lock_uses(&analyse(*state, &truth, 1)->compared.rows->point);

	assert_int_equal(uses->nr_partitions, 2);
	assert_near(uses->partitions[1].release_spins, 4 * PAIRS);
	assert_near(uses->cold.acquire_ns / uses->cold.samples, 20);
	free(uses);
	assert_says(*state, 64, "70.0% of the acquisitions", "90.0% of the spins", "1.50 spins");
}

static void fill_tail(struct sm_result *res, size_t variant)
{
	const struct sm_bucket_row rows[] = { { 20000, 21000, variant ? 99999 : 99950, 0 },
					      { 50000000, 51000000, variant ? 1 : 50, 0 } };
	size_t i;

	for (i = 0; i < ARRAY_SIZE(rows); i++)
		*(struct sm_bucket_row *)sm_result_add_row(res, SM_SECTION_BUCKET) = rows[i];
}

static void the_tail_is_counted(void **state)
{
	const struct truth truth = {
		"scheduler-noise",    "contexts",	1, 2, 2, { "preempt", "noirq" },
		{ 1000000, 1000000 }, .fill = fill_tail
	};
	const struct compare_row *rows = analyse(*state, &truth, 1)->compared.rows;

	assert_near(rows[0].point.value[METRIC_P9999], 50000);
	assert_near(rows[1].point.value[METRIC_P9999], 20);
	assert_says(*state, 2, "Yes.", "500 waits in a million", "and 10 ");
}

static void assert_padding(struct fixture *f, u64 at_128, u64 at_64, const char *enough,
			   const char *too_little)
{
	const struct truth truth = { "padding",
				     "strides",
				     1,
				     8,
				     8,
				     { "512 bytes", "256 bytes", "128 bytes", "64 bytes",
				       "32 bytes", "8 bytes" },
				     { 1000, 1000, at_128, at_64, 200, 100 },
				     .fill = NULL };

	analyse(f, &truth, 1);
	assert_says(f, 8, enough, too_little);
}

static void a_line_of_padding_is_enough(void **state)
{
	assert_padding(*state, 1000, 1000, "64 bytes is enough", "32 bytes is 80% slower");
}

static void a_prefetcher_of_pairs_needs_two_lines(void **state)
{
	assert_padding(*state, 1000, 700, "128 bytes is enough", "64 bytes is 30% slower");
}

#define LWLOCKS(threads, ops)                                                         \
	{                                                                             \
		"tipping-point", "lwlocks", 1, 64, threads, { "pg guard", "atomic" }, \
			{ ops, 4000 }, .fill = NULL                                   \
	}

static void the_tipping_point_is_found(void **state)
{
	const struct truth curve[] = { LWLOCKS(1, 1000), LWLOCKS(8, 4000), LWLOCKS(63, 1000) };

	analyse(*state, curve, ARRAY_SIZE(curve));
	assert_says(*state, 63, "peaks with 8 threads", "25%", "63", "atomic");
}

static void a_rising_curve_has_no_peak(void **state)
{
	const struct truth curve[] = { LWLOCKS(1, 1000), LWLOCKS(2, 2000), LWLOCKS(8, 4000) };

	analyse(*state, curve, ARRAY_SIZE(curve));
	assert_says(*state, 8, "highest with 8 threads");
}

static void two_cpus_show_no_tipping_point(void **state)
{
	struct truth curve[] = { LWLOCKS(1, 4000), LWLOCKS(2, 1000) };

	curve[0].cpus = curve[1].cpus = 2;
	analyse(*state, curve, ARRAY_SIZE(curve));
	assert_says(*state, 2, "Two CPUs cannot show");
}

static void an_unknown_experiment_is_answered_plainly(void **state)
{
	const struct truth truth = {
		"future", "only", 1, 2, 2, { "old", "new" }, .ops = { 1000, 1100 }
	};

	analyse(*state, &truth, 1);
	assert_says(*state, 2, "new", "10% faster", "old");
}

/* Or a default of compare's could change what an experiment measures. */
static void every_part_sets_its_think_time_and_fits_an_outcome(void **state)
{
	const struct experiment *experiment;
	const struct part *part;

	for_each_surveyed(experiment) {
		for (part = experiment->parts; part->name; part++)
			assert_non_null(strstr(part->settings, "think_ns="));
		assert_true((size_t)(part - experiment->parts) * NR_CORES <= EXPERIMENT_MAX_PARTS);
	}
}

static void fill_emulated(struct sm_result *res, size_t variant)
{
	sm_facts_add(&res->facts[SM_MACHINE], "emulated", "1");
}

static void an_emulated_cpu_answers_nothing(void **state)
{
	struct truth truth = reversal[0];
	struct summary summary = { 0 };
	struct fixture *f = *state;

	truth.fill = fill_emulated;
	analyse(f, &truth, 1);
	assert_says(f, 0, "No answer", "emulated");
	summary_add(&summary, &f->outcome);
	assert_non_null(strstr(sm_facts_get(&summary.findings, "hypervisor"), "emulated"));
	summary_free(&summary);
}

static int set_up(void **state)
{
	*state = xcalloc(1, sizeof(struct fixture));
	return 0;
}

static int tear_down(void **state)
{
	struct fixture *f = *state;

	outcome_free(&f->outcome);
	records_free(&f->records);
	free(f);
	return 0;
}

#define TEST(fn) cmocka_unit_test_setup_teardown(fn, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(think_time_reverses_the_verdict),
		TEST(half_an_experiment_answers_with_what_it_has),
		TEST(two_distances_are_never_blended),
		TEST(a_large_machine_answers_for_its_nearest_and_farthest_cores),
		TEST(a_message_goes_round_the_whole_ring),
		TEST(cpu_time_is_split_and_held_against_half_load),
		TEST(spins_go_to_their_lock_and_their_side),
		TEST(the_tail_is_counted),
		TEST(a_line_of_padding_is_enough),
		TEST(a_prefetcher_of_pairs_needs_two_lines),
		TEST(the_tipping_point_is_found),
		TEST(a_rising_curve_has_no_peak),
		TEST(two_cpus_show_no_tipping_point),
		TEST(an_unknown_experiment_is_answered_plainly),
		TEST(every_part_sets_its_think_time_and_fits_an_outcome),
		TEST(an_emulated_cpu_answers_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
