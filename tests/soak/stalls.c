// SPDX-License-Identifier: GPL-2.0-only
/*
 * Holds a time against its bound.  A breach fails at once, unless the host was
 * seen to stall the guest for long enough to explain it.  The witness is a
 * real-time thread on a CPU that the runs leave alone: only the host makes it late.
 */
#include <pthread.h>
#include <sched.h>

#include "tests/soak/soak.h"

#define NAP_MS 10
/* A host that is as busy as this cannot show whether the bound holds. */
#define MAX_EXCUSES 5
#define STEAL_COLUMN 8

static u64 late_ms;

static void *witness(void *unused)
{
	const struct sched_param priority = { .sched_priority = 2 };
	u64 last_ms;

	pin(0, WITNESS_CPU);
	require(!pthread_setschedparam(pthread_self(), SCHED_FIFO, &priority),
		"the witness cannot run in real time");
	for (last_ms = now_ms();;) {
		u64 slept_ms;

		usleep(NAP_MS * 1000);
		slept_ms = now_ms() - last_ms;
		last_ms += slept_ms;
		/* Less is the timer's own slack. */
		if (slept_ms > 2 * NAP_MS)
			__atomic_fetch_add(&late_ms, slept_ms - NAP_MS, __ATOMIC_RELAXED);
	}
	return NULL;
}

static void start_witness(void)
{
	static bool started;
	pthread_t thread;

	if (started)
		return;
	started = true;
	require(online_cpus() > WITNESS_CPU, "this case needs %d CPUs", WITNESS_CPU + 1);
	require(!pthread_create(&thread, NULL, witness, NULL), "cannot start the witness");
}

/* KVM also tells of the time that it kept each CPU waiting.  The runs use the first two. */
static u64 stolen_ms(void)
{
	FILE *file = fopen("/proc/stat", "re");
	u64 ticks = 0;
	char line[256];

	require(file, "cannot read /proc/stat");
	while (fgets(line, sizeof(line), file)) {
		char *at = line + strlen("cpu0");
		int column;

		if (strncmp(line, "cpu0 ", 5) != 0 && strncmp(line, "cpu1 ", 5) != 0)
			continue;
		for (column = 1; column < STEAL_COLUMN; column++)
			at = strchrnul(at + !!*at, ' ');
		ticks += strtoull(at, NULL, 10);
	}
	fclose(file);
	return ticks * 1000 / sysconf(_SC_CLK_TCK);
}

struct timing start_timing(void)
{
	start_witness();
	return (struct timing){
		.late_ms = __atomic_load_n(&late_ms, __ATOMIC_RELAXED),
		.stolen_ms = stolen_ms(),
	};
}

void stop_timing(struct timing *timing, u64 took_ms)
{
	/* A stall that has just ended is not counted until the witness has woken. */
	usleep(2 * NAP_MS * 1000);
	timing->took_ms = took_ms;
	timing->late_ms = __atomic_load_n(&late_ms, __ATOMIC_RELAXED) - timing->late_ms;
	timing->stolen_ms = stolen_ms() - timing->stolen_ms;
}

u64 within(u64 limit_ms, struct timing (*attempt)(const void *arg), const void *arg,
	   const char *config, const char *what)
{
	int excuses;

	for (excuses = 0; excuses < MAX_EXCUSES; excuses++) {
		struct timing timing = attempt(arg);
		u64 stalled_ms = sm_max(timing.late_ms, timing.stolen_ms);

		if (timing.took_ms < limit_ms)
			return timing.took_ms;
		require(timing.took_ms < limit_ms + stalled_ms,
			"%s: %s took %llu ms, of which the host stalled the guest for %llu; allowed: %llu",
			config, what, timing.took_ms, stalled_ms, limit_ms);
		printf("%s: %s took %llu ms, but the host stalled the guest for %llu; trying again\n",
		       config, what, timing.took_ms, stalled_ms);
	}
	errx(1, "%s: %s could not be timed: the host stalled the guest in all %d tries", config,
	     what, MAX_EXCUSES);
}
