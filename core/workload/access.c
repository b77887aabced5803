// SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only
/* workload=access: what one instruction costs, given where its line is. */
#include "core/record/page.h"
#include "core/workload/access.h"

/* Few enough for a first-level TLB, and for a set of the first-level cache each. */
#define DEFAULT_LINES 32
#define MIN_LINES 8
/* Prefetchers that go by addresses stay within this. */
#define LINE_STRIDE 4096
#define LINE_BYTES 64
#define SETS (LINE_STRIDE / LINE_BYTES)
/* Between two looks at the clock, a line moves this often at most. */
#define TRANSFERS_PER_POLL 4

/* With fewer, interrupts could have stretched most. */
#define MIN_TIMINGS 3
/* A state was not made if more than about one line in this many was elsewhere. */
#define STRAY_PART 10
/* Loads leave a line in the first cache.  Stores may leave it in the second, as POWER's do. */
#define LOADED_SLACK_PS 2000
#define STORED_SLACK_PS 8000
/* No memory answers sooner. */
#define MEMORY_PS 25000

static int check_atomics(struct sm_config *cfg, struct sm_error *err)
{
	const char *asked = sm_params[SM_PARAM_ATOMICS].words[cfg->atomics];
#ifdef sm_arch_fast_atomics
	bool has_lse = sm_arch_has_fast_atomics();

	if (cfg->atomics == SM_ATOMICS_BEST)
		cfg->atomics = has_lse ? SM_ATOMICS_LSE : SM_ATOMICS_LLSC;
	if (cfg->atomics == SM_ATOMICS_LSE && !has_lse)
		return sm_fail(err, "atomics=%s: this CPU lacks them; allowed: best or llsc",
			       asked);
	if (cfg->atomics == SM_ATOMICS_LLSC && strcmp(SM_ARCH_ATOMICS, "llsc") != 0)
		return sm_fail(err, "atomics=%s: this build's -march has LSE; allowed: best or lse",
			       asked);
#else
	if (cfg->atomics != SM_ATOMICS_BEST)
		return sm_fail(err, "atomics=%s: only arm64 has a choice; allowed: best", asked);
#endif
	return 0;
}

static int check(struct sm_config *cfg, struct sm_error *err)
{
	const char *state = sm_params[SM_PARAM_STATE].words[cfg->state];
	const char *no_flush = sm_arch_flush_missing();
	u64 most = sm_min(cfg->cpus.count, 2);

	/* Of a longer list of CPUs, the first two are taken. */
	if (!sm_given(cfg, THREADS))
		cfg->threads = most;
	if (cfg->threads > most)
		return sm_fail(err, "threads=%llu: access runs on one CPU or one pair; allowed: %s",
			       cfg->threads, most > 1 ? "1 or 2" : "1");
	if (cfg->threads < 2 && sm_state_needs_two(cfg->state))
		return sm_fail(err, "state=%s: needs a second CPU; allowed with one: own%s", state,
			       no_flush ? "" : " or memory");
	if (no_flush && sm_state_needs_flush(cfg->state))
		return sm_fail(err, "state=%s: %s; allowed: own, modified or shared", state,
			       no_flush);
	if (!sm_given(cfg, LINES))
		cfg->lines = DEFAULT_LINES;
	if (cfg->lines < MIN_LINES || cfg->lines & (cfg->lines - 1))
		return sm_fail(err,
			       "lines=%llu: cannot be timed; allowed: a power of two from %d to %d",
			       cfg->lines, MIN_LINES, SM_MAX_LINES);
	return check_atomics(cfg, err);
}

static u64 bytes(const struct sm_config *cfg)
{
	return sizeof(struct sm_access_run) + cfg->lines * LINE_STRIDE;
}

