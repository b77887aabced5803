// SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only
/* Turns a finished run's tallies into a result. */
#include "core/engine/run.h"

/* Disturbed slices are dropped as long as this part of the bare time is left. */
#define ENOUGH_CLEAN_PART 4

u32 sm_bare_accounts(const struct sm_run *run)
{
	u64 clean = run->progress.ticks[SM_ACCOUNT_CLEAN];
	bool enough =
		clean * ENOUGH_CLEAN_PART >= clean + run->progress.ticks[SM_ACCOUNT_DISTURBED];

	return 1U << SM_ACCOUNT_CLEAN | (enough ? 0 : 1U << SM_ACCOUNT_DISTURBED);
}

void sm_run_tally(const struct sm_run *run, const struct sm_thread *t, u32 accounts,
		  struct sm_tally *sum)
{
	u32 id = t ? t->id : 0, end = t ? id + 1 : run->cfg.threads, i;

	memset(sum, 0, sizeof(*sum));
	for (; id < end; id++)
		for (i = 0; i < SM_NR_ACCOUNTS; i++)
			if (accounts & 1U << i)
				sm_add_words(sum, &run->threads[id]->total[i], sizeof(*sum));
}

u64 sm_node_of(void *address)
{
	int node = sm_host_node_of(address);

	return node < 0 ? SM_UNKNOWN : (u64)node;
}

/* The sum of @accounts in one of the run's own books. */
static u64 booked(const u64 *book, u32 accounts)
{
	u64 sum = 0;
	u32 i;

	for (i = 0; i < SM_NR_ACCOUNTS; i++)
		sum += accounts & 1U << i ? book[i] : 0;
	return sum;
}

static u64 of_irqs(u64 value)
{
	return sm_host_irqs() == SM_UNKNOWN ? SM_UNKNOWN : value;
}

static void collect_thread(const struct sm_run *run, const struct sm_thread *t,
			   struct sm_result *res)
{
	struct sm_thread_row *row = sm_result_add_row(res, SM_SECTION_THREAD);
	struct sm_tally tally;

	if (!row)
		return;
	row->id = t->id;
	row->cpu = t->cpu;
	sm_run_tally(run, t, sm_bare_accounts(run), &tally);
	row->ops = tally.ops;
	row->cpu_ns = tally.cpu_ns;
	row->lost_ns = sm_ticks_to_ns(&run->machine->clock, tally.lost_ticks);
	sm_run_tally(run, t, SM_ALL_ACCOUNTS, &tally);
	row->irqs = of_irqs(tally.irqs);
	row->preemptions = tally.preemptions;
}

static void summarize_threads(struct sm_result *res)
{
	struct sm_summary *sum = &res->summary;
	u64 least = ~0ULL, most = 0;
	u32 i;

	sum->lost_ns = 0;
	for (i = 0; i < res->threads.count; i++) {
		const struct sm_thread_row *row = sm_thread_row(res, i);

		least = sm_min(least, row->ops);
		most = sm_max(most, row->ops);
		sum->lost_ns = sm_max(sum->lost_ns, row->lost_ns);
	}
	if (!sum->ops)
		return;
	sum->min_share_ppm = sm_muldiv(least, 1000000, sum->ops);
	sum->max_share_ppm = sm_muldiv(most, 1000000, sum->ops);
}

static void summarize_work(const struct sm_run *run, const struct sm_tally *bare,
			   struct sm_summary *sum)
{
	u64 sampled_ns = bare->user_ns + bare->system_ns;

	sum->ops = bare->ops;
	sum->measured_ns = sm_ticks_to_ns(&run->machine->clock,
					  booked(run->progress.ticks, sm_bare_accounts(run)));
	if (sum->ops && sum->measured_ns) {
		sum->ops_per_s = sm_muldiv(sum->ops, SM_NS_PER_S, sum->measured_ns);
		sum->per_op_ps = sm_muldiv(sum->measured_ns, 1000, sum->ops);
	}

	/* The total is exact, but the host samples the split at its ticks. */
	sum->cpu_ns = bare->cpu_ns;
	if (run->machine->backend == SM_BACKEND_KERNEL)
		sum->user_ns = 0;
	else if (sampled_ns)
		sum->user_ns = sm_muldiv(sum->cpu_ns, bare->user_ns, sampled_ns);
	if (sum->user_ns != SM_UNKNOWN)
		sum->system_ns = sum->cpu_ns - sm_min(sum->user_ns, sum->cpu_ns);
}

