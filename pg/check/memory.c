// SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only
/*
 * Makes coroutines look like processes.  Each byte of the server's globals that
 * a backend writes has a copy for each of them, which a switch exchanges.
 * Writes to shared memory are logged, so that every schedule starts afresh.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "check.h"

typedef uint64_t __attribute__((__may_alias__)) word_t;

struct private_word {
	word_t *at;
	uint64_t mask; /* its other bytes may be ours */
	uint64_t start[BACKENDS], now[BACKENDS];
};

struct shared_word {
	word_t *at;
	uint64_t start;
};

/* From the linker. */
extern char data_start[], end[];

static word_t *globals;
static size_t global_words;
static uint32_t *private_number; /* for each word of the globals: its place in private[], from 1 */
static struct private_word *private;
static size_t private_count;

static uintptr_t shared_start, shared_end;
static bool *logged; /* for each word of shared memory */
static struct shared_word *undo;
static size_t undo_count;

/* Pages that are never touched cost nothing, so each table has room for the worst. */
static void *table(size_t count, size_t size)
{
	void *memory = calloc(count, size);

	if (!memory)
		fail(VERDICT_UNCHECKED, "there is not enough memory");
	return memory;
}

static bool find_mapping(uintptr_t address)
{
	FILE *maps = fopen("/proc/self/maps", "r");
	bool found = false;

	if (!maps)
		return false;
	while (!found &&
	       fscanf(maps, "%" SCNxPTR "-%" SCNxPTR "%*[^\n]", &shared_start, &shared_end) == 2)
		found = address >= shared_start && address < shared_end;
	fclose(maps);
	return found;
}

void memory_init(const void *address)
{
	if (!find_mapping((uintptr_t)address))
		fail(VERDICT_UNCHECKED, "/proc/self/maps does not show the server's shared memory");
	logged = table((shared_end - shared_start) / 8, sizeof(*logged));
	undo = table((shared_end - shared_start) / 8, sizeof(*undo));

	globals = (word_t *)((uintptr_t)data_start & ~(uintptr_t)7);
	global_words = (end - (char *)globals + 7) / 8;
	private_number = table(global_words, sizeof(*private_number));
	private = table(global_words, sizeof(*private));
}

static uint64_t blend(uint64_t outside, uint64_t inside, uint64_t mask)
{
	return (outside & ~mask) | (inside & mask);
}

static struct private_word *make_private(size_t index, uint64_t mask)
{
	struct private_word *word;

	if (!private_number[index]) {
		private[private_count].at = &globals[index];
		private_number[index] = ++private_count;
	}
	word = &private[private_number[index] - 1];
	mask &= ~word->mask;
	for (int i = 0; mask && i < BACKENDS; i++) {
		word->start[i] = blend(word->start[i], *word->at, mask);
		word->now[i] = blend(word->now[i], *word->at, mask);
	}
	word->mask |= mask;
	return word;
}

static uint64_t bytes_mask(size_t offset, size_t count)
{
	uint64_t mask = 0;

	memset((char *)&mask + offset, 0xff, count);
	return mask;
}

void memory_fork(int backend, void (*start)(int backend))
{
	word_t *before = table(global_words, 8), *after = table(global_words, 8);

	memcpy(before, globals, global_words * 8);
	start(backend);
	memcpy(after, globals, global_words * 8);
	memcpy(globals, before, global_words * 8);

	for (size_t byte = 0; byte < global_words * 8; byte++)
		if (((char *)before)[byte] != ((char *)after)[byte])
			make_private(byte / 8, bytes_mask(byte % 8, 1))->start[backend] =
				after[byte / 8];
	free(before);
	free(after);
}

static void write_private(size_t offset, size_t size)
{
	while (size && offset < global_words * 8) {
		size_t count = size < 8 - offset % 8 ? size : 8 - offset % 8;
		uint32_t number = private_number[offset / 8];

		if (!number || ~private[number - 1].mask)
			make_private(offset / 8, bytes_mask(offset % 8, count));
		offset += count;
		size -= count;
	}
}

static void write_shared(uintptr_t address, size_t size)
{
	for (uintptr_t at = address & ~(uintptr_t)7; at < address + size && at < shared_end;
	     at += 8) {
		if (logged[(at - shared_start) / 8])
			continue;
		logged[(at - shared_start) / 8] = true;
		undo[undo_count++] = (struct shared_word){ (word_t *)at, *(word_t *)at };
	}
}

bool memory_touch(uintptr_t address, size_t size, bool write)
{
	bool shared = address >= shared_start && address < shared_end;

	if (write && shared)
		write_shared(address, size);
	else if (write)
		write_private(address - (uintptr_t)globals, size);
	return shared;
}

void memory_switch(int from, int to)
{
	for (struct private_word *word = private; word < private + private_count; word++) {
		if (from >= 0)
			word->now[from] = *word->at;
		if (to >= 0)
			*word->at = blend(*word->at, word->now[to], word->mask);
	}
}

void memory_reset(void)
{
	for (struct private_word *word = private; word < private + private_count; word++)
		memcpy(word->now, word->start, sizeof(word->now));
	/* They stay in the log, for it is the same few words every time. */
	for (size_t i = 0; i < undo_count; i++)
		*undo[i].at = undo[i].start;
}
