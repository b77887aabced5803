// SPDX-License-Identifier: GPL-2.0-only
/* Finds the symbols that stand for a function.  Under another compiler, all 20,000 have changed. */
#include "userctl/base/memory.h"
#include "userctl/pg/watch.h"

static bool in_file(const struct symbol *symbol, const char *path)
{
	return symbol->file && !strcmp(basename(symbol->file), basename(path));
}

/* @named are the @count symbols of @function's name, and @symbol is one of them. */
static bool stands_for(const struct symbol *symbol, const struct server_function *function,
		       const struct symbol *named, size_t count)
{
	if (!function->file || !*function->file || in_file(symbol, function->file))
		return true;
	/* If its file has a static function of that name, no other is meant. */
	while (count--)
		if (!named[count].clone && in_file(&named[count], function->file))
			return false;
	/* A driver's functions are compiled as a part of this file. */
	return !symbol->file || in_file(symbol, "call.c");
}

static int by_address(const void *left, const void *right)
{
	const s64 *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

void watch_choose(struct watch *watch, const struct symbols *symbols,
		  const struct server_function *functions, size_t count)
{
	size_t total = 0, nr_named, i, j;

	for (i = 0; i < count; i++) {
		const struct symbol *named = symbols_named(symbols, functions[i].name, &nr_named);

		for (j = 0; j < nr_named; j++) {
			if (!stands_for(&named[j], &functions[i], named, nr_named))
				continue;
			watch->addresses = room_for_one(watch->addresses, total, sizeof(s64));
			watch->addresses[total++] = named[j].address;
		}
	}
	if (total)
		qsort(watch->addresses, total, sizeof(s64), by_address);
	for (i = 0; i < total; i++)
		if (!i || watch->addresses[i] != watch->addresses[watch->count - 1])
			watch->addresses[watch->count++] = watch->addresses[i];
}

static bool was_entered(const struct watch *watch, s64 address)
{
	const s64 *found =
		bsearch(&address, watch->addresses, watch->count, sizeof(address), by_address);

	return found && watch->entered.data[found - watch->addresses];
}

void watch_finish(struct watch *watch, const struct symbols *symbols,
		  struct server_function *functions, size_t count)
{
	bool answered = watch->count && watch->entered.len == watch->count;
	size_t nr_named, i, j;

	for (i = 0; answered && i < count; i++) {
		const struct symbol *named = symbols_named(symbols, functions[i].name, &nr_named);

		for (j = 0; j < nr_named; j++)
			functions[i].ran |= stands_for(&named[j], &functions[i], named, nr_named) &&
					    was_entered(watch, named[j].address);
	}
	free(watch->addresses);
	sm_text_free(&watch->entered);
	*watch = (struct watch){ 0 };
}
