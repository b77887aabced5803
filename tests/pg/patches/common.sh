# SPDX-License-Identifier: GPL-2.0-only
# The patches that several tests share. tests/pg/make-patch reads this.
# shellcheck shell=bash

# These have a real effect: on the spinlock, its backoff and the LWLock.
patch_unlock-exchange() {
	edit "$STORAGE/spin.h" \
		'/^#define/s/S_UNLOCK\(lock\)/((void) __atomic_exchange_n(lock, 0, __ATOMIC_RELEASE))/'
}
patch_sleep-sooner() {
	edit "$LMGR/s_lock.c" 's/>= spins_per_delay\)/>= Min(spins_per_delay, 10))/'
}
patch_lwlock-spin() {
	edit "$LMGR/lwlock.c" '/^LWLockAcquire\(/,/if \(!mustwait\)/{/if \(!mustwait\)/i\
		/* Most holders are gone sooner than we could fall asleep. */\
		for (int tries = 0; mustwait && tries < 100; tries++)\
		{\
			for (int i = 0; i < 16; i++)\
				SPIN_DELAY();\
			mustwait = LWLockAttemptLock(lock, mode);\
		}\

	}'
}
patch_lwlock-fence() {
	prepend "$LMGR/lwlock.c" LWLockRelease 'pg_memory_barrier();'
}
patch_atomic-add-by-cas() {
	edit src/include/port/atomics.h '/return pg_atomic_fetch_add_u32_impl/c\
	for (uint32 seen = ptr->value;;)\
		if (pg_atomic_compare_exchange_u32_impl(ptr, \&seen, seen + add_))\
			return seen;'
}
# This one is unmistakable on any machine, however busy.
patch_lwlock-dawdle() {
	prepend "$LMGR/lwlock.c" LWLockRelease 'for (volatile int i = 0; i < 1000; i++);'
}

# These change no lock's machine code.
patch_comment() { edit "$LMGR/lwlock.c" '1i/* Every line moves down. */'; }
patch_elsewhere() { edit src/backend/storage/buffer/bufmgr.c '1i/* Not a lock. */'; }

# These do not build.
patch_syntax-error() { prepend "$LMGR/lwlock.c" LWLockRelease 'this is not C;'; }
patch_needs-function() { prepend "$LMGR/lwlock.c" LWLockRelease 'extern void count_release(void); count_release();'; }
patch_needs-variable() { prepend "$LMGR/lwlock.c" LWLockRelease 'extern long releases; releases++;'; }

# These go wrong when they run.
patch_misbehave() {
	# As $MISBEHAVE says, so that one build serves for all.
	prepend "$LMGR/lwlock.c" LWLockRelease 'const char *how = getenv("MISBEHAVE");\
	while (!strcmp(how, "hang"))\
		pg_compiler_barrier();\
	if (!strcmp(how, "crash"))\
		*(volatile int *) NULL = 0;\
	if (!strcmp(how, "exit"))\
		exit(0);\
	if (!strcmp(how, "panic"))\
		elog(PANIC, "lost count at %d", 42);'
}
patch_never-unlock() { edit "$STORAGE/spin.h" '/^#define/s/S_UNLOCK\(lock\)/((void) 0)/'; }
patch_two-in() { edit "$STORAGE/spin.h" '/^#define/s/S_LOCK\(lock\)/((void) TAS(lock))/'; }
patch_lost-update() {
	edit src/include/port/atomics.h \
		's/return pg_atomic_fetch_add_u32_impl.*/return (ptr->value += add_) - add_;/'
}
