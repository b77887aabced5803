// SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only
/*
 * What must hold of any right lock, whatever its design.  We keep our own account
 * of who holds what, from the calls and their results alone, and never judge by
 * the lock's bits.  A backend holds a lock from the return of the call that took
 * it until the start of the call that releases it.
 */
#include "locks.h"

/* Both halves of the variable change, so that a torn write shows. */
#define VALUE(n) ((n)*UINT64CONST(0x100000001))
/* That a spinner is given to notice an update. */
#define MAX_TURNS 20000

struct account {
	enum mode holds[LOCKS];

	/* Of the call that it is in, or was last in. */
	bool in_call;
	const char *function;
	enum lock lock;
	enum mode wants;
	bool is_freeing; /* a release or an update, either of which ends others' waits */
	bool had_rival; /* somebody else was in a call, or held the lock against it */
	bool saw_freeing;
	bool saw_no_writer; /* at some time, nobody held it exclusively */
	bool is_watching;
	int watched;
	uint64 values; /* a bit for each value that the variable may have had */
};

static struct {
	struct account of[BACKENDS];
	int value, last_value; /* of the variable, once the call that sets it has returned */
	int new_value, setter; /* during that call; @setter is from 1 */
} all;

static const char *const mode_names[] = {
	[MODE_SHARED] = "shared",
	[MODE_SHARE_EXCLUSIVE] = "share-exclusive",
	[MODE_EXCLUSIVE] = "exclusive",
};

static const char *const lock_names[] = {
	[LOCK_LW] = "LWLock",	  [LOCK_LW_INNER] = "second LWLock", [LOCK_BUFFER] = "buffer lock",
	[LOCK_SPIN] = "spinlock", [LOCK_FLAG] = "atomic flag",
};

void rules_reset(void)
{
	memset(&all, 0, sizeof(all));
}

static uint64 variable(void)
{
	uint64 value;

#ifdef CHECK_ATOMIC_VARIABLE
	value = objects->variable.value;
#else
	memcpy(&value, &objects->variable, sizeof(value));
#endif
	return value;
}

/* A backend whose hold on @lock keeps out @mode, or -1. */
static int holder_against(enum lock lock, enum mode mode)
{
	for (int i = 0; i < BACKENDS; i++) {
		enum mode held = all.of[i].holds[lock];

		if (held && (held == MODE_EXCLUSIVE || mode == MODE_EXCLUSIVE ||
			     (held == mode && mode == MODE_SHARE_EXCLUSIVE)))
			return i;
	}
	return -1;
}

static void check_sleeper(int backend)
{
	const struct account *sleeper = &all.of[backend];

	if (holder_against(sleeper->lock, sleeper->is_watching ? MODE_SHARED : MODE_EXCLUSIVE) < 0)
		fail(VERDICT_STUCK,
		     "a wake-up is lost. Backend %d sleeps in %s, though nobody holds the lock%s and nobody is about to wake it",
		     backend + 1, sleeper->function, sleeper->is_watching ? " exclusively" : "");
	if (sleeper->is_watching && all.value != sleeper->watched)
		fail(VERDICT_STUCK,
		     "an update did not wake its waiter. Backend %d still sleeps in %s, though the variable has changed from %d to %d",
		     backend + 1, sleeper->function, sleeper->watched, all.value);
	if (!sleeper->wants && !sleeper->is_watching)
		fail(VERDICT_STUCK, "backend %d sleeps in %s, which must not wait for a holder",
		     backend + 1, sleeper->function);
}

/*
 * When every call in progress is asleep, no wake-up is on its way.  Judging the
 * sleepers then, and not at the end, keeps a later release from rescuing them.
 */
static void check_sleepers(void)
{
	for (int i = 0; i < BACKENDS; i++)
		if (all.of[i].in_call && !schedule_is_asleep(i))
			return;
	for (int i = 0; i < BACKENDS; i++)
		if (all.of[i].in_call)
			check_sleeper(i);
}

