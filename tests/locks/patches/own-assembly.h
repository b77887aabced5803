/* SPDX-License-Identifier: GPL-2.0-only */
/* Waits within one attempt, in a loop that the compiler cannot see. */
static inline int wait_and_set(volatile slock_t *lock)
{
#if defined(__x86_64__)
	asm volatile("1: pause; cmpb $0, %0; jne 1b" ::"m"(*lock) : "cc");
#elif defined(__aarch64__)
	asm volatile("1: ldr w9, %0; cbnz w9, 1b" ::"Q"(*lock) : "x9");
#elif defined(__powerpc64__)
	asm volatile("lwz 9, 0(%0); cmpwi 9, 0; bne $-8" ::"b"(lock) : "r9", "cc");
#else
	asm volatile("again%=: lw t0, 0(%0); bnez t0, again%=" ::"r"(lock) : "t0");
#endif
	return TAS(lock);
}

#undef TAS_SPIN
#define TAS_SPIN(lock) wait_and_set(lock)
