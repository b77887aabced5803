/* SPDX-License-Identifier: GPL-2.0-only */
/* What is kept of many short runs beside their figures, once their records are gone. */
#ifndef SPINCTL_C2C_RUNS_H
#define SPINCTL_C2C_RUNS_H

#include "userctl/output/json.h"

/* The run fact of a record that stands for several runs: how many. */
#define C2C_POOLED_RUNS "pooled_runs"

/* Starts zeroed. */
struct c2c_runs {
	struct record first; /* its machine, config and plan */
	bool node_given; /* the lines were put on one node, not each on its first CPU's */
	bool pooled; /* so it is unknown how many runs had a warning */
	size_t count;
	size_t failed; /* and so left out */
	struct sm_facts warnings; /* the first of each code */
	size_t warned[SM_MAX_FACTS]; /* how many runs had each of them */
};

/* Drop from a fresh record what thousands of its kind could not afford to keep. */
void c2c_trim_record(struct record *record);

void c2c_copy_facts(struct record *to, const struct record *from, enum sm_group group);
/* Make @to a record with only the machine, the config and the plan of @from. */
void c2c_copy_setting(struct record *to, const struct record *from);

/* Count @record, and if its figures are @used, its warnings. */
void c2c_runs_add(struct c2c_runs *runs, const struct record *record, bool used);
void c2c_runs_free(struct c2c_runs *runs);
/* Add a sentence on the failures, and one for each warning that at least @least runs had. */
void c2c_runs_warn(const struct c2c_runs *runs, size_t least, struct sm_facts *warnings);
/* json_plan(), with what the runs' configs have in common. */
json_t *c2c_runs_json(const struct c2c_runs *runs, const char *command,
		      const struct sm_facts *warnings);

#endif
