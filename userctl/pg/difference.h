/* SPDX-License-Identifier: GPL-2.0-only */
/* The functions and the data whose machine code differs between two builds. */
#ifndef SPINCTL_PG_DIFFERENCE_H
#define SPINCTL_PG_DIFFERENCE_H

#include "userctl/pg/side.h"

enum change_kind {
	CHANGE_EDITED,
	CHANGE_ADDED, /* the first side does not have it */
	CHANGE_REMOVED, /* only the first side has it */
};

/*
 * A function stands for its clones too, as in f.cold and f.part.0: a symbol's
 * name up to its first dot is the function's.  It has changed if its
 * instructions have, or a string, a number or a table of its own that it uses.
 */
struct change {
	char *name;
	char *file; /* as in src/backend/storage/lmgr/lwlock.c */
	enum change_kind kind;
	bool is_data; /* a variable's initial value or size, or a constant table */
};

struct difference {
	/* Functions first, then data; each by file and name. */
	struct change *changes;
	size_t count;
	size_t functions; /* how many of them are functions */
	/* The code of spinlocks, LWLocks or atomics differs, on the sides' own architecture. */
	bool lock_code;
};

/*
 * Compare @side's server with @first's.  Both have reached SIDE_SERVER.  @more
 * names further folders of objects inside each side's folder; it ends
 * with NULL, or is NULL.  A function that uses changed data counts as changed.
 * Says what is wrong, and returns an exit code.  Free it either way.
 */
int difference_find(const struct side *first, const struct side *side, const char *const *more,
		    struct difference *difference);
/* The same for the objects in @folders alone, which ends with NULL. */
int difference_in(const struct side *first, const struct side *side, const char *const *folders,
		  struct difference *difference);
void difference_free(struct difference *difference);

#endif
