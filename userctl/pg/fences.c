// SPDX-License-Identifier: GPL-2.0-only
/*
 * A function's atomics and fences are counted by kind.  A helper that only one
 * side has is read as if it were inlined.  So are all that the function calls,
 * if it calls one with atomics more or less often than it did.  It is weaker if
 * nothing that it gained does the work of something that it lost.
 */
#include <limits.h>

#include "core/base/text.h"
#include "userctl/base/memory.h"
#include "userctl/pg/fences.h"
#include "userctl/pg/moved.h"

/* In the names of the objects that pg/code/examine makes of headers. */
#define PROBE "probes/"
#define MAX_INLINED_DEPTH 6
#define MAX_INLINED_SIZE 20000

struct entry {
	const struct instruction *like;
	long count;
	unsigned int gives; /* with the help of its neighbours */
};

/* Instructions, counted by their text.  Starts zeroed. */
struct tally {
	struct entry *entries;
	size_t count;
};

struct reading {
	const struct lock_code *code;
	const struct listing *other;
	/* For each function, its atomics and fences with those of all that it calls. */
	struct tally *totals;
	bool *begun;
};

static bool is_ordering(const struct instruction *insn)
{
	return insn->kind == INSN_ATOMIC || insn->kind == INSN_FENCE ||
	       (insn->order && (insn->kind == INSN_LOAD || insn->kind == INSN_STORE));
}

static struct entry *tally_find(const struct tally *tally, const char *text)
{
	size_t i;

	for (i = 0; i < tally->count; i++)
		if (!strcmp(tally->entries[i].like->text, text))
			return &tally->entries[i];
	return NULL;
}

static void tally_add(struct tally *tally, const struct entry *more)
{
	struct entry *entry = tally_find(tally, more->like->text);

	if (!entry) {
		tally->entries = room_for_one(tally->entries, tally->count, sizeof(*entry));
		tally->entries[tally->count++] = *more;
		return;
	}
	entry->count += more->count;
	/* One fence in the right place will do; an atomic is as strong as its weakest use. */
	if (more->like->kind == INSN_FENCE)
		entry->gives |= more->gives;
	else
		entry->gives &= more->gives;
}

/* What @from has more of than @less. */
static struct tally tally_excess(const struct tally *from, const struct tally *less)
{
	struct tally excess = { 0 };
	size_t i;

	for (i = 0; i < from->count; i++) {
		struct entry entry = from->entries[i];
		const struct entry *other = tally_find(less, entry.like->text);

		entry.count -= other ? other->count : 0;
		if (entry.count > 0)
			tally_add(&excess, &entry);
	}
	return excess;
}

/* Its own order, and that of the fences right beside it. */
static unsigned int order_given(const struct routine *routine, size_t at)
{
	const struct instruction *insn = &routine->code[at];
	const struct instruction *last = routine_neighbour(routine, at, -1);
	const struct instruction *next = routine_neighbour(routine, at, 1);
	unsigned int order = insn->order;

	if (insn->kind == INSN_FENCE) {
		if (next && (next->kind == INSN_STORE || next->kind == INSN_ATOMIC))
			order |= fence_releases(insn->order);
		if (last && last->kind >= INSN_LOAD && last->kind <= INSN_ATOMIC)
			order |= fence_acquires(insn->order);
		return order;
	}
	if (last && last->kind == INSN_FENCE)
		order |= fence_releases(last->order) | (last->order & FULL_FENCE);
	if (next && next->kind == INSN_FENCE)
		order |= fence_acquires(next->order) | (next->order & FULL_FENCE);
	/* An atomic that acquires and releases holds apart what lies on either side of it. */
	if (insn->kind == INSN_ATOMIC && (order & (RELEASE | ACQUIRE)) == (RELEASE | ACQUIRE))
		order |= FULL_FENCE & ~STORE_LOAD;
	return order | insn->fenced;
}

