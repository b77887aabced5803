// SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only
/*
 * What the instrumented code calls: our own runtime for -fsanitize=thread and
 * -fsanitize-coverage=trace-pc.  Only one backend runs at a time, so plain C is
 * atomic here.  Crashes and hangs are caught here too.
 */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "check.h"

/* Basic blocks in a row without an access to shared memory. */
#define MAX_BLOCKS 20000000
#define MAX_IDLE_SECONDS 10

/* From the linker. */
extern char __executable_start[], etext[];

/* On the heap, because it changes while memory_fork() is watching the globals. */
static struct {
	volatile unsigned int idle_seconds;
	uint64_t blocks, blocks_at_access;
	char signal_stack[1 << 16];
	bool reached[]; /* for each byte of the program's code */
} * watch;

uintptr_t last_pc;

void __sanitizer_cov_trace_pc(void)
{
	if (!watch)
		return;
	watch->reached[CALLER - (uintptr_t)__executable_start] = true;
	if (current >= 0)
		last_pc = CALLER;
	if (++watch->blocks - watch->blocks_at_access < MAX_BLOCKS)
		return;
	watch->blocks_at_access = watch->blocks;
	if (current < 0)
		fail(VERDICT_STUCK, "the server spins for ever as it starts");
	record_event(CALLER, "loops");
	fail(VERDICT_STUCK, "backend %d loops for ever without looking at shared memory",
	     current + 1);
}

uint64_t hooks_blocks(void)
{
	return watch->blocks;
}

uintptr_t hooks_next_reached(uintptr_t pc)
{
	uintptr_t start = (uintptr_t)__executable_start, from = pc > start ? pc - start : 0;
	const bool *next = memchr(watch->reached + from, true, (uintptr_t)etext - start - from);

	return next ? start + (next - watch->reached) : 0;
}

void hooks_access(uintptr_t pc, uintptr_t address, size_t size, enum access access)
{
	if (current < 0 || !memory_touch(address, size, access != ACCESS_READ))
		return;
	watch->blocks_at_access = watch->blocks;
	watch->idle_seconds = 0;
	schedule_step(pc, address);
	last_pc = pc;
	if (recording)
		record_access(pc, address, access);
}

#define READ(at, size) hooks_access(CALLER, (uintptr_t)(at), size, ACCESS_READ)
#define WRITE(at, size) hooks_access(CALLER, (uintptr_t)(at), size, ACCESS_WRITE)
#define UPDATE(at, size) hooks_access(CALLER, (uintptr_t)(at), size, ACCESS_UPDATE)

/* From mark-asm.c.  The statement runs when this returns. */
void check_asm(unsigned long address, unsigned long size, int writes, int divisible)
{
	char stale[16];

	if (!writes) {
		READ(address, size);
	} else if (!divisible || size > sizeof(stale)) {
		UPDATE(address, size);
	} else {
		/* Let it work on the value that it would have read a step earlier. */
		READ(address, size);
		memcpy(stale, (void *)address, size);
		WRITE(address, size);
		memcpy((void *)address, stale, size);
	}
}

/* The makefile points the instrumented code's memset(), memcpy() and memmove() at these. */
void *check_memset(void *to, int byte, size_t size)
{
	WRITE(to, size);
	return memset(to, byte, size);
}

void *check_memmove(void *to, const void *from, size_t size)
{
	READ(from, size);
	WRITE(to, size);
	return memmove(to, from, size);
}

#define ALIAS(name, target) __typeof__(target) name __attribute__((__alias__(#target)))

ALIAS(check_memcpy, check_memmove);
ALIAS(__tsan_memcpy, check_memmove);
ALIAS(__tsan_memmove, check_memmove);
ALIAS(__tsan_memset, check_memset);

void __tsan_read_range(void *at, size_t size)
{
	READ(at, size);
}

void __tsan_write_range(void *at, size_t size)
{
	WRITE(at, size);
}

/* With one backend at a time, a fence orders nothing. */
void __tsan_init(void)
{
}

ALIAS(__tsan_func_entry, __tsan_init);
ALIAS(__tsan_func_exit, __tsan_init);
ALIAS(__tsan_atomic_thread_fence, __tsan_init);
ALIAS(__tsan_atomic_signal_fence, __tsan_init);

#define MODIFY(bits, type, name, result)                                   \
	type __tsan_atomic##bits##_##name(type *at, type value, int order) \
	{                                                                  \
		type old;                                                  \
                                                                           \
		UPDATE(at, sizeof(type));                                  \
		old = *at;                                                 \
		*at = (result);                                            \
		return old;                                                \
	}

