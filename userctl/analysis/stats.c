// SPDX-License-Identifier: GPL-2.0-only
/* Intervals that outliers cannot move, and verdicts. */
#include <math.h>

#include "userctl/analysis/stats.h"
#include "userctl/base/memory.h"

/* Few enough that each block holds its share of rare events and outlasts most drift. */
#define BLOCKS 25
/* This part of the blocks is set aside at either end. */
#define TRIMMED_PART 5
/* Student's interval assumes independent blocks without skew.  This leaves room for both. */
#define ALPHA_KEPT 0.5
/* Two intervals from the same noise seldom differ by this factor. */
#define CLEAR_OF_NOISE 2

const char *const verdict_names[NR_VERDICTS] = { "inconclusive", "equivalent", "faster", "slower",
						 "depends" };

size_t stats_min_samples(double alpha)
{
	return (size_t)ceil(log2(2 / alpha));
}

/* The largest k for which the k-th samples from both ends enclose the median; 0 if none do. */
static size_t outer_rank(size_t count, double alpha)
{
	double log_chance = -(double)count * M_LN2, tail = 0;
	size_t k;

	for (k = 0; k < count / 2; k++) {
		tail += exp(log_chance);
		if (2 * tail > alpha)
			break;
		log_chance += log((double)(count - k) / (double)(k + 1));
	}
	return k;
}

static int by_value(const void *left, const void *right)
{
	double a = *(const double *)left, b = *(const double *)right;

	return (a > b) - (a < b);
}

struct interval stats_median(double *values, size_t count, double alpha)
{
	struct interval median = { NAN, NAN, NAN };
	size_t rank = outer_rank(count, alpha);

	if (!count)
		return median;
	qsort(values, count, sizeof(*values), by_value);
	median.value = (values[(count - 1) / 2] + values[count / 2]) / 2;
	if (rank) {
		median.low = values[rank - 1];
		median.high = values[count - rank];
	}
	return median;
}

/* The chance that |t| is below sqrt(@freedom) * tan(@angle): Abramowitz and Stegun, 26.7.3 and 4. */
static double student_within(double angle, size_t freedom)
{
	double term = freedom % 2 ? cos(angle) : 1, sum = 0;
	size_t power;

	for (power = freedom % 2; power + 2 <= freedom; power += 2) {
		sum += term;
		term *= cos(angle) * cos(angle) * (double)(power + 1) / (double)(power + 2);
	}
	return freedom % 2 ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum;
}

double stats_student(double alpha, size_t freedom)
{
	double low = 0, high = M_PI_2;

	while (high - low > 1e-7) {
		double middle = (low + high) / 2;

		if (student_within(middle, freedom) < 1 - alpha)
			low = middle;
		else
			high = middle;
	}
	return sqrt((double)freedom) * tan(high);
}

/*
 * Of the logarithms, so that the baseline's side counts as the variant's does.  The
 * error is Yuen's: it comes from the values with their ends pulled in.  Sorts @values.
 */
static struct interval trimmed_mean(double *values, size_t count, double alpha)
{
	size_t cut = count / TRIMMED_PART, kept = count - 2 * cut, i;
	struct interval median = stats_median(values, count, alpha);
	double mean = 0, pulled_mean = 0, squares = 0, reach;

	if (count < STATS_LEAST)
		return (struct interval){ median.value, NAN, NAN };
	for (i = 0; i < count; i++)
		values[i] = log(values[i]);
	for (i = 0; i < count; i++) {
		values[i] = values[sm_clamp(i, cut, count - 1 - cut)];
		pulled_mean += values[i] / (double)count;
		mean += i >= cut && i < count - cut ? values[i] / (double)kept : 0;
	}
	for (i = 0; i < count; i++)
		squares += (values[i] - pulled_mean) * (values[i] - pulled_mean);
	reach = stats_student(ALPHA_KEPT * alpha, kept - 1) *
		sqrt(squares / (double)(kept * (kept - 1)));
	return (struct interval){ exp(mean), exp(mean - reach), exp(mean + reach) };
}

size_t stats_blocks(size_t count)
{
	return count / 2 < STATS_LEAST ? count : sm_min(count / 2, BLOCKS);
}

/* Pairs come in twos of opposite order, which a block keeps together if it can. */
static size_t block_start(size_t block, size_t blocks, size_t count)
{
	if (block == blocks || blocks == count)
		return block * count / blocks;
	return 2 * (block * (count / 2) / blocks);
}

static void add_pair(struct round_pair *sum, const struct round_pair *pair)
{
	sum->ops += pair->ops;
	sum->ns += pair->ns;
	sum->base_ops += pair->base_ops;
	sum->base_ns += pair->base_ns;
}

/* Some pairs, and what is asked of them. */
struct sample {
	const struct round_pair *pairs;
	size_t count;
	double alpha;
	bool relative;
};