static const struct routine *callee(const struct reading *reading, const struct routine *caller,
				    const struct instruction *insn)
{
	if (insn->kind != INSN_CALL)
		return NULL;
	return listing_find(&reading->code->listing, caller->object, insn->text);
}

static const struct tally *total_of(const struct reading *reading, const struct routine *routine);

/* With @deep, a call counts as what it leads to; without, as itself if it leads to anything. */
static void count_ordering(const struct reading *reading, const struct routine *routine, bool deep,
			   struct tally *tally)
{
	size_t i, j;

	for (i = 0; i < routine->count; i++) {
		const struct instruction *insn = &routine->code[i];
		const struct routine *called = callee(reading, routine, insn);
		const struct tally *total = called ? total_of(reading, called) : NULL;

		if (is_ordering(insn))
			tally_add(tally, &(struct entry){ insn, 1, order_given(routine, i) });
		else if (called && !deep)
			tally_add(tally, &(struct entry){ insn, 1, total->count > 0 });
		for (j = 0; called && deep && j < total->count; j++)
			tally_add(tally, &total->entries[j]);
	}
}

/* A call that leads back to its caller adds nothing. */
static const struct tally *total_of(const struct reading *reading, const struct routine *routine)
{
	size_t number = routine - reading->code->listing.routines;
	struct tally total = { 0 };

	if (!reading->begun[number]) {
		reading->begun[number] = true;
		count_ordering(reading, routine, true, &total);
		reading->totals[number] = total;
	}
	return &reading->totals[number];
}

/* Append @routine to @flat, and in place of each call of a helper that the other side lacks, that. */
static void flatten(const struct reading *reading, const struct routine *routine, int depth,
		    struct routine *flat)
{
	size_t *places = xcalloc(routine->count + 1, sizeof(*places)), i;

	for (i = 0; i < routine->count; i++) {
		const struct routine *called = callee(reading, routine, &routine->code[i]);

		places[i] = flat->count;
		flat->code = room_for_one(flat->code, flat->count, sizeof(*flat->code));
		flat->code[flat->count++] = routine->code[i];
		if (called && !listing_find(reading->other, called->object, called->name) &&
		    depth < MAX_INLINED_DEPTH && flat->count < MAX_INLINED_SIZE) {
			flat->code[places[i]].kind = INSN_OTHER;
			flatten(reading, called, depth + 1, flat);
		}
	}
	places[routine->count] = flat->count;
	for (i = 0; i < routine->count; i++) {
		struct instruction *insn = &flat->code[places[i]];

		if (insn->kind == INSN_BRANCH || insn->kind == INSN_JUMP) {
			insn->target = places[insn->target];
		} else if (depth && (insn->kind == INSN_RETURN || insn->kind == INSN_RETURN_IF)) {
			insn->kind = insn->kind == INSN_RETURN ? INSN_JUMP : INSN_BRANCH;
			insn->target = flat->count;
		}
	}
	free(places);
}

/*
 * An atomic must be replaced by one atomic, if there is any: by one of its own operation, if any.
 * One that releases where it acquired, or the reverse, is there for something else.
 */
static bool is_replaced(const struct instruction *lost, const struct tally *gained)
{
	bool by_atomic = false, by_like = false, any_atomic = false, any_like = false;
	unsigned int together = 0;
	size_t i;

	for (i = 0; i < gained->count; i++) {
		const struct entry *entry = &gained->entries[i];
		bool atomic = lost->kind == INSN_ATOMIC && entry->like->kind == INSN_ATOMIC;
		bool enough = !(lost->order & ~entry->gives);
		bool like = atomic && lost->operation &&
			    lost->operation == entry->like->operation &&
			    (enough || !(entry->like->order & ~lost->order));

		together |= entry->gives;
		any_atomic |= atomic;
		any_like |= like;
		by_atomic |= atomic && enough;
		by_like |= like && enough;
	}
	return any_like ? by_like : any_atomic ? by_atomic : !(lost->order & ~together);
}

