// SPDX-License-Identifier: GPL-2.0-only
/* Where a run's locks lie, which code takes them, and what is checked after each slice. */
#include "core/workload/locking.h"
#include "tests/unit/play.h"

static void even_a_short_run_on_a_dead_lock_is_stuck(void **state)
{
	const struct behaviour dead = { .cut = true }, untried = { .ops = 0 };
	struct sm_result res;

	play(create("threads=2 duration_ms=1", &machine), &dead, 1, &res);
	assert_int_equal(res.status, SM_STATUS_STUCK);
	sm_result_free(&res);
	play(create("threads=2 duration_ms=2s", &machine), &untried, 1, &res);
	assert_int_equal(res.status, SM_STATUS_NO_OVERLAP);
	sm_result_free(&res);
}

static void one_lost_update_is_a_violation(void **state)
{
	struct sm_run *run = create("threads=1", &machine);

	sm_schedule(run);
	play_slice(run, (struct behaviour){ .ops = 1000 });
	slots_of(run)->counter--;
	sm_schedule(run);
	assert_int_equal(run->stop.status, SM_STATUS_VIOLATION);
	sm_run_destroy(run);
}

/* The second thread sleeps through the first @absences observed slices.  Returns their number. */
static u32 play_absent(u32 absences, struct sm_result *res)
{
	struct sm_run *run = create("threads=2 duration_ms=1", &machine);
	u32 observed = 0;

	for (sm_schedule(run); run->slice.kind != SM_SLICE_NONE; sm_schedule(run)) {
		play_slice(run, (struct behaviour){ .ops = 1000 });
		if (run->slice.kind == SM_SLICE_OBSERVED && observed++ < absences) {
			run->threads[1]->now.ops = 0;
			slots_of(run)->counter -= 1000;
		}
	}
	assert_int_equal(sm_run_collect(run, res), 0);
	sm_run_destroy(run);
	return observed;
}

static void a_run_goes_on_until_it_has_checked_exclusion_or_says_that_it_has_not(void **state)
{
	struct sm_result res;
	u32 absences;

	for (absences = 0; absences < 4; absences++) {
		assert_int_equal(play_absent(absences, &res), absences + 1);
		assert_int_equal(res.summary.violations, 0);
		assert_false(warns(&res, "unchecked"));
		sm_result_free(&res);
	}
	assert_in_range(play_absent(1000, &res), 4, 10);
	assert_int_equal(res.summary.violations, SM_UNKNOWN);
	assert_true(warns(&res, "unchecked"));
	sm_result_free(&res);
}

static long place_of(const struct sm_run *run)
{
	const struct sm_locking *locking = run->state;

	return locking->slots - locking->arena;
}

static void the_seed_picks_the_line(void **state)
{
	u64 places = 0;
	char text[32];
	u32 seed;

	for (seed = 0; seed < 16; seed++) {
		struct sm_run *first, *second;

		snprintf(text, sizeof(text), "threads=1 seed=%u", seed);
		first = create(text, &machine);
		second = create(text, &machine);
		assert_int_equal(place_of(first), place_of(second));
		places |= 1ULL << place_of(first);
		sm_run_destroy(first);
		sm_run_destroy(second);
	}
	assert_true(__builtin_popcountll(places) > 8);
}

static void a_call_is_added_only_on_request_and_not_to_the_general_loop(void **state)
{
	const struct sm_loops *loops = sm_impl_placed(sm_impl_find("mcs"), 1)->loops[0][0];
	const struct {
		const char *config;
		sm_loop_fn *loop;
		u64 ignored;
	} cases[] = {
		{ "impl=mcs data=read", loops->bare[SM_DATA_READ], 0 },
		{ "impl=mcs data=read fast_path=call", loops->calling[SM_DATA_READ], 0 },
		{ "impl=mcs hold_ns=50", loops->working, 0 },
		{ "impl=mcs think_ns=50 fast_path=call", loops->working_calling, 0 },
		{ "impl=mcs stall_ns=50 fast_path=call", loops->general, SM_PARAM_BIT(FAST_PATH) },
		{ "impl=mcs hot_pct=50 fast_path=call", loops->general, SM_PARAM_BIT(FAST_PATH) },
	};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(cases); i++) {
		struct sm_run *run = create(cases[i].config, &machine);

		assert_true(run->bare_loop == cases[i].loop);
		assert_int_equal(run->cfg.ignored, cases[i].ignored);
		sm_run_destroy(run);
	}
}

