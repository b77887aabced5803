// SPDX-License-Identifier: GPL-2.0-only
/* How often threads look at the clock, and what they then take for a gap. */
#include "core/workload/locking.h"
#include "tests/unit/play.h"

static u32 batch_after(const char *config, const struct behaviour *slices, size_t count)
{
	struct sm_run *run = create(config, &machine);
	u32 batch;

	sm_run_saw_transfer(run, 50000);
	reach(run, SM_SLICE_BARE, (struct behaviour){ 0 });
	run->slice.length_ticks = run->slice.limit_ticks;
	for (; count--; sm_schedule(run))
		play_slice(run, *slices++);
	batch = run->threads[0]->work.batch;
	sm_run_destroy(run);
	return batch;
}

static void a_slow_lock_gets_shorter_batches_but_a_disturbed_one_does_not(void **state)
{
	/* Operations of 1 us, in batches of 1,024 that are each taken for a gap. */
	const struct behaviour slow = { .ops = 2048, .gaps = 2, .lost_ticks = 2048000 };
	const struct behaviour robbed = { .ops = 20480, .gaps = 2, .lost_ticks = 1800000 };

	assert_in_range(batch_after("threads=1", (struct behaviour[]){ slow, slow }, 2), 25, 32);
	assert_int_equal(batch_after("threads=1", (struct behaviour[]){ slow, robbed, slow }, 3),
			 1024);
	assert_int_equal(
		batch_after("threads=1", (struct behaviour[]){ robbed, robbed, robbed }, 3), 1024);
}

static void a_fast_lock_gets_longer_batches_for_as_long_as_it_is_fast(void **state)
{
	/* In slices of 2 ms, each thread's operations take 2 ns, 100 ns and 2 us. */
	const struct behaviour fast = { .ops = 1000000 }, fair = { .ops = 20000 };
	const struct behaviour slow = { .ops = 1000 };

	assert_int_equal(batch_after("threads=4", NULL, 0), 64);
	assert_int_equal(batch_after("threads=4", &fast, 1), 1024);
	/* An eighth of a gap, which is about 130 us here. */
	assert_in_range(batch_after("threads=4", &fair, 1), 155, 170);
	assert_int_equal(batch_after("threads=4", (struct behaviour[]){ fast, slow }, 2), 64);
	/* Holds and stalls keep their bound, whatever a slice seems to show. */
	assert_int_equal(batch_after("threads=4 hold_ns=99", &fast, 1), 100);
	assert_int_equal(batch_after("threads=4 stall_ns=100000 stall_every=1", &fast, 1), 1);
}

static void a_slow_call_is_not_taken_for_a_gap(void **state)
{
	struct sm_run *run = create("threads=1 impl=empty", &machine);
	const struct sm_work *work = &run->threads[0]->work;
	struct sm_impl call = *run->impl;

	call.flags |= SM_LOCKLESS;
	run->impl = &call;
	sm_pace_init(run);
	sm_pace_set(run);
	assert_int_equal(work->batch, 1);

	/* In a slice of 2 ms, calls take 5 us, and then 500 us. */
	run->slice.kind = SM_SLICE_BARE;
	run->threads[0]->now.ops = 400;
	sm_pace_fit(run, 2000000);
	sm_pace_set(run);
	assert_int_equal(work->batch, 5);
	assert_in_range(work->gap_ticks, 100000, 200000);
	run->threads[0]->now.ops = 4;
	sm_pace_fit(run, 2000000);
	sm_pace_set(run);
	assert_int_equal(work->batch, 1);
	assert_in_range(work->gap_ticks, 2000000, 2100000);
	sm_run_destroy(run);
}

