// SPDX-License-Identifier: GPL-2.0-only
/* Fits every experiment to the machine, and finds out how far an earlier attempt got. */
#include "userctl/doctor/doctor.h"
#include "userctl/experiment/catalog.h"
#include "userctl/output/words.h"
#include "userctl/survey/survey.h"

/* Of the budget; the rest is for c2c and line. */
#define COMPARING_SHARE 0.85

static int add_study(struct survey *survey, const struct experiment *experiment)
{
	const struct sm_impl *native = experiment_native_lock(experiment);
	struct session *session = &survey->session;
	struct sm_facts skipped = { 0 };
	struct study *study;
	int ret;

	if (native && survey->opts.backend == BACKEND_AUTO &&
	    session->backend == SM_BACKEND_KERNEL) {
		ret = survey->has_native ? EXIT_OK :
					   session_open(&survey->native, &survey->opts, &native, 1);
		if (ret)
			return ret;
		survey->has_native = true;
		session = &survey->native;
	}
	survey->studies = room_for_one(survey->studies, survey->nr_studies, sizeof(*study));
	study = &survey->studies[survey->nr_studies];
	*study = (struct study){ layout_make(session, experiment, false), session, .id = { "" } };
	snprintf(study->id.s, sizeof(study->id.s), "%.24s-%.20s", survey->journal->id.s,
		 experiment->name);
	agenda_add(&survey->agenda, study->layout, survey->nr_studies++);
	if (!study->layout->nr_stages) {
		layout_say_why_not(study->layout, &skipped);
		journal_skip(survey->journal, experiment, sm_facts_get(&skipped, experiment->name));
		sm_facts_free(&skipped);
	}
	return EXIT_OK;
}

static const char *backends(const struct survey *survey)
{
	return survey->has_native ? "both" : sm_backend_name(survey->session.backend);
}

/* False if @record is a round that this machine would not make. */
static bool take_progress(struct survey *survey, const struct record *record)
{
	u64 pair = plan_number(record, PLAN_PAIR);
	struct task *task;

	if (strcmp(plan_kind(record), "compare") != 0)
		return true;
	for_each_task(task, &survey->agenda) {
		if (!plan_is(record, PLAN_ID, survey->studies[task->layout].id.s) ||
		    !plan_is(record, PLAN_PART, task->stage->part->name) ||
		    plan_number(record, PLAN_SERIES) != task->series)
			continue;
		/* A step that was cut short is not made again, so no pair spans the break. */
		if (pair < COMPARE_MAX_ROUNDS)
			task->pairs = sm_max(task->pairs, pair + 2 - pair % 2);
		if (record_failed(record))
			agenda_drop(&survey->agenda, task->stage);
		return record_number(record, SM_CONFIG, "threads") == task_threads(task);
	}
	return false;
}

static int check_resumed(struct survey *survey, const char *path)
{
	static const char *const keys[] = { "arch", "cpu", "cpus", "version" };
	const struct journal *journal = survey->journal;
	const struct record *first = journal->records.items;
	size_t i;

	if (!plan_is(first, PLAN_SURVEY_BACKEND, backends(survey)))
		return bad_input("--resume: the survey in %s needs the module, which is not loaded",
				 path);
	for (i = 0; i < ARRAY_SIZE(keys); i++) {
		const char *then = sm_fact(&first->res, SM_MACHINE, keys[i]);
		const char *now = fact_text(&journal->machine, keys[i]);

		if (strcmp(then, now) != 0)
			return bad_input("--resume: %s was measured with %s=%s; allowed here: %s",
					 path, keys[i], sm_excerpt(then).s, now);
	}
	for (i = 0; i < journal->records.count; i++)
		if (!take_progress(survey, &journal->records.items[i]))
			return bad_input(
				"--resume: %s was measured on other CPUs than are usable now",
				path);
	return EXIT_OK;
}

/* What --resume needs. */
static void describe(struct survey *survey)
{
	struct sm_text settings = { 0 };

	sm_config_format(&survey->opts.cfg, survey->opts.cfg.given, &settings);
	plan_set(&survey->journal->plan, PLAN_SURVEY_BASE, "%s", sm_text_str(&settings));
	plan_set(&survey->journal->plan, PLAN_SURVEY_BACKEND, "%s", backends(survey));
	sm_text_free(&settings);
}

