/* SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only */
/* x86-64: the time-stamp counter, xchg and cmpxchg, pause and tpause. */
#ifndef SPINMOD_ARCH_X86_64_H
#define SPINMOD_ARCH_X86_64_H

#define SM_ARCH_NAME "x86_64"
#define SM_ARCH_PG_WIDTH 1
#define SM_ARCH_PG_PRETEST true
#define SM_ARCH_PG_DELAY "pause"
#define SM_ARCH_BYTE_ATOMICS 1

#define SM_ARCH_DELAYS(X)                      \
	X(pause, 100, "the pause instruction") \
	X(tpause, 500, "a light sleep (C0.1) of 200 counter ticks")

/* About as long as the longest pause, Skylake's. */
#define SM_X86_TPAUSE_TICKS 200

static sm_inline void sm_relax(void)
{
	asm volatile("pause" ::: "memory");
}

static sm_inline void sm_delay_pause(const void *word)
{
	sm_relax();
}

static inline const char *sm_delay_pause_missing(void)
{
	return NULL;
}

static sm_inline u64 sm_ticks(void)
{
	u32 low, high;

	asm volatile("rdtsc" : "=a"(low), "=d"(high));
	return (u64)high << 32 | low;
}

static sm_inline u64 sm_ticks_ordered(void)
{
	u32 low, high;

	asm volatile("lfence; rdtsc; lfence" : "=a"(low), "=d"(high)::"memory");
	return (u64)high << 32 | low;
}

/* xchg locks the line anyway; the prefix is there because PostgreSQL emits it. */
static sm_inline bool sm_arch_tas(void *lock, const int width)
{
	u32 word = 1;
	u8 byte = 1;

	if (width == 1) {
		asm volatile("lock; xchgb %0, %1" : "+q"(byte), "+m"(*(u8 *)lock)::"memory", "cc");
		return byte;
	}
	asm volatile("lock; xchgl %0, %1" : "+r"(word), "+m"(*(u32 *)lock)::"memory", "cc");
	return word;
}

static sm_inline bool sm_arch_cas(void *lock, const int width)
{
	if (width == 1)
		return !__sync_bool_compare_and_swap((u8 *)lock, 0, 1);
	return !__sync_bool_compare_and_swap((u32 *)lock, 0, 1);
}

/* Stores are not reordered with earlier accesses, so only the compiler needs telling. */
static sm_inline void sm_arch_unlock(void *lock, const int width)
{
	sm_barrier();
	if (width == 1)
		sm_store((u8 *)lock, 0);
	else
		sm_store((u32 *)lock, 0);
}

/* As pg_memory_barrier(). */
static sm_inline void sm_arch_full_barrier(void)
{
	asm volatile("lock; addl $0, -4(%%rsp)" ::: "memory", "cc");
}

/* Unlike a full barrier, it lets a release go on waiting in the store buffer. */
static sm_inline void sm_arch_await_loads(void)
{
	asm volatile("lfence" ::: "memory");
}

/* Zen 4 runs on past a locked instruction, and has eight stores' lines on their way at once. */
static sm_inline void sm_arch_serialize(void)
{
	asm volatile("lfence" ::: "memory");
}

static sm_inline void sm_arch_flush(const void *line)
{
	asm volatile("clflush (%0)" ::"r"(line) : "memory");
}

/* On AMD's CPUs, nothing else is sure to order a clflush. */
static sm_inline void sm_arch_flush_wait(void)
{
	asm volatile("mfence" ::: "memory");
}

static inline const char *sm_arch_flush_missing(void)
{
	return NULL;
}

static inline void sm_x86_cpuid(u32 leaf, u32 regs[4])
{
	asm volatile("cpuid"
		     : "=a"(regs[0]), "=b"(regs[1]), "=c"(regs[2]), "=d"(regs[3])
		     : "a"(leaf), "c"(0));
}

static sm_inline void sm_delay_tpause(const void *word)
{
	u64 until = sm_ticks() + SM_X86_TPAUSE_TICKS;

	/* tpause %ecx, for assemblers that do not know it. */
	asm volatile(".byte 0x66, 0x0f, 0xae, 0xf1"
		     :
		     : "c"(1), "a"((u32)until), "d"((u32)(until >> 32))
		     : "memory", "cc");
}

static inline const char *sm_delay_tpause_missing(void)
{
	u32 regs[4];

	sm_x86_cpuid(0, regs);
	if (regs[0] >= 7) {
		sm_x86_cpuid(7, regs);
		if (regs[2] & 1 << 5)
			return NULL;
	}
	return "this CPU lacks WAITPKG";
}

static inline bool sm_arch_cpu_model(char *buf)
{
	u32 brand[13] = { 0 };
	const char *text = (const char *)brand;
	size_t i;

	sm_x86_cpuid(0x80000000, brand);
	if (brand[0] < 0x80000004)
		return false;
	for (i = 0; i < 3; i++)
		sm_x86_cpuid(0x80000002 + i, &brand[4 * i]);
	for (i = strlen(text); i && text[i - 1] == ' '; i--)
		;
	while (i && *text == ' ') {
		text++;
		i--;
	}
	snprintf(buf, SM_ARCH_ID_BYTES, "%.*s", (int)i, text);
	return true;
}

static inline bool sm_arch_hypervisor(char *buf)
{
	u32 regs[5] = { 0 };

	sm_x86_cpuid(1, regs);
	if (!(regs[2] >> 31)) {
		snprintf(buf, SM_ARCH_ID_BYTES, "none");
		return true;
	}
	sm_x86_cpuid(0x40000000, regs);
	snprintf(buf, SM_ARCH_ID_BYTES, "%s", regs[1] ? (const char *)&regs[1] : "unnamed");
	return true;
}

#endif
