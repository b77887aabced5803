// SPDX-License-Identifier: GPL-2.0-only
/* An experiment's figures and conclusions, from records whose truth is known. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "userctl/experiment/answer.h"
#include "userctl/experiment/catalog.h"
#include "userctl/experiment/conclude.h"
#include "userctl/experiment/summary.h"

#define PAIRS 16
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
	plan_set(&record, PLAN_LAST, "%d", pair == PAIRS - 1);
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
				add_round(f, &truths[i], j / MAX_VARIANTS, j % MAX_VARIANTS);
	pointers = plan_pointers(&f->records, 0, &count);
	outcome_analyse(experiment_find(truths->experiment), pointers, count, &f->outcome);
	free(pointers);
	return f->outcome.parts;
}

static void assert_concludes(const struct fixture *f, const char *expected)
{
	struct sm_text text = { 0 };

	conclude_all(&f->outcome, &text);
	if (*expected ? !strstr(sm_text_str(&text), expected) : text.len)
		fail_msg("'%s' is not in '%s'", expected, sm_text_str(&text));
	sm_text_free(&text);
}

static void assert_near(double value, double expected)
{
	if (!(fabs(value - expected) <= 1e-6 * expected))
		fail_msg("%g is not %g", value, expected);
}

static const struct truth reversal[] = {
	{ "tas-vs-cas", "no-think", 2, 2, 2, { "tas", "cas" }, { 5000000, 6000000 }, NULL },
	{ "tas-vs-cas", "think", 2, 2, 2, { "tas", "cas" }, { 1000000, 800000 }, NULL },
};

static void think_time_reverses_the_verdict(void **state)
{
	const struct part_result *result = analyse(*state, reversal, 2);
	const struct figure *figures = result->part->figures;
	struct sm_text verdict = { 0 };
	u64 threads;

	assert_near(result->compared.rows[0].point.value[METRIC_TPS], 1000);
	assert_near(part_published(result, &figures[1], &threads), 1.2);
	assert_true(isnan(part_published(result, &figures[2], &threads)));
	conclude_part(result, &verdict);
	assert_string_equal(sm_text_str(&verdict), "Against 'tas', 'cas' is faster.");
	sm_text_free(&verdict);
	assert_concludes(*state, "reverses the verdict on cas: from faster to slower");
}

static void half_an_experiment_concludes_nothing(void **state)
{
	struct fixture *f = *state;

	analyse(f, reversal, 1);
	assert_false(f->outcome.complete);
	assert_concludes(f, "");
}

static void a_message_goes_round_the_whole_ring(void **state)
{
	/* 4 threads at 40 M steps a second take 10 million messages round in one. */
	const struct truth truth = { "spin-delay",	   "control", 2, 8, 4, { "no lock", "pg" },
				     { 4000000, 1000000 }, NULL };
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
	const struct truth truth = {
		"spin-vs-futex",     "loads",	   1, 192, 96, { "spin adaptive", "pthread-mutex" },
		{ 1000000, 900000 }, fill_cpu_time
	};
	const struct part_result *result = analyse(*state, &truth, 1);
	u64 threads;

	assert_near(result->compared.rows[1].point.value[METRIC_USER_PER_OP], 150);
	assert_near(result->compared.rows[1].point.value[METRIC_SYSTEM_PER_OP], 450);
	assert_near(part_published(result, &result->part->figures[0], &threads), 0.9);
	assert_near(part_published(result, &result->part->figures[1], &threads), 1000.0 / 600);
	assert_concludes(*state, "'pthread-mutex' saved most: 40%");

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
		"tipping-point",      "lwlocks", 1, 64, 64, { "pg guard", "atomic" },
		{ 1000000, 4000000 }, fill_locks
	};
	struct lock_uses *uses = point_lock_uses(&analyse(*state, &truth, 1)->compared.rows->point);

	assert_int_equal(uses->nr_partitions, 2);
	assert_near(uses->partitions[1].release_spins, 4 * PAIRS);
	assert_near(uses->cold.acquire_ns / uses->cold.samples, 20);
	free(uses);
	assert_concludes(*state, "70.0% of the acquisitions and 90.0% of the spins");
	assert_concludes(*state, "in release was 1.500");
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
	const struct truth truth = { "scheduler-noise",	     "contexts",	   1,	     2, 2,
				     { "preempt", "noirq" }, { 1000000, 1000000 }, fill_tail };
	const struct compare_row *rows = analyse(*state, &truth, 1)->compared.rows;

	assert_near(rows[0].point.value[METRIC_P9999], 50000);
	assert_near(rows[1].point.value[METRIC_P9999], 20);
	assert_concludes(*state, "500 with preempt, 10.0 with noirq");
}

