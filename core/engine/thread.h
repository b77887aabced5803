/* SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only */
/* The state that the measured loops touch: a thread's own, and the locks it works on. */
#ifndef SPINMOD_THREAD_H
#define SPINMOD_THREAD_H

#include "core/base/histogram.h"
#include "core/host.h"
#include "core/config/impl.h"

/* The room that a lock has.  Its first 40 bytes share a 64-byte line with data=same. */
#define SM_LOCK_BYTES 232
/* The room that a lock has in each thread, for a queue node. */
#define SM_NODE_BYTES 512

/* A list of threads.  A link is a thread's id plus one, so no race can make a wild pointer. */
struct sm_lw_queue {
	u16 head;
	u16 tail;
};

#define SM_OWNER_INSIDE 0x8000

/* One lock and the data that it protects. */
struct sm_slot {
	u32 counter; /* no slice is long enough to wrap it */
	u32 streak; /* acquisitions in a row by @owner */
	u16 owner; /* observed slices: the last exclusive holder's link, and SM_OWNER_INSIDE */
	u16 last; /* and the link of the last holder in any mode */
	u16 spins_per_delay; /* for spins_per_delay=perlock */

	/* The LWLock that this lock guards, in workload=lwlock. */
	struct sm_lw_queue waiters;
	u16 readers;
	bool exclusive;
	bool wakeup_pending; /* the inverse of PostgreSQL's releaseOK */

	u64 lock[SM_LOCK_BYTES / sizeof(u64)];

	u64 other sm_padded;
};

_Static_assert(sizeof(struct sm_slot) == SM_FULL_STRIDE, "the default stride is a slot");

static sm_inline struct sm_slot *sm_slot_of(void *lock)
{
	return (struct sm_slot *)((char *)lock - offsetof(struct sm_slot, lock));
}

/* Tallies hold nothing but u64 sums, and are added up as arrays. */
struct sm_lock_tally {
	u64 acquires;
	u64 acquire_spins;
	u64 release_spins;
	u64 samples;
	u64 acquire_ticks; /* these three are sums over the samples */
	u64 queued_ticks;
	u64 release_ticks;
};

struct sm_tally {
	u64 ops;
	u64 shared_ops;
	u64 contended;
	u64 spins;
	u64 sleeps;
	u64 sleep_us;
	u64 parks;
	u64 timed_ticks; /* in the slow paths that were timed, less their sleeps */
	u64 timed_turns; /* those slow paths, and their spins */
	u64 handoffs;
	u64 cut_writes; /* of operations that do not count, since the slice ended in their hold */
	u64 violations;
	u64 disorders; /* messages lost, reordered or damaged */
	u64 gaps;
	u64 lost_ticks;
	u64 irqs;
	u64 preemptions;
	u64 cpu_ns;
	u64 user_ns;
	u64 system_ns;
	u64 counter[SM_MAX_COUNTERS];
};

/* Where a slice's tally goes once the slice has been judged. */
enum sm_account {
	SM_ACCOUNT_CLEAN,
	SM_ACCOUNT_DISTURBED,
	SM_ACCOUNT_OBSERVED,
	SM_NR_ACCOUNTS,
};

/* A hold, think or stall.  A long one that the end of a slice cuts goes on where it was. */
struct sm_busy {
	u32 ns;
	u32 turns; /* at the CPU's present speed, or SM_BUSY_LONG; thinks have a table instead */
	u64 ticks;
	u64 done_ticks;
};

/* How fast a thread's CPU last did the work of core/engine/busy.h. */
struct sm_speed {
	u64 turn_ps;
	u64 best_turn_ps;
	u64 hold_start_ps; /* what a hold takes besides its turns, and so the shortest */
	u64 think_start_ps;
	bool drifted; /* it was another before the last slice */
};

/* Looks at the clock this much further apart than the work explains are a gap. */
#define SM_MIN_GAP_NS 50000
/* About the longest that a thread spins or keeps busy without a look. */
#define SM_POLL_NS 20000
#define SM_MAX_POLL_HINTS 128

/* The config as the loops want it.  Each thread has a copy, on its own node. */
struct sm_work {
	u32 batch; /* operations between two looks at the clock */
	u32 poll_hints; /* hints between two looks at the clock */
	u64 gap_ticks; /* looks further apart than this mean that the CPU was taken away */
	u64 hint_ticks; /* each hint between them can add this much */
	u64 poll_ticks;
	u64 turns_per_tick; /* times 2^32 */
	size_t product; /* of the last work: 0 */
	enum sm_data data;
	struct sm_busy hold;
	struct sm_busy think;
	struct sm_busy stall;
	u32 stall_every; /* 0: never */
	bool lingers; /* it stalls, or holds for longer than a handoff may take anyway */
	bool fenced; /* the lock does not go by the address that it is given */
	bool never_releases;
	bool passes_messages;
	bool checks; /* it has a critical section, which observed slices watch */
	bool may_sleep;
	bool crowded; /* threads share CPUs */
	bool spin_pretest;
	enum sm_delay delay;
	u32 delay_count;
	enum sm_backoff backoff;
	u64 spins_per_delay;

