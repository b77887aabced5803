// SPDX-License-Identifier: GPL-2.0-only
/* Sweeps, and the single runs that belong to no plan. */
#include "userctl/output/origin.h"
#include "userctl/output/words.h"
#include "userctl/report/content.h"
#include "userctl/report/points.h"
#include "userctl/sweep/sweep.h"

#define MAX_SKIPPED_LISTED 12

static void add_series(struct points *points, const struct sweep_result *sweep,
		       const struct series *series, const char *settings)
{
	const struct writer *writer = points->writer;
	double ns = sweep->nr_distances > 1 ? series_transfer_ns(series) : NAN;
	char *question = xasprintf("How does the throughput%s%s change with %s?",
				   *series->label ? " of " : "", series->label,
				   writer->section->table.x_heading);
	char *name = isnan(ns) ? xasprintf("%s", series->label) :
				 xasprintf("%s%sCPUs %s apart", series->label,
					   *series->label ? ", " : "", show_distance(ns).s);
	char *answer = sweep_answer(sweep, series);
	const struct point *point;

	for (point = series->points; point < series->points + series->count; point++)
		write_rate(writer_entry(writer, points_add(points, name, point)), point);
	writer_answer(writer, question, settings, answer);
	free(answer);
	free(name);
	free(question);
}

static void add_skipped(const struct writer *writer, const struct sweep_result *sweep)
{
	size_t i;

	for (i = 0; i < sweep->nr_skipped && i < MAX_SKIPPED_LISTED; i++) {
		char *label = grid_label(&sweep->grid, sweep->skipped[i].index, -1);

		html(writer_item(writer, &writer->section->notes), "not run: <code>%s</code> (%s)",
		     label, sweep->skipped[i].reason);
		free(label);
	}
	if (i < sweep->nr_skipped)
		html(writer_item(writer, &writer->section->notes), "%zu more points were not run",
		     sweep->nr_skipped - i);
}

/* The settings that all of its points share, and the thread count if no row names it.  Free them. */
static char *shared_settings(const struct sweep_result *sweep, const char *axis)
{
	const struct record **records = xcalloc(sweep->nr_points, sizeof(*records));
	const struct series *series;
	size_t count = 0, i;
	bool fixed = strcmp(axis, "threads") != 0;
	char *settings, *all;

	for (series = sweep->series; series < sweep->series + sweep->nr_series; series++) {
		for (i = 0; i < series->count; i++) {
			records[count++] = series->points[i].record;
			fixed &= series->points[i].threads ==
				 record_number(records[0], SM_CONFIG, "threads");
		}
	}
	all = settings = settings_of(records, count);
	if (fixed && count) {
		all = xasprintf("threads=%s%s%s", sm_fact(&records[0]->res, SM_CONFIG, "threads"),
				*settings ? " " : "", settings);
		free(settings);
	}
	free(records);
	return all;
}

void add_sweep(struct contents *contents, const struct dataset *dataset)
{
	const struct series *series;
	const struct sm_param *param;
	struct sweep_result sweep;
	struct writer writer;
	struct points points = { &writer, .waits = true };
	const char *axis = "?";
	char *settings, *key;

	sweep_analyse(dataset->records, dataset->count, &sweep);
	if (sweep.grid.nr_axes) {
		/* The parameter's own name, since the sweep's is gone before the table is written. */
		param = sm_param_find(sweep.grid.axes[sweep.x_axis].key);
		axis = param ? param->key : axis;
		points.categories = !sweep.grid.axes[sweep.x_axis].numeric;
	}
	settings = shared_settings(&sweep, axis);
	key = xasprintf("%s\n%s", axis, settings);
	if (writer_begin(&writer, contents, dataset, NULL, key)) {
		writer_title(&writer, "A sweep over ", axis, settings);
		writer.section->table.x_heading = axis;
		for (series = sweep.series; series < sweep.series + sweep.nr_series; series++)
			if (series->count)
				add_series(&points, &sweep, series, settings);
		points_end(&points);
		writer_warnings(&writer, &sweep.warnings);
		add_skipped(&writer, &sweep);
		writer_origin(&writer, dataset->records[0]);
	}
	free(key);
	free(settings);
	sweep_free(&sweep);
}

