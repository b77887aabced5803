// SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only
/*
 * Fits the batch, the operations between two looks at the clock, to the speed
 * that a slice has shown.  Too long a batch passes for a gap, and overruns its
 * slice.  Too short a one makes the clock part of what is measured.
 */
#include "core/workload/locking.h"

#define MAX_BATCH 1024
#define MIN_FIRST_BATCH 8
/* How long a batch may keep its thread busy on purpose. */
#define BATCH_NS 10000
/* A lock can slow down this much from one slice to the next before it seems disturbed. */
#define BATCHES_IN_A_GAP 8
/* The part of a run without a warm-up that may go by before its batches are fitted. */
#define TRIAL_PART 64
/* Batches of calls last this part of the least gap, and may take this many times their mean. */
#define CALL_BATCH_PART 2
#define CALL_SLACK 4

/* An operation that is a call into a server may take nanoseconds, or seconds. */
static bool is_call(const struct sm_run *run)
{
#ifdef SM_IN_PROCESSES
	/* So may a patched lock.  With more threads, gap_ns() allows for their waits. */
	if (run->cfg.threads == 1)
		return true;
#endif
	return run->impl->flags & SM_LOCKLESS && run->impl->flags & SM_NO_EXCLUSION;
}

void sm_pace_init(struct sm_run *run)
{
	const struct sm_config *cfg = &run->cfg;
	struct sm_locking *locking = run->state;
	u64 threads = cfg->threads, busy_ns = cfg->hold_ns + cfg->think_ns;
	u32 hints = SM_POLL_NS / (sm_delays[cfg->delay].worst_ns + 1);
	struct sm_thread *t;
	u32 i;

	/* By the hint alone: a turn of the spin loop is the same with any number of threads. */
	sm_for_each_thread(t, run, i)
		t->work.poll_hints = sm_clamp(hints, 1, SM_MAX_POLL_HINTS);

	run->progress.floor_ticks = sm_run_ticks(run, 2 * busy_ns);
	busy_ns += cfg->stall_ns / cfg->stall_every;
	locking->max_batch = sm_clamp(BATCH_NS / (busy_ns + 1), 1, MAX_BATCH);
	locking->first_batch =
		sm_min(locking->max_batch, sm_max(MAX_BATCH / threads / threads, MIN_FIRST_BATCH));
	if (is_call(run))
		locking->first_batch = 1;
	locking->safe_batch = locking->first_batch;
	locking->bare_batch = locking->first_batch;
	if (!cfg->warmup_ns && locking->first_batch < locking->max_batch / 4)
		run->progress.trial_ticks =
			sm_run_ticks(run, sm_max(cfg->duration_ns / TRIAL_PART, SM_MIN_GAP_NS));
}

/* The most that a short batch could take, spins apart, with nothing disturbing it. */
static u64 slowest_batch_ns(const struct sm_run *run, u64 longest_busy_ns)
{
	const struct sm_locking *locking = run->state;
	const struct sm_config *cfg = &run->cfg;
	u64 transfer_ns = run->progress.slow_transfer_ns, batch = locking->first_batch;
	u64 op_ns = sm_min(cfg->hold_ns, longest_busy_ns) + sm_min(cfg->think_ns, longest_busy_ns) +
		    transfer_ns / 8 + (cfg->threads - 1) * transfer_ns;

	return batch * op_ns +
	       (batch / cfg->stall_every + 1) * sm_min(cfg->stall_ns, longest_busy_ns);
}

static u64 gap_ns(const struct sm_run *run)
{
	u32 flags = run->impl->flags;

	if (!(flags & (SM_HOST_WAITS | SM_OWN_SPINS)) || run->cfg.threads == 1)
		return SM_MIN_GAP_NS + slowest_batch_ns(run, SM_POLL_NS);
	/* A lock that sleeps where we cannot see it makes gaps of its own. */
	if (flags & SM_HOST_WAITS && flags & SM_SLEEPS)
		return 3600 * SM_NS_PER_S;
	/* One that spins there may wait out every other thread's batch, without a look. */
	return SM_MIN_GAP_NS + run->cfg.threads * slowest_batch_ns(run, SM_MAX_BUSY_NS) +
	       (flags & SM_OWN_SPINS ? SM_MAX_SPINS * sm_delays[run->cfg.delay].worst_ns : 0);
}

