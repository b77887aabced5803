/* SPDX-License-Identifier: GPL-2.0-only */
/* What spinctl knows of the operations before any server is built. */
#ifndef SPINCTL_PG_OPERATIONS_H
#define SPINCTL_PG_OPERATIONS_H

#include "pg/ops/list.h"

struct pg_operation {
	const char *name; /* as --lock takes it */
	const char *id; /* its name in C, and its file's */
	const char *description; /* one operation, as in "pin and unpin one shared buffer" */
	enum pg_operation_kind kind;
};

/* By enum pg_operation_id.  The last, PG_OP_driver, exists only on a side that has a driver. */
extern const struct pg_operation pg_operations[PG_NR_OPERATIONS];

/* The key of a parameter in @cfg that @op cannot obey, or NULL. */
const char *pg_operation_unsuited(const struct pg_operation *op, const struct sm_config *cfg);
/* Set in @given, as given, what a config needs to run @op.  Only lwlock-mixed obeys @shared_pct. */
void pg_operation_config(const struct pg_operation *op, u64 shared_pct, struct sm_config *given);

#endif
