// SPDX-License-Identifier: GPL-2.0-only
/* The analysis of comparisons, on made-up records whose answer is known. */
#include "tests/unit/made_up.h"
#include "userctl/compare/pool.h"
#include "userctl/compare/request.h"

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

static void spoilt_pairs_that_are_kept_give_no_winner(void **state)
{
	struct compare_result result;
	const struct compare_row *row;
	int i;

	for (i = 3; i < PAIRS; i++)
		record_set(round_of(state, i, 0), SM_WARNING, "disturbed", "off its CPU");
	row = analyse(state, &result);
	assert_int_equal(row->pairs, PAIRS);
	assert_near(row->ratio.low, 1.25);
	assert_int_equal(row->verdict, VERDICT_INCONCLUSIVE);
	assert_true(isnan(row->needed_s));
	assert_non_null(sm_facts_get(&result.warnings, "noisy"));
	compare_free(&result);

	/* Unless crowding is what was asked for. */
	for (i = 0; i < 2 * PAIRS; i++)
		record_set(round_of(state, i / 2, i % 2), SM_WARNING, "crowded", "they share");
	assert_int_equal(analyse(state, &result)->verdict, VERDICT_FASTER);
	assert_null(sm_facts_get(&result.warnings, "noisy"));
	compare_free(&result);
}

/* From the pair @first on, the CPUs are 120 ns apart and not 30, and the variant does @ops. */
static void move_apart(void **state, int first, u64 ops)
{
	for (; first < PAIRS; first++) {
		round_of(state, first, 0)->res.transfer =
			(struct sm_transfer){ 0, 1, 120000, 120000 };
		round_of(state, first, 1)->res.transfer = round_of(state, first, 0)->res.transfer;
		round_of(state, first, 1)->res.summary.ops = ops;
	}
}

static void assert_says(char *text, const char *expected)
{
	assert_non_null(text);
	assert_string_equal(text, expected);
	free(text);
}

static void each_distance_has_its_own_verdict(void **state)
{
	const bool on_slower[NR_VERDICTS] = { [VERDICT_SLOWER] = true };
	const bool on_equivalent[NR_VERDICTS] = { [VERDICT_EQUIVALENT] = true };
	struct compare_result result;
	const struct compare_row *row;
	const char *verdict;
	json_t *json;

	move_apart(state, PAIRS - 12, 800);
	row = analyse(state, &result);
	assert_int_equal(row->verdict, VERDICT_DEPENDS);
	assert_int_equal(row->nr_distances, 2);
	assert_near(row->distances[1].transfer_ns, 120);
	assert_near(row->distances[1].ratio.high, 0.8);
	assert_near(row->distances[1].point.ops_per_s.value, 0.8e6);
	/* The row's own are the commonest distance's. */
	assert_near(row->transfer_ns, 30);
	assert_near(row->ratio.low, 1.25);
	assert_near(row->point.value[METRIC_TRANSFER], 30);
	assert_says(
		compare_predicate(&result, row, "old"),
		"is 25% faster than old while the CPUs are 30 ns apart, and is 20% slower while they are 120 ns apart");
	assert_true(compare_disagrees(&result, row));
	assert_int_equal(compare_gate(&result, on_slower), EXIT_FAILED);
	assert_int_equal(compare_gate(&result, on_equivalent), EXIT_OK);
	json = compare_json(&result);
	assert_int_equal(
		json_unpack(json, "{s[{s[{}{ss}]}]}", "comparisons", "modes", "verdict", &verdict),
		0);
	assert_string_equal(verdict, "slower");
	json_decref(json);
	compare_free(&result);

	/* The far one is now the commonest, and the two agree. */
	move_apart(state, 20, 1500);
	row = analyse(state, &result);
	assert_int_equal(row->verdict, VERDICT_FASTER);
	assert_near(row->ratio.value, 1.5);
	compare_free(&result);
}

