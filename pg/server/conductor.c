// SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only
/*
 * Takes a config from spinctl, has the backends run it, and gives back the
 * record.  It takes none of the server's locks, so it can report their hangs.
 */
#include "pg/server/server.h"

#include <unistd.h>

#include "postmaster/bgworker.h"

#define CHECK_NS (100 * SM_NS_PER_MS)
/* Far longer than a slice, and than PostgreSQL takes here to call a spinlock stuck. */
#define STUCK_NS (4 * SM_NS_PER_S)
/* For the backends to notice that the run has been stopped. */
#define GRACE_NS (3 * CHECK_NS)

/* If spinctl has gone, its keeper is about to kill the server. */
static void __attribute__((__noreturn__)) await_end(void)
{
	for (;;)
		pause();
}

static void transfer(void *data, size_t bytes, bool out)
{
	while (bytes) {
		ssize_t done = out ? write(SM_PG_CHANNEL_FD, data, bytes) :
				     read(SM_PG_CHANNEL_FD, data, bytes);

		if (done < 0 && errno == EINTR)
			continue;
		if (done <= 0)
			await_end();
		data = (char *)data + done;
		bytes -= done;
	}
}

static void reply(enum sm_pg_reply_kind kind, u32 code, const void *text, size_t bytes)
{
	struct sm_pg_reply head = { kind, code, bytes };

	transfer(&head, sizeof(head), true);
	transfer((void *)text, bytes, true);
}

static void __attribute__((__noreturn__)) give_up(enum sm_status status, const char *reason)
{
	reply(SM_PG_FAILED, status, reason, strlen(reason));
	await_end();
}

static void *must(void *memory)
{
	if (!memory)
		give_up(SM_STATUS_ABORTED, "the engine ran out of memory");
	return memory;
}

/* Called after each wait that timed out, so that time spent stopped is not held against a run. */
static void watch_run(u32 *round, u64 *still_ns, u64 *stopped_ns)
{
	struct sm_run *run = sm_pg->run;

	*still_ns = *round == sm_load(&run->meeting.round) ? *still_ns + CHECK_NS : 0;
	*round = sm_load(&run->meeting.round);
	if (*still_ns >= STUCK_NS)
		give_up(SM_STATUS_STUCK, "no backend came back from its operation");
	*stopped_ns += sm_run_stopped(run) ? CHECK_NS : 0;
	if (*stopped_ns > GRACE_NS && run->stop.status == SM_STATUS_STUCK)
		give_up(SM_STATUS_STUCK, "a backend never came back from its operation");
	reply(SM_PG_ALIVE, 0, NULL, 0);
}

/* Outside a run it is spinctl that loses patience. */
static void await_backends(void)
{
	u64 still_ns = 0, stopped_ns = 0;
	u32 round = 0, pending;

	/* Pairs with the end of sm_pg_obey() in backend.c. */
	while ((pending = sm_load_acquire(&sm_pg->pending))) {
		u64 began_ns = sm_host_ns();

		if (sm_load_acquire(&sm_pg->status))
			give_up(sm_pg->status, sm_pg->reason.text);
		sm_host_wait(&sm_pg->pending, pending, CHECK_NS);
		if (sm_pg->command == SM_PG_RUN && sm_host_ns() - began_ns > CHECK_NS / 2)
			watch_run(&round, &still_ns, &stopped_ns);
	}
}

static void command(enum sm_pg_command what)
{
	sm_pg->command = what;
	sm_pg->pending = spinmod_backends;
	/* Pairs with sm_pg_await_command() in backend.c. */
	sm_store_release(&sm_pg->commands, sm_pg->commands + 1);
	sm_host_wake(&sm_pg->commands);
	await_backends();
}

static int read_request(struct sm_config *cfg, struct sm_error *err)
{
	struct sm_pg_request *request = &sm_pg->request;
	static struct sm_cpu_list usable;
	char *text;
	int ret;

	transfer(request, sizeof(*request), false);
	text = must(calloc(1, request->config_bytes + 1));
	transfer(text, request->config_bytes, false);
	sm_pg->watched = must(sm_host_alloc_pages(request->nr_watched * sizeof(s64), 0));
	sm_pg->entered = must(sm_host_alloc_pages(request->nr_watched, 0));
	transfer(sm_pg->watched, request->nr_watched * sizeof(s64), false);

	sm_config_init(cfg);
	ret = sm_config_parse(cfg, text, err);
	free(text);
	usable = cfg->cpus;
	if (!ret)
		ret = sm_config_resolve(cfg, SM_BACKEND_NATIVE, &usable, err);
	cfg->given = request->given;
	cfg->ignored = request->ignored;
	return ret;
}

static void measure(struct sm_run *run)
{
	struct sm_text record = { 0 };
	struct sm_result res;

	sm_pg->run = run;
	command(SM_PG_SETUP);
	command(SM_PG_RUN);
	/* After a violation the server's own locks are not to be trusted with a commit. */
	if (run->stop.status != SM_STATUS_VIOLATION)
		command(SM_PG_TEARDOWN);
	sm_pg->run = NULL;
	if (sm_run_collect(run, &res))
		must(NULL);
#ifndef SM_PG_SEES_SPINS
	res.summary.contended = SM_UNKNOWN;
	res.summary.spin_fraction_ppm = SM_UNKNOWN;
#endif
	sm_record_write(&res, &record);
	if (record.failed)
		must(NULL);
	if (sm_pg->request.nr_watched)
		reply(SM_PG_ENTERED, 0, sm_pg->entered, sm_pg->request.nr_watched);
	reply(SM_PG_RECORD, 0, record.data, record.len);
	sm_text_free(&record);
	sm_result_free(&res);
}

static void serve_request(void)
{
	static struct sm_config cfg;
	static struct sm_kept kept;
	struct sm_error err;
	struct sm_run *run;
	int ret;

	sm_pg_forget_pages();
	ret = read_request(&cfg, &err);
	if (!ret) {
		kept = sm_pg_lock_pages((int)cfg.node);
		sm_pg->request.machine.kept = &kept;
		ret = sm_run_create(&cfg, &sm_pg->request.machine, &run, &err);
	}
	if (ret) {
		reply(SM_PG_REFUSED, -ret, err.text, strlen(err.text));
		return;
	}
	measure(run);
	sm_run_destroy(run);
}

static void on_shutdown(int number)
{
	exit(0); /* NOLINT(bugprone-signal-handler): it is idle in read(), and holds nothing */
}

void spinmod_conduct(void)
{
	signal(SIGTERM, on_shutdown);
	BackgroundWorkerUnblockSignals();
	await_backends();
	command(SM_PG_PREPARE);
	reply(SM_PG_READY, 0, NULL, 0);
	for (;;)
		serve_request();
}
