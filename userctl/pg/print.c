// SPDX-License-Identifier: GPL-2.0-only
/* Prints what a patch does: what is wrong with it first, then the answers, then the evidence. */
#include "userctl/pg/print.h"

/* Prints the paragraphs of struct pg_findings.  Returns whether there were any. */
static bool print_paragraphs(const char *text, enum format format, bool gap)
{
	char *copy = xasprintf("%s", text), *rest = copy, *line;

	if (*text && gap)
		print_gap(format, stdout);
	while ((line = strsep(&rest, "\n")) && (*line || rest)) {
		make_printable(line);
		/* Markdown takes four blanks for code, which stays text. */
		if (*line == ' ' || !*line)
			printf("%s%s\n", *line && format == FORMAT_MARKDOWN ? "    " : "", line);
		else
			paragraph(format, stdout, "%s", line);
	}
	free(copy);
	return *text;
}

static void print_json(json_t *object, json_t *findings, const char *alarm, const char *remarks)
{
	char *all = xasprintf("%s%s", alarm, remarks);

	if (*all && all[strlen(all) - 1] == '\n')
		all[strlen(all) - 1] = '\0';
	json_object_update(object, findings);
	json_put(object, "note", json_text(all));
	json_print(object);
	free(all);
}

/* A format for programs has no place for the words, and they must not be lost. */
static void note_paragraphs(const char *text)
{
	size_t len;

	for (; *text; text += len + !!text[len]) {
		len = strcspn(text, "\n");
		note("%.*s", (int)len, text);
	}
}

void pg_print_findings(const struct pg_job *job, const struct pg_findings *findings)
{
	enum format format = job->opts->format;
	size_t i;

	if (format == FORMAT_JSON) {
		print_json(json_pack("{ss,ss,s[]}", "command", "pg", "status", "ok", "comparisons"),
			   findings->data, findings->alarm, findings->note);
		return;
	}
	if (format == FORMAT_CSV || format == FORMAT_RECORD) {
		note_paragraphs(findings->alarm);
		note_paragraphs(findings->note);
		return;
	}
	print_paragraphs(findings->note, format, print_paragraphs(findings->alarm, format, false));
	print_gap(format, stdout);
	for (i = 0; i < job->nr_sides; i++) {
		char *source = pg_findings_source(job, i);

		paragraph(format, stdout, "%s is %s.", job->sides[i].label, source);
		free(source);
	}
}

/* Whether @row is the only one of its side and operation, and holds at one distance. */
static bool stands_alone(const struct compare_result *result, const struct compare_row *row)
{
	const struct compare_row *other;

	for_each_row(other, result)
		if (other != row && other->variant == row->variant &&
		    !strcmp(other->lock, row->lock))
			return false;
	return true;
}

static void print_answer(const struct compare_result *result, const struct compare_row *row,
			 enum format format)
{
	struct compare_names names = { row->lock, "", "backend" };
	char *text;

	if (stands_alone(result, row)) {
		text = compare_predicate(result, row, "");
		paragraph(format, stdout, "%s %s.", row->lock, text);
	} else {
		text = compare_answer(result, row, &names);
		if (text)
			paragraph(format, stdout, "%s", text);
	}
	free(text);
}

static void print_side(const struct compare_result *result, const struct compare_row *first,
		       enum format format)
{
	u64 backends = first->point.threads;
	const struct compare_row *row;

	if (stands_alone(result, first))
		paragraph(format, stdout,
			  "With %s instead of %s, and %llu backend%s:", first->point.label,
			  first->baseline->point.label, backends, plural_s(backends));
	else
		paragraph(format, stdout, "With %s instead of %s:", first->point.label,
			  first->baseline->point.label);
	for_each_row(row, result)
		if (row->variant == first->variant)
			print_answer(result, row, format);
}

/* Returns whether any side has answers. */
static bool print_answers(const struct compare_result *result, enum format format, bool gap)
{
	const struct compare_row *row;
	u64 done = 0;

	for_each_row(row, result) {
		u64 bit = 1ULL << row->variant % 64;

		if (!row->baseline || !row->pairs || done & bit)
			continue;
		if (gap || done)
			print_gap(format, stdout);
		print_side(result, row, format);
		done |= bit;
	}
	return done;
}

static char *alarm_of(const struct compare_result *result)
{
	const struct record *failure = result->failure;
	struct sm_text alarm = { 0 };

	/* A run that failed before any was timed is in the fact already. */
	if (failure && *plan_fact(failure, PLAN_SERIES))
		pg_findings_say_failure(plan_fact(failure, PLAN_NAME), failure, &alarm);
	sm_text_puts(&alarm, plan_fact(result->first, PLAN_ALARM));
	return finish_text(&alarm);
}

static void print_page(const struct compare_result *result, const char *alarm, enum format format,
		       bool details)
{
	bool answered = print_answers(result, format, print_paragraphs(alarm, format, false));
	char *load = compare_load(result, "backend");

	if (answered && *load)
		paragraph(format, stdout, "%s", load);
	print_paragraphs(plan_fact(result->first, PLAN_NOTE), format, true);
	if (answered)
		compare_print_ratios(result, format, "backend", 0, stdout);
	if (answered && details)
		compare_print_details(result, format, "backend", stdout);
	compare_print_warnings(result, format, stdout);
	compare_print_origin(result, format, stdout);
	free(load);
}

int pg_present(const struct options *opts, const struct compare_result *result)
{
	const char *remarks = plan_fact(result->first, PLAN_NOTE);
	char *alarm = alarm_of(result);
	json_t *findings;

	if (opts->format == FORMAT_JSON) {
		findings = json_loads(plan_fact(result->first, PLAN_FINDINGS), 0, NULL);
		print_json(compare_json(result), findings, alarm, remarks);
		json_decref(findings);
	} else if (opts->format == FORMAT_CSV || opts->format == FORMAT_RECORD) {
		note_paragraphs(alarm);
		note_paragraphs(remarks);
		if (opts->format == FORMAT_CSV)
			compare_print_csv(result);
	} else {
		print_page(result, alarm, opts->format, flag_value(opts, "details"));
	}
	free(alarm);
	return compare_save_plot(opts, result);
}
