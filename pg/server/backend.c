// SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only
/*
 * A backend that is one of the engine's threads.  If it crashes or raises an
 * error it stays where it is, so that the postmaster does not end the others
 * before spinctl has asked them where they are.  spinctl leaves out of such a
 * stack the functions whose names begin with sm_.
 */
#include "pg/server/server.h"

#include <sched.h>
#include <unistd.h>

#include "access/xact.h"
#include "miscadmin.h"
#include "postmaster/bgworker.h"
#include "tcop/tcopprot.h"

/* Long, since the other side is being measured.  A signal ends it, unless it came just before. */
#define IDLE_NS (5 * SM_NS_PER_S)

static bool obeying;

void sm_pg_fail(enum sm_status status, const char *fmt, ...)
{
	sigset_t all;
	va_list args;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	sm_pg_report_place();
	if (sm_change(&sm_pg->failing, 0, 1)) {
		va_start(args, fmt);
		vsnprintf(sm_pg->reason.text, sizeof(sm_pg->reason.text), fmt, args);
		va_end(args);
		/* Pairs with await_backends() in conductor.c. */
		sm_store_release(&sm_pg->status, status);
		sm_host_wake(&sm_pg->pending);
	}
	for (;;)
		pause();
}

static void sm_pg_on_message(ErrorData *error)
{
	static const char stuck[] = "stuck spinlock";
	const char *level = error->elevel >= PANIC ? "PANIC" : "ERROR";

	if (!obeying || error->elevel < ERROR)
		return;
	/* The rest of that message has a line number, which the build has hidden. */
	if (error->message && !strncmp(error->message, stuck, strlen(stuck)))
		sm_pg_fail(SM_STATUS_STUCK, "backend %d found a stuck spinlock", spinmod_backend);
	sm_pg_fail(SM_STATUS_ABORTED, "backend %d raised %s: %s", spinmod_backend, level,
		   error->message ?: "(no message)");
}

static void sm_pg_on_crash(int number, siginfo_t *info, void *context)
{
	if (number != SIGILL || !sm_pg_watch_hit(info->si_addr))
		sm_pg_fail(SM_STATUS_ABORTED, "backend %d crashed: %s", spinmod_backend,
			   strsignal(number));
}

static void sm_pg_on_exit_call(void)
{
	if (obeying)
		sm_pg_fail(SM_STATUS_ABORTED, "backend %d exited", spinmod_backend);
}

static void catch_failures(void)
{
	static const int crashes[] = { SIGSEGV, SIGBUS, SIGILL, SIGABRT, SIGTRAP };
	struct sigaction action = { .sa_sigaction = sm_pg_on_crash, .sa_flags = SA_SIGINFO };

	for (size_t i = 0; i < ARRAY_SIZE(crashes); i++)
		sigaction(crashes[i], &action, NULL);
	/* With nothing to catch it, an error is reported at once, while its stack is there. */
	PG_exception_stack = NULL;
	emit_log_hook = sm_pg_on_message;
	atexit(sm_pg_on_exit_call);
}

static void sm_pg_pin(int cpu)
{
	unsigned long mask[SM_MAX_CPUS / 64] = { 0 };

	CPU_SET_S(cpu, sizeof(mask), (cpu_set_t *)mask);
	if (sched_setaffinity(0, sizeof(mask), (cpu_set_t *)mask))
		elog(ERROR, "cannot move to CPU %d: %m", cpu);
}

static void sm_pg_begin(void (*hook)(void))
{
	SetCurrentStatementStartTimestamp();
	StartTransactionCommand();
	if (hook)
		hook();
}

static void sm_pg_commit(void (*hook)(void))
{
	if (hook)
		hook();
	sm_pg_close_tables();
	CommitTransactionCommand();
}

static void sm_pg_run(struct sm_thread *t)
{
	sm_pg_waits_begin(t);
	sm_pg_watch_begin();
	sm_run_thread(t);
	sm_pg_watch_end();
	sm_pg_waits_end(t);
}

static void sm_pg_obey(enum sm_pg_command command)
{
	obeying = true;
	switch (command) {
	case SM_PG_START:
		BackgroundWorkerInitializeConnection("postgres", NULL, 0);
		break;
	case SM_PG_PREPARE:
		if (spinmod_backend || !sm_pg_operation->prepare)
			break;
		sm_pg_begin(sm_pg_operation->prepare);
		sm_pg_commit(NULL);
		break;
	case SM_PG_SETUP:
		sm_pg_pin(sm_pg->request.cpu[spinmod_backend]);
		sm_pg_begin(sm_pg_operation->setup);
		/* The first opens files and fills caches, which is not what the rounds measure. */
		if (sm_pg->request.nr_watched && sm_pg_operation->once)
			sm_pg_operation->once();
		break;
	case SM_PG_RUN:
		sm_pg_run(sm_pg->run->threads[spinmod_backend]);
		break;
	case SM_PG_TEARDOWN:
		sm_pg_commit(sm_pg_operation->teardown);
		break;
	}
	obeying = false;
	/* Pairs with await_backends() in conductor.c. */
	if (!__atomic_sub_fetch(&sm_pg->pending, 1, __ATOMIC_ACQ_REL))
		sm_host_wake(&sm_pg->pending);
}

static void sm_pg_await_command(u32 obeyed)
{
	/* Pairs with command() in conductor.c. */
	while (sm_load_acquire(&sm_pg->commands) == obeyed) {
		CHECK_FOR_INTERRUPTS();
		sm_host_wait(&sm_pg->commands, obeyed, IDLE_NS);
	}
}

void spinmod_serve(int backend)
{
	spinmod_backend = backend;
	pqsignal(SIGTERM, die);
	BackgroundWorkerUnblockSignals();
	catch_failures();
	sm_pg_obey(SM_PG_START);
	for (u32 obeyed = 0;; obeyed++) {
		sm_pg_await_command(obeyed);
		sm_pg_obey(sm_pg->command);
	}
}
