// SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only
/*
 * Records the schedule that is to be shown, and writes the result as lines of
 * tab-separated fields, which userctl/pg/check.c reads:
 *
 *	ok|unchecked|stuck|violation  SCHEDULES  SEED  PROBLEM
 *	step  BACKEND  FUNCTION  FILE  LINE  ACTION  STATE  CHANGES
 *	unreached  FUNCTION
 */
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "check.h"

#define MAX_STEPS 400
#define MAX_FRAMES 16
/* An access that is also among this many before it is a spin, and is not recorded again. */
#define SPIN_STEPS 16

struct frame {
	char function[128];
	char path[512];
};

struct step {
	int backend;
	uintptr_t pc;
	bool is_event, is_return;
	enum access access;
	const char *object;
	bool is_lock, changes, folded;
	char action[64];
	char state[96];
	struct frame frame;
};

bool recording;

static struct step steps[MAX_STEPS];
static int step_count;
static bool unsettled;
static const char *program;

void report_init(const char *path)
{
	program = path;
}

static struct step *add_step(uintptr_t pc)
{
	struct step *step;

	/* The end is what explains a failure. */
	if (step_count == MAX_STEPS)
		memmove(steps, steps + 1, --step_count * sizeof(*steps));
	step = &steps[step_count++];
	*step = (struct step){ .backend = current, .pc = pc };
	rules_describe(step->state, sizeof(step->state));
	return step;
}

void record_access(uintptr_t pc, uintptr_t address, enum access access)
{
	bool is_lock;
	const char *name = rules_name(address, &is_lock);
	struct step *step;

	if (!name || (!is_lock && access == ACCESS_READ))
		return;
	step = add_step(pc);
	step->is_lock = is_lock;
	step->access = access;
	step->object = name;
	unsettled = true;
}

void record_settle(void)
{
	char state[sizeof(steps->state)];
	struct step *last;

	if (!unsettled)
		return;
	unsettled = false;
	last = &steps[step_count - 1];
	rules_describe(state, sizeof(state));
	last->changes =
		strcmp(state, last->state) != 0 || (last->is_lock && last->access == ACCESS_WRITE);
	memcpy(last->state, state, sizeof(state));
	snprintf(last->action, sizeof(last->action), "%s %s",
		 last->changes || last->access == ACCESS_WRITE ? "writes to" : "reads",
		 last->object);
	for (int i = step_count - 2; i >= 0 && i >= step_count - SPIN_STEPS; i--) {
		if (last->changes || steps[i].is_event || steps[i].changes)
			break;
		if (steps[i].backend == last->backend && steps[i].pc == last->pc &&
		    !strcmp(steps[i].action, last->action)) {
			step_count--;
			break;
		}
	}
}

void record_forget(void)
{
	step_count = 0;
}

void record_event(uintptr_t pc, const char *fmt, ...)
{
	struct step *step;
	va_list args;

	if (!recording)
		return;
	record_settle();
	step = add_step(pc);
	step->is_event = true;
	va_start(args, fmt);
	vsnprintf(step->action, sizeof(step->action), fmt, args);
	va_end(args);
}

void record_return(const char *what)
{
	record_event(last_pc, "%s", what);
	if (recording)
		steps[step_count - 1].is_return = true;
}

/* Start addr2line on return addresses, each of which lies just past its call. */
static FILE *look_up(const uintptr_t *pcs, size_t count)
{
	char *command = NULL;
	size_t size;
	FILE *file = open_memstream(&command, &size);

	if (!file || setenv("CHECK_PROGRAM", program, 1))
		_exit(1);
	/* The search is over, so its watchdog must not take this for a hang. */
	signal(WATCHDOG_SIGNAL, SIG_IGN);
	fputs("addr2line -a -f -i -e \"$CHECK_PROGRAM\" 0", file);
	for (size_t i = 0; i < count; i++)
		fprintf(file, " %lx", (unsigned long)pcs[i] - 1);
	fclose(file);
	file = popen(command, "r");
	free(command);
	if (!file)
		_exit(1);
	return file;
}

/* The frames of the next address, innermost first.  Returns how many. */
static int read_frames(FILE *file, struct frame *frames)
{
	struct frame frame;
	int count = 0;

	while (fscanf(file, " %127[^\n]", frame.function) == 1 &&
	       strncmp(frame.function, "0x", 2) != 0 && fscanf(file, " %511[^\n]", frame.path) == 1)
		if (count < MAX_FRAMES)
			frames[count++] = frame;
	return count;
}

/* Past the first heading, and the address 0 that look_up() adds so that there is always one. */
static void skip_preamble(FILE *file)
{
	struct frame frames[MAX_FRAMES];

	read_frames(file, frames);
	read_frames(file, frames);
}

