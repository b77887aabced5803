// SPDX-License-Identifier: GPL-2.0-only
/* spinctl trace: one run under trace-cmd, and what interrupted its slowest acquisitions. */
#include <fcntl.h>
#include <unistd.h>

#include "core/config/workload.h"
#include "userctl/base/progress.h"
#include "userctl/base/signals.h"
#include "userctl/output/print.h"
#include "userctl/run/backend.h"
#include "userctl/run/replay.h"
#include "userctl/run/session.h"
#include "userctl/trace/trace.h"

#define DEFAULT_FILE "trace.dat"
#define DEFAULT_TOP 10
#define MAX_TOP 1000
/* Longer than a turn with the lock and shorter than an interrupt, but for what the holder adds. */
#define TURN_NS 1000

struct tracing {
	const char *path;
	u64 top;
	struct printer printer;
	struct session session;
	struct record record;
};

/* Refuse what can be refused before trace-cmd starts, and choose the threshold. */
static int prepare(struct tracing *tracing, struct sm_config *cfg)
{
	struct sm_config *effective = xcalloc(1, sizeof(*effective));
	struct sm_error err;
	int ret = session_resolve(&tracing->session, cfg, effective, &err), fd;

	if (!ret && !sm_given(cfg, TRACE_NS)) {
		cfg->trace_ns = effective->threads * (TURN_NS + cfg->hold_ns);
		cfg->given |= SM_PARAM_BIT(TRACE_NS);
	}
	free(effective);
	if (ret)
		return bad_input("%s", err.text);
	fd = module_open("run", O_RDWR, &err);
	if (fd < 0)
		return failed("only the kernel module can be traced, and %s", err.text);
	close(fd);
	return EXIT_OK;
}

/* On success there is a record to free, and *@traced says whether there is a trace too. */
static int record_run(struct tracing *tracing, const struct sm_config *cfg, bool *traced)
{
	struct tracer tracer;
	struct sm_error err;
	int ret;

	catch_interrupts();
	ret = tracer_start(&tracer, tracing->path);
	if (ret)
		return ret;
	progress_start("trace", (double)(cfg->warmup_ns + cfg->duration_ns) / SM_NS_PER_S);
	ret = session_run(&tracing->session, cfg, &tracing->record, &err);
	progress_stop();
	if (ret)
		note("%s", err.text);
	*traced = !tracer_stop(&tracer, !ret);
	return ret;
}

static int analyse(const struct tracing *tracing, struct slowest *slowest)
{
	int ret = tracer_read(tracing->path, slowest_find, slowest);

	if (ret)
		return ret;
	if (slowest->dropped)
		note("the kernel dropped events, so waits and interruptions may be missing; shorten the run or raise --trace-ns");
	if (!slowest->start_ns)
		return failed("%s does not hold the start of the run", tracing->path);
	return slowest->count ? tracer_read(tracing->path, slowest_explain, slowest) : EXIT_OK;
}

static int present(struct tracing *tracing, bool traced)
{
	enum format format = tracing->printer.format;
	struct slowest slowest;
	int ret;

	slowest_init(&slowest, tracing->top, getpid());
	ret = traced ? analyse(tracing, &slowest) : EXIT_FAILED;
	/* JSON is one object with both parts, and CSV is the waits alone. */
	if (!ret)
		slowest_print(&slowest, &tracing->record, tracing->path, format);
	if (format == FORMAT_JSON ? ret : format != FORMAT_CSV)
		print_record(&tracing->printer, &tracing->record);
	slowest_free(&slowest);
	fflush(stdout);
	if (traced)
		note("the events are in %s, for trace-cmd report or KernelShark", tracing->path);
	return check_status(&tracing->record) ? EXIT_FAILED : ret;
}

static int trace_main(struct options *opts)
{
	struct tracing tracing = { .path = opts->output ? opts->output : DEFAULT_FILE,
				   .top = DEFAULT_TOP };
	struct sm_config *cfg = &opts->cfg;
	bool threshold = sm_given(cfg, TRACE_NS), traced;
	int ret;

	if (opts->backend == BACKEND_NATIVE)
		return bad_input(
			"backend=native: only the module has trace events; allowed: auto, kernel");
	opts->backend = BACKEND_KERNEL;
	opts->output = flag_value(opts, "record");
	if (opts->output && !strcmp(opts->output, tracing.path))
		return bad_input("record=%s: that is the trace's file too", opts->output);
	ret = printer_init(&tracing.printer, opts);
	if (!ret)
		ret = flag_count(opts, "top", 1, MAX_TOP, &tracing.top);
	if (!ret)
		ret = options_replay(opts);
	/* A replayed record most likely says "off". */
	if (!threshold)
		sm_config_unset(cfg, &sm_params[SM_PARAM_TRACE_NS]);
	if (!ret)
		ret = session_open(&tracing.session, opts, &cfg->impl,
				   sm_workload_of(cfg)->locking);
	if (ret)
		return ret;

	ret = prepare(&tracing, cfg);
	if (!ret)
		ret = record_run(&tracing, cfg, &traced);
	if (!ret) {
		record_set(&tracing.record, SM_WARNING, "traced",
			   "the run was traced, which makes each interruption longer");
		saver_add(&tracing.session.saver, &tracing.record);
		ret = present(&tracing, traced);
		record_free(&tracing.record);
	}
	return session_close(&tracing.session, ret);
}

COMMAND(trace, .order = 105, .summary = "trace a run, and say what interrupted its slowest waits",
	.description =
		"Does one run in the module while trace-cmd records its events, the interrupts and the scheduler into a file. It then lists the slowest of the acquisitions that were timed, with what interrupted each. It needs root.",
	.examples = EXAMPLES("spinctl trace -o trace.dat --impl cas --threads 2",
			     "spinctl trace --context preempt --hold-ns 500 --top 20"),
	.flags = FLAGS({ "top", "N", "how many waits to list (default: 10)" },
		       { "record", "FILE", "where to save the run's record" }, ROWS_FLAG,
		       REPLAY_FLAG),
	.rewords = FLAGS(
		{ "output", "FILE",
		  "where to save the trace (also -o; default: " DEFAULT_FILE ")" },
		{ "trace-ns", "NS",
		  "trace the waits that take longer than this (default: a microsecond plus --hold-ns, times the threads)" }),
	.workloads = "pound,ring,lwlock", .hides = "backend,trace", .takes = TAKES_RUN,
	.main = trace_main);
