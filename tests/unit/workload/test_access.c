// SPDX-License-Identifier: GPL-2.0-only
/* workload=access: its chains, its arithmetic with a coarse counter, and its checks of a state. */
#include "core/workload/access.h"
#include "tests/unit/play.h"

#define LINES 32
#define WORDS (4096 / sizeof(u32))
/* A lap of loads that hit, in ticks, with the clock's own cost. */
#define HIT_TICKS 60

static u32 pages[LINES][WORDS], order[LINES + 1];

static void link_pages(void)
{
	u32 i;

	for (i = 0; i <= LINES; i++)
		order[i] = i * 7 % LINES * sizeof(*pages);
	for (i = 0; i < LINES; i++)
		pages[order[i] / sizeof(*pages)][0] = order[i + 1];
}

static u32 lines_changed(void)
{
	u32 changed = 0, i;

	for (i = 0; i < LINES; i++)
		changed += pages[order[i] / sizeof(*pages)][0] != order[i + 1];
	return changed;
}

static void each_chain_does_its_op_to_every_line(void **state)
{
	enum sm_op op;

	for (op = 0; op < SM_NR_OPS; op++) {
		struct sm_chain chain = sm_chain_of(op, SM_ATOMICS_BEST);
		bool writes = op != SM_OP_LOAD && op != SM_OP_CAS_FAIL;

		link_pages();
		assert_int_not_equal(chain.baseline((char *)pages, order, LINES), SM_UNKNOWN);
		assert_int_equal(lines_changed(), 0);
		assert_int_not_equal(chain.timed((char *)pages, order, LINES), SM_UNKNOWN);
		assert_int_equal(lines_changed(), writes ? LINES : 0);
	}
}

static void a_chain_goes_by_the_values_that_it_finds(void **state)
{
	enum sm_op op;

	for (op = 0; op < SM_NR_OPS; op++) {
		link_pages();
		pages[order[LINES - 1] / sizeof(*pages)][0] = order[1];
		if (op != SM_OP_STORE)
			assert_int_equal(
				sm_chain_of(op, SM_ATOMICS_BEST).timed((char *)pages, order, LINES),
				SM_UNKNOWN);
	}
}

/* What a counter of 25 MHz reads for something that takes @ps, and now and then is interrupted. */
static void read_coarsely(struct sm_hist *hist, u64 ps, u64 *random)
{
	u32 i;

	for (i = 0; i < 20000; i++) {
		u64 began_ps = sm_random(random) % 40000;

		sm_hist_add(hist, (began_ps + ps + (i % 50 ? 0 : 5000000)) / 40000);
	}
}

static void a_counter_of_25_mhz_gives_the_true_cost(void **state)
{
	static const struct sm_machine coarse = { .backend = SM_BACKEND_KERNEL,
						  .clock = { .hz = 25000000,
							     .step_parts = SM_TICK_PARTS } };
	static const u64 costs_ps[] = { 700, 1300, 5000, 47000, 300000 };
	u64 random = 1;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(costs_ps); i++) {
		struct sm_run *run = create("workload=access state=own threads=1", &coarse);
		struct sm_access_run *a = run->state;
		struct sm_result res;

		read_coarsely(&a->cost.timed, 17000 + LINES * costs_ps[i], &random);
		read_coarsely(&a->cost.baseline, 17000, &random);
		read_coarsely(&a->from_miss.timed, 57000, &random);
		read_coarsely(&a->from_miss.baseline, 57000, &random);
		assert_int_equal(sm_run_collect(run, &res), 0);
		assert_in_range(res.access.cost_ps, costs_ps[i] * 97 / 100,
				costs_ps[i] * 103 / 100);
		sm_result_free(&res);
		sm_run_destroy(run);
	}
}

static void fill(struct sm_excess *excess, u64 ns_per_line)
{
	u32 i;

	for (i = 0; i < 10; i++) {
		sm_hist_add(&excess->timed, HIT_TICKS + LINES * ns_per_line);
		sm_hist_add(&excess->baseline, HIT_TICKS);
	}
}

/* How much longer than hits each CPU's loads took, in ns. */
struct evidence {
	const char *state;
	u64 from_ns, to_ns, flushed_ns;
	const char *complaint;
};

static void collect_with(const struct evidence *evidence, struct sm_result *res)
{
	struct sm_access_run *a;
	struct sm_run *run;
	char text[80];

	snprintf(text, sizeof(text), "workload=access cpus=3,5 state=%s", evidence->state);
	run = create(text, &machine);
	a = run->state;
	fill(&a->cost, 2);
	fill(&a->from_miss, evidence->from_ns);
	fill(&a->to_miss, evidence->to_ns);
	fill(&a->flushed, evidence->flushed_ns);
	sm_sample_add(run->threads[0], 2ULL * LINES);
	run->threads[0]->total[SM_ACCOUNT_CLEAN].ops = 1000;
	run->progress.ticks[SM_ACCOUNT_CLEAN] = SM_NS_PER_MS;
	run->progress.phase = SM_PHASE_DONE;
	assert_int_equal(sm_run_collect(run, res), 0);
	assert_int_equal(res->status, SM_STATUS_OK);
	sm_run_destroy(run);
}

