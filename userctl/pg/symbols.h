/* SPDX-License-Identifier: GPL-2.0-only */
/* The functions of a linked server, by their distance from SM_PG_ORIGIN. */
#ifndef SPINCTL_PG_SYMBOLS_H
#define SPINCTL_PG_SYMBOLS_H

#include "core/base/text.h"

struct symbol {
	const char *name; /* up to its first dot, so that a clone has its function's */
	const char *file; /* of a static function, if that is known; else NULL */
	s64 address;
	u64 bytes;
	bool clone;
};

struct symbols {
	struct symbol *items; /* by name */
	size_t count;
	struct sm_text text; /* that they point into */
};

/* False if nm cannot read @program.  Free them either way. */
bool symbols_read(struct symbols *symbols, const char *program);
void symbols_free(struct symbols *symbols);
/* The first of the @count that are called @name. */
const struct symbol *symbols_named(const struct symbols *symbols, const char *name, size_t *count);
/* The function that holds @address, or NULL. */
const struct symbol *symbols_at(const struct symbols *symbols, s64 address);

#endif
