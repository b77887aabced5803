// SPDX-License-Identifier: GPL-2.0-only
/*
 * Pairs rounds up, sorts the pairs by the distance between the CPUs, and judges each distance.
 *
 * Pairs are sorted and dropped by the machine's behaviour alone, never by their
 * throughput, which would bias the ratio.
 */
#include "userctl/compare/rounds.h"

/* Spoilt pairs are dropped as long as this part of all pairs is left. */
#define ENOUGH_CLEAN_PART 10
/* An interval that is narrow by chance gets less time, and stays so.  This much makes up for it. */
#define ALPHA_WHEN_SHARED 0.6

static enum quality quality_of(const struct record *record)
{
	if (!record_counts(record))
		return UNUSABLE;
	if (record_disturbed(record))
		return DISTURBED;
	return record_moved(record) ? MOVED : CLEAN;
}

static void append(struct rounds *rounds, const struct round *round)
{
	rounds->items = room_for_one(rounds->items, rounds->count, sizeof(*round));
	rounds->items[rounds->count++] = *round;
}

void rounds_add(struct rounds *rounds, const struct record *record, size_t index)
{
	const struct sm_result *res = &record->res;
	struct round round = {
		.pair = plan_number(record, PLAN_PAIR),
		.variant = plan_number(record, PLAN_VARIANT),
		.placement = record_number(record, SM_IMPL, "placement"),
		.addresses = record_addresses(record),
		.ops = measure_of(res->summary.ops),
		.ns = measure_of(res->summary.measured_ns),
		.transfer_ns = record_transfer_ns(record),
		.site = { res->transfer.from, res->transfer.to,
			  record_number(record, SM_CONFIG, "node") },
		.quality = quality_of(record),
		.crowded = record_has_warning(record, "crowded"),
		.record = index,
	};
	u32 i;

	if (!res->rounds.count)
		append(rounds, &round);
	for (i = 0; i < res->rounds.count; i++) {
		const struct sm_round_row *row = sm_round_row(res, i);

		round.pair = row->pair;
		round.placement = row->placement;
		round.ops = measure_of(row->ops);
		round.ns = measure_of(row->ns);
		if (round.ops > 0 && round.ns > 0)
			append(rounds, &round);
	}
}

static int by_place(const void *left, const void *right)
{
	const struct round *a = left, *b = right;

	if (a->pair != b->pair)
		return a->pair < b->pair ? -1 : 1;
	if (a->variant != b->variant)
		return a->variant < b->variant ? -1 : 1;
	return (a->record > b->record) - (a->record < b->record);
}

/* The baseline's transfer costs, from its rounds that are no worse than @worst. */
static size_t list_transfers(const struct rounds *rounds, enum quality worst, double *ns)
{
	const struct round *round;
	size_t count = 0;

	for_each_round(round, rounds)
		if (!round->variant && round->quality <= worst && !isnan(round->transfer_ns))
			ns[count++] = round->transfer_ns;
	return count;
}

static void find_distances(struct rounds *rounds)
{
	double *ns = xcalloc(rounds->count, sizeof(*ns));
	size_t count = list_transfers(rounds, CLEAN, ns);

	if (count < STATS_LEAST)
		count = list_transfers(rounds, DISTURBED, ns);
	rounds->distances = distances_find(ns, count, STATS_LEAST);
	free(ns);
}

void rounds_survey(struct rounds *rounds)
{
	struct round *kept = rounds->items, *round;

	if (rounds->count) {
		qsort(rounds->items, rounds->count, sizeof(*round), by_place);
		for_each_round(round, rounds)
			if (round->pair != kept->pair || round->variant != kept->variant)
				*++kept = *round;
		rounds->count = kept + 1 - rounds->items;
	}
	find_distances(rounds);
}

struct match {
	struct round *round;
	struct round *base;
	enum quality quality;
	size_t distance;
};

static struct match match_of(const struct rounds *rounds, struct round *round, struct round *base)
{
	struct match match = { round, base, sm_max(round->quality, base->quality), 0 };
	bool moved = !distances_match(&rounds->distances, base->transfer_ns, &match.distance);

