// SPDX-License-Identifier: GPL-2.0-only
/* Keeps a survey's records, small enough to mail. */
#include "core/host.h"
#include "userctl/base/clock.h"
#include "userctl/experiment/catalog.h"
#include "userctl/experiment/outcome.h"
#include "userctl/record/source.h"
#include "userctl/survey/journal.h"

#define BYTES_PER_MINUTE 2e6
#define MOST_BYTES 10e6
/* The rest is for the step that is under way when the file fills. */
#define FILLED_SHARE 0.88

/* A compressed record's usual size, and how much larger a plain one is. */
#define RUN_BYTES 200
#define ROUND_BYTES 700
#define PLAIN_RUN_BYTES 2800
#define PLAIN_ROUND_BYTES 5000
/* The guess weighs as much as this many measured rounds. */
#define GUESSED_ROUNDS 20

/* A round of more threads keeps no row for each. */
#define MOST_THREAD_ROWS 8
/* Of this many pairs two keep their histograms, which are half of a record. */
#define HISTOGRAM_PERIOD 8

void journal_skip(struct journal *journal, const struct experiment *experiment, const char *why)
{
	plan_set_member(&journal->plan, PLAN_NO, experiment->name, why);
}

const char *journal_skipped(const struct record *record, const struct experiment *experiment)
{
	return plan_member(record, PLAN_NO, experiment->name);
}

void journal_times(const struct record *const *records, size_t count, double *spent_s,
		   double *budget_s)
{
	size_t i;

	*spent_s = *budget_s = 0;
	for (i = 0; i < count; i++) {
		double at_s = measure_of(plan_number(records[i], PLAN_SURVEY_AT_MS)) / 1000;

		if (!(at_s >= *spent_s))
			continue;
		*spent_s = at_s;
		*budget_s = measure_of(plan_number(records[i], PLAN_SURVEY_MS)) / 1000;
	}
}

/* Keep the records of the file's last survey alone.  The file itself keeps all. */
static void keep_last_survey(struct journal *journal)
{
	struct records *records = &journal->records;
	size_t i;

	for (i = 0; i < records->count; i++)
		if (*plan_fact(&records->items[i], PLAN_SURVEY))
			snprintf(journal->id.s, sizeof(journal->id.s), "%.24s",
				 plan_fact(&records->items[i], PLAN_SURVEY));
	for (i = 0; i < records->count; i++) {
		if (plan_is(&records->items[i], PLAN_SURVEY, journal->id.s))
			records->items[journal->saved++] = records->items[i];
		else
			record_free(&records->items[i]);
	}
	records->count = journal->saved;
}

static int take_settings(struct options *opts, const struct record *first)
{
	const char *backend = plan_fact(first, PLAN_SURVEY_BACKEND);
	char *settings = xasprintf("%s", plan_fact(first, PLAN_SURVEY_BASE));
	struct sm_error err;
	int ret = EXIT_OK;

	if (opts->cfg.given || opts->backend != BACKEND_AUTO)
		ret = bad_input(
			"--resume: the survey in %s has its own settings; allowed with it: --budget, --format",
			opts->output);
	else if (*settings && sm_config_parse(&opts->cfg, settings, &err))
		ret = bad_input("%s: %s", opts->output, err.text);
	if (strcmp(backend, "both") != 0)
		opts->backend = strcmp(backend, "kernel") != 0 ? BACKEND_NATIVE : BACKEND_KERNEL;
	free(settings);
	return ret;
}

static int resume(struct journal *journal, struct options *opts)
{
	int ret = records_resume(&journal->records, opts->output);
	bool empty = !journal->records.count;
	const struct record **all;
	double spent_s, budget_s;
	size_t count;

	if (ret)
		return ret;
	if (empty) {
		note("%s holds no survey yet; starting from the beginning", opts->output);
		return EXIT_OK;
	}
	keep_last_survey(journal);
	if (!journal->saved)
		return bad_input("--resume: %s holds no survey", opts->output);
	all = plan_pointers(&journal->records, 0, &count);
	journal_times(all, count, &spent_s, &budget_s);
	free(all);
	journal->budget_s = sm_clamp(budget_s, SURVEY_LEAST_S, SURVEY_MOST_S);
	journal->began -= spent_s;
	journal->saver.append = true;
	return take_settings(opts, journal->records.items);
}