void report_unreached(char **functions, int count)
{
	enum {
		BATCH = 4096
	};
	struct frame frames[MAX_FRAMES];
	uintptr_t pcs[BATCH], pc = 0;
	size_t batch = BATCH;

	while (count && batch == BATCH) {
		FILE *file;
		int depth;

		for (batch = 0; batch < BATCH && (pc = hooks_next_reached(pc + 1)); batch++)
			pcs[batch] = pc;
		file = look_up(pcs, batch);
		skip_preamble(file);
		while ((depth = read_frames(file, frames)))
			while (depth--)
				for (int i = 0; i < count; i++)
					if (functions[i] &&
					    !strcmp(functions[i], frames[depth].function))
						functions[i] = NULL;
		pclose(file);
	}
	for (int i = 0; i < count; i++)
		if (functions[i])
			printf("unreached\t%s\n", functions[i]);
}

/* A reader wants the lock function, not the atomic or list operation that it called. */
static struct frame telling_frame(const struct frame *frames, int depth, bool outermost)
{
	struct frame best = frames[0];

	for (int i = 0; i < depth; i++) {
		if (strstr(frames[i].path, "/port/atomics") ||
		    strstr(frames[i].path, "/proclist.h") ||
		    strstr(frames[i].path, "/check/calls.c"))
			continue;
		best = frames[i];
		if (!outermost)
			break;
	}
	return best;
}

static void locate_steps(void)
{
	struct frame frames[MAX_FRAMES];
	uintptr_t pcs[MAX_STEPS];
	FILE *file;

	for (int i = 0; i < step_count; i++)
		pcs[i] = steps[i].pc;
	file = look_up(pcs, step_count);
	skip_preamble(file);
	for (int i = 0; i < step_count; i++) {
		int depth = read_frames(file, frames);

		if (depth)
			steps[i].frame = telling_frame(frames, depth, steps[i].is_return);
	}
	pclose(file);
}

/* The access after @step in its turn, with no event between, or NULL. */
static struct step *next_access(struct step *step)
{
	struct step *next = step + 1;

	return next < steps + step_count && next->backend == step->backend && !next->is_event ?
		       next :
		       NULL;
}

static struct step *next_change(struct step *step)
{
	while ((step = next_access(step)) && !step->changes)
		;
	return step;
}

/*
 * Shown are events, each function's last change to the lock, and how far a
 * backend had come when it was preempted.  The wait list's own lock is shown only
 * where it is held across a switch.
 */
static bool is_shown(struct step *step)
{
	struct step *next, *last = step;

	if (step->is_event || step->folded)
		return step->is_event;
	if (step->changes) {
		next = next_change(step);
		if (!next)
			return true;
		if (strstr(next->frame.function, "WaitListUnlock")) {
			memcpy(step->state, next->state, sizeof(step->state));
			next->folded = true;
		} else if (!strcmp(step->frame.function, next->frame.function)) {
			return false;
		}
		return !strstr(step->frame.function, "WaitListLock");
	}
	while ((next = next_access(last))) {
		if (next->is_lock || !step->is_lock)
			return false;
		last = next;
	}
	return last + 1 == steps + step_count || last[1].backend != step->backend;
}

static void print_step(struct step *step)
{
	char *slash = strrchr(step->frame.path, '/'), *file = slash ? slash + 1 : step->frame.path;
	char *colon = strchr(file, ':'), *function = step->frame.function;

	if (!strncmp(function, "call_", strlen("call_")))
		function += strlen("call_");
	printf("step\t%d\t%s\t%.*s\t%ld\t%s\t%s\t%d\n", step->backend + 1, function,
	       (int)strcspn(file, ":"), file, colon ? strtol(colon + 1, NULL, 10) : 0, step->action,
	       step->state, step->changes);
}

void report_outcome(const struct outcome *outcome, unsigned long schedules, uint32_t seed)
{
	static const char *const names[] = {
		[VERDICT_OK] = "ok",
		[VERDICT_UNCHECKED] = "unchecked",
		[VERDICT_STUCK] = "stuck",
		[VERDICT_VIOLATION] = "violation",
	};

	printf("%s\t%lu\t%u\t", names[outcome->verdict], schedules, seed);
	for (const char *at = outcome->problem; *at; at++)
		putchar((unsigned char)*at < ' ' ? ' ' : *at);
	putchar('\n');
	if (step_count)
		locate_steps();
	for (int i = 0; i < step_count; i++)
		if (is_shown(&steps[i]))
			print_step(&steps[i]);
	/* The server's own way out would take locks, which may be broken. */
	_exit(fflush(stdout) ? 1 : 0);
}
