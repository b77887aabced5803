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

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_sweep_names_its_tipping_points),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