static void a_few_far_probes_are_no_distance(void **state)
{
	struct compare_result result;
	const struct compare_row *row;

	move_apart(state, PAIRS - 3, 100);
	row = analyse(state, &result);
	assert_true(row->nr_distances == 1 && row->moved == 3);
	assert_near(row->ratio.low, 1.25);
	compare_free(&result);
}

static void add_wait(struct record *record, u64 ns, u64 count)
{
	*(struct sm_bucket_row *)sm_result_add_row(&record->res, SM_SECTION_BUCKET) =
		(struct sm_bucket_row){ 1000 * ns, 1000 * ns + 1000, count, 0 };
}

static void the_tail_takes_in_disturbed_rounds(void **state)
{
	struct compare_result result;
	int i;

	for (i = 0; i < PAIRS; i++)
		add_wait(round_of(state, i, 1), i < 4 ? 90000 : 50, 100);
	for (i = 0; i < 4; i++)
		record_set(round_of(state, i, 1), SM_WARNING, "disturbed", "off its CPU");
	assert_near(analyse(state, &result)->point.value[METRIC_P99], 90000);
	compare_free(&result);
}

/* Saved with twelve rounds to a record, and read again, they give the very same result. */
static void pooling_loses_nothing(void **state)
{
	struct compare_result each, pooled;
	const struct compare_row *before, *after;
	struct records read = { 0 }, *all = &read;
	struct sm_text text = { 0 };
	u64 random = 1;
	int i;

	for (i = 0; i < 2 * PAIRS; i++) {
		struct record *record = round_of(state, i / 2, i % 2);

		record->res.summary.ops += sm_random(&random) % 200;
		record->res.summary.longest_wait_ns = 1000 + sm_random(&random) % 1000;
		record->res.summary.min_share_ppm -= 1200 * (i % 5);
		record->res.summary.cpu_ns = 2 * SM_NS_PER_MS;
		record_set(record, SM_IMPL, "placement", "%d", i / 2 % 16);
		add_wait(record, 10 + sm_random(&random) % 300, 1 + i);
	}
	before = analyse(state, &each);
	for (i = 0; i < 2 * PAIRS; i++) {
		struct record *first = round_of(state, i / 2 - i / 2 % 12, i % 2);

		assert_true(pool_accepts(first, round_of(state, i / 2, i % 2)));
		if (i / 2 % 12)
			pool_add(first, round_of(state, i / 2, i % 2));
		if (i / 2 % 12 == 11)
			record_write(first, &text);
	}
	assert_int_equal(records_parse(&read, "pooled", text.data, text.len), EXIT_OK);
	assert_int_equal(read.count, 2 * PAIRS / 12);
	after = analyse((void **)&all, &pooled);
	assert_true(after->pairs == PAIRS && after->placements == 16);
	assert_memory_equal(&after->ratio, &before->ratio, sizeof(after->ratio));
	for (i = METRIC_NONE + 1; i < NR_METRICS; i++)
		if (!isnan(before->point.value[i]))
			assert_true(fabs(after->point.value[i] - before->point.value[i]) <=
				    1e-5 * before->point.value[i]);
	compare_free(&each);
	compare_free(&pooled);
	records_free(&read);
	sm_text_free(&text);
}

static void only_alike_rounds_are_pooled(void **state)
{
	struct record *first = round_of(state, 0, 0);

	record_set(round_of(state, 1, 0), SM_WARNING, "disturbed", "off its CPU");
	round_of(state, 2, 0)->res.status = SM_STATUS_NO_OVERLAP;
	move_apart(state, 4, 1000);
	assert_false(pool_accepts(first, round_of(state, 0, 1)));
	assert_false(pool_accepts(first, round_of(state, 1, 0)));
	assert_false(pool_accepts(first, round_of(state, 2, 0)));
	assert_true(pool_accepts(first, round_of(state, 3, 0)));
	assert_false(pool_accepts(first, round_of(state, 4, 0)));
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
	assert_true(row->ratio.low < 0.98 && row->ratio.high > 1.1);
	assert_int_equal(row->verdict, VERDICT_INCONCLUSIVE);
	compare_free(&result);
}

