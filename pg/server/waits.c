// SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only
/*
 * Books the server's spins and sleeps to the engine's thread.  The linker sends
 * the calls through these wrappers, none of which an uncontended operation reaches.
 *
 * The real waits cannot be cut short, and need not be.  When a slice ends the
 * holders leave, so each waiter gets the lock and finishes its batch.  Only a
 * sleep is cut, and is made up for in the next slice.
 */
#include "pg/server/server.h"

#include <semaphore.h>
#include <sys/select.h>
#include <time.h>

/* The longest sleep after a slice's end.  A thousand of them still make a stuck spinlock. */
#define OVERTIME_SLEEP_NS (2 * SM_NS_PER_MS)
/* Above any spins_per_delay, and far below an overflow in its average. */
#define MANY_SPINS (1 << 26)

/* NULL outside a run, and in the server's other processes. */
static struct sm_thread *self;
static u64 gap_ticks;

/* Weak: a patch may do away with spins_per_delay. */
void set_spins_per_delay(int shared_spins_per_delay) __attribute__((__weak__));
int update_spins_per_delay(int shared_spins_per_delay) __attribute__((__weak__));

void sm_pg_waits_begin(struct sm_thread *t)
{
	self = t;
	gap_ticks = sm_run_ticks(t->run, SM_MIN_GAP_NS);
	if (set_spins_per_delay && sm_pg->request.spins_per_delay)
		set_spins_per_delay((int)sm_pg->request.spins_per_delay);
}

/* The variable is static, but an average with it, taken over and over from above, ends at it. */
void sm_pg_waits_end(struct sm_thread *t)
{
	int spins = MANY_SPINS, next;

	while (update_spins_per_delay && (next = update_spins_per_delay(spins)) < spins &&
	       next >= 0)
		spins = next;
	t->spins_per_delay = spins < MANY_SPINS ? spins : 0;
	self = NULL;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names */

/* The build defines this unless the spinning is out of the linker's sight. */
#ifdef SM_PG_SEES_SPINS

/* As many arguments as registers pass, whatever a patch makes of them. */
#define ANY_ARGUMENTS void *a, void *b, void *c, void *d, void *e, void *f

int __real_s_lock(ANY_ARGUMENTS);
int __wrap_s_lock(ANY_ARGUMENTS);
void __real_perform_spin_delay(ANY_ARGUMENTS);
void __wrap_perform_spin_delay(ANY_ARGUMENTS);

/*
 * The server's spins never look at the clock, so time off the CPU would pass
 * for spinning.  A long wait is not counted if there has been a preemption.
 */
static void end_timing(struct sm_thread *t)
{
	u64 ticks = t->now.timed_ticks, turns = t->now.timed_turns;
	static u64 preemptions;
	struct sm_usage usage;

	sm_wait_timed(t);
	if (likely(t->now.timed_ticks - ticks < gap_ticks))
		return;
	sm_host_usage(&usage);
	if (usage.preemptions != preemptions) {
		t->now.timed_ticks = ticks;
		t->now.timed_turns = turns;
	}
	preemptions = usage.preemptions;
}

static sm_noinline int sm_pg_timed_s_lock(ANY_ARGUMENTS)
{
	int delays;

	sm_wait_begin(self, self->slots->lock);
	delays = __real_s_lock(a, b, c, d, e, f);
	end_timing(self);
	return delays;
}

/* In a bare slice this is a jump, and so adds nothing to the time for which the lock is held. */
int __wrap_s_lock(ANY_ARGUMENTS)
{
	if (self) {
		if (unlikely(self->observed))
			return sm_pg_timed_s_lock(a, b, c, d, e, f);
		self->now.contended++;
		self->wait.since_ticks = 0;
	}
	return __real_s_lock(a, b, c, d, e, f);
}

/*
 * An LWLock's list of waiters and a buffer's header are spun for with this.  The
 * end of such a wait is on the fast path too, so each turn is timed by itself,
 * as a profile would see it.  The status begins with its count of turns.
 */
void __wrap_perform_spin_delay(ANY_ARGUMENTS)
{
	struct sm_thread *t = self;
	bool timed;

	if (!t) {
		__real_perform_spin_delay(a, b, c, d, e, f);
		return;
	}
	timed = t->observed && !((t->now.contended + t->now.spins) % SM_TIMED_WAITS);
	if (*(int *)a) {
		t->now.spins++;
	} else {
		t->now.contended++;
		t->wait.since_ticks = 0;
	}
	if (timed) {
		t->wait.timed_spins = t->now.spins;
		t->wait.timed_ticks = sm_ticks_ordered();
	}
	__real_perform_spin_delay(a, b, c, d, e, f);
	end_timing(t);
}

#endif

/* The slice may have ended, but the backend goes on: its last operations and their time count. */
static void go_on(void)
{
	self->cut = false;
	self->cut_wait_ticks = 0;
}

static int sm_pg_sleep(u64 ns)
{
	if (sm_stopped(self)) {
		sm_host_sleep(sm_min(ns, OVERTIME_SLEEP_NS));
		return 0;
	}
	self->now.sleeps++;
	self->now.sleep_us += ns / SM_NS_PER_US;
	self->owed_sleep_ticks = sm_ns_to_ticks(&self->run->machine->clock, ns);
	sm_sleep_owed(self);
	go_on();
	return 0;
}

/* The C library's functions, since no optimization can inline those.  pg_usleep() calls either. */

int __real_nanosleep(const struct timespec *span, struct timespec *left);
int __wrap_nanosleep(const struct timespec *span, struct timespec *left);
int __real_select(int count, fd_set *in, fd_set *out, fd_set *odd, struct timeval *span);
int __wrap_select(int count, fd_set *in, fd_set *out, fd_set *odd, struct timeval *span);
int __real_sem_wait(sem_t *semaphore);
int __wrap_sem_wait(sem_t *semaphore);

int __wrap_nanosleep(const struct timespec *span, struct timespec *left)
{
	if (!self)
		return __real_nanosleep(span, left);
	return sm_pg_sleep(span->tv_sec * SM_NS_PER_S + span->tv_nsec);
}

int __wrap_select(int count, fd_set *in, fd_set *out, fd_set *odd, struct timeval *span)
{
	if (!self || count || !span)
		return __real_select(count, in, out, odd, span);
	return sm_pg_sleep(span->tv_sec * SM_NS_PER_S + span->tv_usec * SM_NS_PER_US);
}

int __wrap_sem_wait(sem_t *semaphore)
{
	int ret;

	if (!self)
		return __real_sem_wait(semaphore);
	self->now.parks++;
	self->wait.since_ticks = self->observed ? sm_ticks() : 0;
	ret = __real_sem_wait(semaphore);
	if (!ret) {
		sm_woken(self);
		go_on();
	}
	return ret;
}

/* NOLINTEND(bugprone-reserved-identifier) */
