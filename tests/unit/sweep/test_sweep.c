// SPDX-License-Identifier: GPL-2.0-only
/* The analysis of sweeps, on made-up records whose answer is known. */
#include "tests/unit/made_up.h"
#include "userctl/sweep/sweep.h"

static void a_sweep_names_its_tipping_points(void **state)
{
	/* By impl, then by threads in the order of the axis. */
	static const u64 ops[] = { 400, 1000, 3000, 1400, 2000, 1000, 1998, 2001 };
	struct records records = { 0 };
	const struct record **pointers;
	struct sweep_result result;
	size_t count, i;

	for (i = 0; i < 9 * ARRAY_SIZE(ops); i++) {
		struct record *record = add_record(&records, "sweep", ops[i % 8] + i / 8);

		plan_set_member(record, PLAN_VARY, "1", "impl=tas,later-lock");
		plan_set_member(record, PLAN_VARY, "2", "threads=8,1-2,4");
		plan_set(record, PLAN_POINT, "%zu", i % 8);
		plan_set(record, PLAN_REPEAT, "%zu", i / 8);
		plan_set(record, PLAN_REPEATS, "9");
	}
	pointers = plan_pointers(&records, 0, &count);
	sweep_analyse(pointers, count, &result);
	assert_int_equal(result.nr_series, 2);
	assert_int_equal(result.runs, result.planned_runs);
	assert_string_equal(result.series[0].label, "impl=tas");
	assert_true(result.series[0].peak->x == 2 && result.series[0].peak_clear);
	assert_true(result.series[0].half->x == 4);
	assert_true(result.series[1].peak->x == 4 && !result.series[1].peak_clear);
	assert_null(result.series[1].half);
	assert_near(result.series[0].points[3].ops_per_s.value, 404e3);
	assert_near(result.series[0].points[3].ops_per_s.low, 401e3);
	assert_near(result.series[0].points[3].ops_per_s.high, 407e3);
	sweep_free(&result);
	free(pointers);
	records_free(&records);
}

/* Two threads do 3000 while the CPUs are near, and 500 in the third of the passes that are far. */
static void distances_are_not_blended(void **state)
{
	struct records records = { 0 };
	const struct record **pointers;
	struct sweep_result result;
	size_t count, i;

	for (i = 0; i < 2 * 21; i++) {
		bool alone = i % 2 == 0, far = i / 2 % 3 == 0;
		struct record *record = add_record(&records, "sweep",
						   alone ? 2000 :
						   far	 ? 500 :
							   3000);

		if (alone)
			memset(&record->res.transfer, 0xff, sizeof(record->res.transfer));
		else if (far)
			record->res.transfer = (struct sm_transfer){ 0, 1, 120000, 120000 };
		plan_set_member(record, PLAN_VARY, "1", "threads=1,2");
		plan_set(record, PLAN_POINT, "%zu", i % 2);
		plan_set(record, PLAN_REPEAT, "%zu", i / 2);
	}
	records.items[3].res.transfer.after_ps = 120000;
	pointers = plan_pointers(&records, 0, &count);
	sweep_analyse(pointers, count, &result);
	assert_true(result.nr_points == 2 && result.nr_series == 2 && result.moved == 1);
	assert_true(result.points[0].count == 1 && result.points[1].count == 2);
	assert_near(result.points[1].at[0].ops_per_s.low, 3e6);
	assert_near(result.points[1].at[1].ops_per_s.high, 0.5e6);
	assert_near(series_transfer_ns(&result.series[1]), 120);
	assert_true(result.series[0].peak->x == 2 && result.series[1].peak->x == 1);
	assert_non_null(sm_facts_get(&result.warnings, "modes"));
	sweep_free(&result);
	free(pointers);
	records_free(&records);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_sweep_names_its_tipping_points),
		cmocka_unit_test(distances_are_not_blended),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
