/* SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only */
/*
 * The interleaving check is a side's real server, whose lock code has been
 * compiled to call us before each access to memory.  Once the server's own
 * start-up has made its shared memory, up to four backends run as coroutines,
 * so that a seed alone decides who goes next.
 *
 *	main.c      starts the server, searches, and shortens a failing schedule
 *	scenario.c  what the backends do; rules.c, what must hold while they do it
 *	schedule.c  who goes next
 *	memory.c    gives each backend its own globals, and undoes a schedule
 *	hooks.c     what the instrumented code calls; waits.c, its ways to sleep
 *	report.c    the result, as lines for spinctl
 *
 * Only calls.c, state.c and the tree's files are instrumented.
 */
#ifndef SPINMOD_CHECK_H
#define SPINMOD_CHECK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define BACKENDS 4
#define CALLER ((uintptr_t)__builtin_return_address(0))
#define check_printf(fmt, args) __attribute__((__format__(__printf__, fmt, args)))

enum access {
	ACCESS_READ,
	ACCESS_WRITE,
	ACCESS_UPDATE, /* reads, and may write, in one step */
};

/* A number below @limit, by splitmix64. */
static inline unsigned int draw(uint64_t *state, unsigned int limit)
{
	uint64_t z = *state += 0x9e3779b97f4a7c15;

	z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
	z = (z ^ z >> 27) * 0x94d049bb133111eb;
	return (z >> 32) * limit >> 32;
}

/* memory.c */

/* Shared memory is the mapping that holds @address. */
void memory_init(const void *address);
/* What @start does to the server's globals, it does for @backend alone. */
void memory_fork(int backend, void (*start)(int backend));
/* Call before an access.  Returns whether it is to shared memory. */
bool memory_touch(uintptr_t address, size_t size, bool write);
/* Put away the globals of one backend and bring out another's.  Either may be -1. */
void memory_switch(int from, int to);
/* Back to how it all was before the first schedule. */
void memory_reset(void);

/* schedule.c */

enum verdict {
	VERDICT_OK,
	VERDICT_UNCHECKED,
	VERDICT_STUCK,
	VERDICT_VIOLATION,
};

struct outcome {
	enum verdict verdict;
	const char *kind; /* the same pointer for failures of one kind */
	char problem[400];
	unsigned int steps, switches;
};

/* The backend that is running, or -1. */
extern int current;
/* In the instrumented code: the last place that was reached. */
extern uintptr_t last_pc;

void schedule_init(void);
/* Run @body in @count backends.  @length is a guess at their steps in all. */
void schedule_run(int count, void (*body)(void), unsigned int length, uint64_t seed,
		  struct outcome *outcome);
/* Another backend may go first: before an access to shared memory, or between two calls. */
void schedule_step(uintptr_t pc, uintptr_t address);
void schedule_pause(bool holding);
/* Another goes first, if one can. */
void schedule_yield(void);
void schedule_sleep(const void *channel);
/* Wake up to @most of those that sleep on @channel.  Returns a bit for each. */
unsigned int schedule_wake(const void *channel, int most);
bool schedule_is_asleep(int backend);
/* End the schedule.  Outside of one, report the failure and exit. */
void fail(enum verdict verdict, const char *fmt, ...) check_printf(2, 3)
	__attribute__((__noreturn__));

/* hooks.c */

/* The server blocks the usual signals of timers as it starts. */
#define WATCHDOG_SIGNAL SIGSYS

/* Catch crashes and hangs from here on, and note which code runs. */
void hooks_init(void);
/* An access by the running backend, if there is one. */
void hooks_access(uintptr_t pc, uintptr_t address, size_t size, enum access access);
/* How many basic blocks have run: a measure of work that is the same on every try. */
uint64_t hooks_blocks(void);
/* The first place at or after @pc that has been reached, or 0. */
uintptr_t hooks_next_reached(uintptr_t pc);

/* waits.c */

void waits_reset(void);
/* The count of a PGSemaphore. */
int *waits_semaphore(const void *semaphore);

/* report.c */

/* Whether the schedule that is running will be shown. */
extern bool recording;

/* The running backend is about to make this access. */
void record_access(uintptr_t pc, uintptr_t address, enum access access);
/* It has done something that is always shown. */
void record_event(uintptr_t pc, const char *fmt, ...) check_printf(2, 3);
void record_return(const char *what);
/* It has made the access, so its effect can be seen. */
void record_settle(void);
void record_forget(void);

void report_init(const char *program);
/* Name those of @functions that never ran. */
void report_unreached(char **functions, int count);
void report_outcome(const struct outcome *outcome, unsigned long schedules, uint32_t seed)
	__attribute__((__noreturn__));

/* rules.c */

/* The running backend is about to sleep. */
void rules_before_sleep(void);
/* The state of the lock that the running backend is using, in words. */
void rules_describe(char *text, size_t size);
/* What lies at @address, or NULL if it is of no interest to a reader. */
const char *rules_name(uintptr_t address, bool *is_lock);

#endif