void rules_before_sleep(void)
{
	check_sleepers();
}

void rules_call(const char *function, enum lock lock, enum mode mode)
{
	struct account *self = &all.of[current];

	schedule_pause(self->holds[lock]);
	self->function = function;
	self->lock = lock;
	self->wants = mode;
	self->is_freeing = self->is_watching = self->saw_freeing = false;
	self->had_rival = holder_against(lock, mode) >= 0;
	self->saw_no_writer = holder_against(lock, MODE_SHARED) < 0;
	for (struct account *other = all.of; other < all.of + BACKENDS; other++) {
		if (!other->in_call)
			continue;
		self->had_rival = other->had_rival = true;
		self->saw_freeing |= other->is_freeing;
	}
	self->in_call = true;
}

void rules_return(const char *what)
{
	record_return(what);
	all.of[current].in_call = false;
	if (all.setter == current + 1) {
		all.setter = 0;
		all.value = all.new_value;
		if (all.of[current].holds[LOCK_LW] && variable() != VALUE(all.value))
			fail(VERDICT_VIOLATION, "%s did not set the variable",
			     all.of[current].function);
	}
	check_sleepers();
}

void rules_acquired(void)
{
	static const char *const results[] = {
		[MODE_SHARED] = "gets it, shared",
		[MODE_SHARE_EXCLUSIVE] = "gets it, share-exclusive",
		[MODE_EXCLUSIVE] = "gets it, exclusive",
	};
	struct account *self = &all.of[current];
	int holder = holder_against(self->lock, self->wants);

	if (holder >= 0) {
		record_return(results[self->wants]);
		fail(VERDICT_VIOLATION,
		     "two backends hold the %s at once. %s gave it to backend %d (%s) while backend %d held it (%s)",
		     lock_names[self->lock], self->function, current + 1, mode_names[self->wants],
		     holder + 1, mode_names[all.of[holder].holds[self->lock]]);
	}
	self->holds[self->lock] = self->wants;
	/* The last holder has let go, so what it set must be there, whether or not it has returned. */
	if (self->lock == LOCK_LW && all.setter) {
		all.setter = 0;
		all.value = all.new_value;
	}
	rules_return(results[self->wants]);
	if (self->lock == LOCK_LW && variable() != VALUE(all.value))
		fail(VERDICT_VIOLATION,
		     "backend %d got the LWLock before the last holder had cleared its variable",
		     current + 1);
}

void rules_refused(void)
{
	const struct account *self = &all.of[current];

	rules_return("is refused");
	if (!self->had_rival)
		fail(VERDICT_VIOLATION,
		     "the %s is not free when it should be. %s refused backend %d (%s), though nobody was in its way",
		     lock_names[self->lock], self->function, current + 1, mode_names[self->wants]);
}

void rules_waited(void)
{
	const struct account *self = &all.of[current];

	rules_return("has waited");
	if (!self->saw_freeing)
		fail(VERDICT_VIOLATION,
		     "%s told backend %d that it had waited for the lock to be released, but nobody had released it",
		     self->function, current + 1);
}

static void start_freeing(void)
{
	all.of[current].is_freeing = true;
	for (int i = 0; i < BACKENDS; i++)
		all.of[i].saw_freeing = true;
}

void rules_releasing(enum lock lock)
{
	start_freeing();
	all.of[current].holds[lock] = MODE_NONE;
	for (int i = 0; i < BACKENDS; i++)
		all.of[i].saw_no_writer |= all.of[i].lock == lock;
}

uint64 rules_set_variable(bool clear)
{
	start_freeing();
	all.setter = current + 1;
	all.new_value = clear ? 0 : ++all.last_value;
	for (int i = 0; i < BACKENDS; i++)
		all.of[i].values |= UINT64CONST(1) << all.new_value;
	return VALUE(all.new_value);
}

