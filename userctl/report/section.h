/* SPDX-License-Identifier: GPL-2.0-only */
/* What a page holds before it is written: its answers, and the sections that fold away. */
#ifndef SPINCTL_REPORT_SECTION_H
#define SPINCTL_REPORT_SECTION_H

#include "userctl/output/chart.h"
#include "userctl/report/answers.h"

/* Charts that stand side by side, and so share their axes. */
struct gallery {
	struct chart *charts;
	struct sm_text *captions;
	size_t count;
};

/* What was measured in the same way, on any machine.  Its texts are markup. */
struct section {
	size_t number;
	const struct section *parent; /* NULL if it folds by itself */
	size_t *datasets; /* by column: how many it has had */
	size_t left_out; /* datasets */

	struct sm_text title;
	struct sm_text intro;
	struct html_table table;
	struct html_table details;
	const enum metric_id *metrics; /* of those details */
	struct gallery rates;
	struct gallery waits;
	struct sm_text figures; /* that are drawn already */
	struct sm_text notes; /* these two are items of a list */
	struct sm_text origins;
	struct sm_text source; /* of the published figures */
};

/* Starts zeroed, but for @frame and @draw. */
struct contents {
	struct frame frame;
	struct answers answers;
	struct section **sections;
	struct index keys;
	struct index tags;
	size_t folds; /* sections without a parent */
	size_t left_out; /* of those */

	/* plot_render(), or NULL once it has turned out that nothing can be drawn. */
	int (*draw)(const struct plot *plot, enum plot_kind kind, struct sm_text *picture,
		    struct sm_error *err);
	struct sm_error plot_error; /* why a plot is missing, or "" */
	size_t figures;
};

/* One dataset, as it fills one section. */
struct writer {
	struct contents *contents;
	const struct dataset *dataset;
	struct section *section;
	bool first; /* the section is new, and needs its title */
	struct sm_word tag; /* tells the dataset from its machine's others there */
};

/* Fill @writer for the section @key of @parent, which may be NULL.  False if there is no room. */
bool writer_begin(struct writer *writer, struct contents *contents, const struct dataset *dataset,
		  const struct section *parent, const char *key);

/* Each of these returns where to write the dataset's markup. */

struct sm_text *writer_entry(const struct writer *writer, struct html_row *row);
/* An item of @list, which starts with the machine. */
struct sm_text *writer_item(const struct writer *writer, struct sm_text *list);

/* Answer the question @text about @code with @sentences, unless the machine is emulated. */
struct question *writer_answer(const struct writer *writer, const char *text, const char *code,
			       const char *sentences);
/* Give the section, if it is new, the title @lead + @name, with @code after it unless that is empty. */
void writer_title(const struct writer *writer, const char *lead, const char *name,
		  const char *code);
void writer_warnings(const struct writer *writer, const struct sm_facts *warnings);
/* Say which command and which build made @record. */
void writer_origin(const struct writer *writer, const struct record *record);
/* These two take over what they are given. */
void writer_chart(const struct writer *writer, struct gallery *gallery, struct chart *chart);
void writer_plot(const struct writer *writer, struct plot *plot, const char *caption);

/* Append the sections to @out, and free them. */
void sections_write(struct contents *contents, struct sm_text *out);

#endif
