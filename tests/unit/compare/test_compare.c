// SPDX-License-Identifier: GPL-2.0-only
/* The analysis of comparisons, on made-up records whose answer is known. */
#include "core/config/impl.h"
#include "tests/unit/made_up.h"
#include "userctl/compare/compare.h"
#include "userctl/compare/pace.h"

#define PAIRS 84

/* Variant 1 is exactly a quarter faster. */
static int make_rounds(void **state)
{
	struct records *records = *state = xcalloc(1, sizeof(*records));
	int i;

	for (i = 0; i < 2 * PAIRS; i++) {
		struct record *record = add_record(records, "compare", i % 2 ? 1250 : 1000);

		plan_set(record, PLAN_NAME, i % 2 ? "new" : "old");
		plan_set(record, PLAN_SERIES, "0");
		plan_set(record, PLAN_PAIR, "%d", i / 2);
		plan_set(record, PLAN_VARIANT, "%d", i % 2);
	}
	plan_set(&records->items[i - 1], PLAN_LAST, "1");
	return 0;
}

static int free_records(void **state)
{
	records_free(*state);
	free(*state);
	return 0;
}

static struct record *round_of(void **state, int pair, int variant)
{
	return &((struct records *)*state)->items[2 * pair + variant];
}

static const struct compare_row *analyse(void **state, struct compare_result *result)
{
	size_t count;
	const struct record **pointers = plan_pointers(*state, 0, &count);

	compare_analyse(pointers, count, result);
	free(pointers);
	assert_int_equal(result->nr_rows, 2);
	return &result->rows[1];
}

static void a_fair_win_has_no_warning(void **state)
{
	struct compare_result result;
	const struct compare_row *row = analyse(state, &result);

	assert_near(row->ratio.low, 1.25);
	assert_near(row->ratio.high, 1.25);
	assert_near(row->point.ops_per_s.value, 1.25e6);
	assert_near(row->baseline->point.value[METRIC_NS_PER_OP], 1000);
	assert_int_equal(row->verdict, VERDICT_FASTER);
	assert_int_equal(row->pairs, PAIRS);
	assert_int_equal(result.warnings.count, 0);
	assert_true(result.complete && isnan(row->point.value[METRIC_P99]));
	compare_free(&result);
}

static void a_starving_winner_is_named(void **state)
{
	struct compare_result result;
	int i;

	for (i = 0; i < PAIRS; i++)
		round_of(state, i, 1)->res.summary.min_share_ppm = 50000;
	assert_true(analyse(state, &result)->starved);
	assert_non_null(strstr(sm_facts_get(&result.warnings, "starved"), "new beat old"));
	compare_free(&result);

	/* A loser that starves a thread explains nothing. */
	for (i = 0; i < PAIRS; i++)
		round_of(state, i, 0)->res.summary.ops = 2000;
	assert_false(analyse(state, &result)->starved);
	compare_free(&result);
}

static void a_baseline_that_keeps_the_lock_is_named(void **state)
{
	struct compare_result result;
	int i;

	for (i = 0; i < PAIRS; i++) {
		round_of(state, i, 0)->res.summary.ops = 2000;
		round_of(state, i, 0)->res.summary.handoffs = 9;
	}
	assert_true(analyse(state, &result)->streaks);
	assert_non_null(strstr(sm_facts_get(&result.warnings, "streaks"), "old beat new"));
	compare_free(&result);
}

static void spoilt_pairs_are_dropped_and_counted(void **state)
{
	struct compare_result result;
	const struct compare_row *row;
	int i;

	for (i = 0; i < PAIRS; i += 4) {
		round_of(state, i, 1)->res.summary.ops = 9000;
		round_of(state, i, 1)->res.transfer = (struct sm_transfer){ 0, 1, 120000, 120000 };
	}
	round_of(state, 1, 0)->res.transfer.after_ps = 120000;
	round_of(state, 2, 0)->res.status = SM_STATUS_NO_OVERLAP;
	record_set(round_of(state, 3, 1), SM_WARNING, "disturbed", "off its CPU");
	row = analyse(state, &result);
	assert_int_equal(row->moved, PAIRS / 4 + 1);
	assert_int_equal(row->disturbed, 2);
	assert_int_equal(row->pairs, PAIRS - PAIRS / 4 - 3);
	assert_near(row->ratio.high, 1.25);
	assert_near(row->point.value[METRIC_OPS_PER_S], 1.25e6);
	assert_null(result.failure);
	compare_free(&result);
}

