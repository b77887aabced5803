/* SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only */
/*
 * Holding, thinking and stalling, as counted work.
 *
 * A CPU runs ahead of an atomic, so a wait that merely follows one passes while
 * the line is still on its way, and hides the cost that is being measured.
 * This work starts behind a fence, and is a chain of multiplications whose
 * product is always 0.  The CPU cannot know that, so whatever adds the product
 * to an address has to wait for the last of them.  A second fence would do the
 * same, but two take 20 ns, which is as long as the shortest work.
 */
#ifndef SPINMOD_BUSY_H
#define SPINMOD_BUSY_H

#include "core/engine/thread.h"

/* In place of a count of turns: the work is so long that it must look at the clock. */
#define SM_BUSY_LONG 0xffff
/* A draw that is equal to the mean. */
#define SM_MEAN_DRAW 4096

/* @pointer, but not before the last work of thread @t has ended. */
#define sm_after_work(t, pointer) ((__typeof__(pointer))((char *)(pointer) + (t)->work.product))

static sm_inline void sm_work_turns(struct sm_work *work, u32 turns)
{
	size_t product;

	sm_arch_await_loads();
	product = sm_load(&work->product);
	/* Two to a turn, so that the count runs ahead and its last branch costs nothing. */
	for (; turns; turns--) {
		product *= product;
		asm volatile("" : "+r"(product));
		product *= product;
		asm volatile("" : "+r"(product));
	}
	work->product = product;
	if (unlikely(work->fenced))
		sm_arch_serialize();
}

/* For the two below. */
bool sm_busy_long(struct sm_thread *t, struct sm_busy *busy, u32 draw, bool holding);

/* Hold or stall.  False if the slice ended first. */
static sm_inline bool sm_busy(struct sm_thread *t, struct sm_busy *busy)
{
	if (unlikely(busy->turns == SM_BUSY_LONG))
		return sm_busy_long(t, busy, SM_MEAN_DRAW, true);
	sm_work_turns(&t->work, busy->turns);
	return true;
}

/* Think, if the config says so, and go on to the next choice.  False if the slice ended first. */
static sm_inline bool sm_think(struct sm_thread *t)
{
	u32 choice = t->next_choice;

	if (t->work.think.ns) {
		u32 turns = t->think_turns[choice];

		if (likely(turns != SM_BUSY_LONG))
			sm_work_turns(&t->work, turns);
		else if (!sm_busy_long(t, &t->work.think, t->think_draws[choice], false))
			return false;
	}
	t->next_choice = unlikely(choice == SM_CHOICES - 1) ? 0 : choice + 1;
	return true;
}

/* Before the run: take the three times from its config, and draw the think times. */
void sm_busy_init(struct sm_thread *t);
/* Between slices, on the thread's own CPU: time a turn, and count the three times out in turns. */
void sm_busy_calibrate(struct sm_thread *t);
/* The second half of that, for the speed in t->speed. */
void sm_busy_count(struct sm_thread *t);

#endif
