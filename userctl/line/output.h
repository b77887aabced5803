/* SPDX-License-Identifier: GPL-2.0-only */
/* The costs of an access in words, tables, JSON and a plot. */
#ifndef SPINCTL_LINE_OUTPUT_H
#define SPINCTL_LINE_OUTPUT_H

#include "userctl/line/costs.h"
#include "userctl/output/plot.h"
#include "userctl/output/table.h"

/*
 * userctl/line/advice.c: adds what @mode means for a lock to @sentences, under
 * the keys test_free, test_taken and failed_cas.  One whose cells are empty is
 * left out.
 */
void line_advice(const struct line_mode *mode, struct sm_facts *sentences);

/* userctl/line/print.c */

/* "shared L3", with the kinds of core and the atomics where there is a choice. */
struct sm_word line_table_label(const struct line_costs *costs, const struct line_table *table);
/* What an access costs the farthest pair, in a sentence for each distance.  Free it. */
char *line_answer(const struct line_costs *costs);
/* As FORMAT_TABLE or FORMAT_MARKDOWN.  Needs @costs->count > 0. */
void line_print(const struct line_costs *costs, enum format format);
/* False, with nothing to free, if there is nothing to draw. */
bool line_plot(const struct line_costs *costs, struct plot *plot);

/* userctl/line/export.c */
json_t *line_json(const struct line_costs *costs);
void line_print_csv(const struct line_costs *costs);

#endif
