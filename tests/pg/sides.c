// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads and builds sides as spinctl pg does, and then runs a command in each
 * one's folder.  So a tree that is no server can stand in for one.
 *
 *	pg-sides read|headers|server|installed COMMAND [cc=X] [cflags=X] [configure=X] SIDE...
 *
 * A setting holds for the sides after it.  Each side's description goes to standard error.
 */
#include "userctl/base/memory.h"
#include "userctl/base/message.h"
#include "userctl/base/words.h"
#include "userctl/pg/side.h"

static bool take(const char *word, const char *key, const char **value)
{
	if (strncmp(word, key, strlen(key)) != 0)
		return false;
	*value = word + strlen(key);
	return true;
}

static int build(const char *goal, struct side *sides, size_t count)
{
	if (!strcmp(goal, "read"))
		return EXIT_OK;
	if (!strcmp(goal, "headers"))
		return sides_build(sides, count, SIDE_HEADERS);
	return sides_build(sides, count, strcmp(goal, "server") ? SIDE_INSTALLED : SIDE_SERVER);
}

int main(int argc, char **argv)
{
	struct side *sides = xcalloc(argc, sizeof(*sides)), next = { 0 };
	struct workspace workspace;
	size_t count = 0, i;
	int ret;

	for (i = 3; i < (size_t)argc; i++) {
		if (take(argv[i], "cc=", &next.cc) || take(argv[i], "cflags=", &next.cflags) ||
		    take(argv[i], "configure=", &next.configure))
			continue;
		next.argument = argv[i];
		sides[count++] = next;
	}
	ret = workspace_open(&workspace);
	ret = ret ?: sides_read(&workspace, sides, count);
	ret = ret ?: build(argv[1], sides, count);
	for (i = 0; i < count && !ret; i++) {
		struct sm_text out = { 0 };

		note("%s: %s", sides[i].label, sides[i].source);
		ret = side_run(&sides[i], &(struct side_step){ .argv = ARGV("bash", "-ec", argv[2]),
							       .fault = "fails the command",
							       .out = &out });
		print_text(&out, stdout);
	}
	for (i = 0; i < count; i++)
		side_free(&sides[i]);
	workspace_close(&workspace);
	free(sides);
	return ret;
}
