/* SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only */
/* What the workloads that run a lock have in common. */
#ifndef SPINMOD_LOCKING_H
#define SPINMOD_LOCKING_H

#include "core/engine/run.h"
#include "core/workload/loop.h"

/* Their sm_run.state. */
struct sm_locking {
	const struct sm_loops *loops;
	enum sm_shape shape; /* of the bare loop */
	bool queues; /* the lock is an LWLock, whose waiters queue */
	u32 returns_per_op; /* function returns in an uncontended operation */
	u32 nr_locks; /* the partitions, then the hot lock */
	struct sm_slot *arena;
	struct sm_slot *slots;
	char *packed; /* the locks, if stride has taken them out of their slots */

	u64 violations;
	u64 dead_ticks; /* how long no thread has acquired */
	u32 slow_in_a_row; /* slices in which most batches passed for gaps */
	u32 max_batch;
	u32 first_batch; /* short enough if every operation waits for every other thread */
	u32 safe_batch; /* that, or less if the lock is slower still; observed slices use it */
	u32 bare_batch; /* that or longer, by the speed of the last bare slice */
	u64 call_ns; /* the mean operation of that slice, if nothing else tells its length */
	struct sm_lock_tally totals[]; /* of each lock, for each account */
};

/* The operations that they share, as initializers for SM_WORKLOAD(). */
#define SM_LOCKING                                                                               \
	.locking = true, .probed = true, .reset = sm_locking_reset, .settle = sm_locking_settle, \
	.collect = sm_locking_collect, .say_title = sm_locking_say_title,                        \
	.say_answer = sm_locking_say_answer, .say_details = sm_locking_say_details

/* locking.c */
int sm_locking_check(struct sm_config *cfg, struct sm_error *err);
u64 sm_locking_bytes(const struct sm_config *cfg);
/* The locks and the threads' work; with @simple, not for the general loop.  NULL if memory ran out. */
struct sm_locking *sm_locking_create(struct sm_run *run, bool simple, u64 *random);
/* Make @pct percent of @t's acquisitions shared. */
void sm_locking_share(struct sm_thread *t, u32 pct);
void sm_locking_reset(struct sm_run *run);

/* locking_pace.c: how often the threads look at the clock, and what then counts as a gap. */
void sm_pace_init(struct sm_run *run);
void sm_pace_set(struct sm_run *run);
void sm_pace_fit(struct sm_run *run, u64 elapsed_ticks);

/* locking_result.c */
void sm_locking_settle(struct sm_run *run, u64 elapsed_ticks);
bool sm_locking_collect(struct sm_run *run, struct sm_result *res);

/* locking_text.c */
void sm_locking_say_title(struct sm_page *page);
void sm_locking_say_answer(struct sm_page *page);
void sm_locking_say_details(struct sm_page *page);

#endif
