# SPDX-License-Identifier: GPL-2.0-only
# Patches for the interleaving check. Each bug-* breaks a lock, and each right-* does not.
# tests/pg/make-patch reads this.
# shellcheck shell=bash

X86_ATOMICS=src/include/port/atomics/arch-x86.h

# inside FUNCTION SED_SCRIPT: edit one function of lwlock.c.
inside() {
	edit "$LMGR/lwlock.c" "/^$1\\(/,/^\\}/{
$2
}"
}

# The function that does a release's work has changed between releases.
inside_release() {
	inside 'LWLockRelease(Internal)?' "$1"
}

# after_queueing FUNCTION SED_COMMAND: edit what follows LWLockQueueSelf().
after_queueing() {
	inside "$1" "/^\\s*LWLockQueueSelf/,/^\\}/{
$2
}"
}

# A woken waiter must say that releases may wake others again.
REARM='/^\s*pg_atomic_fetch_\w+\(.*(RELEASE_OK|WAKE_IN_PROGRESS)/'
STORE_VARIABLE='/^\s*(pg_atomic_exchange_u64\(valptr|\*valptr = val)/'

# Taking and releasing
patch_bug-no-second-attempt() {
	after_queueing LWLockAcquire 's/mustwait = LWLockAttemptLock.*/mustwait = true;/'
}
patch_bug-conditional-reads-then-adds() {
	inside LWLockConditionalAcquire '/mustwait = LWLockAttemptLock/c\
	mustwait = pg_atomic_read_u32(\&lock->state) \& (mode == LW_SHARED ? LW_VAL_EXCLUSIVE : LW_LOCK_MASK);\
	if (!mustwait)\
		pg_atomic_fetch_add_u32(\&lock->state, mode == LW_SHARED ? LW_VAL_SHARED : LW_VAL_EXCLUSIVE);'
}
patch_bug-writer-ignores-readers() {
	inside LWLockAttemptLock 's/old_state & LW_LOCK_MASK/old_state \& LW_VAL_EXCLUSIVE/'
}
patch_bug-conditional-holds-interrupts() {
	inside LWLockConditionalAcquire '/RESUME_INTERRUPTS/d'
}
patch_bug-reader-wakes-nobody() {
	inside_release 's/if \(check_waiters\)/if (check_waiters \&\& mode == LW_EXCLUSIVE)/'
}
patch_bug-release-looks-first() {
	inside_release 's/^\{/{\n\tbool had_waiters = pg_atomic_read_u32(\&lock->state) \& LW_FLAG_HAS_WAITERS;/
		s/if \(check_waiters\)/if (check_waiters \&\& had_waiters)/'
}
patch_bug-release-all-leaves-one() {
	inside LWLockReleaseAll 's/while \(num_held_lwlocks/if (num_held_lwlocks/; /Assert/d'
}
patch_bug-crashes() { prepend "$LMGR/lwlock.c" LWLockDequeueSelf '*(volatile int *) NULL = 0;'; }
patch_bug-loops() { prepend "$LMGR/lwlock.c" LWLockDequeueSelf 'for (;;) pg_compiler_barrier();'; }

