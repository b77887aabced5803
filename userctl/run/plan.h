/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A plan is many runs with one id.  It chooses their order and their retries,
 * and makes each of them with plan_step():
 *
 *	struct plan plan = { .kind = "sweep", .session = session, .records = records };
 *
 *	plan_begin(&plan, base);
 *	ret = plan_step(&plan, cfg, &record, &err);	for each run
 *	plan_end(&plan);
 */
#ifndef SPINCTL_RUN_PLAN_H
#define SPINCTL_RUN_PLAN_H

#include "userctl/analysis/facts.h"
#include "userctl/run/session.h"

/*
 * Whose plan it is.  Zeroed, it is that of the command named by its kind, with a
 * new id.  A command that runs several gives them all its own name and one id,
 * and tells them apart by a fact, with plan_select().
 */
struct plan_owner {
	const char *command;
	const char *id;
	const struct plan_value *facts; /* more of them, or NULL */
	const struct plan_value *once; /* likewise, for the first record alone */
};

struct plan {
	const char *kind;
	struct plan_owner owner;
	struct session *session;
	struct records *records; /* where its records are kept; or NULL */
	/* Optional.  Adds a record's place in the plan; any exit code but EXIT_OK refuses it. */
	int (*mark)(void *arg, struct record *record, struct sm_error *err);
	void *arg;
	bool unsaved; /* its runs are its caller's own: they reach neither -o nor the progress bar */
	double done; /* the fraction that the progress bar shows after the next step */

	/* From plan_begin(). */
	struct sm_word id;
	char *settings; /* the given keys of the base */
	char *line;
	struct sm_facts checked; /* the locks that were compared with those of --replay */
};

/* @base has the settings of every run, or is NULL. */
void plan_begin(struct plan *plan, const struct sm_config *base);
void plan_end(struct plan *plan);
/*
 * Run @cfg, and mark, save and keep its @record, whatever the lock did.  Returns
 * an exit code, with the reason in @err; an aborted run is a failure, and is
 * saved unless a signal aborted it.  After a full disk it is the next step that
 * fails.  Free @record only after EXIT_OK, and only if the plan keeps none.
 */
int plan_step(struct plan *plan, const struct sm_config *cfg, struct record *record,
	      struct sm_error *err);
/* Its two halves, for a plan that pools runs.  The first gives EXIT_OK for an aborted run too. */
int plan_run(struct plan *plan, const struct sm_config *cfg, struct record *record,
	     struct sm_error *err);
void plan_keep(struct plan *plan, struct record *record);
/* Whether @plan made @record, perhaps in an earlier attempt. */
bool plan_owns(const struct plan *plan, const struct record *record);

/* Fill @items with 0 to @count - 1, in a random order. */
void plan_shuffle(size_t *items, size_t count, u64 *random);
/* The values of the plan fact "place". */
extern const char *const plan_places[PLACE_SOCKETS + 1];

/* Pointers to the records of @records from index @first on.  Free the array. */
const struct record **plan_pointers(const struct records *records, size_t first, size_t *count);
/* Those of @records whose plan fact @key is @value.  Free the array. */
const struct record **plan_select(const struct record *const *records, size_t count,
				  enum plan_key key, const char *value, size_t *selected);
/* For --format record. */
void plan_print_records(const struct records *records, FILE *out);

#endif