int survey_open(struct survey *survey, const struct options *opts, struct journal *journal)
{
	const struct experiment *experiment;
	int ret;

	*survey = (struct survey){ .journal = journal, .opts = *opts };
	survey->opts.output = NULL;
	ret = session_open(&survey->session, &survey->opts, NULL, 0) ?:
		      experiment_check_flags(&survey->session);
	for_each_experiment(experiment)
		ret = ret ?: add_study(survey, experiment);
	ret = ret ?: add_study(survey, &scaling_experiment);
	if (ret)
		return ret;
	agenda_fit(&survey->agenda, COMPARING_SHARE * journal->budget_s);
	describe(survey);
	if (!flag_value(opts, "dry-run") || journal->saved)
		doctor_examine(survey->session.topo, &journal->machine);
	return journal->saved ? check_resumed(survey, opts->output) : EXIT_OK;
}

void survey_close(struct survey *survey)
{
	while (survey->nr_studies)
		layout_free(survey->studies[--survey->nr_studies].layout);
	free(survey->studies);
	agenda_free(&survey->agenda);
	if (survey->has_native)
		session_close(&survey->native, EXIT_OK);
	session_close(&survey->session, EXIT_OK);
}

static void add_stage_row(struct table *table, const struct study *study, const struct stage *stage)
{
	table_end_row(table);
	table_cell(table, "%s/%s", study->layout->experiment->name, stage->part->name);
	table_cell(table, "%zu", stage->plan.nr_variants);
	table_cell(table, "%llu", stage->threads[0]);
	table_cell(table, "%llu", stage->threads[stage->plan.nr_threads - 1]);
	table_cell(table, "%zu", stage->plan.nr_threads);
}

static void print_plan_json(const struct survey *survey)
{
	json_t *object = json_object(), *tasks = json_array();
	const struct task *task;

	for_each_task(task, &survey->agenda) {
		const struct study *study = &survey->studies[task->layout];
		json_t *entry = json_object();

		json_put(entry, "experiment", json_text(study->layout->experiment->name));
		json_put(entry, "part", json_text(task->stage->part->name));
		json_put(entry, "backend", json_text(sm_backend_name(study->session->backend)));
		json_put_count(entry, "threads", task_threads(task));
		json_put_count(entry, "tier", task->tier);
		json_push(tasks, entry);
	}
	json_put(object, "command", json_text("survey"));
	json_put_count(object, "cpus", experiment_cpus(&survey->session)->count);
	json_put(object, "budget_s", json_measure(survey->journal->budget_s));
	json_put(object, "answers_s", json_measure(agenda_seconds(&survey->agenda, TIER_ANSWER)));
	json_put(object, "intervals_s", json_measure(agenda_seconds(&survey->agenda, TIER_DETAIL)));
	json_put(object, "tasks", tasks);
	json_print(object);
}

void survey_print_plan(const struct survey *survey, enum format format)
{
	double budget_s = survey->journal->budget_s;
	double all_s = agenda_seconds(&survey->agenda, TIER_DETAIL);
	u32 cpus = experiment_cpus(&survey->session)->count;
	struct table table = { 0 };
	const struct study *study;
	size_t i;

	if (format == FORMAT_JSON) {
		print_plan_json(survey);
		return;
	}
	paragraph(
		format, stdout,
		"A survey of %u CPU%s, which ends after %s. After the cost of a cache line, the answers need at least %s, and an interval for everything below %s. %s",
		cpus, plural_s(cpus), show_seconds(budget_s).s,
		show_seconds(agenda_seconds(&survey->agenda, TIER_ANSWER)).s, show_seconds(all_s).s,
		all_s < COMPARING_SHARE * budget_s ? "The time left narrows the intervals." :
						     "So the least telling will be left out.");
	print_gap(format, stdout);
	heading_cells(&table, (const char *const[]){ "comparison", "variants", "threads from", "to",
						     "steps", NULL });
	for (study = survey->studies; study < survey->studies + survey->nr_studies; study++)
		for (i = 0; i < study->layout->nr_stages; i++)
			add_stage_row(&table, study, &study->layout->stages[i]);
	table_print(&table, format == FORMAT_RECORD ? FORMAT_TABLE : format, 1, stdout);
}
