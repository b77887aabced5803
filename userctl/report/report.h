/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Records, sorted by machine and by plan.  Each plan is then analysed by the
 * code that made it, and writes its cells into the tables of a page.
 */
#ifndef SPINCTL_REPORT_REPORT_H
#define SPINCTL_REPORT_REPORT_H

#include "userctl/analysis/facts.h"

struct machine {
	struct sm_word letter;
	size_t column;
	bool emulated;
	const struct record **records; /* never empty */
	size_t count;
};

/* In the order of the page. */
enum dataset_kind {
	DATASET_MATRIX,
	DATASET_ACCESS,
	DATASET_EXPERIMENT,
	DATASET_COMPARE,
	DATASET_SWEEP,
	DATASET_RUNS,
};

/* What is analysed as a whole: a plan, one experiment of it, or the single runs of a workload. */
struct dataset {
	enum dataset_kind kind;
	struct machine *machine;
	size_t rank; /* of its experiment, in the catalog */
	size_t number; /* in the input */
	struct sm_text setup; /* what tells it from the machine's others, such as "native"; or "" */
	const struct record **records; /* never empty */
	size_t count;
};

/* Points into the records, which must outlive it. */
struct report {
	size_t nr_records;
	size_t repeats; /* records that were there already, and count once */
	struct machine **machines; /* by column; emulated ones come last */
	size_t nr_machines;
	struct dataset *datasets; /* by kind, rank and machine */
	size_t nr_datasets;
};

void report_build(struct report *report, const struct records *records);
void report_free(struct report *report);

#endif
