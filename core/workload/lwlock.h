/* SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only */
/*
 * workload=lwlock: PostgreSQL's LWLock as it was before 9.5, over any lock as
 * its guard.  Readers overtake queued writers, and a woken waiter tries again:
 * the lock is never handed over.
 */
#ifndef SPINMOD_LWLOCK_H
#define SPINMOD_LWLOCK_H

#include "core/workload/loop.h"

/* The queue's functions need its guard held. */
void sm_lw_enqueue(struct sm_lw_queue *queue, struct sm_thread *t);
/* Take off one writer, or the leading run of readers, as a list for sm_lw_wake(). */
u16 sm_lw_detach(struct sm_lw_queue *queue, struct sm_thread *t);

/* The thread that @link, which is not 0, stands for. */
struct sm_thread *sm_lw_waiter(struct sm_thread *t, u16 link);

/*
 * Wait to be woken, after sm_lw_enqueue(): asleep if the context allows it,
 * and otherwise spinning on the thread's own flag.  False if the wait was cut.
 */
bool sm_lw_park(struct sm_thread *t, void *lock);
void sm_lw_wake(struct sm_thread *t, u16 first);

static sm_inline bool sm_lw_acquire(void *lock, struct sm_thread *t, sm_acquire_fn *take_guard,
				    sm_release_fn *drop_guard)
{
	struct sm_slot *slot = sm_slot_of(lock);
	bool woken = false;

	for (;; woken = true) {
		if (!take_guard(lock, t))
			return false;
		if (woken)
			slot->wakeup_pending = false;
		if (!slot->exclusive && (t->shared || !slot->readers))
			break;
		sm_lw_enqueue(&slot->waiters, t);
		drop_guard(lock, t);
		if (!sm_lw_park(t, lock))
			return false;
	}
	if (t->shared)
		slot->readers++;
	else
		slot->exclusive = true;
	drop_guard(lock, t);
	return true;
}

static sm_inline void sm_lw_release(void *lock, struct sm_thread *t, sm_acquire_fn *take_guard,
				    sm_release_fn *drop_guard)
{
	struct sm_slot *slot = sm_slot_of(lock);
	u16 first = 0;

	if (!take_guard(lock, t))
		return;
	if (t->shared)
		slot->readers--;
	else
		slot->exclusive = false;
	if (slot->waiters.head && !slot->exclusive && !slot->readers && !slot->wakeup_pending) {
		first = sm_lw_detach(&slot->waiters, t);
		slot->wakeup_pending = true;
	}
	drop_guard(lock, t);
	if (first)
		sm_lw_wake(t, first);
}

/* For a lock that is an LWLock itself, and whose waits are never cut: its bare loops. */

static sm_inline bool sm_end_lw_batch(struct sm_thread *t, u32 shared_ops)
{
	t->now.ops += t->work.batch;
	t->now.shared_ops += shared_ops;
	t->now_locks->acquires += t->work.batch;
	return sm_poll(t);
}

static sm_inline void sm_loop_reading(struct sm_thread *t, sm_acquire_fn *exclusive,
				      sm_acquire_fn *shared, sm_release_fn *release,
				      const enum sm_data data)
{
	struct sm_slot *slot = t->slots;

	do {
		u32 left = t->work.batch;

		do {
			shared(slot->lock, t);
			sm_touch_shared(slot, &slot->counter, data);
			release(slot->lock, t);
		} while (likely(--left));
	} while (sm_end_lw_batch(t, t->work.batch));
}

static sm_inline void sm_loop_mixed(struct sm_thread *t, sm_acquire_fn *exclusive,
				    sm_acquire_fn *shared, sm_release_fn *release,
				    const enum sm_data data)
{
	struct sm_slot *slot = t->slots;
	u32 next = t->next_choice, writes;

	do {
		u32 left = t->work.batch;

		writes = 0;
		do {
			if (t->choices[next] & SM_CHOICE_SHARED) {
				shared(slot->lock, t);
				sm_touch_shared(slot, &slot->counter, data);
			} else {
				exclusive(slot->lock, t);
				sm_touch(slot, &slot->counter, data);
				writes++;
			}
			release(slot->lock, t);
			if (unlikely(++next == SM_CHOICES))
				next = 0;
		} while (likely(--left));
	} while (sm_end_lw_batch(t, t->work.batch - writes));
	t->next_choice = next;
}

#endif
