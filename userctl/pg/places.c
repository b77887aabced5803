// SPDX-License-Identifier: GPL-2.0-only
/* Turns the stacks that a server's processes reported into names of functions. */
#include "userctl/base/memory.h"
#include "userctl/pg/operations.h"
#include "userctl/pg/places.h"
#include "userctl/pg/symbols.h"

#define FRAMES_SAID 4
#define GROUPS_SAID 4

enum doing {
	DOING_OPERATION, /* in the server's code, or in code that an operation has inlined */
	DOING_NOTHING,
};

struct group {
	enum doing doing;
	const char *frames[FRAMES_SAID]; /* the server's own, the innermost first */
	size_t nr_frames;
	size_t count;
	int backend; /* the first */
};

static bool starts(const char *name, const char *prefix)
{
	return !strncmp(name, prefix, strlen(prefix));
}

/* The engine's functions, its host's, and those that only report an error. */
static bool says_nothing(const struct symbol *symbol)
{
	static const char *const prefixes[] = { "sm_", "spinmod_", "__wrap_", "EmitErrorReport",
						"errfinish" };
	size_t i;

	for (i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (starts(symbol->name, prefixes[i]))
			return true;
	return false;
}

/* Whether @name is of an operation's own file: one of its loops, or its set-up. */
static bool is_operation(const char *name)
{
	size_t i;

	for (i = 0; starts(name, "sm_pg_") && i < PG_NR_OPERATIONS; i++)
		if (starts(name + strlen("sm_pg_"), pg_operations[i].id))
			return true;
	return false;
}

static struct group describe(const struct sm_pg_place *place, const struct symbols *symbols)
{
	struct group group = { .backend = place->backend, .count = 1 };
	u32 i;

	for (i = 0; i < sm_min(place->nr_frames, SM_PG_FRAMES); i++) {
		/* A return address may lie just past its function. */
		const struct symbol *symbol = symbols_at(symbols, place->frames[i] - 1) ?:
						      symbols_at(symbols, place->frames[i]);

		if (!symbol)
			continue;
		if (is_operation(symbol->name))
			break;
		/* The engine's own waits, the conductor, and a server's process at its latch. */
		if (!strcmp(symbol->name, "sm_run_thread") ||
		    !strcmp(symbol->name, "spinmod_conduct") ||
		    (!strcmp(symbol->name, "spinmod_serve") && !group.nr_frames) ||
		    (place->backend < 0 && starts(symbol->name, "WaitEventSetWait")))
			group.doing = DOING_NOTHING;
		if (!strcmp(symbol->name, "spinmod_serve"))
			break;
		if (!says_nothing(symbol) && group.nr_frames < FRAMES_SAID)
			group.frames[group.nr_frames++] = symbol->name;
	}
	return group;
}

/* A backend that fails after it was asked reports twice, and the last report counts. */
static bool reports_again(const struct sm_pg_place *place, const struct sm_pg_place *end)
{
	const struct sm_pg_place *later;

	for (later = place + 1; place->backend >= 0 && later < end; later++)
		if (later->backend == place->backend)
			return true;
	return false;
}

static bool same_place(const struct group *a, const struct group *b)
{
	size_t i;

	if (a->doing != b->doing || a->doing == DOING_NOTHING)
		return a->doing == b->doing;
	for (i = 0; a->nr_frames == b->nr_frames && i < a->nr_frames; i++)
		if (strcmp(a->frames[i], b->frames[i]) != 0)
			return false;
	return a->nr_frames == b->nr_frames;
}

static int by_interest(const void *left, const void *right)
{
	const struct group *a = left, *b = right;

	if (a->doing != b->doing)
		return (int)a->doing - (int)b->doing;
	return a->count != b->count ? (a->count < b->count ? 1 : -1) : a->backend - b->backend;
}

static void say_group(const struct group *group, struct sm_error *err)
{
	size_t i;

	if (group->count > 1)
		sm_fail_more(err, ". %zu %s were", group->count,
			     group->backend < 0 ? "processes" : "backends");
	else if (group->backend < 0)
		sm_fail_more(err, ". One process was");
	else
		sm_fail_more(err, ". Backend %d was", group->backend);
	if (group->doing == DOING_NOTHING) {
		sm_fail_more(err, " between operations");
		return;
	}
	if (!group->nr_frames)
		sm_fail_more(err, " in the operation's own, inlined code");
	for (i = 0; i < group->nr_frames; i++)
		sm_fail_more(err, "%s%s()", i ? i == 1 ? ", called from " : ", from " : " in ",
			     group->frames[i]);
}

void places_say(const struct sm_pg_place *places, size_t count, const char *program,
		struct sm_error *err)
{
	struct group *groups = xcalloc(count, sizeof(*groups));
	size_t nr_groups = 0, others = 0, i, j;
	struct symbols symbols;

	if (!symbols_read(&symbols, program))
		count = 0;
	for (i = 0; i < count; i++) {
		struct group group = describe(&places[i], &symbols);

		if ((group.backend < 0 && group.doing == DOING_NOTHING) ||
		    reports_again(&places[i], places + count))
			continue;
		for (j = 0; j < nr_groups && !same_place(&groups[j], &group); j++)
			;
		if (j == nr_groups)
			groups[nr_groups++] = group;
		else
			groups[j].count++;
	}
	qsort(groups, nr_groups, sizeof(*groups), by_interest);
	for (i = 0; i < nr_groups; i++)
		if (i < GROUPS_SAID)
			say_group(&groups[i], err);
		else
			others += groups[i].count;
	if (others)
		sm_fail_more(err, ". %zu more were elsewhere", others);
	symbols_free(&symbols);
	free(groups);
}
