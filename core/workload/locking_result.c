// SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only
/* Checks a lock after each slice, and at the end says how it was waited for. */
#include "core/workload/locking.h"

#define STUCK_NS SM_NS_PER_S
/* With fewer turns of each thread in a slice, its end decides who gets one. */
#define FEW_TURNS 4
/* How much longer than was asked a hold or think may be without a word. */
#define FLOOR_SLACK_PS 3000

static bool counts_itself(const struct sm_impl *impl)
{
	return impl->count || (impl->flags & (SM_LOCKLESS | SM_NO_EXCLUSION)) == SM_LOCKLESS;
}

/* How far the lock's own count is from the operations that were made. */
static u64 miscount(const struct sm_run *run)
{
	const struct sm_locking *locking = run->state;
	const struct sm_impl *impl = run->impl;
	const struct sm_thread *t;
	u64 count = 0, ops = 0;
	u32 i;

	for (i = 0; impl->count && i < locking->nr_locks; i++)
		count += impl->count(sm_lock_at(&run->threads[0]->work, i));
	sm_for_each_thread(t, run, i) {
		ops += t->now.ops;
		count += impl->flags & SM_LOCKLESS ? t->node[0] : 0;
	}
	return sm_distance(count, ops);
}

/* Every exclusive operation added one to a counter, unless two overlapped. */
static u64 count_overlaps(const struct sm_run *run)
{
	const struct sm_work *work = &run->threads[0]->work;
	const struct sm_locking *locking = run->state;
	u64 overlaps = 0, writes = 0, counter = 0, other = 0;
	const struct sm_thread *t;
	u32 i;

	sm_for_each_thread(t, run, i) {
		overlaps += t->now.violations;
		writes += t->now.ops - t->now.shared_ops + t->now.cut_writes;
	}
	for (i = 0; i < locking->nr_locks; i++) {
		counter += *sm_counter_at(work, i);
		other += locking->slots[i].other;
	}
	if (work->data == SM_DATA_SAME || run->slice.kind == SM_SLICE_OBSERVED)
		overlaps += sm_distance(counter, writes);
	if (work->data == SM_DATA_OTHER)
		overlaps += sm_distance(other, writes);
	return overlaps;
}

static void check_counts(struct sm_run *run)
{
	struct sm_locking *locking = run->state;
	u64 lost = counts_itself(run->impl) ? miscount(run) : 0;
	const struct sm_thread *t;
	u32 i;

	if (lost)
		sm_run_stop(run, SM_STATUS_VIOLATION,
			    "the counter's final value is not the number of additions made");
	locking->violations += lost;
	sm_for_each_thread(t, run, i)
		locking->violations += t->now.disorders;
	if (!(run->impl->flags & (SM_NO_EXCLUSION | SM_LOCKLESS)))
		locking->violations += count_overlaps(run);
	if (locking->violations)
		sm_run_stop(
			run, SM_STATUS_VIOLATION,
			run->threads[0]->work.passes_messages ?
				"two threads held the lock at once, or a message was lost or reordered" :
				"two threads held the lock at once");
}

/* Locks are reset for each slice, so a dead one shows as slice after slice that ends in waits. */
static bool dead(const struct sm_run *run, u64 elapsed_ticks)
{
	const struct sm_thread *t;
	bool waited = false;
	u32 i;

	sm_for_each_thread(t, run, i) {
		if ((t->now.ops || t->worked) &&
		    !(t->cut && t->cut_wait_ticks >= elapsed_ticks / 2))
			return false;
		waited |= t->cut;
	}
	/* In a crowd, a short slice can be over before anybody has tried the lock. */
	return waited;
}

/* No check can fail unless one thread got in, and another tried to in the same slice. */
static void note_evidence(struct sm_run *run)
{
	const struct sm_thread *t;
	u32 entered = 0, tried = 0, i;

	sm_for_each_thread(t, run, i) {
		entered += t->now.ops > 0;
		tried += t->now.ops || t->now.cut_writes || t->now.contended || t->now.parks;
	}
	if (entered && run->slice.kind == SM_SLICE_BARE)
		run->progress.lacks_bare = false;
	if (entered && run->slice.kind == SM_SLICE_OBSERVED && tried >= sm_min(run->cfg.threads, 2))
		run->progress.lacks_observed = false;
}

