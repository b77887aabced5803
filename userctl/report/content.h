/* SPDX-License-Identifier: GPL-2.0-only */
/* What each kind of dataset adds to a page, and the page's other parts. */
#ifndef SPINCTL_REPORT_CONTENT_H
#define SPINCTL_REPORT_CONTENT_H

#include "userctl/report/section.h"

/* transfers.c */
void add_matrix(struct contents *contents, const struct dataset *dataset);
void add_access(struct contents *contents, const struct dataset *dataset);

/* comparisons.c */
void add_experiment(struct contents *contents, const struct dataset *dataset);
void add_comparison(struct contents *contents, const struct dataset *dataset);

/* sweeps.c */
void add_sweep(struct contents *contents, const struct dataset *dataset);
void add_runs(struct contents *contents, const struct dataset *dataset);

/* machines.c */
void write_machines(struct frame *frame, struct sm_text *out);

/* style.c */
extern const char page_style[];

#endif
