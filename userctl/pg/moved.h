/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds two accesses that a fence kept in order, and keeps in order no longer. */
#ifndef SPINCTL_PG_MOVED_H
#define SPINCTL_PG_MOVED_H

#include "userctl/pg/listing.h"

/* One side's version of a function.  Its instructions' files are below @dir. */
struct version {
	const struct routine *routine;
	const char *dir;
};

/*
 * Returns words to free, as in "the store at lwlock.c:12 before the store at
 * lwlock.c:20", with the lines of @after; or NULL if there are no such accesses.
 * @fence becomes the fence of @before that lay between them.
 */
char *find_lost_order(const struct version *before, const struct version *after,
		      const struct instruction **fence);

#endif