static bool unchecked(const struct sm_run *run)
{
	const struct sm_locking *locking = run->state;

	return run->progress.lacks_observed && run->cfg.threads > 1 && !locking->violations &&
	       !(run->impl->flags & (SM_NO_EXCLUSION | SM_LOCKLESS));
}

static struct sm_lock_tally *totals_of(struct sm_locking *locking, enum sm_account account)
{
	return &locking->totals[(size_t)account * locking->nr_locks];
}

void sm_locking_settle(struct sm_run *run, u64 elapsed_ticks)
{
	struct sm_locking *locking = run->state;
	struct sm_thread *t;
	u32 i;

	check_counts(run);
	note_evidence(run);
	locking->dead_ticks = dead(run, elapsed_ticks) ? locking->dead_ticks + elapsed_ticks : 0;
	if (locking->dead_ticks >= sm_run_ticks(run, STUCK_NS))
		sm_run_stop(run, SM_STATUS_STUCK, "no thread acquired the lock for a second");
	/* A short run must not end as ok on a lock that is about to be found stuck. */
	run->progress.in_doubt = locking->dead_ticks;
	sm_pace_fit(run, elapsed_ticks);

	if (run->slice.kind == SM_SLICE_WARMUP)
		return;
	sm_for_each_thread(t, run, i) {
		/* Only the general loop keeps these itself. */
		if (locking->shape != SM_GENERAL) {
			t->now_locks->acquires = t->now.ops;
			t->now_locks->acquire_spins = t->now.spins - t->now_locks->release_spins;
		}
		sm_add_words(totals_of(locking, run->slice.account), t->now_locks,
			     locking->nr_locks * sizeof(*t->now_locks));
	}
}

/* @value, unless the lock's waits are out of our sight. */
static u64 of_waits(const struct sm_run *run, u64 value)
{
	return run->impl->flags & SM_HOST_WAITS ? SM_UNKNOWN : value;
}

static u64 of_spins(const struct sm_run *run, u64 value)
{
	return run->impl->flags & SM_OWN_SPINS ? SM_UNKNOWN : of_waits(run, value);
}

/* @value, unless nothing orders the owners. */
static u64 of_owners(const struct sm_run *run, u64 value)
{
	u32 flags = run->impl->flags;

	if (flags & SM_LOCKLESS || (flags & SM_NO_EXCLUSION && run->cfg.threads > 1))
		return SM_UNKNOWN;
	return run->progress.slices[SM_ACCOUNT_OBSERVED] ? value : SM_UNKNOWN;
}

static void collect_thread(const struct sm_run *run, const struct sm_thread *t,
			   struct sm_result *res)
{
	struct sm_thread_row *row = (struct sm_thread_row *)res->threads.rows + t->id;
	bool adapts = t->work.backoff == SM_BACKOFF_PG || run->impl->flags & SM_OWN_SPINS;
	struct sm_summary *sum = &res->summary;
	struct sm_tally bare;

	sm_run_tally(run, t, sm_bare_accounts(run), &bare);
	row->spins = of_spins(run, bare.spins);
	row->sleeps = of_waits(run, bare.sleeps);
	if (adapts && t->spins_per_delay)
		row->spins_per_delay = of_waits(run, t->spins_per_delay);
	row->longest_wait_ns =
		of_waits(run, sm_ticks_to_ns(&run->machine->clock, t->longest_wait_ticks));
	row->longest_streak = of_owners(run, t->longest_streak);
	sum->longest_wait_ns = sm_max(sum->longest_wait_ns, row->longest_wait_ns);
	sum->longest_streak = sm_max(sum->longest_streak, row->longest_streak);
}

static u64 mean_ps(const struct sm_run *run, u64 ticks, u64 samples)
{
	if (!samples)
		return SM_UNKNOWN;
	return sm_ticks_to_ps(&run->machine->clock, sm_muldiv(ticks, 1024, samples)) / 1024;
}

