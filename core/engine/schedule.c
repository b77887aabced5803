// SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only
/* Decides what the next slice is, and prepares it.  Runs while all others wait. */
#include "core/engine/run.h"

/* One part in this many of the measured time is observed. */
#define OBSERVED_PART 5
/* A remainder shorter than this part of a slice is not worth another. */
#define REMAINDER_PART 16

#define PROBE_PART 32
#define MIN_PROBE_NS (80 * SM_NS_PER_US)
#define MAX_PROBE_NS SM_NS_PER_MS
#define PROBE_TRIES 4

/* A run that has nothing to show goes on for up to so many slices, of 1 ms, 2 ms, 4 ms... */
#define MAX_EXTRA_SLICES 8

/* How long to go on missing slices, if the run itself is shorter. */
#define MIN_PATIENCE_NS (2 * SM_NS_PER_S)
/* A real sleep now and then is a context switch, which RCU and the watchdogs count on. */
#define REST_EVERY_NS (250 * SM_NS_PER_MS)

static u64 slice_ticks(const struct sm_run *run)
{
	return sm_run_ticks(run, run->cfg.slice_us * SM_NS_PER_US);
}

/* Where virtual CPUs outnumber real ones, only long slices find them all running. */
static void lengthen(struct sm_run *run)
{
	struct sm_config *cfg = &run->cfg;

	if (!sm_given(cfg, SLICE_US))
		cfg->slice_us = sm_min(2 * cfg->slice_us, SM_MAX_SLICE_US);
	run->progress.floor_ticks = sm_min(2 * run->slice.length_ticks, slice_ticks(run));
}

static bool propose(struct sm_run *run, enum sm_slice_kind kind, u64 length_ticks)
{
	const struct sm_progress *progress = &run->progress;

	if (kind != SM_SLICE_PROBE && progress->trial_ticks)
		length_ticks = sm_min(length_ticks, progress->trial_ticks);
	if (kind != SM_SLICE_PROBE || progress->missed)
		length_ticks = sm_max(length_ticks, progress->floor_ticks);
	run->slice.kind = kind;
	run->slice.length_ticks = sm_min(length_ticks, slice_ticks(run));
	return true;
}

/* What is left of @budget, or 0 if that is next to nothing. */
static u64 left_of(const struct sm_run *run, u64 budget, u64 spent)
{
	u64 left = budget - sm_min(budget, spent);

	return left > sm_min(budget, slice_ticks(run)) / REMAINDER_PART ? left : 0;
}

static bool plan_warmup(struct sm_run *run)
{
	u64 left = left_of(run, sm_run_ticks(run, run->cfg.warmup_ns), run->progress.warm_ticks);
	struct sm_thread *t;
	u32 i;

	if (left)
		return propose(run, SM_SLICE_WARMUP, left);
	sm_for_each_thread(t, run, i)
		t->longest_wait_ticks = 0;
	return false;
}

static bool plan_probe(struct sm_run *run, u64 *transfer_ps)
{
	u64 ns = sm_clamp(run->cfg.duration_ns / PROBE_PART, MIN_PROBE_NS, MAX_PROBE_NS);
	struct sm_progress *progress = &run->progress;
	struct sm_pair *pair = run->probe;
	struct sm_pair_summary probe;

	if (!pair)
		return false;
	sm_pair_summarize(pair, &probe);
	sm_pair_forget(pair);
	if (probe.samples)
		*transfer_ps = sm_one_way_ps(pair, &run->machine->clock, probe.median_ticks);
	/* With fewer samples than lines, one interrupt could be the median. */
	if (probe.samples < pair->nr_lines && progress->probe_tries < PROBE_TRIES)
		return propose(run, SM_SLICE_PROBE,
			       sm_run_ticks(run, ns << 2 * progress->probe_tries++));
	if (probe.samples)
		sm_run_saw_transfer(run, *transfer_ps);
	progress->probe_tries = 0;
	return false;
}

