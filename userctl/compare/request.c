// SPDX-License-Identifier: GPL-2.0-only
/* Reads a comparison's flags, and carries it out. */
#include "userctl/analysis/grid.h"
#include "userctl/compare/request.h"

static int take_threads(const struct options *opts, struct compare_plan *plan, u64 *threads)
{
	const char *list = flag_value(opts, "threads");
	struct grid grid = { 0 };
	struct sm_error err;
	int ret = EXIT_OK;
	char *spec;

	if (!list)
		return EXIT_OK;
	spec = xasprintf("threads=%s", list);
	if (grid_add(&grid, spec, &err) || grid_check(&grid, &err))
		ret = bad_input("%s", err.text);
	else if (grid.nr_points > COMPARE_MAX_COUNTS)
		ret = bad_input("threads=%s: too many counts; allowed: %d", sm_excerpt(list).s,
				COMPARE_MAX_COUNTS);
	for (; !ret && plan->nr_threads < grid.nr_points; plan->nr_threads++)
		sm_parse_decimal(grid_value(&grid, plan->nr_threads, 0), 0,
				 &threads[plan->nr_threads]);
	plan->threads = threads;
	grid_free(&grid);
	free(spec);
	return ret;
}

/* "2" or "2%". */
static int take_margin(const struct options *opts, double *margin)
{
	const char *text = flag_value(opts, "margin");
	char *number;
	u64 ppm;
	int ret;

	if (!text)
		return EXIT_OK;
	number = xasprintf("%s", text);
	if (*number && number[strlen(number) - 1] == '%')
		number[strlen(number) - 1] = '\0';
	ret = sm_parse_decimal(number, 4, &ppm);
	free(number);
	if (ret || ppm < 100 || ppm > 900000)
		return bad_input("margin=%s: allowed: a percentage from 0.01 to 90",
				 sm_excerpt(text).s);
	*margin = (double)ppm / 1e6;
	return EXIT_OK;
}

static int add_verdicts(const char *list, struct compare_request *request)
{
	char *copy = xasprintf("%s", list), *rest = copy, *word;
	int ret = EXIT_OK, i;

	while (!ret && (word = strsep(&rest, ","))) {
		for (i = 0; i < NR_VERDICTS && !sm_same_name(word, verdict_names[i]); i++)
			;
		if (i < NR_VERDICTS)
			request->fatal[i] = true;
		else if (request->also && sm_same_name(word, request->also))
			request->fail_on_also = true;
		else
			ret = bad_input(
				"fail-if=%s: unknown verdict; allowed: slower, faster, equivalent, inconclusive, depends%s%s",
				sm_excerpt(word).s, request->also ? ", " : "", request->also ?: "");
	}
	free(copy);
	return ret;
}

int compare_take_flags(const struct options *opts, struct compare_request *request)
{
	struct compare_plan *plan = &request->plan;
	int ret = flag_number(opts, "budget", 0.01, COMPARE_MAX_BUDGET_S, &plan->budget_s), i;

	if (!ret)
		ret = flag_number(opts, "round-ms", 0.01, 3600000, &plan->round_ms);
	if (!ret)
		ret = take_margin(opts, &plan->margin);
	for (i = 0; i < opts->nr_uses && !ret; i++)
		if (!strcmp(opts->uses[i].flag->name, "fail-if"))
			ret = add_verdicts(opts->uses[i].value, request);
	if (!ret && sm_given(&opts->cfg, DURATION_MS))
		ret = bad_input(
			"--duration-ms: compare takes --budget SECONDS for the whole, and --round-ms for one round");
	plan->base = &opts->cfg;
	plan->think_ns = COMPARE_THINK_NS;
	return ret ? ret : take_threads(opts, plan, request->threads);
}

int compare_save_plot(const struct options *opts, const struct compare_result *result)
{
	struct plot plot;

	fflush(stdout);
	if (!opts->plot)
		return EXIT_OK;
	if (!compare_plot(result, &plot))
		return failed("%s was not drawn: there is no ratio", opts->plot);
	return plot_save(&plot, opts->plot);
}

int compare_present(const struct options *opts, const struct compare_result *result)
{
	if (opts->format != FORMAT_RECORD)
		compare_print(result, opts->format);
	return compare_save_plot(opts, result);
}

int compare_gate(const struct compare_result *result, const bool *fatal)
{
	const struct compare_distance *at;
	const struct compare_row *row;
	int ret = EXIT_OK;

	for_each_row(row, result) {
		enum verdict verdict = row->verdict;
		char *sentence;

		for_each_distance(at, row)
			verdict = fatal[at->verdict] ? at->verdict : verdict;
		if (!row->baseline || !fatal[verdict])
			continue;
		sentence = compare_sentence(result, row, NULL);
		ret = failed("--fail-if %s: %s%s%s", verdict_names[verdict], row->lock,
			     *row->lock ? ": " : "", sentence);
		free(sentence);
	}
	return ret;
}

int compare_perform_in(struct session *session, const struct compare_request *request,
		       compare_present_fn *present)
{
	struct records records = { 0 };
	struct compare_result result;
	int ret = compare_run(session, &request->plan, &records, &result);

	if (session->opts->format == FORMAT_RECORD)
		plan_print_records(&records, stdout);
	if (records.count && ret != EXIT_BAD_INPUT) {
		int shown = present(session->opts, &result);

		ret = ret ?: compare_gate(&result, request->fatal) ?: shown;
	}
	compare_free(&result);
	records_free(&records);
	return ret;
}

int compare_perform(const struct options *opts, const struct compare_request *request,
		    compare_present_fn *present)
{
	struct session session;
	int ret = compare_open(&session, opts, &request->plan);

	return ret ?: session_close(&session, compare_perform_in(&session, request, present));
}

int compare_show_with(const struct options *opts, const struct record *const *records, size_t count,
		      compare_present_fn *present)
{
	struct compare_result result;
	int ret;

	compare_analyse(records, count, &result);
	ret = result.first ? present(opts, &result) :
			     failed("these records of compare lack their plan; try show --each");
	compare_free(&result);
	return ret;
}
