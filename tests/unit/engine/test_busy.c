// SPDX-License-Identifier: GPL-2.0-only
/* Holds and thinks: how they are drawn, and how they are counted out at a known speed. */
#include <math.h>

#include "core/engine/busy.h"
#include "tests/unit/play.h"

static const struct sm_speed speeds[] = {
	{ .turn_ps = 1100, .hold_start_ps = 6000, .think_start_ps = 9000 },
	{ .turn_ps = 5300, .hold_start_ps = 14000, .think_start_ps = 17000 },
};

static double mean_draw(const u16 *draws, u32 count)
{
	double sum = 0;
	u32 i;

	for (i = 0; i < count; i++)
		sum += draws[i];
	return sum / count / SM_MEAN_DRAW;
}

static void thinks_are_exponential_and_each_thread_has_its_own(void **state)
{
	struct sm_run *run = create("threads=2 think_ns=100", &machine);
	const u16 *draws = run->threads[0]->think_draws, *others = run->threads[1]->think_draws;
	double together = 0;
	u32 quarters, i;

	assert_true(fabs(mean_draw(draws, SM_CHOICES) - 1) < 0.001);
	for (quarters = 1; quarters < 24; quarters++) {
		double longer = 0;

		for (i = 0; i < SM_CHOICES; i++)
			longer += draws[i] > quarters * SM_MEAN_DRAW / 4;
		assert_true(fabs(longer / SM_CHOICES - exp(-0.25 * quarters)) < 0.001);
	}
	for (i = 0; i < SM_CHOICES; i++)
		together += (mean_draw(&draws[i], 1) - 1) * (mean_draw(&others[i], 1) - 1);
	assert_true(fabs(together / SM_CHOICES) < 0.06);
	/* A second holds only so many thinks of 10 ms.  Independent ones would be 30% off. */
	for (i = 0; i + 96 <= SM_CHOICES; i += 96)
		assert_true(fabs(mean_draw(&draws[i], 96) - 1) < 0.1);
	sm_run_destroy(run);
}

static void fixed_thinks_are_equal_in_the_same_loop(void **state)
{
	struct sm_run *fixed = create("think_ns=100 think_dist=fixed", &machine);
	struct sm_run *drawn = create("think_ns=100", &machine);
	u32 i;

	for (i = 0; i < SM_CHOICES; i++)
		assert_int_equal(fixed->threads[0]->think_draws[i], SM_MEAN_DRAW);
	assert_true(fixed->bare_loop == drawn->bare_loop);
	sm_run_destroy(fixed);
	sm_run_destroy(drawn);
}

static double mean_think_ns(const struct sm_thread *t)
{
	double ns = 0;
	u32 i;

	for (i = 0; i < SM_CHOICES; i++) {
		u64 ps = t->speed.think_start_ps + t->think_turns[i] * t->speed.turn_ps;

		if (t->think_turns[i] == SM_BUSY_LONG)
			ns += mean_draw(&t->think_draws[i], 1) * t->work.think.ns;
		else
			ns += (double)ps / 1000;
	}
	return ns / SM_CHOICES;
}

static void assert_counts(const struct sm_machine *on, const char *dist, u32 ns)
{
	struct sm_thread *t;
	struct sm_run *run;
	char text[100];
	size_t i;

	snprintf(text, sizeof(text), "threads=1 hold_ns=%u think_ns=%u think_dist=%s", ns, ns,
		 dist);
	run = create(text, on);
	t = run->threads[0];
	for (i = 0; i < ARRAY_SIZE(speeds); i++) {
		t->speed = speeds[i];
		sm_busy_count(t);
		assert_true(fabs(mean_think_ns(t) / ns - 1) < 0.01);
		if (ns > SM_POLL_NS)
			assert_int_equal(t->work.hold.turns, SM_BUSY_LONG);
		else
			assert_in_range(t->speed.hold_start_ps +
						t->work.hold.turns * t->speed.turn_ps,
					1000ULL * ns - 3000, 1000ULL * ns + 3000);
	}
	sm_run_destroy(run);
}

static void the_counts_follow_the_speed_and_not_the_counter(void **state)
{
	static const u32 times_ns[] = { 20, 80, 100, 115, 5000, 20000, 20001, 10000000 };
	struct sm_machine coarse = machine;
	size_t i;

	coarse.clock.hz = 25000000;
	for (i = 0; i < ARRAY_SIZE(times_ns); i++) {
		assert_counts(&machine, "exp", times_ns[i]);
		assert_counts(&coarse, "exp", times_ns[i]);
		assert_counts(&coarse, "fixed", times_ns[i]);
	}
}

