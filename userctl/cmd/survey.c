// SPDX-License-Identifier: GPL-2.0-only
/* spinctl survey: everything about one machine, in a summary that is fit to mail. */
#include "userctl/survey/survey.h"

static int survey_show(const struct options *opts, const struct record *const *records,
		       size_t count)
{
	survey_print(records, count, opts->format);
	return EXIT_OK;
}

static int carry_out(struct survey *survey, enum format format)
{
	const struct records *records = &survey->records;
	int ret = survey_run(survey);
	size_t count;
	const struct record **all = plan_pointers(records, 0, &count);

	if (format == FORMAT_RECORD)
		plan_print_records(records, stdout);
	else if (count)
		survey_print(all, count, format);
	free(all);
	return ret;
}

static int survey_main(struct options *opts)
{
	struct survey survey;
	int ret = experiment_take_flags(opts);

	if (ret)
		return ret;
	ret = survey_open(&survey, opts);
	if (!ret && flag_value(opts, "dry-run"))
		survey_print_plan(&survey, opts->format);
	else if (!ret)
		ret = carry_out(&survey, opts->format);
	return survey_close(&survey, ret);
}

COMMAND(survey, .order = 72, .summary = "everything about this machine, in one page of text",
	.description =
		"Measures the cost of a cache line at each distance, the main locks over threads and placements, and every experiment, and prints about 100 lines. It uses the module if that is loaded. The most telling things come first and the time left refines them, so Ctrl-C leaves a useful file, and --resume goes on. The file takes up to 5 MB for each minute, and 50 MB in all; it names no host or user.",
	.examples = EXAMPLES("spinctl survey -o box.rec.gz",
			     "spinctl survey --budget 1m --cpus 0-31",
			     "spinctl survey --resume -o box.rec.gz --budget 30m",
			     "spinctl show --details box.rec.gz"),
	.flags = FLAGS({ "budget", "SECONDS", "the time for all of it, 30s to 4h (default: 10m)" },
		       EXPERIMENT_FLAGS,
		       { "resume", NULL, "go on with the survey in the file of -o" },
		       { "dry-run", NULL, "print the plan, and measure nothing" }),
	.takes = TAKES_BACKEND | TAKES_FORMAT | TAKES_OUTPUT, .main = survey_main,
	.show = survey_show);
