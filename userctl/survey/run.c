// SPDX-License-Identifier: GPL-2.0-only
/* Carries a survey out: the cost of a line, then the answers, and then more of both. */
#include "userctl/base/clock.h"
#include "userctl/base/progress.h"
#include "userctl/base/signals.h"
#include "userctl/line/plan.h"
#include "userctl/output/words.h"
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

static bool was_made(const struct journal *journal, const struct probe *probe)
{
	size_t i;

	for (i = 0; i < journal->records.count; i++)
		if (plan_is(&journal->records.items[i], PLAN_PROBE, probe->name))
			return true;
	return false;
}

static int run_probe(struct survey *survey, const struct probe *probe)
{
	struct journal *journal = survey->journal;
	double seconds = fmin(probe->time_share * journal->budget_s, probe->most_s);
	char *id;
	size_t i;
	int ret;

	if (interrupted() || journal->saver.failed || was_made(journal, probe))
		return EXIT_OK;
	ret = probe->measure(&survey->session, fmin(seconds, journal_seconds_left(journal)),
			     journal_room_for_runs(journal, probe->file_share),
			     survey->opts.cfg.seed + journal->records.count, &journal->records);
	for (i = journal->saved; i < journal->records.count; i++)
		plan_set(&journal->records.items[i], PLAN_PROBE, "%s", probe->name);
	id = xasprintf("%s-%s", journal->id.s, probe->plan);
	ret = journal_save(journal, id) ?: ret;
	free(id);
	return ret;
}

static void start_comparisons(struct survey *survey)
{
	struct journal *journal = survey->journal;
	struct study *study;
	size_t i;

	for (study = survey->studies; study < survey->studies + survey->nr_studies; study++) {
		for (i = 0; i < study->layout->nr_stages; i++) {
			struct compare_plan plan = study->layout->stages[i].plan;

			plan.owner.command = "experiment";
			plan.owner.id = study->id.s;
			plan.budget_s = journal->budget_s;
			plan.began = journal->began;
			plan.deadline = journal->began + (1 - CLOSING_SHARE) * journal->budget_s;
			study->runs[i] = compare_start(study->session, &plan, &journal->records);
		}
	}
}

static void end_comparisons(struct survey *survey)
{
	struct study *study;
	size_t i;

	for (study = survey->studies; study < survey->studies + survey->nr_studies; study++)
		for (i = 0; i < study->layout->nr_stages; i++)
			compare_end(study->runs[i]);
}

/* One lock's failure need not lose the other parts. */
static int run_task(struct survey *survey, struct task *task, double round_ms)
{
	struct study *study = &survey->studies[task->layout];
	int ret = compare_step(study->runs[task->stage - study->layout->stages], task->series,
			       task->pairs, round_ms, agenda_completes(&survey->agenda, task));

	task->pairs += 2;
	if (ret)
		agenda_drop(&survey->agenda, task->stage);
	return journal_save(survey->journal, NULL) ?: ret;
}

/* With @answers_only, until those have intervals; @reserve of the file is kept for later. */
static int run_tasks(struct survey *survey, bool answers_only, double reserve)
{
	struct journal *journal = survey->journal;
	int ret = EXIT_OK;

	while (!interrupted() && !journal->saver.failed) {
		double seconds = journal_seconds_left(journal) - CLOSING_SHARE * journal->budget_s;
		double rounds = journal_room_for_rounds(journal, reserve);
		struct task *task = agenda_next(&survey->agenda);

		if (!task || seconds <= 0 || rounds < 1)
			break;
		if (answers_only && (task->tier != TIER_ANSWER || task->pairs >= task->least_pairs))
			break;
		ret = run_task(survey, task, agenda_round_ms(&survey->agenda, task, seconds, rounds)) ?:
			      ret;
	}
	return ret;
}

static int run_all(struct survey *survey)
{
	double cpus = experiment_cpus(&survey->session)->count;
	/* A small machine's matrix needs next to nothing of its share. */
	double reserve = fmin(matrix_probe.file_share,
			      cpus * cpus / (double)journal_room_for_runs(survey->journal, 1));
	int ret = run_probe(survey, &sample_probe) ?: run_probe(survey, &line_probe);

	/* The backend has failed, and would again. */
	if (ret && !survey->journal->records.count)
		return ret;
	ret = run_tasks(survey, true, reserve) ?: ret;
	ret = run_probe(survey, &matrix_probe) ?: ret;
	return run_tasks(survey, false, 0) ?: ret;
}

int survey_run(struct survey *survey)
{
	struct journal *journal = survey->journal;
	const char *path = journal->saver.path;
	double left_s = journal_seconds_left(journal);
	struct sm_error err;
	int ret;

	if (journal->saved && left_s < SURVEY_SLACK * journal->budget_s) {
		note("the survey has had its %s; a larger --budget adds to it",
		     show_seconds(journal->budget_s).s);
		return EXIT_OK;
	}
	if (saver_open(&journal->saver, &err))
		return bad_input("%s", err.text);
	note("surveying for %s; Ctrl-C keeps what is finished",
	     show_seconds(journal->saved ? left_s : journal->budget_s).s);
	if (journal_is_plain(journal))
		note("%s.gz would hold five times as many rounds in the same room", path);
	progress_start("survey", left_s);
	start_comparisons(survey);
	ret = run_all(survey);
	end_comparisons(survey);
	progress_stop();
	if (interrupted())
		return failed("interrupted%s", path ? "; add --resume to go on" : "");
	return ret;
}