static bool create(struct sm_run *run, u64 *random)
{
	const struct sm_config *cfg = &run->cfg;
	struct sm_access_run *a = sm_run_alloc(run, sizeof(*a), run->threads[0]->memory_node);
	u32 set = sm_random(random) % SETS, i;

	if (!a)
		return false;
	a->pages = sm_run_alloc(run, cfg->lines * LINE_STRIDE, (int)cfg->node);
	a->nr_lines = cfg->lines;
	a->chain = sm_chain_of(cfg->op, cfg->atomics);
	a->load = sm_chain_of(SM_OP_LOAD, cfg->atomics).timed;
	/* An odd step visits every set before any twice. */
	for (i = 0; i < a->nr_lines; i++, set = (set + 27) % SETS)
		a->order[i] = i * LINE_STRIDE + set * LINE_BYTES;
	a->lap[0] = a->order[0];
	a->lap[a->nr_lines] = a->order[0];
	run->threads[0]->work.sample_shift = sm_bit_length(a->nr_lines) - 1;
	run->bare_loop = sm_access_loop;
	run->state = a;
	return a->pages;
}

static void reset(struct sm_run *run)
{
	u64 turn_ns = TRANSFERS_PER_POLL * run->cfg.lines * run->progress.slow_transfer_ns;
	struct sm_access_run *a = run->state;
	struct sm_thread *t;
	u32 i;

	a->request = 0;
	a->answer = 0;
	sm_for_each_thread(t, run, i)
		t->work.gap_ticks = sm_run_ticks(run, SM_MIN_GAP_NS + turn_ns);
}

/* For one line, or SM_UNKNOWN. */
static u64 excess_ps(const struct sm_run *run, const struct sm_excess *excess)
{
	const struct sm_clock *clock = &run->machine->clock;
	u64 step_ticks = clock->step_parts / SM_TICK_PARTS + 1;
	u64 timed = sm_chain_mean(&excess->timed, step_ticks);
	u64 baseline = sm_chain_mean(&excess->baseline, step_ticks);

	if (excess->timed.count < MIN_TIMINGS)
		return SM_UNKNOWN;
	return sm_ticks_to_ps(clock, timed - sm_min(timed, baseline)) / SM_TICK_PARTS /
	       run->cfg.lines;
}

/* Say so in a warning, if the accesses added nothing to their loop's time. */
static bool was_timed(u64 cost_ps, struct sm_result *res)
{
	if (!cost_ps)
		sm_warning(
			res, "quick",
			"the access is too quick to time: its loop took no longer with it than without");
	return cost_ps;
}

/* Say so in a warning, if the evidence is against the state. */
static bool state_was_made(const struct sm_run *run, struct sm_result *res)
{
	const enum sm_state state = run->cfg.state;
	const struct sm_access *access = &res->access;
	u64 transfer_ps = sm_known(sm_transfer_ps(res)) ? sm_transfer_ps(res) : 0;
	u64 slack_ps = state == SM_STATE_SHARED ? LOADED_SLACK_PS : STORED_SLACK_PS;
	u64 allowed_ps = sm_max(slack_ps, transfer_ps / STRAY_PART) +
			 sm_step_ps(&run->machine->clock) / run->cfg.lines / 4;
	bool from_lacks = (state == SM_STATE_OWN || state == SM_STATE_SHARED) &&
			  access->from_miss_ps > allowed_ps;

	if (sm_state_needs_flush(state) && access->flushed_ps < MEMORY_PS)
		sm_warning(res, "state",
			   "the state could not be made: flushing left the lines in a cache");
	else if (from_lacks || (sm_state_needs_two(state) && access->to_miss_ps > allowed_ps))
		sm_warning(res, "state",
			   "the state could not be made: CPU %llu did not keep the lines",
			   from_lacks ? access->from : access->to);
	else
		return true;
	return false;
}

/*
 * Most of a run goes on making the state.  Leave that out of its time, so that
 * whatever divides operations by time gets the cost of an access, or nothing.
 */
static void time_accesses_alone(struct sm_summary *sum, u64 cost_ps)
{
	u64 whole_ns = sum->measured_ns;

	sum->ops_per_s = sum->per_op_ps = sum->measured_ns = SM_UNKNOWN;
	sum->cpu_ns = sum->user_ns = sum->system_ns = SM_UNKNOWN;
	sum->min_share_ppm = sum->max_share_ppm = SM_UNKNOWN;
	if (!sm_known(cost_ps))
		return;
	sum->per_op_ps = cost_ps;
	sum->ops_per_s = sm_muldiv(1000, SM_NS_PER_S, cost_ps);
	sum->measured_ns = sm_muldiv(sum->ops, cost_ps, 1000);
	sum->lost_ns = sm_muldiv(sum->lost_ns, sum->measured_ns, whole_ns);
}