static u32 batch_of(const struct sm_run *run)
{
	const struct sm_locking *locking = run->state;

	return run->slice.kind == SM_SLICE_OBSERVED ? locking->safe_batch : locking->bare_batch;
}

void sm_pace_set(struct sm_run *run)
{
	const struct sm_locking *locking = run->state;
	const struct sm_config *cfg = &run->cfg;
	u64 queue_ns = (cfg->threads - 1) * run->progress.slow_transfer_ns / 2;
	u64 hint_ticks = sm_run_ticks(run, sm_delays[cfg->delay].worst_ns + queue_ns) + 1;
	u64 calls_ns = CALL_SLACK * locking->call_ns * batch_of(run);
	u64 gap_ticks = sm_run_ticks(run, gap_ns(run) + calls_ns);
	struct sm_thread *t;
	u32 i;

	sm_for_each_thread(t, run, i) {
		t->work.gap_ticks = gap_ticks;
		t->work.hint_ticks = hint_ticks;
		t->next_batch = batch_of(run);
		/* Only the first operation takes a cut wait up again, and sm_poll() sees to that. */
		t->work.batch = t->wait.resumes ? 1 : t->next_batch;
	}
}

/*
 * A disturbance hits few of a slice's batches.  If most pass for gaps, and do
 * so again, the operations are just slower than was thought possible, as under
 * lockdep.  Shorter batches let real gaps stand out, and end slices on time.
 */
static void shorten(struct sm_run *run)
{
	const struct sm_work *work = &run->threads[0]->work;
	struct sm_locking *locking = run->state;
	u64 ops = 0, gaps = 0, lost_ticks = 0, batch;
	struct sm_thread *t;
	u32 i;

	sm_for_each_thread(t, run, i) {
		ops += t->now.ops;
		gaps += t->now.gaps;
		lost_ticks += t->now.lost_ticks;
	}
	if (work->crowded || !ops || 2 * gaps * batch_of(run) <= ops) {
		locking->slow_in_a_row = 0;
		return;
	}
	if (++locking->slow_in_a_row < 2)
		return;
	/* A quarter of a gap leaves room for batches that are slower than the mean. */
	batch = batch_of(run) * work->gap_ticks / (4 * lost_ticks / gaps + 1);
	locking->safe_batch = sm_clamp(batch, 1, locking->safe_batch);
	locking->bare_batch = locking->safe_batch;
}

/*
 * Without preemption a gap costs the slice, so the slowest thread decides.
 * With it, the slowest may just have been asleep, and the mean CPU does.
 */
static u64 ops_to_go_by(const struct sm_run *run)
{
	u64 total = 0, fewest = ~0ULL;
	struct sm_thread *t;
	u32 i;

	sm_for_each_thread(t, run, i) {
		total += t->now.ops;
		fewest = sm_min(fewest, t->now.ops);
	}
	if (!run->threads[0]->work.may_sleep)
		return fewest;
	return total / sm_max(sm_min(run->cfg.threads, run->cfg.cpus.count), 1);
}

void sm_pace_fit(struct sm_run *run, u64 elapsed_ticks)
{
	u64 batch_ns = (SM_MIN_GAP_NS + slowest_batch_ns(run, SM_POLL_NS)) / BATCHES_IN_A_GAP;
	struct sm_locking *locking = run->state;
	u64 batch;

	shorten(run);
	if (run->slice.kind == SM_SLICE_OBSERVED)
		return;
	if (is_call(run)) {
		locking->call_ns = sm_ticks_to_ns(&run->machine->clock, elapsed_ticks) /
				   sm_max(ops_to_go_by(run), 1);
		batch_ns = SM_MIN_GAP_NS / CALL_BATCH_PART;
	}
	/* The safe batch allows for a transfer to every thread in every operation, which is rare. */
	batch = sm_muldiv(ops_to_go_by(run), sm_run_ticks(run, batch_ns), elapsed_ticks);
	locking->bare_batch = sm_clamp(batch, locking->safe_batch, locking->max_batch);
}
