// SPDX-License-Identifier: GPL-2.0-only
/* fake-c2c [C2C-FLAG...]: prints the records of a plan that never ran; see HWLOC_SYNTHETIC. */
#include "tests/tools/fake_c2c.h"
#include "userctl/c2c/pool.h"

static void print(void *unused, const struct record *record)
{
	struct sm_text text = { 0 };

	record_write(record, &text);
	print_text(&text, stdout);
}

int main(int argc, char **argv)
{
	static struct c2c_plan plan;
	static struct c2c_run run;
	static struct options opts;
	static struct session session;
	static struct c2c_pool pool = { .emit = print };
	bool help;

	argv[0] = "c2c";
	if (options_parse(&opts, command_find("c2c"), argv, &help))
		return EXIT_BAD_INPUT;
	opts.backend = BACKEND_NATIVE;
	opts.format = FORMAT_RECORD;
	if (c2c_plan_request(&plan, &opts) || session_open(&session, &opts, NULL, 0) ||
	    c2c_plan_settle(&plan, &session))
		return EXIT_BAD_INPUT;
	while (c2c_plan_next(&plan, &run)) {
		struct record record;

		fake_c2c_record(&plan, &run, &record);
		if (plan.pooled)
			c2c_pool_add(&pool, run.cfg.op, &record);
		else
			print(NULL, &record);
		record_free(&record);
	}
	c2c_pool_flush(&pool);
	return fflush(stdout) ? EXIT_FAILED : EXIT_OK;
}
