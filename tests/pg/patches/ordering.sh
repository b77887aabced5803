# SPDX-License-Identifier: GPL-2.0-only
# Patches that change memory ordering on other architectures, or only seem to.
# shellcheck shell=bash

ATOMICS=src/include/port/atomics
WAKE_BARRIER='/^\t\tpg_write_barrier\(\);/'

# edit_function FUNCTION SED_COMMANDS: in lwlock.c.
edit_function() {
	edit "$LMGR/lwlock.c" "/^$1\\(/,/^\\}/{$2
	}"
}

# Weaker.
patch_arm-plain-unlock() {
	edit "$STORAGE/s_lock.h" '/^#if defined\(__arm__\)/,/^#endif.*__arm__/s/__sync_lock_release\(lock\)/do { __asm__ __volatile__("" ::: "memory"); *(lock) = 0; } while (0)/'
}

patch_arm-relaxed-tas() {
	edit "$STORAGE/s_lock.h" '/^#if defined\(__arm__\)/,/^#endif.*__arm__/s/__sync_lock_test_and_set\(lock, 1\)/__atomic_exchange_n(lock, 1, __ATOMIC_RELAXED)/'
}

patch_power-tas-unfenced() { edit "$STORAGE/s_lock.h" '/^"\tlwsync/d'; }

patch_power-unlock-late() {
	edit "$STORAGE/s_lock.h" '/__volatile__ \("\tlwsync/{h;d}; /\*\(\(volatile slock_t \*\) \(lock\)\) = 0; \\$/{x;/./{H;s/.*//};x;/\n/b;G;s/\n$//}'
}

patch_relaxed-release() {
	edit "$LMGR/lwlock.c" 's/pg_atomic_sub_fetch_u32\(&lock->state, (LW_VAL_[A-Z]+)\)/__atomic_sub_fetch(\&lock->state.value, \1, __ATOMIC_RELAXED)/'
}

patch_wakeup-unfenced() { edit_function LWLockWakeup "${WAKE_BARRIER}d"; }

patch_wakeup-fenced-late() {
	edit_function LWLockWakeup "${WAKE_BARRIER}d; s/^\\t\\tPGSemaphoreUnlock/\\t\\tpg_write_barrier();\\n&/"
}

patch_wakeup-fenced-elsewhere() {
	edit_function LWLockWakeup "${WAKE_BARRIER}d; s/^\\tproclist_init/\\tpg_memory_barrier();\\n&/"
}

patch_full-barrier-reads() {
	edit "$ATOMICS.h" 's/^(#define pg_memory_barrier\(\)).*/\1 pg_read_barrier_impl()/'
}

patch_buffer-unlock-unfenced() { edit "$STORAGE/buf_internals.h" '/pg_write_barrier\(\);/d'; }

patch_sweep-relaxed() {
	edit src/backend/storage/buffer/freelist.c 's/pg_atomic_fetch_add_u32\((&StrategyControl->nextVictimBuffer), 1\)/__atomic_fetch_add(\1.value, 1, __ATOMIC_RELAXED)/'
}

# Not weaker.
patch_wakeup-helper() {
	edit "$LMGR/lwlock.c" "/^LWLockWakeup\\(/,/^\\}/{
		${WAKE_BARRIER}d
		s/^\\t\\twaiter->lwWaiting = (LW_WS_NOT_WAITING|false);/\\t\\tmark_awake(waiter);/
	}
	/^#include \"storage\\/proclist.h\"/a static pg_noinline void\\nmark_awake(PGPROC *proc)\\n{\\n\\tpg_write_barrier();\\n\\tproc->lwWaiting = 0;\\n}"
}

patch_lwlock-inlined() {
	edit "$LMGR/lwlock.c" '/^static (void|bool)$/{N;s/ (.*\nLWLock(Wakeup|AttemptLock|WaitList(L|Unl)ock)\()/ inline pg_attribute_always_inline \1/}'
}

patch_release-in-one() {
	edit "$LMGR/lwlock.c" '/^\tif \(mode == LW_EXCLUSIVE\)$/{N;/pg_atomic_sub_fetch_u32/{N;N
		s/.*/\toldstate = pg_atomic_sub_fetch_u32(\&lock->state, mode == LW_EXCLUSIVE ? LW_VAL_EXCLUSIVE : LW_VAL_SHARED);/}}'
}

patch_arm-tas-by-cas() {
	edit "$STORAGE/s_lock.h" '/^#if defined\(__arm__\)/,/^#endif.*__arm__/s/__sync_lock_test_and_set\(lock, 1\)/!__atomic_compare_exchange_n(lock, \&(slock_t){0}, 1, 0, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED)/'
}

patch_pretest-in-tas() { edit "$STORAGE/s_lock.h" 's/^(#define TAS\(lock\)\s+)tas\(lock\)/\1(*(lock) ? 1 : tas(lock))/'; }

patch_x86-only() { prepend "$LMGR/lwlock.c" LWLockRelease '__builtin_ia32_pause();'; }