# The wait list
patch_bug-wakeup-clears-waiters() {
	inside LWLockWakeup 's/if \(proclist_is_empty\(&(lock->waiters|wakeup)\)\)/if (true)/'
}
patch_bug-watcher-counts-as-taker() {
	inside LWLockWakeup 's/if \(waiter->lwWaitMode != LW_WAIT_UNTIL_FREE\)/if (true)/'
}
patch_bug-wakeup-posts-first() {
	inside LWLockWakeup '/^\s*PGSemaphoreUnlock/d
		s/^\s*pg_write_barrier\(\);/\t\tPGSemaphoreUnlock(waiter->sem);\n&/'
}
patch_bug-woken-does-not-rearm() { inside LWLockAcquire "${REARM}d"; }
patch_bug-dequeue-does-not-rearm() { inside LWLockDequeueSelf "${REARM}d"; }
patch_bug-dequeue-clears-waiters() {
	inside LWLockDequeueSelf 's/if \(proclist_is_empty\(&lock->waiters\) &&/if (/'
}
patch_bug-dequeue-clears-late() {
	inside LWLockDequeueSelf 's/^\{/{\n\tbool was_last = false;/
		s/pg_atomic_fetch_and_u32.*HAS_WAITERS.*/was_last = true;/
		s/LWLockWaitListUnlock.*/&\n\tif (was_last)\n\t\tpg_atomic_fetch_and_u32(\&lock->state, ~LW_FLAG_HAS_WAITERS);/'
}
patch_bug-no-dequeue() { inside LWLockAcquire '/^\s*LWLockDequeueSelf/d'; }
patch_bug-flag-before-list-lock() {
	inside LWLockQueueSelf '/pg_atomic_fetch_or_u32.*HAS_WAITERS/d
		s/^\s*LWLockWaitListLock.*/\tpg_atomic_fetch_or_u32(\&lock->state, LW_FLAG_HAS_WAITERS);\n&/'
}
patch_bug-list-lock-not-retried() {
	inside LWLockWaitListLock 's/finish_spin_delay.*/&\n\t\t\tpg_atomic_fetch_or_u32(\&lock->state, LW_FLAG_LOCKED);\n\t\t\tbreak;/'
}
patch_bug-list-unlock-by-store() {
	inside LWLockWaitListUnlock '/pg_atomic_fetch_and_u32/c\
	old_state = pg_atomic_read_u32(\&lock->state);\
	pg_atomic_write_u32(\&lock->state, old_state \& ~LW_FLAG_LOCKED);'
}
patch_bug-swallows-posts() { inside LWLockAcquire 's/extraWaits\+\+;/;/'; }
patch_bug-trusts-any-post() { inside LWLockAcquire 's/if \(.*proc->lwWaiting.*/if (true)/'; }
patch_bug-spins-then-no-second-attempt() {
	inside LWLockAcquire '/^\s*LWLockQueueSelf/,/^\}/s/mustwait = LWLockAttemptLock.*/mustwait = true;/
		s/^\s*LWLockQueueSelf.*/\t\tfor (int i = 0; mustwait \&\& i < 1000; i++)\n\t\t\tmustwait = LWLockAttemptLock(lock, mode);\n\t\tif (!mustwait)\n\t\t\tbreak;\n&/'
}

# LWLockAcquireOrWait and the variable
patch_bug-or-wait-no-second-attempt() {
	after_queueing LWLockAcquireOrWait '/mustwait = LWLockAttemptLock/d'
}
patch_bug-or-wait-does-not-wait() {
	prepend "$LMGR/lwlock.c" LWLockAcquireOrWait 'return LWLockConditionalAcquire(lock, mode);'
}
patch_bug-update-wakes-nobody() {
	inside LWLockUpdateVar 's/if \(waiter->lwWaitMode != LW_WAIT_UNTIL_FREE\)/if (true)/'
}
patch_bug-update-looks-first() {
	prepend "$LMGR/lwlock.c" LWLockUpdateVar 'if (!(pg_atomic_read_u32(\&lock->state) \& LW_FLAG_HAS_WAITERS))\
	{\
		*(volatile uint64 *) valptr = val;\
		return;\
	}'
}
patch_bug-watcher-queues-last() { inside LWLockQueueSelf 's/proclist_push_head/proclist_push_tail/'; }
patch_bug-watcher-no-second-look() {
	after_queueing LWLockWaitForVar 's/mustwait = LWLockConflictsWithVar/mustwait = true || LWLockConflictsWithVar/'
}
patch_bug-watcher-does-not-rearm() { inside LWLockWaitForVar "${REARM}d"; }
patch_bug-watcher-spins-until-free() {
	prepend "$LMGR/lwlock.c" LWLockWaitForVar 'while (pg_atomic_read_u32(\&lock->state) \& LW_VAL_EXCLUSIVE);'
}
patch_bug-update-wakes-one() {
	inside LWLockUpdateVar 's/if \(waiter->lwWaitMode != LW_WAIT_UNTIL_FREE/& || !proclist_is_empty(\&wakeup)/'
}
patch_bug-clear-after-release() {
	inside LWLockReleaseClearVar "${STORE_VARIABLE}d"'
		s/^\s*LWLockRelease\(.*/&\n\t*(volatile uint64 *) valptr = val;/'
}

# Spinlocks and atomics
patch_bug-spin-only-tests() { edit "$LMGR/s_lock.c" 's/while \(TAS_SPIN\(lock\)\)/while (*lock)/'; }
patch_bug-spin-tests-then-sets() {
	edit "$LMGR/s_lock.c" 's/while \(TAS_SPIN\(lock\)\)/while (*lock || (*lock = 1, false))/'
}
patch_bug-spin-gives-up() {
	edit "$LMGR/s_lock.c" 's/while \(TAS_SPIN\(lock\)\)/while (TAS_SPIN(lock) \&\& delayStatus.delays < 2)/'
}
patch_bug-spin-never-looks-again() {
	edit "$LMGR/s_lock.c" 's/while \(TAS_SPIN\(lock\)\)/for (int busy = TAS_SPIN(lock); busy;)/'
}
# These three change headers.
patch_bug-cas-in-c() {
	edit src/include/port/atomics.h '/return pg_atomic_compare_exchange_u32_impl/c\
	uint32 seen = ptr->value;\
	if (seen != *expected)\
		return *expected = seen, false;\
	ptr->value = newval;\
	return true;'
}
patch_bug-x86-xadd-without-lock() {
	edit $X86_ATOMICS '/^pg_atomic_fetch_add_u32_impl/,/^\}/{/"\s*lock\s/d}'
}
patch_bug-x86-tas-by-two-moves() {
	# shellcheck disable=SC2016 # it is assembly
	edit "$STORAGE/s_lock.h" '/"\s*lock\s/d; s/"\s*xchgb\s+%0,%1.*/"movb %1,%0; movb $1,%1"/'
}

# The content locks of buffers, where those are not LWLocks
patch_bug-buffer-no-second-attempt() {
	edit src/backend/storage/buffer/bufmgr.c '/^BufferLockAcquire\(/,/^\}/{
		/^\s*BufferLockQueueSelf/,/^\}/s/mustwait = BufferLockAttempt.*/mustwait = true;/
	}'
}

