// SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only
/* Draws a few uses of a lock for each backend, and makes the calls. */
#include "locks.h"

#define STEPS_PER_JOB 16

struct objects *objects;

static const struct scenario *running;
static int finished, additions;
static int *semaphores[BACKENDS];

/* A patch may treat locks differently by their tranche, so several of the hottest take turns. */
#define HOT_LOCKS 4

LWLock *lwlock_of(enum lock lock)
{
	LWLock *const hot[HOT_LOCKS] = {
		ProcArrayLock,
		WALWriteLock,
		&MainLWLockArray[BUFFER_MAPPING_LWLOCK_OFFSET].lock,
		&MainLWLockArray[LOCK_MANAGER_LWLOCK_OFFSET].lock,
	};

	return hot[(running->lwlock + (lock == LOCK_LW_INNER)) % HOT_LOCKS];
}

static void draw_lwlock(struct job *job, uint64_t *random)
{
	static const enum take takes[] = {
		TAKE_ACQUIRE, TAKE_ACQUIRE,	TAKE_ACQUIRE,
		TAKE_ACQUIRE, TAKE_CONDITIONAL, TAKE_OR_WAIT,
	};

	job->take = takes[draw(random, lengthof(takes))];
	job->mode = draw(random, 5) < 2 ? MODE_SHARED : MODE_EXCLUSIVE;
	job->stray_wakeup = !draw(random, 12);
	if (!draw(random, 8))
		job->release = RELEASE_ALL;
#ifdef CHECK_DISOWN
	else if (!draw(random, 8))
		job->release = RELEASE_DISOWNED;
#endif
}

static void draw_two_lwlocks(struct job *job, uint64_t *random)
{
	draw_lwlock(job, random);
	if (!draw(random, 3)) {
		job->lock = LOCK_LW_INNER;
	} else if (draw(random, 3)) {
		job->inner = draw(random, 2) ? MODE_SHARED : MODE_EXCLUSIVE;
		job->inner_last = draw(random, 2);
	}
}

static void draw_variable(struct job *job, uint64_t *random)
{
	draw_lwlock(job, random);
	switch (draw(random, 5)) {
	case 0:
	case 1:
		job->take = TAKE_WAIT_FOR_VAR;
		break;
	case 2:
	case 3:
		job->mode = MODE_EXCLUSIVE;
		job->updates = draw(random, 3);
		job->lingers = !draw(random, 4);
		if (draw(random, 2))
			job->release = RELEASE_CLEAR_VAR;
		break;
	}
}

static void draw_spinlock(struct job *job, uint64_t *random)
{
	job->lock = LOCK_SPIN;
	job->mode = MODE_EXCLUSIVE;
}

static void draw_flag(struct job *job, uint64_t *random)
{
	*job = (struct job){ .lock = LOCK_FLAG, .take = TAKE_CONDITIONAL, .mode = MODE_EXCLUSIVE };
}

static void draw_addition(struct job *job, uint64_t *random)
{
	job->lock = LOCK_COUNTER;
	job->addition = draw(random, ADD_EXCHANGE);
	job->wide = draw(random, 2);
}

/* An exchange would take the others' bits along, so it keeps to its own kind. */
static void draw_exchange(struct job *job, uint64_t *random)
{
	draw_addition(job, random);
	job->addition = ADD_EXCHANGE;
}

#ifdef CHECK_BUFFERS
static void draw_buffer(struct job *job, uint64_t *random)
{
	job->lock = LOCK_BUFFER;
	job->take = draw(random, 8) ? TAKE_ACQUIRE : TAKE_CONDITIONAL;
	job->mode = job->take == TAKE_ACQUIRE ? MODE_SHARED + draw(random, 3) : MODE_EXCLUSIVE;
	job->stray_wakeup = !draw(random, 12);
}
#endif

static const struct {
	void (*draw)(struct job *job, uint64_t *random);
	unsigned int weight;
} families[] = {
	{ draw_lwlock, 40 }, { draw_variable, 35 }, { draw_two_lwlocks, 8 }, { draw_spinlock, 10 },
	{ draw_flag, 1 },    { draw_addition, 5 },  { draw_exchange, 1 },
#ifdef CHECK_BUFFERS
	{ draw_buffer, 60 },
#endif
};

void scenario_draw(struct scenario *scenario, uint64_t *random)
{
	unsigned int total = 0, family = 0, most = 1 + draw(random, MAX_JOBS);

	for (size_t i = 0; i < lengthof(families); i++) {
		total += families[i].weight;
		if (draw(random, total) < families[i].weight)
			family = i;
	}
	memset(scenario, 0, sizeof(*scenario));
	scenario->lwlock = draw(random, HOT_LOCKS);
	scenario->backends = 2 + draw(random, BACKENDS - 1);
	for (int i = 0; i < scenario->backends; i++) {
		scenario->job_count[i] = 1 + draw(random, most);
		for (int j = 0; j < scenario->job_count[i]; j++)
			families[family].draw(&scenario->jobs[i][j], random);
	}
}

