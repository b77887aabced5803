// SPDX-License-Identifier: GPL-2.0-only
/*
 * Hundreds of threads on two CPUs, with parameters at the ends of their ranges.
 * Whatever one thread may overrun a slice by is then multiplied by their number.
 */
#include "tests/soak/soak.h"

#define THREADS 512
#define CROWD "cpus=0,1 context=preempt threads=512 warmup_ms=0 "
#define SPARE_CPU 3
#define DURATION_MS 400
/* Room for a last slice of 100 ms, and for every thread to be scheduled and leave it. */
#define MEASURED_MS 1000
#define HOTPLUG_MS 2000

static const char *const corners[] = {
	"think_ns=10000000",
	"hold_ns=10000000 backoff=none",
	"stall_ns=10000000 stall_every=1 locks=256",
	"impl=tas delay_count=1000 backoff=exp hold_ns=10000000",
	"impl=mcs think_ns=100000 slice_us=1000",
	"impl=ticket hold_ns=10000000 slice_us=100000",
	"workload=ring think_ns=10000000",
	"workload=lwlock shared_pct=100 hold_ns=10000000",
	"impl=qspinlock hold_ns=10000000 locks=256",
	"impl=kmutex hold_ns=10000000 think_ns=10000000",
};

static struct timing time_run(const void *corner)
{
	struct timing timing = start_timing();
	struct reply reply;

	run(&reply, CROWD "%s duration_ms=%d", (const char *)corner, DURATION_MS);
	require(finished(&reply), "%s:\n%.2000s", (const char *)corner, reply.text);
	stop_timing(&timing, number_of(&reply, "measured_ns") / SM_NS_PER_MS);
	await_threads(0);
	return timing;
}

/* The writer, which is to end the run, has to compete with it. */
static pid_t start_crowd(const char *corner)
{
	char config[256];
	pid_t pid;

	snprintf(config, sizeof(config), CROWD "%s " AN_HOUR, corner);
	pid = start_victim(config);
	pin(pid, 0);
	await_threads(THREADS);
	usleep(500000);
	return pid;
}

static struct timing time_kill(const void *corner)
{
	pid_t pid = start_crowd(corner);
	struct timing timing = start_timing();

	stop_timing(&timing, kill_victim(pid, SIGKILL));
	await_threads(0);
	return timing;
}

/* The victim fails if its run has ended by itself meanwhile. */
static struct timing time_hotplug(const void *corner)
{
	pid_t pid = start_crowd(corner);
	struct timing timing = start_timing();
	u64 began_ms = now_ms();

	set_online(SPARE_CPU, false);
	stop_timing(&timing, now_ms() - began_ms);
	kill_victim(pid, SIGINT);
	set_online(SPARE_CPU, true);
	await_threads(0);
	return timing;
}

void soak_crowded(const struct options *opts)
{
	size_t i;

	require(online_cpus() > SPARE_CPU, "this case needs %d CPUs", SPARE_CPU + 1);
	pin(0, WITNESS_CPU);
	must_load("");
	for (i = 0; i < sm_min(opts->ops, ARRAY_SIZE(corners)); i++) {
		u64 measured = within(MEASURED_MS, time_run, corners[i], corners[i], "measuring");
		u64 killed = within(KILL_MS, time_kill, corners[i], corners[i], "SIGKILL");
		u64 unplugged = within(HOTPLUG_MS, time_hotplug, corners[i], corners[i],
				       "a CPU's going offline");

		printf("%s: measured %llu ms of %d, killed in %llu, another CPU offline in %llu\n",
		       corners[i], measured, DURATION_MS, killed, unplugged);
	}
	must_unload();
}
