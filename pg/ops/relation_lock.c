// SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only
/* Locks one table in a mode that has no fast path, and so goes through the shared lock table. */
#include "postgres.h"

#include "storage/lmgr.h"
#include "utils/rel.h"

static Oid table;

void spinmod_prepare(void)
{
	spinmod_create_table("spinmod_page", 1);
}

void spinmod_setup(void)
{
	table = RelationGetRelid(spinmod_table("spinmod_page"));
}

void spinmod_operation(void)
{
	LockRelationOid(table, ShareLock);
	UnlockRelationOid(table, ShareLock);
}
