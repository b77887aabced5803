// SPDX-License-Identifier: GPL-2.0-only
/* A survey's file: what its records say of the survey, how large it may grow, and resuming it. */
#include "core/host.h"
#include "userctl/base/clock.h"
#include "userctl/experiment/outcome.h"
#include "userctl/machine/facts.h"
#include "userctl/survey/survey.h"

#define BYTES_PER_MINUTE 5e6
#define MOST_BYTES 50e6
/* The rest is for the step that is under way when the file fills. */
#define FILLED_SHARE 0.9
/* The comparisons get this much, even if uncompressed runs of c2c and line took more than the rest. */
#define LEAST_COMPARED_SHARE 0.35

/* More than a compressed run of c2c or line takes. */
#define RUN_BYTES 500
/* About what a comparison's record takes, a guess that weighs as much as so many measured ones. */
#define RECORD_BYTES 4000.0
#define GUESSED_RECORDS 20
/* They are all kept in memory. */
#define MOST_RECORDS 40000
/* A record of more threads keeps no row for each. */
#define MOST_THREAD_ROWS 8
/* Histograms are most of a record.  After a series' first, one record in this many keeps its own. */
#define HISTOGRAM_PERIOD 4

struct survey_times survey_times(const struct record *const *records, size_t count)
{
	struct survey_times times = { 0 };
	size_t i;

	for (i = 0; i < count; i++) {
		double at_s = measure_of(plan_number(records[i], PLAN_SURVEY_AT_MS)) / 1000;

		if (!(at_s >= times.spent_s))
			continue;
		times.spent_s = at_s;
		times.budget_s = measure_of(plan_number(records[i], PLAN_SURVEY_MS)) / 1000;
	}
	return times;
}

/* Keep the records of the file's last survey alone.  The file itself keeps all. */
static void keep_last_survey(struct survey *survey)
{
	struct records *records = &survey->records;
	size_t i;

	for (i = 0; i < records->count; i++)
		if (*plan_fact(&records->items[i], PLAN_SURVEY))
			snprintf(survey->id.s, sizeof(survey->id.s), "%.24s",
				 plan_fact(&records->items[i], PLAN_SURVEY));
	for (i = 0; i < records->count; i++) {
		if (plan_is(&records->items[i], PLAN_SURVEY, survey->id.s))
			records->items[survey->saved++] = records->items[i];
		else
			record_free(&records->items[i]);
	}
	records->count = survey->saved;
}

static int take_settings(struct survey *survey, const struct record *first)
{
	const char *backend = plan_fact(first, PLAN_SURVEY_BACKEND);
	char *settings = xasprintf("%s", plan_fact(first, PLAN_SURVEY_BASE));
	struct options *opts = &survey->opts;
	struct sm_error err;
	int ret = EXIT_OK;

	if (opts->cfg.given || opts->backend != BACKEND_AUTO)
		ret = bad_input(
			"--resume: the survey in %s has its own settings; allowed with it: --budget, --format",
			survey->saver.path);
	else if (*settings && sm_config_parse(&opts->cfg, settings, &err))
		ret = bad_input("%s: %s", survey->saver.path, err.text);
	if (strcmp(backend, "both") != 0)
		opts->backend = strcmp(backend, "kernel") != 0 ? BACKEND_NATIVE : BACKEND_KERNEL;
	free(settings);
	return ret;
}

int survey_load(struct survey *survey)
{
	int ret = records_resume(&survey->records, survey->saver.path);
	const struct record **all;
	struct survey_times times;
	size_t count;

	if (ret)
		return ret;
	if (!survey->records.count) {
		note("%s holds no survey yet; starting from the beginning", survey->saver.path);
		return EXIT_OK;
	}
	keep_last_survey(survey);
	if (!survey->saved)
		return bad_input("--resume: %s holds no survey", survey->saver.path);
	all = plan_pointers(&survey->records, 0, &count);
	times = survey_times(all, count);
	free(all);
	survey->budget_s = sm_clamp(times.budget_s, SURVEY_LEAST_S, SURVEY_MOST_S);
	survey->began -= times.spent_s;
	survey->saver.append = true;
	return take_settings(survey, survey->records.items);
}

static const char *backends(const struct survey *survey)
{
	return survey->has_native ? "both" : sm_backend_name(survey->session.backend);
}

static char *cpus_text(const struct survey *survey)
{
	struct sm_text text = { 0 };

	sm_cpu_list_format(experiment_cpus(&survey->session), &text);
	return finish_text(&text);
}

