// SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only
/* Takes the content lock of a buffer that stays pinned, in shared mode. */
#include "postgres.h"

#include "storage/bufmgr.h"

static Buffer buffer;

void spinmod_prepare(void)
{
	spinmod_create_table("spinmod_page", 1);
}

void spinmod_setup(void)
{
	buffer = ReadBuffer(spinmod_table("spinmod_page"), 0);
}

void spinmod_operation(void)
{
	LockBuffer(buffer, BUFFER_LOCK_SHARE);
	LockBuffer(buffer, BUFFER_LOCK_UNLOCK);
}

void spinmod_teardown(void)
{
	ReleaseBuffer(buffer);
}
