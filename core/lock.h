/* SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only */
/*
 * The plug-in interface.  A lock is one file in impls/, which includes this
 * header and ends with one of the SM_*LOCK macros.  The file's name is the
 * lock's name; the build supplies it as SM_LOCK_NAME, the start of its
 * symbols as SM_LOCK_PREFIX, and its backend as SM_LOCK_HOME.  The object is
 * linked many times over, and each copy has its own static data.
 *
 * The macros' last arguments are designated initializers of struct sm_impl:
 * .description always, and .knobs, .flags, .unavailable, .init or .describe.
 *
 * A lock has SM_LOCK_BYTES at @lock and SM_NODE_BYTES at t->node, all zeroed
 * before every slice.  A thread holds one lock at a time.  core/wait.h says
 * how to wait.
 *
 * On arm64 a lock is built twice, with LL/SC and with LSE for the compiler's
 * atomics.  A file that uses none of those can say "#define SM_ONE_BUILD".
 */
#ifndef SPINMOD_LOCK_H
#define SPINMOD_LOCK_H

#include "core/workload/lwlock.h"

/* sm_tas_w1_bare_same, for example: the names that a disassembly or a profile shows. */
#define SM_SYMBOL(suffix) SM_PASTE(SM_LOCK_PREFIX, suffix)

/* Once in each slice.  A lock may redefine it, to find its thread without being passed @t. */
#define SM_ENTER_LOOP(t) ((void)0)

/* clang-format off */
#define SM_LOOP(name, loop, ...)                                                                   \
	static SM_PLACED void SM_SYMBOL(name)(struct sm_thread *t)                                 \
	{                                                                                          \
		SM_ENTER_LOOP(t);                                                                  \
		loop(t, __VA_ARGS__);                                                              \
	}

