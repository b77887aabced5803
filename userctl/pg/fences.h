/* SPDX-License-Identifier: GPL-2.0-only */
/* Compares the atomics and fences of two listings, function by function. */
#ifndef SPINCTL_PG_FENCES_H
#define SPINCTL_PG_FENCES_H

#include "userctl/pg/listing.h"
#include "userctl/pg/ordering.h"

/* One side's lock code.  The files that its listing names are below @dir. */
struct lock_code {
	struct listing listing;
	const char *dir;
};

/*
 * Add a change to @ordering for each function whose own atomics or fences
 * differ, with @arch and @atomics as given.  One that merely calls such a
 * function has not changed, unless that is static and has become weaker.
 */
void fences_compare(const struct lock_code *before, const struct lock_code *after, const char *arch,
		    const char *atomics, struct ordering *ordering);

#endif
