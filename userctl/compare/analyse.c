// SPDX-License-Identifier: GPL-2.0-only
/* Makes a comparison's result from its records. */
#include "userctl/compare/rounds.h"

struct entry {
	const struct record *record;
	size_t position;
	u64 series;
	u64 variant;
	u64 pair; /* SM_UNKNOWN for a pilot */
};

/* The records of one series, by pair and then by variant, with the pilots last. */
struct entries {
	const struct entry *items;
	size_t count;
	struct rounds rounds;
};

static int by_place(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	if (a->series != b->series)
		return a->series < b->series ? -1 : 1;
	if (a->pair != b->pair)
		return a->pair < b->pair ? -1 : 1;
	if (a->variant != b->variant)
		return a->variant < b->variant ? -1 : 1;
	return (a->position > b->position) - (a->position < b->position);
}

static void take_facts(const struct record *record, struct compare_result *result)
{
	u64 comparisons = plan_number(record, PLAN_COMPARISONS);
	u64 margin_ppm = plan_number(record, PLAN_MARGIN_PPM);
	u64 variant = plan_number(record, PLAN_VARIANT);

	if (!result->first) {
		result->first = record;
		result->margin = margin_ppm < 1000000 ? (double)margin_ppm / 1e6 : COMPARE_MARGIN;
		result->budget_s = measure_of(plan_number(record, PLAN_BUDGET_MS)) / 1000;
		if (comparisons <= COMPARE_MAX_SERIES * COMPARE_MAX_VARIANTS)
			result->nr_comparisons = comparisons;
	}
	if ((record_failed(record) || record->res.status == SM_STATUS_ABORTED) && !result->failure)
		result->failure = record;
	if (round_is_broken(record) && variant < COMPARE_MAX_VARIANTS && !result->broken[variant])
		result->broken[variant] = record;
	result->emulated |= record_emulated(record);
	result->complete |= plan_flag(record, PLAN_LAST);
	result->wall_s = fmax(result->wall_s, measure_of(plan_number(record, PLAN_AT_US)) / 1e6);
}

/* Puts the records in order.  One that was passed on twice counts once. */
static size_t gather(const struct record *const *records, size_t count, struct entry *entries,
		     struct compare_result *result)
{
	size_t found = 0, kept = 0, i;

	for (i = 0; i < count; i++) {
		const struct record *record = records[i];
		struct entry entry = { record, i, plan_number(record, PLAN_SERIES),
				       plan_number(record, PLAN_VARIANT),
				       plan_number(record, PLAN_PAIR) };

		if (strcmp(plan_kind(record), "compare") != 0)
			continue;
		take_facts(record, result);
		if (entry.series < COMPARE_MAX_SERIES && entry.variant < COMPARE_MAX_VARIANTS)
			entries[found++] = entry;
	}
	qsort(entries, found, sizeof(*entries), by_place);
	for (i = 0; i < found; i++) {
		const struct sm_summary *sum = &entries[i].record->res.summary;

		if (kept && entries[kept - 1].series == entries[i].series &&
		    entries[kept - 1].pair == entries[i].pair &&
		    entries[kept - 1].variant == entries[i].variant)
			continue;
		if (entries[i].pair != SM_UNKNOWN)
			result->measuring_s += (fmax(measure_of(sum->measured_ns), 0) +
						fmax(measure_of(sum->observed_ns), 0)) /
					       SM_NS_PER_S;
		entries[kept++] = entries[i];
	}
	result->complete &= !result->failure;
	return kept;
}

static bool same_fact(const struct record *a, const struct record *b, enum sm_group group,
		      const char *key)
{
	return sm_fact_is(&a->res, group, key, sm_fact(&b->res, group, key));
}

