// SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only
/* Inserts a WAL record of eight bytes that means nothing, and does not flush it. */
#include "postgres.h"

#include "access/xlog.h"
#include "access/xloginsert.h"
#include "catalog/pg_control.h"
#include "postmaster/bgwriter.h"

/* max_wal_size is only a wish.  This far past a checkpoint's start, backends wait for the next. */
#define MOST_BYTES (128 * 1024 * 1024)

static XLogRecPtr limit;
static uint64 payload;

static pg_noinline void bound_disk(XLogRecPtr end)
{
	if (end > GetRedoRecPtr() + MOST_BYTES)
		RequestCheckpoint(CHECKPOINT_WAIT);
	limit = GetRedoRecPtr() + MOST_BYTES;
}

void spinmod_setup(void)
{
	limit = GetRedoRecPtr() + MOST_BYTES;
}

void spinmod_operation(void)
{
	XLogRecPtr end;

	XLogBeginInsert();
	XLogRegisterData((char *)&payload, sizeof(payload));
	end = XLogInsert(RM_XLOG_ID, XLOG_NOOP);
	if (unlikely(end > limit))
		bound_disk(end);
}
