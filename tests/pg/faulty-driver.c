// SPDX-License-Identifier: GPL-2.0-only
/* A driver for tests/cli/pg-server.bats, which does what the setting test.driver says. */
#include "postgres.h"

#include <signal.h>
#include <unistd.h>

#include "storage/lwlock.h"
#include "utils/guc.h"

struct room {
	LWLock lock;
};

static const char *how;
static bool began;
static uint64 operations;

static bool is(const char *word)
{
	return !strcmp(how, word);
}

void spinmod_prepare(void)
{
	struct room *room = spinmod_shared;

	LWLockInitialize(&room->lock, LWTRANCHE_WAL_INSERT);
	spinmod_sql("CREATE TABLE IF NOT EXISTS rounds (backend int, pid int, operations bigint)");
}

void spinmod_setup(void)
{
	how = GetConfigOption("test.driver", true, false) ?: "";
	if (is("setup-error"))
		spinmod_sql("SELECT 1 / 0");
	began = false;
	operations = 0;
}

static pg_noinline void spin_for_ever(void)
{
	unlink("spinning");
	symlink("yes", "spinning");
	for (;;)
		pg_compiler_barrier();
}

static pg_noinline void misbehave(void)
{
	struct room *room = spinmod_shared;

	if (is("spin"))
		spin_for_ever();
	if (is("one-spins") && spinmod_backend == 1)
		spin_for_ever();
	if (is("keep-lwlock"))
		LWLockAcquire(&room->lock, LW_EXCLUSIVE);
	if (is("crash") && !spinmod_backend)
		*(volatile int *)NULL = 0; /* NOLINT: it is meant to */
	if (is("error"))
		elog(ERROR, "lost count at %d", 42);
	if (is("exit"))
		exit(0);
	if (is("killed"))
		raise(SIGKILL);
	began = !is("keep-lwlock");
}

void spinmod_operation(void)
{
	if (!began)
		misbehave();
	operations++;
}

void spinmod_teardown(void)
{
	if (is("log"))
		spinmod_sql(psprintf("INSERT INTO rounds VALUES (%d, %d, " UINT64_FORMAT ")",
				     spinmod_backend, (int)getpid(), operations));
}
