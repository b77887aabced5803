// SPDX-License-Identifier: GPL-2.0-only
/* Puts what a side does to memory ordering into sentences, and into JSON. */
#include "userctl/base/memory.h"
#include "userctl/output/json.h"
#include "userctl/pg/ordering.h"

/* Without --details. */
#define MAX_WEAKER_EACH 2

static void put_separator(struct sm_text *text, size_t index, size_t count)
{
	if (index)
		sm_text_puts(text, index + 1 < count ? ", " : " and ");
}

/* The names or the packages of the architectures whose status is from @least to @most. */
static size_t put_archs(const struct ordering *ordering, enum arch_status least,
			enum arch_status most, bool packages, struct sm_text *text)
{
	const struct ordering_arch *chosen[ORDERING_ARCHS];
	size_t count = 0, i;

	for (i = 0; i < ORDERING_ARCHS; i++)
		if (ordering->archs[i].status >= least && ordering->archs[i].status <= most)
			chosen[count++] = &ordering->archs[i];
	for (i = 0; i < count && text; i++) {
		put_separator(text, i, count);
		sm_text_puts(text, packages ? chosen[i]->package : chosen[i]->name);
	}
	return count;
}

size_t ordering_name_archs(const struct ordering *ordering, enum arch_status status,
			   struct sm_text *names)
{
	return put_archs(ordering, status, status, false, names);
}

static bool same_sentence(const struct ordering_change *a, const struct ordering_change *b)
{
	return a->atomics == b->atomics && ordering_alike(a, b);
}

/* How many changes one sentence about @change stands for; 0 if an earlier one has it. */
static size_t group_size(const struct ordering *ordering, const struct ordering_change *change)
{
	const struct ordering_change *other;
	size_t count = 0;

	for (other = ordering->changes; other < ordering->changes + ordering->count; other++) {
		if (same_sentence(other, change) && other < change)
			return 0;
		count += same_sentence(other, change);
	}
	return count;
}

static void put_change(const struct ordering *ordering, const struct ordering_change *change,
		       bool details, struct sm_text *text)
{
	size_t others = group_size(ordering, change) - 1, named = 0;
	const struct ordering_change *other;

	sm_text_printf(text, "%s%s%s: %s", change->arch, change->atomics ? " with " : "",
		       change->atomics ?: "", change->function);
	if (change->moved)
		sm_text_printf(text, " no longer keeps %s, as its %s did.", change->moved,
			       change->fence);
	else if (!*change->before)
		sm_text_printf(text, " has gained %s.", change->after);
	else if (!*change->after)
		sm_text_printf(text, " has lost %s.", change->before);
	else
		sm_text_printf(text, " was %s and is now %s.", change->before, change->after);
	if (others && !details)
		sm_text_printf(text, " The same holds for %zu more function%s.", others,
			       others > 1 ? "s" : "");
	if (others && details) {
		sm_text_puts(text, " The same holds for ");
		for (other = change + 1; named < others; other++)
			if (same_sentence(other, change)) {
				put_separator(text, named++, others);
				sm_text_puts(text, other->function);
			}
		sm_text_puts(text, ".");
	}
	sm_text_puts(text, "\n");
}

/* Returns how many sentences it left out. */
static size_t put_changes(const struct ordering *ordering, bool weaker, bool details,
			  struct sm_text *text)
{
	size_t left_out = 0, said = 0, i;
	const char *arch = NULL;

	for (i = 0; i < ordering->count; i++) {
		const struct ordering_change *change = &ordering->changes[i];

		if (change->weaker != weaker || !group_size(ordering, change))
			continue;
		said = change->arch == arch ? said : 0;
		arch = change->arch;
		if (details || (weaker && said++ < MAX_WEAKER_EACH))
			put_change(ordering, change, details, text);
		else
			left_out++;
	}
	return left_out;
}

static void put_weaker(const struct ordering *ordering, bool details, struct sm_text *text)
{
	sm_text_printf(
		text,
		"%s makes memory ordering weaker. If that is not intended, it is a bug that a test on x86 is unlikely to show.\n",
		ordering->label);
	if (put_changes(ordering, true, details, text) +
		    put_changes(ordering, false, false, text) &&
	    !details)
		sm_text_puts(text, "--details lists its other changes to atomics and fences.\n");
	if (!details || !put_changes(ordering, false, false, text))
		return;
	sm_text_puts(text, "These changes are not weaker:\n");
	put_changes(ordering, false, true, text);
}

