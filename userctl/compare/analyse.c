// SPDX-License-Identifier: GPL-2.0-only
/* Pairs a comparison's records up again, and judges them. */
#include "userctl/compare/compare.h"

/* Spoilt pairs are dropped as long as this part of all pairs is left. */
#define ENOUGH_CLEAN_PART 4
/* Fewer pairs than this part at another distance are stray probes, not a second mode. */
#define MODE_PART 10

struct round {
	const struct record *record;
	size_t position;
	u64 series;
	u64 pair; /* SM_UNKNOWN for a pilot */
	u64 variant;
	bool used;
};

enum quality {
	CLEAN,
	MOVED,
	DISTURBED,
	UNUSABLE,
	NR_QUALITIES,
};

struct match {
	struct round *round;
	struct round *base;
	enum quality quality;
};

/* The rounds of one series, by pair and then by variant, and room to work in. */
struct rounds {
	struct round *rounds;
	size_t count;
	struct match *matches;
	struct round_pair *pairs;
	double *values;
	double alpha;
};

static int by_place(const void *left, const void *right)
{
	const struct round *a = left, *b = right;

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

	if (!result->first) {
		result->first = record;
		result->margin = margin_ppm < 1000000 ? (double)margin_ppm / 1e6 : COMPARE_MARGIN;
		result->budget_s = measure_of(plan_number(record, PLAN_BUDGET_MS)) / 1000;
		if (comparisons <= COMPARE_MAX_SERIES * COMPARE_MAX_VARIANTS)
			result->nr_comparisons = comparisons;
	}
	if ((record_failed(record) || record->res.status == SM_STATUS_ABORTED) && !result->failure)
		result->failure = record;
	result->emulated |= record_emulated(record);
	result->complete |= plan_flag(record, PLAN_LAST);
	result->wall_s = fmax(result->wall_s, measure_of(plan_number(record, PLAN_AT_US)) / 1e6);
}

/* The rounds in order, with the pilots after their series.  A record that was passed on twice counts once. */
static size_t gather(const struct record *const *records, size_t count, struct round *rounds,
		     struct compare_result *result)
{
	size_t found = 0, kept = 0, i;

	for (i = 0; i < count; i++) {
		const struct record *record = records[i];
		struct round round = { record,
				       i,
				       plan_number(record, PLAN_SERIES),
				       plan_number(record, PLAN_PAIR),
				       plan_number(record, PLAN_VARIANT),
				       false };

		if (strcmp(plan_kind(record), "compare") != 0)
			continue;
		take_facts(record, result);
		if (round.series < COMPARE_MAX_SERIES && round.variant < COMPARE_MAX_VARIANTS)
			rounds[found++] = round;
	}
	qsort(rounds, found, sizeof(*rounds), by_place);
	for (i = 0; i < found; i++) {
		const struct sm_summary *sum = &rounds[i].record->res.summary;

		if (kept && rounds[kept - 1].series == rounds[i].series &&
		    rounds[kept - 1].pair == rounds[i].pair &&
		    rounds[kept - 1].variant == rounds[i].variant)
			continue;
		if (rounds[i].pair != SM_UNKNOWN)
			result->measuring_s += (fmax(measure_of(sum->measured_ns), 0) +
						fmax(measure_of(sum->observed_ns), 0)) /
					       SM_NS_PER_S;
		rounds[kept++] = rounds[i];
	}
	result->complete &= !result->failure;
	return kept;
}

static bool same_fact(const struct record *a, const struct record *b, enum sm_group group,
		      const char *key)
{
	return sm_fact_is(&a->res, group, key, sm_fact(&b->res, group, key));
}

static bool far_apart(u64 a_ps, u64 b_ps)
{
	return a_ps != SM_UNKNOWN && b_ps != SM_UNKNOWN &&
	       transfers_differ((double)a_ps, (double)b_ps);
}

static bool moved(const struct record *a, const struct record *b)
{
	const struct sm_transfer *x = &a->res.transfer, *y = &b->res.transfer;

	if (far_apart(x->before_ps, x->after_ps) || far_apart(y->before_ps, y->after_ps))
		return true;
	/* Variants that are placed differently are meant to differ. */
	return x->from == y->from && x->to == y->to && same_fact(a, b, SM_CONFIG, "node") &&
	       far_apart(sm_transfer_ps(&a->res), sm_transfer_ps(&b->res));
}

/* Judged by the machine's behaviour alone, never by the throughput, which would bias the ratio. */
static enum quality judge(const struct record *a, const struct record *b)
{
	if (!record_counts(a) || !record_counts(b))
		return UNUSABLE;
	if (record_has_warning(a, "disturbed") || record_has_warning(b, "disturbed"))
		return DISTURBED;
	return moved(a, b) ? MOVED : CLEAN;
}

