/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reads an object file's functions and variables, each as a hash that does not
 * depend on where it lies, or on how the compiler numbered its labels.
 */
#ifndef SPINCTL_PG_OBJECT_H
#define SPINCTL_PG_OBJECT_H

#include "core/env.h"

struct definition {
	char *name; /* up to its first dot, so a clone has its function's */
	const char *file;
	u64 hash;
	bool is_data;
	u64 key; /* what those who use it call it */
	u64 *uses; /* the keys of the symbols that it refers to */
	size_t nr_uses;
};

/* Starts zeroed. */
struct definitions {
	struct definition *all;
	size_t count;
};

/*
 * Add what the object at @path defines, as from @file, which is not copied.
 * Returns 0, -ENOEXEC if -flto has left it without machine code, or another
 * -errno.  What is no 64-bit ELF object is one definition, of all its bytes.
 */
int object_read(const char *path, const char *file, struct definitions *definitions);
void definitions_free(struct definitions *definitions);

#endif
