// SPDX-License-Identifier: GPL-2.0-only
/*
 * An access is known by the text of its line of source, which survives new
 * line numbers, registers and offsets.  A call and the function's two ends
 * stand for the accesses beyond them.  Two accesses are neighbours if a path
 * joins them that has no call and no atomic on it; a fence is judged by what it
 * does for neighbours, so a new path round a whole critical section is no loss.
 */
#include "userctl/base/index.h"
#include "userctl/base/memory.h"
#include "userctl/pg/moved.h"

/* The numbers of the two that every function has, and of what is no access. */
enum {
	NOBODY,
	ENTRY,
	EXIT
};

struct graph {
	const struct routine *routine;
	size_t *names; /* for each instruction, the number of its access */
};

/* The paths from one access to a neighbour. */
struct paths {
	bool exist;
	unsigned int all, any; /* what all of them keep in order, and what at least one does */
	const struct instruction *from, *to, *fence; /* on one of them */
};

struct walk {
	const struct graph *graph;
	const struct instruction *from;
	u16 *seen; /* for each instruction, a bit for each set of fences that it was reached with */
	struct paths *paths; /* for each access */
};

static char *source_line(const char *dir, const struct instruction *insn)
{
	char *path = xasprintf("%s/%s", dir, insn->file), *line = NULL;
	FILE *file = fopen(path, "re");
	size_t size = 0, kept = 0, i;
	unsigned int number = 0;

	free(path);
	if (!file)
		return NULL;
	while (number < insn->line && getline(&line, &size, file) > 0)
		number++;
	fclose(file);
	for (i = 0; line && number == insn->line && line[i]; i++)
		if (!isspace((unsigned char)line[i]))
			line[kept++] = line[i];
	if (line)
		line[kept] = '\0';
	return line;
}

static size_t name_access(struct index *names, const char *dir, const struct instruction *insn)
{
	size_t name = NOBODY;
	char *line;

	if (insn->kind == INSN_RETURN || insn->kind == INSN_RETURN_IF)
		return EXIT;
	if (insn->kind == INSN_CALL)
		return index_number(names, "call %s", insn->text);
	if (insn->kind < INSN_LOAD || insn->kind > INSN_ATOMIC || insn->order || !insn->file)
		return NOBODY;
	line = source_line(dir, insn);
	if (line && *line)
		name = index_number(names, "%d %s", insn->kind, line);
	free(line);
	return name;
}

/* A load on the line of an atomic fetches its operand, such as the lock's address. */
static bool is_operand(const struct routine *routine, const struct instruction *insn)
{
	const struct instruction *other;

	if (insn->kind != INSN_LOAD || !insn->file)
		return false;
	for (other = routine->code; other < routine->code + routine->count; other++)
		if (other->kind == INSN_ATOMIC && other->line == insn->line && other->file &&
		    !strcmp(other->file, insn->file))
			return true;
	return false;
}

static struct graph make_graph(struct index *names, const struct version *version)
{
	const struct routine *routine = version->routine;
	struct graph graph = { routine, xcalloc(routine->count + 1, sizeof(size_t)) };
	size_t i;

	for (i = 0; i < routine->count; i++)
		if (!is_operand(routine, &routine->code[i]))
			graph.names[i] = name_access(names, version->dir, &routine->code[i]);
	return graph;
}

/* The kinds of order that can matter between two instructions.  NULL is the function's entry. */
static unsigned int order_between(const struct instruction *from, const struct instruction *to)
{
	unsigned int order = FULL_FENCE;

	if (from && from->kind == INSN_LOAD)
		order &= LOAD_LOAD | LOAD_STORE;
	if (from && from->kind == INSN_STORE)
		order &= STORE_LOAD | STORE_STORE;
	if (to->kind == INSN_LOAD)
		order &= LOAD_LOAD | STORE_LOAD;
	if (to->kind == INSN_STORE)
		order &= LOAD_STORE | STORE_STORE;
	return order;
}

static void arrive(struct walk *walk, size_t at, unsigned int order,
		   const struct instruction *fence)
{
	struct paths *paths = &walk->paths[walk->graph->names[at]];
	const struct instruction *to = &walk->graph->routine->code[at];

	order &= order_between(walk->from, to);
	/* The weakest path is the one to tell of. */
	if (!paths->exist || paths->all & ~order) {
		paths->from = walk->from;
		paths->to = to;
		paths->fence = fence;
	}
	paths->all = paths->exist ? paths->all & order : order;
	paths->any |= order;
	paths->exist = true;
}

static void follow(struct walk *walk, size_t at, unsigned int order,
		   const struct instruction *fence)
{
	const struct routine *routine = walk->graph->routine;

	while (at < routine->count && !(walk->seen[at] & 1U << order)) {
		const struct instruction *insn = &routine->code[at];

		walk->seen[at] |= 1U << order;
		if (walk->graph->names[at] != NOBODY)
			arrive(walk, at, order, fence);
		if (insn->kind == INSN_FENCE) {
			order |= insn->order & ACQUIRE ? LOAD_LOAD | LOAD_STORE : insn->order;
			fence = insn;
		} else if (insn->kind == INSN_BRANCH) {
			follow(walk, insn->target, order, fence);
		} else if (insn->order || insn->kind == INSN_CALL || insn->kind == INSN_RETURN) {
			return;
		}
		at = insn->kind == INSN_JUMP ? insn->target : at + 1;
	}
}

