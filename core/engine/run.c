// SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only
/* Sets a run up and takes it down: its memory, its threads and its workload. */
#include "core/engine/run.h"

#define PROBE_LINES 4
/* With a coarser counter, neither a slice's end nor a wait could be timed. */
#define MAX_STEP_NS 2000
/* What a transfer may take until one has been measured: more than on any machine. */
#define SLOWEST_TRANSFER_NS 2000
/* For the result and its text, in all and for each thread, with the rounding to pages. */
#define RESULT_BYTES (1UL << 20)
#define RESULT_THREAD_BYTES 8192

struct sm_block {
	struct sm_block *next;
	void *pages;
	size_t bytes;
};

void *sm_run_alloc(struct sm_run *run, size_t bytes, int node)
{
	struct sm_block *block = sm_host_alloc(sizeof(*block));

	if (!block)
		return NULL;
	block->next = run->blocks;
	block->bytes = bytes;
	block->pages = sm_host_alloc_pages(bytes, node);
	run->blocks = block;
	return block->pages;
}

void sm_kept_free(struct sm_kept *kept)
{
	sm_host_free_pages(kept->pages, kept->bytes);
	*kept = (struct sm_kept){ 0 };
}

/*
 * What a line costs to move follows its physical address: from 85 to 125 ns on one
 * Xeon.  With fresh pages the two rounds of a pair would differ by that, too.
 */
void *sm_run_reuse(struct sm_run *run, size_t bytes, int node)
{
	struct sm_kept *kept = run->machine->kept;

	if (!kept)
		return sm_run_alloc(run, bytes, node);
	if (kept->pages && kept->bytes >= bytes && kept->node == node)
		return memset(kept->pages, 0, bytes);
	sm_kept_free(kept);
	*kept = (struct sm_kept){ sm_host_alloc_pages(bytes, node), bytes, node };
	return kept->pages;
}

u64 sm_run_bytes(const struct sm_config *cfg)
{
	return sizeof(struct sm_run) + RESULT_BYTES +
	       cfg->threads * (sizeof(struct sm_thread) + RESULT_THREAD_BYTES) +
	       sm_pair_bytes(PROBE_LINES) + sm_workload_of(cfg)->bytes(cfg);
}

/* What holds for any workload, which fills in the rest. */
static void init_work(struct sm_work *work, const struct sm_run *run)
{
	const struct sm_clock *clock = &run->machine->clock;
	const struct sm_config *cfg = &run->cfg;

	work->batch = 1;
	work->poll_hints = SM_MAX_POLL_HINTS;
	work->gap_ticks = sm_run_ticks(run, SM_MIN_GAP_NS);
	work->poll_ticks = sm_run_ticks(run, SM_POLL_NS);
	work->may_sleep = cfg->context == SM_CONTEXT_PREEMPT;
	work->crowded = sm_run_crowded(run);
	work->steps_per_tick = sm_muldiv(1ULL << 32, SM_TICK_PARTS, clock->step_parts);
	work->read_ticks = sm_ns_to_ticks(clock, clock->ordered_read_ps) / 1000;
	work->trace_ticks =
		cfg->trace_ns == SM_TRACE_OFF ? ~0ULL : sm_run_ticks(run, cfg->trace_ns);
}

static bool create_thread(struct sm_run *run, u32 id, u64 *random)
{
	const struct sm_config *cfg = &run->cfg;
	int cpu = cfg->cpus.cpu[id % cfg->cpus.count], node = sm_host_cpu_node(cpu);
	struct sm_thread *t = sm_run_alloc(run, sizeof(*t), node);

	if (!t)
		return false;
	run->threads[id] = t;
	t->id = id;
	t->cpu = cpu;
	t->memory_node = node;
	t->run = run;
	t->stop = &run->stop;
	t->random = sm_random(random);
	t->next_batch = 1;
	init_work(&t->work, run);
	return true;
}

static bool populate(struct sm_run *run)
{
	u64 random = run->cfg.seed;
	u32 id;

	for (id = 0; id < run->cfg.threads; id++)
		if (!create_thread(run, id, &random))
			return false;
	if (!run->workload->create(run, &random))
		return false;
	if (!run->workload->probed || run->cfg.cpus.count < 2)
		return true;
	run->probe = sm_pair_create(run, 0, PROBE_LINES, SM_OP_CAS, &random);
	return run->probe;
}

int sm_run_create(const struct sm_config *cfg, const struct sm_machine *machine,
		  struct sm_run **created, struct sm_error *err)
{
	const struct sm_clock *clock = &machine->clock;
	struct sm_run *run;

	if (!clock->hz || !clock->step_parts || sm_step_ps(clock) > 1000ULL * MAX_STEP_NS) {
		sm_fail(err,
			"the clock is too coarse: it must tick every %d ns, and ticks every %llu ns",
			MAX_STEP_NS, sm_step_ps(clock) / 1000);
		return -EOPNOTSUPP;
	}
	run = sm_host_alloc_pages(sizeof(*run), sm_host_cpu_node(cfg->cpus.cpu[0]));
	if (!run)
		goto no_memory;
	run->cfg = *cfg;
	run->machine = machine;
	run->workload = sm_workload_of(cfg);
	run->impl = sm_impl_placed(cfg->impl, sm_run_placement(run));
	run->began_ns = sm_host_ns();
	run->progress.rested_ns = run->began_ns;
	run->progress.transfer_ps[0] = SM_UNKNOWN;
	run->progress.transfer_ps[1] = SM_UNKNOWN;
	run->progress.slow_transfer_ns = SLOWEST_TRANSFER_NS;
	if (!populate(run))
		goto destroy;
	*created = run;
	return 0;

destroy:
	sm_run_destroy(run);
no_memory:
	sm_fail(err, "out of memory: a run of %llu threads takes %llu MiB", cfg->threads,
		(sm_run_bytes(cfg) >> 20) + 1);
	return -ENOMEM;
}

void sm_run_destroy(struct sm_run *run)
{
	while (run->blocks) {
		struct sm_block *block = run->blocks;

		run->blocks = block->next;
		sm_host_free_pages(block->pages, block->bytes);
		sm_host_free(block);
	}
	sm_host_free_pages(run, sizeof(*run));
}

void sm_run_stop(struct sm_run *run, enum sm_status status, const char *reason)
{
	/* The reason is read only after the join, and whoever stops the run has returned by then. */
	if (sm_change(&run->stop.status, SM_STATUS_OK, status))
		run->reason = reason;
}
