/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads what "objdump -drlt" prints for arm64, POWER or RISC-V, keeping what bears on ordering. */
#ifndef SPINCTL_PG_LISTING_H
#define SPINCTL_PG_LISTING_H

#include "core/env.h"

/* What an instruction keeps in order. */
enum order {
	/* A fence: earlier accesses of the first kind, before later ones of the second. */
	LOAD_LOAD = 1 << 0,
	LOAD_STORE = 1 << 1,
	STORE_LOAD = 1 << 2,
	STORE_STORE = 1 << 3,
	FULL_FENCE = LOAD_LOAD | LOAD_STORE | STORE_LOAD | STORE_STORE,
	/* An access: earlier loads or stores before it, and it before later ones. */
	AFTER_LOADS = 1 << 4,
	AFTER_STORES = 1 << 5,
	RELEASE = AFTER_LOADS | AFTER_STORES,
	BEFORE_LOADS = 1 << 6,
	BEFORE_STORES = 1 << 7,
	ACQUIRE = BEFORE_LOADS | BEFORE_STORES,
};

enum instruction_kind {
	INSN_OTHER,
	INSN_LOAD,
	INSN_STORE,
	INSN_ATOMIC, /* reads and writes; a whole LL/SC sequence is one, with its own fences */
	INSN_FENCE,
	INSN_CALL,
	INSN_BRANCH, /* to its target, or on */
	INSN_JUMP,
	INSN_RETURN,
	INSN_RETURN_IF,
	/* Only while a function is read. */
	INSN_LOAD_LINKED,
	INSN_STORE_CONDITIONAL,
};

struct instruction {
	enum instruction_kind kind;
	unsigned int order;
	unsigned int fenced; /* what an atomic's own fences do for other accesses */
	char *text; /* its mnemonics, as in "ldxr; stlxr; dmb ish"; for a call, the function */
	const char *operation; /* of an atomic that is one instruction, as in "add"; or NULL */
	const char *file; /* where it is in the source, or NULL */
	unsigned int line;
	u64 address;
	u64 target; /* an index */
};

struct routine {
	char *name;
	const char *object;
	bool is_static;
	struct instruction *code;
	size_t count;
};

/* Starts zeroed. */
struct listing {
	struct routine *routines;
	size_t count;
	char **strings; /* that the others point to */
	size_t nr_strings;
};

/* @arch is arm64, ppc64le or riscv64. */
void listing_read(struct listing *listing, const char *arch, FILE *in);
void listing_free(struct listing *listing);

/* The function that @name means in @object: its own, or else another's.  NULL if there is none. */
const struct routine *listing_find(const struct listing *listing, const char *object,
				   const char *name);

/* The next instruction from @at by @step, 1 or -1, that is no arithmetic and no branch; or NULL. */
struct instruction *routine_neighbour(const struct routine *routine, size_t at, int step);

/* What a fence of @order does for the access just after it, and for the one just before it. */
unsigned int fence_releases(unsigned int order);
unsigned int fence_acquires(unsigned int order);

#endif
