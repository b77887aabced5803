/* SPDX-License-Identifier: GPL-2.0-only */
/* A point's metrics as the columns of a table or a CSV, and as the members of a JSON object. */
#ifndef SPINCTL_OUTPUT_COLUMNS_H
#define SPINCTL_OUTPUT_COLUMNS_H

#include "userctl/analysis/point.h"
#include "userctl/output/json.h"
#include "userctl/output/table.h"
#include "userctl/output/words.h"

/* What CSV and JSON say of every point, beside its throughput. */
extern const enum metric_id exported_metrics[];

/* Each @list ends with METRIC_NONE.  FORMAT_CSV gets keys and plain numbers, the others words. */
void metric_headings(struct table *table, const enum metric_id *list, enum format format);
void metric_cells(struct table *table, const enum metric_id *list, const struct point *point,
		  enum format format);
/* A paragraph that says what their headings mean, and then @more. */
void print_metric_key(const enum metric_id *list, const char *more, enum format format, FILE *out);
void json_put_metrics(json_t *object, const enum metric_id *list, const struct point *point);

/* Its value, low and high. */
void csv_interval(struct table *table, struct interval interval);
/* Null for SM_UNKNOWN. */
void json_put_count(json_t *object, const char *key, u64 count);
/* @key, "low" and "high". */
void json_put_interval(json_t *object, const char *key, struct interval interval);

#endif
