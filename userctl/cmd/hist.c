// SPDX-License-Identifier: GPL-2.0-only
/* spinctl hist: the module's last run. */
#include "userctl/cli/command.h"
#include "userctl/output/histogram.h"
#include "userctl/record/saver.h"
#include "userctl/run/backend.h"

static int hist_main(struct options *opts)
{
	struct printer printer;
	struct record record;
	struct sm_error err;
	int ret = printer_init(&printer, opts), saved;

	if (ret)
		return ret;
	if (opts->backend == BACKEND_NATIVE)
		return bad_input(
			"backend=native: only the module keeps a last run; save one with run -o, and use show");
	if (!module_loaded())
		return failed(
			"the spinmod module is not loaded, so there is no last run; spinctl run measures without it");
	if (module_last(&record, &err))
		return failed("%s", err.text);
	saved = records_save(&record, 1, opts->output);
	print_record(&printer, &record);
	ret = check_status(&record) ?: histogram_save(&record, opts->plot);
	record_free(&record);
	return ret ? ret : saved;
}

COMMAND(hist, .order = 20, .summary = "print the kernel module's last run",
	.description =
		"Prints the last run of the loaded module, whoever started it. If a run is in progress, it waits for that one.",
	.examples = EXAMPLES("spinctl hist", "spinctl hist --format json -o last.rec"),
	.flags = FLAGS(ROWS_FLAG), .hides = "backend",
	.takes = TAKES_BACKEND | TAKES_FORMAT | TAKES_OUTPUT | TAKES_PLOT, .main = hist_main);