int journal_open(struct journal *journal, struct options *opts)
{
	journal->id = plan_new_id();
	journal->budget_s = SURVEY_BUDGET_S;
	journal->began = now_seconds();
	saver_init(&journal->saver, opts->output);
	return (flag_value(opts, "resume") ? resume(journal, opts) : EXIT_OK) ?:
		       flag_number(opts, "budget", SURVEY_LEAST_S, SURVEY_MOST_S,
				   &journal->budget_s);
}

int journal_close(struct journal *journal, int ret)
{
	int saved = saver_close(&journal->saver);

	records_free(&journal->records);
	sm_facts_free(&journal->machine);
	sm_facts_free(&journal->plan.res.facts[SM_PLAN]);
	return ret ? ret : saved;
}

double journal_seconds_left(const struct journal *journal)
{
	return journal->began + journal->budget_s - now_seconds();
}

bool journal_is_plain(const struct journal *journal)
{
	return journal->saver.path && packing_by_name(journal->saver.path) != PACKING_GZIP;
}

static double most_bytes(const struct journal *journal)
{
	return FILLED_SHARE * fmin(BYTES_PER_MINUTE * fmax(journal->budget_s / 60, 1), MOST_BYTES);
}

size_t journal_room_for_runs(const struct journal *journal, double share)
{
	return (size_t)(share * most_bytes(journal) /
			(journal_is_plain(journal) ? PLAIN_RUN_BYTES : RUN_BYTES));
}

double journal_room_for_rounds(const struct journal *journal, double reserve)
{
	double guess = journal_is_plain(journal) ? PLAIN_ROUND_BYTES : ROUND_BYTES;
	double each = (journal->round_bytes + GUESSED_ROUNDS * guess) /
		      (journal->rounds + GUESSED_ROUNDS);

	/* Without a file to measure, memory is worth the same bound. */
	if (!journal->saver.bytes)
		return (1 - reserve) * most_bytes(journal) / guess - journal->rounds;
	return ((1 - reserve) * most_bytes(journal) - (double)journal->saver.bytes) / each;
}

static void drop_rows(struct sm_rows *rows)
{
	sm_host_free(rows->rows);
	*rows = (struct sm_rows){ 0 };
}

static void trim(struct record *record)
{
	struct sm_result *res = &record->res;
	const struct part *part = experiment_part(
		experiment_find(plan_fact(record, PLAN_EXPERIMENT)), plan_fact(record, PLAN_PART));

	if (res->threads.count > MOST_THREAD_ROWS)
		drop_rows(&res->threads);
	if (part && !part_is_about_tail(part) &&
	    plan_number(record, PLAN_PAIR) % HISTOGRAM_PERIOD >= 2)
		drop_rows(&res->buckets);
}

static void hand_over(struct journal *journal, struct record *record)
{
	const struct sm_fact *fact;
	u32 i;

	for (i = 0; i < journal->machine.count; i++) {
		fact = &journal->machine.items[i];
		if (!sm_facts_get(&record->res.facts[SM_MACHINE], fact->key))
			record_set(record, SM_MACHINE, fact->key, "%s", sm_text_str(&fact->value));
	}
	for (i = 0; i < journal->plan.res.facts[SM_PLAN].count; i++) {
		fact = &journal->plan.res.facts[SM_PLAN].items[i];
		record_set(record, SM_PLAN, fact->key, "%s", sm_text_str(&fact->value));
	}
	sm_facts_free(&journal->machine);
	sm_facts_free(&journal->plan.res.facts[SM_PLAN]);
}

int journal_save(struct journal *journal, const char *id)
{
	int ret = EXIT_OK;

	for (; journal->saved < journal->records.count; journal->saved++) {
		struct record *record = &journal->records.items[journal->saved];
		u64 before = journal->saver.bytes;

		if (id)
			plan_set(record, PLAN_ID, "%s", id);
		plan_set(record, PLAN_SURVEY, "%s", journal->id.s);
		plan_set(record, PLAN_SURVEY_MS, "%.0f", 1000 * journal->budget_s);
		plan_set(record, PLAN_SURVEY_AT_MS, "%.0f",
			 1000 * (now_seconds() - journal->began));
		hand_over(journal, record);
		trim(record);
		ret = saver_add(&journal->saver, record);
		if (strcmp(plan_kind(record), "compare") != 0)
			continue;
		/* The first to be appended to a file would seem to be all of it. */
		journal->round_bytes += before ? (double)(journal->saver.bytes - before) : 0;
		journal->rounds++;
	}
	return ret;
}
