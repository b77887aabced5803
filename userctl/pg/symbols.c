// SPDX-License-Identifier: GPL-2.0-only
/* Reads a server's functions with nm. */
#include "pg/server/protocol.h"
#include "userctl/base/child.h"
#include "userctl/base/memory.h"
#include "userctl/pg/symbols.h"

/* "NAME TYPE ADDRESS SIZE".  A file's name comes before its static symbols. */
static void take_line(struct symbols *symbols, char *line, const char **file)
{
	char *name = strsep(&line, " "), *type = strsep(&line, " "), *dot = strchr(name, '.');
	struct symbol symbol = { .name = name, .clone = dot };

	if (!line)
		return;
	if (*type == 'a')
		*file = dot && !strcmp(strrchr(name, '.'), ".c") ? name : NULL;
	if (!*type || !strchr("tTW", *type))
		return;
	symbol.file = *type == 't' ? *file : NULL;
	symbol.address = (s64)strtoull(line, &line, 16);
	symbol.bytes = strtoull(line, NULL, 16);
	if (!symbol.bytes)
		return;
	if (dot)
		*dot = '\0';
	symbols->items = room_for_one(symbols->items, symbols->count, sizeof(symbol));
	symbols->items[symbols->count++] = symbol;
}

static int by_name(const void *a, const void *b)
{
	return strcmp(((const struct symbol *)a)->name, ((const struct symbol *)b)->name);
}

bool symbols_read(struct symbols *symbols, const char *program)
{
	const struct program nm = { .argv = ARGV("nm", "-a", "-p", "-P", program) };
	struct sm_text errors = { 0 };
	const char *file = NULL;
	s64 origin = 0;
	char *rest;
	size_t i;
	int ret;

	*symbols = (struct symbols){ 0 };
	ret = child_run(&nm, NULL, &symbols->text, &errors);
	sm_text_free(&errors);
	for (rest = symbols->text.data; rest;)
		take_line(symbols, strsep(&rest, "\n"), &file);
	for (i = 0; i < symbols->count; i++)
		if (!symbols->items[i].clone && !strcmp(symbols->items[i].name, SM_PG_ORIGIN))
			origin = symbols->items[i].address;
	for (i = 0; i < symbols->count; i++)
		symbols->items[i].address -= origin;
	if (symbols->count)
		qsort(symbols->items, symbols->count, sizeof(*symbols->items), by_name);
	return !ret && origin;
}

void symbols_free(struct symbols *symbols)
{
	free(symbols->items);
	sm_text_free(&symbols->text);
}

const struct symbol *symbols_named(const struct symbols *symbols, const char *name, size_t *count)
{
	const struct symbol key = { .name = name }, *end = symbols->items + symbols->count;
	const struct symbol *first =
		bsearch(&key, symbols->items, symbols->count, sizeof(key), by_name);

	while (first && first > symbols->items && !by_name(first - 1, &key))
		first--;
	for (*count = 0; first && first + *count < end && !by_name(first + *count, &key); ++*count)
		;
	return first;
}

const struct symbol *symbols_at(const struct symbols *symbols, s64 address)
{
	size_t i;

	for (i = 0; i < symbols->count; i++)
		if ((u64)(address - symbols->items[i].address) < symbols->items[i].bytes)
			return &symbols->items[i];
	return NULL;
}