/* Without a hash, a lock of ours is known to be the same only as itself, and a tree's never. */
static bool same_code(const struct record *a, const struct record *b)
{
	const struct sm_facts *config = &a->res.facts[SM_CONFIG];
	bool hashed = *sm_fact(&a->res, SM_IMPL, "code_hash");
	bool sampled = !plan_flag(a, PLAN_PINNED);
	u32 i;

	if (!hashed && *plan_fact(a, PLAN_LOCK))
		return false;
	for (i = 0; i < config->count; i++) {
		const char *key = config->items[i].key;

		if (!strcmp(key, "label") || (hashed && !strcmp(key, "impl")) ||
		    (sampled && !strcmp(key, "placement")))
			continue;
		if (!same_fact(a, b, SM_CONFIG, key))
			return false;
	}
	return same_fact(a, b, SM_IMPL, "code_hash") && sampled == !plan_flag(b, PLAN_PINNED);
}

/* The first record of @variant, or NULL.  A pilot, if there is one, has its config as given. */
static const struct record *first_of(const struct entries *series, size_t variant, bool pilot)
{
	const struct record *first = NULL;
	const struct entry *entry;

	for (entry = series->items; entry < series->items + series->count; entry++)
		if (entry->variant == variant && (!first || (pilot && entry->pair == SM_UNKNOWN)))
			first = entry->record;
	return first;
}

static double duration_ms(const struct record *record)
{
	u64 ns;

	if (sm_parse_decimal(sm_fact(&record->res, SM_CONFIG, "duration_ms"), 6, &ns))
		return NAN;
	return (double)ns / SM_NS_PER_MS;
}

static void judge_row(struct entries *series, struct compare_row *row,
		      const struct compare_result *result)
{
	struct compare_distance *at;

	rounds_judge(&series->rounds, row, result->nr_comparisons, result->margin);
	/* A lock that does not exclude has no speed to speak of, and is no baseline. */
	for_each_distance(at, row) {
		if (!result->broken[0] && !result->broken[row->variant])
			continue;
		at->ratio = (struct interval){ NAN, NAN, NAN };
		at->verdict = VERDICT_INCONCLUSIVE;
		at->effort = NAN;
	}
	at = &row->distances[row->commonest];
	row->transfer_ns = at->transfer_ns;
	row->ratio = at->ratio;
	row->blocks = stats_blocks(at->pairs);
	row->placements = at->placements;
	row->verdict = at->verdict;
	row->needed_s = at->effort * (result->complete ? fmax(result->budget_s, result->wall_s) :
							 result->wall_s);
	for_each_distance(at, row)
		if (at->verdict != VERDICT_INCONCLUSIVE && at->verdict != row->verdict)
			row->verdict = VERDICT_DEPENDS;
}

/* The rounds in which a thread lost its CPU are no use for a ratio, but they are the tail. */
static void measure_tail(const struct entries *series, struct compare_row *row,
			 struct compare_distance *at)
{
	static const enum metric_id tail[] = { METRIC_P50,	  METRIC_P99,
					       METRIC_P999,	  METRIC_P9999,
					       METRIC_SLOW_WAITS, METRIC_LONGEST_WAIT,
					       METRIC_IRQS_PER_S, METRIC_PREEMPTIONS_PER_S,
					       METRIC_GAPS_PER_S };
	struct point all = point_of(at->point.label, at->point.record);
	const struct entry *entry;
	size_t i;

	for (entry = series->items; entry < series->items + series->count; entry++)
		if (entry->variant == row->variant && entry->pair != SM_UNKNOWN &&
		    !transfers_differ(record_transfer_ns(entry->record),
				      at->point.value[METRIC_TRANSFER]))
			point_add(&all, entry->record);
	point_measure(&all);
	for (i = 0; i < ARRAY_SIZE(tail); i++)
		at->point.value[tail[i]] = all.value[tail[i]];
	point_free(&all);
}

