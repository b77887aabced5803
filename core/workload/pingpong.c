// SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only
/* workload=pingpong: the threads pair off, and each pair forces cache lines back and forth. */
#include "core/engine/run.h"
#include "core/record/page.h"

#define for_each_pair(pair, run, i) \
	for ((i) = 0; (i) < (run)->cfg.threads && ((pair) = (run)->threads[i]->pair); (i) += 2)

static int check(struct sm_config *cfg, struct sm_error *err)
{
	if (cfg->threads % 2 || cfg->threads > cfg->cpus.count)
		return sm_fail(
			err,
			"threads=%llu: pingpong runs pairs of CPUs; allowed: an even number up to %u",
			cfg->threads, cfg->cpus.count);
	if (cfg->op > SM_OP_STORE)
		return sm_fail(
			err,
			"op=%s: pingpong cannot pass a line back and forth with it; allowed: cas, xchg or store",
			sm_params[SM_PARAM_OP].words[cfg->op]);
	return 0;
}

static u64 bytes(const struct sm_config *cfg)
{
	return cfg->threads / 2 * sm_pair_bytes(cfg->lines);
}

static bool create(struct sm_run *run, u64 *random)
{
	u32 i;

	run->bare_loop = sm_pingpong_loop;
	for (i = 0; i < run->cfg.threads; i += 2) {
		struct sm_pair *pair = sm_pair_create(run, i, run->cfg.lines, run->cfg.op, random);

		if (!pair)
			return false;
		pair->fills_hist = true;
		/* A sample is 2 * trips transfers. */
		run->threads[i]->work.sample_shift = sm_bit_length(pair->trips);
	}
	return true;
}

static void reset(struct sm_run *run)
{
	struct sm_pair *pair;
	u32 i;

	for_each_pair(pair, run, i)
	{
		u64 sample_ns = 2ULL * pair->trips * run->progress.slow_transfer_ns;

		sm_pair_reset(pair);
		run->threads[i]->work.gap_ticks = sm_run_ticks(run, SM_MIN_GAP_NS + sample_ns);
		run->threads[i + 1]->work.gap_ticks = run->threads[i]->work.gap_ticks;
	}
}

/* The slowest pair decides what is a gap. */
static void settle(struct sm_run *run, u64 elapsed_ticks)
{
	struct sm_pair_summary summary;
	struct sm_pair *pair;
	u64 slowest_ps = 0;
	u32 i;

	for_each_pair(pair, run, i)
	{
		sm_pair_summarize(pair, &summary);
		if (!summary.samples)
			return;
		slowest_ps = sm_max(slowest_ps, sm_one_way_ps(pair, &run->machine->clock,
							      summary.median_ticks));
	}
	sm_run_saw_transfer(run, slowest_ps);
}

static void collect_lines(const struct sm_clock *clock, struct sm_pair *pair,
			  struct sm_pair_row *pair_row, struct sm_result *res)
{
	u32 i;

	for (i = 0; i < pair->nr_lines; i++) {
		struct sm_line *line = &pair->line[i];
		struct sm_line_row *row;

		/* Pages are placed one by one; a pair's node is known only if they agree. */
		if (sm_node_of(pair->pages + pair->offset[i]) != pair_row->node)
			pair_row->node = SM_UNKNOWN;
		row = line->count ? sm_result_add_row(res, SM_SECTION_LINE) : NULL;
		if (!row)
			continue;
		row->id = res->lines.count - 1;
		row->pair = pair_row->id;
		row->offset = pair->offset[i];
		row->samples = line->count;
		row->median_ps = sm_one_way_ps(pair, clock, sm_line_median(line));
		row->min_ps = sm_one_way_ps(pair, clock, line->min_ticks);
	}
}

static bool collect_pair(const struct sm_run *run, struct sm_pair *pair, struct sm_result *res)
{
	struct sm_pair_row *row = sm_result_add_row(res, SM_SECTION_PAIR);
	const struct sm_clock *clock = &run->machine->clock;
	struct sm_pair_summary summary;

	if (!row)
		return false;
	sm_pair_summarize(pair, &summary);
	row->id = res->pairs.count - 1;
	row->from = run->threads[pair->ping]->cpu;
	row->to = run->threads[pair->pong]->cpu;
	row->node = sm_node_of(pair->pages);
	row->samples = summary.samples;
	if (!summary.samples)
		return false;
	row->median_ps = sm_one_way_ps(pair, clock, summary.median_ticks);
	row->min_ps = sm_one_way_ps(pair, clock, summary.min_ticks);
	row->max_ps = sm_one_way_ps(pair, clock, summary.max_ticks);
	collect_lines(clock, pair, row, res);
	return true;
}

static bool collect(struct sm_run *run, struct sm_result *res)
{
	struct sm_pair *pair;
	bool sampled = true;
	u32 i;

	for_each_pair(pair, run, i) sampled &= collect_pair(run, pair, res);
	if (res->pairs.count)
		res->summary.lock_node = sm_pair_row(res, 0)->node;
	res->acquire.batch = run->threads[0]->pair->trips;
	return sampled;
}

static void say_pair(struct sm_page *page, const struct sm_pair_row *pair)
{
	sm_say_transfer(page, pair->median_ps, pair->from, pair->to);
	if (!pair->id)
		sm_say_relation(page);
	sm_say(page, ". The fastest line measured takes %s, and the slowest %s.",
	       sm_page_ps(pair->min_ps).s, sm_page_ps(pair->max_ps).s);
	sm_entry(page, "transfer");
}

static void say_answer(struct sm_page *page)
{
	if (page->res->pairs.count)
		say_pair(page, sm_pair_row(page->res, 0));
	sm_say_percentiles(page, &page->res->acquire);
	sm_entry(page, "one way");
}

static void say_details(struct sm_page *page)
{
	const struct sm_result *res = page->res;
	u32 i;

	for (i = 1; i < res->pairs.count; i++)
		say_pair(page, sm_pair_row(res, i));
	sm_say_throughput(page, "moved a line");
	sm_entry(page, "throughput");
	sm_say(page,
	       "There are %s samples. Each is the mean one-way time of %s round trips of one line.",
	       sm_page_count(res->acquire.count).s, sm_page_count(res->acquire.batch).s);
	sm_entry(page, "samples");
}

SM_WORKLOAD(pingpong, 40, .description = "force a cache line back and forth between two CPUs",
	    .params = SM_PARAM_BIT(LINES) | SM_PARAM_BIT(OP), .min_cpus = 2, .check = check,
	    .bytes = bytes, .create = create, .reset = reset, .settle = settle, .collect = collect,
	    .say_answer = say_answer, .say_details = say_details);
