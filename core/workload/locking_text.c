// SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only
/* What the hist file says of a lock's run. */
#include "core/record/page.h"
#include "core/workload/locking.h"

#define MAX_LISTED 8

void sm_locking_say_title(struct sm_page *page)
{
	sm_say(page, "%s, ", sm_fact(page->res, SM_CONFIG, "impl"));
}

static bool has_owners(const struct sm_summary *sum)
{
	return sm_known(sum->handoffs) && sm_known(sum->exclusive_ops) && sum->exclusive_ops;
}

static void say_transfer(struct sm_page *page)
{
	const struct sm_result *res = page->res;
	const struct sm_transfer *transfer = &res->transfer;

	if (sm_known(sm_transfer_ps(res))) {
		sm_say_transfer(page, sm_transfer_ps(res), transfer->from, transfer->to);
		sm_say_relation(page);
		sm_say(page, ".");
	} else if (sm_known(transfer->from)) {
		sm_say(page, "It was not measured: CPUs %llu and %llu did not run together.",
		       transfer->from, transfer->to);
	} else if (res->threads.count > 1) {
		sm_say(page, "No cache line moves, since the threads share one CPU.");
	}
	sm_entry(page, "transfer");
}

/* A percentile needs some samples beyond it. */
static void say_wait(struct sm_page *page, const struct sm_acquire *waits, const char *label,
		     const char *deed)
{
	if (!sm_known(waits->p50_ps)) {
		sm_say(page, "%s was never among the timed acquisitions.", deed);
		sm_entry(page, label);
		return;
	}
	sm_say(page, "%s took %s (median) or %s (mean);", deed,
	       sm_page_reading(page, waits, waits->p50_ps).s, sm_page_ps(waits->mean_ps).s);
	if (waits->count >= 20)
		sm_say(page, " 90%% within %s%s", sm_page_reading(page, waits, waits->p90_ps).s,
		       waits->count >= 200 ? "," : ";");
	if (waits->count >= 200)
		sm_say(page, " 99%% within %s.", sm_page_reading(page, waits, waits->p99_ps).s);
	else
		sm_say(page, " only %llu timed.", waits->count);
	sm_entry(page, label);
}

void sm_locking_say_answer(struct sm_page *page)
{
	const struct sm_result *res = page->res;
	const struct sm_summary *sum = &res->summary;
	bool apart = sm_known(res->handoff.count);

	say_transfer(page);
	sm_say_throughput(page, sm_known(sum->handoffs) ? "took the lock" : "did the operation");
	if (res->threads.count > 1 && has_owners(sum))
		sm_say(page, " It changed owner in %s of those.",
		       sm_percent(sum->handoffs, sum->exclusive_ops).s);
	sm_entry(page, "throughput");
	if (!sm_known(res->acquire.p50_ps))
		return;
	if (apart && res->threads.count > 1)
		say_wait(page, &res->handoff, "handoff", "Getting it from another thread");
	if (apart)
		say_wait(page, &res->kept, "kept", "Getting it again as last owner");
	else
		say_wait(page, &res->acquire, "timed", "An acquisition");
	sm_say(page, "Each includes %s to read a clock with %s steps.",
	       sm_page_ps(res->clock.cost_ps).s, sm_page_ps(res->clock.step_ps).s);
	sm_entry(page, "clock");
}

static void say_fairness(struct sm_page *page)
{
	const struct sm_result *res = page->res;
	const struct sm_summary *sum = &res->summary;
	u32 i;

	if (has_owners(sum))
		sm_say(page,
		       "The owner changed in %s of the %sacquisitions. One thread had up to %s in a row.",
		       sm_percent(sum->handoffs, sum->exclusive_ops).s,
		       sum->exclusive_ops < sum->observed_ops ? "exclusive " : "",
		       sm_page_count(sum->longest_streak).s);
	sm_entry(page, "handoffs");

	if (!sm_known(sum->min_share_ppm) || !sm_known(sum->max_share_ppm))
		return;
	sm_say(page, "Each thread made from %s to %s of the operations",
	       sm_percent(sum->min_share_ppm, 1000000).s,
	       sm_percent(sum->max_share_ppm, 1000000).s);
	for (i = 0; res->threads.count <= MAX_LISTED && i < res->threads.count; i++)
		sm_say(page, "%s %s" SM_TIE "on" SM_TIE "CPU" SM_TIE "%llu", i ? "," : ":",
		       sm_percent(sm_thread_row(res, i)->ops, sum->ops).s,
		       sm_thread_row(res, i)->cpu);
	sm_say(page, ".");
	sm_entry(page, "fairness");
}