static void other_cpus_are_not_moved_cpus(void **state)
{
	struct compare_result result;
	const struct compare_row *row;
	int i;

	for (i = 0; i < PAIRS; i++)
		round_of(state, i, 1)->res.transfer = (struct sm_transfer){ 0, 8, 120000, 120000 };
	row = analyse(state, &result);
	assert_true(!row->moved && !row->noisy);
	compare_free(&result);
}

static void a_busy_machine_is_said_to_be_one(void **state)
{
	struct compare_result result;
	int i;

	for (i = 3; i < PAIRS; i++)
		record_set(round_of(state, i, 0), SM_WARNING, "disturbed", "off its CPU");
	assert_int_equal(analyse(state, &result)->pairs, PAIRS);
	assert_non_null(sm_facts_get(&result.warnings, "noisy"));
	compare_free(&result);
}

static void two_distances_are_split_out(void **state)
{
	struct compare_result result;
	const struct compare_row *row;
	int i;

	for (i = PAIRS / 2; i < PAIRS; i++) {
		round_of(state, i, 0)->res.transfer = (struct sm_transfer){ 0, 1, 120000, 120000 };
		round_of(state, i, 1)->res.transfer = round_of(state, i, 0)->res.transfer;
		round_of(state, i, 1)->res.summary.ops = 800;
	}
	row = analyse(state, &result);
	assert_int_equal(row->verdict, VERDICT_INCONCLUSIVE);
	assert_near(row->modes[0].transfer_ns, 30);
	assert_near(row->modes[0].ratio.value, 1.25);
	assert_near(row->modes[1].transfer_ns, 120);
	assert_near(row->modes[1].ratio.value, 0.8);
	compare_free(&result);
}

static void a_broken_lock_gets_no_ratio(void **state)
{
	struct compare_result result;
	const struct compare_row *row;

	round_of(state, PAIRS - 1, 1)->res.status = SM_STATUS_VIOLATION;
	row = analyse(state, &result);
	assert_true(isnan(row->ratio.value) && result.failure && !result.complete);
	assert_int_equal(row->verdict, VERDICT_INCONCLUSIVE);
	compare_free(&result);
}

static void no_measured_pair_is_not_ok(void **state)
{
	struct compare_result result;
	json_t *json;
	int i;

	for (i = 0; i < PAIRS; i++)
		round_of(state, i, 1)->res.status = SM_STATUS_NO_OVERLAP;
	assert_int_equal(analyse(state, &result)->disturbed, PAIRS);
	json = compare_json(&result);
	assert_string_equal(json_string_value(json_object_get(json, "status")), "no-overlap");
	json_decref(json);
	compare_free(&result);
}

static void order_and_copies_do_not_matter(void **state)
{
	const struct record *pointers[4 * PAIRS];
	struct compare_result result;
	int i;

	for (i = 0; i < 4 * PAIRS; i++)
		pointers[i] = round_of(state, (4 * PAIRS - 1 - i) % PAIRS, i / PAIRS % 2);
	compare_analyse(pointers, ARRAY_SIZE(pointers), &result);
	assert_int_equal(result.rows[1].pairs, PAIRS);
	assert_near(result.rows[1].ratio.value, 1.25);
	compare_free(&result);
}

/* Every block in time has the same ratio, 1.04, though half of the addresses show no gain. */
static void an_interval_covers_the_addresses(void **state)
{
	struct compare_result result;
	const struct compare_row *row;
	int pair, side;

	for (pair = 0; pair < PAIRS; pair++) {
		for (side = 0; side < 2; side++) {
			record_set(round_of(state, pair, side), SM_IMPL, "placements", "8");
			record_set(round_of(state, pair, side), SM_IMPL, "placement", "%d",
				   (pair + side) % 8);
		}
		round_of(state, pair, 1)->res.summary.ops = pair % 2 ? 1100 : 980;
	}
	row = analyse(state, &result);
	assert_int_equal(row->placements, 8);
	assert_near(row->ratio.low, 0.98);
	assert_near(row->ratio.high, 1.1);
	assert_int_equal(row->verdict, VERDICT_INCONCLUSIVE);
	compare_free(&result);
}

