// SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only
/* Judges the slice that has just ended: whether it counts, where, and whether the run can go on. */
#include "core/engine/run.h"

/* A slice is disturbed once one thread has lost this fraction of it. */
#define DISTURBED_PART 32
/* Counters this far apart are not in step. */
#define SKEW_NS 2000

static bool takes_part(const struct sm_run *run, const struct sm_thread *t)
{
	return run->slice.kind != SM_SLICE_PROBE || t->pair;
}

/*
 * From the gate to the stop, and on to the end of the last operation counted.
 * A thread that was cut, or kept off its CPU, does not stretch it further.
 */
static u64 elapsed_ticks(const struct sm_run *run)
{
	s64 stopped = (s64)(run->stop.ticks - run->gate.opened_ticks);
	const struct sm_thread *t;
	u64 tail = 0;
	u32 i;

	sm_for_each_thread(t, run, i) {
		s64 after = (s64)(t->busy_until_ticks - run->stop.ticks);

		if (!t->cut && after > 0)
			tail = sm_max(tail, after);
	}
	return stopped > 0 ? stopped + tail : 1;
}

static bool skewed(const struct sm_run *run)
{
	s64 skew = (s64)sm_run_ticks(run, SKEW_NS);
	const struct sm_thread *t;
	u32 i;

	sm_for_each_thread(t, run, i)
		if (takes_part(run, t) && t->late_ticks < -skew)
			return true;
	return false;
}

/*
 * While one thread is away the others run uncontended, several times faster.
 * In a lock run with context=preempt that is part of what is being measured,
 * so there only a late start disturbs a slice.  So does a change of a CPU's
 * speed, for which the holds and thinks were not counted.
 */
static bool disturbed(struct sm_run *run, u64 elapsed)
{
	bool gaps_matter = run->cfg.context != SM_CONTEXT_PREEMPT || !run->workload->locking;
	struct sm_thread *t;
	bool drifted = false;
	u64 worst = 0;
	u32 i;

	sm_for_each_thread(t, run, i) {
		u64 late = t->late_ticks > 0 ? t->late_ticks : 0;

		t->now.lost_ticks = sm_min(t->now.lost_ticks + late, elapsed);
		worst = sm_max(worst, gaps_matter ? t->now.lost_ticks : late);
		drifted |= t->speed.drifted;
	}
	if (sm_run_crowded(run))
		return false;
	if (drifted && run->slice.kind == SM_SLICE_BARE)
		run->progress.drifted_ticks += elapsed;
	return drifted || worst > elapsed / DISTURBED_PART;
}

/*
 * The host counts CPU time from before the gate until a thread has left, which
 * in a crowd can be far longer than the slice.  Only so much fits inside it.
 */
static void trim_cpu_time(struct sm_run *run, u64 elapsed)
{
	u64 elapsed_ns = sm_ticks_to_ns(&run->machine->clock, elapsed);
	u32 cpus = run->cfg.cpus.count, first, i;

	for (first = 0; first < cpus; first++) {
		u64 used_ns = 0;

		for (i = first; i < run->cfg.threads; i += cpus)
			used_ns += run->threads[i]->now.cpu_ns;
		for (i = first; used_ns > elapsed_ns && i < run->cfg.threads; i += cpus) {
			struct sm_tally *now = &run->threads[i]->now;

			now->cpu_ns = sm_muldiv(now->cpu_ns, elapsed_ns, used_ns);
		}
	}
}

static void book(struct sm_run *run, enum sm_account account, u64 elapsed)
{
	struct sm_thread *t;
	u32 i;

	trim_cpu_time(run, elapsed);
	run->progress.ticks[account] += elapsed;
	run->progress.slices[account]++;
	sm_for_each_thread(t, run, i)
		sm_add_words(&t->total[account], &t->now, sizeof(t->now));
}

void sm_settle(struct sm_run *run)
{
	struct sm_progress *progress = &run->progress;
	enum sm_slice_kind kind = run->slice.kind;
	bool skew = run->gate.state == SM_GATE_OPEN && skewed(run);
	u64 elapsed;

	progress->skewed |= skew;
	if (run->gate.state != SM_GATE_OPEN || skew) {
		progress->missed++;
		progress->missed_in_a_row++;
		progress->missed_ns += sm_host_ns() - progress->planned_ns;
		return;
	}
	if (kind == SM_SLICE_PROBE)
		return;
	progress->missed_in_a_row = 0;
	elapsed = elapsed_ticks(run);
	progress->trial_ticks = 0;
	run->slice.account = disturbed(run, elapsed) ? SM_ACCOUNT_DISTURBED : SM_ACCOUNT_CLEAN;
	if (kind != SM_SLICE_BARE)
		run->slice.account = kind == SM_SLICE_WARMUP ? SM_NR_ACCOUNTS : SM_ACCOUNT_OBSERVED;
	if (run->workload->settle)
		run->workload->settle(run, elapsed);
	if (kind == SM_SLICE_WARMUP)
		progress->warm_ticks += elapsed;
	else
		book(run, run->slice.account, elapsed);
}