	/* Variants that are placed differently are meant to differ. */
	if (!memcmp(round->site, base->site, sizeof(base->site)))
		moved |= transfers_differ(round->transfer_ns, base->transfer_ns);
	if (moved && match.quality == CLEAN)
		match.quality = MOVED;
	return match;
}

/* Leaves the pairs that count in @matches. */
static void match_up(struct rounds *rounds, struct compare_row *row, struct match *matches)
{
	size_t counts[NR_QUALITIES] = { 0 }, count = 0, usable, i;
	struct round *base = NULL, *round;

	for_each_round(round, rounds) {
		if (!round->variant)
			base = round;
		if (round->variant != row->variant || !base || base->pair != round->pair)
			continue;
		matches[count] = match_of(rounds, round, base);
		counts[matches[count++].quality]++;
	}
	usable = count - counts[UNUSABLE];
	row->noisy = counts[CLEAN] < usable &&
		     (counts[CLEAN] * ENOUGH_CLEAN_PART < usable || counts[CLEAN] < STATS_LEAST);
	row->moved = row->noisy ? 0 : counts[MOVED];
	row->disturbed = counts[UNUSABLE] + (row->noisy ? 0 : counts[DISTURBED]);
	for (row->pairs = 0, i = 0; i < count; i++)
		if (matches[i].quality == CLEAN || (row->noisy && matches[i].quality != UNUSABLE))
			matches[row->pairs++] = matches[i];
}

static void judge_distance(const struct match *matches, struct compare_row *row, size_t distance,
			   double alpha, double margin)
{
	struct compare_distance *at = &row->distances[distance];
	struct round_pair *pairs = xcalloc(row->pairs, sizeof(*pairs));
	const struct match *match;
	u64 addresses = 1;

	for (match = matches; match < matches + row->pairs; match++) {
		struct round *round = match->round, *base = match->base;
		/* Pairs are alike as soon as either side is back where it was. */
		const struct round *fewer = round->addresses < base->addresses ? round : base;

		if (match->distance != distance)
			continue;
		pairs[at->pairs++] = (struct round_pair){ round->ops, round->ns, base->ops,
							  base->ns, fewer->placement };
		round->counts_at |= 1U << distance;
		base->counts_at |= 1U << distance;
		addresses = fewer->addresses;
		/* Threads that were asked to share CPUs cannot help spoiling their pairs. */
		at->noisy = row->noisy && !round->crowded && !base->crowded;
	}
	at->placements = stats_placements(pairs, at->pairs);
	at->ratio = stats_ratio(pairs, at->pairs, alpha);
	/* Many pairs at a few of the addresses would make a wrong interval, and a narrow one. */
	if (at->placements < STATS_LEAST && addresses >= STATS_LEAST)
		at->ratio.low = at->ratio.high = NAN;
	at->verdict = at->noisy ? VERDICT_INCONCLUSIVE : stats_verdict(at->ratio, margin);
	if (at->verdict == VERDICT_INCONCLUSIVE && !at->noisy && !isnan(at->ratio.low))
		at->effort = stats_effort(pairs, at->pairs, alpha, margin);
	free(pairs);
}

void rounds_judge(struct rounds *rounds, struct compare_row *row, size_t comparisons, double margin)
{
	struct match *matches = xcalloc(rounds->count, sizeof(*matches));
	/* Each distance is one more chance of a false winner. */
	double alpha = STATS_ALPHA / (double)(comparisons * rounds->distances.count);
	size_t i;

	if (comparisons > 1)
		alpha *= ALPHA_WHEN_SHARED;
	row->nr_distances = rounds->distances.count;
	row->commonest = rounds->distances.commonest;
	if (row->variant)
		match_up(rounds, row, matches);
	for (i = 0; i < rounds->distances.count; i++) {
		row->distances[i] = (struct compare_distance){
			.transfer_ns = rounds->distances.ns[i],
			.effort = NAN,
		};
		judge_distance(matches, row, i, alpha, margin);
	}
	free(matches);
}