static void a_state_that_was_not_made_gives_no_figure(void **state)
{
	static const struct evidence cases[] = {
		{ "own", 0, 0, 0, NULL },
		{ "own", 3, 0, 0, NULL },
		{ "own", 30, 0, 0, "CPU 3 did not keep" },
		{ "modified", 30, 0, 0, NULL },
		/* Siblings share their caches. */
		{ "modified", 0, 0, 0, NULL },
		{ "modified", 30, 30, 0, "CPU 5 did not keep" },
		{ "exclusive", 30, 0, 90, NULL },
		{ "exclusive", 30, 0, 1, "flushing" },
		{ "shared", 0, 0, 0, NULL },
		/* A load moved the line, rather than copy it. */
		{ "shared", 0, 30, 0, "CPU 5 did not keep" },
		{ "shared", 30, 0, 0, "CPU 3 did not keep" },
		{ "shared", 0, 6, 0, "CPU 5 did not keep" },
		{ "memory", 90, 0, 0, NULL },
		{ "memory", 10, 0, 0, "flushing" },
	};
	struct sm_result res;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(cases); i++) {
		const char *complaint = cases[i].complaint;

		collect_with(&cases[i], &res);
		assert_int_equal(warns(&res, "state"), !!complaint);
		assert_non_null(strstr(sm_fact(&res, SM_WARNING, "state"), complaint ?: ""));
		assert_int_equal(res.access.cost_ps, complaint ? SM_UNKNOWN : 2000);
		assert_int_equal(res.summary.per_op_ps, res.access.cost_ps);
		assert_int_equal(res.summary.measured_ns, complaint ? SM_UNKNOWN : 2000);
		assert_int_equal(res.buckets.count, !complaint);
		sm_result_free(&res);
	}
}

static void a_state_that_was_not_checked_is_no_result(void **state)
{
	struct sm_run *run = create("workload=access state=shared", &machine);
	struct sm_access_run *a = run->state;
	struct sm_result res;

	fill(&a->cost, 40);
	fill(&a->from_miss, 0);
	run->threads[0]->total[SM_ACCOUNT_CLEAN].ops = 1000;
	run->progress.ticks[SM_ACCOUNT_CLEAN] = SM_NS_PER_MS;
	run->progress.phase = SM_PHASE_DONE;
	assert_int_equal(sm_run_collect(run, &res), 0);
	assert_int_equal(res.status, SM_STATUS_NO_OVERLAP);
	assert_int_equal(res.access.cost_ps, SM_UNKNOWN);
	sm_result_free(&res);
	sm_run_destroy(run);
}

static void an_access_too_quick_to_time_gives_no_figure_and_no_failure(void **state)
{
	struct sm_run *run = create("workload=access op=load state=own threads=1", &machine);
	struct sm_access_run *a = run->state;
	struct sm_result res;

	fill(&a->cost, 0);
	fill(&a->from_miss, 0);
	run->threads[0]->total[SM_ACCOUNT_CLEAN].ops = 1000;
	run->progress.ticks[SM_ACCOUNT_CLEAN] = SM_NS_PER_MS;
	run->progress.phase = SM_PHASE_DONE;
	assert_int_equal(sm_run_collect(run, &res), 0);
	assert_int_equal(res.status, SM_STATUS_OK);
	assert_true(warns(&res, "quick"));
	assert_int_equal(res.access.cost_ps, SM_UNKNOWN);
	assert_int_equal(res.summary.per_op_ps, SM_UNKNOWN);
	sm_result_free(&res);
	sm_run_destroy(run);
}

static void no_two_lines_share_a_page_or_a_set(void **state)
{
	struct sm_run *run = create("workload=access lines=64", &machine);
	const struct sm_access_run *a = run->state;
	u64 in_page = 0, in_set = 0;
	u32 i;

	for (i = 0; i < 64; i++) {
		in_page |= 1ULL << a->order[i] / 4096;
		in_set |= 1ULL << a->order[i] / 64 % 64;
	}
	assert_int_equal(in_page & in_set, ~0ULL);
	sm_run_destroy(run);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_chain_does_its_op_to_every_line),
		cmocka_unit_test(a_chain_goes_by_the_values_that_it_finds),
		cmocka_unit_test(a_counter_of_25_mhz_gives_the_true_cost),
		cmocka_unit_test(a_state_that_was_not_made_gives_no_figure),
		cmocka_unit_test(a_state_that_was_not_checked_is_no_result),
		cmocka_unit_test(an_access_too_quick_to_time_gives_no_figure_and_no_failure),
		cmocka_unit_test(no_two_lines_share_a_page_or_a_set),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