/* The fewest and the most instructions like some one on a path, with each loop taken once. */
struct span {
	long least, most;
	enum {
		UNSEEN,
		ON_PATH,
		KNOWN
	} state;
};

/* A path that goes round a loop, or never returns, has no end to count to. */
static struct span span_from(const struct routine *routine, const char *text, size_t at,
			     struct span *spans)
{
	const struct span endless = { INT_MAX, INT_MIN, KNOWN };
	const struct instruction *insn = &routine->code[at];
	struct span span = endless, other = endless;
	bool counts;

	if (at >= routine->count || spans[at].state == ON_PATH)
		return endless;
	if (spans[at].state == KNOWN)
		return spans[at];
	spans[at].state = ON_PATH;
	if (insn->kind == INSN_RETURN || insn->kind == INSN_RETURN_IF)
		other = (struct span){ 0, 0, KNOWN };
	if (insn->kind == INSN_BRANCH || insn->kind == INSN_JUMP)
		other = span_from(routine, text, insn->target, spans);
	if (insn->kind != INSN_RETURN && insn->kind != INSN_JUMP)
		span = span_from(routine, text, at + 1, spans);
	counts = is_ordering(insn) && !strcmp(insn->text, text);
	span.least = (other.least < span.least ? other.least : span.least) + counts;
	span.most = (other.most > span.most ? other.most : span.most) + counts;
	return spans[at] = span;
}

/* Whether there are fewer like @lost only because two branches now share one. */
static bool is_merged(const struct routine flat[2], const struct instruction *lost)
{
	struct span spans[2];
	int side;

	if (!flat[0].count || !flat[1].count)
		return false;
	for (side = 0; side < 2; side++) {
		struct span *known = xcalloc(flat[side].count, sizeof(*known));

		spans[side] = span_from(&flat[side], lost->text, 0, known);
		free(known);
	}
	return spans[0].most > 0 && spans[1].most >= spans[0].most &&
	       spans[1].least >= spans[0].least;
}

static bool has_call_with_atomics(const struct tally *tally)
{
	size_t i;

	for (i = 0; i < tally->count; i++)
		if (tally->entries[i].like->kind == INSN_CALL && tally->entries[i].gives)
			return true;
	return false;
}

static void drop_calls(struct tally *tally)
{
	size_t kept = 0, i;

	for (i = 0; i < tally->count; i++)
		if (tally->entries[i].like->kind != INSN_CALL)
			tally->entries[kept++] = tally->entries[i];
	tally->count = kept;
}

/* @only[0] becomes what the function lost, and @only[1] what it gained. */
static void subtract(const struct reading readings[2], const struct routine flat[2], bool deep,
		     struct tally only[2])
{
	struct tally tallies[2] = { 0 };
	int side;

	for (side = 0; side < 2; side++)
		count_ordering(&readings[side], &flat[side], deep, &tallies[side]);
	for (side = 0; side < 2; side++) {
		free(only[side].entries);
		only[side] = tally_excess(&tallies[side], &tallies[!side]);
	}
	free(tallies[0].entries);
	free(tallies[1].entries);
}

/* The plain accesses that @flat[@side] alone has, of the kind that the other side marks. */
static void add_plain(const struct routine flat[2], int side, struct tally only[2])
{
	const struct instruction *marked = only[!side].entries[0].like;
	enum instruction_kind kind = marked->kind == INSN_ATOMIC ? INSN_STORE : marked->kind;
	struct tally plain[2] = { 0 };
	size_t i;
	int each;

	for (each = 0; each < 2 && kind != INSN_FENCE; each++)
		for (i = 0; i < flat[each].count; i++)
			if (flat[each].code[i].kind == kind && !flat[each].code[i].order)
				tally_add(&plain[each],
					  &(struct entry){ &flat[each].code[i], 1, 0 });
	free(only[side].entries);
	only[side] = tally_excess(&plain[side], &plain[!side]);
	/* Any more, and the function has been rewritten: there is no telling which is which. */
	if (only[side].count != 1 || only[side].entries[0].count != only[!side].entries[0].count)
		only[side].count = 0;
	free(plain[0].entries);
	free(plain[1].entries);
}

