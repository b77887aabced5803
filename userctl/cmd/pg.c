// SPDX-License-Identifier: GPL-2.0-only
/* spinctl pg: whether a PostgreSQL patch is right, and what it does to the real server's speed. */
#include "userctl/pg/print.h"
#include "userctl/run/replay.h"

static int run_steps(struct pg_job *job, struct session *session)
{
	struct workspace workspace;
	int ret = workspace_open(&workspace);

	ret = ret ?: job_examine(job, &workspace);
	ret = ret ?: job_choose(job, session);
	ret = ret ?: job_measure(job, session);
	job_free(job);
	workspace_close(&workspace);
	return ret;
}

static int run_job(struct options *opts)
{
	struct pg_job *job = xcalloc(1, sizeof(*job));
	int ret = job_take_flags(job, opts);
	struct session session;

	ret = ret ?: session_open_hosted(&session, opts);
	if (!ret)
		ret = session_close(&session, run_steps(job, &session));
	free(job);
	return ret;
}

static int pg_main(struct options *opts)
{
	return replay_main(opts, run_job);
}

static int pg_show(const struct options *opts, const struct record *const *records, size_t count)
{
	return compare_show_with(opts, records, count, pg_present);
}

COMMAND(pg, .order = 13, .summary = "is a PostgreSQL patch right, and is it faster?",
	.arguments = "BEFORE AFTER...",
	.description =
		"Builds each side's real server. If a side changes the locks, it first searches them for bugs, and reads their memory ordering on other architectures. Then it times the operations that run changed code, inside the servers' backends. A side is a source directory, DIR@REVISION, or a patch to the first side; a series is a mailbox, a folder of patches, or files joined by commas. A parameter, and each flag marked \"per side\", is given once for all sides or once for each.",
	.examples = EXAMPLES("spinctl pg ~/postgres v2-0001-faster-lwlock.patch",
			     "spinctl pg ~/postgres@master ~/postgres@my-branch --threads 1,8,64",
			     "spinctl pg ~/postgres my.patch --driver my-test.c",
			     "spinctl pg ~/postgres my.patch --pgbench select-only",
			     "spinctl pg ~/postgres ~/postgres --cc gcc --cc clang"),
	.flags = FLAGS(
		{ "lock", "NAME,...",
		  "the operations to time: spin, lwlock, lwlock-shared, lwlock-mixed, lwlock-var, atomic-add, atomic-cas, atomic-exchange, buffer-pin, buffer-lock, buffer-evict, snapshot, wal-insert, relation-lock, or all (default: those that run changed code)" },
		{ "driver", "FILE.c",
		  "time your own operation: a file that defines spinmod_operation(); per side" },
		{ "pgbench", "NAME|FILE",
		  "time pgbench with select-only, simple-update, tpcb-like, or your script; --threads gives its clients" },
		{ "pgbench-setup", "FILE",
		  "a pgbench script to run once, after its tables are filled" },
		{ "scale", "N", "pgbench's scale (default: the most clients, from 2 to 100)" },
		{ "cc", "COMPILER", "per side (default: gcc)" },
		{ "cflags", "FLAGS", "added to -O2 and the tree's own; per side" },
		{ "configure", "FLAGS", "added to those of configure; per side" },
		{ "setting", "'NAME=VALUE ...'",
		  "server settings, such as huge_pages=off; per side" },
		{ "build-only", NULL,
		  "say what differs, and measure nothing; this takes a cross compiler too" },
		{ "check-only", NULL,
		  "check that the locks are right, and stop; one side is enough" },
		{ "no-check", NULL, "time the sides without checking them" },
		{ "check-seed", "N", "repeat the check's search from this seed (default: 1)" },
		{ "check-schedules", "N", "how many schedules the check tries (default: 100000)" },
		{ "details", NULL, "print every table, and every name" }, COMPARE_FLAGS,
		REPLAY_FLAG),
	.rewords = FLAGS(
		{ "budget", "SECONDS",
		  "how long to measure (default: 3 for each operation and count, and at least 10; 120 for pgbench)" },
		{ "threads", "N,N...", "the numbers of backends, such as 1,2,4-8 (default: 2)" },
		{ "fail-if", "VERDICT,...",
		  "exit with 1 on such a verdict, such as slower; or on weaker memory ordering" },
		COMPARE_THINK_FLAG),
	.workloads = "pound,ring,lwlock",
	.hides =
		"impl,backend,context,duration_ms,pretest,width,delay,delay_count,backoff,spins_per_delay,spins_start,trace_ns,trace,fault",
	.typed_only = (const char *const[]){ "", "cc", "cflags", "configure", "setting", "driver",
					     "pgbench", "pgbench-setup", NULL },
	.takes = TAKES_RUN | TAKES_PLOT, .main = pg_main, .show = pg_show);
