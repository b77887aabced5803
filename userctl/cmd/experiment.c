// SPDX-License-Identifier: GPL-2.0-only
/* spinctl experiment: ready-made experiments. */
#include <sys/stat.h>

#include "userctl/base/signals.h"
#include "userctl/run/backend.h"
#include "userctl/experiment/plan.h"
#include "userctl/experiment/print.h"

#define BUDGET_S 60.0
#define QUICK_S 11.0

struct job {
	struct options *opts;
	double budget_s;
	const char *folder; /* -o, if it takes a file for each experiment */
	bool all;
	bool hopeless; /* the next experiment would fail as this one did */
	size_t printed;
	struct table csv;
	struct summary summary;
};

static void present(struct job *job, const struct record *const *records, size_t count,
		    enum format format)
{
	struct outcome outcome;

	outcome_analyse(experiment_find(plan_fact(records[0], PLAN_EXPERIMENT)), records, count,
			&outcome);
	if (format == FORMAT_JSON) {
		json_print(outcome_json(&outcome));
	} else if (format == FORMAT_CSV) {
		outcome_csv(&outcome, &job->csv);
	} else {
		fputs(job->printed++ ? "\n\n" : "", stdout);
		outcome_print(&outcome, format);
		summary_add(&job->summary, &outcome);
	}
	outcome_free(&outcome);
}

static int finish(struct job *job, enum format format, int ret)
{
	if (job->csv.count)
		table_print(&job->csv, FORMAT_CSV, 0, stdout);
	if (job->all && job->printed) {
		fputs("\n\n", stdout);
		print_title("Summary", 1, format);
		paragraph(format, stdout, "Machine: %s", job->summary.machine);
		summary_finish(&job->summary);
		summary_print(&job->summary, format);
	}
	summary_free(&job->summary);
	return ret;
}

static int experiment_show(const struct options *opts, const struct record *const *records,
			   size_t count)
{
	struct job job = { 0 };
	int ret = EXIT_OK;

	present(&job, records, count, opts->format);
	if (opts->plot)
		ret = failed("--plot: an experiment has several plots; spinctl report draws them");
	return finish(&job, opts->format, ret);
}

static int list_experiments(enum format format)
{
	const struct experiment *experiment;
	struct table table = { 0 };

	if (format == FORMAT_RECORD)
		return bad_input(
			"format=record: a list is no record; allowed: table, markdown, json or csv");
	table_cell(&table, "name");
	table_cell(&table, "summary");
	for_each_experiment(experiment) {
		table_end_row(&table);
		table_cell(&table, "%s", experiment->name);
		table_cell(&table, "%s", experiment->summary);
	}
	table_print(&table, format, 1, stdout);
	return EXIT_OK;
}

static int list_as_json(void)
{
	const struct experiment *experiment;

	for_each_experiment(experiment) {
		json_t *object = json_object();

		json_put(object, "name", json_text(experiment->name));
		json_put(object, "summary", json_text(experiment->summary));
		json_put(object, "question", json_text(experiment->question));
		json_print(object);
	}
	return EXIT_OK;
}

static int refuse_name(const struct options *opts)
{
	const struct experiment *experiment;
	struct sm_error err;

	if (opts->nr_args == 1)
		sm_fail(&err, "%s: no such experiment", sm_excerpt(opts->args[0]).s);
	else
		sm_fail(&err, "experiment needs one name, and has %d", opts->nr_args);
	sm_fail_more(&err, "; allowed: ");
	for_each_experiment(experiment)
		sm_fail_more(&err, "%s, ", experiment->name);
	return bad_input("%sall or list", err.text);
}

static int measure(struct job *job, struct experiment_plan *plan)
{
	struct records records = { 0 };
	const struct record **made;
	size_t count;
	int ret;

	ret = experiment_run(plan, job->budget_s, &records);
	made = plan_pointers(&records, 0, &count);
	job->hopeless = !count;
	if (job->opts->format == FORMAT_RECORD)
		plan_print_records(&records, stdout);
	else if (count)
		present(job, made, count, job->opts->format);
	fflush(stdout);
	free(made);
	records_free(&records);
	return ret;
}

static int cannot_run(struct job *job, const struct experiment_plan *plan)
{
	const char *why = experiment_why_not(plan);

	summary_skip(&job->summary, plan->experiment, why);
	note("%s cannot run here: %s%s", plan->experiment->name, why, job->all ? "; going on" : "");
	return job->all ? EXIT_OK : EXIT_BAD_INPUT;
}

static int make_folder(const char *path)
{
	if (path && mkdir(path, 0777) && errno != EEXIST)
		return bad_input("-o %s: %s", path, strerror(errno));
	return EXIT_OK;
}

