// SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only
/*
 * Notes which functions a backend enters.  Each begins with an illegal
 * instruction, in this process's own copy of the code, until it is first
 * entered.  Unlike a breakpoint, that leaves the program counter on the
 * instruction on every architecture.
 */
#include "pg/server/server.h"

#include <sys/mman.h>
#include <unistd.h>

#if defined(__x86_64__)
typedef u8 instruction;
#define ILLEGAL 0x06
#elif defined(__riscv)
typedef u16 instruction;
#define ILLEGAL 0
#else
typedef u32 instruction;
#define ILLEGAL 0
#endif

/* What each watched address held.  spinctl sends each address once. */
static instruction *originals;

static instruction *watched(u32 index)
{
	instruction *entry = (instruction *)((char *)spinmod_start + sm_pg->watched[index]);

#ifdef __powerpc64__
	/* Calls from within the program skip the two instructions that set r2. */
	if (*entry >> 16 == 0x3c4c || *entry >> 16 == 0x3c40)
		entry += 2;
#endif
	return entry;
}

static void put(instruction *at, instruction value)
{
	*(volatile instruction *)at = value;
	__builtin___clear_cache((char *)at, (char *)(at + 1));
}

void sm_pg_watch_begin(void)
{
	u32 count = sm_pg->request.nr_watched;
	size_t page = getpagesize();

	if (!count)
		return;
	originals = palloc(count * sizeof(*originals));
	for (u32 i = 0; i < count; i++) {
		char *at = (char *)watched(i);

		if (mprotect(at - (uintptr_t)at % page, page, PROT_READ | PROT_WRITE | PROT_EXEC))
			elog(ERROR, "this system lets no program watch its own code: %m");
		originals[i] = *watched(i);
	}
	for (u32 i = 0; i < count; i++)
		put(watched(i), ILLEGAL);
}

bool sm_pg_watch_hit(void *address)
{
	for (u32 i = 0; originals && i < sm_pg->request.nr_watched; i++) {
		if (watched(i) != address || originals[i] == ILLEGAL || *watched(i) != ILLEGAL)
			continue;
		put(watched(i), originals[i]);
		sm_pg->entered[i] = 1;
		return true;
	}
	return false;
}

void sm_pg_watch_end(void)
{
	for (u32 i = 0; originals && i < sm_pg->request.nr_watched; i++)
		put(watched(i), originals[i]);
	originals = NULL;
}
