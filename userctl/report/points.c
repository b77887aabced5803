// SPDX-License-Identifier: GPL-2.0-only
/* Puts points into a section's tables and charts. */
#include "userctl/output/words.h"
#include "userctl/report/points.h"

/* Through fewer, a line shows nothing that two numbers do not. */
#define MIN_CURVE_POINTS 3
/* Each may be two lines, and more would leave a small chart all key. */
#define MAX_WAIT_SERIES 4
/* Sets such records apart, since their times did not wait for the lock's cache line. */
#define OLD_WAITS "older kind of hold and think times"

static const enum metric_id usual_details[] = {
	METRIC_HANDOFF_P50,  METRIC_KEPT_P50,  METRIC_P99,	  METRIC_LONGEST_WAIT,
	METRIC_HANDOFFS,     METRIC_MIN_SHARE, METRIC_CPU_PER_OP, METRIC_SPIN_FRACTION,
	METRIC_SLEEPS_PER_S, METRIC_NONE,
};

void write_rate(struct sm_text *out, const struct point *point)
{
	html(out, "<b>%s</b> ops/s <small>", show_rate(point->ops_per_s.value).s);
	if (isfinite(point->ops_per_s.low))
		html(out, "%s to %s</small>", show_rate(point->ops_per_s.low).s,
		     show_rate(point->ops_per_s.high).s);
	else
		html(out, "%zu run%s, no interval</small>", point->nr_records,
		     plural_s(point->nr_records));
}

static void write_details(struct sm_text *out, const enum metric_id *id, const struct point *point)
{
	for (; *id; id++)
		if (isfinite(point->value[*id]))
			html(out, "<span><small>%s</small> %s</span> ", metrics[*id].heading,
			     show_metric(*id, point->value[*id]).s);
	if (point_starved(point))
		html(out, "<small class=\"warn\">a thread starved</small>");
}

struct html_row *points_add(struct points *points, const char *name, const struct point *point)
{
	struct html_table *table = &points->writer->section->table,
			  *details = &points->writer->section->details;
	struct html_row *row = html_table_row(table, name, point->x_text, point->x);
	size_t place = index_number(&table->names, "%s", name);
	struct point copy = *point;

	points->writer->section->metrics = points->details ?: usual_details;
	details->name_heading = table->name_heading;
	details->x_heading = table->x_heading;
	details->by_x = table->by_x;
	write_details(writer_entry(points->writer,
				   html_table_row(details, name, point->x_text, point->x)),
		      points->writer->section->metrics, point);
	if (place >= ARRAY_SIZE(points->series)) {
		points->left_out = sm_max(points->left_out, place + 1 - ARRAY_SIZE(points->series));
		return row;
	}
	/* The chart is drawn when the point is long gone. */
	copy.x_text = row->x_text;
	if (!points->series[place].label)
		points->series[place].label = xasprintf("%s", name);
	series_add(&points->series[place], &copy);
	return row;
}

/* Of the last point of @series, which is under the most load. */
static void chart_waits(struct chart *chart, const struct series *series, const char *axis,
			size_t colour)
{
	static const char *const names[] = {
		[SM_WAITS_ALL] = "", [SM_WAITS_HANDOFF] = ", handoff", [SM_WAITS_KEPT] = ", kept"
	};
	const struct point *last = &series->points[series->count - 1];
	bool apart = isfinite(last->value[METRIC_HANDOFF_P50]);
	enum sm_waits kind;

	for (kind = 0; kind < ARRAY_SIZE(names); kind++) {
		char *label = xasprintf("%.24s%s%s=%.10s%s", series->label,
					*series->label ? " " : "", axis, last->x_text, names[kind]);

		if (apart == (kind != SM_WAITS_ALL))
			chart_percentiles(chart, last, kind, label, colour);
		free(label);
	}
}

void points_end(struct points *points)
{
	struct section *section = points->writer->section;
	struct chart rates = { .x_label = section->table.x_heading,
			       .categories = points->categories };
	struct chart waits = { 0 };
	size_t longest = 0, count = 0, i;

	for (i = 0; i < ARRAY_SIZE(points->series); i++) {
		longest = sm_max(longest, points->series[i].count);
		count += !!points->series[i].count;
	}
	for (i = 0; i < ARRAY_SIZE(points->series); i++) {
		struct series *series = &points->series[i];

		if (series->count && longest >= MIN_CURVE_POINTS)
			chart_series(&rates, series, METRIC_OPS_PER_S, i);
		if (series->count && points->waits && count <= MAX_WAIT_SERIES)
			chart_waits(&waits, series, section->table.x_heading, i);
		series_free(series);
	}
	rates.left_out += points->left_out;
	writer_chart(points->writer, &section->rates, &rates);
	writer_chart(points->writer, &section->waits, &waits);
}

char *settings_of(const struct record *const *records, size_t count)
{
	struct sm_text text = { 0 };
	size_t i, same;

	for (i = 0; count && i < records[0]->res.facts[SM_CONFIG].count; i++) {
		const struct sm_fact *fact = &records[0]->res.facts[SM_CONFIG].items[i];
		const char *value = sm_text_str(&fact->value);

		for (same = 1;
		     same < count && sm_fact_is(&records[same]->res, SM_CONFIG, fact->key, value);)
			same++;
		if (same == count && record_is_setting(records[0], fact))
			sm_text_printf(&text, "%s%s=%s", text.len ? " " : "", fact->key, value);
	}
	for (i = 0; i < count && !record_has_old_waits(records[i]); i++)
		;
	if (i < count)
		sm_text_puts(&text, text.len ? " (" OLD_WAITS ")" : OLD_WAITS);
	return finish_text(&text);
}