static void collect_lock(const struct sm_run *run, u32 id, struct sm_result *res)
{
	struct sm_lock_row *row = sm_result_add_row(res, SM_SECTION_LOCK);
	struct sm_locking *locking = run->state;
	const struct sm_lock_tally *observed = &totals_of(locking, SM_ACCOUNT_OBSERVED)[id];
	struct sm_lock_tally bare = { 0 };
	u32 account;

	if (!row)
		return;
	for (account = 0; account < SM_NR_ACCOUNTS; account++)
		if (sm_bare_accounts(run) & 1U << account)
			sm_add_words(&bare, &totals_of(locking, account)[id], sizeof(bare));
	row->id = id;
	row->hot = id == run->cfg.locks;
	row->acquires = bare.acquires;
	row->spins = of_spins(run, bare.acquire_spins + bare.release_spins);
	row->samples = observed->samples;
	row->acquire_ps = mean_ps(run, observed->acquire_ticks, observed->samples);
	if (locking->shape == SM_SIMPLE)
		return;
	row->acquire_spins = of_spins(run, bare.acquire_spins);
	row->release_spins = of_spins(run, bare.release_spins);
	row->release_ps = mean_ps(run, observed->release_ticks, observed->samples);
	if (locking->queues)
		row->queued_ps = mean_ps(run, observed->queued_ticks, observed->samples);
}

/*
 * Timing the bare slices' slow paths would change them.  So they are counted
 * there, in turns, and the observed slices say how long a turn takes.
 */
static u64 spin_fraction_ppm(const struct sm_run *run, const struct sm_tally *bare,
			     const struct sm_tally *observed)
{
	u64 turns = bare->contended + bare->spins, spin_ns;

	if (!bare->cpu_ns || (turns && !observed->timed_turns))
		return SM_UNKNOWN;
	spin_ns = sm_ticks_to_ns(&run->machine->clock,
				 sm_muldiv(turns, observed->timed_ticks, observed->timed_turns));
	return sm_muldiv(sm_min(spin_ns, bare->cpu_ns), 1000000, bare->cpu_ns);
}

static void summarize(const struct sm_run *run, struct sm_summary *sum)
{
	const struct sm_locking *locking = run->state;
	struct sm_tally bare, observed;

	sm_run_tally(run, NULL, sm_bare_accounts(run), &bare);
	sm_run_tally(run, NULL, SM_OBSERVED_ACCOUNTS, &observed);
	sum->contended = of_waits(run, bare.contended);
	sum->spins = of_spins(run, bare.spins);
	sum->sleeps = of_waits(run, bare.sleeps);
	sum->sleep_ns = of_waits(run, bare.sleep_us * SM_NS_PER_US);
	sum->spin_fraction_ppm = of_waits(run, spin_fraction_ppm(run, &bare, &observed));
	if (locking->queues)
		sum->parks = bare.parks;

	sum->observed_ops = observed.ops;
	sum->observed_ns =
		sm_ticks_to_ns(&run->machine->clock, run->progress.ticks[SM_ACCOUNT_OBSERVED]);
	sum->exclusive_ops = observed.ops - observed.shared_ops;
	sum->handoffs = of_owners(run, sm_min(observed.handoffs, sum->exclusive_ops));
	sum->lock_node = sm_node_of(run->threads[0]->work.locks);
	sum->lock_offset = (char *)locking->slots - (char *)locking->arena;
	if (unchecked(run))
		return;
	if (!(run->impl->flags & SM_NO_EXCLUSION) || counts_itself(run->impl) ||
	    locking->violations)
		sum->violations = locking->violations;
}

static void describe(const struct sm_run *run, struct sm_facts *facts)
{
	const struct sm_locking *locking = run->state;
	const struct sm_impl *impl = run->cfg.impl;

	if (impl->describe)
		impl->describe(facts);
	if (locking->queues)
		sm_facts_add(facts, "queued_waiter",
			     run->cfg.context == SM_CONTEXT_PREEMPT ? "sleeps" : "spins");
	sm_facts_add(facts, "placement", "%u", sm_run_placement(run));
	sm_facts_add(facts, "placements", "%u", sm_impl_placements(impl));
	if (sm_impl_code_hash(impl) != SM_UNKNOWN)
		sm_facts_add(facts, "code_hash", "%016llx", sm_impl_code_hash(impl));
}

