// SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only
/*
 * The ways in which lock code sleeps and wakes, done by the scheduler and not by
 * the kernel.  The linker sends every call here.  Futexes and mutexes are what
 * patches most often put in the place of spinning.
 */
#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <stdarg.h>
#include <sys/syscall.h>

#include "check.h"

#define MAX_SEMAPHORES 32

long __real_syscall(long number, ...);
int __real_pthread_mutex_trylock(pthread_mutex_t *mutex);
int __real_pthread_mutex_unlock(pthread_mutex_t *mutex);

static struct {
	const void *address;
	int count;
} semaphores[MAX_SEMAPHORES];
static int semaphore_count;

void waits_reset(void)
{
	semaphore_count = 0;
}

int *waits_semaphore(const void *semaphore)
{
	for (int i = 0; i < semaphore_count; i++)
		if (semaphores[i].address == semaphore)
			return &semaphores[i].count;
	if (semaphore_count == MAX_SEMAPHORES)
		fail(VERDICT_UNCHECKED, "they use more than %d semaphores", MAX_SEMAPHORES);
	semaphores[semaphore_count].address = semaphore;
	semaphores[semaphore_count].count = 0;
	return &semaphores[semaphore_count++].count;
}

static void sleep_on(uintptr_t pc, const void *channel)
{
	if (current < 0)
		fail(VERDICT_STUCK, "the server, alone as it starts, sleeps on a lock");
	record_event(pc, "sleeps");
	schedule_sleep(channel);
}

static int wake(uintptr_t pc, const void *channel, int most)
{
	unsigned int woken = current < 0 ? 0 : schedule_wake(channel, most);

	for (int i = 0; i < BACKENDS; i++)
		if (woken & 1u << i)
			record_event(pc, "wakes backend %d", i + 1);
	return __builtin_popcount(woken);
}

void __wrap_PGSemaphoreLock(void *semaphore)
{
	hooks_access(CALLER, (uintptr_t)semaphore, 1, ACCESS_READ);
	while (current < 0 || !*waits_semaphore(semaphore))
		sleep_on(CALLER, semaphore);
	--*waits_semaphore(semaphore);
}

bool __wrap_PGSemaphoreTryLock(void *semaphore)
{
	hooks_access(CALLER, (uintptr_t)semaphore, 1, ACCESS_READ);
	if (current < 0 || !*waits_semaphore(semaphore))
		return false;
	--*waits_semaphore(semaphore);
	return true;
}

void __wrap_PGSemaphoreUnlock(void *semaphore)
{
	if (current < 0)
		return;
	hooks_access(CALLER, (uintptr_t)semaphore, 1, ACCESS_READ);
	++*waits_semaphore(semaphore);
	if (!wake(CALLER, semaphore, 1))
		record_event(CALLER, "posts a semaphore");
}

void __wrap_PGSemaphoreReset(void *semaphore)
{
	if (current >= 0)
		*waits_semaphore(semaphore) = 0;
}

/* Any sleep that ends by itself, whatever its arguments.  No time passes. */
int __wrap_sched_yield(void)
{
	if (current >= 0)
		schedule_yield();
	return 0;
}

int __wrap_pg_usleep(void) __attribute__((__alias__("__wrap_sched_yield")));
int __wrap_usleep(void) __attribute__((__alias__("__wrap_sched_yield")));
int __wrap_nanosleep(void) __attribute__((__alias__("__wrap_sched_yield")));

static long futex(uintptr_t pc, uint32_t *word, int operation, uint32_t value, bool timed)
{
	hooks_access(pc, (uintptr_t)word, sizeof(*word), ACCESS_READ);
	switch (operation & FUTEX_CMD_MASK) {
	case FUTEX_WAKE:
	case FUTEX_WAKE_BITSET:
		return wake(pc, word, value > INT_MAX ? INT_MAX : (int)value);
	case FUTEX_WAIT:
	case FUTEX_WAIT_BITSET:
		if (*word != value) {
			errno = EAGAIN;
			return -1;
		}
		if (timed) {
			__wrap_sched_yield();
			errno = ETIMEDOUT;
			return -1;
		}
		/* A private futex is another in each process, so nobody can wake it. */
		sleep_on(pc, (char *)word + !!(operation & FUTEX_PRIVATE_FLAG));
		return 0;
	default:
		fail(VERDICT_UNCHECKED,
		     "they use futex operation %d, which the check does not know", operation);
	}
}

long __wrap_syscall(long number, ...)
{
	va_list args;
	long arg[6];

	va_start(args, number);
	for (int i = 0; i < 6; i++)
		arg[i] = va_arg(args, long);
	va_end(args);
	if (number == SYS_futex)
		return futex(CALLER, (uint32_t *)arg[0], (int)arg[1], arg[2], arg[3]);
	return __real_syscall(number, arg[0], arg[1], arg[2], arg[3], arg[4], arg[5]);
}

static int try_mutex(uintptr_t pc, pthread_mutex_t *mutex)
{
	hooks_access(pc, (uintptr_t)mutex, sizeof(*mutex), ACCESS_UPDATE);
	return __real_pthread_mutex_trylock(mutex);
}

int __wrap_pthread_mutex_trylock(pthread_mutex_t *mutex)
{
	return try_mutex(CALLER, mutex);
}

int __wrap_pthread_mutex_lock(pthread_mutex_t *mutex)
{
	int error;

	while ((error = try_mutex(CALLER, mutex)) == EBUSY)
		sleep_on(CALLER, mutex);
	return error;
}

int __wrap_pthread_mutex_unlock(pthread_mutex_t *mutex)
{
	int error;

	hooks_access(CALLER, (uintptr_t)mutex, sizeof(*mutex), ACCESS_UPDATE);
	error = __real_pthread_mutex_unlock(mutex);
	wake(CALLER, mutex, 1);
	return error;
}
