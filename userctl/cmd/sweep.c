// SPDX-License-Identifier: GPL-2.0-only
/* spinctl sweep: every combination of some parameters' values. */
#include "userctl/base/signals.h"
#include "userctl/run/replay.h"
#include "userctl/sweep/sweep.h"

#define MAX_BUDGET_S 604800

/* --threads LIST is short for --vary threads=LIST.  Returns how many of @vary there are to free. */
static size_t take_axes(const struct options *opts, char **vary)
{
	const char *threads = flag_value(opts, "threads");
	size_t count = 0;
	int i;

	for (i = 0; i < opts->nr_uses; i++)
		if (!strcmp(opts->uses[i].flag->name, "vary"))
			vary[count++] = xasprintf("%s", opts->uses[i].value);
	if (threads)
		vary[count++] = xasprintf("threads=%s", threads);
	return count;
}

static int check_unvaried(const struct sweep_plan *plan)
{
	int ret = EXIT_OK;
	size_t i;

	for (i = 0; i < plan->nr_vary && !ret; i++) {
		char *key = xasprintf("%.*s", (int)strcspn(plan->vary[i], "="), plan->vary[i]);
		const struct sm_param *param = sm_param_find(key);

		if (param && plan->base->given & sm_param_bit(param))
			ret = bad_input("%s: both set and varied; give one of them", param->key);
		free(key);
	}
	return ret;
}

static int present(const struct options *opts, const struct sweep_result *result)
{
	struct plot plot;

	if (opts->format != FORMAT_RECORD)
		sweep_print(result, opts->format);
	fflush(stdout);
	/* A table of numbers has no place for it. */
	if (opts->format == FORMAT_CSV && result->nr_skipped)
		note("%zu combinations could not run; --format table lists them",
		     result->nr_skipped);
	if (!opts->plot)
		return EXIT_OK;
	if (!sweep_plot(result, METRIC_OPS_PER_S, &plot))
		return failed("%s was not drawn: nothing was measured", opts->plot);
	return plot_save(&plot, opts->plot);
}

static int run_sweep(struct session *session, const struct sweep_plan *plan,
		     struct records *records)
{
	const struct options *opts = session->opts;
	struct sweep_result result;
	int ret = sweep_run(session, plan, records, &result), shown = EXIT_OK;

	if (ret != EXIT_BAD_INPUT && opts->format == FORMAT_RECORD)
		plan_print_records(records, stdout);
	if (ret != EXIT_BAD_INPUT && result.first)
		shown = present(opts, &result);
	if (interrupted() && opts->output && result.first)
		note("to go on: spinctl sweep --resume -o %s", opts->output);
	sweep_free(&result);
	return ret ? ret : shown;
}

static int sweep_axes(struct options *opts)
{
	bool dry_run = flag_value(opts, "dry-run"), resume = flag_value(opts, "resume");
	char **vary = xcalloc(opts->nr_uses, sizeof(*vary));
	size_t nr_vary = take_axes(opts, vary);
	struct sweep_plan plan = { .base = &opts->cfg,
				   .vary = (const char *const *)vary,
				   .nr_vary = nr_vary };
	struct records records = { 0 };
	struct saved_sweep saved;
	struct session session;
	int ret = flag_count(opts, "repeats", 1, SWEEP_MAX_REPEATS, &plan.repeats);

	if (!ret)
		ret = flag_number(opts, "budget", 0.01, MAX_BUDGET_S, &plan.budget_s);
	if (!ret)
		ret = check_unvaried(&plan);
	if (!ret && resume)
		ret = sweep_resume(opts, &plan, &saved, &records);
	if (!ret)
		ret = sweep_open(&session, opts, &plan);
	if (ret)
		goto out;

	if (dry_run)
		ret = sweep_dry_run(&session, &plan, &records, opts->format);
	else
		ret = run_sweep(&session, &plan, &records);
	ret = session_close(&session, ret);
out:
	records_free(&records);
	while (nr_vary)
		free(vary[--nr_vary]);
	free(vary);
	return ret;
}

static int sweep_main(struct options *opts)
{
	return replay_main(opts, sweep_axes);
}

static int sweep_show(const struct options *opts, const struct record *const *records, size_t count)
{
	struct sweep_result result;
	int ret;

	sweep_analyse(records, count, &result);
	ret = result.first ? present(opts, &result) :
			     failed("these records of sweep lack their plan; try show --each");
	sweep_free(&result);
	return ret;
}

COMMAND(sweep, .order = 14,
	.summary = "every combination of some parameters, and the tipping point",
	.description =
		"Runs every combination of the varied values several times, in shuffled order, and says where throughput peaks and where it has fallen to half. Unless threads is given, it goes through 1, 2, 4, ... and each boundary of the topology. A run lasts 100 ms unless --duration-ms or --budget says otherwise.",
	.examples =
		EXAMPLES("spinctl sweep --vary impl=pg,cas,mcs --vary threads=1-8",
			 "spinctl sweep --vary think_ns=0,100,1000 --plot think.svg -o think.rec",
			 "spinctl sweep --vary cpus=0+1,0+2 --dry-run",
			 "spinctl sweep --resume -o think.rec"),
	.flags = FLAGS(
		{ "vary", "KEY=V1,V2...", "an axis; 1-8 is a range, and 0+2 a list in a list" },
		{ "threads", "N,N...", "short for --vary threads=N,N..." },
		{ "repeats", "N", "runs of each combination (default: 9)" },
		{ "budget", "SECONDS", "choose duration_ms so that it takes about this long" },
		{ "dry-run", NULL, "print the plan and its time, and run nothing" },
		{ "resume", NULL, "make the runs that the file of -o still lacks" }, REPLAY_FLAG),
	.rewords = FLAGS({ "duration-ms", "MS", "the length of one run (default: 100)" },
			 { "warmup-ms", "MS",
			   "the warm-up before each run (default: a tenth of it)" }),
	.takes = TAKES_RUN | TAKES_PLOT, .main = sweep_main, .show = sweep_show);
