// SPDX-License-Identifier: GPL-2.0-only
/*
 * A test as a hacker writes it by hand, with nothing of spinmod's in it.  It is
 * compiled into the server in place of SQL's gcd(), which so needs no new
 * catalog entry: gcd(KIND, COUNT) makes COUNT operations of one kind.
 */
#include "postgres.h"

#include "access/table.h"
#include "access/xlog.h"
#include "catalog/pg_am.h"
#include "storage/bufmgr.h"
#include "storage/lwlock.h"
#include "utils/fmgrprotos.h"
#include "utils/snapmgr.h"

enum kind {
	KIND_SPIN = 1,
	KIND_LWLOCK,
	KIND_BUFFER_PIN,
	KIND_SNAPSHOT,
};

Datum int4gcd(PG_FUNCTION_ARGS)
{
	Relation table = table_open(AccessMethodRelationId, AccessShareLock);
	int count = PG_GETARG_INT32(1);

	switch (PG_GETARG_INT32(0)) {
	case KIND_SPIN:
		while (count--)
			XLogGetLastRemovedSegno();
		break;
	case KIND_LWLOCK:
		while (count--) {
			LWLockAcquire(SyncScanLock, LW_EXCLUSIVE);
			LWLockRelease(SyncScanLock);
		}
		break;
	case KIND_BUFFER_PIN:
		while (count--)
			ReleaseBuffer(ReadBuffer(table, 0));
		break;
	case KIND_SNAPSHOT:
		while (count--)
			GetLatestSnapshot();
		break;
	default:
		elog(ERROR, "no such kind of operation");
	}
	table_close(table, AccessShareLock);
	PG_RETURN_INT32(0);
}
