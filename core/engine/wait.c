// SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only
/* Spinning, backing off and sleeping, always with an eye on the end of the slice. */
#include "core/engine/busy.h"
#include "core/engine/run.h"
#include "core/engine/wait.h"

/* PostgreSQL's sleeps start at 1 ms, and start again there once they pass a second. */
#define MIN_SLEEP_US 1000
#define MAX_SLEEP_US 1000000

static bool slice_continues(struct sm_thread *t, u64 now)
{
	t->polled_ticks = now;
	t->until_poll = t->work.poll_hints;
	if (sm_stopped(t))
		return false;
	/* Unsigned, so that a counter that jumps back ends the slice too. */
	if (now - t->from_ticks < t->length_ticks)
		return true;
	if (sm_change(&t->stop->raised, 0, 1))
		t->stop->ticks = now;
	return false;
}

/* The thread was off its CPU from its last look until @now. */
static void was_away(struct sm_thread *t, u64 now)
{
	if (t->wait.timed_ticks)
		t->wait.timed_ticks += sm_min(now - t->polled_ticks, now - t->wait.timed_ticks);
}

/* The most that the work since the last look can explain. */
static u64 allowed_ticks(const struct sm_thread *t)
{
	return t->work.gap_ticks + (t->work.poll_hints - t->until_poll) * t->work.hint_ticks;
}

static bool look(struct sm_thread *t)
{
	u64 now = sm_ticks();
	s64 gap = (s64)(now - t->polled_ticks);

	if (likely(gap <= (s64)allowed_ticks(t))) {
		t->busy_until_ticks = now;
	} else {
		t->now.gaps++;
		t->now.lost_ticks += gap;
		was_away(t, now);
	}
	return slice_continues(t, now);
}

bool sm_look(struct sm_thread *t)
{
	if (t->work.may_sleep)
		sm_host_cond_resched();
	return look(t);
}

bool sm_poll(struct sm_thread *t)
{
	t->work.batch = t->next_batch;
	t->wait.resumes = false;
	t->wait.timed_ticks = 0;
	return sm_look(t);
}

/*
 * Time the wait in progress by the looks at the clock that it takes anyway.
 * This sees every long wait, sampled or not, and adds nothing to a short one.
 */
static bool wait_continues(struct sm_thread *t, bool continues)
{
	struct sm_wait *wait = &t->wait;
	s64 waited;

	if (!wait->since_ticks)
		wait->since_ticks = t->polled_ticks;
	waited = (s64)(t->polled_ticks - wait->since_ticks);
	if (waited > (s64)t->longest_wait_ticks)
		t->longest_wait_ticks = waited;
	if (!continues) {
		sm_wait_timed(t);
		t->cut = true;
		t->cut_wait_ticks = waited > 0 ? waited : 0;
	}
	return continues;
}

bool sm_wait_poll(struct sm_thread *t)
{
	return wait_continues(t, sm_look(t));
}

u64 sm_slice_left_ns(struct sm_thread *t)
{
	u64 used;

	if (!sm_wait_poll(t))
		return 0;
	used = t->polled_ticks - t->from_ticks;
	return sm_ticks_to_ns(&t->run->machine->clock, t->length_ticks - used) + 1;
}

bool sm_woken(struct sm_thread *t)
{
	u64 now = sm_ticks();

	/* The time asleep was given away, not taken: it is no gap. */
	was_away(t, now);
	return wait_continues(t, slice_continues(t, now));
}

bool sm_sleep_owed(struct sm_thread *t)
{
	u64 left_ns = sm_slice_left_ns(t), began = t->polled_ticks;
	u64 owed_ns = sm_ticks_to_ns(&t->run->machine->clock, t->owed_sleep_ticks);
	bool continues;

	if (!left_ns)
		return false;
	sm_host_sleep(sm_min(owed_ns, left_ns));
	continues = sm_woken(t);
	if (continues)
		t->owed_sleep_ticks = 0;
	else
		t->owed_sleep_ticks -= sm_min(t->owed_sleep_ticks, t->polled_ticks - began);
	return continues;
}

/* Without preemption a thread cannot sleep, so it only counts the sleep and spins on. */
bool sm_wait_sleep(struct sm_thread *t)
{
	struct sm_wait *wait = &t->wait;
	u64 sleep_us = sm_max(wait->sleep_us, MIN_SLEEP_US);
	u64 next_us = sleep_us + (sleep_us * (sm_random(&t->random) >> 32) >> 32);

	wait->spins = 0;
	wait->sleep_us = next_us > MAX_SLEEP_US ? MIN_SLEEP_US : next_us;
	t->now.sleeps++;
	if (!t->work.may_sleep)
		return true;
	t->now.sleep_us += sleep_us;
	t->owed_sleep_ticks = sm_ns_to_ticks(&t->run->machine->clock, sleep_us * SM_NS_PER_US);
	return sm_sleep_owed(t);
}

bool sm_idle_poll(struct sm_thread *t)
{
	if (!t->work.crowded)
		return sm_look(t);
	sm_host_yield();
	return slice_continues(t, sm_ticks());
}

/*
 * The same work in parts, with the clock to say when there has been enough.
 * Time off the CPU does not count, or any number of threads could think at
 * once on one CPU.  A holder never offers the CPU to the scheduler.
 */
bool sm_busy_long(struct sm_thread *t, struct sm_busy *busy, u32 draw, bool holding)
{
	u64 ticks = busy->ticks * draw / SM_MEAN_DRAW, began = sm_ticks_ordered();
	bool continues = true;

	t->worked = true;
	while (continues) {
		u64 part = sm_min(ticks - busy->done_ticks, t->work.poll_ticks / 2), took;

		sm_work_turns(&t->work, part * t->work.turns_per_tick >> 32);
		sm_arch_serialize();
		if (!holding && t->work.may_sleep)
			sm_host_cond_resched();
		continues = look(t);
		took = t->polled_ticks - began;
		busy->done_ticks += took < part + t->work.poll_ticks ? took : part;
		if (busy->done_ticks >= ticks) {
			busy->done_ticks = 0;
			return true;
		}
		began = t->polled_ticks;
	}
	return false;
}

bool sm_stall(struct sm_thread *t)
{
	if (t->work.never_releases) {
		t->wait.lock = NULL;
		t->wait.since_ticks = 0;
		while (sm_wait_poll(t))
			sm_relax();
	} else if (sm_busy(t, &t->work.stall)) {
		t->until_stall = t->work.stall_every;
		return true;
	}
	t->until_stall = 1;
	return false;
}
