/* SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only */
/* POWER: the time base, lwarx and stwcx. with lwsync, and the priority hint. */
#ifndef SPINMOD_ARCH_PPC64_H
#define SPINMOD_ARCH_PPC64_H

#ifdef __LITTLE_ENDIAN__
#define SM_ARCH_NAME "ppc64le"
#else
#define SM_ARCH_NAME "ppc64"
#endif
#define SM_ARCH_PG_WIDTH 4
#define SM_ARCH_PG_PRETEST true
#define SM_ARCH_PG_DELAY "none"
/* They came with POWER8, as little-endian Linux did; a kernel's flags may not say so. */
#if defined(_ARCH_PWR8) || defined(__LITTLE_ENDIAN__)
#define SM_ARCH_BYTE_ATOMICS 1
#else
#define SM_ARCH_BYTE_ATOMICS 0
#endif

#define SM_ARCH_DELAYS(X) X(priority, 100, "drop to low SMT priority, and return to medium")

static sm_inline void sm_relax(void)
{
	asm volatile("or 1, 1, 1; or 2, 2, 2" ::: "memory");
}

static sm_inline void sm_delay_priority(const void *word)
{
	sm_relax();
}

static inline const char *sm_delay_priority_missing(void)
{
	return NULL;
}

static sm_inline u64 sm_ticks(void)
{
	u64 ticks;

	asm volatile("mfspr %0, 268" : "=r"(ticks));
	return ticks;
}

static sm_inline u64 sm_ticks_ordered(void)
{
	u64 ticks;

	asm volatile("isync; mfspr %0, 268; isync" : "=r"(ticks)::"memory");
	return ticks;
}

/*
 * Reserve the word, and store 1 if it was 0.  A lost reservation runs @lost, and
 * then fails the attempt.  The lwsync pairs with the one in sm_arch_unlock().
 */
/* clang-format off */
#define SM_PPC_TAKE(size, type, lost)                                                              \
	asm volatile(".machine push; .machine power8\n"                                            \
		     "0:	l" size "arx %[seen], 0, %[lock], %[hint]\n"                       \
		     "	cmpwi	%[seen], 0\n"                                                      \
		     "	bne	2f\n"                                                              \
		     "	addi	%[seen], %[seen], 1\n"                                             \
		     "	st" size "cx. %[seen], 0, %[lock]\n"                                       \
		     "	beq	3f\n"                                                              \
		     lost                                                                          \
		     "2:	li %[taken], 1\n"                                                  \
		     "	b	4f\n"                                                              \
		     "3:	lwsync\n"                                                          \
		     "	li	%[taken], 0\n"                                                     \
		     "4:	.machine pop"                                                      \
		     : [seen] "=&b"(seen), [taken] "=r"(taken), "+m"(*(type *)lock)                \
		     : [lock] "r"(lock), [hint] "n"(hint)                                          \
		     : "memory", "cc")
/* clang-format on */

/*
 * With @hint, the reservation says that it is for a lock, so that the line is
 * not passed on before the release.  PostgreSQL's TAS does not @retry.
 */
static sm_inline bool sm_ppc_take(void *lock, const int width, const int hint, const bool retry)
{
	u32 seen;
	int taken;

	if (width == 1 && SM_ARCH_BYTE_ATOMICS && retry)
		SM_PPC_TAKE("b", u8, "b 0b\n");
	else if (width == 1 && SM_ARCH_BYTE_ATOMICS)
		SM_PPC_TAKE("b", u8, "");
	else if (retry)
		SM_PPC_TAKE("w", u32, "b 0b\n");
	else
		SM_PPC_TAKE("w", u32, "");
	return taken;
}

static sm_inline bool sm_arch_tas(void *lock, const int width)
{
	return sm_ppc_take(lock, width, 1, false);
}

static sm_inline bool sm_arch_cas(void *lock, const int width)
{
	return sm_ppc_take(lock, width, 1, true);
}

static sm_inline void sm_arch_unlock(void *lock, const int width)
{
	asm volatile("lwsync" ::: "memory");
	if (width == 1)
		sm_store((u8 *)lock, 0);
	else
		sm_store((u32 *)lock, 0);
}

static sm_inline void sm_arch_full_barrier(void)
{
	asm volatile("sync" ::: "memory");
}

static sm_inline void sm_arch_await_loads(void)
{
	asm volatile("isync" ::: "memory");
}

static sm_inline void sm_arch_serialize(void)
{
	asm volatile("isync" ::: "memory");
}

static sm_inline void sm_arch_flush(const void *line)
{
	asm volatile("dcbf 0, %0" ::"r"(line) : "memory");
}

static sm_inline void sm_arch_flush_wait(void)
{
	sm_arch_full_barrier();
}

static inline const char *sm_arch_flush_missing(void)
{
	return NULL;
}

static inline const char *sm_ppc_core_name(u32 version)
{
	switch (version) {
	case 0x3f:
	case 0x4a:
		return "POWER7";
	case 0x4b:
	case 0x4c:
	case 0x4d:
		return "POWER8";
	case 0x4e:
		return "POWER9";
	case 0x80:
		return "POWER10";
	case 0x82:
		return "POWER11";
	default:
		return "PowerPC";
	}
}

static inline bool sm_arch_cpu_model(char *buf)
{
	u64 pvr;

	/* Linux answers for a process, which may not read the register itself. */
	asm volatile("mfspr %0, 287" : "=r"(pvr));
	snprintf(buf, SM_ARCH_ID_BYTES, "%s (PVR 0x%08x)", sm_ppc_core_name((u32)pvr >> 16),
		 (u32)pvr);
	return true;
}

/* A kernel that has the machine to itself runs with MSR[HV] set. */
static inline bool sm_arch_hypervisor(char *buf)
{
	u64 msr;

	if (!SM_PRIVILEGED)
		return false;
	asm volatile("mfmsr %0" : "=r"(msr));
	snprintf(buf, SM_ARCH_ID_BYTES, "%s", msr >> 60 & 1 ? "none" : "unnamed");
	return true;
}

#endif