	/* The general loop's locks and their counters, which are the slots' unless packed. */
	char *locks;
	char *counters;
	u32 lock_stride;
	u32 counter_stride;

	u32 sample_mask; /* samples are this many operations apart, plus one, on average */
	u32 sample_shift; /* a sample is the time of 2^this things */
	u64 steps_per_tick; /* of the counter, times 2^32 */
	u64 read_ticks; /* the cost of sm_ticks_ordered() */
	u64 trace_ticks;
};

/* The wait in progress. */
struct sm_wait {
	void *lock; /* NULL in a wait that has no backoff to resume */
	u32 spins; /* since the last sleep */
	u32 limit; /* spins before the next sleep */
	u32 sleep_us; /* the next sleep; 0 before the first */
	u32 hints; /* in the next delay */
	bool resumes; /* the last slice cut it, and this operation takes it up again */
	u64 since_ticks; /* the first look at the clock in this wait, or 0 */
	u64 timed_ticks; /* if it is timed for spin_fraction, when it began; else 0 */
	u64 timed_spins; /* the thread's, at that moment */
};

#define SM_CHOICES 4000
#define SM_CHOICE_SHARED 0x8000
#define SM_MAX_SLOW 16

/* A sampled wait, kept until the slice is over and it can be traced. */
struct sm_slow {
	u64 wait_ticks;
	u64 end_ticks;
	u32 lock;
};

/* The end of a slice.  Every thread reads it, and it is written once. */
struct sm_stop {
	u32 raised;
	u32 status; /* an enum sm_status; anything but ok ends the whole run */
	u64 ticks;
} sm_padded;

struct sm_thread {
	/* These three, and @node, are for locks to read. */
	u32 id;
	int memory_node;
	bool shared; /* the mode of the acquisition in progress */

	bool observed;
	bool handoff; /* its last observed acquisition took the lock from another thread */
	bool worked; /* it got on with a long busy wait in this slice */
	bool cut; /* the slice ended in a wait */
	int cpu;
	struct sm_run *run;
	struct sm_stop *stop;
	struct sm_slot *slots;
	struct sm_work work;
	struct sm_wait wait;
	struct sm_tally now; /* this slice */
	struct sm_lock_tally *now_locks;
	struct sm_lock_tally *timed; /* the lock's, if the acquisition in progress is a sample */

	u64 from_ticks; /* the slice ends @length_ticks after this */
	u64 length_ticks;
	u64 polled_ticks;
	u64 busy_until_ticks; /* that, less a gap just before it */
	s64 late_ticks; /* how long after the slice's start this thread started */
	u64 cut_wait_ticks;
	u64 owed_sleep_ticks; /* what the end of the last slice cut off a sleep */
	u32 until_poll; /* hints until the next look at the clock */
	u32 next_batch; /* work.batch after that look */
	u32 spins_per_delay;
	u32 until_stall;
	u32 until_sample;
	u32 sample_phase;
	u32 next_choice;
	u64 random;
	u64 longest_streak;
	u64 longest_wait_ticks;
	u32 nr_slow;
	struct sm_slow slow[SM_MAX_SLOW];

	struct sm_speed speed;
	void *state; /* the workload's */
	struct sm_pair *pair;
	struct sm_host_counter *counter[SM_MAX_COUNTERS];
	int counter_error[SM_MAX_COUNTERS];
	struct sm_tally total[SM_NR_ACCOUNTS];

	/* Other threads write these two.  They are zeroed before every slice. */
	u64 node[SM_NODE_BYTES / sizeof(u64)] sm_padded;
	struct {
		u32 waiting;
		u16 next;
		bool shared;
	} lw sm_padded;

	/* Which lock, and in which mode, for each of the general loop's acquisitions. */
	u16 choices[SM_CHOICES] sm_padded;
	/* The think before each: as drawn, in parts of the mean, and as counted for this slice. */
	u16 think_draws[SM_CHOICES];
	u16 think_turns[SM_CHOICES];
	struct sm_hist hist[2]; /* by @handoff, in steps of the counter */
};

static sm_inline void *sm_lock_at(const struct sm_work *work, size_t index)
{
	return work->locks + index * work->lock_stride;
}

static sm_inline u32 *sm_counter_at(const struct sm_work *work, size_t index)
{
	return (u32 *)(work->counters + index * work->counter_stride);
}

static sm_inline bool sm_stopped(const struct sm_thread *t)
{
	return sm_load(&t->stop->raised) | sm_load(&t->stop->status);
}

/* Between two batches, look at the clock: note a disturbance.  False once the slice is over. */
bool sm_poll(struct sm_thread *t);

/* Add @ticks, the time of 2^work.sample_shift things, to the thread's histogram. */
void sm_sample_add(struct sm_thread *t, u64 ticks);
/* Record a sample of lock @index, and return the number of operations until the next. */
u32 sm_sample(struct sm_thread *t, u32 index, u64 began_ticks, u64 acquired_ticks);

#endif
