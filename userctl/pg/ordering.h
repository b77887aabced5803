/* SPDX-License-Identifier: GPL-2.0-only */
/* What a side does to memory ordering on arm64, POWER and RISC-V, read from cross-compiled code. */
#ifndef SPINCTL_PG_ORDERING_H
#define SPINCTL_PG_ORDERING_H

#include <jansson.h>

#include "userctl/pg/side.h"

#define ORDERING_ARCHS 3

enum arch_status {
	ARCH_NOT_NEEDED, /* no lock code's source differs, so nothing was compiled */
	ARCH_NOT_ASKED,
	ARCH_NO_COMPILER,
	ARCH_NOT_EXAMINED, /* the first side cannot be compiled for it either */
	ARCH_BROKEN, /* the first side compiles for it, and this one does not */
	ARCH_SAME,
	ARCH_CHANGED, /* the lock code's instructions differ, if not its atomics and fences */
};

struct ordering_arch {
	const char *name; /* arm64, ppc64le or riscv64 */
	const char *package; /* Debian's, of its compiler */
	enum arch_status status;
	char *error; /* the first error, if it is broken or was not examined */
};

/* One function's atomics and fences on one architecture. */
struct ordering_change {
	const char *arch;
	const char *atomics; /* "LL/SC" or "LSE" if it holds for only one of them, or NULL */
	char *function;
	char *before; /* the instructions that it lost, or "" */
	char *after; /* and those that it gained */
	char *moved; /* if a fence has moved: the two accesses that it kept in order; or NULL */
	char *fence; /* and that fence */
	bool weaker;
};

struct ordering {
	const char *label; /* the side's */
	struct ordering_arch archs[ORDERING_ARCHS];
	struct ordering_change *changes;
	size_t count;
	size_t files_left_out; /* changed files with atomics, beyond those that were compiled */
	bool weaker; /* any of the changes is */
	/* Lock code differs on another architecture, or its source does and that is not known. */
	bool lock_code;
};

/*
 * Compare @side with @first.  Both have reached SIDE_HEADERS.  It takes no time
 * unless the source or the flags of lock code differ, or @native_differs: see
 * difference.lock_code.  $SPINMOD_ORDERING may name the architectures to examine.
 * Says what is wrong, and returns an exit code; a side
 * that does not compile elsewhere is a result.  Free it either way.
 */
int ordering_find(const struct side *first, const struct side *side, bool native_differs,
		  struct ordering *ordering);
void ordering_free(struct ordering *ordering);
/* Whether the same befell two functions. */
static inline bool ordering_alike(const struct ordering_change *a, const struct ordering_change *b)
{
	return a->arch == b->arch && a->weaker == b->weaker && !strcmp(a->before, b->before) &&
	       !strcmp(a->after, b->after) && !strcmp(a->moved ?: "", b->moved ?: "");
}

/* Append the names of the architectures with @status: "arm64 and riscv64".  Returns how many. */
size_t ordering_name_archs(const struct ordering *ordering, enum arch_status status,
			   struct sm_text *names);

/*
 * Append paragraphs, each one line: what became weaker or does not compile, what
 * else changed, and what was not examined.  Without @details it is a few lines.
 * It appends nothing if no lock code's source differs.
 */
void ordering_describe(const struct ordering *ordering, bool details, struct sm_text *text);
/* Append to the arrays "ordering" and "architectures" of @check, which it makes if need be. */
void ordering_json(const struct ordering *ordering, json_t *check);

#endif