/* Without a hash, a lock is known to be the same only as itself. */
static bool same_code(const struct record *a, const struct record *b)
{
	const struct sm_facts *config = &a->res.facts[SM_CONFIG];
	bool hashed = *sm_fact(&a->res, SM_IMPL, "code_hash");
	bool sampled = !plan_flag(a, PLAN_PINNED);
	u32 i;

	for (i = 0; i < config->count; i++) {
		const char *key = config->items[i].key;

		if (!strcmp(key, "label") || (hashed && !strcmp(key, "impl")) ||
		    (sampled && !strcmp(key, "placement")))
			continue;
		if (!same_fact(a, b, SM_CONFIG, key))
			return false;
	}
	return same_fact(a, b, SM_IMPL, "code_hash") &&
	       plan_flag(a, PLAN_PINNED) == plan_flag(b, PLAN_PINNED);
}

/* Leaves the pairs that count in series->matches. */
static void match_up(struct rounds *series, struct compare_row *row)
{
	size_t counts[NR_QUALITIES] = { 0 }, count = 0, usable, i;
	struct round *base = NULL, *round;

	for (round = series->rounds; round < series->rounds + series->count; round++) {
		if (!round->variant)
			base = round;
		if (round->variant != row->variant || !base || base->pair != round->pair)
			continue;
		/* Only the first rounds have the configs as they were given. */
		if (!count || round->pair == SM_UNKNOWN)
			row->same_code = same_code(round->record, base->record);
		if (round->pair == SM_UNKNOWN)
			continue;
		series->matches[count] =
			(struct match){ round, base, judge(round->record, base->record) };
		counts[series->matches[count++].quality]++;
	}
	usable = count - counts[UNUSABLE];
	row->noisy = counts[CLEAN] < usable && (counts[CLEAN] * ENOUGH_CLEAN_PART < usable ||
						counts[CLEAN] < stats_min_samples(series->alpha));
	row->moved = row->noisy ? 0 : counts[MOVED];
	row->disturbed = counts[UNUSABLE] + (row->noisy ? 0 : counts[DISTURBED]);
	for (i = 0; i < count; i++) {
		struct match match = series->matches[i];

		if (match.quality == UNUSABLE || (match.quality != CLEAN && !row->noisy))
			continue;
		match.round->used = match.base->used = true;
		series->matches[row->pairs++] = match;
	}
}

static double transfer_ns(const struct match *match)
{
	return measure_of(sm_transfer_ps(&match->base->record->res)) / 1000;
}

static struct round_pair pair_of(const struct match *match)
{
	return record_pair(match->round->record, match->base->record);
}

/* A hypervisor can keep two CPUs near for a second and far for the next.  Locks rank differently. */
static void split_modes(struct rounds *series, struct compare_row *row)
{
	double *values = series->values, near_ns, far_ns;
	size_t count = 0, mode, i;

	for (i = 0; i < row->pairs; i++)
		if (transfer_ns(&series->matches[i]) > 0)
			values[count++] = transfer_ns(&series->matches[i]);
	if (count < MODE_PART)
		return;
	stats_median(values, count, series->alpha);
	near_ns = values[count / MODE_PART];
	far_ns = values[count - 1 - count / MODE_PART];
	for (mode = 0; transfers_differ(near_ns, far_ns) && mode < 2; mode++) {
		for (count = 0, i = 0; i < row->pairs; i++) {
			double ns = transfer_ns(&series->matches[i]);

			if (!(ns > 0) || (ns * ns > near_ns * far_ns) != mode)
				continue;
			values[count] = ns;
			series->pairs[count++] = pair_of(&series->matches[i]);
		}
		row->modes[mode].transfer_ns = stats_median(values, count, series->alpha).value;
		row->modes[mode].ratio = stats_ratio(series->pairs, count, series->alpha);
	}
}

static void compare_row(struct rounds *series, struct compare_row *row,
			const struct compare_result *result)
{
	const struct record *failure = result->failure;
	bool broken = failure && record_failed(failure) &&
		      !strcmp(plan_fact(failure, PLAN_LOCK), row->lock);
	u64 culprit = broken ? plan_number(failure, PLAN_VARIANT) : SM_UNKNOWN;
	size_t i;

	match_up(series, row);
	/* A lock that does not exclude has no speed to speak of. */
	if (!culprit || culprit == row->variant)
		return;
	for (i = 0; i < row->pairs; i++)
		series->pairs[i] = pair_of(&series->matches[i]);
	row->blocks = stats_blocks(row->pairs, series->alpha);
	row->placements = stats_placements(series->pairs, row->pairs);
	row->ratio = stats_ratio(series->pairs, row->pairs, series->alpha);
	row->verdict = stats_verdict(row->ratio, result->margin);
	if (row->verdict == VERDICT_INCONCLUSIVE)
		row->needed_s =
			stats_effort(series->pairs, row->pairs, series->alpha, result->margin) *
			(result->complete ? fmax(result->budget_s, result->wall_s) :
					    result->wall_s);
	split_modes(series, row);
}

