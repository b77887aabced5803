// SPDX-License-Identifier: GPL-2.0-only
/* spinctl c2c: the cost of moving a cache line, between every pair of CPUs. */
#include "userctl/c2c/output.h"

static int present(const struct options *opts, const struct c2c_matrix *matrix)
{
	struct plot plot = { 0 };

	if (!matrix->nr_layers)
		return failed("no pair was measured");
	if (opts->format == FORMAT_JSON)
		c2c_print_json(matrix);
	else if (opts->format == FORMAT_CSV)
		c2c_print_csv(matrix);
	else if (opts->format != FORMAT_RECORD)
		c2c_print(matrix, opts->format);
	if (!opts->plot)
		return EXIT_OK;
	c2c_heat_map(matrix, &plot);
	return plot_save(&plot, opts->plot);
}

static int c2c_show(const struct options *opts, const struct record *const *records, size_t count)
{
	struct c2c_matrix matrix;
	int ret;

	c2c_matrix_build(&matrix, records, count);
	ret = present(opts, &matrix);
	c2c_matrix_free(&matrix);
	return ret;
}

static int carry_out(struct session *session, struct c2c_plan *plan)
{
	struct c2c_matrix matrix = { 0 };
	int ret = c2c_measure(session, plan, c2c_plan_runs(plan), &matrix, NULL), shown = EXIT_OK;

	c2c_matrix_finish(&matrix);
	if (matrix.runs.count)
		shown = present(session->opts, &matrix);
	c2c_matrix_free(&matrix);
	return ret ? ret : shown;
}

static int c2c_main(struct options *opts)
{
	struct session session;
	struct c2c_plan plan;
	int ret = c2c_plan_request(&plan, opts) ?: session_open(&session, opts, NULL, 0);

	if (ret)
		return ret;
	ret = c2c_plan_settle(&plan, &session);
	if (!ret && flag_value(opts, "dry-run"))
		c2c_print_plan(&plan, opts->format);
	else if (!ret)
		ret = carry_out(&session, &plan);
	c2c_plan_free(&plan);
	return session_close(&session, ret);
}

COMMAND(c2c, .order = 60, .summary = "time the move of a cache line between every two CPUs",
	.description =
		"Says how long a cache line takes to move from one CPU to another, for every pair of CPUs. No contended lock can change owner faster than that. Two threads force lines back and forth, and the time given is one way. Ctrl-C keeps what is finished.",
	.examples = EXAMPLES("spinctl c2c", "spinctl c2c --op cas,store --plot c2c.png -o c2c.rec",
			     "spinctl c2c --cpus 0,1 --rounds 1000 --format json",
			     "spinctl c2c --pairs sample --dry-run"),
	.flags = FLAGS(
		{ "op", "cas|xchg|store,...",
		  "move the line by compare-and-swap, exchange or a plain store; one or more (default: cas)" },
		{ "pairs", "all|sample",
		  "every pair (the default), or 8 of each kind: sharing a core, a cache, a package or nothing" },
		{ "rounds", "N", "how often each pair is measured, on new lines (default: 3)" },
		{ "parallel", NULL, "measure pairs that share no core at the same time" },
		{ "dry-run", NULL, "print the plan, and measure nothing" }),
	.rewords = FLAGS({ "cpus", "LIST", "the CPUs to pair, such as 0-3,8 (default: all)" },
			 { "threads", "N", "pair only the first N CPUs, in the order of --place" },
			 { "duration-ms", "MS",
			   "the time for one pair in one round (default: 1 for 16 lines)" },
			 { "warmup-ms", "MS",
			   "how long each pair runs before that (default: 0.1)" }),
	.workloads = "pingpong", .hides = "trace_ns,trace,fault,counters,slice_us",
	.takes = TAKES_RUN | TAKES_PLOT, .main = c2c_main, .show = c2c_show);