static char *in_words(const struct tally *tally, bool counted)
{
	struct sm_text text = { 0 };
	char *words;
	size_t i;

	for (i = 0; i < tally->count; i++) {
		if (i)
			sm_text_puts(&text, i + 1 < tally->count ? ", " : " and ");
		sm_text_puts(&text, tally->entries[i].like->text);
		if (counted && tally->entries[i].count > 1)
			sm_text_printf(&text, " (%ld times)", tally->entries[i].count);
	}
	words = xasprintf("%s", sm_text_str(&text));
	sm_text_free(&text);
	return words;
}

/* Fills in what @change says of the instructions.  False if there is nothing to say. */
static bool compare_flat(const struct reading readings[2], const struct routine flat[2],
			 struct ordering_change *change)
{
	const struct instruction *fence = NULL;
	struct tally only[2] = { 0 };
	bool deep, differs, one_for_one;
	size_t i;

	subtract(readings, flat, false, only);
	deep = has_call_with_atomics(&only[0]) || has_call_with_atomics(&only[1]);
	if (deep)
		subtract(readings, flat, true, only);
	drop_calls(&only[0]);
	drop_calls(&only[1]);
	differs = only[0].count || only[1].count;
	if (differs && (!only[0].count || !only[1].count) && flat[0].count && flat[1].count)
		add_plain(flat, !only[1].count, only);
	while (!deep && !only[1].count && only[0].count &&
	       is_merged(flat, only[0].entries[only[0].count - 1].like))
		differs = --only[0].count;
	for (i = 0; i < only[0].count; i++)
		change->weaker |= !is_replaced(only[0].entries[i].like, &only[1]);
	if (!change->weaker)
		change->moved = find_lost_order(
			&(struct version){ &flat[0], readings[0].code->dir },
			&(struct version){ &flat[1], readings[1].code->dir }, &fence);
	if (change->moved) {
		change->weaker = true;
		change->fence = xasprintf("%s", fence->text);
	}
	one_for_one = only[0].count == 1 && only[1].count == 1 &&
		      only[0].entries[0].count == only[1].entries[0].count;
	if (differs) {
		change->before = in_words(&only[0], !one_for_one);
		change->after = in_words(&only[1], !one_for_one);
	} else if (fence) {
		change->before = xasprintf("%s", fence->text);
		change->after = xasprintf("%s", fence->text);
	}
	free(only[0].entries);
	free(only[1].entries);
	return differs || fence;
}

static bool calls(const struct routine *routine, const char *name)
{
	size_t i;

	for (i = 0; i < routine->count; i++)
		if (routine->code[i].kind == INSN_CALL && !strcmp(routine->code[i].text, name))
			return true;
	return false;
}

static bool is_called(const struct listing *listing, const char *name)
{
	size_t i;

	for (i = 0; i < listing->count; i++)
		if (calls(&listing->routines[i], name))
			return true;
	return false;
}

/* Inline functions are compiled once for each header that is probed, and X_impl is X again. */
static bool is_repeat(const struct ordering *ordering, size_t from, const char *name)
{
	const char *end = strrchr(name, '_');

	for (; from < ordering->count; from++)
		if (!strcmp(ordering->changes[from].function, name))
			return true;
	return end && !strcmp(end, "_impl");
}

static void add_change(struct ordering *ordering, const struct ordering_change *change)
{
	ordering->changes = room_for_one(ordering->changes, ordering->count, sizeof(*change));
	ordering->changes[ordering->count++] = *change;
	ordering->weaker |= change->weaker;
}

