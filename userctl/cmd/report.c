// SPDX-License-Identifier: GPL-2.0-only
/* spinctl report: saved records as one web page. */
#include <unistd.h>

#include "userctl/base/outfile.h"
#include "userctl/cli/command.h"
#include "userctl/report/page.h"

static int check_arguments(const struct options *opts)
{
	if (!opts->nr_args)
		return bad_input("report needs a file of records, or - for standard input");
	if (!opts->output && isatty(STDOUT_FILENO))
		return bad_input("report needs -o FILE.html, or its output redirected");
	return opts->output ? check_holds_no_records("-o", opts->output) : EXIT_OK;
}

static int write_report(const struct options *opts, const struct records *records, bool damaged)
{
	const char *title = flag_value(opts, "title");
	struct page page = { .title = title ? title : "spinmod report",
			     .damaged = damaged,
			     .whole = flag_value(opts, "all"),
			     .contents.draw = plot_render };
	struct sm_text text = { 0 };
	int ret;

	page_write(&page, records, &text);
	ret = outfile_write(&text, opts->output ? opts->output : "-");
	if (!ret && *page.contents.plot_error.text)
		note("the page lacks %s: %s", page.contents.draw ? "some plots" : "its plots",
		     page.contents.plot_error.text);
	if (!ret && page.contents.frame.shortened)
		note("some things were left out to keep the page small; --all keeps them");
	return ret;
}

static int report_main(struct options *opts)
{
	struct records records = { 0 };
	int ret = check_arguments(opts), written = EXIT_OK;

	if (ret)
		return ret;
	ret = records_load_all(&records, opts->args, opts->nr_args);
	if (records.count)
		written = write_report(opts, &records, ret != EXIT_OK);
	records_free(&records);
	return ret ? ret : written;
}

COMMAND(report, .order = 75, .summary = "make one web page from the results of one machine or many",
	.arguments = "FILE...",
	.description =
		"Makes one self-contained page from saved records. It opens with each machine's answer to each question, and draws the ratios behind them on one scale. The details fold away under that. Plots need gnuplot; without it the page has its tables.",
	.examples = EXAMPLES("spinctl report surveys/*.rec.gz -o report.html",
			     "spinctl report x86.rec arm.rec --title 'TAS or CAS?' -o report.html"),
	.flags = FLAGS({ "title", "TEXT", "the page's heading" },
		       { "all", NULL, "leave nothing out, however large the page becomes" }),
	.rewords = FLAGS({ "output", "FILE", "where to write the page (also -o)" }),
	.takes = TAKES_OUTPUT, .main = report_main);