static bool collect(struct sm_run *run, struct sm_result *res)
{
	const struct sm_access_run *a = run->state;
	const enum sm_state state = run->cfg.state;
	struct sm_access *access = &res->access;
	u64 cost_ps = excess_ps(run, &a->cost);
	u32 i;

	res->summary.lock_node = sm_node_of(a->pages);
	for (i = 1; i < a->nr_lines; i++)
		if (sm_node_of(a->pages + a->order[i]) != res->summary.lock_node)
			res->summary.lock_node = SM_UNKNOWN;
	res->acquire.batch = a->nr_lines;

	access->from = run->threads[0]->cpu;
	if (run->cfg.threads > 1)
		access->to = run->threads[1]->cpu;
	access->timings = a->cost.timed.count;
	access->from_miss_ps = excess_ps(run, &a->from_miss);
	access->to_miss_ps = excess_ps(run, &a->to_miss);
	access->flushed_ps =
		state == SM_STATE_MEMORY ? access->from_miss_ps : excess_ps(run, &a->flushed);
	if (!sm_known(cost_ps) || !sm_known(access->from_miss_ps) ||
	    (sm_state_needs_two(state) && !sm_known(access->to_miss_ps)))
		return false;

	/* The evidence of the state is timings, and an emulator's mean nothing. */
	if (was_timed(cost_ps, res) && (run->machine->emulated || state_was_made(run, res)))
		access->cost_ps = cost_ps;
	else
		memset(run->threads[0]->hist, 0, sizeof(run->threads[0]->hist));
	time_accesses_alone(&res->summary, access->cost_ps);
	return true;
}

static const char *whereabouts(const struct sm_page *page)
{
	static const char *const places[SM_NR_STATES] = {
		[SM_STATE_OWN] = "in its own cache",
		[SM_STATE_MODIFIED] = "modified in the other CPU's cache",
		[SM_STATE_EXCLUSIVE] = "unmodified in the other CPU's cache",
		[SM_STATE_SHARED] = "in both CPUs' caches",
		[SM_STATE_MEMORY] = "in no cache",
	};
	u32 state;

	for (state = 0; state < SM_NR_STATES; state++)
		if (sm_page_has(page, "state", sm_params[SM_PARAM_STATE].words[state]))
			return places[state];
	return sm_fact(page->res, SM_CONFIG, "state");
}

static void say_answer(struct sm_page *page)
{
	const struct sm_result *res = page->res;
	const struct sm_access *access = &res->access;

	sm_say(page, "On CPU %s, one %s takes %s if the line is %s.", sm_page_count(access->from).s,
	       sm_fact(res, SM_CONFIG, "op"), sm_page_ps(access->cost_ps).s, whereabouts(page));
	if (sm_known(access->to)) {
		sm_say(page, " The other is CPU %llu", access->to);
		sm_say_relation(page);
		sm_say(page, ".");
	}
	sm_entry(page, "access");
}

static void say_details(struct sm_page *page)
{
	const struct sm_access *access = &page->res->access;

	if (sm_known(access->from_miss_ps)) {
		sm_say(page,
		       "With the line there, a load took %s longer than a cache hit on CPU %llu",
		       sm_page_ps(access->from_miss_ps).s, access->from);
		if (sm_known(access->to_miss_ps))
			sm_say(page, ", and %s longer on CPU %llu",
			       sm_page_ps(access->to_miss_ps).s, access->to);
		sm_say(page, ".");
	}
	sm_entry(page, "check");
	sm_say(page, "There are %s samples. Each is the mean of one access to each of %s lines.",
	       sm_page_count(access->timings).s, sm_page_count(page->res->acquire.batch).s);
	sm_entry(page, "samples");
}

SM_WORKLOAD(access, 50, .description = "time one access to a cache line in a known state",
	    .params = SM_PARAM_BIT(LINES) | SM_PARAM_BIT(OP) | SM_PARAM_BIT(STATE) |
		      SM_PARAM_BIT(ATOMICS),
	    .min_cpus = 1, .probed = true, .check = check, .bytes = bytes, .create = create,
	    .reset = reset, .collect = collect, .say_answer = say_answer,
	    .say_details = say_details);