static void say_waiting(struct sm_page *page)
{
	const struct sm_summary *sum = &page->res->summary;

	if (sm_known(sum->longest_wait_ns))
		sm_say(page, "The longest wait, timed or not, was %s.",
		       sm_page_ns(sum->longest_wait_ns).s);
	else
		sm_say(page,
		       "This lock waits in code of its own, so only the timed waits are known.");
	if (sm_known(sum->contended))
		sm_say(page, " The lock was found taken %s times (%s of the operations).",
		       sm_page_count(sum->contended).s, sm_percent(sum->contended, sum->ops).s);
	if (sm_known(sum->spins) && sm_known(sum->sleeps))
		sm_say(page, " That led to %s retries and %s sleeps.", sm_page_count(sum->spins).s,
		       sm_page_count(sum->sleeps).s);
	else if (sm_known(sum->sleeps))
		sm_say(page, " That led to %s sleeps.", sm_page_count(sum->sleeps).s);
	if (sm_known(sum->parks))
		sm_say(page, " %s of the acquisitions waited in the LWLock's queue.",
		       sm_percent(sum->parks, sum->ops).s);
	sm_entry(page, "waiting");
}

static void say_locks(struct sm_page *page)
{
	const struct sm_result *res = page->res;
	const struct sm_lock_row *last;

	if (res->locks.count < 2)
		return;
	last = sm_lock_row(res, res->locks.count - 1);
	sm_say(page, "The threads used %u locks", res->locks.count);
	if (last->hot == 1)
		sm_say(page, ". The hot one had %s of the acquisitions",
		       sm_percent(last->acquires, res->summary.ops).s);
	if (last->hot == 1 && sm_known(last->spins) && res->summary.spins)
		sm_say(page, " and %s of the retries",
		       sm_percent(last->spins, res->summary.spins).s);
	sm_say(page, ".");
	sm_entry(page, "locks");
}

static void say_samples(struct sm_page *page)
{
	const struct sm_result *res = page->res;
	const struct sm_acquire *all = &res->acquire;

	if (!sm_known(all->p50_ps))
		return;
	sm_say(page, "%s acquisitions were timed, one in every %s.", sm_page_count(all->count).s,
	       sm_page_count(all->every).s);
	if (sm_known(all->batch) && all->batch > 1)
		sm_say(page, " Short ones are averaged in batches of %llu.", all->batch);
	if (sm_known(res->handoff.count) && res->handoff.count)
		sm_say(page,
		       " %s of them got the lock from another thread, which timing makes likelier.",
		       sm_percent(res->handoff.count, all->count).s);
	sm_entry(page, "samples");
	sm_say_percentiles(page, all);
	sm_entry(page, "acquire");
}

void sm_locking_say_details(struct sm_page *page)
{
	const struct sm_result *res = page->res;

	if (sm_known(sm_transfer_ps(res)))
		sm_say(page, "Moving a line took %s before the run and %s after.",
		       sm_page_ps(res->transfer.before_ps).s, sm_page_ps(res->transfer.after_ps).s);
	sm_entry(page, "probes");
	sm_say(page, "%s", sm_fact(res, SM_PLAN, "explain"));
	sm_entry(page, "explain");
	if (res->threads.count > 1) {
		say_fairness(page);
		say_waiting(page);
	}
	say_locks(page);
	say_samples(page);
}