static void put_not_weaker(const struct ordering *ordering, bool details, struct sm_text *text)
{
	sm_text_printf(text,
		       ordering->count ? "%s changes atomics or fences, and weakens none, on " :
					 "%s changes no atomic or fence on ",
		       ordering->label);
	put_archs(ordering, ARCH_SAME, ARCH_CHANGED, false, text);
	sm_text_puts(text, ordering->count && !details ? "; --details lists them.\n" : ".\n");
	put_changes(ordering, false, details, text);
}

static void put_unexamined(const struct ordering *ordering, struct sm_text *text)
{
	size_t i;

	if (ordering_name_archs(ordering, ARCH_NO_COMPILER, NULL)) {
		sm_text_puts(text, "Memory ordering was not examined on ");
		ordering_name_archs(ordering, ARCH_NO_COMPILER, text);
		sm_text_puts(text, ": install ");
		put_archs(ordering, ARCH_NO_COMPILER, ARCH_NO_COMPILER, true, text);
		sm_text_puts(text, ".\n");
	}
	if (ordering_name_archs(ordering, ARCH_NOT_ASKED, NULL)) {
		sm_text_puts(text, "Memory ordering was not examined on ");
		ordering_name_archs(ordering, ARCH_NOT_ASKED, text);
		sm_text_puts(text, ", which SPINMOD_ORDERING leaves out.\n");
	}
	for (i = 0; i < ORDERING_ARCHS; i++)
		if (ordering->archs[i].status == ARCH_NOT_EXAMINED)
			sm_text_printf(
				text,
				"Memory ordering was not examined on %s, for which even the first side does not compile. Is the C library for %s installed? The error is: %s\n",
				ordering->archs[i].name, ordering->archs[i].package,
				ordering->archs[i].error ?: "");
	if (ordering->files_left_out)
		sm_text_printf(
			text,
			"Memory ordering was not examined in %zu of the changed files that use atomics.\n",
			ordering->files_left_out);
}

void ordering_describe(const struct ordering *ordering, bool details, struct sm_text *text)
{
	const char *error = NULL;
	size_t i;

	for (i = 0; i < ORDERING_ARCHS && !error; i++)
		if (ordering->archs[i].status == ARCH_BROKEN)
			error = ordering->archs[i].error ?: "";
	if (error) {
		sm_text_printf(text, "%s does not compile for ", ordering->label);
		ordering_name_archs(ordering, ARCH_BROKEN, text);
		sm_text_printf(text, ": %s\n", error);
	}
	if (ordering->weaker)
		put_weaker(ordering, details, text);
	else if (put_archs(ordering, ARCH_SAME, ARCH_CHANGED, false, NULL))
		put_not_weaker(ordering, details, text);
	put_unexamined(ordering, text);
}

static json_t *add_object(json_t *check, const char *key, const char *side, const char *arch)
{
	json_t *object = json_object();

	json_put(object, "side", json_text(side));
	json_put(object, "arch", json_text(arch));
	json_push(json_object_get(check, key), object);
	return object;
}

static json_t *text_or_null(const char *text)
{
	return text ? json_text(text) : json_null();
}

void ordering_json(const struct ordering *ordering, json_t *check)
{
	static const char *const statuses[] = {
		[ARCH_NOT_NEEDED] = "not-needed",   [ARCH_NOT_ASKED] = "not-asked",
		[ARCH_NO_COMPILER] = "no-compiler", [ARCH_NOT_EXAMINED] = "not-examined",
		[ARCH_BROKEN] = "broken",	    [ARCH_SAME] = "same",
		[ARCH_CHANGED] = "changed",
	};
	size_t i;

	if (!json_object_get(check, "ordering"))
		json_put(check, "ordering", json_array());
	if (!json_object_get(check, "architectures"))
		json_put(check, "architectures", json_array());
	for (i = 0; i < ordering->count; i++) {
		const struct ordering_change *change = &ordering->changes[i];
		json_t *object = add_object(check, "ordering", ordering->label, change->arch);

		json_put(object, "atomics", text_or_null(change->atomics));
		json_put(object, "function", json_text(change->function));
		json_put(object, "before", json_text(change->before));
		json_put(object, "after", json_text(change->after));
		json_put(object, "weaker", json_boolean(change->weaker));
		json_put(object, "lost_order", text_or_null(change->moved));
	}
	for (i = 0; i < ORDERING_ARCHS; i++) {
		const struct ordering_arch *arch = &ordering->archs[i];
		json_t *object = add_object(check, "architectures", ordering->label, arch->name);

		json_put(object, "status", json_text(statuses[arch->status]));
		json_put(object, "package", json_text(arch->package));
		json_put(object, "error", text_or_null(arch->error));
	}
}