patch_right-wake-everybody() {
	inside LWLockWakeup 's/if \((wokeup_somebody && )?waiter->lwWaitMode == LW_EXCLUSIVE\)/if (false)/'
}
patch_right-wake-one-at-a-time() {
	inside LWLockWakeup 's/if \(waiter->lwWaitMode == LW_EXCLUSIVE\)/if (wokeup_somebody)/'
}
patch_right-no-write-when-busy() {
	inside LWLockAttemptLock 's/^\s*if \(pg_atomic_compare_exchange_u32/\t\tif (!lock_free)\n\t\t\treturn true;\n&/'
}
patch_right-never-sleeps() {
	inside LWLockAcquire 's/^\s*LWLockQueueSelf.*/\t\tif (mustwait)\n\t\t\tcontinue;\n&/'
}
patch_right-watcher-spins-first() {
	prepend "$LMGR/lwlock.c" LWLockWaitForVar 'for (int i = 0; i < 1000 \&\& pg_atomic_read_u32(\&lock->state) \& LW_VAL_EXCLUSIVE; i++);'
}
patch_right-update-stores-first() {
	prepend "$LMGR/lwlock.c" LWLockUpdateVar '__atomic_store_n((uint64 *) valptr, val, __ATOMIC_SEQ_CST);\
	if (!(pg_atomic_read_u32(\&lock->state) \& LW_FLAG_HAS_WAITERS))\
		return;'
}
# It needs its own start-up code to have run, and a variable of its own in each backend.
patch_right-private-state() {
	edit "$LMGR/lwlock.c" 's/^static int\s+num_held_lwlocks.*/&\nstatic PGPROC *me;\nstatic int depth;/
		/^InitLWLockAccess\(/,/^\{/s/^\{/{\n\tme = MyProc;/
		/^LWLockAcquire\(/,/^\}/{
			s/^\s*HOLD_INTERRUPTS.*/&\n\tif (me != MyProc || depth++)\n\t\telog(PANIC, "not mine");/
			s/^\s*return result;/\tdepth--;\n&/
		}'
}
patch_right-futex() {
	edit "$LMGR/s_lock.c" 's/^#include <unistd.h>/&\n#include <linux\/futex.h>\n#include <sys\/syscall.h>/
		s/^\s*perform_spin_delay\(&delayStatus\);/\t\tsyscall(SYS_futex, lock, FUTEX_WAIT, 1, \&(struct timespec) {0, 1000});/'
}

# The check cannot judge the first of these, and must do without assertions for the second.
patch_unknown-wait() { prepend "$LMGR/lwlock.c" LWLockWakeup 'extern unsigned int sleep(unsigned int); while (sleep(100));'; }
patch_asserts-move-a-field() {
	edit "$STORAGE/proc.h" 's/^\s*PGSemaphore\s+sem;/#ifdef USE_ASSERT_CHECKING\n\tchar debug[256];\n#endif\n&/'
}