static void long_work_ends_with_its_slice_and_keeps_its_place(void **state)
{
	struct sm_run *run = create("threads=1 hold_ns=10ms think_ns=10ms", &machine);
	struct sm_thread *t = run->threads[0];

	t->speed = speeds[0];
	t->think_draws[0] = SM_MEAN_DRAW;
	sm_busy_count(t);
	sm_schedule(run);
	run->stop.raised = 1;
	assert_false(sm_busy(t, &t->work.hold));
	assert_false(sm_think(t));
	assert_in_range(t->work.hold.done_ticks, 1, 2 * SM_POLL_NS);
	assert_in_range(t->work.think.done_ticks, 1, 2 * SM_POLL_NS);
	assert_int_equal(t->next_choice, 0);

	run->stop.raised = 0;
	t->length_ticks = ~0ULL;
	assert_true(sm_busy(t, &t->work.hold));
	assert_true(sm_think(t));
	assert_int_equal(t->work.hold.done_ticks | t->work.think.done_ticks, 0);
	assert_int_equal(t->next_choice, 1);
	assert_int_equal(t->work.product, 0);
	sm_run_destroy(run);
}

/* A product that is not 0 shows which addresses are made of it: one turn makes 16 into 65,536. */
static void assert_next_lock_depends_on_the_think(const char *config)
{
	enum {
		SLOTS = 65536 / sizeof(struct sm_slot)
	};
	static struct sm_slot slots[2 * SLOTS + 1];
	struct sm_run *run = create(config, &machine);
	struct sm_thread *t = run->threads[0];

	memset(slots, 0, sizeof(slots));
	sm_schedule(run);
	run->stop.raised = 1;
	t->slots = slots;
	t->work.locks = (char *)slots->lock;
	t->work.counters = (char *)&slots->counter;
	t->work.batch = 1;
	t->work.product = 16;
	t->think_turns[0] = 1;
	run->bare_loop(t);
	assert_int_equal(slots[0].counter, 0);
	assert_int_equal(slots[SLOTS].counter, 1);
	/* It is still held, since the release went by the product once more. */
	assert_int_equal(slots[SLOTS].lock[0], 1);
	sm_run_destroy(run);
}

static void an_acquisition_depends_on_the_think_before_it(void **state)
{
	assert_next_lock_depends_on_the_think("impl=tas threads=1 think_ns=100");
	assert_next_lock_depends_on_the_think("impl=tas threads=1 think_ns=100 fast_path=call");
	assert_next_lock_depends_on_the_think("impl=tas threads=1 think_ns=100 pick=own");
}

static void calibration_notices_another_speed(void **state)
{
	struct sm_run *run = create("threads=1 think_ns=1000", &machine);
	struct sm_thread *t = run->threads[0];

	sm_busy_calibrate(t);
	assert_false(t->speed.drifted);
	assert_true(fabs(mean_think_ns(t) / 1000 - 1) < 0.01);
	t->speed.best_turn_ps *= 100;
	sm_busy_calibrate(t);
	assert_true(t->speed.drifted);
	sm_run_destroy(run);
}

/* The second CPU changes its speed in one slice in @every. */
static void play_drifting(u32 every, struct sm_result *res)
{
	struct sm_run *run = create("threads=2 think_ns=100 duration_ms=100", &machine);
	u32 slice = 0;

	for (sm_schedule(run); run->slice.kind != SM_SLICE_NONE; sm_schedule(run)) {
		play_slice(run, (struct behaviour){ .ops = 1000 });
		if (run->slice.kind == SM_SLICE_BARE)
			run->threads[1]->speed.drifted = ++slice % every == 0;
	}
	assert_int_equal(sm_run_collect(run, res), 0);
	sm_run_destroy(run);
}

static void a_slice_in_which_the_speed_changed_is_dropped_or_owned_up_to(void **state)
{
	struct sm_result res;

	play_drifting(4, &res);
	assert_int_equal(res.summary.dropped_slices, 10);
	assert_false(warns(&res, "speed"));
	sm_result_free(&res);
	play_drifting(1, &res);
	assert_int_equal(res.summary.dropped_slices, 0);
	assert_true(warns(&res, "speed"));
	sm_result_free(&res);
}

static bool too_short(const char *config)
{
	const struct behaviour does = { .ops = 1000 };
	struct sm_run *run = create(config, &machine);
	struct sm_result res;
	bool warned;

	run->threads[0]->speed = speeds[1];
	play(run, &does, 1, &res);
	warned = warns(&res, "floor");
	sm_result_free(&res);
	return warned;
}

static void only_work_that_is_shorter_than_its_start_is_a_warning(void **state)
{
	assert_true(too_short("hold_ns=5 think_ns=100"));
	assert_true(too_short("think_ns=5"));
	assert_false(too_short("hold_ns=20 think_ns=20"));
	assert_false(too_short("hold_ns=0"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(thinks_are_exponential_and_each_thread_has_its_own),
		cmocka_unit_test(fixed_thinks_are_equal_in_the_same_loop),
		cmocka_unit_test(the_counts_follow_the_speed_and_not_the_counter),
		cmocka_unit_test(long_work_ends_with_its_slice_and_keeps_its_place),
		cmocka_unit_test(an_acquisition_depends_on_the_think_before_it),
		cmocka_unit_test(calibration_notices_another_speed),
		cmocka_unit_test(a_slice_in_which_the_speed_changed_is_dropped_or_owned_up_to),
		cmocka_unit_test(only_work_that_is_shorter_than_its_start_is_a_warning),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
