/* SPDX-License-Identifier: GPL-2.0-only */
/* What the commands that compare have in common: their flags, and the way from those to an exit code. */
#ifndef SPINCTL_COMPARE_REQUEST_H
#define SPINCTL_COMPARE_REQUEST_H

#include "userctl/compare/compare.h"

/* clang-format off */
#define COMPARE_FLAGS \
	{ "threads", "N,N...", "compare at each of these counts, such as 1,2,4-8" }, \
	{ "budget", "SECONDS", "how long all of it takes (default: 10)" }, \
	{ "round-ms", "MS", "the length of one round (default: as short as the locks allow)" }, \
	{ "margin", "PERCENT", "ratios within this are equivalent (default: 2)" }, \
	{ "fail-if", "VERDICT,...", "exit with 1 on such a verdict at any distance, such as slower" }
#define COMPARE_THINK_FLAG \
	{ "think-ns", "NS", "mean time outside the lock; 0 is flat out (default: 100 with 2 or more threads)" }
/* clang-format on */

/* Starts zeroed. */
struct compare_request {
	struct compare_plan plan;
	u64 threads[COMPARE_MAX_COUNTS];
	bool fatal[NR_VERDICTS];
	const char *also; /* optional: one more word that --fail-if takes */
	bool fail_on_also;
};

typedef int compare_present_fn(const struct options *opts, const struct compare_result *result);

/* These say what is wrong, and return an exit code. */

/* Fill in all of the plan but its owner, its variants and its locks. */
int compare_take_flags(const struct options *opts, struct compare_request *request);
/* Measure, save, @present, and apply --fail-if. */
int compare_perform(const struct options *opts, const struct compare_request *request,
		    compare_present_fn *present);
/* The same, in a session that is open, and stays so. */
int compare_perform_in(struct session *session, const struct compare_request *request,
		       compare_present_fn *present);
/* Fail if any verdict of @result, at any distance, is @fatal. */
int compare_gate(const struct compare_result *result, const bool *fatal);
/* For a command's show(). */
int compare_show_with(const struct options *opts, const struct record *const *records, size_t count,
		      compare_present_fn *present);
/* Print by --format, and draw --plot. */
int compare_present(const struct options *opts, const struct compare_result *result);
/* Its second half. */
int compare_save_plot(const struct options *opts, const struct compare_result *result);

#endif
