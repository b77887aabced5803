/* SPDX-License-Identifier: GPL-2.0-only */
/* A table with a column for each machine, whose cells are filled in any order. */
#ifndef SPINCTL_REPORT_TABLE_H
#define SPINCTL_REPORT_TABLE_H

#include "userctl/base/index.h"
#include "userctl/report/html.h"
#include "userctl/report/report.h"

/* What keeps a page small and quick to make, however many records there are. */
struct limits {
	size_t machines;
	size_t sections;
	size_t rows; /* of a table */
	size_t datasets; /* of one machine, in a section or a cell */
	size_t figures;
};

/* The columns that all tables of a page have. */
struct frame {
	struct machine *const *machines;
	size_t columns;
	struct limits limits;
	bool shortened; /* a limit was reached */
};

struct html_row {
	struct sm_text head; /* markup: the name, unless the caller writes another */
	char *x_text;
	double order[3];
	struct sm_text *cells;
	struct sm_text remark; /* for the last column */
};

/* Starts zeroed, but for @frame and any of the headings. */
struct html_table {
	struct frame *frame;
	const char *name_heading;
	const char *x_heading; /* NULL if the rows have no x */
	const char *remark_heading;
	bool by_x; /* rows with the same x stand together, rather than those with the same name */

	struct index names;
	struct index keys;
	struct html_row *rows;
};

/* The row of @name at @x, which is made if it is new.  Good until the next call. */
struct html_row *html_table_row(struct html_table *table, const char *name, const char *x_text,
				double x);
/* Start another entry in @machine's cell of @row, marked @tag.  Returns where to write it. */
struct sm_text *html_table_entry(struct html_row *row, const struct machine *machine,
				 const char *tag);
/* Append @table to @out, unless it has no rows, and free it. */
void html_table_write(struct html_table *table, struct sm_text *out);

/* For qsort(): by the first of three keys that differs. */
int order_compare(const double a[3], const double b[3]);

/* Its letter, and @tag unless that is empty. */
void write_letter(struct sm_text *out, const struct machine *machine, const char *tag);
/* Its name, its CPU, and how many of those it has. */
void describe_machine(struct sm_text *out, const struct machine *machine);
/* Its letter and architecture, and @tag unless that is empty. */
void write_machine(struct sm_text *out, const struct machine *machine, const char *tag);
/* Say that @count of @what did not fit. */
void write_left_out(struct sm_text *out, struct frame *frame, size_t count, const char *what);

#endif
