/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The cost of one access, by operation and by the state of its line.  It is
 * computed from records alone, which may hold anything and be of several plans.
 */
#ifndef SPINCTL_LINE_COSTS_H
#define SPINCTL_LINE_COSTS_H

#include "userctl/analysis/stats.h"
#include "userctl/c2c/runs.h"
#include "userctl/machine/relation.h"

/* The ops in the order of a table's rows.  Its columns are in the order of enum sm_state. */
extern const enum sm_op line_ops[SM_NR_OPS];

static inline const char *line_op_name(enum sm_op op)
{
	return sm_params[SM_PARAM_OP].words[op];
}

static inline const char *line_state_name(enum sm_state state)
{
	return sm_params[SM_PARAM_STATE].words[state];
}

struct line_cell {
	struct interval ns; /* the median of its rounds; NaN if it is empty */
	u32 rounds;
	const char *why; /* it is empty; NULL if it is not, or was not asked for */
};

/* The runs during which the two CPUs were one distance apart. */
struct line_mode {
	double transfer_ns; /* one way of a ping-pong, or NaN */
	u32 runs;
	struct line_cell cells[SM_NR_OPS][SM_NR_STATES]; /* by enum sm_op and enum sm_state */
};

/* One pair of CPUs, with one kind of atomics. */
struct line_table {
	int from; /* makes the access */
	int to; /* -1 where there is only one CPU */
	u32 relation;
	const char *atomics; /* "lse" or "llsc" on arm64, otherwise "" */
	struct line_mode *modes; /* the one with the most runs first */
	size_t nr_modes; /* at least 1; more if the host moved the CPUs */
	char *why[SM_NR_OPS][SM_NR_STATES]; /* behind the cells' */
};

struct line_costs {
	struct line_table *tables; /* nearest first; of one pair's, the CPU's best atomics first */
	size_t count; /* 0 if nothing was measured */
	bool hybrid;
	struct c2c_runs runs;
	struct sm_facts warnings; /* whatever could make the figures mislead */
};

/* Prints nothing, and keeps no pointer into the records. */
void line_costs_build(struct line_costs *costs, const struct record *const *records, size_t count);
void line_costs_free(struct line_costs *costs);
/* The table that sums a machine up: its farthest pair's, with the best atomics.  NULL if none. */
const struct line_table *line_farthest(const struct line_costs *costs);

static inline bool line_cell_asked(const struct line_cell *cell)
{
	return cell->rounds || cell->why;
}

#endif