static void a_few_of_many_addresses_give_no_interval(void **state)
{
	struct compare_result result;
	int i;

	for (i = 0; i < 2 * PAIRS; i++) {
		record_set(round_of(state, i / 2, i % 2), SM_IMPL, "placements", "32");
		record_set(round_of(state, i / 2, i % 2), SM_IMPL, "placement", "%d", i / 2 % 5);
	}
	assert_true(isnan(analyse(state, &result)->ratio.low));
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
	assert_true(row->ratio.value > 1.05);
	assert_near(row->point.ops_per_s.value / row->baseline->point.ops_per_s.value,
		    row->ratio.value);
	assert_near(row->point.value[METRIC_NS_PER_OP] * row->point.ops_per_s.value, 1e9);
	compare_free(&result);
}

/* @ops: the variant's at 1, 2, 4, ... threads, against 1000.  Each count takes a quarter of the pairs. */
static void assert_answer(void **state, const u64 *ops, const char *expected)
{
	struct compare_result result;
	const struct record **pointers;
	size_t count;
	int i;

	for (i = 0; i < 2 * PAIRS; i++) {
		struct record *record = round_of(state, i / 2, i % 2);
		int series = 4 * (i / 2) / PAIRS;

		/* As with --threads 8,4,2,1. */
		plan_set(record, PLAN_SERIES, "%d", 3 - series);
		record_set(record, SM_CONFIG, "threads", "%d", 1 << series);
		record->res.summary.ops = i % 2 ? ops[series] : 1000;
		memset(&record->res.transfer, 0xff, sizeof(record->res.transfer));
	}
	pointers = plan_pointers(*state, 0, &count);
	compare_analyse(pointers, count, &result);
	assert_says(compare_answer(&result, &result.rows[1], NULL), expected);
	assert_null(compare_answer(&result, &result.rows[3], NULL));
	free(pointers);
	compare_free(&result);
}

static void counts_that_agree_share_a_sentence(void **state)
{
	assert_answer(
		state, (u64[]){ 1000, 1000, 1200, 1300 },
		"With 1 or 2 threads, new is as fast as old, within 2%. With 4 or 8 threads, it is 20% to 30% faster.");
	assert_answer(state, (u64[]){ 900, 900, 900, 900 },
		      "With 1 to 8 threads, new is 10% slower than old.");
}

static void every_interval_says_what_is_known(void **state)
{
	static const struct {
		struct interval ratio;
		const char *words;
	} cases[] = {
		{ { 1.0, 0.972, 1.0295 }, "is within 3% of pg either way" },
		{ { 1.015, 0.9505, 1.119 }, "is between 5% slower and 12% faster than pg" },
		{ { 0.83, 0.335, 2.065 }, "is between 67% slower and 107% faster than pg" },
		{ { 0.1, 0.0042, 1.335 }, "is between 239 times slower and 34% faster than pg" },
		{ { 1.015, 1.0051, 1.0249 }, "is between 0.5% and 2.5% faster than pg" },
		{ { 0.99, 0.9765, 0.9999 }, "is at most 2.4% slower than pg" },
		{ { 0.74, 0.7, 0.8 }, "is 26% slower than pg" },
		{ { 2.5, 2.1, 3 }, "is 2.5 times as fast as pg" },
		{ { 0.004, 0.003, 0.005 }, "is 250 times slower than pg" },
		{ { 1.5, NAN, NAN },
		  "cannot be compared with pg, as too few rounds were measured" },
	};
	const struct compare_result result = { .margin = COMPARE_MARGIN };
	size_t i;

	for (i = 0; i < ARRAY_SIZE(cases); i++) {
		struct compare_distance at = { .ratio = cases[i].ratio };

		at.verdict = stats_verdict(at.ratio, result.margin);
		assert_says(compare_predicate_at(&result, &at, "pg"), cases[i].words);
	}
}