static void drop_job(struct scenario *scenario, int backend, int n)
{
	struct job *jobs = scenario->jobs[backend];
	int last = scenario->backends - 1;

	memmove(jobs + n, jobs + n + 1, (--scenario->job_count[backend] - n) * sizeof(*jobs));
	if (scenario->job_count[backend] || !last)
		return;
	memmove(jobs, scenario->jobs[last], sizeof(scenario->jobs[last]));
	scenario->job_count[backend] = scenario->job_count[last];
	scenario->job_count[last] = 0;
	scenario->backends--;
}

bool scenario_simplify(struct scenario *scenario, int n)
{
	int backend = n % BACKENDS, place = n / BACKENDS % MAX_JOBS, way = n / BACKENDS / MAX_JOBS;
	struct job *job = &scenario->jobs[backend][place];

	if (way > 5 || place >= scenario->job_count[backend])
		return way <= 5;
	if (way == 0)
		drop_job(scenario, backend, place);
	else if (way == 1)
		job->inner = MODE_NONE;
	else if (way == 2)
		job->stray_wakeup = false;
	else if (way == 3)
		job->updates -= job->updates > 0;
	else if (way == 4)
		job->release = RELEASE_PLAIN;
	else if (job->lock != LOCK_FLAG)
		job->take = TAKE_ACQUIRE;
	return true;
}

static LWLockMode lwlock_mode(enum mode mode)
{
	return mode == MODE_SHARED ? LW_SHARED : LW_EXCLUSIVE;
}

/* What the server believes that it holds must be what it does. */
static void check_held(enum lock lock, enum mode mode)
{
	if (LWLockHeldByMe(lwlock_of(lock)) != !!mode ||
	    (mode && !LWLockHeldByMeInMode(lwlock_of(lock), lwlock_mode(mode))))
		fail(VERDICT_VIOLATION, "backend %d's list of the LWLocks that it holds is wrong",
		     current + 1);
}

static bool take_lwlock(enum lock lock, enum take how, enum mode mode)
{
	bool got = true;

	if (how == TAKE_ACQUIRE) {
		rules_call("LWLockAcquire", lock, mode);
		LWLockAcquire(lwlock_of(lock), lwlock_mode(mode));
	} else if (how == TAKE_CONDITIONAL) {
		rules_call("LWLockConditionalAcquire", lock, mode);
		got = LWLockConditionalAcquire(lwlock_of(lock), lwlock_mode(mode));
	} else {
		rules_call("LWLockAcquireOrWait", lock, mode);
		got = LWLockAcquireOrWait(lwlock_of(lock), lwlock_mode(mode));
	}
	if (got)
		rules_acquired();
	else if (how == TAKE_CONDITIONAL)
		rules_refused();
	else
		rules_waited();
	check_held(lock, got ? mode : MODE_NONE);
	return got;
}

static bool take(enum lock lock, enum take how, enum mode mode)
{
	bool got = true;

	switch (lock) {
	case LOCK_SPIN:
		rules_call("SpinLockAcquire", lock, mode);
		call_SpinLockAcquire(&objects->spin);
		break;
	case LOCK_FLAG:
		rules_call("pg_atomic_test_set_flag", lock, mode);
		got = call_test_set_flag(&objects->flag);
		break;
#ifdef CHECK_BUFFERS
	case LOCK_BUFFER:
		rules_call(how == TAKE_ACQUIRE ? "LockBuffer" : "ConditionalLockBuffer", lock,
			   mode);
		got = buffer_lock(mode, how == TAKE_CONDITIONAL);
		break;
#endif
	default:
		return take_lwlock(lock, how, mode);
	}
	if (got)
		rules_acquired();
	else
		rules_refused();
	return got;
}

static void release_lwlock(enum lock lock, enum release how, enum mode mode)
{
	switch (how) {
	case RELEASE_ALL:
		rules_releasing(LOCK_LW);
		rules_releasing(LOCK_LW_INNER);
		/* As after an error, which has reset the count that the locks had raised. */
		InterruptHoldoffCount = 0;
		LWLockReleaseAll();
		break;
	case RELEASE_CLEAR_VAR:
		LWLockReleaseClearVar(lwlock_of(lock), (void *)&objects->variable,
				      rules_set_variable(true));
		break;
#ifdef CHECK_DISOWN
	case RELEASE_DISOWNED:
		LWLockDisown(lwlock_of(lock));
		LWLockReleaseDisowned(lwlock_of(lock), lwlock_mode(mode));
		break;
#endif
	default:
		LWLockRelease(lwlock_of(lock));
	}
}

