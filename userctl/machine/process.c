// SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only
/*
 * What any Linux process gives the engine: core/host.h says what each of these
 * is for.  A PostgreSQL server is linked with this file too, so it may use
 * nothing but the C library.
 */
#include <limits.h>
#include <linux/futex.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "core/config/config.h"

/* A wait on a word that processes share costs more, so threads do without. */
#ifdef SM_IN_PROCESSES
#define FUTEX_SCOPE 0
#else
#define FUTEX_SCOPE FUTEX_PRIVATE_FLAG
#endif

static u64 clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * SM_NS_PER_S + now.tv_nsec;
}

static struct timespec timespec_of(u64 ns)
{
	return (struct timespec){ (time_t)(ns / SM_NS_PER_S), (long)(ns % SM_NS_PER_S) };
}

/* A thread that is free to leave its CPU is no longer pinned, even before it does. */
int sm_host_cpu(void)
{
	unsigned long mask[SM_MAX_CPUS / 64];
	cpu_set_t *set = (cpu_set_t *)mask;

	if (!sched_getaffinity(0, sizeof(mask), set) && CPU_COUNT_S(sizeof(mask), set) != 1)
		return -1;
	return sched_getcpu();
}

/* A process can only be preemptible, and is preempted without asking. */
void sm_host_enter(enum sm_context context)
{
}

void sm_host_leave(enum sm_context context)
{
}

void sm_host_cond_resched(void)
{
}

void sm_host_yield(void)
{
	sched_yield();
}

void sm_host_sleep(u64 ns)
{
	struct timespec span = timespec_of(ns);

	/* Not nanosleep(), which a server takes for a sleep of its own. */
	clock_nanosleep(CLOCK_MONOTONIC, 0, &span, NULL);
}

void sm_host_wait(u32 *word, u32 seen, u64 timeout_ns)
{
	struct timespec span = timespec_of(timeout_ns);

	syscall(SYS_futex, word, FUTEX_WAIT | FUTEX_SCOPE, seen, &span);
}

void sm_host_wake(u32 *word)
{
	syscall(SYS_futex, word, FUTEX_WAKE | FUTEX_SCOPE, INT_MAX);
}

static u64 timeval_ns(struct timeval time)
{
	return time.tv_sec * SM_NS_PER_S + time.tv_usec * SM_NS_PER_US;
}

void sm_host_usage(struct sm_usage *usage)
{
	struct rusage used;

	usage->cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
	getrusage(RUSAGE_THREAD, &used);
	usage->user_ns = timeval_ns(used.ru_utime);
	usage->system_ns = timeval_ns(used.ru_stime);
	usage->preemptions = used.ru_nivcsw;
	usage->switches = used.ru_nivcsw + used.ru_nvcsw;
}

u64 sm_host_irqs(void)
{
	return SM_UNKNOWN;
}

struct sm_host_counter {
	int fd;
};

static int open_event(struct perf_event_attr *attr)
{
	return (int)syscall(SYS_perf_event_open, attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

int sm_host_counter_open(const struct sm_counter *counter, struct sm_host_counter **handle)
{
	/* Pinned: an event that had to share its counter would give an estimate. */
	struct perf_event_attr attr = {
		.type = counter->type,
		.config = counter->config,
		.size = sizeof(attr),
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
		.pinned = 1,
		.exclude_guest = 1, /* Apple's PMU refuses an event without it */
	};
	int fd = open_event(&attr);

	/* And one that can exclude nothing, as on some RISC-V cores, refuses an event with it. */
	if (fd < 0 && errno == EINVAL) {
		attr.exclude_guest = 0;
		fd = open_event(&attr);
	}
	/* The loops are all in user mode.  Software events are not, and would read 0. */
	if (fd < 0 && errno == EACCES && counter->type != PERF_TYPE_SOFTWARE) {
		attr.exclude_kernel = 1;
		attr.exclude_hv = 1;
		fd = open_event(&attr);
		/* This PMU counts the kernel too or nothing, so what is lacking is the permission. */
		if (fd < 0 && (errno == EINVAL || errno == EOPNOTSUPP))
			return -EACCES;
	}
	if (fd < 0)
		return -errno;
	*handle = malloc(sizeof(**handle));
	if (!*handle) {
		close(fd);
		return -ENOMEM;
	}
	(*handle)->fd = fd;
	return 0;
}

int sm_host_counter_read(struct sm_host_counter *handle, u64 *value)
{
	struct {
		u64 value, enabled_ns, running_ns;
	} reading;

	/* A pinned event that has lost its counter reads as an empty file. */
	if (read(handle->fd, &reading, sizeof(reading)) != sizeof(reading))
		return -EBUSY;
	/* On a hybrid CPU, an event of the other kind of core never runs, and would read 0. */
	if (reading.running_ns < reading.enabled_ns)
		return -ENODEV;
	*value = reading.value;
	return 0;
}

void sm_host_counter_close(struct sm_host_counter *handle)
{
	close(handle->fd);
	free(handle);
}

/* Trace events are the kernel's. */
void sm_host_trace_slice(u32 thread, const char *kind, u64 ns, u64 ops, u64 irqs, u64 lost_ns)
{
}

void sm_host_trace_slow(u32 thread, u32 lock, u64 wait_ns, u64 ago_ns)
{
}
