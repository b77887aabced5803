// SPDX-License-Identifier: GPL-2.0-only
/* spinctl run: one run. */
#include "core/config/workload.h"
#include "userctl/base/progress.h"
#include "userctl/c2c/explain.h"
#include "userctl/output/histogram.h"
#include "userctl/output/print.h"
#include "userctl/run/replay.h"
#include "userctl/run/session.h"

static int run_one(struct options *opts)
{
	const struct sm_config *cfg = &opts->cfg;
	struct printer printer;
	struct session session;
	struct record record;
	struct sm_error err;
	int ret = printer_init(&printer, opts);

	if (!ret)
		ret = session_open(&session, opts, &cfg->impl, sm_workload_of(cfg)->locking);
	if (ret)
		return ret;

	progress_start("run", (double)(cfg->warmup_ns + cfg->duration_ns) / SM_NS_PER_S);
	if (flag_value(opts, "explain"))
		ret = explain_run(&session, cfg, &record, &err);
	else
		ret = session_run(&session, cfg, &record, &err);
	progress_stop();
	if (ret) {
		note("%s", err.text);
		return session_close(&session, ret);
	}
	saver_add(&session.saver, &record);
	print_record(&printer, &record);
	ret = check_status(&record) ?: histogram_save(&record, opts->plot);
	record_free(&record);
	return session_close(&session, ret);
}

static int run_main(struct options *opts)
{
	return replay_main(opts, run_one);
}

COMMAND(run, .order = 10, .summary = "measure one lock, and print a histogram of its waits",
	.description =
		"Has threads fight over one lock, and prints their throughput, how fairly they shared it, and a histogram of their waits. It measures in the kernel module if that is loaded, and otherwise in user space. To tell which of two locks is faster, use spinctl compare.",
	.examples = EXAMPLES("spinctl run --impl cas --threads 2",
			     "spinctl run --impl tas --pretest none --think-ns 100 -o tas.rec",
			     "spinctl run --workload pingpong --cpus 0,1 --format json",
			     "spinctl run --impl pg --threads 2 --explain",
			     "spinctl run --backoff none --plot waits.svg",
			     "spinctl run --replay tas.rec"),
	.flags = FLAGS(
		ROWS_FLAG,
		{ "explain", NULL,
		  "also say what a change of owner costs, beside the cost of moving one cache line" },
		REPLAY_FLAG),
	.takes = TAKES_RUN | TAKES_PLOT, .main = run_main);
