/* SPDX-License-Identifier: GPL-2.0-only */
/* The facts that say where a run stands in its plan.  Each is declared here, once, with its type. */
#ifndef SPINCTL_RECORD_PLAN_FACTS_H
#define SPINCTL_RECORD_PLAN_FACTS_H

#include "userctl/record/record.h"

enum fact_type {
	FACT_TEXT,
	FACT_PARAGRAPHS, /* the one kind of text whose newlines are read back */
	FACT_NUMBER, /* never negative */
	FACT_FLAG, /* set if it is 1 */
	FACT_FAMILY, /* texts whose keys all begin so, such as vary1 and vary2 */
};

/* clang-format off */
#define PLAN_FACTS(X) \
	/* Every plan */ \
	X(COMMAND, "command", TEXT) \
	X(ID, "id", TEXT) \
	X(KIND, "kind", TEXT)			/* how to analyse it: compare, sweep, ... */ \
	X(LINE, "line", TEXT)			/* the command line */ \
	X(BASE, "base", TEXT)			/* the parameters that were given for every run */ \
	X(PLACE, "place", TEXT) \
	/* A comparison */ \
	X(VARIANT, "variant", NUMBER) \
	X(NAME, "name", TEXT)			/* the variant's label */ \
	X(SETTINGS, "settings", TEXT)		/* the variant's own parameters */ \
	X(PINNED, "pinned", FLAG)		/* its code was held at one address */ \
	X(SERIES, "series", NUMBER) \
	X(PAIR, "pair", NUMBER) \
	X(PILOT, "pilot", FLAG)			/* a trial round, which does not count */ \
	X(COMPARISONS, "comparisons", NUMBER)	/* that the intervals are corrected for */ \
	X(MARGIN_PPM, "margin_ppm", NUMBER) \
	X(BUDGET_MS, "budget_ms", NUMBER) \
	X(AT_US, "at_us", NUMBER)		/* since the comparison began */ \
	X(LAST, "last", FLAG) \
	/* A comparison of PostgreSQL trees */ \
	X(LOCK, "lock", TEXT)			/* the operation */ \
	X(SOURCE, "source", TEXT)		/* what the variant was built from */ \
	X(NOTE, "note", PARAGRAPHS) \
	X(ALARM, "alarm", PARAGRAPHS)			/* what went wrong with a side before it was timed */ \
	X(FINDINGS, "findings", TEXT)		/* as JSON: the changed functions, and the check */ \
	/* A sweep */ \
	X(VARY, "vary", FAMILY)			/* each axis, from 1 */ \
	X(POINT, "point", NUMBER) \
	X(REPEAT, "repeat", NUMBER) \
	X(REPEATS, "repeats", NUMBER) \
	X(WHY, "why", FAMILY)			/* each reason not to run a point, from 1 */ \
	X(SKIP, "skip", FAMILY)			/* the points that it kept from running */ \
	/* c2c and line */ \
	X(ROUND, "round", NUMBER) \
	X(ROUNDS, "rounds", NUMBER) \
	X(PAIRS, "pairs", TEXT)			/* all, or sample */ \
	X(PARALLEL, "parallel", FLAG) \
	X(MEASUREMENTS, "measurements", NUMBER) \
	X(TOPOLOGY, "topology", TEXT) \
	X(RELATION, "relation", TEXT) \
	X(CORES, "cores", TEXT) \
	X(OPS, "ops", TEXT) \
	X(STATES, "states", TEXT) \
	X(NO, "no_", FAMILY)			/* why a state or an experiment was left out */ \
	/* run --explain */ \
	X(EXPLAIN, "explain", TEXT) \
	X(TRANSFER_NS, "transfer_ns", NUMBER) \
	X(TRANSFER_PAIRS, "transfer_pairs", NUMBER) \
	X(TRANSFERS_PER_OP, "transfers_per_op", NUMBER) \
	X(TRANSFERS_PER_HANDOFF, "transfers_per_handoff", NUMBER) \
	X(ALONE_NS, "alone_ns", NUMBER) \
	X(HANDOFF_NS, "handoff_ns", NUMBER) \
	/* An experiment */ \
	X(EXPERIMENT, "experiment", TEXT) \
	X(QUESTION, "question", TEXT) \
	X(PART, "part", TEXT) \
	X(TITLE, "title", TEXT) \
	X(PARTS, "parts", NUMBER) \
	X(CPUS, "cpus", NUMBER) \
	X(LEFT_OUT, "left_out", TEXT) \
	/* A survey */ \
	X(SURVEY, "survey", TEXT)		/* its id */ \
	X(SURVEY_MS, "survey_ms", NUMBER)	/* its budget */ \
	X(SURVEY_AT_MS, "survey_at_ms", NUMBER) \
	X(SURVEY_BASE, "survey_base", TEXT) \
	X(SURVEY_BACKEND, "survey_backend", TEXT) \
	X(SURVEY_CPUS, "survey_cpus", TEXT)	/* those that it may use */ \
	X(PROBE, "probe", TEXT)

enum plan_key {
#define X(id, name, type) PLAN_##id,
	PLAN_FACTS(X)
#undef X
	NR_PLAN_KEYS
};
/* clang-format on */

/* One fact, as it stands in a record.  A list of them ends with a NULL @value. */
struct plan_value {
	enum plan_key key;
	const char *value;
};

const char *plan_key_name(enum plan_key key);
/* The type of the fact that a record calls @name.  One of a later release is a text. */
enum fact_type plan_type_of(const char *name);

/* "" if @record lacks it. */
const char *plan_fact(const struct record *record, enum plan_key key);
bool plan_is(const struct record *record, enum plan_key key, const char *value);
/* SM_UNKNOWN unless @record has it as a whole number. */
u64 plan_number(const struct record *record, enum plan_key key);
bool plan_flag(const struct record *record, enum plan_key key);
/* The one of the family @key whose name ends in @member, or "". */
const char *plan_member(const struct record *record, enum plan_key key, const char *member);

/* These are for a fresh record. */
void plan_set(struct record *record, enum plan_key key, const char *fmt, ...) sm_printf(3, 4);
void plan_set_member(struct record *record, enum plan_key key, const char *member,
		     const char *value);

/*
 * The records of one plan: those with the same plan command and id, in order.
 * A record that belongs to no plan is a group by itself, whose command is "".
 */
struct plan_group {
	const char *command;
	const struct record **records;
	size_t count;
};

/*
 * In the order of their first records.  With @surveys, the plans of one survey
 * are one group, whose command is "survey".  Good as long as @records is not changed.
 */
struct plan_group *plan_groups(const struct records *records, bool surveys, size_t *count);
void plan_groups_free(struct plan_group *groups, size_t count);

#endif