static void warn_of_floor(const struct sm_run *run, struct sm_result *res)
{
	const struct sm_speed *speed = &run->threads[0]->speed;
	/* The shorter of the two that is not 0. */
	u64 shortest_ns = sm_min(run->cfg.hold_ns - 1, run->cfg.think_ns - 1) + 1;
	bool hold = shortest_ns == run->cfg.hold_ns;
	u64 floor_ps = hold ? speed->hold_start_ps : speed->think_start_ps;

	if (shortest_ns && !run->machine->emulated &&
	    1000 * shortest_ns + FLOOR_SLACK_PS < floor_ps)
		sm_warning(
			res, "floor",
			"%s=%llu took about %s, since this CPU needs that long to start and end any work",
			hold ? "hold_ns" : "think_ns", shortest_ns, sm_duration(floor_ps).s);
}

static void warn_of_returns(const struct sm_run *run, struct sm_result *res)
{
	const struct sm_clock *clock = &run->machine->clock;
	const struct sm_summary *sum = &res->summary;
	const struct sm_locking *locking = run->state;
	u64 returns = locking->returns_per_op * sum->ops, returns_ns;

	/* A slow path returns with the lock held, so every thread waits for that return. */
	returns =
		returns / run->cfg.cpus.count + (sum->contended == SM_UNKNOWN ? 0 : sum->contended);
	returns_ns = sm_muldiv(returns, clock->return_ps, 1000);
	if (clock->slow_returns && returns_ns > sum->measured_ns / 20)
		sm_warning(
			res, "returns",
			"a security mitigation makes each function return cost %s here, which PostgreSQL does not pay; that is up to %s of the measured time",
			sm_duration(clock->return_ps).s,
			sm_percent(sm_min(returns_ns, sum->measured_ns), sum->measured_ns).s);
}

static void warn_of_turns(const struct sm_run *run, struct sm_result *res)
{
	const struct sm_summary *sum = &res->summary;
	u64 slices = sum->slices - sum->dropped_slices - run->progress.slices[SM_ACCOUNT_OBSERVED];
	u64 threads = run->cfg.threads;

	if (sum->min_share_ppm * threads < 1000000 / 2)
		sm_warning(res, "unfair",
			   "one thread made only %s of the operations, where an equal share is %s",
			   sm_percent(sum->min_share_ppm, 1000000).s, sm_percent(1, threads).s);
	if (sum->handoffs != SM_UNKNOWN && sum->handoffs < sum->exclusive_ops / 50 &&
	    run->cfg.pick != SM_PICK_OWN)
		sm_warning(
			res, "streaks",
			"the lock changed owner in only %s of the acquisitions, so the throughput is mostly that of one thread running alone",
			sm_percent(sum->handoffs, sum->exclusive_ops).s);
	if (sum->ops < FEW_TURNS * threads * slices)
		sm_warning(
			res, "long_ops",
			"each thread made only %s operations between two restarts of the lock (see slice_us), so waits are cut short and the shares are skewed",
			sm_decimal(sm_muldiv(sum->ops, 100, threads * slices), 2).s);
}

bool sm_locking_collect(struct sm_run *run, struct sm_result *res)
{
	const struct sm_locking *locking = run->state;
	const struct sm_thread *t;
	u32 i;

	describe(run, &res->facts[SM_IMPL]);
	res->summary.longest_wait_ns = 0;
	res->summary.longest_streak = 0;
	sm_for_each_thread(t, run, i)
		collect_thread(run, t, res);
	for (i = 0; i < locking->nr_locks; i++)
		collect_lock(run, i, res);
	summarize(run, &res->summary);
	res->acquire.every = run->threads[0]->work.sample_mask + 1;
	res->acquire.batch = 1;

	if (unchecked(run) && run->progress.phase == SM_PHASE_DONE)
		sm_warning(
			res, "unchecked",
			"this run does not show that the lock excludes: no two threads tried it while it was being checked");
	warn_of_floor(run, res);
	warn_of_returns(run, res);
	if (run->progress.phase == SM_PHASE_DONE && run->cfg.threads > 1 && res->summary.ops)
		warn_of_turns(run, res);
	return true;
}
