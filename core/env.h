/* SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only */
/*
 * What the engine may assume of its C environment, in the kernel and out of it.
 * This is the only file that knows which of the two it is being compiled for.
 */
#ifndef SPINMOD_ENV_H
#define SPINMOD_ENV_H

#ifdef __KERNEL__

#include <linux/ctype.h>
#include <linux/errno.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/types.h>

#define SM_PRIVILEGED true

/*
 * What the host knows of the CPUs, where they cannot be asked themselves; for
 * arch/.  These functions' headers would bring half the kernel's macros into
 * the engine, and into every s_lock.h of PG_HEADERS.
 */
#if defined(__aarch64__)
bool cpu_have_feature(unsigned int num);

#define sm_host_hwcap(bit) cpu_have_feature(bit)
#elif defined(__riscv)
#include <asm/hwcap.h>

bool __riscv_isa_extension_available(const unsigned long *isa_bitmap, unsigned int bit);
long sbi_get_mvendorid(void);
long sbi_get_marchid(void);

#define sm_host_riscv_vendor() sbi_get_mvendorid()
#define sm_host_riscv_design() sbi_get_marchid()
#define sm_host_riscv_pause() __riscv_isa_extension_available(NULL, RISCV_ISA_EXT_ZIHINTPAUSE)
#define sm_host_riscv_flush()                   \
	(IS_ENABLED(CONFIG_RISCV_ISA_ZICBOM) && \
	 __riscv_isa_extension_available(NULL, RISCV_ISA_EXT_ZICBOM))
#endif

#else

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long long u64;
typedef long long s64;

#define likely(x) __builtin_expect(!!(x), 1)
#define unlikely(x) __builtin_expect(!!(x), 0)
#define ARRAY_SIZE(a) (sizeof(a) / sizeof((a)[0]))
#define container_of(ptr, type, member) ((type *)((char *)(ptr)-offsetof(type, member)))

#define SM_PRIVILEGED false

#if defined(__aarch64__)
#include <sys/auxv.h>

#define sm_host_hwcap(bit) (getauxval(AT_HWCAP) >> (bit)&1)
#elif defined(__riscv)
#include <unistd.h>

/* riscv_hwprobe(2), by its numbers: older C libraries have no names for them.  0 if unknown. */
static inline u64 sm_host_riscv_probe(s64 key)
{
	s64 pair[2] = { key, 0 };

	return syscall(258, pair, 1L, 0L, NULL, 0L) || pair[0] != key ? 0 : pair[1];
}

#define sm_host_riscv_vendor() sm_host_riscv_probe(0)
#define sm_host_riscv_design() sm_host_riscv_probe(1)
#define sm_host_riscv_pause() (sm_host_riscv_probe(4) >> 36 & 1)
#define sm_host_riscv_flush() (sm_host_riscv_probe(4) >> 55 & 1)
#endif

#endif

_Static_assert(sizeof(long) == 8, "spinmod needs a 64-bit target");

#define SM_VERSION "0.1.0"

/* Twice the longest cache line in use, since prefetchers fetch lines in pairs. */
#define SM_PAD_BYTES 256

#define SM_NS_PER_US 1000ULL
#define SM_NS_PER_MS 1000000ULL
#define SM_NS_PER_S 1000000000ULL

/* A quantity that was not measured.  Records leave it out, rather than say 0. */
#define SM_UNKNOWN (~0ULL)

#define sm_inline inline __attribute__((__always_inline__))
#define sm_noinline __attribute__((__noinline__))
/* For a timed loop's function: where it lies within its cache line moves its speed by a tenth. */
#define SM_PLACED sm_noinline __attribute__((__aligned__(64)))
#define sm_padded __attribute__((__aligned__(SM_PAD_BYTES)))
#define sm_printf(fmt, args) __attribute__((__format__(__printf__, fmt, args)))

#define SM_PASTE_(a, b) a##b
#define SM_PASTE(a, b) SM_PASTE_(a, b)

/*
 * The compiler's atomics rather than the kernel's, so that both backends run
 * the same instructions.
 */
#define sm_barrier() asm volatile("" ::: "memory")
#define sm_load(p) (*(const volatile __typeof__(*(p)) *)(p))
#define sm_store(p, v) ((void)(*(volatile __typeof__(*(p)) *)(p) = (v)))
#define sm_load_acquire(p) __atomic_load_n(p, __ATOMIC_ACQUIRE)
#define sm_store_release(p, v) __atomic_store_n(p, v, __ATOMIC_RELEASE)

/*
 * Returns whether *@word held @from, and so now holds @to.  Fully ordered, since
 * on RISC-V gcc 12 takes the release fence from the order given for failure.
 */
static sm_inline bool sm_change(u32 *word, u32 from, u32 to)
{
	return __atomic_compare_exchange_n(word, &from, to, false, __ATOMIC_SEQ_CST,
					   __ATOMIC_SEQ_CST);
}

static inline u64 sm_min(u64 a, u64 b)
{
	return a < b ? a : b;
}

static inline u64 sm_max(u64 a, u64 b)
{
	return a > b ? a : b;
}

static inline u64 sm_distance(u64 a, u64 b)
{
	return a > b ? a - b : b - a;
}

/* Insert @value into the @count sorted @values.  There are few, and no qsort() in both hosts. */
static inline void sm_insert_sorted(u64 *values, u32 count, u64 value)
{
	for (; count && values[count - 1] > value; count--)
		values[count] = values[count - 1];
	values[count] = value;
}

static inline u64 sm_clamp(u64 value, u64 low, u64 high)
{
	return sm_min(sm_max(value, low), high);
}

/* The number of bits needed to write @value, which is not 0. */
static inline u32 sm_bit_length(u64 value)
{
	return 64 - __builtin_clzll(value);
}

/* @a * @b / @c, exactly, without the 128-bit division that the kernel lacks.  0 if @c is. */
static inline u64 sm_muldiv(u64 a, u64 b, u64 c)
{
	unsigned __int128 product = (unsigned __int128)a * b;
	u64 high = product >> 64, low = (u64)product;
	int bit;

	if (!c || !high)
		return c ? low / c : 0;
	/* Long division: the quotient enters @low as the dividend leaves it. */
	for (high %= c, bit = 0; bit < 64; bit++) {
		bool carry = high >> 63;

		high = high << 1 | low >> 63;
		low <<= 1;
		if (carry || high >= c) {
			high -= c;
			low |= 1;
		}
	}
	return low;
}

/* A seeded generator (SplitMix64); any value of *@state is a good seed. */
static inline u64 sm_random(u64 *state)
{
	u64 z = *state += 0x9e3779b97f4a7c15ULL;

	z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9ULL;
	z = (z ^ z >> 27) * 0x94d049bb133111ebULL;
	return z ^ z >> 31;
}

static inline void sm_shuffle(u16 *values, u32 count, u64 *random)
{
	for (; count > 1; count--) {
		u32 other = (sm_random(random) >> 32) * count >> 32;
		u16 value = values[count - 1];

		values[count - 1] = values[other];
		values[other] = value;
	}
}

/* The host's monotonic clock.  Here rather than in host.h because arch/ may fall back on it. */
u64 sm_host_ns(void);

#include "arch/arch.h"

#endif