/* A parameter that is not a plain number needs a line of its own in variant.c. */
static void a_variant_can_set_every_parameter(void **state)
{
	struct sm_config *cfgs = xcalloc(3, sizeof(*cfgs));
	const struct variant variant = { .given = &cfgs[1] };
	const struct compare_plan plan = { .base = cfgs, .variants = &variant, .nr_variants = 1 };
	struct sm_error err;
	u64 own;

	memset(&cfgs[1], 0x11, sizeof(cfgs[1]));
	cfgs[1].given = (~0ULL >> (64 - SM_NR_PARAMS)) & ~SM_PARAM_BIT(DURATION_MS);
	cfgs[1].ignored = cfgs[1].duration_ns = 0;
	assert_int_equal(variant_config(&plan, 0, 0, &cfgs[2], &own, &err), 0);
	assert_int_equal(own, cfgs[1].given);
	assert_memory_equal(&cfgs[2], &cfgs[1], offsetof(struct sm_config, nr_counters));
	free(cfgs);
}

static void a_short_table_keeps_the_lines_that_tell_most(void **state)
{
	const struct interval ratios[] = {
		{ 1.777, NAN, NAN }, { 1.333, 0.5, 3 }, { 0.955, 0.94, 0.97 }, { 1.002, 0.99, 1.01 }
	};
	struct compare_result result, wider;
	struct compare_row rows[3];
	size_t size, i;
	char *text;
	FILE *out = open_memstream(&text, &size);

	/* Two variants, at two distances. */
	rows[1] = rows[2] = *analyse(state, &result);
	rows[0] = *rows[1].baseline;
	for (i = 0; i < ARRAY_SIZE(rows); i++) {
		rows[i].nr_distances = 2;
		rows[i].distances[1] = rows[i].distances[0];
	}
	for (i = 0; i < ARRAY_SIZE(ratios); i++)
		rows[1 + i / 2].distances[i % 2].ratio = ratios[i];
	wider = result;
	wider.rows = rows;
	wider.nr_rows = ARRAY_SIZE(rows);
	compare_print_ratios(&wider, FORMAT_TABLE, NULL, 3, out);
	assert_int_equal(fclose(out), 0);
	assert_true(strstr(text, "0.955") && strstr(text, "1.002") && strstr(text, "1.333"));
	assert_null(strstr(text, "1.777"));
	free(text);
	compare_free(&result);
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

#define with_rounds(test) cmocka_unit_test_setup_teardown(test, make_rounds, free_records)

int main(void)
{
	const struct CMUnitTest tests[] = {
		with_rounds(a_fair_win_has_no_warning),
		with_rounds(a_starving_winner_is_named),
		with_rounds(a_baseline_that_keeps_the_lock_is_named),
		with_rounds(spoilt_pairs_are_dropped_and_counted),
		with_rounds(other_cpus_are_not_moved_cpus),
		with_rounds(spoilt_pairs_that_are_kept_give_no_winner),
		with_rounds(each_distance_has_its_own_verdict),
		with_rounds(a_few_far_probes_are_no_distance),
		with_rounds(the_tail_takes_in_disturbed_rounds),
		with_rounds(pooling_loses_nothing),
		with_rounds(only_alike_rounds_are_pooled),
		with_rounds(a_few_of_many_addresses_give_no_interval),
		with_rounds(a_broken_lock_gets_no_ratio),
		with_rounds(no_measured_pair_is_not_ok),
		with_rounds(order_and_copies_do_not_matter),
		with_rounds(an_interval_covers_the_addresses),
		with_rounds(a_small_win_at_one_address_is_doubted),
		with_rounds(the_same_code_keeps_its_verdict),
		with_rounds(a_row_agrees_with_itself),
		with_rounds(counts_that_agree_share_a_sentence),
		with_rounds(a_short_table_keeps_the_lines_that_tell_most),
		cmocka_unit_test(every_interval_says_what_is_known),
		cmocka_unit_test(a_variant_can_set_every_parameter),
		cmocka_unit_test(a_comma_starts_a_key_only_before_a_name),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
