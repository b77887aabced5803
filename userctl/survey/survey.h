/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Everything about one machine, within one budget.  Its records are those that
 * c2c, line and experiment would make, tied together by the plan fact "survey".
 */
#ifndef SPINCTL_SURVEY_SURVEY_H
#define SPINCTL_SURVEY_SURVEY_H

#include "userctl/experiment/plan.h"

#define SURVEY_BUDGET_S 600.0
#define SURVEY_LEAST_S 30.0
#define SURVEY_MOST_S 14400.0
/* The weight of the thread counts that an answer is read from, which is the greatest. */
#define ANSWER_WEIGHT 3.0

struct survey_times {
	double spent_s;
	double budget_s; /* of all attempts together */
};

/* A little is always left, since a round that might not fit is not begun. */
static inline bool survey_is_complete(struct survey_times times)
{
	return times.spent_s >= 0.9 * times.budget_s;
}

struct survey {
	struct sm_word id;
	double budget_s;
	double began; /* by now_seconds(), as if there had been no break */

	struct options opts; /* the sessions': the survey saves, and they do not */
	struct session session;
	struct session native; /* beside the module's, for the locks that only user space has */
	bool has_native;
	struct experiment_plan **plans;
	size_t nr_plans;
	struct sm_facts machine; /* the doctor's, until a record takes them over */

	struct records records;
	size_t saved; /* how many of them */
	struct saver saver;
	/* The records of comparisons that this attempt saved. */
	double compared;
	double compared_bytes;
};

/* Those that return an exit code also say what is wrong. */

/* plan.c.  Close it even if opening fails.  Closing returns @ret, or else how saving went. */
int survey_open(struct survey *survey, const struct options *opts);
int survey_close(struct survey *survey, int ret);
void survey_print_plan(const struct survey *survey, enum format format);

/* file.c */

/* For --resume: take the records, the times and the settings from the file of -o. */
int survey_load(struct survey *survey);
/* Once it is planned: refuse to go on with another machine's survey, or on other CPUs. */
int survey_check_resumed(const struct survey *survey);
/* Save the records that were appended since the last call. */
int survey_save(struct survey *survey);
/* How many of the short runs of c2c and line may be made for @share of the file. */
size_t survey_room_for_runs(const struct survey *survey, double share);
/* How many more records of comparisons fit. */
double survey_room_for_records(const struct survey *survey);
struct survey_times survey_times(const struct record *const *records, size_t count);

/* run.c: measure until the budget is spent. */
int survey_run(struct survey *survey);

/* print.c: from the records of one survey, in any format but FORMAT_RECORD. */
void survey_print(const struct record *const *records, size_t count, enum format format);

#endif
