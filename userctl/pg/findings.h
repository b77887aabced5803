/* SPDX-License-Identifier: GPL-2.0-only */
/* What spinctl pg found before it timed anything, in words and as JSON. */
#ifndef SPINCTL_PG_FINDINGS_H
#define SPINCTL_PG_FINDINGS_H

#include "userctl/pg/job.h"

/*
 * Each text is paragraphs that end with a newline.  A line that starts with a
 * blank is laid out already.  The first record of a comparison keeps all three.
 */
struct pg_findings {
	char *alarm; /* what is wrong with a side, which comes before any verdict */
	char *note; /* the rest */
	json_t *data;
};

struct pg_findings pg_findings_make(const struct pg_job *job);
void pg_findings_free(struct pg_findings *findings);

/* "my.patch hangs in lwlock with 2 backends: ...", for a @record that did not end well. */
void pg_findings_say_failure(const char *side, const struct record *record, struct sm_text *out);
/* All that is needed to build and start side @i again.  Free it. */
char *pg_findings_source(const struct pg_job *job, size_t i);

/* findings_json.c */
json_t *pg_findings_json(const struct pg_job *job);

#endif