uint64 rules_watch_variable(void)
{
	struct account *self = &all.of[current];

	self->is_watching = true;
	self->watched = all.value;
	self->values = UINT64CONST(1) << all.value;
	if (all.setter)
		self->values |= UINT64CONST(1) << all.new_value;
	return VALUE(all.value);
}

void rules_watched(bool is_free, uint64 value)
{
	const struct account *self = &all.of[current];
	uint32 n = value;

	rules_return(is_free ? "finds it free" : "finds a new value");
	if (is_free && !self->saw_no_writer)
		fail(VERDICT_VIOLATION,
		     "%s told backend %d that the lock was free, but it was held exclusively all along",
		     self->function, current + 1);
	if (!is_free &&
	    (n >= 64 || value != VALUE(n) || !(self->values >> n & 1) || (int)n == self->watched))
		fail(VERDICT_VIOLATION,
		     "%s told backend %d that the variable had changed, but did not give a new value that it had",
		     self->function, current + 1);
}

/* A waiter that spins is never asleep, so check_sleepers() cannot see that it has missed an update. */
void rules_await_watchers(void)
{
	for (int i = 0; i < BACKENDS; i++) {
		const struct account *other = &all.of[i];

		for (int turns = 0;
		     other->in_call && other->is_watching && other->watched != all.value; turns++) {
			if (turns == MAX_TURNS)
				fail(VERDICT_STUCK,
				     "an update goes unseen. Backend %d still spins in %s, though the variable has changed from %d to %d",
				     i + 1, other->function, other->watched, all.value);
			schedule_yield();
		}
	}
}

static bool within(uintptr_t address, const volatile void *start, size_t size)
{
	return address - (uintptr_t)start < size;
}

const char *rules_name(uintptr_t address, bool *is_lock)
{
	*is_lock = true;
	for (enum lock lock = LOCK_LW; lock <= LOCK_LW_INNER; lock++)
		if (within(address, lwlock_of(lock), sizeof(LWLock)))
			return "the lock";
	if (within(address, &objects->variable, sizeof(objects->variable)))
		return "the variable";
	if (within(address, objects, sizeof(*objects)))
		return all.of[current].lock == LOCK_COUNTER ? "the counter" : "the lock";
#ifdef CHECK_BUFFERS
	if (buffer_holds(address))
		return "the lock";
#endif
	*is_lock = false;
	if (within(address, MyProc, sizeof(PGPROC)))
		return "its PGPROC";
	if (within(address, ProcGlobal->allProcs, ProcGlobal->allProcCount * sizeof(PGPROC)))
		return "another's PGPROC";
	return NULL;
}

static void describe_word(const volatile void *at, size_t bytes, char *text, size_t size)
{
	uint32 word = 0;

	memcpy(&word, (const void *)at, Min(bytes, sizeof(word)));
	snprintf(text, size, "%u", word);
}

void rules_describe(char *text, size_t size)
{
	enum lock lock = all.of[current].lock;
	size_t len = 0;

	switch (lock) {
	case LOCK_LW_INNER:
		len = snprintf(text, size, "second lock: ");
		describe_lwlock(lwlock_of(lock), text + len, size - len);
		break;
	case LOCK_LW:
		describe_lwlock(lwlock_of(lock), text, size);
		len = strlen(text);
		if (all.last_value)
			snprintf(text + len, size - len, "; variable %u", (uint32)variable());
		break;
#ifdef CHECK_BUFFERS
	case LOCK_BUFFER:
		buffer_describe(text, size);
		break;
#endif
	case LOCK_SPIN:
		describe_word(&objects->spin, sizeof(objects->spin), text, size);
		break;
	case LOCK_FLAG:
		describe_word(&objects->flag, sizeof(objects->flag), text, size);
		break;
	default:
		snprintf(text, size, "0x%llx",
			 (unsigned long long)objects->counter32.value + objects->counter64.value);
	}
}
