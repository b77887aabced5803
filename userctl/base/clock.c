// SPDX-License-Identifier: GPL-2.0-only
/* The time: spinctl's own, and the engine's. */
#include <pthread.h>
#include <signal.h>
#include <time.h>

#include "core/host.h"
#include "userctl/base/clock.h"

/* This much of a stop still counts, or a tool that throttles by signals would end all time. */
#define COUNTED_STOP_NS (100 * SM_NS_PER_MS)

__attribute__((__weak__)) u64 sm_host_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC_RAW, &now);
	return now.tv_sec * SM_NS_PER_S + now.tv_nsec;
}

struct reading {
	u64 host_ns;
	u64 stopped_ns;
	unsigned int stops;
};

/*
 * SIGSTOP cannot be caught, so a stop shows only by the SIGCONT that ends it, and
 * is taken to have begun at the reading before.  That signal is blocked and polled,
 * since a handler would make every sleep and poll() fail with EINTR.
 */
static struct reading read_clock(void)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static const struct timespec no_wait;
	static struct reading last;
	struct reading now;
	sigset_t continued;

	sigemptyset(&continued);
	sigaddset(&continued, SIGCONT);
	pthread_sigmask(SIG_BLOCK, &continued, NULL);
	pthread_mutex_lock(&lock);
	now = last;
	now.host_ns = sm_host_ns();
	while (sigtimedwait(&continued, NULL, &no_wait) == SIGCONT) {
		now.host_ns = sm_host_ns();
		now.stops++;
	}
	if (now.stops != last.stops && now.host_ns - last.host_ns > COUNTED_STOP_NS)
		now.stopped_ns += now.host_ns - last.host_ns - COUNTED_STOP_NS;
	last = now;
	pthread_mutex_unlock(&lock);
	return now;
}

double now_seconds(void)
{
	struct reading now = read_clock();

	return (double)(now.host_ns - now.stopped_ns) / SM_NS_PER_S;
}

unsigned int times_stopped(void)
{
	return read_clock().stops;
}
