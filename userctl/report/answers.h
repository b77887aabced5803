/* SPDX-License-Identifier: GPL-2.0-only */
/* What a page opens with: each question, every machine's answer, and the ratios behind them. */
#ifndef SPINCTL_REPORT_ANSWERS_H
#define SPINCTL_REPORT_ANSWERS_H

#include "userctl/compare/compare.h"
#include "userctl/report/table.h"

/* One ratio, on one machine, at one distance. */
struct bar {
	char *subject;
	double order[3];
	struct sm_text where; /* markup */
	struct interval ratio;
	enum verdict verdict;
};

struct question {
	struct sm_text heading; /* these two are markup */
	struct sm_text answers;
	struct index subjects;
	struct bar *bars;
	size_t nr_bars;
};

/* Starts zeroed. */
struct answers {
	struct index keys;
	struct question *questions;
};

/* The question @text about @code, which links to @section.  Good until the next call. */
struct question *question_find(struct answers *answers, size_t section, const char *text,
			       const char *code);
/*
 * Draw the ratio of @row at each of its distances.  Bars with one @subject stand
 * together, and subjects are in the order of their @x, and then of their first bars.
 */
void question_draw(struct question *question, const struct machine *machine, const char *tag,
		   const char *subject, double x, const struct compare_row *row);
/* Append @answers to @out, and free them. */
void answers_write(struct answers *answers, struct frame *frame, struct sm_text *out);

/* "faster 1.250x 1.240 to 1.260" */
void write_ratio(struct sm_text *out, struct interval ratio, enum verdict verdict);

#endif