/* Returns a square of @count accesses by @count, to free. */
static struct paths *find_paths(const struct graph *graph, size_t count)
{
	const struct routine *routine = graph->routine;
	struct paths *paths = xcalloc(count * count, sizeof(*paths));
	struct walk walk = { graph, NULL, xcalloc(routine->count + 1, sizeof(u16)),
			     paths + ENTRY * count };
	size_t i;

	follow(&walk, 0, 0, NULL);
	for (i = 0; i < routine->count; i++) {
		if (graph->names[i] <= EXIT)
			continue;
		memset(walk.seen, 0, routine->count * sizeof(u16));
		walk.from = &routine->code[i];
		walk.paths = paths + graph->names[i] * count;
		follow(&walk, i + 1, 0, NULL);
	}
	free(walk.seen);
	return paths;
}

static bool is_plain(const struct instruction *insn)
{
	return insn && (insn->kind == INSN_LOAD || insn->kind == INSN_STORE);
}

static bool has_multiplied(const struct graph graphs[2], size_t name)
{
	size_t counts[2] = { 0 }, side, i;

	for (side = 0; side < 2; side++)
		for (i = 0; i < graphs[side].routine->count; i++)
			counts[side] += graphs[side].names[i] == name;
	return counts[1] > counts[0];
}

static char *describe(const struct instruction *insn)
{
	static const char *const nouns[] = {
		[INSN_LOAD] = "load", [INSN_STORE] = "store", [INSN_ATOMIC] = "atomic"
	};
	const char *slash;

	if (!insn)
		return xasprintf("the caller's earlier accesses");
	if (insn->kind == INSN_CALL)
		return xasprintf("the call of %s", insn->text);
	if (insn->kind > INSN_ATOMIC)
		return xasprintf("the caller's later accesses");
	if (strstr(insn->file, "pg/code/probe.c"))
		return xasprintf("its %s", nouns[insn->kind]);
	slash = strrchr(insn->file, '/');
	return xasprintf("the %s at %s:%u", nouns[insn->kind], slash ? slash + 1 : insn->file,
			 insn->line);
}

static char *describe_pair(const struct instruction *first, const struct instruction *second)
{
	char *a = describe(first), *b = describe(second), *both = xasprintf("%s before %s", a, b);

	free(a);
	free(b);
	return both;
}

static char *compare_paths(const struct graph graphs[2], const struct paths *before,
			   const struct paths *after, size_t count,
			   const struct instruction **fence)
{
	char *words = NULL;
	int best = -1;
	size_t a, b;

	for (a = ENTRY; a < count; a++)
		for (b = EXIT; b < count; b++) {
			const struct paths *was = &before[a * count + b],
					   *now = &after[a * count + b];
			const struct paths *reverse = &after[b * count + a];
			bool exact, swapped;
			int rank;

			if (!was->all || a == b)
				continue;
			/* A new return, call or copy of a line may lie on either side of the fence. */
			exact = is_plain(was->from) && is_plain(was->to) &&
				!has_multiplied(graphs, a) && !has_multiplied(graphs, b);
			swapped = exact && !now->exist && reverse->exist &&
				  !before[b * count + a].exist;
			if (!swapped && !(now->exist && was->all & ~(exact ? now->all : now->any)))
				continue;
			/* Two stores are what a reader will most likely recognise. */
			rank = 2 * exact + (was->from && was->from->kind == INSN_STORE) +
			       (was->to->kind == INSN_STORE);
			if (rank <= best)
				continue;
			best = rank;
			free(words);
			words = swapped ? describe_pair(reverse->to, reverse->from) :
					  describe_pair(now->from, now->to);
			*fence = was->fence;
		}
	return words;
}

static bool has_fence(const struct routine *routine)
{
	size_t i;

	for (i = 0; i < routine->count; i++)
		if (routine->code[i].kind == INSN_FENCE)
			return true;
	return false;
}

char *find_lost_order(const struct version *before, const struct version *after,
		      const struct instruction **fence)
{
	struct index names = { 0 };
	struct graph graphs[2];
	struct paths *paths[2];
	size_t count, i;
	char *words;

	if (!has_fence(before->routine))
		return NULL;
	for (i = NOBODY; i <= EXIT; i++)
		index_number(&names, "%zu", i);
	graphs[0] = make_graph(&names, before);
	graphs[1] = make_graph(&names, after);
	count = index_free(&names);
	for (i = 0; i < 2; i++)
		paths[i] = find_paths(&graphs[i], count);
	words = compare_paths(graphs, paths[0], paths[1], count, fence);
	for (i = 0; i < 2; i++) {
		free(graphs[i].names);
		free(paths[i]);
	}
	return words;
}
