/* SPDX-License-Identifier: GPL-2.0-only */
/* The page of spinctl pg. */
#ifndef SPINCTL_PG_PRINT_H
#define SPINCTL_PG_PRINT_H

#include "userctl/pg/findings.h"

/* A compare_present_fn: from records alone, so that show prints the same. */
int pg_present(const struct options *opts, const struct compare_result *result);
/* When nothing was timed. */
void pg_print_findings(const struct pg_job *job, const struct pg_findings *findings);

#endif