#define SM_BARE_LOOPS(v, name, acquire, release, data)                                             \
	SM_LOOP(v##bare_##name, sm_loop_bare, acquire, release, data)                              \
	static SM_PLACED bool SM_SYMBOL(v##operation_##name)(void *lock, struct sm_thread *t)      \
	{                                                                                          \
		return sm_whole_operation(lock, t, acquire, release, data);                        \
	}                                                                                          \
	SM_LOOP(v##calling_##name, sm_loop_bare, SM_SYMBOL(v##operation_##name), sm_no_release,    \
		SM_DATA_NONE)

#define SM_WORKING_LOOPS(v, acquire, release)                                                      \
	static sm_inline bool SM_SYMBOL(v##operate)(struct sm_thread *t)                           \
	{                                                                                          \
		return sm_operate(t, acquire, release, SM_WORKING, false, 0);                         \
	}                                                                                          \
	static SM_PLACED bool SM_SYMBOL(v##operation)(struct sm_thread *t)                         \
	{                                                                                          \
		return SM_SYMBOL(v##operate)(t);                                                   \
	}                                                                                          \
	SM_LOOP(v##working, sm_loop_working, SM_SYMBOL(v##operate))                                \
	SM_LOOP(v##working_calling, sm_loop_working, SM_SYMBOL(v##operation))

#define SM_BY_DATA(kind)                                                                           \
	{ SM_SYMBOL(kind##none), SM_SYMBOL(kind##read),                                            \
	  SM_SYMBOL(kind##same), SM_SYMBOL(kind##other) }

/*
 * Every loop of one variant @v of a lock, and their table SM_SYMBOL(v##loops).
 * Those that may go from one lock to another acquire by @roam.
 */
#define SM_LOOPS(v, acquire, roam, release)                                                        \
	SM_BARE_LOOPS(v, none, acquire, release, SM_DATA_NONE)                                     \
	SM_BARE_LOOPS(v, read, acquire, release, SM_DATA_READ)                                     \
	SM_BARE_LOOPS(v, same, acquire, release, SM_DATA_SAME)                                     \
	SM_BARE_LOOPS(v, other, acquire, release, SM_DATA_OTHER)                                   \
	SM_LOOP(v##observed, sm_loop_observed, acquire, release)                                   \
	SM_WORKING_LOOPS(v, acquire, release)                                                      \
	SM_LOOP(v##general, sm_loop_general, roam, release)                                        \
	/* Out of line, as LWLockAcquire() and LWLockRelease() are. */                             \
	static sm_noinline bool SM_SYMBOL(v##lw_acquire)(void *lock, struct sm_thread *t)          \
	{                                                                                          \
		return sm_lw_acquire(lock, t, roam, release);                                      \
	}                                                                                          \
	static sm_noinline void SM_SYMBOL(v##lw_release)(void *lock, struct sm_thread *t)          \
	{                                                                                          \
		sm_lw_release(lock, t, roam, release);                                             \
	}                                                                                          \
	SM_LOOP(v##lwlock, sm_loop_general, SM_SYMBOL(v##lw_acquire), SM_SYMBOL(v##lw_release))    \
	static const struct sm_loops SM_SYMBOL(v##loops) = {                                       \
		.bare = SM_BY_DATA(v##bare_),                                                      \
		.calling = SM_BY_DATA(v##calling_),                                                \
		.observed = SM_SYMBOL(v##observed),                                                \
		.working = SM_SYMBOL(v##working),                                                  \
		.working_calling = SM_SYMBOL(v##working_calling),                                  \
		.general = SM_SYMBOL(v##general),                                                  \
		.lwlock = SM_SYMBOL(v##lwlock),                                                    \
	};

#ifdef SM_LOCK_CODE
extern const struct sm_code SM_LOCK_CODE;
#define SM_FROM_BUILD .name = SM_LOCK_NAME, .home = SM_LOCK_HOME, .code = &SM_LOCK_CODE
#else
#define SM_FROM_BUILD .name = SM_LOCK_NAME, .home = SM_LOCK_HOME
#endif

#ifdef SM_LOCK_TWIN
/* One of several builds: it needs a CPU with its atomics, and names them in the record. */
#pragma GCC diagnostic ignored "-Woverride-init"
#define SM_IMPL(...)                                                                               \
	static const struct sm_impl SM_SYMBOL(as_written) = { __VA_ARGS__ };                       \
	static const char *SM_SYMBOL(build_unavailable)(void)                                      \
	{                                                                                          \
		const char *(*own)(void) = SM_SYMBOL(as_written).unavailable;                      \
                                                                                                   \
		return sm_arch_atomics_missing() ?: own ? own() : NULL;                            \
	}                                                                                          \
	static void SM_SYMBOL(build_describe)(struct sm_facts *facts)                              \
	{                                                                                          \
		sm_facts_add(facts, "atomics", SM_ARCH_ATOMICS);                                   \
		if (SM_SYMBOL(as_written).describe)                                                \
			SM_SYMBOL(as_written).describe(facts);                                     \
	}                                                                                          \
	extern const struct sm_impl SM_SYMBOL(impl);                                               \
	const struct sm_impl SM_SYMBOL(impl) = { SM_FROM_BUILD, __VA_ARGS__,                       \
						 .unavailable = SM_SYMBOL(build_unavailable),      \
						 .describe = SM_SYMBOL(build_describe) }
#else
#define SM_IMPL(...)                                                                               \
	extern const struct sm_impl SM_SYMBOL(impl);                                               \
	const struct sm_impl SM_SYMBOL(impl) = { SM_FROM_BUILD, __VA_ARGS__ }
#endif

/*
 * Any lock: @acquire is an sm_acquire_fn and @release an sm_release_fn, both sm_inline.
 *
 * A release cannot report that it was cut, and may leave the thread's node in
 * a queue.  That lock is dead until the next slice, but the node must not join
 * another's queue, where a grant meant for the first would let it in.
 */
#define SM_LOCK(acquire, release, ...)                                                             \
	static sm_inline bool sm_acquire_unless_cut(void *lock, struct sm_thread *t)               \
	{                                                                                          \
		return likely(!t->cut) && acquire(lock, t);                                        \
	}                                                                                          \
	SM_LOOPS(, acquire, sm_acquire_unless_cut, release)                                        \
	SM_IMPL(.loops = { { &SM_SYMBOL(loops) } }, __VA_ARGS__)

/* A lock that cannot be compiled here, so that it is listed with the reason @why. */
#define SM_UNAVAILABLE_LOCK(why, ...)                                                              \
	static const char *SM_SYMBOL(unavailable)(void)                                            \
	{                                                                                          \
		return why;                                                                        \
	}                                                                                          \
	SM_IMPL(.unavailable = SM_SYMBOL(unavailable), __VA_ARGS__)
/* clang-format on */

/* sm_spin_delay() for a waiter that has just read @seen at @word, and needs it to change. */
static sm_inline bool sm_spin_on(struct sm_thread *t, const u32 *word, u32 seen)
{
	if (sm_arch_watch(t->work.delay, word, seen))
		return sm_backoff(t);
	return sm_spin_delay(t, word);
}

/* Wait until *@word is @wanted.  Acquires, and so pairs with a releasing store of that value. */
static sm_inline bool sm_await(void *lock, struct sm_thread *t, const u32 *word, u32 wanted)
{
	u32 seen;

	sm_wait_begin(t, lock);
	while ((seen = sm_load_acquire(word)) != wanted)
		if (!sm_spin_on(t, word, seen))
			return false;
	sm_wait_end(t);
	return true;
}

typedef bool sm_tas_fn(void *lock, int width);

static sm_inline bool sm_looks_taken(const void *lock, const int width)
{
	return width == 1 ? sm_load((const u8 *)lock) : sm_load((const u32 *)lock);
}

/* PostgreSQL's s_lock(), with or without the unlocked test in TAS_SPIN. */
static sm_inline bool sm_s_lock(void *lock, struct sm_thread *t, sm_tas_fn *tas, const int width,
				const bool pretest)
{
	sm_wait_begin(t, lock);
	while ((pretest && sm_looks_taken(lock, width)) || tas(lock, width))
		if (!sm_spin_delay(t, lock))
			return false;
	sm_wait_end(t);
	return true;
}

/* clang-format off */
#define SM_TAS_WIDTH(tas, unlock, width)                                                           \
	static sm_noinline bool SM_SYMBOL(w##width##_s_lock)(void *lock, struct sm_thread *t)      \
	{                                                                                          \
		if (t->work.spin_pretest)                                                          \
			return sm_s_lock(lock, t, tas, width, true);                               \
		return sm_s_lock(lock, t, tas, width, false);                                      \
	}                                                                                          \
	static sm_inline bool sm_acquire_##width(void *lock, struct sm_thread *t)                  \
	{                                                                                          \
		return likely(!tas(lock, width)) || SM_SYMBOL(w##width##_s_lock)(lock, t);         \
	}                                                                                          \
	static sm_inline bool sm_test_acquire_##width(void *lock, struct sm_thread *t)             \
	{                                                                                          \
		return (likely(!sm_looks_taken(lock, width)) && likely(!tas(lock, width))) ||      \
		       SM_SYMBOL(w##width##_s_lock)(lock, t);                                      \
	}                                                                                          \
	static sm_inline void sm_release_##width(void *lock, struct sm_thread *t)                  \
	{                                                                                          \
		unlock(lock, width);                                                               \
	}                                                                                          \
	SM_LOOPS(w##width##_, sm_acquire_##width, sm_acquire_##width, sm_release_##width)          \
	SM_LOOPS(w##width##_test_, sm_test_acquire_##width, sm_test_acquire_##width,               \
		 sm_release_##width)

#if SM_ARCH_BYTE_ATOMICS
#define SM_TAS_BYTE(tas, unlock) SM_TAS_WIDTH(tas, unlock, 1)
#define SM_TAS_BYTE_LOOPS { &SM_SYMBOL(w1_loops), &SM_SYMBOL(w1_test_loops) }
#else
#define SM_TAS_BYTE(tas, unlock)
#define SM_TAS_BYTE_LOOPS { NULL, NULL }
#endif

/*
 * A lock of PostgreSQL's kind, from its TAS and S_UNLOCK: @tas(lock, width)
 * returns true if the lock was taken already, and @unlock(lock, width) frees
 * it.  The slow path and every knob come with the macro.
 */
#define SM_TAS_LOCK(tas, unlock, ...)                                                              \
	SM_TAS_BYTE(tas, unlock)                                                                   \
	SM_TAS_WIDTH(tas, unlock, 4)                                                               \
	SM_IMPL(.knobs = SM_KNOB_PRETEST | SM_KNOB_WIDTH | SM_KNOB_DELAY | SM_KNOB_BACKOFF,        \
		.loops = { SM_TAS_BYTE_LOOPS,                                                      \
			   { &SM_SYMBOL(w4_loops), &SM_SYMBOL(w4_test_loops) } },                  \
		__VA_ARGS__)
/* clang-format on */

#endif