static int run_in_session(struct job *job, struct session *session,
			  const struct experiment *experiment)
{
	struct experiment_plan *plan;
	int ret = experiment_check_flags(session);

	job->hopeless = ret;
	if (ret)
		return ret;
	plan = experiment_plan(session, experiment,
			       flag_value(job->opts, "quick") ? EXTENT_QUICK : EXTENT_FULL);
	if (!plan->nr_parts) {
		ret = cannot_run(job, plan);
	} else if (flag_value(job->opts, "dry-run")) {
		experiment_print_plan(plan, job->budget_s);
	} else {
		ret = make_folder(job->folder);
		job->hopeless = ret;
		if (!ret)
			ret = measure(job, plan);
	}
	experiment_plan_free(plan);
	return ret;
}

/* Each has a session of its own: with the module loaded, only some need to be native. */
static int run_experiment(struct job *job, const struct experiment *experiment)
{
	char *path = job->folder ? xasprintf("%s/%s.rec", job->folder, experiment->name) : NULL;
	const struct sm_impl *native = experiment_native_lock(experiment);
	struct session session;
	int ret;

	if (path)
		job->opts->output = path;
	ret = session_open(&session, job->opts, &native, !!native);
	if (!ret)
		ret = session_close(&session, run_in_session(job, &session, experiment));
	if (path)
		job->opts->output = job->folder;
	free(path);
	return ret;
}

static int run_all(struct job *job)
{
	const struct experiment *experiment;
	int ret = EXIT_OK;

	for_each_experiment(experiment) {
		int failure = run_experiment(job, experiment);

		ret = ret ? ret : failure;
		if (interrupted())
			return ret ? ret : failed("interrupted by a signal");
		if (job->hopeless)
			break;
		/* The session has said why, and once is enough. */
		if (job->opts->backend == BACKEND_AUTO && !module_loaded())
			job->opts->backend = BACKEND_NATIVE;
	}
	return ret;
}

static bool names_folder(const char *path)
{
	struct stat status;

	return *path &&
	       (path[strlen(path) - 1] == '/' || (!stat(path, &status) && S_ISDIR(status.st_mode)));
}

static int take_flags(struct job *job)
{
	struct options *opts = job->opts;
	int ret = experiment_take_flags(opts);

	if (opts->output && (job->all || names_folder(opts->output)))
		job->folder = opts->output;
	job->budget_s = flag_value(opts, "quick") ? QUICK_S : BUDGET_S;
	return ret ? ret : flag_number(opts, "budget", 0.1, 3600, &job->budget_s);
}

static int experiment_main(struct options *opts)
{
	const char *name = opts->nr_args == 1 ? opts->args[0] : "";
	const struct experiment *experiment = experiment_find(name);
	struct job job = { .opts = opts, .all = sm_same_name(name, "all") };
	int ret;

	if (sm_same_name(name, "list"))
		return opts->format == FORMAT_JSON ? list_as_json() :
						     list_experiments(opts->format);
	if (!experiment && !job.all)
		return refuse_name(opts);
	ret = take_flags(&job);
	if (ret)
		return ret;
	ret = experiment ? run_experiment(&job, experiment) : run_all(&job);
	return finish(&job, opts->format, ret);
}

static const char *experiment_completion(size_t index)
{
	static const char *const others[] = { "all", "list" };

	return index < ARRAY_SIZE(others) ? others[index] :
					    experiments[1 + index - ARRAY_SIZE(others)].name;
}

COMMAND(experiment, .order = 70, .summary = "a ready-made experiment", .arguments = "NAME|all|list",
	.description =
		"Repeats an experiment from pgsql-hackers, sized to this machine, in about a minute, and shows the published figures beside its own. The names are tas-vs-cas, pretest, spin-delay, spin-vs-futex, tipping-point, stalled-holder, scheduler-noise, lock-or-atomic and padding; all runs each, and ends with a summary. With all, or if it names a folder, -o saves each one's records there as NAME.rec.",
	.examples = EXAMPLES("spinctl experiment list", "spinctl experiment tas-vs-cas --quick",
			     "spinctl experiment tipping-point --cpus 0-31 -o lwlock.rec",
			     "spinctl experiment all -o my-machine"),
	.flags = FLAGS({ "quick", NULL,
			 "11 seconds for each, with fewer thread counts over the same range" },
		       { "budget", "SECONDS", "the time for each experiment (default: 60)" },
		       EXPERIMENT_FLAGS,
		       { "dry-run", NULL, "print the comparisons that it would run" }),
	.takes = TAKES_BACKEND | TAKES_FORMAT | TAKES_OUTPUT, .completion = experiment_completion,
	.main = experiment_main, .show = experiment_show);