/* Its settings, its code's source, and the CPUs if they were chosen.  Free it. */
static char *run_name(const struct record *record)
{
	char *settings = settings_of(&record, 1), *source = source_line(record);
	bool placed = sm_was_given(&record->res, "cpus");
	char *name = xasprintf("%s%s%s%s%s%s", settings, placed ? " cpus=" : "",
			       placed ? sm_fact(&record->res, SM_CONFIG, "cpus") : "",
			       *source ? " (" : "", source, *source ? ")" : "");

	free(settings);
	free(source);
	return name;
}

/* Runs are repeats of one another if they have the same settings, CPUs, context and distance. */
static struct point *pool_runs(const struct dataset *dataset, size_t *count)
{
	struct point *pooled = xcalloc(1, sizeof(*pooled));
	struct index configs = { 0 };
	size_t i, at;

	for (*count = 0, i = 0; i < dataset->count; i++) {
		const struct record *record = dataset->records[i];
		unsigned int distance = 0;
		char *name;

		if (!record_counts(record))
			continue;
		name = run_name(record);
		do
			at = index_number(&configs, "%s\n%s\n%s\n%s\n%u", name,
					  sm_fact(&record->res, SM_CONFIG, "threads"),
					  sm_fact(&record->res, SM_CONFIG, "cpus"),
					  sm_fact(&record->res, SM_CONFIG, "context"), distance++);
		while (at < *count && transfers_differ(record_transfer_ns(record),
						       record_transfer_ns(pooled[at].record)));
		if (at == *count) {
			pooled = room_for_one(pooled, (*count)++, sizeof(*pooled));
			pooled[at] = point_of("", record);
		}
		point_add(&pooled[at], record);
		free(name);
	}
	index_free(&configs);
	return pooled;
}

static void add_run(struct points *points, struct point *point)
{
	const struct writer *writer = points->writer;
	char *name = run_name(point->record);
	char *question = xasprintf("How fast is %s with %s thread%s?", name, point->x_text,
				   plural_s(point->threads));
	struct sm_error answer;
	struct sm_text *entry;

	point_measure(point);
	entry = writer_entry(writer, points_add(points, name, point));
	write_rate(entry, point);
	html(entry, " <small>cpus=%s</small>", sm_fact(&point->record->res, SM_CONFIG, "cpus"));
	sm_fail(&answer, "It did %s operations a second in %zu run%s",
		show_rate(point->ops_per_s.value).s, point->nr_records,
		plural_s(point->nr_records));
	if (isfinite(point->ops_per_s.low))
		sm_fail_more(&answer, ", with a 95%% interval from %s to %s.",
			     show_rate(point->ops_per_s.low).s, show_rate(point->ops_per_s.high).s);
	else
		sm_fail_more(&answer, ", too few for an interval.");
	if (isfinite(point->value[METRIC_TRANSFER])) {
		html(entry, " <small>while %s apart</small>",
		     show_distance(point->value[METRIC_TRANSFER]).s);
		sm_fail_more(&answer, " The CPUs were %s apart.",
			     show_distance(point->value[METRIC_TRANSFER]).s);
	}
	writer_answer(writer, question, "", answer.text);
	writer_origin(writer, point->record);
	free(question);
	free(name);
}

void add_runs(struct contents *contents, const struct dataset *dataset)
{
	struct writer writer;
	struct points points = { &writer, .waits = true };
	size_t count, i;
	struct point *pooled = pool_runs(dataset, &count);
	size_t shown = sm_min(count, contents->frame.limits.rows);
	const char *workload = sm_fact(&dataset->records[0]->res, SM_CONFIG, "workload");

	if (count && writer_begin(&writer, contents, dataset, NULL, workload)) {
		if (writer.first) {
			writer_title(&writer, "Single runs: ", workload, "");
			html(&writer.section->intro,
			     "These give no verdict: a lock can differ from itself from one run to the next. <code>spinctl compare</code> gives one.");
		}
		writer.section->table.x_heading = "threads";
		writer.section->table.by_x = true;
		for (i = 0; i < shown; i++)
			add_run(&points, &pooled[i]);
		points_end(&points);
		write_left_out(&writer.section->figures, &contents->frame, count - shown,
			       "configs");
	}
	for (i = 0; i < count; i++)
		point_free(&pooled[i]);
	free(pooled);
}
