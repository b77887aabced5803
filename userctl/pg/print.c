// SPDX-License-Identifier: GPL-2.0-only
/* Prints what a patch does: what is wrong with it first, then the answers, then the evidence. */
#include "userctl/pg/print.h"

/* What a reviewer will read in a mail. */
#define PAGE_LINES 40
#define FEWEST_RATIOS 3

/* Prints the paragraphs of struct pg_findings.  Returns whether there were any. */
static bool print_paragraphs(const char *text, enum format format, bool gap, FILE *out)
{
	char *copy = xasprintf("%s", text), *rest = copy, *line;

	if (*text && gap)
		print_gap(format, out);
	while ((line = strsep(&rest, "\n")) && (*line || rest)) {
		make_printable(line);
		/* Markdown takes four blanks for code, which stays text. */
		if (*line == ' ' || !*line)
			fprintf(out, "%s%s\n", *line && format == FORMAT_MARKDOWN ? "    " : "",
				line);
		else
			paragraph(format, out, "%s", line);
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
	char *copy = xasprintf("%s", text), *rest = copy, *line;

	while ((line = strsep(&rest, "\n"))) {
		make_printable(line);
		if (*line)
			note("%s", line);
	}
	free(copy);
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
	print_paragraphs(findings->note, format,
			 print_paragraphs(findings->alarm, format, false, stdout), stdout);
	print_gap(format, stdout);
	for (i = 0; i < job->nr_sides; i++) {
		char *source = pg_findings_source(job, i);

		paragraph(format, stdout, "%s is %s.", job->sides[i].label, source);
		free(source);
	}
}

/* Whether each operation was timed with one number of backends. */
static bool one_count(const struct compare_result *result)
{
	const struct compare_row *row;

	for_each_row(row, result)
		if (row->point.threads != result->rows->point.threads)
			return false;
	return true;
}

static void print_answer(const struct compare_result *result, const struct compare_row *row,
			 enum format format, FILE *out)
{
	struct compare_names names = { row->lock, "", "backend" };
	struct sm_text line = { 0 };
	const struct compare_distance *at;
	char *text;

	if (!one_count(result)) {
		text = compare_answer(result, row, &names);
		if (text)
			paragraph(format, out, "%s", text);
		free(text);
		return;
	}
	/* One line.  Distances that agree are told apart by the table. */
	for_each_distance(at, row) {
		if (row->verdict == VERDICT_DEPENDS ? at->verdict == VERDICT_INCONCLUSIVE :
						      at != &row->distances[row->commonest])
			continue;
		text = compare_predicate_at(result, at, "");
		if (!line.len)
			sm_text_printf(&line,
				       compare_disagrees(result, row) ? "%s depends: it %s" :
									"%s %s",
				       row->lock, text);
		else
			sm_text_printf(&line, ", but %s", text);
		if (!isnan(at->transfer_ns) && !at->noisy)
			sm_text_printf(&line, " (CPUs %s apart)", show_distance(at->transfer_ns).s);
		free(text);
	}
	paragraph(format, out, "%s.", sm_text_str(&line));
	sm_text_free(&line);
}

static void print_side(const struct compare_result *result, const struct compare_row *first,
		       enum format format, FILE *out)
{
	struct sm_word backends = { "" };
	const struct compare_row *row;

	if (one_count(result))
		snprintf(backends.s, sizeof(backends.s), ", and %llu backend%s",
			 first->point.threads, plural_s(first->point.threads));
	paragraph(format, out, "With %s instead of %s%s:", first->point.label,
		  first->baseline->point.label, backends.s);
	for_each_row(row, result)
		if (row->variant == first->variant)
			print_answer(result, row, format, out);
}

/* Returns how many sides have answers. */
static size_t print_answers(const struct compare_result *result, enum format format, bool gap,
			    FILE *out)
{
	bool done[PG_MAX_SIDES] = { false }, loops = false;
	const struct compare_row *row;
	size_t sides = 0;
	char *load;

	for_each_row(row, result) {
		loops |= strcmp(row->lock, "pgbench") != 0;
		if (!row->baseline || !row->pairs || row->variant >= PG_MAX_SIDES ||
		    done[row->variant] || result->broken[row->variant] || result->broken[0])
			continue;
		if (sides++ || gap)
			print_gap(format, out);
		print_side(result, row, format, out);
		done[row->variant] = true;
	}
	load = compare_load(result, "backend");
	if (sides && loops && *load)
		paragraph(format, out, "%s", load);
	free(load);
	return sides;
}

static char *alarm_of(const struct compare_result *result)
{
	struct sm_text alarm = { 0 };
	size_t i;

	for (i = 0; i < ARRAY_SIZE(result->broken); i++)
		if (result->broken[i])
			pg_findings_say_failure(plan_fact(result->broken[i], PLAN_NAME),
						result->broken[i], &alarm);
	sm_text_puts(&alarm, plan_fact(result->first, PLAN_ALARM));
	return finish_text(&alarm);
}

/* What a page that is too long goes without.  Each goes with all before it. */
enum cut {
	CUT_NOTHING,
	CUT_ADVICE,
	CUT_COMMAND,
	CUT_MOVED, /* that warning: each answer names its distance */
	CUT_TABLE, /* whose gist is in the answers */
};

struct page {
	const struct compare_result *result;
	const char *alarm;
	enum format format;
	bool details;
	enum cut cut;
	size_t ratios; /* the most lines that the table has, or 0 for all */
};

/* Returns how many sides have answers. */
static size_t print_page(const struct page *page, FILE *out)
{
	const struct compare_result *result = page->result;
	enum format format = page->format;
	bool alarmed = print_paragraphs(page->alarm, format, false, out);
	size_t sides = print_answers(result, format, alarmed, out);

	print_paragraphs(plan_fact(result->first, PLAN_NOTE), format, true, out);
	if (page->cut == CUT_TABLE)
		paragraph(format, out, "--details adds the table of ratios.");
	else if (sides)
		compare_print_ratios(result, format, "backend", page->ratios, out);
	compare_print_warnings(result, format, page->cut < CUT_MOVED ? "" : "modes", out);
	if (page->cut < CUT_ADVICE)
		compare_print_advice(result, format, out);
	if (sides && page->details)
		compare_print_details(result, format, "backend", out);
	compare_print_origin(result, format, out);
	if (page->cut < CUT_COMMAND)
		print_command(result->first, format, out);
	return sides;
}

/* Wrapping decides it.  Whoever asks for more sides or counts gets all of their lines. */
static bool is_too_long(const struct page *page)
{
	size_t size, sides, lines = 0;
	char *text;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		out_of_memory();
	sides = print_page(page, out);
	if (fclose(out))
		out_of_memory();
	while (size)
		lines += text[--size] == '\n';
	free(text);
	return sides == 1 && one_count(page->result) && lines > PAGE_LINES;
}

static void fit_page(struct page *page)
{
	if (page->format != FORMAT_TABLE || page->details || !is_too_long(page))
		return;
	for (page->ratios = PAGE_LINES; page->ratios > FEWEST_RATIOS && is_too_long(page);)
		page->ratios--;
	while (page->cut < CUT_TABLE && is_too_long(page))
		page->cut++;
}

/* The findings were made before the timing, in which a side can still fail. */
static void mark_broken(const struct compare_result *result, json_t *findings)
{
	size_t at, i;
	json_t *side;

	json_array_foreach(json_object_get(findings, "sides"), at, side) {
		const char *name = json_string_value(json_object_get(side, "name"));

		for (i = 0; name && i < ARRAY_SIZE(result->broken); i++)
			if (result->broken[i] && plan_is(result->broken[i], PLAN_NAME, name))
				json_put(side, "status",
					 json_text(sm_status_names[result->broken[i]->res.status]));
	}
}

int pg_present(const struct options *opts, const struct compare_result *result)
{
	const char *remarks = plan_fact(result->first, PLAN_NOTE);
	char *alarm = alarm_of(result);
	json_t *findings;

	if (opts->format == FORMAT_JSON) {
		findings = json_loads(plan_fact(result->first, PLAN_FINDINGS), 0, NULL);
		mark_broken(result, findings);
		print_json(compare_json(result), findings, alarm, remarks);
		json_decref(findings);
	} else if (opts->format == FORMAT_CSV || opts->format == FORMAT_RECORD) {
		note_paragraphs(alarm);
		note_paragraphs(remarks);
		if (opts->format == FORMAT_CSV)
			compare_print_csv(result);
	} else {
		struct page page = { result, alarm, opts->format,
				     .details = flag_value(opts, "details") };

		fit_page(&page);
		print_page(&page, stdout);
	}
	free(alarm);
	return compare_save_plot(opts, result);
}
