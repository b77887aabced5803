/* SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only */
/* Any other architecture: the compiler's builtins, as PostgreSQL uses, and the host's clock. */
#ifndef SPINMOD_ARCH_GENERIC_H
#define SPINMOD_ARCH_GENERIC_H

#define SM_ARCH_NAME "generic"
#define SM_ARCH_PG_WIDTH 4
#define SM_ARCH_PG_PRETEST false
#define SM_ARCH_PG_DELAY "none"
#define SM_ARCH_BYTE_ATOMICS (__GCC_ATOMIC_CHAR_LOCK_FREE == 2)

#define SM_ARCH_DELAYS(X)

#include "arch/builtin.h"

static sm_inline void sm_relax(void)
{
	sm_barrier();
}

static sm_inline u64 sm_ticks(void)
{
	return sm_host_ns();
}

static sm_inline u64 sm_ticks_ordered(void)
{
	return sm_host_ns();
}

static sm_inline void sm_arch_full_barrier(void)
{
	__atomic_thread_fence(__ATOMIC_SEQ_CST);
}

/* An acquiring fence is no instruction at all on a CPU that only seems to keep loads in order. */
static sm_inline void sm_arch_await_loads(void)
{
	sm_arch_full_barrier();
}

static sm_inline void sm_arch_serialize(void)
{
	sm_barrier();
}

static sm_inline void sm_arch_flush(const void *line)
{
}

static sm_inline void sm_arch_flush_wait(void)
{
}

static inline const char *sm_arch_flush_missing(void)
{
	return "this build has no instruction to flush a line with";
}

static inline bool sm_arch_cpu_model(char *buf)
{
	return false;
}

static inline bool sm_arch_hypervisor(char *buf)
{
	return false;
}

#endif
