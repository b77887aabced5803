// SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only
/* The engine's memory in a server.  userctl/machine/process.c has the rest of core/host.h. */
#include "pg/server/server.h"

#include <linux/mempolicy.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* Address space, of which a run touches a small part.  Each backend takes a few blocks. */
#define COMMON_BYTES (16UL << 20)
#define BACKEND_BYTES (512UL << 10)

struct sm_pg_shared *sm_pg;
void *spinmod_shared;

/* Only the conductor allocates. */
static char *arena, *locks;
static size_t arena_bytes, used_bytes;

static void *map_shared(size_t bytes)
{
	void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
			   MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	return pages == MAP_FAILED ? NULL : pages;
}

bool sm_pg_map_memory(void)
{
	arena_bytes = COMMON_BYTES + spinmod_backends * BACKEND_BYTES;
	arena = map_shared(arena_bytes);
	sm_pg = map_shared(sizeof(*sm_pg));
	spinmod_shared = map_shared(SPINMOD_SHARED_BYTES);
	locks = mmap(NULL, SM_PG_MAX_NODES * SM_PG_LOCKS_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED,
		     SM_PG_LOCKS_FD, 0);
	return arena && sm_pg && spinmod_shared && locks != MAP_FAILED;
}

void sm_pg_forget_pages(void)
{
	madvise(arena, used_bytes, MADV_REMOVE);
	used_bytes = 0;
}

/* If this is refused the pages land elsewhere, which the result reports. */
static void *on_node(void *pages, size_t bytes, int node)
{
	unsigned long nodes[SM_PG_MAX_NODES / 64] = { 0 };

	nodes[node / 64] = 1UL << node % 64;
	syscall(SYS_mbind, pages, bytes, MPOL_BIND, nodes, SM_PG_MAX_NODES + 1, 0);
	return pages;
}

struct sm_kept sm_pg_lock_pages(int node)
{
	return (struct sm_kept){ on_node(locks + node * SM_PG_LOCKS_BYTES, SM_PG_LOCKS_BYTES, node),
				 SM_PG_LOCKS_BYTES, node };
}

void *sm_host_alloc_pages(size_t bytes, int node)
{
	char *pages = arena + used_bytes;

	bytes = TYPEALIGN(getpagesize(), bytes);
	if (bytes > arena_bytes - used_bytes)
		return NULL;
	used_bytes += bytes;
	return memset(on_node(pages, bytes, node), 0, bytes);
}

void sm_host_free_pages(void *pages, size_t bytes)
{
}

void *sm_host_alloc(size_t bytes)
{
	return calloc(1, bytes);
}

void sm_host_free(void *memory)
{
	free(memory);
}

int sm_host_node_of(void *address)
{
	int node;

	if (syscall(SYS_get_mempolicy, &node, NULL, 0, address, MPOL_F_NODE | MPOL_F_ADDR))
		return -1;
	return node;
}

int sm_host_cpu_node(int cpu)
{
	for (int i = 0; i < spinmod_backends; i++)
		if (sm_pg->request.cpu[i] == cpu)
			return sm_pg->request.node[i];
	return 0;
}

/* spinctl has checked the config against the machine, and describes the machine itself. */
bool sm_host_has_node(int node)
{
	return true;
}

void sm_host_describe(struct sm_facts *machine, int cpu)
{
}

u64 sm_host_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC_RAW, &now);
	return now.tv_sec * SM_NS_PER_S + now.tv_nsec;
}
