// SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only
/*
 * Runs the backends one at a time, and chooses who goes next.  Half of the
 * schedules follow PCT (Burckhardt and others, 2010): the backend of highest
 * priority runs, and loses it at a few random steps.  The others switch freely
 * between calls, and at random inside them, up to a bound.  In a third of both,
 * a backend that is woken is slow to run again, as a real one is.
 */
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "check.h"

#define STACK_BYTES (1 << 20)
#define GUARD_BYTES (1 << 16)
#define MAX_DEMOTIONS 5
/* A scenario takes a few hundred steps.  In the second half of these, no spinner is waited for. */
#define MAX_STEPS 400000
/* An access that is repeated this often is a spin. */
#define MIN_PATIENCE 4
#define SITES 256

struct backend {
	ucontext_t context;
	char *stack;
	bool finished;
	const void *asleep_on;
	bool drowsy; /* woken, but runs only when no other can */
	int priority;
	unsigned int patience;
};

/* An access, and how often the running backend has made it in this turn. */
struct site {
	uint64_t turn;
	uintptr_t pc, address;
	unsigned int repeats;
};

static struct {
	struct backend backends[BACKENDS];
	int count;
	void (*body)(void);
	ucontext_t main;
	struct outcome *outcome;
	uint64_t random;

	bool by_priority, slow_wakeups;
	int lowest;
	unsigned int progress; /* steps that were not spins */
	unsigned int demote_at[MAX_DEMOTIONS];
	unsigned int preemptions_left, preempt_one_in;

	uint64_t turn;
	struct site sites[SITES];
} run;

int current = -1;

void schedule_init(void)
{
	for (int i = 0; i < BACKENDS; i++) {
		char *stack = mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE,
				   MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);

		if (stack == MAP_FAILED || mprotect(stack, GUARD_BYTES, PROT_NONE))
			fail(VERDICT_UNCHECKED, "there is not enough memory");
		run.backends[i].stack = stack;
	}
}

void fail(enum verdict verdict, const char *fmt, ...)
{
	struct outcome early = {}, *outcome = current < 0 ? &early : run.outcome;
	va_list args;

	outcome->verdict = verdict;
	outcome->kind = fmt;
	va_start(args, fmt);
	vsnprintf(outcome->problem, sizeof(outcome->problem), fmt, args);
	va_end(args);
	if (current < 0)
		report_outcome(outcome, 0, 0);
	record_settle();
	current = -1;
	setcontext(&run.main);
	__builtin_unreachable();
}

/* One that can run, other than @but, or -1. */
static int choose_among(bool drowsy, int but)
{
	int best = -1, seen = 0;

	for (int i = 0; i < run.count; i++) {
		const struct backend *backend = &run.backends[i];

		if (i == but || backend->finished || backend->asleep_on ||
		    backend->drowsy != drowsy)
			continue;
		if (run.by_priority ? best < 0 || backend->priority > run.backends[best].priority :
				      !draw(&run.random, ++seen))
			best = i;
	}
	return best;
}

static int choose(int but)
{
	int next = choose_among(false, but);

	return next >= 0 ? next : choose_among(true, but);
}

/* -1 stands for the caller of schedule_run(). */
static void switch_to(int next)
{
	int self = current;

	if (next == self)
		return;
	if (next >= 0)
		run.backends[next].drowsy = false;
	memory_switch(self, next);
	current = next;
	run.turn++;
	run.outcome->switches++;
	swapcontext(self < 0 ? &run.main : &run.backends[self].context,
		    next < 0 ? &run.main : &run.backends[next].context);
}

static void count_step(void)
{
	record_settle();
	if (++run.outcome->steps > MAX_STEPS)
		fail(VERDICT_STUCK, "backend %d spins for ever", current + 1);
}

static void give_way(void)
{
	int next = choose(current);

	run.backends[current].priority = --run.lowest;
	if (next >= 0)
		switch_to(next);
}

/* A spinner may be waiting for one that is drowsy. */
static void stop_spinning(void)
{
	for (int i = 0; i < run.count; i++)
		run.backends[i].drowsy = false;
	give_way();
}

void schedule_yield(void)
{
	count_step();
	stop_spinning();
}

static void follow_priorities(void)
{
	run.progress++;
	for (int i = 0; i < MAX_DEMOTIONS; i++)
		if (run.demote_at[i] == run.progress)
			run.backends[current].priority = --run.lowest;
	switch_to(choose(-1));
}

