/* SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only */
/* RISC-V: the time register, the compiler's atomics, and pause. */
#ifndef SPINMOD_ARCH_RISCV64_H
#define SPINMOD_ARCH_RISCV64_H

#define SM_ARCH_NAME "riscv64"
#define SM_ARCH_PG_WIDTH 4
#define SM_ARCH_PG_PRETEST false
#define SM_ARCH_PG_DELAY "none"
/* A compiler that offers them makes a loop on the whole word, which is another lock. */
#define SM_ARCH_BYTE_ATOMICS 0

#define SM_ARCH_DELAYS(X) X(pause, 200, "the pause instruction")

#include "arch/builtin.h"

/* pause, for assemblers that do not know it.  To a CPU without it, it is an empty fence. */
static sm_inline void sm_relax(void)
{
	asm volatile(".insn i 0x0f, 0, x0, x0, 0x010" ::: "memory");
}

static sm_inline void sm_delay_pause(const void *word)
{
	sm_relax();
}

static inline const char *sm_delay_pause_missing(void)
{
	return sm_host_riscv_pause() ? NULL : "the kernel reports no Zihintpause";
}

/* Linux keeps the cycle counter from processes, and it follows the CPU's frequency. */
static sm_inline u64 sm_ticks(void)
{
	u64 ticks;

	asm volatile("rdtime %0" : "=r"(ticks));
	return ticks;
}

/* To a fence, reading the register is device input. */
static sm_inline u64 sm_ticks_ordered(void)
{
	u64 ticks;

	asm volatile("fence ir, i; rdtime %0; fence i, irw" : "=r"(ticks)::"memory");
	return ticks;
}

static sm_inline void sm_arch_full_barrier(void)
{
	asm volatile("fence rw, rw" ::: "memory");
}

static sm_inline void sm_arch_await_loads(void)
{
	asm volatile("fence r, r" ::: "memory");
}

/* RISC-V has no instruction that stops speculation. */
static sm_inline void sm_arch_serialize(void)
{
	sm_barrier();
}

/* cbo.flush, for assemblers that do not know it. */
static sm_inline void sm_arch_flush(const void *line)
{
	asm volatile(".insn i 0x0f, 2, x0, %0, 2" ::"r"(line) : "memory");
}

static sm_inline void sm_arch_flush_wait(void)
{
	sm_arch_full_barrier();
}

static inline const char *sm_arch_flush_missing(void)
{
	return sm_host_riscv_flush() ? NULL : "the kernel offers no Zicbom to flush a line with";
}

static inline bool sm_arch_cpu_model(char *buf)
{
	u64 vendor = sm_host_riscv_vendor(), design = sm_host_riscv_design();

	/* All ones: the harts differ. */
	if ((!vendor && !design) || vendor == ~0ULL || design == ~0ULL)
		return false;
	snprintf(buf, SM_ARCH_ID_BYTES, "mvendorid 0x%llx marchid 0x%llx", vendor, design);
	return true;
}

/* No register tells a guest from a host. */
static inline bool sm_arch_hypervisor(char *buf)
{
	return false;
}

#endif