/* Frees @blocks. */
static struct interval middle_block(const struct sample *sample, struct round_pair *blocks,
				    size_t count)
{
	double *values = xcalloc(count, sizeof(*values));
	struct interval middle;
	size_t i;

	for (i = 0; i < count; i++)
		values[i] =
			blocks[i].ops / blocks[i].ns *
			(sample->relative ? blocks[i].base_ns / blocks[i].base_ops : SM_NS_PER_S);
	middle = (sample->relative ? trimmed_mean : stats_median)(values, count, sample->alpha);
	free(values);
	free(blocks);
	return middle;
}

static struct interval over_time(const struct sample *sample, size_t count)
{
	struct round_pair *blocks = xcalloc(count, sizeof(*blocks));
	size_t block, i = 0;

	for (block = 0; block < count; block++)
		for (; i < block_start(block + 1, count, sample->count); i++)
			add_pair(&blocks[block], &sample->pairs[i]);
	return middle_block(sample, blocks, count);
}

static int by_placement(const void *left, const void *right)
{
	const struct round_pair *a = left, *b = right;

	return (a->placement > b->placement) - (a->placement < b->placement);
}

/* One pooled pair for each placement.  Free the array. */
static struct round_pair *pool_placements(const struct round_pair *pairs, size_t count,
					  size_t *placements)
{
	struct round_pair *pooled = xcalloc(count, sizeof(*pooled));
	size_t i;

	for (i = 0; i < count; i++)
		pooled[i] = pairs[i];
	qsort(pooled, count, sizeof(*pooled), by_placement);
	for (*placements = 0, i = 0; i < count; i++) {
		if (*placements && pooled[*placements - 1].placement == pooled[i].placement)
			add_pair(&pooled[*placements - 1], &pooled[i]);
		else
			pooled[(*placements)++] = pooled[i];
	}
	return pooled;
}

size_t stats_placements(const struct round_pair *pairs, size_t count)
{
	size_t placements;

	free(pool_placements(pairs, count, &placements));
	return placements;
}

/* NaN if there are too few placements, or if none came twice, so that time alone covers them. */
static struct interval over_placements(const struct sample *sample)
{
	size_t placements, count, i;
	struct round_pair *blocks = pool_placements(sample->pairs, sample->count, &placements);

	count = sm_min(placements, BLOCKS);
	if (placements == sample->count || placements < STATS_LEAST)
		count = 0;
	for (i = count; count && i < placements; i++)
		add_pair(&blocks[i % count], &blocks[i]);
	return middle_block(sample, blocks, count);
}

static struct interval over_both(const struct sample *sample, size_t blocks)
{
	struct interval time = over_time(sample, blocks), placed = over_placements(sample);

	if (isnan(placed.value))
		return time;
	return (struct interval){ placed.value, fmin(placed.low, time.low),
				  fmax(placed.high, time.high) };
}

struct interval stats_ratio(const struct round_pair *pairs, size_t count, double alpha)
{
	return over_both(&(struct sample){ pairs, count, alpha, true }, stats_blocks(count));
}

struct interval stats_rate(const struct round_pair *pairs, size_t count, double alpha)
{
	return over_both(&(struct sample){ pairs, count, alpha, false }, stats_blocks(count));
}

struct interval stats_run_rate(const struct round_pair *runs, size_t count, double alpha)
{
	return over_both(&(struct sample){ runs, count, alpha, false }, count);
}

enum verdict stats_verdict(struct interval ratio, double margin)
{
	if (ratio.low >= 1 - margin && ratio.high <= 1 + margin)
		return VERDICT_EQUIVALENT;
	if (ratio.low > 1 && ratio.value > 1 + margin)
		return VERDICT_FASTER;
	return ratio.high < 1 && ratio.value < 1 - margin ? VERDICT_SLOWER : VERDICT_INCONCLUSIVE;
}

double stats_reach(struct interval ratio)
{
	return log(ratio.high / ratio.low) / 2;
}

double stats_effort(const struct round_pair *pairs, size_t count, double alpha, double margin)
{
	const struct sample sample = { pairs, count, alpha, true };
	struct interval ratio = stats_ratio(pairs, count, alpha);
	double noise = stats_reach(over_time(&sample, stats_blocks(count)));
	double distance = fabs(ratio.value - 1), now = stats_reach(ratio), lasting = 0;
	/* Beyond the margin the interval has to clear 1, and within it to fit. */
	double room = distance > margin ? fabs(log(ratio.value)) : margin - distance;

	if (isnan(now))
		return NAN;
	/* More pairs leave the spread between placements as it is. */
	if (stats_reach(over_placements(&sample)) > CLEAR_OF_NOISE * noise)
		lasting = now * now - noise * noise;
	if (room * room <= lasting)
		return INFINITY;
	/* The rest narrows with the root of the data.  Just enough would decide half the time. */
	return 2 * fmax((now * now - lasting) / (room * room - lasting), 1);
}
