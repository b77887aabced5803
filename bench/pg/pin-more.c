// SPDX-License-Identifier: GPL-2.0-only
/* buffer-pin as a driver.  With EXTRA, each twentieth operation pins twice: a true 5%. */
#include "postgres.h"

#include "storage/bufmgr.h"

#ifndef EXTRA
#define EXTRA 0
#endif

static Relation table;
static int turn;
/* A variable, so that both sides have the same instructions. */
static volatile bool extra = EXTRA;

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
	if (++turn < 20)
		return;
	turn = 0;
	if (extra)
		ReleaseBuffer(ReadBuffer(table, 0));
}
