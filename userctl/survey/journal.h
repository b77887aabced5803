/* SPDX-License-Identifier: GPL-2.0-only */
/* A survey's records: what they say of it, how much room they have, and how it is resumed. */
#ifndef SPINCTL_SURVEY_JOURNAL_H
#define SPINCTL_SURVEY_JOURNAL_H

#include "userctl/experiment/experiment.h"

#define SURVEY_BUDGET_S 600.0
#define SURVEY_LEAST_S 30.0
#define SURVEY_MOST_S 14400.0
/* With less than this part of its budget left, it is complete. */
#define SURVEY_SLACK 0.1

/* Starts zeroed. */
struct journal {
	struct sm_word id;
	double budget_s; /* of all attempts together */
	double began; /* by now_seconds(), as if there had been no break */
	struct records records;
	size_t saved; /* how many of them */
	struct saver saver;

	/* For the next record, which takes them over. */
	struct sm_facts machine;
	struct record plan;

	/* What the rounds of comparisons have taken of the file. */
	double rounds;
	double round_bytes;
};

/* These three say what is wrong, and return an exit code. */

/* With --resume, load the survey from the file of -o, and give @opts its settings. */
int journal_open(struct journal *journal, struct options *opts);
/* Save the records that were appended since the last call.  @id, unless NULL, becomes their plan's. */
int journal_save(struct journal *journal, const char *id);
/* Returns @ret, or if that is EXIT_OK, how saving went. */
int journal_close(struct journal *journal, int ret);

void journal_skip(struct journal *journal, const struct experiment *experiment, const char *why);
bool journal_is_plain(const struct journal *journal);
double journal_seconds_left(const struct journal *journal);
/* How many of the short runs of c2c and line fit into @share of the file. */
size_t journal_room_for_runs(const struct journal *journal, double share);
/* How many more rounds of comparisons fit, if @reserve of the file is left for other runs. */
double journal_room_for_rounds(const struct journal *journal, double reserve);

/* What saved records say. */

/* The time that was spent, and the latest budget. */
void journal_times(const struct record *const *records, size_t count, double *spent_s,
		   double *budget_s);
/* Why @experiment was not run, or "". */
const char *journal_skipped(const struct record *record, const struct experiment *experiment);

#endif
