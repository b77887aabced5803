// SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only
/*
 * An LWLock's queue of waiters.  A guard that does not exclude can tie it in a
 * loop, so no walk takes more steps than there are threads.
 */
#include "core/workload/locking.h"
#include "core/workload/lwlock.h"
#include "core/engine/run.h"

struct sm_thread *sm_lw_waiter(struct sm_thread *t, u16 link)
{
	return t->run->threads[link - 1];
}

void sm_lw_enqueue(struct sm_lw_queue *queue, struct sm_thread *t)
{
	u16 tail = sm_load(&queue->tail);

	t->lw.shared = t->shared;
	t->lw.next = 0;
	sm_store(&t->lw.waiting, 1);
	if (queue->head && tail)
		sm_lw_waiter(t, tail)->lw.next = t->id + 1;
	else
		queue->head = t->id + 1;
	queue->tail = t->id + 1;
}

u16 sm_lw_detach(struct sm_lw_queue *queue, struct sm_thread *t)
{
	u16 first = sm_load(&queue->head), next = 0;
	struct sm_thread *last;
	u32 steps;

	if (!first)
		return 0;
	last = sm_lw_waiter(t, first);
	for (steps = t->run->cfg.threads; steps; steps--) {
		next = sm_load(&last->lw.next);
		if (!next || !last->lw.shared || !sm_lw_waiter(t, next)->lw.shared)
			break;
		last = sm_lw_waiter(t, next);
	}
	queue->head = next;
	last->lw.next = 0;
	return first;
}

void sm_lw_wake(struct sm_thread *t, u16 first)
{
	u32 steps;

	for (steps = t->run->cfg.threads; first && steps; steps--) {
		struct sm_thread *waiter = sm_lw_waiter(t, first);

		first = sm_load(&waiter->lw.next);
		/* Pairs with sm_lw_park(): the waiter may reuse its link once it sees this. */
		sm_store_release(&waiter->lw.waiting, 0);
		if (t->work.may_sleep)
			sm_host_wake(&waiter->lw.waiting);
	}
}

static bool park_once(struct sm_thread *t)
{
	u64 left_ns;

	if (!t->work.may_sleep)
		return sm_idle(t) || sm_woken(t);
	left_ns = sm_slice_left_ns(t);
	if (!left_ns)
		return false;
	sm_host_wait(&t->lw.waiting, 1, left_ns);
	return sm_woken(t);
}

bool sm_lw_park(struct sm_thread *t, void *lock)
{
	u64 began = sm_ticks();
	bool continues = true;

	t->now.parks++;
	t->wait.lock = NULL;
	t->wait.since_ticks = began;
	/* Pairs with sm_lw_wake(). */
	while (continues && sm_load_acquire(&t->lw.waiting))
		continues = park_once(t);
	if (t->timed)
		t->timed->queued_ticks += sm_ticks() - began;
	return continues;
}

static int check(struct sm_config *cfg, struct sm_error *err)
{
	const struct sm_impl *impl = cfg->impl;

	if (impl->flags & SM_LOCKLESS)
		return sm_fail(err,
			       "workload=lwlock: %s is no lock; allowed with it: pound or ring",
			       impl->name);
	if (impl->flags & SM_NO_EXCLUSION && cfg->threads > 1)
		return sm_fail(
			err, "impl=%s: cannot guard an LWLock's queue; allowed with it: threads=1",
			impl->name);
	if (!(impl->flags & SM_SHARES) && cfg->stride != SM_FULL_STRIDE)
		return sm_fail(
			err,
			"stride=%llu: an LWLock that %s guards cannot be packed; allowed: %d, or impl=lwlock-atomic",
			cfg->stride, impl->name, SM_FULL_STRIDE);
	return sm_locking_check(cfg, err);
}

/* The lock's own bare loop for this config, or NULL. */
static sm_loop_fn *own_bare_loop(const struct sm_loops *loops, const struct sm_config *cfg)
{
	if (!sm_config_is_simple(cfg) || sm_config_busy_ns(cfg))
		return NULL;
	if (cfg->shared_pct == 100 && loops->reading[cfg->data])
		return loops->reading[cfg->data];
	return loops->mixed[cfg->data];
}

static bool create(struct sm_run *run, u64 *random)
{
	struct sm_locking *locking = sm_locking_create(run, false, random);
	struct sm_thread *t;
	u32 i;

	if (!locking)
		return false;
	if (!(run->impl->flags & SM_SHARES))
		run->bare_loop = run->observed_loop = locking->loops->lwlock;
	else
		run->bare_loop = own_bare_loop(locking->loops, &run->cfg) ?: run->bare_loop;
	locking->queues = true;
	locking->returns_per_op = 2;
	sm_for_each_thread(t, run, i)
		sm_locking_share(t, run->cfg.shared_pct);
	return true;
}

SM_WORKLOAD(lwlock, 30, .description = "an LWLock, shared or exclusive, with the lock as its guard",
	    SM_LOCKING, .params = SM_PARAM_BIT(SHARED_PCT), .check = check,
	    .bytes = sm_locking_bytes, .create = create);