static bool plan_measurement(struct sm_run *run)
{
	struct sm_progress *progress = &run->progress;
	u64 duration = sm_run_ticks(run, run->cfg.duration_ns);
	u64 to_observe = run->observed_loop ? duration / OBSERVED_PART : 0;
	u64 bare = progress->ticks[SM_ACCOUNT_CLEAN] + progress->ticks[SM_ACCOUNT_DISTURBED];
	u64 observed = progress->ticks[SM_ACCOUNT_OBSERVED];
	u64 bare_left = left_of(run, duration - to_observe, bare);
	u64 observed_left = left_of(run, to_observe, observed);

	/* Whole observed slices, spread among the bare ones, so that both see the same drift. */
	if (observed_left &&
	    (!bare_left || bare >= (OBSERVED_PART - 1) * (observed + slice_ticks(run))))
		return propose(run, SM_SLICE_OBSERVED, observed_left);
	if (bare_left)
		return propose(run, SM_SLICE_BARE, bare_left);
	if (progress->in_doubt)
		return propose(run, SM_SLICE_BARE, slice_ticks(run));
	if ((progress->lacks_bare || progress->lacks_observed) &&
	    (progress->missed_in_a_row || progress->extra_slices++ < MAX_EXTRA_SLICES))
		return propose(run, progress->lacks_bare ? SM_SLICE_BARE : SM_SLICE_OBSERVED,
			       sm_run_ticks(run, SM_NS_PER_MS / 2 << progress->extra_slices));
	return false;
}

static bool plan_phase(struct sm_run *run)
{
	struct sm_progress *progress = &run->progress;

	switch (progress->phase) {
	case SM_PHASE_WARMUP:
		return plan_warmup(run);
	case SM_PHASE_PROBE_BEFORE:
		return plan_probe(run, &progress->transfer_ps[0]);
	case SM_PHASE_MEASURE:
		return plan_measurement(run);
	default:
		return plan_probe(run, &progress->transfer_ps[1]);
	}
}

static void prepare(struct sm_run *run)
{
	struct sm_progress *progress = &run->progress;
	struct sm_slice *slice = &run->slice;
	bool probe = slice->kind == SM_SLICE_PROBE;
	struct sm_thread *t;
	u32 i;

	if (probe)
		sm_pair_reset(run->probe);
	else
		run->workload->reset(run);
	sm_for_each_thread(t, run, i) {
		memset(&t->now, 0, sizeof(t->now));
		t->cut = false;
		t->worked = false;
	}

	progress->planned_ns = sm_host_ns();
	slice->rest = run->cfg.context != SM_CONTEXT_PREEMPT &&
		      progress->planned_ns - progress->rested_ns > REST_EVERY_NS;
	if (slice->rest)
		progress->rested_ns = progress->planned_ns;
	slice->limit_ticks = slice_ticks(run);
	slice->threads = probe ? 2 : run->cfg.threads;
	run->stop.raised = 0;
	run->gate.arrived = 0;
	run->gate.state = SM_GATE_SHUT;

	/* Threads that share CPUs cannot all be at a gate; for them it stands open. */
	if (!probe && sm_run_crowded(run)) {
		slice->threads = 0;
		run->gate.state = SM_GATE_OPEN;
		run->gate.opened_ticks = sm_ticks_ordered();
	}
}

void sm_schedule(struct sm_run *run)
{
	struct sm_progress *progress = &run->progress;
	bool probed = run->slice.kind == SM_SLICE_PROBE;

	if (sm_run_stopped(run))
		return;
	if (run->slice.kind != SM_SLICE_NONE)
		sm_settle(run);
	if (progress->missed_ns > sm_max(run->cfg.duration_ns, MIN_PATIENCE_NS))
		sm_run_stop(run, SM_STATUS_NO_OVERLAP,
			    progress->skewed ?
				    "the CPUs' clocks disagree" :
				    "the threads were too seldom running at the same time");
	if (sm_run_stopped(run))
		return;
	if (progress->missed_in_a_row > 1 && !probed)
		lengthen(run);

	for (; progress->phase != SM_PHASE_DONE; progress->phase++) {
		if (plan_phase(run)) {
			prepare(run);
			return;
		}
	}
	run->slice.kind = SM_SLICE_NONE;
}
