/* SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only */
/*
 * The measured loops.  These are templates: core/lock.h stamps them out for
 * each lock, with its acquire and release inlined and every const argument
 * folded away.
 */
#ifndef SPINMOD_LOOP_H
#define SPINMOD_LOOP_H

#include "core/workload/ring.h"
#include "core/engine/busy.h"
#include "core/engine/wait.h"

/* Returns false, without the lock, if the wait was cut. */
typedef bool sm_acquire_fn(void *lock, struct sm_thread *t);
typedef void sm_release_fn(void *lock, struct sm_thread *t);

static sm_inline void sm_touch(struct sm_slot *slot, u32 *counter, const enum sm_data data)
{
	if (likely(data == SM_DATA_SAME))
		sm_store(counter, sm_load(counter) + 1);
	else if (data == SM_DATA_READ)
		(void)sm_load(&slot->other);
	else if (data == SM_DATA_OTHER)
		sm_store(&slot->other, sm_load(&slot->other) + 1);
}

/* A reader reads what a writer would have written. */
static sm_inline void sm_touch_shared(struct sm_slot *slot, const u32 *counter,
				      const enum sm_data data)
{
	if (data == SM_DATA_SAME)
		(void)sm_load(counter);
	else if (data != SM_DATA_NONE)
		(void)sm_load(&slot->other);
}

/* Acquire, touch, release, and nothing else: all that a plain config asks for. */
static sm_inline void sm_loop_bare(struct sm_thread *t, sm_acquire_fn *acquire,
				   sm_release_fn *release, const enum sm_data data)
{
	struct sm_slot *slot = t->slots;

	do {
		u32 left = t->work.batch;

		do {
			if (unlikely(!acquire(slot->lock, t))) {
				t->now.ops += t->work.batch - left;
				return;
			}
			sm_touch(slot, &slot->counter, data);
			release(slot->lock, t);
		} while (likely(--left));
		t->now.ops += t->work.batch;
	} while (sm_poll(t));
}

/* For fast_path=call, which hands this to the bare loop as an acquire that needs no release. */
static sm_inline bool sm_whole_operation(void *lock, struct sm_thread *t, sm_acquire_fn *acquire,
					 sm_release_fn *release, const enum sm_data data)
{
	struct sm_slot *slot = container_of(lock, struct sm_slot, lock);

	if (unlikely(!acquire(lock, t)))
		return false;
	sm_touch(slot, &slot->counter, data);
	release(lock, t);
	return true;
}

static sm_inline void sm_no_release(void *lock, struct sm_thread *t)
{
}

/* Readers count: the line comes from one of them as it does from a writer. */
static sm_inline bool sm_is_handoff(const struct sm_thread *t, const struct sm_slot *slot)
{
	u32 last = sm_load(&slot->last);

	return last && last != t->id + 1;
}

/*
 * Observed slices check exclusion twice over.  A holder signs the slot and
 * looks for another's signature on the way in and out; and it increments the
 * counter in two steps, so that a lost update shows when the slice is settled.
 */
static sm_inline u32 sm_check_in(struct sm_thread *t, struct sm_slot *slot, const u32 *counter,
				 const bool shared)
{
	u32 count = sm_load(counter), owner = sm_load(&slot->owner), streak;

	if (unlikely(owner & SM_OWNER_INSIDE))
		t->now.violations++;
	t->handoff = sm_is_handoff(t, slot);
	if (sm_load(&slot->last) != t->id + 1)
		sm_store(&slot->last, t->id + 1);
	if (shared)
		return count;
	sm_store(&slot->owner, (t->id + 1) | SM_OWNER_INSIDE);
	t->now.handoffs += owner && owner != t->id + 1;
	streak = owner == t->id + 1 ? sm_load(&slot->streak) + 1 : 1;
	sm_store(&slot->streak, streak);
	if (streak > t->longest_streak)
		t->longest_streak = streak;
	return count;
}

static sm_inline void sm_check_out(struct sm_thread *t, struct sm_slot *slot, u32 *counter,
				   const bool shared, u32 count)
{
	u32 owner = sm_load(&slot->owner);

	if (shared) {
		if (unlikely(owner & SM_OWNER_INSIDE || sm_load(counter) != count))
			t->now.violations++;
		return;
	}
	if (unlikely(owner != ((t->id + 1) | SM_OWNER_INSIDE)))
		t->now.violations++;
	sm_store(counter, count + 1);
	sm_store(&slot->owner, t->id + 1);
}

/* What a loop can do.  Each costs more than the one before, even when it has nothing to do. */
enum sm_shape {
	SM_SIMPLE, /* acquire, touch, release */
	SM_WORKING, /* hold and think too */
	SM_GENERAL, /* stalls, partitions, modes and the ring too */
};

