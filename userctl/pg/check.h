/* SPDX-License-Identifier: GPL-2.0-only */
/* Whether a side's locks are right: runs pg/check/, which searches their interleavings for a bug. */
#ifndef SPINCTL_PG_CHECK_H
#define SPINCTL_PG_CHECK_H

#include <jansson.h>

#include "userctl/pg/side.h"

#define CHECK_SEED 1
#define CHECK_MAX_SCHEDULES 1000000000

struct check_request {
	u32 seed; /* of the first schedule, from which the others' follow */
	u64 schedules; /* 0 for the default, which pg/check/main.c sets */
	const char *const
		*changed; /* the names of the functions that differ from the first side's */
	size_t changed_count;
};

/* From best to worst. */
enum check_status {
	CHECK_NOT_RUN,
	CHECK_OK,
	CHECK_IMPOSSIBLE, /* the side may be right or wrong */
	CHECK_STUCK,
	CHECK_VIOLATION,
};

struct check_step {
	unsigned int backend; /* from 1 */
	const char *function;
	const char *file;
	unsigned int line;
	const char *action;
	const char *state; /* of the lock, after the step */
	bool changes; /* that state */
};

/* Starts zeroed.  The search ends at its first failure. */
struct check {
	const struct side *side;
	enum check_status status;
	u64 schedules;
	bool without_assertions; /* the side cannot be mixed with code that has them */
	const char **unreached; /* changed lock functions that no scenario ran */
	size_t unreached_count;

	const char *problem; /* the failure, or why the check is impossible */
	u32 seed;
	struct check_step *steps; /* none if the server failed as it started */
	size_t step_count;

	struct sm_text report; /* holds the strings above */
};

/*
 * @side has been built to SIDE_SERVER.  Returns an exit code, which is EXIT_OK
 * whatever the check found.  Free @check either way.
 */
int check_run(const struct side *side, const struct check_request *request, struct check *check);
void check_free(struct check *check);

static inline bool check_failed(const struct check *check)
{
	return check->status == CHECK_STUCK || check->status == CHECK_VIOLATION;
}

/* "ok", "violation", "stuck" or "unchecked". */
const char *check_status_name(enum check_status status);

/*
 * Append what was found, the answer first: a line for each paragraph, and indented
 * lines for the steps.  A long schedule loses its start unless @details.
 */
void check_describe(const struct check *check, bool details, struct sm_text *out);
/*
 * The worst status of @checks, the fewest schedules that one of them tried,
 * failures[], and each one's own result in sides[].  Those not run are left out.
 */
json_t *check_json(const struct check *checks, size_t count);

#endif
