/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Keeps the file of a large plan within what show reads.  A run's record is
 * mostly the machine, the config and its lines, and the matrix needs only its
 * pairs.  So the pairs of many runs go into one record, which has the facts of
 * the first of them, any warning that one of them had, and their number.
 */
#ifndef SPINCTL_C2C_POOL_H
#define SPINCTL_C2C_POOL_H

#include "userctl/c2c/matrix.h"

/* Starts zeroed, but for the first two. */
struct c2c_pool {
	void (*emit)(void *arg, const struct record *record);
	void *arg;
	struct record records[C2C_NR_OPS];
	u64 runs[C2C_NR_OPS];
};

/* Take in the record of a run of @op.  One that failed is emitted as it is. */
void c2c_pool_add(struct c2c_pool *pool, enum sm_op op, const struct record *record);
/* Emit what is left. */
void c2c_pool_flush(struct c2c_pool *pool);

#endif
