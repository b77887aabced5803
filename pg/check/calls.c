// SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only
/* Spinlocks and atomics are macros and inline functions.  Here they are compiled, instrumented. */
#include "locks.h"

void call_init(struct objects *all)
{
	SpinLockInit(&all->spin);
	pg_atomic_init_flag(&all->flag);
	pg_atomic_init_u32(&all->counter32, 0);
	pg_atomic_init_u64(&all->counter64, 0);
}

void call_SpinLockAcquire(slock_t *lock)
{
	SpinLockAcquire(lock);
}

void call_SpinLockRelease(slock_t *lock)
{
	SpinLockRelease(lock);
}

bool call_test_set_flag(pg_atomic_flag *flag)
{
	return pg_atomic_test_set_flag(flag);
}

void call_clear_flag(pg_atomic_flag *flag)
{
	pg_atomic_clear_flag(flag);
}

/* The count is in the low byte.  Each backend has a bit at the top, which only it changes. */
#define DEFINE_ADD(bits)                                                                      \
	bool call_add_u##bits(pg_atomic_uint##bits *counter, enum addition how, int backend)  \
	{                                                                                     \
		uint##bits bit = (uint##bits)1 << (bits - 2 - backend), seen;                 \
                                                                                              \
		switch (how) {                                                                \
		case ADD_FETCH_ADD:                                                           \
			return !(pg_atomic_fetch_add_u##bits(counter, 1) & bit);              \
		case ADD_ADD_FETCH:                                                           \
			return pg_atomic_add_fetch_u##bits(counter, 1) & 0xff;                \
		case ADD_FETCH_SUB:                                                           \
			return !(pg_atomic_fetch_add_u##bits(counter, bit + 1) & bit) &&      \
			       pg_atomic_fetch_sub_u##bits(counter, bit) & bit;               \
		case ADD_SUB_FETCH:                                                           \
			return pg_atomic_add_fetch_u##bits(counter, bit + 1) & bit &&         \
			       !(pg_atomic_sub_fetch_u##bits(counter, bit) & bit);            \
		case ADD_BIT:                                                                 \
			return !(pg_atomic_fetch_or_u##bits(counter, bit) & bit) &&           \
			       pg_atomic_fetch_add_u##bits(counter, 1) & bit &&               \
			       pg_atomic_fetch_and_u##bits(counter, ~bit) & bit;              \
		case ADD_EXCHANGE:                                                            \
			seen = pg_atomic_exchange_u##bits(counter, 0);                        \
			pg_atomic_fetch_add_u##bits(counter, seen + 1);                       \
			return true;                                                          \
		default:                                                                      \
			seen = pg_atomic_read_u##bits(counter);                               \
			while (!pg_atomic_compare_exchange_u##bits(counter, &seen, seen + 1)) \
				;                                                             \
			return true;                                                          \
		}                                                                             \
	}

DEFINE_ADD(32)
DEFINE_ADD(64)

size_t call_layout(void)
{
	return LAYOUT;
}
