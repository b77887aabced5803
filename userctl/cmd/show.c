// SPDX-License-Identifier: GPL-2.0-only
/* spinctl show: saved records. */
#include "userctl/cli/command.h"
#include "userctl/output/histogram.h"
#include "userctl/record/saver.h"
#include "userctl/record/plan_facts.h"

/* The command that can print @group as a whole, if that is what is wanted. */
static const struct command *summarizer(const struct options *opts, const struct plan_group *group)
{
	const struct command *command = command_find(group->command);
	bool for_people = opts->format == FORMAT_TABLE || opts->format == FORMAT_MARKDOWN;

	if (!command || !command->show || flag_value(opts, "each") || opts->format == FORMAT_RECORD)
		return NULL;
	return for_people || opts->plot || flag_value(opts, "summary") ? command : NULL;
}

/* FILE.svg for the first plot, then FILE-2.svg and so on. */
static char *plot_path(const char *path, size_t number)
{
	const char *extension = strrchr(path, '.');

	if (number == 1)
		return xasprintf("%s", path);
	return xasprintf("%.*s-%zu%s", (int)(extension - path), path, number, extension);
}

static int plot_runs(const char *plot, const struct records *records)
{
	int ret = EXIT_OK;
	size_t i;

	for (i = 0; i < records->count && !ret; i++) {
		char *path = plot_path(plot, i + 1);

		ret = histogram_save(&records->items[i], path);
		free(path);
	}
	return ret;
}

static int show_groups(struct options *opts, struct printer *printer, const struct records *records)
{
	const char *plot = opts->plot;
	size_t count, plots = 0, i, j;
	/* A survey's summary has no plot, and its parts do. */
	struct plan_group *groups =
		plan_groups(records, !plot && !flag_value(opts, "details"), &count);
	int ret = EXIT_OK;

	for (i = 0; i < count; i++) {
		const struct command *command = summarizer(opts, &groups[i]);
		char *path;

		for (j = 0; !command && j < groups[i].count; j++)
			print_record(printer, groups[i].records[j]);
		if (!command)
			continue;
		if (printer->printed++ && opts->format != FORMAT_JSON)
			putchar('\n');
		path = plot ? plot_path(plot, ++plots) : NULL;
		opts->plot = path;
		if (command->show(opts, groups[i].records,
				  drop_repeats(groups[i].records, groups[i].count)))
			ret = EXIT_FAILED;
		opts->plot = plot;
		free(path);
	}
	plan_groups_free(groups, count);
	return plot && !plots ? plot_runs(plot, records) : ret;
}

static int show_main(struct options *opts)
{
	struct records records = { 0 };
	struct printer printer;
	int ret = printer_init(&printer, opts), shown;

	if (ret)
		return ret;
	if (!opts->nr_args)
		return bad_input("show needs a file of records, or - for standard input");
	ret = records_load_all(&records, opts->args, opts->nr_args);
	/* Not after damage: -o could name the very file, which would seem whole from then on. */
	if (!ret)
		ret = records_save(records.items, records.count, opts->output);
	else if (opts->output)
		note("%s was not written", opts->output);
	shown = show_groups(opts, &printer, &records);
	records_free(&records);
	return ret ? ret : shown;
}

COMMAND(show, .order = 30, .summary = "saved records", .arguments = "FILE...",
	.description =
		"Prints saved records, even out of a quoted mail. Those of a comparison, a sweep or a survey are printed as that command printed them; as JSON or CSV, each record is one line. A damaged record is named, and the others are still read.",
	.examples = EXAMPLES("spinctl show tas.rec", "spinctl show --format csv *.rec",
			     "spinctl show sweep.rec --plot sweep.svg"),
	.flags = FLAGS(ROWS_FLAG, { "details", NULL, "print every table of a survey or a patch" },
		       { "each", NULL, "print every record by itself" },
		       { "summary", NULL,
			 "as JSON or CSV too, print what the command that saved them did" }),
	.takes = TAKES_FORMAT | TAKES_OUTPUT | TAKES_PLOT, .main = show_main);