static void a_count_that_is_one_off_is_a_violation(void **state)
{
	static const char *const configs[] = { "impl=fetch-add", "impl=cas-loop",
					       "impl=per-thread" };
	size_t i;
	u64 off;

	for (i = 0; i < ARRAY_SIZE(configs); i++) {
		for (off = 0; off < 2; off++) {
			struct sm_run *run = create(configs[i], &machine);

			reach(run, SM_SLICE_BARE, (struct behaviour){ 0 });
			play_slice(run, (struct behaviour){ .ops = 1000 });
			*(run->impl->count ? slots_of(run)->lock : run->threads[1]->node) =
				2000 - off;
			sm_schedule(run);
			assert_int_equal(run->stop.status,
					 off ? SM_STATUS_VIOLATION : SM_STATUS_OK);
			sm_run_destroy(run);
		}
	}
}

static void stride_packs_locks_and_each_thread_keeps_to_its_own(void **state)
{
	struct sm_run *run = create("impl=tas width=4 threads=4 pick=own stride=8", &machine);
	const struct sm_work *work = &run->threads[0]->work;
	struct sm_thread *t;
	u32 i, k;

	assert_int_equal(run->cfg.locks, 4);
	assert_int_equal((uintptr_t)sm_lock_at(work, 0) % 256, 0);
	sm_for_each_thread(t, run, i) {
		assert_ptr_equal(sm_lock_at(work, i), work->locks + 8UL * i);
		assert_ptr_equal(sm_counter_at(work, i), work->locks + 8UL * i + 4);
		for (k = 0; k < SM_CHOICES; k++)
			assert_int_equal(t->choices[k], i);
	}
	sm_run_destroy(run);
}

/* 100 slow paths of 4 spins in each thread's 2 ms, and a turn was timed at 1 us. */
static void spin_fraction_is_the_bare_turns_at_their_timed_cost(void **state)
{
	struct sm_run *run = create("threads=2 duration_ms=100", &machine);
	struct sm_result res;
	struct sm_thread *t;
	u32 i;

	for (sm_schedule(run); run->slice.kind != SM_SLICE_NONE; sm_schedule(run)) {
		bool observed = run->slice.kind == SM_SLICE_OBSERVED;

		play_slice(run, (struct behaviour){ .ops = 1000 });
		sm_for_each_thread(t, run, i) {
			t->now.cpu_ns = run->slice.length_ticks;
			t->now.contended = observed ? 900 : 100;
			t->now.spins = 4 * t->now.contended;
			t->now.timed_turns = observed ? 50 : 0;
			t->now.timed_ticks = 1000 * t->now.timed_turns;
		}
	}
	assert_int_equal(sm_run_collect(run, &res), 0);
	assert_int_equal(res.summary.spin_fraction_ppm, 250000);
	sm_result_free(&res);
	sm_run_destroy(run);
}

static void slow_returns_are_a_warning_only_where_there_are_returns(void **state)
{
	const struct behaviour fast = { .ops = 200000 };
	struct sm_machine thunks = machine;
	struct sm_result res;

	thunks.clock.return_ps = 4000;
	thunks.clock.slow_returns = true;
	play(create("threads=1 fast_path=call", &thunks), &fast, 1, &res);
	assert_non_null(strstr(sm_fact(&res, SM_WARNING, "returns"), "40.0%"));
	assert_int_equal(res.clock.return_ps, 4000);
	sm_result_free(&res);
	play(create("threads=1", &thunks), &fast, 1, &res);
	assert_false(warns(&res, "returns"));
	sm_result_free(&res);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(even_a_short_run_on_a_dead_lock_is_stuck),
		cmocka_unit_test(one_lost_update_is_a_violation),
		cmocka_unit_test(
			a_run_goes_on_until_it_has_checked_exclusion_or_says_that_it_has_not),
		cmocka_unit_test(the_seed_picks_the_line),
		cmocka_unit_test(a_call_is_added_only_on_request_and_not_to_the_general_loop),
		cmocka_unit_test(a_count_that_is_one_off_is_a_violation),
		cmocka_unit_test(stride_packs_locks_and_each_thread_keeps_to_its_own),
		cmocka_unit_test(spin_fraction_is_the_bare_turns_at_their_timed_cost),
		cmocka_unit_test(slow_returns_are_a_warning_only_where_there_are_returns),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
