/* SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only */
/*
 * Waiting for a lock.  A slow path has the shape of PostgreSQL's s_lock():
 *
 *	sm_wait_begin(t, lock);
 *	while (TAS_SPIN(lock))
 *		if (!sm_spin_delay(t, lock))
 *			return false;
 *	sm_wait_end(t);
 *	return true;
 *
 * When the slice ends, every wait is cut: its function returns false, and the
 * caller must leave at once, without the lock.  It may leave the lock in any
 * state that lets nobody else in, because locks are reset before each slice.
 */
#ifndef SPINMOD_WAIT_H
#define SPINMOD_WAIT_H

#include "core/engine/thread.h"

/* In observed slices, one slow path in this many is timed, for spin_fraction. */
#define SM_TIMED_WAITS 8
#define SM_MAX_EXP_DOUBLINGS 10

/* The rare parts of a turn, out of line.  Both return false to cut the wait. */
bool sm_wait_poll(struct sm_thread *t);
bool sm_wait_sleep(struct sm_thread *t);

static sm_inline void sm_wait_begin(struct sm_thread *t, void *lock)
{
	struct sm_wait *wait = &t->wait;

	wait->lock = lock;
	if (likely(!wait->resumes)) {
		wait->spins = 0;
		wait->sleep_us = 0;
		wait->hints = t->work.delay_count;
	}
	wait->resumes = false;
	wait->since_ticks = 0;
	if (t->work.spins_per_delay == SM_SPINS_PERLOCK)
		t->spins_per_delay = sm_load(&sm_slot_of(lock)->spins_per_delay);
	wait->limit = t->spins_per_delay;
	if (unlikely(t->observed) && !(t->now.contended % SM_TIMED_WAITS)) {
		wait->timed_spins = t->now.spins;
		wait->timed_ticks = sm_ticks_ordered();
	}
	t->now.contended++;
}

/* Book the time of the slow path, if it is being timed. */
static sm_inline void sm_wait_timed(struct sm_thread *t)
{
	struct sm_wait *wait = &t->wait;
	s64 ticks;

	if (likely(!wait->timed_ticks))
		return;
	ticks = (s64)(sm_ticks_ordered() - wait->timed_ticks - t->work.read_ticks);
	t->now.timed_ticks += ticks > 0 ? ticks : 0;
	t->now.timed_turns += 1 + t->now.spins - wait->timed_spins;
	wait->timed_ticks = 0;
}

#define SM_ISSUE_HINT(name, worst_ns, description) \
	if (delay == SM_DELAY_##name)              \
		sm_delay_##name(word);

/*
 * One turn.  It is inline, since under a return thunk a call would cost more
 * than the turn does.  Its branches go the same way for a whole run, and
 * nothing in it depends on the number of threads.
 */
static sm_inline bool sm_turn(struct sm_thread *t, const enum sm_delay delay, const void *word)
{
	struct sm_wait *wait = &t->wait;
	u32 hints = wait->hints;

	do {
		SM_ARCH_DELAYS(SM_ISSUE_HINT)
		sm_barrier();
		if (unlikely(!--t->until_poll) && !sm_wait_poll(t))
			return false;
	} while (unlikely(--hints));

	t->now.spins++;
	if (t->work.backoff == SM_BACKOFF_PG)
		return likely(++wait->spins < wait->limit) || sm_wait_sleep(t);
	if (t->work.backoff == SM_BACKOFF_EXP && wait->spins < SM_MAX_EXP_DOUBLINGS) {
		wait->spins++;
		wait->hints *= 2;
	}
	return true;
}

/*
 * Call once after each failed attempt: the delay hint, then the backoff.
 * @word is what the caller is watching, for hints that sleep on an address.
 */
static sm_inline bool sm_spin_delay(struct sm_thread *t, const void *word)
{
	return sm_turn(t, t->work.delay, word);
}

/* The same without the hint, for a lock that has issued a SPIN_DELAY of its own. */
static sm_inline bool sm_backoff(struct sm_thread *t)
{
	return sm_turn(t, SM_DELAY_none, NULL);
}

/* Call with the lock held.  Adapts spins_per_delay, as finish_spin_delay() does. */
static sm_inline void sm_wait_end(struct sm_thread *t)
{
	u32 limit = t->wait.limit;

	sm_wait_timed(t);
	if (t->work.backoff != SM_BACKOFF_PG || t->work.spins_per_delay < SM_SPINS_PERLOCK)
		return;
	if (t->wait.sleep_us && limit > SM_MIN_SPINS)
		limit--;
	else if (!t->wait.sleep_us && limit < SM_MAX_SPINS)
		limit = sm_min(limit + 100, SM_MAX_SPINS);
	t->spins_per_delay = limit;
	if (t->work.spins_per_delay == SM_SPINS_PERLOCK && limit != t->wait.limit)
		sm_store(&sm_slot_of(t->wait.lock)->spins_per_delay, limit);
}

/* Note a disturbance, and end the slice if its time is up.  False once it is over. */
bool sm_look(struct sm_thread *t);

/*
 * Call on each retry of a lock-free loop.  Such a loop needs no cutting, since
 * it ends when the others stop; but a thread that starves in one is not absent.
 */
static sm_inline void sm_retry(struct sm_thread *t)
{
	if (unlikely(!--t->until_poll))
		sm_look(t);
}

/*
 * For locks that sleep by themselves, within a wait.  Sleep no longer than
 * sm_slice_left_ns(), then call sm_woken(), which returns false to cut the wait.
 */
u64 sm_slice_left_ns(struct sm_thread *t);
bool sm_woken(struct sm_thread *t);

bool sm_idle_poll(struct sm_thread *t);

/* One turn of a wait that is not for a lock, and so is not counted as spinning. */
static sm_inline bool sm_idle(struct sm_thread *t)
{
	sm_relax();
	return likely(--t->until_poll) || sm_idle_poll(t);
}

/* Sleep what the last slice's end cut off a backoff.  False if that takes the whole slice. */
bool sm_sleep_owed(struct sm_thread *t);

/* Stall with the lock held.  False if the slice ended first. */
bool sm_stall(struct sm_thread *t);

#endif
