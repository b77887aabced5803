/* SPDX-License-Identifier: GPL-2.0-only */
/* Tables, printed for mail, as Markdown or as CSV.  In each of them a cell stays text. */
#ifndef SPINCTL_OUTPUT_TABLE_H
#define SPINCTL_OUTPUT_TABLE_H

#include "userctl/base/memory.h"
#include "userctl/base/message.h"
#include "userctl/base/words.h"
#include "userctl/output/format.h"

/* Starts zeroed.  The first row is the heading. */
struct table {
	char **cells;
	size_t count;
	size_t columns;
};

void table_cell(struct table *table, const char *fmt, ...) sm_printf(2, 3);
/* @names ends with NULL. */
void heading_cells(struct table *table, const char *const *names);
/* A number for programs; empty for NaN. */
void csv_measure(struct table *table, double value);
/* The first row decides the number of columns.  A shorter one is filled with empty cells. */
void table_end_row(struct table *table);

/*
 * Print @table and free it.  FORMAT_TABLE is plain ASCII within SM_COLUMNS:
 * columns that do not fit follow in another block, beside the first @keys
 * again, and a cell that is too long by itself is cut.
 */
void table_print(struct table *table, enum format format, size_t keys, FILE *out);
/* For one that is not printed. */
void table_free(struct table *table);

/* A paragraph to go with a table: filled ASCII for mail, escaped for Markdown, nothing for CSV. */
void paragraph(enum format format, FILE *out, const char *fmt, ...) sm_printf(3, 4);
/* The blank line between two parts of the output. */
void print_gap(enum format format, FILE *out);

/* One CSV field, quoted if need be, and never one that a spreadsheet would take for a formula. */
void csv_field(const char *text, FILE *out);

#endif