static char *copy(const char *text)
{
	return text ? xasprintf("%s", text) : NULL;
}

/* Whether it is what befell an inline operation, and so all who use that. */
static bool is_from_header(const struct listing *listing, const struct ordering_change *change,
			   size_t from, const struct ordering *ordering)
{
	for (; from < ordering->count; from++) {
		const struct routine *other =
			listing_find(listing, "", ordering->changes[from].function);

		if (other && strstr(other->object, PROBE) &&
		    ordering_alike(&ordering->changes[from], change))
			return true;
	}
	return false;
}

/* A server inlines static functions, and its hackers know them by their callers. */
static void pass_to_callers(const struct listing *listing, size_t from, struct ordering *ordering)
{
	size_t at, i;

	for (at = from; at < ordering->count; at++) {
		const struct ordering_change change = ordering->changes[at];
		const struct routine *helper = listing_find(listing, "", change.function);

		if (!change.weaker || !helper || !helper->is_static ||
		    is_from_header(listing, &change, from, ordering))
			continue;
		for (i = 0; i < listing->count; i++) {
			const struct routine *caller = &listing->routines[i];
			struct ordering_change passed = change;

			if (caller->object != helper->object || !calls(caller, helper->name) ||
			    is_repeat(ordering, from, caller->name))
				continue;
			passed.function = copy(caller->name);
			passed.before = copy(change.before);
			passed.after = copy(change.after);
			passed.moved = copy(change.moved);
			passed.fence = copy(change.fence);
			add_change(ordering, &passed);
		}
	}
}

/* Either of @routines may be NULL. */
static void compare_routines(const struct reading readings[2], const struct routine *routines[2],
			     struct ordering_change change, struct ordering *ordering)
{
	struct routine flat[2] = { 0 };
	int side;

	for (side = 0; side < 2; side++)
		if (routines[side]) {
			flat[side].object = routines[side]->object;
			flatten(&readings[side], routines[side], 0, &flat[side]);
		}
	if (compare_flat(readings, flat, &change)) {
		/* A function that is gone orders nothing for anybody; its callers tell the rest. */
		change.weaker &= !!routines[1];
		change.function = xasprintf("%s", (routines[0] ?: routines[1])->name);
		add_change(ordering, &change);
	}
	free(flat[0].code);
	free(flat[1].code);
}

static struct reading start_reading(const struct lock_code *code, const struct lock_code *other)
{
	return (struct reading){
		.code = code,
		.other = &other->listing,
		.totals = xcalloc(code->listing.count + 1, sizeof(struct tally)),
		.begun = xcalloc(code->listing.count + 1, sizeof(bool)),
	};
}

void fences_compare(const struct lock_code *before, const struct lock_code *after, const char *arch,
		    const char *atomics, struct ordering *ordering)
{
	struct reading readings[2] = { start_reading(before, after), start_reading(after, before) };
	const struct ordering_change blank = { .arch = arch, .atomics = atomics };
	size_t from = ordering->count, i;
	int side;

	for (side = 0; side < 2; side++) {
		const struct listing *listing = &readings[side].code->listing;

		for (i = 0; i < listing->count; i++) {
			const struct routine *own = &listing->routines[i], *pair[2];

			pair[side] = own;
			pair[!side] = listing_find(readings[side].other, own->object, own->name);
			/* A helper of one side's is part of its callers, and so is an inline function. */
			if (pair[!side] ?
				    side == 1 :
				    is_called(listing, own->name) || strstr(own->object, PROBE))
				continue;
			if (!is_repeat(ordering, from, own->name))
				compare_routines(readings, pair, blank, ordering);
		}
	}
	pass_to_callers(&after->listing, from, ordering);
	for (side = 0; side < 2; side++) {
		for (i = 0; i < readings[side].code->listing.count; i++)
			free(readings[side].totals[i].entries);
		free(readings[side].totals);
		free(readings[side].begun);
	}
}