static void a_small_win_at_one_address_is_doubted(void **state)
{
	struct compare_result result;
	int i;

	for (i = 0; i < PAIRS; i++)
		round_of(state, i, 1)->res.summary.ops = 1100;
	assert_int_equal(analyse(state, &result)->placements, 1);
	assert_non_null(sm_facts_get(&result.warnings, "layout"));
	compare_free(&result);

	for (i = 0; i < 2 * PAIRS; i++)
		record_set(round_of(state, i / 2, i % 2), SM_IMPL, "placement", "%d", i / 2 % 32);
	assert_int_equal(analyse(state, &result)->verdict, VERDICT_FASTER);
	assert_null(sm_facts_get(&result.warnings, "layout"));
	compare_free(&result);
}

static void the_same_code_keeps_its_verdict(void **state)
{
	struct compare_result result;
	const struct compare_row *row;
	int i;

	for (i = 0; i < 2 * PAIRS; i++) {
		record_set(round_of(state, i / 2, i % 2), SM_CONFIG, "impl", i % 2 ? "new" : "old");
		record_set(round_of(state, i / 2, i % 2), SM_IMPL, "code_hash", "c0de");
	}
	row = analyse(state, &result);
	assert_true(row->same_code && row->verdict == VERDICT_FASTER);
	assert_near(row->ratio.value, 1.25);
	compare_free(&result);

	record_set(round_of(state, 0, 1), SM_IMPL, "code_hash", "other");
	assert_false(analyse(state, &result)->same_code);
	compare_free(&result);
}

/* Each side's own median is 2000, while the variant is ahead in two pairs of three. */
static void a_row_agrees_with_itself(void **state)
{
	struct compare_result result;
	const struct compare_row *row;
	int i;

	for (i = 0; i < PAIRS; i++) {
		round_of(state, i, 0)->res.summary.ops = 1000 * (1 + i / 4 % 3);
		round_of(state, i, 1)->res.summary.ops = 1000 * (1 + (i / 4 + 1) % 3);
	}
	row = analyse(state, &result);
	assert_near(row->ratio.value, 1.5);
	assert_near(row->point.ops_per_s.value / row->baseline->point.ops_per_s.value, 1.5);
	assert_near(row->point.value[METRIC_NS_PER_OP] * row->point.ops_per_s.value, 1e9);
	compare_free(&result);
}

/* @ops: the variant's at 1, 2, 4, ... threads, against 1000.  Each count takes a quarter of the pairs. */
static void assert_trend(void **state, const u64 *ops, const char *expected)
{
	struct compare_result result;
	const struct record **pointers;
	size_t count;
	char *trend;
	int i;

	for (i = 0; i < 2 * PAIRS; i++) {
		struct record *record = round_of(state, i / 2, i % 2);
		int series = 4 * (i / 2) / PAIRS;

		/* As with --threads 8,4,2,1. */
		plan_set(record, PLAN_SERIES, "%d", 3 - series);
		record_set(record, SM_CONFIG, "threads", "%d", 1 << series);
		record->res.summary.ops = i % 2 ? ops[series] : 1000;
	}
	pointers = plan_pointers(*state, 0, &count);
	compare_analyse(pointers, count, &result);
	trend = compare_trend(&result, &result.rows[1]);
	assert_string_equal(trend, expected);
	assert_null(compare_trend(&result, &result.rows[3]));
	free(trend);
	free(pointers);
	compare_free(&result);
}

static void a_trend_is_one_sentence(void **state)
{
	assert_trend(state, (u64[]){ 1000, 1000, 1200, 1300 },
		     "faster from 4 threads; no difference below");
	assert_trend(state, (u64[]){ 900, 900, 900, 900 },
		     "slower at every count from 1 to 8 threads");
	assert_trend(state, (u64[]){ 900, 1000, 1000, 1300 },
		     "faster from 8 threads; no difference with 2 to 4; slower below");
}

