// SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only
/* What pg/ops/driver.h offers a driver. */
#include "pg/server/server.h"

#include "access/table.h"
#include "access/xact.h"
#include "catalog/namespace.h"
#include "executor/spi.h"
#include "nodes/makefuncs.h"
#include "storage/bufmgr.h"
#include "utils/builtins.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

static List *open_tables;

void spinmod_sql(const char *statement)
{
	int ret;

	SPI_connect();
	PushActiveSnapshot(GetTransactionSnapshot());
	ret = SPI_execute(statement, false, 0);
	if (ret < 0)
		elog(ERROR, "%s: %s", SPI_result_code_string(ret), statement);
	PopActiveSnapshot();
	SPI_finish();
	CommandCounterIncrement();
}

Relation spinmod_table(const char *name)
{
	MemoryContext old = MemoryContextSwitchTo(TopTransactionContext);
	Relation table = table_openrv(makeRangeVar(NULL, pstrdup(name), -1), AccessShareLock);

	open_tables = lappend(open_tables, table);
	MemoryContextSwitchTo(old);
	return table;
}

void sm_pg_close_tables(void)
{
	ListCell *cell;

	foreach(cell, open_tables) table_close(lfirst(cell), NoLock);
	open_tables = NIL;
}

void spinmod_create_table(const char *name, uint32 pages)
{
	Relation table;

	if (!OidIsValid(RelnameGetRelid(name)))
		spinmod_sql(psprintf("CREATE TABLE %s (n integer)", quote_identifier(name)));
	table = spinmod_table(name);
	for (uint32 have = RelationGetNumberOfBlocks(table); have < pages; have++)
		ReleaseBuffer(ReadBuffer(table, P_NEW));
}
