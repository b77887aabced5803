/* SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only */
/* The locks that are checked, and the scenarios that use them. */
#ifndef SPINMOD_CHECK_LOCKS_H
#define SPINMOD_CHECK_LOCKS_H

#include "postgres.h"

#include "miscadmin.h"
#include "port/atomics.h"
#include "storage/lwlock.h"
#include "storage/proc.h"
#include "storage/spin.h"

#include "check.h"

#define MAX_JOBS 3

enum lock {
	LOCK_LW,
	LOCK_LW_INNER, /* may be taken while LOCK_LW is held */
	LOCK_BUFFER,
	LOCK_SPIN,
	LOCK_FLAG,
	LOCK_COUNTER, /* no lock, but atomics */
	LOCKS,
};

enum mode {
	MODE_NONE,
	MODE_SHARED,
	MODE_SHARE_EXCLUSIVE, /* of buffers: shared with MODE_SHARED alone */
	MODE_EXCLUSIVE,
};

enum take {
	TAKE_ACQUIRE,
	TAKE_CONDITIONAL,
	TAKE_OR_WAIT,
	TAKE_WAIT_FOR_VAR,
};

enum release {
	RELEASE_PLAIN,
	RELEASE_ALL,
	RELEASE_CLEAR_VAR,
	RELEASE_DISOWNED,
};

enum addition {
	ADD_FETCH_ADD,
	ADD_ADD_FETCH,
	ADD_FETCH_SUB,
	ADD_SUB_FETCH,
	ADD_COMPARE_EXCHANGE,
	ADD_BIT, /* set a bit of one's own, and clear it */
	ADD_EXCHANGE, /* take the whole count, and add it back */
	ADDITIONS,
};

/* One use of a lock, from taking it to releasing it.  It has no padding, for memcmp(). */
struct job {
	enum lock lock;
	enum take take;
	enum mode mode;
	enum release release;
	enum addition addition;
	enum mode inner; /* how LOCK_LW_INNER is taken meanwhile */
	bool inner_last; /* and whether it is released last */
	bool stray_wakeup; /* the semaphore has been posted for another reason */
	bool wide; /* the addition is on 64 bits */
	bool lingers; /* after an update, until those who waited for it have gone */
	int updates; /* of the variable, while it is held */
};

struct scenario {
	int lwlock; /* which of the server's is LOCK_LW */
	int backends;
	int job_count[BACKENDS];
	struct job jobs[BACKENDS][MAX_JOBS];
};

/* In shared memory, beside the server's own locks. */
struct objects {
	slock_t spin;
	pg_atomic_flag flag;
	pg_atomic_uint32 counter32;
	pg_atomic_uint64 counter64;
	pg_atomic_uint64 variable; /* before release 17, the lock takes it for a uint64 */
};

extern struct objects *objects;

/* scenario.c */

LWLock *lwlock_of(enum lock lock);
void scenario_draw(struct scenario *scenario, uint64_t *random);
/* The @n-th way to make it simpler, which may change nothing.  False once there is no more. */
bool scenario_simplify(struct scenario *scenario, int n);
void scenario_run(const struct scenario *scenario, uint64_t seed, struct outcome *outcome);

/* rules.c.  These speak for the running backend, and fail if it has broken a rule. */

void rules_reset(void);
/* Around each call of the tree's code.  @mode is what it asks for, if it may wait for that. */
void rules_call(const char *function, enum lock lock, enum mode mode);
void rules_return(const char *what);
/* In the place of rules_return(). */
void rules_acquired(void);
void rules_refused(void);
void rules_waited(void);
/* After rules_call(). */
void rules_releasing(enum lock lock);
/* The new value, which is 0 if @clear. */
uint64 rules_set_variable(bool clear);
/* The value to wait on. */
uint64 rules_watch_variable(void);
void rules_watched(bool is_free, uint64 value);
/* Let the others run until none is waiting on an old value. */
void rules_await_watchers(void);

/* calls.c: the tree's inline code, instrumented. */

void call_init(struct objects *all);
void call_SpinLockAcquire(slock_t *lock);
void call_SpinLockRelease(slock_t *lock);
bool call_test_set_flag(pg_atomic_flag *flag);
void call_clear_flag(pg_atomic_flag *flag);
/* Add 1 to the low byte.  Returns false if what the atomics returned cannot be right. */
bool call_add_u32(pg_atomic_uint32 *counter, enum addition how, int backend);
bool call_add_u64(pg_atomic_uint64 *counter, enum addition how, int backend);
/* The sizes of the structures that it shares with the rest of the server. */
size_t call_layout(void);

#define LAYOUT (sizeof(PGPROC) + sizeof(PROC_HDR) + sizeof(LWLock) + sizeof(struct objects))

/* state.c */

void describe_lwlock(const LWLock *lock, char *text, size_t size);

/* buffer.c.  Without CHECK_BUFFERS, none of these is called. */

void buffer_init(void);
void buffer_pin(void);
bool buffer_lock(enum mode mode, bool conditional);
void buffer_unlock(void);
void buffer_describe(char *text, size_t size);
bool buffer_holds(uintptr_t address);

#endif