static void release(enum lock lock, enum release how, enum mode mode)
{
	rules_call("a release", lock, MODE_NONE);
	rules_releasing(lock);
	if (lock == LOCK_SPIN)
		call_SpinLockRelease(&objects->spin);
	else if (lock == LOCK_FLAG)
		call_clear_flag(&objects->flag);
#ifdef CHECK_BUFFERS
	else if (lock == LOCK_BUFFER)
		buffer_unlock();
#endif
	else
		release_lwlock(lock, how, mode);
	rules_return("has released it");
	if (lock <= LOCK_LW_INNER)
		check_held(lock, MODE_NONE);
}

static void use_lock(const struct job *job)
{
	if (!take(job->lock, job->take, job->mode))
		return;
	for (int i = 0; i < job->updates; i++) {
		rules_call("LWLockUpdateVar", job->lock, MODE_NONE);
		LWLockUpdateVar(lwlock_of(job->lock), (void *)&objects->variable,
				rules_set_variable(false));
		rules_return("has updated it");
		if (job->lingers)
			rules_await_watchers();
	}
	if (job->inner)
		take(LOCK_LW_INNER, TAKE_ACQUIRE, job->inner);
	if (job->inner && job->release != RELEASE_ALL && !job->inner_last)
		release(LOCK_LW_INNER, RELEASE_PLAIN, job->inner);
	release(job->lock, job->release, job->mode);
	if (job->inner && job->release != RELEASE_ALL && job->inner_last)
		release(LOCK_LW_INNER, RELEASE_PLAIN, job->inner);
}

static void wait_for_variable(void)
{
	uint64 value = PG_UINT64_MAX;
	bool is_free;

	rules_call("LWLockWaitForVar", LOCK_LW, MODE_NONE);
	is_free = LWLockWaitForVar(lwlock_of(LOCK_LW), (void *)&objects->variable,
				   rules_watch_variable(), &value);
	rules_watched(is_free, value);
}

static void add(const struct job *job)
{
	bool right;

	rules_call("an atomic operation", LOCK_COUNTER, MODE_NONE);
	right = job->wide ? call_add_u64(&objects->counter64, job->addition, current) :
			    call_add_u32(&objects->counter32, job->addition, current);
	additions++;
	rules_return("has added 1");
	if (!right)
		fail(VERDICT_VIOLATION,
		     "an atomic operation gave backend %d a value that cannot be right",
		     current + 1);
}

static void do_job(const struct job *job)
{
	/* Group updates of ProcArray and CLOG post the same semaphore, at any time. */
	semaphores[current] = waits_semaphore(MyProc->sem);
	*semaphores[current] += job->stray_wakeup;
	if (job->lock == LOCK_COUNTER)
		add(job);
	else if (job->take == TAKE_WAIT_FOR_VAR)
		wait_for_variable();
	else
		use_lock(job);

	if (InterruptHoldoffCount)
		fail(VERDICT_VIOLATION, "backend %d holds no lock, but still holds off interrupts",
		     current + 1);
}

/* The last backend to finish must find every lock free, and every addition made. */
static void check_end(void)
{
	uint64 sum = objects->counter32.value + objects->counter64.value;
	bool used[LOCKS] = {};

	if (sum != (uint64)additions)
		fail(VERDICT_VIOLATION, "an atomic update is lost: %d additions of 1 left 0x%llx",
		     additions, (unsigned long long)sum);
	for (int i = 0; i < running->backends; i++) {
		int strays = 0;

		for (int j = 0; j < running->job_count[i]; j++) {
			strays += running->jobs[i][j].stray_wakeup;
			used[running->jobs[i][j].lock] = true;
			used[LOCK_LW_INNER] |= running->jobs[i][j].inner;
		}
		if (*semaphores[i] < strays)
			fail(VERDICT_VIOLATION,
			     "backend %d swallowed a post of its semaphore that was meant for something else",
			     i + 1);
	}
	for (enum lock lock = LOCK_LW; lock < LOCK_COUNTER; lock++)
		if (used[lock] && take(lock, TAKE_CONDITIONAL, MODE_EXCLUSIVE))
			release(lock, RELEASE_PLAIN, MODE_EXCLUSIVE);
}

static void backend_body(void)
{
	for (int i = 0; i < running->job_count[current]; i++)
		do_job(&running->jobs[current][i]);
	if (++finished == running->backends)
		check_end();
}

void scenario_run(const struct scenario *scenario, uint64_t seed, struct outcome *outcome)
{
	unsigned int length = 1;

	for (int i = 0; i < scenario->backends; i++)
		length += scenario->job_count[i] * STEPS_PER_JOB;
	running = scenario;
	finished = additions = 0;
	rules_reset();
	schedule_run(scenario->backends, backend_body, length, seed, outcome);
}
