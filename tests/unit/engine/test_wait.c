// SPDX-License-Identifier: GPL-2.0-only
/* Spinning and backing off. */
#include "core/engine/wait.h"
#include "tests/unit/play.h"

static void spins_per_delay_adapts_as_in_postgresql(void **state)
{
	struct sm_run *run = create("threads=1 delay=none", &machine);
	struct sm_thread *t = run->threads[0];
	u32 spin, wait;

	t->length_ticks = ~0ULL;
	t->until_poll = 1;
	sm_wait_begin(t, slots_of(run)->lock);
	sm_wait_end(t);
	assert_int_equal(t->spins_per_delay, 200);

	sm_wait_begin(t, slots_of(run)->lock);
	for (spin = 1; spin <= 400; spin++) {
		assert_true(sm_spin_delay(t, slots_of(run)->lock));
		assert_int_equal(t->now.sleeps, spin / 200);
	}
	assert_in_range(t->wait.sleep_us, 1000, 4000);
	assert_int_equal(t->now.sleep_us, 0);
	sm_wait_end(t);
	assert_int_equal(t->spins_per_delay, 199);

	for (wait = 0; wait < 20; wait++) {
		sm_wait_begin(t, slots_of(run)->lock);
		sm_wait_end(t);
	}
	assert_int_equal(t->spins_per_delay, SM_MAX_SPINS);
	sm_run_destroy(run);
}

/* End a slice in thread 0's wait, after it has slept @sleeps times, and start the next. */
static void cut_a_wait(struct sm_run *run, u32 sleeps)
{
	struct sm_thread *t = run->threads[0];

	t->length_ticks = ~0ULL;
	t->until_poll = 1;
	sm_wait_begin(t, slots_of(run)->lock);
	while (t->now.sleeps < sleeps)
		assert_true(sm_spin_delay(t, slots_of(run)->lock));
	run->stop.raised = 1;
	assert_false(sm_wait_poll(t));
	play_slice(run, (struct behaviour){ .ops = 1000, .cut = true });
	sm_schedule(run);
}

static void a_cut_wait_goes_on_where_it_was(void **state)
{
	struct sm_run *run = create("threads=1 delay=none", &machine);
	struct sm_thread *t = run->threads[0];
	u32 sleep_us;

	sm_schedule(run);
	cut_a_wait(run, 8);
	sleep_us = t->wait.sleep_us;
	assert_true(sleep_us > 2000);
	assert_int_equal(t->work.batch, 1);
	sm_wait_begin(t, slots_of(run)->lock);
	assert_int_equal(t->wait.sleep_us, sleep_us);
	sm_wait_end(t);

	/* The wait after that is a new one; and so is any, if the first operation met no holder. */
	sm_wait_begin(t, slots_of(run)->lock);
	assert_int_equal(t->wait.sleep_us, 0);
	cut_a_wait(run, 8);
	assert_true(sm_poll(t));
	sm_wait_begin(t, slots_of(run)->lock);
	assert_int_equal(t->wait.sleep_us, 0);
	assert_true(t->work.batch > 1);
	sm_run_destroy(run);
}

static void a_thread_that_retries_still_looks_at_the_clock(void **state)
{
	struct sm_run *run = create("impl=cas-loop threads=1", &machine);
	struct sm_thread *t = run->threads[0];
	u32 i;

	sm_schedule(run);
	t->until_poll = t->work.poll_hints;
	for (i = 0; i < t->work.poll_hints; i++)
		sm_retry(t);
	assert_int_not_equal(t->polled_ticks, 0);
	sm_run_destroy(run);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(spins_per_delay_adapts_as_in_postgresql),
		cmocka_unit_test(a_cut_wait_goes_on_where_it_was),
		cmocka_unit_test(a_thread_that_retries_still_looks_at_the_clock),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
