// SPDX-License-Identifier: GPL-2.0-only
/* The page as a whole: what the reader must know first, the answers, and the sections. */
#include "userctl/output/words.h"
#include "userctl/report/page.h"
#include "userctl/report/content.h"

#define MAX_FAILURES_LISTED 8
#define DATE_BYTES 10

static const struct limits default_limits = {
	.machines = 12,
	.sections = 40,
	.rows = 120,
	.datasets = 6,
	.figures = 100,
};

static void (*const adders[])(struct contents *contents, const struct dataset *dataset) = {
	[DATASET_MATRIX] = add_matrix,	       [DATASET_ACCESS] = add_access,
	[DATASET_EXPERIMENT] = add_experiment, [DATASET_COMPARE] = add_comparison,
	[DATASET_SWEEP] = add_sweep,	       [DATASET_RUNS] = add_runs,
};

static void write_dates(const struct records *records, struct sm_text *out)
{
	char first[DATE_BYTES + 1] = "", last[DATE_BYTES + 1] = "";
	size_t i;

	for (i = 0; i < records->count; i++) {
		const char *date = sm_fact(&records->items[i].res, SM_RUN, "date");

		if (*date && (!*first || strcmp(date, first) < 0))
			snprintf(first, sizeof(first), "%.*s", DATE_BYTES, date);
		if (strcmp(date, last) > 0)
			snprintf(last, sizeof(last), "%.*s", DATE_BYTES, date);
	}
	if (*first)
		html(out, ", %s", first);
	if (strcmp(first, last) != 0)
		html(out, " to %s", last);
}

static void write_header(const struct page *page, const struct report *report,
			 const struct records *records, struct sm_text *out)
{
	html(out, "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
		  "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
		  "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
		  "img-src data:; style-src 'unsafe-inline'\">\n"
		  "<link rel=\"icon\" href=\"data:,\">\n");
	html(out, "<title>%s</title>\n<style>\n", page->title);
	sm_text_puts(out, page_style);
	html(out, "</style></head>\n<body><header><h1>%s</h1>\n<p>%zu record%s from %zu machine%s",
	     page->title, report->nr_records, plural_s(report->nr_records), report->nr_machines,
	     plural_s(report->nr_machines));
	write_dates(records, out);
	html(out, "</p></header>\n<main>\n");
}

/* A lock that failed to exclude matters more than any number, so no limit may hide it. */
static void write_failures(const struct report *report, struct sm_text *out)
{
	const struct dataset *dataset;
	size_t failures = 0, i;

	for (dataset = report->datasets; dataset < report->datasets + report->nr_datasets;
	     dataset++) {
		for (i = 0; i < dataset->count; i++) {
			const struct sm_result *res = &dataset->records[i]->res;

			if (!record_failed(dataset->records[i]) || ++failures > MAX_FAILURES_LISTED)
				continue;
			if (failures == 1)
				html(out,
				     "<div class=\"notice bad\"><b>Some runs failed</b>, and are in none of the figures.<ul>");
			html(out, "\n<li>");
			write_machine(out, dataset->machine, sm_text_str(&dataset->setup));
			html(out, ": <code>impl=%s threads=%s</code> ended as <b>%s</b>: %s",
			     sm_fact(res, SM_CONFIG, "impl"), sm_fact(res, SM_CONFIG, "threads"),
			     sm_status_names[res->status], sm_fact(res, SM_RUN, "reason"));
		}
	}
	if (failures > MAX_FAILURES_LISTED)
		html(out, "<li>and %zu more", failures - MAX_FAILURES_LISTED);
	if (failures)
		html(out, "</ul></div>\n");
}

static void write_machine_list(const struct frame *frame, struct sm_text *out)
{
	size_t i;

	html(out, "<ul id=\"letters\">");
	for (i = 0; i < frame->columns; i++) {
		html(out, "\n<li class=\"machine\">");
		describe_machine(out, frame->machines[i]);
		if (frame->machines[i]->emulated)
			html(out,
			     "<small>Its timings mean nothing, so it gives no answers.</small>");
	}
	html(out,
	     "\n</ul>\n<p class=\"note\"><i>kernel</i> results are from the kernel module, and "
	     "<i>native</i> ones from user space. CPUs are as far apart as a cache line "
	     "takes to move between them. Follow a question for its details.</p>\n");
}

static void write_notices(const struct contents *contents, struct sm_text *out)
{
	if (*contents->plot_error.text)
		html(out, "<p class=\"notice\">This page has %s: %s.</p>\n",
		     contents->draw ? "not all its plots" : "tables but no plots",
		     contents->plot_error.text);
	if (contents->frame.shortened)
		html(out,
		     "<p class=\"notice\">Some things are left out to keep this page small, each with a note. "
		     "<code>spinctl report --all</code> keeps them.</p>\n");
}

static void write_sections(struct contents *contents, const struct report *report,
			   struct sm_text *out)
{
	size_t i;

	for (i = 0; i < report->nr_datasets; i++)
		if (report->datasets[i].machine->column < contents->frame.columns)
			adders[report->datasets[i].kind](contents, &report->datasets[i]);
	sections_write(contents, out);
	write_machines(&contents->frame, out);
	write_left_out(out, &contents->frame, report->nr_machines - contents->frame.columns,
		       "machines, with all that they measured");
}

void page_write(struct page *page, const struct records *records, struct sm_text *out)
{
	struct frame *frame = &page->contents.frame;
	struct sm_text sections = { 0 };
	struct report report;

	report_build(&report, records);
	*frame = (struct frame){ .machines = report.machines, .limits = default_limits };
	if (page->whole)
		memset(&frame->limits, 0xff, sizeof(frame->limits));
	frame->columns = sm_min(report.nr_machines, frame->limits.machines);
	/* What stands above the sections depends on them. */
	write_sections(&page->contents, &report, &sections);

	write_header(page, &report, records, out);
	write_failures(&report, out);
	if (page->damaged)
		html(out, "<p class=\"notice bad\"><b>Some of the input could not be read</b>, "
			  "and is missing here. <code>spinctl show</code> names it.</p>\n");
	html(out, "<div id=\"answers\">");
	write_machine_list(frame, out);
	answers_write(&page->contents.answers, frame, out);
	html(out, "</div>\n");
	write_notices(&page->contents, out);
	html_move(out, &sections);
	html(out,
	     "</main>\n<footer>Made by spinctl " SM_VERSION " from saved records alone. "
	     "To add your machine, repeat the commands with <code>-o FILE</code>, and give all the files to <code>spinctl report</code>.");
	if (report.repeats)
		html(out, " The input held %zu record%s again; each counts once.", report.repeats,
		     plural_s(report.repeats));
	html(out, "</footer></body></html>\n");
	if (out->failed)
		out_of_memory();
	report_free(&report);
}
