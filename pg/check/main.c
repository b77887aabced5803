// SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only
/*
 * Starts the real server, as "postgres --check" does: it makes shared memory, and
 * needs no database.  Where it would exit, the search begins.
 *
 *	server DATA SEED SCHEDULES [FUNCTION]... -- [OPTION OF THE SERVER]...
 */
#include "locks.h"

#include <grp.h>
#include <signal.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "common/pg_prng.h"
#include "storage/shmem.h"

/* The default search ends at whichever comes first.  The seconds are of CPU time. */
#define DEFAULT_SCHEDULES 100000
#define DEFAULT_SECONDS 8
/* For shortening a failure: schedules for each simpler scenario, for the last, and work in all. */
#define TRIES 3000
#define LAST_TRIES 20000
#define SHRINK_BLOCKS 40000000
/* Above any real process, so that no signal can reach one. */
#define FIRST_PID 5000001

struct failure {
	struct scenario scenario;
	uint64_t seed;
	struct outcome outcome;
};

static struct {
	const char *data;
	uint32_t seed;
	unsigned long schedules;
	char **functions;
	int function_count;
} request;

int __real_main(int argc, char **argv);
void *__real_shmat(int id, const void *address, int flags);

static unsigned int untidiness(const struct outcome *outcome)
{
	return outcome->steps + 8 * outcome->switches;
}

/* Look for the same kind of failure in @scenario.  With @tidier, for the tidiest. */
static bool fails_too(struct failure *best, const struct scenario *scenario, bool tidier,
		      uint64_t deadline)
{
	uint64_t random = best->seed;

	for (int i = 0; i < (tidier ? LAST_TRIES : TRIES) && hooks_blocks() < deadline; i++) {
		struct failure other = { .scenario = *scenario,
					 .seed = i ? draw(&random, UINT_MAX) : best->seed };

		scenario_run(scenario, other.seed, &other.outcome);
		if (other.outcome.kind != best->outcome.kind ||
		    (tidier && untidiness(&other.outcome) >= untidiness(&best->outcome)))
			continue;
		*best = other;
		if (!tidier)
			return true;
	}
	return false;
}

static void shrink(struct failure *failure)
{
	uint64_t deadline = hooks_blocks() + SHRINK_BLOCKS;
	struct scenario simpler = failure->scenario;

	for (int n = 0; scenario_simplify(&simpler, n); simpler = failure->scenario)
		if (!memcmp(&simpler, &failure->scenario, sizeof(simpler)) ||
		    !fails_too(failure, &simpler, false, deadline))
			n++;
	fails_too(failure, &failure->scenario, true, hooks_blocks() + SHRINK_BLOCKS / 4);
}

static void explain(struct failure *failure)
{
	struct outcome again;

	shrink(failure);
	recording = true;
	scenario_run(&failure->scenario, failure->seed, &again);
	/* Code that reads the clock may not do the same twice. */
	if (again.verdict == VERDICT_OK)
		record_forget();
	else
		failure->outcome = again;
}

static bool is_enough(unsigned long tried)
{
	if (request.schedules)
		return tried == request.schedules;
	return tried == DEFAULT_SCHEDULES ||
	       (tried % 100 == 0 && clock() > DEFAULT_SECONDS * CLOCKS_PER_SEC);
}

static void search(void)
{
	struct failure attempt = {};
	uint32_t seed = request.seed;
	unsigned long tried = 0;

	while (!is_enough(tried)) {
		attempt.seed = seed;
		scenario_draw(&attempt.scenario, &attempt.seed);
		scenario_run(&attempt.scenario, attempt.seed, &attempt.outcome);
		tried++;
		if (attempt.outcome.verdict >= VERDICT_STUCK)
			explain(&attempt);
		if (attempt.outcome.verdict)
			report_outcome(&attempt.outcome, tried, seed);
		/* This visits every seed once, and takes neighbouring ones far apart. */
		seed = seed * 1664525 + 1013904223;
	}
	report_unreached(request.functions, request.function_count);
	report_outcome(&attempt.outcome, tried, request.seed);
}