/* False if the slice ended in the hold. */
static sm_inline bool sm_critical_section(struct sm_thread *t, struct sm_slot *slot, u32 *counter,
					  const bool holds, const bool checked, const bool shared)
{
	const enum sm_data data = t->work.data;
	bool finished = true;
	u32 count = 0;

	if (checked)
		count = sm_check_in(t, slot, counter, shared);
	if (shared)
		sm_touch_shared(slot, counter, data);
	else if (!checked || data != SM_DATA_SAME) /* the check's increment is that write */
		sm_touch(slot, counter, data);
	if (holds && t->work.hold.ns)
		finished = sm_busy(t, &t->work.hold);
	if (checked)
		sm_check_out(t, slot, counter, shared, count);
	if (unlikely(!finished))
		t->now.cut_writes += !shared;
	return finished;
}

/* One operation on lock @choice, with whatever the config adds.  False ends the slice. */
static sm_inline bool sm_operate(struct sm_thread *t, sm_acquire_fn *acquire,
				 sm_release_fn *release, const enum sm_shape shape,
				 const bool observed, const u32 choice)
{
	const bool works = shape >= SM_WORKING, general = shape == SM_GENERAL;
	const size_t index = choice & ~SM_CHOICE_SHARED;
	const bool shared = choice & SM_CHOICE_SHARED;
	const bool timed = observed && unlikely(!--t->until_sample);
	struct sm_lock_tally *tally = &t->now_locks[index];
	/* No line that another thread writes may be sent for until the think is over. */
	struct sm_slot *slot = works ? sm_after_work(t, &t->slots[index]) : &t->slots[index];
	u64 spins = t->now.spins, began = 0, acquired = 0, releasing = 0;
	u32 *counter = &slot->counter;
	void *lock = slot->lock;
	bool done;

	if (general) {
		lock = sm_after_work(t, sm_lock_at(&t->work, index));
		counter = sm_after_work(t, sm_counter_at(&t->work, index));
		t->shared = shared;
		t->timed = timed ? tally : NULL;
	}
	if (timed)
		began = sm_ticks_ordered();
	done = acquire(lock, works ? sm_after_work(t, t) : t);
	if (timed)
		acquired = sm_ticks_ordered();
	if (general)
		tally->acquire_spins += t->now.spins - spins;
	if (unlikely(!done)) {
		t->handoff = true; /* it was waiting for another thread */
		goto out;
	}

	/* A queue that cannot be cut short must not hold the lock once for each waiter. */
	if (works && unlikely(t->work.lingers) &&
	    (unlikely(sm_stopped(t)) ||
	     (general && t->work.stall_every && unlikely(!--t->until_stall) && !sm_stall(t)))) {
		t->handoff = sm_is_handoff(t, slot);
		done = false;
		if (t->work.never_releases)
			goto out;
	} else {
		done = sm_critical_section(t, slot, counter, works, observed && t->work.checks,
					   shared);
	}

	spins = t->now.spins;
	if (general && timed)
		releasing = sm_ticks_ordered();
	release(works ? sm_after_work(t, lock) : lock, works ? sm_after_work(t, t) : t);
	if (shape != SM_WORKING)
		t->now.ops += done;
	if (works && unlikely(t->now.spins != spins))
		t->now_locks[index].release_spins += t->now.spins - spins;
	if (general) {
		if (timed)
			tally->release_ticks += sm_ticks_ordered() - releasing;
		tally->acquires += done;
		t->now.shared_ops += shared && done;
	}
out:
	/* A wait that was cut is a sample too: leaving it out would hide starvation. */
	if (timed)
		t->until_sample = sm_sample(t, index, began, acquired);
	return done;
}

/* The bare loop with samples, owner tracking and the exclusion check. */
static sm_inline void sm_loop_observed(struct sm_thread *t, sm_acquire_fn *acquire,
				       sm_release_fn *release)
{
	do {
		u32 left = t->work.batch;

		do {
			if (!sm_operate(t, acquire, release, SM_SIMPLE, true, 0))
				return;
		} while (likely(--left));
	} while (sm_poll(t));
}

/*
 * The bare loop with holds and thinks.  @operate is the lock's sm_operate(),
 * inline or not.  An atomic waits for every store before it, so operations
 * are counted by the batch.
 */
static sm_inline void sm_loop_working(struct sm_thread *t, bool (*operate)(struct sm_thread *t))
{
	do {
		u32 left = t->work.batch;

		do {
			if (unlikely((t->work.think.ns && !sm_think(t)) || !operate(t))) {
				t->now.ops += t->work.batch - left;
				return;
			}
		} while (likely(--left));
		t->now.ops += t->work.batch;
	} while (sm_poll(t));
}

/* Everything else, bare or observed. */
static sm_inline void sm_loop_general(struct sm_thread *t, sm_acquire_fn *acquire,
				      sm_release_fn *release)
{
	do {
		u32 left = t->work.batch;

		do {
			u32 choice = t->choices[t->next_choice];

			if (!sm_think(t))
				return;
			if (t->work.passes_messages && !sm_ring_ready(sm_after_work(t, t)))
				return;
			if (!sm_operate(t, acquire, release, SM_GENERAL, t->observed, choice))
				return;
			if (t->work.passes_messages)
				sm_ring_pass(t);
		} while (likely(--left));
	} while (sm_poll(t));
}

#endif
