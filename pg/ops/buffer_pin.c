// SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only
/* Looks one page up and pins it, as every index scan does with the root. */
#include "postgres.h"

#include "storage/bufmgr.h"

static Relation table;

void spinmod_prepare(void)
{
	spinmod_create_table("spinmod_page", 1);
}

void spinmod_setup(void)
{
	table = spinmod_table("spinmod_page");
}

void spinmod_operation(void)
{
	ReleaseBuffer(ReadBuffer(table, 0));
}
