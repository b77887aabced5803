/* SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only */
/* arm64: the virtual counter, the compiler's atomics, and isb, yield and wfe. */
#ifndef SPINMOD_ARCH_ARM64_H
#define SPINMOD_ARCH_ARM64_H

#define SM_ARCH_NAME "arm64"
#define SM_ARCH_PG_WIDTH 4
#define SM_ARCH_PG_PRETEST true
#define SM_ARCH_PG_DELAY "isb"
#define SM_ARCH_BYTE_ATOMICS 1

/* Linux aims the event stream at 100 us, and rounds that to a power of two of ticks. */
#define SM_ARCH_DELAYS(X)                     \
	X(isb, 100, "an instruction barrier") \
	X(yield, 10, "the yield instruction") \
	X(wfe, 200000, "sleep until the awaited line is written")

#include "arch/builtin.h"

/* Bits of AT_HWCAP, which has only what every CPU of the machine has. */
#define SM_ARM64_EVTSTRM 2
#define SM_ARM64_ATOMICS 8
#define SM_ARM64_CPUID 11

static inline const char *sm_arm64_lse_missing(void)
{
	return sm_host_hwcap(SM_ARM64_ATOMICS) ? NULL : "this CPU lacks LSE atomics";
}

#ifdef __ARM_FEATURE_ATOMICS
#define SM_ARCH_ATOMICS "lse"
#define sm_arch_atomics_missing() sm_arm64_lse_missing()
#else
#define SM_ARCH_ATOMICS "llsc"
#define sm_arch_atomics_missing() ((const char *)NULL)
#endif

#ifdef __clang__
#define sm_arch_fast_atomics __attribute__((__target__("lse")))
#else
#define sm_arch_fast_atomics __attribute__((__target__("+lse")))
#endif
#define sm_arch_has_fast_atomics() (!sm_arm64_lse_missing())
#define sm_arch_best_atomics() (sm_arch_has_fast_atomics() ? "lse" : "llsc")

static sm_inline void sm_relax(void)
{
	asm volatile("yield" ::: "memory");
}

static sm_inline void sm_delay_isb(const void *word)
{
	asm volatile("isb" ::: "memory");
}

static inline const char *sm_delay_isb_missing(void)
{
	return NULL;
}

static sm_inline void sm_delay_yield(const void *word)
{
	sm_relax();
}

static inline const char *sm_delay_yield_missing(void)
{
	return NULL;
}

/* Drop any old event, and read @word so that the next write to its line is a new one. */
static sm_inline u32 sm_arm64_monitor(const u32 *word)
{
	u32 value;

	asm volatile("sevl; wfe; ldxr %w0, %1" : "=r"(value) : "Q"(*word) : "memory");
	return value;
}

/* Always true, for sm_arch_watch(). */
static sm_inline bool sm_arm64_sleep_if(bool unchanged)
{
	if (unchanged)
		asm volatile("wfe" ::: "memory");
	return true;
}

#define sm_arch_watch(delay, word, seen) \
	((delay) == SM_DELAY_wfe && sm_arm64_sleep_if(sm_arm64_monitor(word) == (seen)))

static sm_inline void sm_delay_wfe(const void *word)
{
	sm_arm64_sleep_if(sm_arm64_monitor(word));
}

/* Nothing else would wake a waiter whose holder never releases. */
static inline const char *sm_delay_wfe_missing(void)
{
	return sm_host_hwcap(SM_ARM64_EVTSTRM) ? NULL : "the timer's event stream is off";
}

static sm_inline u64 sm_ticks(void)
{
	u64 ticks;

	asm volatile("mrs %0, cntvct_el0" : "=r"(ticks));
	return ticks;
}

static sm_inline u64 sm_ticks_ordered(void)
{
	u64 ticks;

	asm volatile("isb; mrs %0, cntvct_el0; isb" : "=r"(ticks)::"memory");
	return ticks;
}

/* A dmb only orders: what follows it may still fetch its lines early. */
static sm_inline void sm_arch_full_barrier(void)
{
	asm volatile("dsb ish" ::: "memory");
}

static sm_inline void sm_arch_await_loads(void)
{
	asm volatile("dsb ishld" ::: "memory");
}

static sm_inline void sm_arch_serialize(void)
{
	asm volatile("isb" ::: "memory");
}

/* Linux lets a process do this too. */
static sm_inline void sm_arch_flush(const void *line)
{
	asm volatile("dc civac, %0" ::"r"(line) : "memory");
}

static sm_inline void sm_arch_flush_wait(void)
{
	asm volatile("dsb sy" ::: "memory");
}

static inline const char *sm_arch_flush_missing(void)
{
	return NULL;
}

static inline const char *sm_arm64_core_name(u32 implementer, u32 part)
{
	static const struct {
		u8 implementer;
		u16 part;
		const char *name;
	} cores[] = {
		{ 0x41, 0xd03, "Cortex-A53" },	{ 0x41, 0xd08, "Cortex-A72" },
		{ 0x41, 0xd0b, "Cortex-A76" },	{ 0x41, 0xd0c, "Neoverse N1" },
		{ 0x41, 0xd40, "Neoverse V1" }, { 0x41, 0xd49, "Neoverse N2" },
		{ 0x41, 0xd4f, "Neoverse V2" }, { 0x41, 0xd84, "Neoverse V3" },
		{ 0x41, 0xd8e, "Neoverse N3" }, { 0x43, 0x0af, "ThunderX2" },
		{ 0x46, 0x001, "A64FX" },	{ 0x48, 0xd01, "Kunpeng 920" },
		{ 0x6d, 0xd49, "Cobalt 100" },	{ 0xc0, 0xac3, "AmpereOne" },
		{ 0xc0, 0xac4, "AmpereOne A" },
	};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(cores); i++)
		if (cores[i].implementer == implementer && cores[i].part == part)
			return cores[i].name;
	return implementer == 0x61 ? "Apple" : NULL;
}

static inline bool sm_arch_cpu_model(char *buf)
{
	const char *name;
	u64 midr;

	/* Linux answers for a process, which may not read the register itself. */
	if (!SM_PRIVILEGED && !sm_host_hwcap(SM_ARM64_CPUID))
		return false;
	asm volatile("mrs %0, midr_el1" : "=r"(midr));
	name = sm_arm64_core_name(midr >> 24 & 0xff, midr >> 4 & 0xfff);
	snprintf(buf, SM_ARCH_ID_BYTES, "%s (MIDR 0x%08llx)", name ?: "arm64", midr);
	return true;
}

/* No register tells a guest from a host. */
static inline bool sm_arch_hypervisor(char *buf)
{
	return false;
}

#endif