static u32 batch_with_an_idle_thread(const char *config, enum sm_slice_kind kind)
{
	const struct behaviour fast = { .ops = 1000000 };
	struct sm_run *run = create(config, &machine);
	u32 batch;

	reach(run, SM_SLICE_BARE, fast);
	play_slice(run, fast);
	run->threads[1]->now.ops = 0;
	slots_of(run)->counter -= fast.ops;
	reach(run, kind, fast);
	batch = run->threads[3]->work.batch;
	sm_run_destroy(run);
	return batch;
}

static void batches_stay_short_for_a_starved_thread_and_when_observed(void **state)
{
	const char *sleeper = "threads=4 context=preempt slice_us=2000";

	assert_int_equal(batch_with_an_idle_thread("threads=4 context=noirq", SM_SLICE_BARE), 64);
	assert_int_equal(batch_with_an_idle_thread(sleeper, SM_SLICE_BARE), 1024);
	assert_int_equal(batch_with_an_idle_thread(sleeper, SM_SLICE_OBSERVED), 64);
}

static u32 hints_between_looks(const char *config)
{
	struct sm_run *run = create(config, &machine);
	u32 hints;

	reach(run, SM_SLICE_BARE, (struct behaviour){ 0 });
	hints = run->threads[0]->work.poll_hints;
	sm_run_destroy(run);
	return hints;
}

static void a_waiter_reads_the_clock_as_seldom_among_384_threads_as_among_2(void **state)
{
	assert_true(hints_between_looks("threads=2") >= 100);
	assert_int_equal(hints_between_looks("threads=384"), hints_between_looks("threads=2"));
	assert_int_equal(hints_between_looks("threads=384 delay=none"),
			 hints_between_looks("threads=2 delay=none"));
}

static void many_threads_without_a_warm_up_soon_get_their_batches(void **state)
{
	struct sm_run *run = create("threads=16 context=preempt duration_ms=10", &machine);

	reach(run, SM_SLICE_BARE, (struct behaviour){ 0 });
	assert_true(run->slice.length_ticks <= 10 * SM_NS_PER_MS / 32);
	play_slice(run, (struct behaviour){ .ops = run->slice.length_ticks / 2 });
	sm_schedule(run);
	assert_int_equal(run->threads[0]->work.batch, 1024);
	assert_true(run->slice.length_ticks > 7 * SM_NS_PER_MS);
	sm_run_destroy(run);
}

/* Whether what a thread does between two looks, at @transfer_ns a transfer, passes for a gap. */
static void assert_no_gap(const struct sm_run *run, u64 transfer_ns)
{
	const struct sm_thread *t = run->threads[0];
	u64 transfers = run->workload->locking ? t->work.batch : 2 * t->pair->trips + 6;

	assert_true(transfers * transfer_ns < t->work.gap_ticks);
}

static void a_slow_pair_is_not_taken_for_a_disturbed_one(void **state)
{
	static const char *const configs[] = { "threads=2", "workload=pingpong" };
	size_t i;

	for (i = 0; i < ARRAY_SIZE(configs); i++) {
		struct sm_run *run = create(configs[i], &machine);

		/* Before it has been measured, and after. */
		reach(run, SM_SLICE_BARE, (struct behaviour){ 0 });
		assert_no_gap(run, 1500);
		sm_run_saw_transfer(run, 1500 * 1000ULL);
		run->workload->reset(run);
		assert_no_gap(run, 2 * 1500ULL);
		sm_run_destroy(run);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_slow_lock_gets_shorter_batches_but_a_disturbed_one_does_not),
		cmocka_unit_test(a_fast_lock_gets_longer_batches_for_as_long_as_it_is_fast),
		cmocka_unit_test(batches_stay_short_for_a_starved_thread_and_when_observed),
		cmocka_unit_test(a_waiter_reads_the_clock_as_seldom_among_384_threads_as_among_2),
		cmocka_unit_test(many_threads_without_a_warm_up_soon_get_their_batches),
		cmocka_unit_test(a_slow_call_is_not_taken_for_a_gap),
		cmocka_unit_test(a_slow_pair_is_not_taken_for_a_disturbed_one),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