int survey_check_resumed(const struct survey *survey)
{
	static const char *const keys[] = { "arch", "cpu", "version" };
	const struct record *first = survey->records.items;
	const char *path = survey->saver.path, *began_on = plan_fact(first, PLAN_SURVEY_CPUS);
	int ret = EXIT_OK;
	char *cpus;
	size_t i;

	/* Its hold and think times were made in another way, so the rounds cannot be pooled. */
	if (!*began_on)
		return bad_input(
			"--resume: an earlier release began the survey in %s; start a new one",
			path);
	if (!plan_is(first, PLAN_SURVEY_BACKEND, backends(survey)))
		return bad_input("--resume: the survey in %s needs the module, which is not loaded",
				 path);
	for (i = 0; i < ARRAY_SIZE(keys); i++) {
		const char *then = sm_fact(&first->res, SM_MACHINE, keys[i]);
		const char *now = fact_text(&survey->machine, keys[i]);

		if (strcmp(then, now) != 0)
			return bad_input("--resume: %s was measured with %s=%s; allowed here: %s",
					 path, keys[i], sm_excerpt(then).s, now);
	}
	cpus = cpus_text(survey);
	if (strcmp(began_on, cpus) != 0)
		ret = bad_input(
			"--resume: %s was measured on other CPUs (%s) than are usable now (%s)",
			path, sm_excerpt(began_on).s, sm_excerpt(cpus).s);
	free(cpus);
	return ret;
}

static double most_bytes(const struct survey *survey)
{
	return fmin(BYTES_PER_MINUTE * fmax(survey->budget_s / 60, 1), MOST_BYTES);
}

size_t survey_room_for_runs(const struct survey *survey, double share)
{
	return (size_t)(share * most_bytes(survey) / RUN_BYTES);
}

double survey_room_for_records(const struct survey *survey)
{
	double each = (survey->compared_bytes + GUESSED_RECORDS * RECORD_BYTES) /
		      (survey->compared + GUESSED_RECORDS);
	double room = FILLED_SHARE * most_bytes(survey) - (double)survey->saver.bytes;
	double own = LEAST_COMPARED_SHARE * most_bytes(survey) - survey->compared_bytes;

	return fmin(fmax(room, own) / each, MOST_RECORDS - survey->compared);
}

/* What the first record says for all. */
static void describe(const struct survey *survey, struct record *record)
{
	struct sm_text settings = { 0 };
	char *cpus = cpus_text(survey);
	size_t i;

	sm_config_format(&survey->opts.cfg, survey->opts.cfg.given, &settings);
	plan_set(record, PLAN_SURVEY_BASE, "%s", sm_text_str(&settings));
	plan_set(record, PLAN_SURVEY_BACKEND, "%s", backends(survey));
	plan_set(record, PLAN_SURVEY_CPUS, "%s", cpus);
	sm_text_free(&settings);
	free(cpus);
	for (i = 0; i < survey->nr_plans; i++)
		if (!survey->plans[i]->nr_parts)
			plan_set_member(record, PLAN_NO, survey->plans[i]->experiment->name,
					experiment_why_not(survey->plans[i]));
}

static void mark(struct survey *survey, struct record *record)
{
	u32 i;

	plan_set(record, PLAN_SURVEY, "%s", survey->id.s);
	plan_set(record, PLAN_SURVEY_MS, "%.0f", 1000 * survey->budget_s);
	plan_set(record, PLAN_SURVEY_AT_MS, "%.0f", 1000 * (now_seconds() - survey->began));
	if (!survey->saved)
		describe(survey, record);
	for (i = 0; i < survey->machine.count; i++) {
		const struct sm_fact *fact = &survey->machine.items[i];

		if (!sm_facts_get(&record->res.facts[SM_MACHINE], fact->key))
			record_set(record, SM_MACHINE, fact->key, "%s", sm_text_str(&fact->value));
	}
	sm_facts_free(&survey->machine);
}

static void drop_rows(struct sm_rows *rows)
{
	sm_host_free(rows->rows);
	*rows = (struct sm_rows){ 0 };
}

static void trim(const struct survey *survey, struct record *record)
{
	const struct experiment *experiment = experiment_find(plan_fact(record, PLAN_EXPERIMENT));
	u64 random = survey->saved;

	if (record->res.threads.count > MOST_THREAD_ROWS)
		drop_rows(&record->res.threads);
	if (!experiment || part_is_about_tail(experiment->parts))
		return;
	if (plan_flag(record, PLAN_PILOT) ||
	    (plan_number(record, PLAN_PAIR) && sm_random(&random) % HISTOGRAM_PERIOD))
		drop_rows(&record->res.buckets);
}

int survey_save(struct survey *survey)
{
	int ret = EXIT_OK;

	for (; survey->saved < survey->records.count; survey->saved++) {
		struct record *record = &survey->records.items[survey->saved];
		u64 before = survey->saver.bytes;

		mark(survey, record);
		trim(survey, record);
		ret = saver_add(&survey->saver, record);
		if (!plan_is(record, PLAN_KIND, "compare"))
			continue;
		/* The first to be appended to a file would seem to be all of it. */
		survey->compared_bytes += before ? (double)(survey->saver.bytes - before) : 0;
		survey->compared++;
	}
	return ret;
}