#define HOOKS(bytes, bits, type)                                                                \
	void __tsan_read##bytes(void *at)                                                       \
	{                                                                                       \
		READ(at, bytes);                                                                \
	}                                                                                       \
	void __tsan_write##bytes(void *at)                                                      \
	{                                                                                       \
		WRITE(at, bytes);                                                               \
	}                                                                                       \
	ALIAS(__tsan_unaligned_read##bytes, __tsan_read##bytes);                                \
	ALIAS(__tsan_unaligned_write##bytes, __tsan_write##bytes);                              \
	type __tsan_atomic##bits##_load(type *at, int order)                                    \
	{                                                                                       \
		READ(at, bytes);                                                                \
		return *at;                                                                     \
	}                                                                                       \
	void __tsan_atomic##bits##_store(type *at, type value, int order)                       \
	{                                                                                       \
		WRITE(at, bytes);                                                               \
		*at = value;                                                                    \
	}                                                                                       \
	type __tsan_atomic##bits##_compare_exchange_val(type *at, type expected, type value,    \
							int order, int failure_order)           \
	{                                                                                       \
		UPDATE(at, bytes);                                                              \
		if (*at != expected)                                                            \
			return *at;                                                             \
		*at = value;                                                                    \
		return expected;                                                                \
	}                                                                                       \
	int __tsan_atomic##bits##_compare_exchange_strong(type *at, type *expected, type value, \
							  int order, int failure_order)         \
	{                                                                                       \
		UPDATE(at, bytes);                                                              \
		if (*at != *expected) {                                                         \
			*expected = *at;                                                        \
			return false;                                                           \
		}                                                                               \
		*at = value;                                                                    \
		return true;                                                                    \
	}                                                                                       \
	ALIAS(__tsan_atomic##bits##_compare_exchange_weak,                                      \
	      __tsan_atomic##bits##_compare_exchange_strong);                                   \
	MODIFY(bits, type, exchange, value)                                                     \
	MODIFY(bits, type, fetch_add, old + value)                                              \
	MODIFY(bits, type, fetch_sub, old - value)                                              \
	MODIFY(bits, type, fetch_and, (old & value))                                            \
	MODIFY(bits, type, fetch_or, old | value)                                               \
	MODIFY(bits, type, fetch_xor, old ^ value)                                              \
	MODIFY(bits, type, fetch_nand, ~(old & value))

HOOKS(1, 8, uint8_t)
HOOKS(2, 16, uint16_t)
HOOKS(4, 32, uint32_t)
HOOKS(8, 64, uint64_t)
HOOKS(16, 128, __uint128_t)

static void on_crash(int signal)
{
	if (current < 0)
		fail(VERDICT_VIOLATION, "the server crashed as it started (%s)", strsignal(signal));
	record_event(last_pc, "crashes");
	fail(VERDICT_VIOLATION, "backend %d crashed (%s)", current + 1, strsignal(signal));
}

/* Ticks are counted, not time, so a process that is stopped or starved is not taken for hung. */
static void on_tick(int signal)
{
	if (++watch->idle_seconds < MAX_IDLE_SECONDS)
		return;
	if (current < 0)
		fail(VERDICT_UNCHECKED, "the server did not start in %d s", MAX_IDLE_SECONDS);
	fail(VERDICT_UNCHECKED,
	     "a backend waits where the check cannot follow, such as in a system call or a loop of assembly");
}

void hooks_init(void)
{
	static const int crashes[] = { SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP };
	struct sigevent event = { .sigev_notify = SIGEV_SIGNAL, .sigev_signo = WATCHDOG_SIGNAL };
	struct itimerspec each_second = { { 1, 0 }, { 1, 0 } };
	struct sigaction action = { .sa_handler = on_crash, .sa_flags = SA_ONSTACK | SA_RESTART };
	timer_t timer;

	watch = calloc(1, sizeof(*watch) + (etext - __executable_start));
	if (!watch)
		fail(VERDICT_UNCHECKED, "there is not enough memory");
	sigaltstack(
		&(stack_t){ .ss_sp = watch->signal_stack, .ss_size = sizeof(watch->signal_stack) },
		NULL);
	for (size_t i = 0; i < sizeof(crashes) / sizeof(*crashes); i++)
		sigaction(crashes[i], &action, NULL);
	action.sa_handler = on_tick;
	sigaction(WATCHDOG_SIGNAL, &action, NULL);
	if (timer_create(CLOCK_MONOTONIC, &event, &timer) ||
	    timer_settime(timer, 0, &each_second, NULL))
		fail(VERDICT_UNCHECKED, "no timer can be set: %m");
}
