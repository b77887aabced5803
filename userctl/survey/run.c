// SPDX-License-Identifier: GPL-2.0-only
/* Carries a survey out: the cost of a line, then the answers, and then more of both. */
#include "userctl/base/clock.h"
#include "userctl/base/progress.h"
#include "userctl/base/signals.h"
#include "userctl/line/plan.h"
#include "userctl/survey/survey.h"

/* Left for the summary. */
#define CLOSING_SHARE 0.01

/* Short runs on pairs of CPUs, with their shares of the budget and of the file. */
struct probe {
	const char *name;
	int (*measure)(struct session *session, double seconds, size_t most_runs, u64 seed,
		       struct records *out);
	const char *plan; /* those of one name are analysed together */
	double time_share;
	double most_s;
	double file_share;
};

static const struct probe sample_probe = { "sample", c2c_within, "c2c", 0.02, 2, 0.03 };
static const struct probe line_probe = { "line", line_within, "line", 0.06, 15, 0.14 };
static const struct probe matrix_probe = { "matrix", c2c_within, "c2c", 0.07, 600, 0.25 };

static double deadline(const struct survey *survey)
{
	return survey->began + (1 - CLOSING_SHARE) * survey->budget_s;
}

static int run_probe(struct survey *survey, const struct probe *probe)
{
	double seconds = fmin(probe->time_share * survey->budget_s, probe->most_s);
	struct records *records = &survey->records;
	size_t i;
	int ret;

	if (interrupted() || survey->saver.failed)
		return EXIT_OK;
	for (i = 0; i < records->count; i++)
		if (plan_is(&records->items[i], PLAN_PROBE, probe->name))
			return EXIT_OK;
	ret = probe->measure(&survey->session, fmin(seconds, deadline(survey) - now_seconds()),
			     survey_room_for_runs(survey, probe->file_share),
			     survey->opts.cfg.seed + records->count, records);
	for (i = survey->saved; i < records->count; i++) {
		plan_set(&records->items[i], PLAN_PROBE, "%s", probe->name);
		plan_set(&records->items[i], PLAN_ID, "%s-%s", survey->id.s, probe->plan);
	}
	return survey_save(survey) ?: ret;
}

/* With @answers_only, until those have intervals.  One lock's failure loses only its own part. */
static int run_comparisons(struct survey *survey, struct comparison *const *runs, size_t count,
			   bool answers_only)
{
	struct compare_limits limits = { .deadline = deadline(survey) };
	bool done = false;
	int ret = EXIT_OK;

	while (!done && !interrupted() && !survey->saver.failed &&
	       !(answers_only && compare_has_intervals(runs, count, ANSWER_WEIGHT))) {
		limits.records = survey_room_for_records(survey);
		if (limits.records < 1)
			break;
		ret = compare_next(runs, count, &limits, &done) ?: ret;
		ret = survey_save(survey) ?: ret;
	}
	return ret;
}

static int run_all(struct survey *survey)
{
	int ret = run_probe(survey, &sample_probe) ?: run_probe(survey, &line_probe);
	struct comparison **runs;
	size_t count = 0, i, j;

	/* The backend has failed, and would again. */
	if (ret && !survey->records.count)
		return ret;
	runs = xcalloc(survey->nr_plans * EXPERIMENT_MAX_PARTS, sizeof(*runs));
	for (i = 0; i < survey->nr_plans; i++)
		for (j = 0; j < survey->plans[i]->nr_parts; j++)
			runs[count++] = compare_start(survey->plans[i]->session,
						      &survey->plans[i]->parts[j]->compare,
						      &survey->records);
	ret = run_comparisons(survey, runs, count, true) ?: ret;
	ret = run_probe(survey, &matrix_probe) ?: ret;
	ret = run_comparisons(survey, runs, count, false) ?: ret;
	while (count)
		compare_end(runs[--count]);
	free(runs);
	return ret;
}

int survey_run(struct survey *survey)
{
	struct survey_times times = { now_seconds() - survey->began, survey->budget_s };
	double left_s = times.budget_s - (survey->saved ? times.spent_s : 0);
	struct sm_error err;
	int ret;

	if (survey->saved && survey_is_complete(times)) {
		note("the survey has had its %s; a larger --budget adds to it",
		     show_seconds(survey->budget_s).s);
		return EXIT_OK;
	}
	if (saver_open(&survey->saver, &err))
		return bad_input("%s", err.text);
	note("surveying for %s; Ctrl-C keeps what is finished", show_seconds(left_s).s);
	progress_start("survey", left_s);
	ret = run_all(survey);
	progress_stop();
	if (interrupted())
		return failed("interrupted%s", survey->saver.path ? "; add --resume to go on" : "");
	return ret;
}
