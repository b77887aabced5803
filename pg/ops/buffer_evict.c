// SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only
/* Reads round a table that is larger than shared_buffers, so that the clock sweep must evict. */
#include "postgres.h"

#include "miscadmin.h"
#include "storage/bufmgr.h"

/* Backends claim this many pages at once.  One that followed another would find its pages. */
#define CLAIM 64
/* The table is four times shared_buffers, but at most this many pages larger. */
#define MOST_EXTRA 65536
/* Page tables for more backends than this would cost more than the faults that they save. */
#define MOST_WARMED 64

static Relation table;
static BlockNumber pages, next;

static BlockNumber table_pages(void)
{
	return (NBuffers + Min(3L * NBuffers, MOST_EXTRA)) / CLAIM * CLAIM;
}

/* The sweep begins only once no buffer is free. */
void spinmod_prepare(void)
{
	spinmod_create_table("spinmod_large", table_pages());
	table = spinmod_table("spinmod_large");
	for (BlockNumber page = table_pages() - NBuffers; page < table_pages(); page++)
		ReleaseBuffer(ReadBuffer(table, page));
}

void spinmod_setup(void)
{
	/* A new backend faults each buffer in, which one that has lived for long does not. */
	if (!pages && spinmod_backends <= MOST_WARMED)
		for (Size at = 0; at < (Size)NBuffers * BLCKSZ; at += 4096)
			(void)((volatile char *)BufferBlocks)[at];
	table = spinmod_table("spinmod_large");
	pages = table_pages();
}

void spinmod_operation(void)
{
	if (next % CLAIM == 0)
		next = __atomic_fetch_add((uint64 *)spinmod_shared, CLAIM, __ATOMIC_RELAXED) %
		       pages;
	ReleaseBuffer(ReadBuffer(table, next++));
}