static void start_backend(int backend)
{
	MyProcPid = FIRST_PID + backend;
	InitProcess();
#ifdef CHECK_BUFFERS
	buffer_pin();
#endif
	IsUnderPostmaster = true;
	pg_prng_seed(&pg_global_prng_state, backend);
}

void __wrap_proc_exit(int status)
{
	sigset_t none;

	if (current >= 0) {
		record_event(last_pc, "exits");
		fail(VERDICT_VIOLATION, "backend %d exited, with status %d", current + 1, status);
	}
	if (status || objects)
		fail(VERDICT_UNCHECKED, "the server exited as it started, with status %d", status);

	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	objects = ShmemAlloc(sizeof(*objects));
	memset(objects, 0, sizeof(*objects));
	call_init(objects);
#ifdef CHECK_BUFFERS
	buffer_init();
#endif
	memory_init(objects);
	schedule_init();
	for (int i = 0; i < BACKENDS; i++)
		memory_fork(i, start_backend);
	search();
}

void __wrap_exit(int status) __attribute__((__alias__("__wrap_proc_exit")));

/* Messages below ERROR are dropped. */
void __wrap_errfinish(const char *file, int line, const char *function)
{
	ErrorData *error = CopyErrorData();
	char message[300];
	int level = error->elevel;

	strlcpy(message, error->message ? error->message : "", sizeof(message));
	FreeErrorData(error);
	FlushErrorState();
	if (level < ERROR)
		return;
	if (current >= 0)
		record_event(CALLER, "raises an error");
	if (current < 0 && strstr(message, "stuck spinlock"))
		fail(VERDICT_STUCK, "the server waits for ever for a spinlock as it starts");
	if (strstr(message, "stuck spinlock"))
		fail(VERDICT_STUCK, "backend %d spins until it gives up with \"stuck spinlock\"",
		     current + 1);
	if (current < 0)
		fail(level == PANIC ? VERDICT_VIOLATION : VERDICT_UNCHECKED,
		     "the server did not start: %s", message);
	fail(VERDICT_VIOLATION, "backend %d raised the error \"%s\"", current + 1, message);
}

/* Its other arguments differ between releases. */
void __wrap_ExceptionalCondition(const char *condition)
{
	if (current < 0)
		fail(VERDICT_VIOLATION, "the server fails Assert(%s) as it starts", condition);
	record_event(CALLER, "fails an assertion");
	fail(VERDICT_VIOLATION, "backend %d failed Assert(%s)", current + 1, condition);
}

/* The segment goes when we do, however that is. */
void *__wrap_shmat(int id, const void *address, int flags)
{
	void *memory = __real_shmat(id, address, flags);
	struct shmid_ds segment;

	if (!shmctl(id, IPC_STAT, &segment) && segment.shm_cpid == getpid())
		shmctl(id, IPC_RMID, NULL);
	return memory;
}

/* It would write the process's title over our arguments. */
char **__wrap_save_ps_display_args(int argc, char **argv)
{
	return argv;
}

/* Nothing has been installed, so the script puts the one file that is needed in the data folder. */
void __wrap_get_share_path(const char *program, char *path)
{
	strlcpy(path, request.data, MAXPGPATH);
}

/* The server refuses root. */
static void become_owner(const char *data)
{
	struct stat folder;

	if (geteuid())
		return;
	if (stat(data, &folder) || setgroups(0, NULL) || setgid(folder.st_gid) ||
	    setuid(folder.st_uid))
		fail(VERDICT_UNCHECKED, "root cannot become the user nobody: %m");
}

int __wrap_main(int argc, char **argv)
{
	int dashes = 4;

	/* For the script, which must know whether assertions have moved any field. */
	if (argc == 2 && !strcmp(argv[1], "--same-layout"))
		return call_layout() != LAYOUT;
	while (dashes < argc && strcmp(argv[dashes], "--") != 0)
		dashes++;
	if (dashes >= argc)
		return 2;

	request.data = argv[1];
	request.seed = strtoul(argv[2], NULL, 10);
	request.schedules = strtoul(argv[3], NULL, 10);
	request.function_count = dashes - 4;
	request.functions = argv + 4;
	report_init(argv[0]);
	hooks_init();
	become_owner(request.data);
	argv[dashes] = argv[0];
	return __real_main(argc - dashes, argv + dashes);
}
