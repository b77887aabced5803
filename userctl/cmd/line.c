// SPDX-License-Identifier: GPL-2.0-only
/* spinctl line: what one instruction costs, given where its cache line is. */
#include "userctl/c2c/output.h"
#include "userctl/line/output.h"
#include "userctl/line/plan.h"
#include "userctl/run/plan.h"

static int present(const struct options *opts, const struct line_costs *costs)
{
	struct plot plot;

	if (!costs->count)
		return failed("no access was measured");
	if (opts->format == FORMAT_JSON)
		json_print(line_json(costs));
	else if (opts->format == FORMAT_CSV)
		line_print_csv(costs);
	else if (opts->format != FORMAT_RECORD)
		line_print(costs, opts->format);
	if (!opts->plot)
		return EXIT_OK;
	if (!line_plot(costs, &plot))
		return failed("%s was not drawn: every cell is empty", opts->plot);
	return plot_save(&plot, opts->plot);
}

static int line_show(const struct options *opts, const struct record *const *records, size_t count)
{
	struct line_costs costs;
	int ret;

	line_costs_build(&costs, records, count);
	ret = present(opts, &costs);
	line_costs_free(&costs);
	return ret;
}

static int carry_out(struct session *session, struct c2c_plan *plan)
{
	struct records records = { 0 };
	int ret = c2c_measure(session, plan, c2c_plan_runs(plan), NULL, &records), shown = EXIT_OK;
	size_t count;
	const struct record **all = plan_pointers(&records, 0, &count);

	if (count)
		shown = line_show(session->opts, all, count);
	free(all);
	records_free(&records);
	return ret ? ret : shown;
}

static int line_main(struct options *opts)
{
	struct session session;
	struct line_plan plan;
	int ret = line_plan_request(&plan, opts) ?: session_open(&session, opts, NULL, 0);

	if (ret)
		return ret;
	ret = line_plan_settle(&plan, &session);
	if (!ret && flag_value(opts, "dry-run"))
		c2c_print_plan(&plan.runs, opts->format);
	else if (!ret)
		ret = carry_out(&session, &plan.runs);
	c2c_plan_free(&plan.runs);
	return session_close(&session, ret);
}

COMMAND(line, .order = 65, .summary = "time each instruction, by where its cache line is",
	.description =
		"Says what a load, a store or an atomic instruction costs, depending on which CPU last wrote or read its cache line, and what that means for a lock. It prints one table for each way in which two CPUs are related, such as sharing a core, a cache or nothing. Ctrl-C keeps what is finished.",
	.examples = EXAMPLES(
		"spinctl line", "spinctl line --cpus 0,5 --plot line.png -o line.rec",
		"spinctl line --op cas,load-cas --state modified --budget 10 --format json"),
	.flags = FLAGS(
		{ "op", "OP,...",
		  "load, store, xchg, add, cas, cas-fail or load-cas (default: all)" },
		{ "state", "STATE,...",
		  "where the line is: own (this CPU wrote it last), modified (the other did), exclusive (only the other has read it), shared (both have) or memory (default: all)" },
		{ "budget", "SECONDS", "the time for all tables together (default: 2 for each)" },
		{ "rounds", "N", "how often each time is measured (default: as often as fits)" },
		{ "dry-run", NULL, "print the plan, and measure nothing" }),
	.rewords = FLAGS(
		{ "cpus", "LIST",
		  "the CPUs to choose pairs from (default: all); of two, the first makes the access" },
		{ "lines", "N",
		  "the cache lines in one timing, a power of two from 8 to 256 (default: 32)" }),
	.workloads = "access",
	.hides = "threads,place,duration_ms,warmup_ms,trace_ns,trace,fault,counters,slice_us",
	.takes = TAKES_RUN | TAKES_PLOT, .main = line_main, .show = line_show);
