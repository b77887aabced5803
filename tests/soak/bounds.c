// SPDX-License-Identifier: GPL-2.0-only
/* What bounds a run: a signal, the deadline for a thread that cannot run, and the slice. */
#include <sched.h>
#include <sys/wait.h>

#include "tests/soak/soak.h"

#define SHELL_MS 10000
/* A hog starves the kernel too, which complains after 21 s. */
#define HOG_S 15

struct killing {
	char config[256];
	int threads;
	int signal;
};

static struct timing time_killing(const void *arg)
{
	const struct killing *killing = arg;
	pid_t pid = start_victim(killing->config);
	struct timing timing;

	await_threads(killing->threads);
	usleep(150000);
	timing = start_timing();
	stop_timing(&timing, kill_victim(pid, killing->signal));
	await_threads(0);
	must_run("threads=1 cpus=0 duration_ms=1 warmup_ms=0");
	return timing;
}

static u64 kill_in_time(const char *config, int threads, int signal)
{
	struct killing killing = { .threads = threads, .signal = signal };

	snprintf(killing.config, sizeof(killing.config), "cpus=0,1 %s", config);
	return within(KILL_MS, time_killing, &killing, killing.config, "ending after a signal");
}

void soak_kill(const struct options *opts)
{
	static const struct {
		const char *config;
		int threads;
	} runs[] = {
		{ "threads=2 " AN_HOUR, 2 },
		{ "threads=2 context=noirq slice_us=100000 warmup_ms=3600000", 2 },
		{ "threads=2 context=preempt spins_per_delay=1 hold_ns=10000000 " AN_HOUR, 2 },
		{ "threads=2 context=noirq workload=pingpong " AN_HOUR, 2 },
		{ "threads=2 context=preempt workload=lwlock shared_pct=0 " AN_HOUR, 2 },
		{ "threads=2 impl=qspinlock context=noirq hold_ns=10000000 " AN_HOUR, 2 },
		{ "threads=32 impl=kmutex hold_ns=10000000 " AN_HOUR, 32 },
		{ "threads=32 context=preempt workload=ring " AN_HOUR, 32 },
	};
	u64 slowest_ms = 0;
	size_t i;

	must_load("");
	for (i = 0; i < 2 * ARRAY_SIZE(runs); i++)
		slowest_ms =
			sm_max(slowest_ms, kill_in_time(runs[i / 2].config, runs[i / 2].threads,
							i % 2 ? SIGKILL : SIGINT));
	must_unload();
	printf("%zu runs ended within %llu ms of a signal\n", i, slowest_ms);
}

static pid_t start_hog(void)
{
	const struct sched_param priority = { .sched_priority = 1 };
	pid_t pid = must_fork();

	if (!pid) {
		alarm(HOG_S);
		for (;;)
			sm_barrier();
	}
	pin(pid, 1);
	if (sched_setscheduler(pid, SCHED_FIFO, &priority))
		err(1, "sched_setscheduler");
	return pid;
}

static void stop_hog(pid_t pid, const char *what)
{
	int status;

	kill(pid, SIGKILL);
	status = reap(pid, "the hog");
	require(WTERMSIG(status) == SIGKILL, "%s waited for the hog to end", what);
}

/* The kernel keeps a twentieth of each CPU for ordinary tasks, unless it is told not to. */
static void throttle_real_time(bool on)
{
	const char *fair_server = "/sys/kernel/debug/sched/fair_server/cpu1/runtime";

	must_put_file("/proc/sys/kernel/sched_rt_runtime_us", on ? "950000" : "-1");
	if (!access(fair_server, F_OK))
		must_put_file(fair_server, on ? "50000000" : "0");
}

static void must_be_stuck(const char *config)
{
	pid_t hog = start_hog();
	struct reply reply;

	run(&reply, "%s", config);
	require(ended(&reply, "stuck"), "%s:\n%s", config, reply.text);
	stop_hog(hog, config);
}

/* The hog arrives in mid-slice, and preempts a holder of, or waiter for, the mutex. */
static void unload_under_hog(void)
{
	pid_t hog, rmmod;

	must_load("cpus=1,0 impl=kmutex hold_ns=1000000 " AN_HOUR);
	usleep(200000);
	hog = start_hog();
	rmmod = must_fork();
	if (!rmmod) {
		must_unload();
		exit(0);
	}
	/* The kernel's own half of any rmmod waits for RCU, which the hog may be starving. */
	await_threads(0);
	stop_hog(hog, "the module's exit");
	reap_success(rmmod, "rmmod");
}

void soak_hog(const struct options *opts)
{
	u64 took_ms;
	pid_t hog;

	pin(0, 0);
	throttle_real_time(false);
	must_load("");
	must_be_stuck("cpus=0,1 " AN_HOUR);
	must_be_stuck("cpus=1 " AN_HOUR);

	hog = start_hog();
	took_ms = kill_in_time(AN_HOUR, 2, SIGINT);
	stop_hog(hog, "a signal");
	must_unload();
	unload_under_hog();
	throttle_real_time(true);
	printf("runs ended as stuck, by a signal (%llu ms) and by rmmod\n", took_ms);
}

static u64 time_shell_ms(void)
{
	u64 began_ms = now_ms();
	pid_t pid = must_fork();

	if (!pid) {
		execl("/bin/sh", "sh", "-c", ":", NULL);
		err(1, "/bin/sh");
	}
	reap_success(pid, "the shell");
	return now_ms() - began_ms;
}

/* Returns the slowest that a shell was to start and exit meanwhile. */
static u64 noirq_everywhere(u64 duration_ms, int slice_us)
{
	u64 began_ms = now_ms(), slowest_ms = 0;
	pid_t pid = must_fork();
	struct reply reply;
	int status;

	if (!pid) {
		run(&reply, "context=noirq threads=%d slice_us=%d duration_ms=%llu", online_cpus(),
		    slice_us, duration_ms);
		require(finished(&reply), "%s", reply.text);
		exit(0);
	}
	while (waitpid(pid, &status, WNOHANG) != pid) {
		slowest_ms = sm_max(slowest_ms, time_shell_ms());
		usleep(500000);
	}
	require(!status, "the run failed");
	require(now_ms() - began_ms >= duration_ms, "the run ended early");
	require(slowest_ms < SHELL_MS, "a shell took %llu ms", slowest_ms);
	return slowest_ms;
}

void soak_noirq(const struct options *opts)
{
	u64 slowest_ms;

	must_load("");
	must_put_file("/proc/sys/kernel/watchdog_thresh", "1");
	must_put_file("/proc/sys/kernel/hung_task_timeout_secs", "1");
	must_put_file("/sys/module/rcupdate/parameters/rcu_cpu_stall_timeout", "3");
	slowest_ms = noirq_everywhere(1000 * opts->seconds, 100000);
	must_put_file("/proc/sys/kernel/watchdog_thresh", "10");
	must_put_file("/proc/sys/kernel/hung_task_timeout_secs", "120");
	must_put_file("/sys/module/rcupdate/parameters/rcu_cpu_stall_timeout", "21");
	must_unload();
	printf("%llu s on %d CPUs in 100 ms slices; the slowest shell took %llu ms\n",
	       opts->seconds, online_cpus(), slowest_ms);
}
