/* SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only */
/*
 * One run.  The host creates it, calls sm_run_thread() once on each of its
 * threads, pinned to sm_thread.cpu, joins them, and collects the result.
 */
#ifndef SPINMOD_RUN_H
#define SPINMOD_RUN_H

#include "core/config/workload.h"
#include "core/engine/pair.h"
#include "core/record/result.h"

enum sm_slice_kind {
	SM_SLICE_NONE, /* before the first and after the last */
	SM_SLICE_WARMUP,
	SM_SLICE_PROBE, /* two threads measure the transfer cost and the others wait */
	SM_SLICE_BARE,
	SM_SLICE_OBSERVED,
};

/* The next slice, as planned by the last thread to reach the meeting. */
struct sm_slice {
	enum sm_slice_kind kind;
	bool rest; /* sleep briefly first */
	u32 threads; /* that must pass the gate */
	u64 length_ticks;
	u64 limit_ticks; /* for the gate and the slice together */
	enum sm_account account; /* once it is over; SM_NR_ACCOUNTS for a warm-up */
} sm_padded;

/* Where threads wait between slices, preemptibly, and for long if need be. */
struct sm_meeting {
	u32 arrived;
	u32 sleepers;
	u32 round;
} sm_padded;

enum sm_gate_state {
	SM_GATE_SHUT,
	SM_GATE_OPEN,
	SM_GATE_MISSED,
};

/* Where they wait again, inside the slice's context, and only briefly. */
struct sm_gate {
	u32 arrived;
	u32 state;
	u64 opened_ticks;
} sm_padded;

enum sm_phase {
	SM_PHASE_WARMUP,
	SM_PHASE_PROBE_BEFORE,
	SM_PHASE_MEASURE,
	SM_PHASE_PROBE_AFTER,
	SM_PHASE_DONE,
};

/* The planner's books.  The meeting hands them from one planner to the next. */
struct sm_progress {
	enum sm_phase phase;
	u64 warm_ticks;
	u64 ticks[SM_NR_ACCOUNTS];
	u64 slices[SM_NR_ACCOUNTS];
	u64 drifted_ticks; /* of the disturbed ones: slices in which a CPU changed its speed */
	u64 missed;
	u32 missed_in_a_row;
	u64 missed_ns;
	u64 floor_ticks; /* the shortest slice: for long operations, or once short ones were missed */
	u64 trial_ticks; /* if not 0, the longest first slice, from which the workload learns */
	bool in_doubt; /* the workload wants another slice before the run ends as ok */
	bool lacks_bare; /* it has seen no operation in a bare slice yet */
	bool lacks_observed; /* nor enough in an observed one to check the lock by */
	u32 extra_slices; /* added to duration_ms for either reason */
	bool skewed; /* two CPUs' counters disagreed */
	u32 probe_tries;
	u64 transfer_ps[2]; /* probed before and after */
	u64 slow_transfer_ns; /* a transfer that takes longer was disturbed */
	u64 planned_ns;
	u64 rested_ns;
} sm_padded;

struct sm_block;

struct sm_run {
	struct sm_slice slice;
	struct sm_meeting meeting;
	struct sm_gate gate;
	struct sm_stop stop;
	struct sm_progress progress;

	const struct sm_machine *machine;
	const struct sm_workload *workload;
	const struct sm_impl *impl; /* cfg.impl, at this run's placement */
	const char *reason; /* for a status other than ok */
	u64 began_ns;
	sm_loop_fn *bare_loop;
	sm_loop_fn *observed_loop; /* NULL if the bare loop takes the samples too */
	void *state; /* the workload's */
	struct sm_pair *probe;
	struct sm_block *blocks; /* from sm_run_alloc() */
	struct sm_thread *threads[SM_MAX_THREADS];
	struct sm_config cfg;
};

#define sm_for_each_thread(t, run, i) \
	for ((i) = 0; (i) < (run)->cfg.threads && ((t) = (run)->threads[i]); (i)++)

/* @cfg has been resolved, and is copied.  Returns 0, or -errno with the reason in @err. */
int sm_run_create(const struct sm_config *cfg, const struct sm_machine *machine,
		  struct sm_run **run, struct sm_error *err);
void sm_run_destroy(struct sm_run *run);
/* About how much memory a run of @cfg takes, with its result. */
u64 sm_run_bytes(const struct sm_config *cfg);

/* The whole life of one thread.  It returns within a slice of the run's end. */
void sm_run_thread(struct sm_thread *t);

/* End the run early, from any thread.  The first call decides.  @reason is not copied. */
void sm_run_stop(struct sm_run *run, enum sm_status status, const char *reason);

static inline bool sm_run_stopped(const struct sm_run *run)
{
	return sm_load(&run->stop.status) != SM_STATUS_OK;
}

/* Once every thread has returned.  Initializes @res, which the caller frees.  0 or -ENOMEM. */
int sm_run_collect(struct sm_run *run, struct sm_result *res);

/* For workloads. */

/* sm_host_alloc_pages() that lasts as long as the run.  The threads may write no other memory. */
void *sm_run_alloc(struct sm_run *run, size_t bytes, int node);
/* The same, but where the host keeps pages, those that the last run had.  Once in a run. */
void *sm_run_reuse(struct sm_run *run, size_t bytes, int node);
void sm_kept_free(struct sm_kept *kept);

static inline u64 sm_run_ticks(const struct sm_run *run, u64 ns)
{
	return sm_ns_to_ticks(&run->machine->clock, ns);
}

static inline bool sm_run_crowded(const struct sm_run *run)
{
	return run->cfg.threads > run->cfg.cpus.count;
}

static inline u32 sm_run_placement(const struct sm_run *run)
{
	const struct sm_config *cfg = &run->cfg;

	return (cfg->placement == SM_PLACEMENT_BY_SEED ? cfg->seed : cfg->placement) %
	       sm_impl_placements(cfg->impl);
}

/* A transfer was measured to take @ps: from now on allow for that, and no longer for the worst. */
static inline void sm_run_saw_transfer(struct sm_run *run, u64 ps)
{
	run->progress.slow_transfer_ns = sm_max(3 * ps / 1000, SM_USUAL_TRANSFER_NS);
}

/* Sets of accounts, a bit for each. */
#define SM_OBSERVED_ACCOUNTS (1U << SM_ACCOUNT_OBSERVED)
#define SM_ALL_ACCOUNTS ((1U << SM_NR_ACCOUNTS) - 1)
/* Those of the bare slices that count. */
u32 sm_bare_accounts(const struct sm_run *run);
/* The sum of @accounts, of thread @t or with NULL of all. */
void sm_run_tally(const struct sm_run *run, const struct sm_thread *t, u32 accounts,
		  struct sm_tally *sum);
/* The node that @address is on, or SM_UNKNOWN. */
u64 sm_node_of(void *address);

#define sm_warning(res, code, ...) sm_facts_add(&(res)->facts[SM_WARNING], code, __VA_ARGS__)

/* Within the engine. */
void sm_settle(struct sm_run *run);
void sm_schedule(struct sm_run *run);
void sm_collect_samples(const struct sm_run *run, struct sm_result *res);
void sm_describe(const struct sm_run *run, struct sm_result *res);
void sm_warn(const struct sm_run *run, struct sm_result *res);

static inline void sm_add_words(void *into, const void *from, size_t bytes)
{
	size_t i;

	for (i = 0; i < bytes / sizeof(u64); i++)
		((u64 *)into)[i] += ((const u64 *)from)[i];
}

#endif
