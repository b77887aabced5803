/* SPDX-License-Identifier: GPL-2.0-only */
/* Experiments' outcomes, for people and for programs.  A format is a table's or Markdown. */
#ifndef SPINCTL_EXPERIMENT_PRINT_H
#define SPINCTL_EXPERIMENT_PRINT_H

#include "userctl/experiment/answer.h"

#define ONE_CPU_WARNING \
	"On one CPU no cache line ever moves, so none of this is about contention between cores."
#define MOVED_WARNING \
	"The host of this virtual machine moved its CPUs while we measured. Results are given for each distance that lasted long enough."
#define UNDECIDED_ADVICE "A larger --budget may decide %zu more of the %zu ratios."

/* page.c */
void outcome_print(const struct outcome *outcome, enum format format);
/* Of @level 1 or 2. */
void print_title(const char *title, int level, enum format format);
/* As compare_answer(), and NULL too where the timings mean nothing. */
char *part_verdict(const struct part_result *result, const struct compare_row *row);

/* export.c */
json_t *outcome_json(const struct outcome *outcome);
/* Add its rows to @table.  Every experiment has the same columns, so one table serves several. */
void outcome_csv(const struct outcome *outcome, struct table *table);

/* summary.c: several experiments of one machine, as their answers and what to distrust. */

/* A row for each subject, and a column for each distance; or an empty table. */
struct table answer_table(const struct answer *answer);

/* Starts zeroed.  Of the ratios that were added, how many... */
struct tally {
	size_t ratios;
	size_t contended; /* have a distance */
	size_t moved; /* have several */
	size_t undecided; /* have no verdict, where more time could give one */
	size_t noisy; /* kept their disturbed pairs */
	size_t sleepless; /* spun where PostgreSQL sleeps */
};

void tally_add(struct tally *tally, const struct outcome *outcome);

struct summary_entry {
	const struct experiment *experiment;
	char *answer;
	struct table table; /* that goes with it */
	u64 threads; /* 0 without an answer */
	bool native; /* though the machine's line names the module */
};

/* Starts zeroed, and keeps no pointer into the records. */
struct summary {
	struct summary_entry *entries;
	size_t count;
	struct tally tally;
	struct sm_facts doubts; /* sentences by a short code, the gravest first */
	struct sm_facts findings; /* the same, of the machine */
	char *machine;
	bool in_kernel;
};

/* Take the machine and the doctor's findings from @record, unless it has them already. */
void summary_describe(struct summary *summary, const struct record *record);
void summary_add(struct summary *summary, const struct outcome *outcome);
/* For an experiment without records: @why it cannot run, or "" if it was not reached. */
void summary_skip(struct summary *summary, const struct experiment *experiment, const char *why);
/* After the last of those: complete the doubts. */
void summary_finish(struct summary *summary);
/* The answers, and the doubts.  It uses up their tables. */
void summary_print(struct summary *summary, enum format format);
void summary_free(struct summary *summary);

#endif