static void a_comma_starts_a_key_only_before_a_name(void **state)
{
	struct sm_config *cfg = xcalloc(1, sizeof(*cfg));
	struct sm_error err;

	sm_config_init(cfg);
	assert_int_equal(variant_apply(cfg, "CAS,cpus=0,2-3, Think-ns = 7,label=a,b", &err), 0);
	assert_true(sm_given(cfg, IMPL));
	assert_int_equal(cfg->cpus.count, 3);
	assert_int_equal(cfg->think_ns, 7);
	assert_string_equal(cfg->label, "a,b");
	assert_int_equal(variant_apply(cfg, "tas,cas", &err), -EINVAL);
	assert_int_equal(variant_apply(cfg, "", &err), -EINVAL);
	free(cfg);
}

/* The length that rounds settle at, when every other one waits @busy_ms for its CPU. */
static double settled_ms(const struct compare_plan *plan, const struct record *pilot,
			 double overhead_ms, double busy_ms)
{
	struct pace pace;
	int i;

	pace_init(&pace, plan, plan->budget_s);
	pace_pilot(&pace, pilot, sm_impl_find("tas"));
	pace_begin(&pace);
	for (i = 0; i < 100; i++) {
		pace_spent(&pace, (pace.round_ms + overhead_ms + i % 2 * busy_ms) / 1000);
		pace_adjust(&pace);
	}
	return pace.round_ms;
}

static void rounds_are_as_short_as_they_may_be(void **state)
{
	struct compare_plan plan = { .nr_variants = 2, .budget_s = 10 };
	struct record *pilot = round_of(state, 0, 0);

	sm_result_add_row(&pilot->res, SM_SECTION_THREAD);
	sm_result_add_row(&pilot->res, SM_SECTION_THREAD);
	assert_near(settled_ms(&plan, pilot, 0.3, 0), 4);
	assert_near(settled_ms(&plan, pilot, 9.99, 0), 80);
	assert_near(settled_ms(&plan, pilot, 0.3, 30), 10);
	/* A sleep that was only counted needs no room. */
	/* A pilot that happened not to sleep proves nothing. */
	pilot->res.summary.sleeps = 0;
	record_set(pilot, SM_CONFIG, "backoff", "pg");
	assert_near(settled_ms(&plan, pilot, 0.3, 0), 4);
	record_set(pilot, SM_CONFIG, "context", "preempt");
	assert_near(settled_ms(&plan, pilot, 0.3, 0), 50);
	plan.budget_s = 0.48;
	assert_near(settled_ms(&plan, pilot, 0.3, 0), 10);
	plan.round_ms = 1.5;
	assert_near(settled_ms(&plan, pilot, 10, 0), 1.5);
}

#define with_rounds(test) cmocka_unit_test_setup_teardown(test, make_rounds, free_records)

int main(void)
{
	const struct CMUnitTest tests[] = {
		with_rounds(a_fair_win_has_no_warning),
		with_rounds(a_starving_winner_is_named),
		with_rounds(a_baseline_that_keeps_the_lock_is_named),
		with_rounds(spoilt_pairs_are_dropped_and_counted),
		with_rounds(other_cpus_are_not_moved_cpus),
		with_rounds(a_busy_machine_is_said_to_be_one),
		with_rounds(two_distances_are_split_out),
		with_rounds(a_broken_lock_gets_no_ratio),
		with_rounds(no_measured_pair_is_not_ok),
		with_rounds(order_and_copies_do_not_matter),
		with_rounds(an_interval_covers_the_addresses),
		with_rounds(a_small_win_at_one_address_is_doubted),
		with_rounds(the_same_code_keeps_its_verdict),
		with_rounds(a_row_agrees_with_itself),
		with_rounds(a_trend_is_one_sentence),
		with_rounds(rounds_are_as_short_as_they_may_be),
		cmocka_unit_test(a_comma_starts_a_key_only_before_a_name),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