static void assert_answers(const struct fixture *f, u64 threads, const char *line)
{
	struct answer answer = outcome_answer(&f->outcome);

	assert_string_equal(answer.line, line);
	assert_int_equal(answer.threads, threads);
}

static void atomics_are_held_against_the_spinlock(void **state)
{
	const struct truth truth = { "lock-or-atomic",
				     "think",
				     1,
				     8,
				     8,
				     { "spinlock", "bit-lock", "cas-loop", "fetch-add",
				       "per-thread" },
				     { 1000000, 1000000, 500000, 3000000, 20000000 },
				     NULL };

	analyse(*state, &truth, 1);
	assert_answers(*state, 8,
		       "fetch-add 3.00x, cas-loop 0.50x, bit-lock 1.00x, per-thread 20.0x.");
	assert_concludes(
		*state,
		"a fetch-and-add is faster (3.00x), a CAS loop slower (0.50x), a bit lock the same,");
}

static void assert_padding(struct fixture *f, u64 at_128, u64 at_64, const char *line)
{
	const struct truth truth = { "padding",
				     "strides",
				     1,
				     8,
				     8,
				     { "512 bytes", "256 bytes", "128 bytes", "64 bytes",
				       "32 bytes", "8 bytes" },
				     { 1000, 1000, at_128, at_64, 200, 100 },
				     NULL };

	analyse(f, &truth, 1);
	assert_answers(f, 8, line);
	assert_concludes(f, line);
}

static void a_line_of_padding_is_enough(void **state)
{
	assert_padding(*state, 1000, 1000, "64 bytes is enough, and 32 bytes is slower (0.20x).");
}

static void a_prefetcher_of_pairs_needs_two_lines(void **state)
{
	assert_padding(*state, 1000, 700, "128 bytes is enough, and 64 bytes is slower (0.70x).");
}

#define LWLOCKS(threads, ops)                                                         \
	{                                                                             \
		"tipping-point", "lwlocks", 1, 64, threads, { "pg guard", "atomic" }, \
			{ ops, 4000 }, NULL                                           \
	}

static void the_tipping_point_is_found(void **state)
{
	const struct truth curve[] = { LWLOCKS(1, 1000), LWLOCKS(8, 4000), LWLOCKS(63, 1000) };

	analyse(*state, curve, ARRAY_SIZE(curve));
	assert_answers(*state, 63, "It peaks at 8, then 0.25x; atomic is faster (4.00x).");
	assert_concludes(*state,
			 "'pg guard' was fastest with 8 threads, and kept 25.0% of that with 63.");
}

static void a_rising_curve_has_no_peak(void **state)
{
	const struct truth curve[] = { LWLOCKS(1, 1000), LWLOCKS(8, 4000) };

	analyse(*state, curve, ARRAY_SIZE(curve));
	assert_answers(*state, 8, "It is still rising; atomic is the same.");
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
	assert_answers(f, 0, "No answer: the CPU is emulated.");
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
		TEST(half_an_experiment_concludes_nothing),
		TEST(a_message_goes_round_the_whole_ring),
		TEST(cpu_time_is_split_and_held_against_half_load),
		TEST(spins_go_to_their_lock_and_their_side),
		TEST(the_tail_is_counted),
		TEST(atomics_are_held_against_the_spinlock),
		TEST(a_line_of_padding_is_enough),
		TEST(a_prefetcher_of_pairs_needs_two_lines),
		TEST(the_tipping_point_is_found),
		TEST(a_rising_curve_has_no_peak),
		TEST(an_emulated_cpu_answers_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