static unsigned int count_repeats(uintptr_t pc, uintptr_t address)
{
	/* Only the address within its page is the same in every process. */
	size_t slot = (pc + address % 4096 * 31) % SITES;

	for (int probes = 0; probes < SITES; probes++, slot = (slot + 1) % SITES) {
		struct site *site = &run.sites[slot];

		if (site->turn != run.turn)
			*site = (struct site){ run.turn, pc, address, 0 };
		if (site->pc == pc && site->address == address)
			return ++site->repeats;
	}
	return UINT_MAX;
}

void schedule_step(uintptr_t pc, uintptr_t address)
{
	struct backend *self = &run.backends[current];
	unsigned int repeats = count_repeats(pc, address);

	count_step();
	if (repeats > (run.outcome->steps < MAX_STEPS / 2 ? self->patience : MIN_PATIENCE)) {
		self->patience = MIN_PATIENCE;
		stop_spinning();
	} else if (repeats > MIN_PATIENCE) {
		return;
	} else if (run.by_priority) {
		follow_priorities();
	} else if (run.preemptions_left && !draw(&run.random, run.preempt_one_in)) {
		run.preemptions_left--;
		give_way();
	}
}

/* Waiting is the hard part, so a backend that is @holding a lock often lets the others run into it. */
void schedule_pause(bool holding)
{
	count_step();
	run.turn++;
	if (draw(&run.random, 4) < (holding ? 2 : run.by_priority))
		give_way();
	else if (run.by_priority)
		follow_priorities();
	else
		switch_to(choose(-1));
}

/* The running backend cannot go on. */
static void leave(void)
{
	int next = choose(-1);

	record_settle();
	for (int i = 0; next < 0 && i < run.count; i++)
		if (!run.backends[i].finished)
			fail(VERDICT_STUCK, "backend %d sleeps, and nobody is left to wake it",
			     i + 1);
	switch_to(next);
}

void schedule_sleep(const void *channel)
{
	run.backends[current].asleep_on = channel;
	rules_before_sleep();
	leave();
}

unsigned int schedule_wake(const void *channel, int most)
{
	int first = draw(&run.random, run.count);
	unsigned int woken = 0;

	for (int n = 0; n < run.count && most > 0; n++) {
		int i = (first + n) % run.count;

		if (run.backends[i].asleep_on != channel)
			continue;
		run.backends[i].asleep_on = NULL;
		run.backends[i].drowsy = run.slow_wakeups && draw(&run.random, 4);
		woken |= 1u << i;
		most--;
	}
	return woken;
}

bool schedule_is_asleep(int backend)
{
	return backend < run.count && run.backends[backend].asleep_on;
}

static void backend_main(void)
{
	run.body();
	run.backends[current].finished = true;
	leave();
}

static void choose_policy(unsigned int length)
{
	/* Code that spins before it sleeps must be seen to do both. */
	static const unsigned int patience[] = {
		MIN_PATIENCE, MIN_PATIENCE, MIN_PATIENCE, MIN_PATIENCE, 40, 300, 300, 10000,
	};
	unsigned int demotions = 1 + draw(&run.random, MAX_DEMOTIONS);
	unsigned int spins = patience[draw(&run.random, sizeof(patience) / sizeof(*patience))];

	run.by_priority = draw(&run.random, 2);
	run.slow_wakeups = !draw(&run.random, 3);
	run.lowest = 0;
	run.progress = 0;
	for (unsigned int i = 0; i < MAX_DEMOTIONS; i++)
		run.demote_at[i] = i < demotions ? 1 + draw(&run.random, length) : 0;
	run.preemptions_left = 1 << draw(&run.random, 6);
	run.preempt_one_in = 3 << draw(&run.random, 4);
	for (int i = 0; i < run.count; i++) {
		run.backends[i].priority = draw(&run.random, 1000);
		run.backends[i].patience = spins;
	}
}

void schedule_run(int count, void (*body)(void), unsigned int length, uint64_t seed,
		  struct outcome *outcome)
{
	*outcome = (struct outcome){};
	run.count = count;
	run.body = body;
	run.random = seed;
	run.outcome = outcome;
	choose_policy(length);
	memory_reset();
	waits_reset();

	for (int i = 0; i < count; i++) {
		struct backend *backend = &run.backends[i];

		backend->finished = backend->drowsy = false;
		backend->asleep_on = NULL;
		getcontext(&backend->context);
		backend->context.uc_stack =
			(stack_t){ .ss_sp = backend->stack, .ss_size = STACK_BYTES };
		makecontext(&backend->context, backend_main, 0);
	}
	switch_to(choose(-1));
}
