/* SPDX-License-Identifier: GPL-2.0-only */
/* The rounds of one series, and the ratios that they give, while it is measured or afterwards. */
#ifndef SPINCTL_COMPARE_ROUNDS_H
#define SPINCTL_COMPARE_ROUNDS_H

#include "userctl/compare/compare.h"

/* From best to worst.  A pair is as good as the worse of its rounds. */
enum quality {
	CLEAN,
	MOVED,
	DISTURBED,
	UNUSABLE,
	NR_QUALITIES,
};

struct round {
	u64 pair;
	u64 variant;
	u64 placement;
	u64 addresses; /* how many placements there were to choose from */
	double ops;
	double ns;
	double transfer_ns;
	u64 site[3]; /* the two CPUs of that transfer, and the line's node */
	enum quality quality;
	bool crowded;
	size_t record; /* as given to rounds_add() */
	unsigned int counts_at; /* from rounds_judge(): a bit for each distance */
};

/* Starts zeroed.  Free @items. */
struct rounds {
	struct round *items;
	size_t count;
	struct distances distances; /* from rounds_survey() */
};

#define for_each_round(round, rounds) \
	for ((round) = (rounds)->items; (round) < (rounds)->items + (rounds)->count; (round)++)

/* Whether @record shows a fault of its variant.  A tree's lock is aborted by its server's crash. */
static inline bool round_is_broken(const struct record *record)
{
	return record_failed(record) ||
	       (record->res.status == SM_STATUS_ABORTED && *plan_fact(record, PLAN_LOCK));
}

/* Add the round that @record is, or all that it pools.  It is no pilot. */
void rounds_add(struct rounds *rounds, const struct record *record, size_t index);
/* Put them in order, drop repeats, and find the distances at which the baseline ran. */
void rounds_survey(struct rounds *rounds);
/* Then fill in the distances, ratios and counts of pairs of @row, whose variant is set. */
void rounds_judge(struct rounds *rounds, struct compare_row *row, size_t comparisons,
		  double margin);

#endif
