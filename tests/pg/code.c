// SPDX-License-Identifier: GPL-2.0-only
/*
 * Runs the parts of spinctl pg that read machine code, without the rest.
 *
 *	pg-code objects BEFORE AFTER        what differs between the folders BEFORE/o and AFTER/o
 *	pg-code fences ARCH BEFORE AFTER    the same for two outputs of objdump, as JSON
 *	pg-code ordering TREE SIDE...       a line of JSON for each side; no server is built
 *	pg-code servers CFLAGS TREE SIDE    what differs between two whole servers
 */
#include "userctl/base/clock.h"
#include "userctl/base/memory.h"
#include "userctl/base/message.h"
#include "userctl/base/words.h"
#include "userctl/output/json.h"
#include "userctl/pg/difference.h"
#include "userctl/pg/fences.h"

static void print_difference(struct difference *difference)
{
	static const char *const kinds[] = { "edited", "added", "removed" };
	size_t i;

	for (i = 0; i < difference->count; i++)
		printf("%s %s %s %s\n", kinds[difference->changes[i].kind],
		       difference->changes[i].is_data ? "data" : "function",
		       difference->changes[i].name, difference->changes[i].file);
	if (difference->lock_code)
		puts("lock code");
	difference_free(difference);
}

static void print_ordering(struct ordering *ordering, double seconds)
{
	json_t *object = json_object();
	struct sm_text text = { 0 };

	ordering_json(ordering, object);
	ordering_describe(ordering, false, &text);
	json_put(object, "text", json_text(sm_text_str(&text)));
	sm_text_truncate(&text, 0);
	ordering_describe(ordering, true, &text);
	json_put(object, "details", json_text(sm_text_str(&text)));
	json_put(object, "side", json_text(ordering->label));
	json_put(object, "lock_code", json_boolean(ordering->lock_code));
	json_put(object, "seconds", json_measure(seconds));
	json_print(object);
	sm_text_free(&text);
	ordering_free(ordering);
}

static int compare_objects(char **folders)
{
	struct difference difference = { 0 };
	struct workspace workspace;
	int ret = workspace_open(&workspace), i;
	struct side sides[2];

	for (i = 0; i < 2; i++)
		sides[i] = (struct side){ .dir = folders[i],
					  .label = folders[i],
					  .cc = "",
					  .cflags = "",
					  .configure = "",
					  .workspace = &workspace };
	ret = ret ?: difference_in(&sides[0], &sides[1], ARGV("o"), &difference);
	print_difference(&difference);
	workspace_close(&workspace);
	return ret;
}

static int compare_listings(const char *arch, char **paths)
{
	struct lock_code code[2] = { { .dir = "" }, { .dir = "" } };
	struct ordering ordering = { .label = paths[1] };
	int i;

	for (i = 0; i < 2; i++) {
		FILE *in = fopen(paths[i], "re");

		if (!in)
			exit(failed("%s: %s", paths[i], strerror(errno)));
		listing_read(&code[i].listing, arch, in);
		fclose(in);
	}
	for (i = 0; i < ORDERING_ARCHS; i++)
		ordering.archs[i] = (struct ordering_arch){ .name = arch, .package = "" };
	fences_compare(&code[0], &code[1], arch, NULL, &ordering);
	print_ordering(&ordering, 0);
	listing_free(&code[0].listing);
	listing_free(&code[1].listing);
	return EXIT_OK;
}

static int compare_side(const struct side *first, const struct side *side, bool servers)
{
	double start = now_seconds();
	struct difference difference;
	struct ordering ordering;
	int ret;

	if (servers) {
		ret = difference_find(first, side, NULL, &difference);
		note("compared in %.2f s", now_seconds() - start);
		print_difference(&difference);
	} else {
		ret = ordering_find(first, side, false, &ordering);
		print_ordering(&ordering, now_seconds() - start);
	}
	return ret;
}

/* With @cflags, whole servers are built. */
static int compare_sides(const char *cflags, char **arguments, size_t count)
{
	struct side *sides = xcalloc(count, sizeof(*sides));
	struct workspace workspace;
	int ret = workspace_open(&workspace);
	size_t i;

	for (i = 0; i < count; i++)
		sides[i] = (struct side){ .argument = arguments[i], .cflags = cflags };
	ret = ret ?: sides_read(&workspace, sides, count);
	ret = ret ?: sides_build(sides, count, cflags ? SIDE_SERVER : SIDE_HEADERS);
	for (i = 1; i < count && !ret; i++)
		ret = compare_side(sides, &sides[i], cflags);
	for (i = 0; i < count; i++)
		side_free(&sides[i]);
	workspace_close(&workspace);
	free(sides);
	return ret;
}

int main(int argc, char **argv)
{
	if (argc == 4 && !strcmp(argv[1], "objects"))
		return compare_objects(argv + 2);
	if (argc == 5 && !strcmp(argv[1], "fences"))
		return compare_listings(argv[2], argv + 3);
	if (argc >= 4 && !strcmp(argv[1], "ordering"))
		return compare_sides(NULL, argv + 2, argc - 2);
	if (argc == 5 && !strcmp(argv[1], "servers"))
		return compare_sides(argv[2], argv + 3, 2);
	return bad_input("tests/pg/code.c says how to call this");
}
