// SPDX-License-Identifier: GPL-2.0-only
/*
 * A driver whose one operation is a plain loop of TURNS of the real ones, so
 * that the engine's share of its time is nil.  BARE names the operation.
 */
#include "postgres.h"

#include "storage/bufmgr.h"
#include "storage/lwlock.h"
#include "storage/spin.h"

#define TURNS 1000
#ifndef BARE
#define BARE bare_spin
#endif

/* As the engine lays it out: the counter and the lock do not share a word. */
struct room {
	volatile uint64 counter;
	slock_t spinlock;
	LWLock lwlock;
};

static Relation table;

void spinmod_prepare(void)
{
	struct room *room = spinmod_shared;

	SpinLockInit(&room->spinlock);
	LWLockInitialize(&room->lwlock, LWTRANCHE_WAL_INSERT);
	spinmod_create_table("spinmod_page", 1);
}

void spinmod_setup(void)
{
	table = spinmod_table("spinmod_page");
}

static inline void bare_spin(struct room *room)
{
	SpinLockAcquire(&room->spinlock);
	room->counter++;
	SpinLockRelease(&room->spinlock);
}

static inline void bare_lwlock_shared(struct room *room)
{
	LWLockAcquire(&room->lwlock, LW_SHARED);
	(void)room->counter;
	LWLockRelease(&room->lwlock);
}

static inline void bare_buffer_pin(struct room *room)
{
	ReleaseBuffer(ReadBuffer(table, 0));
}

void spinmod_operation(void)
{
	struct room *room = spinmod_shared;

	for (int turn = 0; turn < TURNS; turn++)
		BARE(room);
}
