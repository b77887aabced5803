// SPDX-License-Identifier: GPL-2.0-only
/* A point's metrics in tables, CSV and JSON. */
#include "userctl/output/columns.h"

#define LISTED_true(NAME) METRIC_##NAME,
#define LISTED_false(NAME)
#define LISTED(NAME, key, heading, unit, exported, title, formula) LISTED_##exported(NAME)
const enum metric_id exported_metrics[] = { METRICS(LISTED) METRIC_NONE };

void metric_headings(struct table *table, const enum metric_id *list, enum format format)
{
	for (; *list; list++)
		table_cell(table, "%s",
			   format == FORMAT_CSV ? metrics[*list].key : metrics[*list].heading);
}

void metric_cells(struct table *table, const enum metric_id *list, const struct point *point,
		  enum format format)
{
	for (; *list; list++) {
		if (format == FORMAT_CSV)
			csv_measure(table, point->value[*list]);
		else
			table_cell(table, "%s", show_metric(*list, point->value[*list]).s);
	}
}

void print_metric_key(const enum metric_id *list, const char *more, enum format format, FILE *out)
{
	struct sm_text key = { 0 };

	for (; *list; list++) {
		const char *title = metrics[*list].title;

		sm_text_printf(&key, "%s\"%s\": %c%s.", key.len ? " " : "", metrics[*list].heading,
			       isupper((u8)title[1]) ? *title : tolower((u8)*title), title + 1);
	}
	paragraph(format, out, "%s%s%s", sm_text_str(&key), *more ? " " : "", more);
	sm_text_free(&key);
}

void json_put_metrics(json_t *object, const enum metric_id *list, const struct point *point)
{
	for (; *list; list++)
		json_put(object, metrics[*list].key, json_measure(point->value[*list]));
}

void csv_interval(struct table *table, struct interval interval)
{
	csv_measure(table, interval.value);
	csv_measure(table, interval.low);
	csv_measure(table, interval.high);
}

void json_put_count(json_t *object, const char *key, u64 count)
{
	json_put(object, key, (s64)count < 0 ? json_null() : json_integer((json_int_t)count));
}

void json_put_interval(json_t *object, const char *key, struct interval interval)
{
	json_put(object, key, json_measure(interval.value));
	json_put(object, "low", json_measure(interval.low));
	json_put(object, "high", json_measure(interval.high));
}
