// SPDX-License-Identifier: GPL-2.0-only
/* Fits every experiment to the machine, and weighs their thread counts by how telling they are. */
#include "userctl/base/clock.h"
#include "userctl/doctor/doctor.h"
#include "userctl/survey/survey.h"

/* Of the budget; the rest is for c2c and line. */
#define COMPARING_SHARE 0.85

enum priority {
	PRIORITY_ANSWER, /* an answer is read from it */
	PRIORITY_OUTLINE, /* every other point of a curve that an answer describes */
	PRIORITY_CURVE, /* the points between those */
	PRIORITY_DETAIL,
};

static const double weights[] = { ANSWER_WEIGHT, 1.5, 1.25, 1 };

static enum priority priority_of(const struct part_plan *plan, size_t series, u64 cpus)
{
	size_t full = plan->compare.nr_threads - 1;

	while (full && plan->threads[full] > sm_max(cpus, 2))
		full--;
	if (plan->part->need == NEED_NOTHING)
		return PRIORITY_DETAIL;
	if (series == full)
		return plan->part->place == PLACE_DEFAULT ? PRIORITY_ANSWER : PRIORITY_OUTLINE;
	if (plan->part->need == NEED_FULL_LOAD)
		return PRIORITY_DETAIL;
	return series % 2 && series < full ? PRIORITY_CURVE : PRIORITY_OUTLINE;
}

static int add_experiment(struct survey *survey, const struct experiment *experiment)
{
	const struct sm_impl *native = experiment_native_lock(experiment);
	struct session *session = &survey->session;
	struct experiment_plan *whole;
	size_t i, series;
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
	whole = experiment_plan(session, experiment, EXTENT_SURVEY);
	snprintf(whole->id.s, sizeof(whole->id.s), "%.24s-%.20s", survey->id.s, experiment->name);
	for (i = 0; i < whole->nr_parts; i++) {
		struct part_plan *plan = whole->parts[i];

		for (series = 0; series < plan->compare.nr_threads; series++)
			plan->weights[series] = weights[priority_of(plan, series, whole->cpus)];
		plan->compare.weights = plan->weights;
		plan->compare.budget_s = survey->budget_s;
		plan->compare.began = survey->began;
	}
	survey->plans = room_for_one(survey->plans, survey->nr_plans, sizeof(*survey->plans));
	survey->plans[survey->nr_plans++] = whole;
	return EXIT_OK;
}

int survey_open(struct survey *survey, const struct options *opts)
{
	const struct experiment *experiment;
	int ret;

	*survey = (struct survey){ plan_new_id(), SURVEY_BUDGET_S, now_seconds(), .opts = *opts };
	survey->opts.output = NULL;
	saver_init(&survey->saver, opts->output);
	ret = flag_value(opts, "resume") ? survey_load(survey) : EXIT_OK;
	ret = ret ?: flag_number(opts, "budget", SURVEY_LEAST_S, SURVEY_MOST_S, &survey->budget_s);
	ret = ret ?: session_open(&survey->session, &survey->opts, NULL, 0);
	ret = ret ?: experiment_check_flags(&survey->session);
	for_each_surveyed(experiment)
		ret = ret ?: add_experiment(survey, experiment);
	if (ret)
		return ret;
	if (!flag_value(opts, "dry-run") || survey->saved)
		doctor_examine(survey->session.topo, &survey->machine);
	return survey->saved ? survey_check_resumed(survey) : EXIT_OK;
}

int survey_close(struct survey *survey, int ret)
{
	int saved = saver_close(&survey->saver);

	while (survey->nr_plans)
		experiment_plan_free(survey->plans[--survey->nr_plans]);
	free(survey->plans);
	if (survey->has_native)
		session_close(&survey->native, EXIT_OK);
	if (survey->session.opts)
		session_close(&survey->session, EXIT_OK);
	records_free(&survey->records);
	sm_facts_free(&survey->machine);
	return ret ? ret : saved;
}

/* What --dry-run prints. */
struct preview {
	struct table table;
	json_t *tasks;
	double answers_s;
	double intervals_s;
};

static void preview_part(struct preview *preview, const struct experiment_plan *whole,
			 const struct part_plan *plan)
{
	const struct sm_cpu_list *cpus = &plan->base.cpus;
	size_t count = plan->compare.nr_threads, series;
	struct table *table = &preview->table;

	preview->answers_s += compare_least_seconds(&plan->compare, whole->cpus, ANSWER_WEIGHT);
	preview->intervals_s += compare_least_seconds(&plan->compare, whole->cpus, 0);
	table_end_row(table);
	table_cell(table, "%s/%s", whole->experiment->name, plan->name.s);
	table_cell(table, "%zu", plan->compare.nr_variants);
	if (plan->cores)
		table_cell(table, "2, on CPUs %u and %u", cpus->cpu[0], cpus->cpu[1]);
	else if (count == 1)
		table_cell(table, "%llu", plan->threads[0]);
	else
		table_cell(table, "%zu counts, %llu to %llu", count, plan->threads[0],
			   plan->threads[count - 1]);
	for (series = 0; series < count; series++) {
		json_t *task = json_object();

		json_put(task, "experiment", json_text(whole->experiment->name));
		json_put(task, "part", json_text(plan->name.s));
		json_put(task, "backend", json_text(sm_backend_name(whole->session->backend)));
		json_put_count(task, "threads", plan->threads[series]);
		json_put_count(task, "tier", priority_of(plan, series, whole->cpus));
		json_put(task, "cpus",
			 plan->cores ? json_pack("[ii]", cpus->cpu[0], cpus->cpu[1]) : json_null());
		json_push(preview->tasks, task);
	}
}

void survey_print_plan(const struct survey *survey, enum format format)
{
	u32 cpus = experiment_cpus(&survey->session)->count;
	struct preview preview = { .tasks = json_array() };
	json_t *object = json_object();
	size_t i, j;

	heading_cells(&preview.table,
		      (const char *const[]){ "comparison", "variants", "threads", NULL });
	for (i = 0; i < survey->nr_plans; i++)
		for (j = 0; j < survey->plans[i]->nr_parts; j++)
			preview_part(&preview, survey->plans[i], survey->plans[i]->parts[j]);
	json_put(object, "command", json_text("survey"));
	json_put_count(object, "cpus", cpus);
	json_put(object, "budget_s", json_measure(survey->budget_s));
	json_put(object, "answers_s", json_measure(preview.answers_s));
	json_put(object, "intervals_s", json_measure(preview.intervals_s));
	json_put(object, "tasks", preview.tasks);
	if (format == FORMAT_JSON) {
		json_print(object);
		table_free(&preview.table);
		return;
	}
	json_decref(object);
	paragraph(
		format, stdout,
		"This survey of %u CPU%s would end after %s. The answers need at least %s of that, and an interval for every comparison below needs %s. %s",
		cpus, plural_s(cpus), show_seconds(survey->budget_s).s,
		show_seconds(preview.answers_s).s, show_seconds(preview.intervals_s).s,
		preview.intervals_s < COMPARING_SHARE * survey->budget_s ?
			"The time left narrows the intervals." :
			"So the least telling will be left out.");
	print_gap(format, stdout);
	table_print(&preview.table, format == FORMAT_RECORD ? FORMAT_TABLE : format, 1, stdout);
}