static void summarize_noise(const struct sm_run *run, struct sm_summary *sum)
{
	u32 dropped = 1U << SM_ACCOUNT_DISTURBED & ~sm_bare_accounts(run);
	const struct sm_progress *progress = &run->progress;
	struct sm_tally all;

	sm_run_tally(run, NULL, SM_ALL_ACCOUNTS, &all);
	sum->irqs = of_irqs(all.irqs);
	sum->preemptions = all.preemptions;
	sum->gaps = all.gaps;
	sum->slices = booked(progress->slices, SM_ALL_ACCOUNTS);
	sum->dropped_slices = booked(progress->slices, dropped);
	sum->dropped_ns = sm_ticks_to_ns(&run->machine->clock, booked(progress->ticks, dropped));
	sum->missed_slices = progress->missed;
	sum->wall_ns = sm_host_ns() - run->began_ns;
}

static const char *counter_trouble(int error)
{
	switch (-error) {
	case EACCES:
	case EPERM:
		return "not permitted; see kernel.perf_event_paranoid";
	case EBUSY:
		return "more events than the CPU can count at once";
	case ENOMEM:
	case EMFILE:
		return "out of memory or descriptors";
	default:
		return "this machine has no counter for it";
	}
}

static void collect_counter(const struct sm_run *run, u32 index, u64 count, struct sm_facts *facts)
{
	const char *name = run->cfg.counters[index].name;
	const struct sm_thread *t;
	u32 i;

	sm_for_each_thread(t, run, i) {
		if (t->counter_error[index]) {
			sm_facts_add(facts, name, "unavailable: %s",
				     counter_trouble(t->counter_error[index]));
			return;
		}
	}
	sm_facts_add(facts, name, "%llu", count);
}

static void collect_transfer(const struct sm_run *run, struct sm_transfer *transfer)
{
	if (!run->probe)
		return;
	transfer->from = run->cfg.cpus.cpu[0];
	transfer->to = run->cfg.cpus.cpu[1];
	transfer->before_ps = run->progress.transfer_ps[0];
	transfer->after_ps = run->progress.transfer_ps[1];
}

static void collect_totals(const struct sm_run *run, struct sm_result *res)
{
	struct sm_tally bare;
	u32 i;

	sm_run_tally(run, NULL, sm_bare_accounts(run), &bare);
	for (i = 0; i < run->cfg.nr_counters; i++)
		collect_counter(run, i, bare.counter[i], &res->facts[SM_COUNTER]);
	summarize_work(run, &bare, &res->summary);
	summarize_threads(res);
}

/* Passing every gate proves little if a thread was then away for most of the time. */
static bool overlapped(const struct sm_run *run, const struct sm_summary *sum)
{
	if (!sum->ops)
		return false;
	/* Emulated timings mean nothing in any case, and the check of exclusion still stands. */
	if (run->machine->emulated || run->cfg.threads == 1 ||
	    (run->cfg.context == SM_CONTEXT_PREEMPT && run->workload->locking))
		return true;
	return sum->lost_ns < sum->measured_ns / 4 * 3;
}

static void judge(const struct sm_run *run, bool enough, struct sm_result *res)
{
	const char *reason = run->reason;

	res->status = run->stop.status;
	if (run->progress.phase == SM_PHASE_DONE) {
		enough = enough && overlapped(run, &res->summary);
		res->status = enough ? SM_STATUS_OK : SM_STATUS_NO_OVERLAP;
		reason = "the threads were not all running for long enough to measure";
	} else if (res->status == SM_STATUS_OK) {
		res->status = SM_STATUS_STUCK;
		reason = "a thread never started to work";
	}
	if (res->status != SM_STATUS_OK)
		sm_facts_add(&res->facts[SM_RUN], "reason", "%s", reason);
}

int sm_run_collect(struct sm_run *run, struct sm_result *res)
{
	struct sm_thread *t;
	u32 i;

	sm_result_init(res);
	sm_describe(run, res);
	sm_for_each_thread(t, run, i)
		collect_thread(run, t, res);
	if (res->failed)
		return -ENOMEM;
	collect_totals(run, res);
	collect_transfer(run, &res->transfer);
	summarize_noise(run, &res->summary);
	judge(run, run->workload->collect(run, res), res);
	sm_collect_samples(run, res);
	sm_warn(run, res);
	return sm_result_whole(res) ? 0 : -ENOMEM;
}