static double duration_ms(const struct record *record)
{
	u64 ns;

	if (sm_parse_decimal(sm_fact(&record->res, SM_CONFIG, "duration_ms"), 6, &ns))
		return NAN;
	return (double)ns / SM_NS_PER_MS;
}

static struct compare_row new_row(const struct round *round)
{
	const struct interval none = { NAN, NAN, NAN };
	const struct record *record = round->record;

	return (struct compare_row){
		.point = point_of(plan_fact(record, PLAN_NAME), record),
		.variant = round->variant,
		.series = round->series,
		.lock = plan_fact(record, PLAN_LOCK),
		.ratio = none,
		.needed_s = NAN,
		.round_ms = duration_ms(record),
		.modes = { { NAN, none }, { NAN, none } },
	};
}

/* After the baseline's row. */
static void pool_row(struct rounds *series, struct compare_row *row)
{
	struct point *point = &row->point;
	const struct round *round;
	struct interval rate;

	for (round = series->rounds; round < series->rounds + series->count; round++) {
		if (!round->used || round->variant != row->variant)
			continue;
		series->pairs[point->nr_records] = record_pair(round->record, round->record);
		point_add(point, round->record);
	}
	if (point->nr_records)
		row->round_ms = duration_ms(point->records[point->nr_records / 2]);
	rate = stats_rate(series->pairs, point->nr_records, STATS_ALPHA);
	/* Two medians drift apart, and their quotient would contradict the paired ratio. */
	if (row->baseline && isfinite(row->ratio.value)) {
		double paired = row->baseline->point.ops_per_s.value * row->ratio.value;

		rate = (struct interval){ paired, rate.low * paired / rate.value,
					  rate.high * paired / rate.value };
	}
	point_measure_at(point, rate);
}

static void analyse_series(struct rounds *series, struct compare_result *result)
{
	const struct round *firsts[COMPARE_MAX_VARIANTS] = { NULL };
	struct compare_row *baseline = &result->rows[result->nr_rows], *row;
	size_t i;

	for (i = series->count; i--;)
		firsts[series->rounds[i].variant] = &series->rounds[i];
	if (!firsts[0] || series->rounds->pair == SM_UNKNOWN)
		return;
	for (i = 0; i < COMPARE_MAX_VARIANTS; i++)
		if (firsts[i])
			result->rows[result->nr_rows++] = new_row(firsts[i]);
	for (row = baseline + 1; row < result->rows + result->nr_rows; row++) {
		row->baseline = baseline;
		compare_row(series, row, result);
	}
	for (row = baseline; row < result->rows + result->nr_rows; row++)
		pool_row(series, row);
}

/* How many rows there are at most, and how many of them are comparisons. */
static size_t count_rows(const struct round *rounds, size_t count, size_t *comparisons)
{
	bool seen[COMPARE_MAX_SERIES][COMPARE_MAX_VARIANTS] = { { false } };
	size_t rows = 0, i;

	for (*comparisons = 0, i = 0; i < count; i++) {
		if (seen[rounds[i].series][rounds[i].variant])
			continue;
		seen[rounds[i].series][rounds[i].variant] = true;
		rows++;
		*comparisons += rounds[i].variant > 0;
	}
	return rows;
}

void compare_analyse(const struct record *const *records, size_t count,
		     struct compare_result *result)
{
	struct round *rounds = xcalloc(count, sizeof(*rounds));
	size_t comparisons, start, end;
	struct rounds series = {
		.matches = xcalloc(count, sizeof(*series.matches)),
		.pairs = xcalloc(count, sizeof(*series.pairs)),
		.values = xcalloc(count, sizeof(*series.values)),
	};

	*result = (struct compare_result){ .margin = COMPARE_MARGIN, .budget_s = NAN };
	count = gather(records, count, rounds, result);
	result->rows = xcalloc(count_rows(rounds, count, &comparisons), sizeof(*result->rows));
	result->nr_comparisons = sm_max(result->nr_comparisons, sm_max(comparisons, 1));
	series.alpha = STATS_ALPHA / (double)result->nr_comparisons;
	for (start = 0; start < count; start = end) {
		for (end = start; end < count && rounds[end].series == rounds[start].series; end++)
			;
		series.rounds = &rounds[start];
		series.count = end - start;
		analyse_series(&series, result);
	}
	compare_warn(result);
	free(series.values);
	free(series.pairs);
	free(series.matches);
	free(rounds);
}

void compare_free(struct compare_result *result)
{
	while (result->nr_rows)
		point_free(&result->rows[--result->nr_rows].point);
	free(result->rows);
	sm_facts_free(&result->warnings);
	memset(result, 0, sizeof(*result));
}