/* After every row is judged, and after the baseline's point. */
static void measure_point(const struct entries *series, struct compare_row *row, size_t distance)
{
	struct round_pair *own = xcalloc(series->rounds.count, sizeof(*own));
	bool *added = xcalloc(series->count, sizeof(*added));
	struct compare_distance *at = &row->distances[distance];
	const struct round *round;
	struct interval rate;
	size_t count = 0;

	at->point = row->point;
	for_each_round(round, &series->rounds) {
		if (round->variant != row->variant || !(round->counts_at & 1U << distance))
			continue;
		own[count++] = (struct round_pair){ round->ops, round->ns, round->ops, round->ns,
						    round->placement };
		if (!added[round->record])
			point_add(&at->point, series->items[round->record].record);
		added[round->record] = true;
	}
	rate = stats_rate(own, count, STATS_ALPHA);
	/* Two medians drift apart, and their quotient would contradict the paired ratio. */
	if (row->baseline && isfinite(at->ratio.value)) {
		double paired =
			row->baseline->distances[distance].point.ops_per_s.value * at->ratio.value;

		rate = (struct interval){ paired, rate.low * paired / rate.value,
					  rate.high * paired / rate.value };
	}
	point_measure_at(&at->point, rate);
	measure_tail(series, row, at);
	free(added);
	free(own);
}

static void measure_row(const struct entries *series, struct compare_row *row)
{
	const struct point *point = &row->point;
	size_t i;

	for (i = 0; i < row->nr_distances; i++)
		measure_point(series, row, i);
	row->point = row->distances[row->commonest].point;
	row->round_ms = duration_ms(point->nr_records ? point->records[point->nr_records / 2] :
							point->record);
}

static void analyse_series(struct entries *series, struct compare_result *result)
{
	struct compare_row *baseline = &result->rows[result->nr_rows], *row;
	size_t i;

	if (!first_of(series, 0, false) || series->items->pair == SM_UNKNOWN)
		return;
	for (i = 0; i < series->count && series->items[i].pair != SM_UNKNOWN; i++)
		rounds_add(&series->rounds, series->items[i].record, i);
	rounds_survey(&series->rounds);
	for (i = 0; i < COMPARE_MAX_VARIANTS; i++) {
		const struct record *first = first_of(series, i, false);

		if (!first)
			continue;
		row = &result->rows[result->nr_rows++];
		*row = (struct compare_row){
			.variant = i,
			.series = series->items->series,
			.lock = plan_fact(first, PLAN_LOCK),
			.baseline = i ? baseline : NULL,
			.point = point_of(plan_fact(first, PLAN_NAME), first),
			.same_code = i && same_code(first_of(series, i, true),
						    first_of(series, 0, true)),
		};
		judge_row(series, row, result);
	}
	for (row = baseline; row < result->rows + result->nr_rows; row++)
		measure_row(series, row);
	free(series->rounds.items);
}

/* How many rows there are at most, and how many of them are comparisons. */
static size_t count_rows(const struct entry *entries, size_t count, size_t *comparisons)
{
	size_t rows = 0, i;
	u64 seen = 0;

	for (*comparisons = 0, i = 0; i < count; i++) {
		if (i && entries[i].series != entries[i - 1].series)
			seen = 0;
		if (seen & 1ULL << entries[i].variant)
			continue;
		seen |= 1ULL << entries[i].variant;
		rows++;
		*comparisons += entries[i].variant > 0;
	}
	return rows;
}

void compare_analyse(const struct record *const *records, size_t count,
		     struct compare_result *result)
{
	struct entry *entries = xcalloc(count, sizeof(*entries));
	size_t comparisons, start, end;

	*result = (struct compare_result){ .margin = COMPARE_MARGIN, .budget_s = NAN };
	count = gather(records, count, entries, result);
	result->rows = xcalloc(count_rows(entries, count, &comparisons), sizeof(*result->rows));
	result->nr_comparisons = sm_max(result->nr_comparisons, sm_max(comparisons, 1));
	for (start = 0; start < count; start = end) {
		for (end = start; end < count && entries[end].series == entries[start].series;
		     end++)
			;
		analyse_series(&(struct entries){ .items = &entries[start], .count = end - start },
			       result);
	}
	compare_warn(result);
	free(entries);
}

void compare_free(struct compare_result *result)
{
	struct compare_distance *at;
	struct compare_row *row;

	for_each_row(row, result)
		for_each_distance(at, row)
			point_free(&at->point);
	free(result->rows);
	sm_facts_free(&result->warnings);
	memset(result, 0, sizeof(*result));
}
