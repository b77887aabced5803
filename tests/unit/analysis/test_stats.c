// SPDX-License-Identifier: GPL-2.0-only
/* The intervals and verdicts, on seeded synthetic data whose truth is known. */
#include <math.h>
#include <setjmp.h>

#include "userctl/analysis/stats.h"
#include "userctl/base/memory.h"

#include <cmocka.h>

#define TRIALS 2000
#define MAX_PAIRS 420
#define ROUND_NS 4e6

static double uniform(u64 *random)
{
	return ((double)(sm_random(random) >> 11) + 0.5) / (double)(1ULL << 53);
}

static double normal(u64 *random)
{
	double radius = sqrt(-2 * log(uniform(random)));

	return radius * cos(2 * M_PI * uniform(random));
}

/* A machine.  Every effect but the common ones has a mean of 1, so the true ratio is known. */
struct world {
	double noise; /* the sigma of each round's log-normal factor */
	double own_noise; /* one more, for the variant alone */
	double stall_chance; /* that a round of the variant alone does a tenth of its work */
	double drift; /* both lose this much speed from the first round to the last */
	double wander; /* the sigma of a step of a random walk, common to both */
	double flip_chance; /* that both change between two modes, one twice as fast */
	double second_gain; /* of whichever runs second in a pair */
	size_t placements; /* of each side's code, which the pairs go through in turn */
	double address_bias; /* the sigma of each placement's lasting factor */
};

struct trial {
	const struct world *world;
	size_t rounds;
	u64 random;
	double level;
	bool fast;
};

static double log_normal(u64 *random, double sigma)
{
	return sigma ? exp(sigma * normal(random) - sigma * sigma / 2) : 1;
}

static double next_round(struct trial *trial, size_t index, bool variant)
{
	const struct world *world = trial->world;
	double ops = 1e5 * log_normal(&trial->random, world->noise);

	trial->level *= log_normal(&trial->random, world->wander);
	trial->fast ^= uniform(&trial->random) < world->flip_chance;
	ops *= trial->level * (trial->fast ? 2 : 1) *
	       (1 + (double)(index % 2) * world->second_gain);
	ops *= 1 - world->drift * (double)index / (double)trial->rounds;
	if (!variant)
		return ops;
	ops *= log_normal(&trial->random, world->own_noise) / (1 - 0.9 * world->stall_chance);
	return uniform(&trial->random) < world->stall_chance ? ops / 10 : ops;
}

/* In compare's order: a random one, and then its reverse. */
static void make_pairs(const struct world *world, double truth, size_t count, u64 seed,
		       struct round_pair *pairs)
{
	struct trial trial = { .world = world, .rounds = 2 * count, .random = seed, .level = 1 };
	size_t placements = sm_max(world->placements, 1);
	double bias[MAX_PAIRS][2];
	bool leads = false;
	size_t i;

	trial.random = sm_random(&trial.random);
	for (i = 0; i < count; i++) {
		double first, second;

		leads = i % 2 ? !leads : sm_random(&trial.random) & 1;
		first = next_round(&trial, 2 * i, leads);
		second = next_round(&trial, 2 * i + 1, !leads);
		bias[i][0] = log_normal(&trial.random, world->address_bias);
		bias[i][1] = log_normal(&trial.random, world->address_bias);
		pairs[i] = (struct round_pair){
			.ops = truth * (leads ? first : second) * bias[i % placements][0],
			.ns = ROUND_NS,
			.base_ops = (leads ? second : first) * bias[i % placements][1],
			.base_ns = ROUND_NS,
			.placement = i % placements,
		};
	}
}

static struct interval simulate(const struct world *world, double truth, size_t count, double alpha,
				u64 seed)
{
	struct round_pair pairs[MAX_PAIRS];

	make_pairs(world, truth, count, seed, pairs);
	return stats_ratio(pairs, count, alpha);
}

static bool covers(struct interval interval, double truth)
{
	return interval.low <= truth && truth <= interval.high;
}

/* An interval could cover by being useless, so its mean half-width is bounded too. */
static void assert_coverage(const struct world *world, size_t count, double widest)
{
	const double truth = 1.07;
	double reach = 0;
	int covered = 0, trial;

	for (trial = 0; trial < TRIALS; trial++) {
		struct interval ratio = simulate(world, truth, count, STATS_ALPHA, trial);

		covered += covers(ratio, truth);
		reach += (ratio.high - ratio.low) / 2 / truth / TRIALS;
	}
	print_message("%zu pairs: covered %.1f%%, within %.2f%%\n", count, 100.0 * covered / TRIALS,
		      100 * reach);
	assert_in_range(covered, TRIALS * 95 / 100, TRIALS);
	assert_true(reach < widest);
}

static void covers_with_plain_noise(void **state)
{
	const struct world world = { .noise = 0.05 };

	assert_coverage(&world, 6, 0.12);
	assert_coverage(&world, 24, 0.05);
	assert_coverage(&world, 420, 0.012);
}

static void covers_with_skew(void **state)
{
	assert_coverage(&(struct world){ .noise = 0.5 }, 100, 0.25);
	assert_coverage(&(struct world){ .noise = 0.05, .own_noise = 0.4 }, 420, 0.07);
}

/* The median of single pairs would miss these by 9% every time. */
static void covers_with_rare_stalls(void **state)
{
	assert_coverage(&(struct world){ .noise = 0.1, .stall_chance = 0.1 }, 420, 0.06);
}

static void covers_with_drift(void **state)
{
	assert_coverage(&(struct world){ .noise = 0.01, .drift = 0.5 }, 100, 0.005);
	assert_coverage(&(struct world){ .noise = 0.01, .wander = 0.02 }, 420, 0.005);
}

static void covers_with_two_modes(void **state)
{
	assert_coverage(&(struct world){ .noise = 0.02, .flip_chance = 0.01 }, 420, 0.007);
	assert_coverage(&(struct world){ .noise = 0.02, .flip_chance = 0.5 }, 420, 0.08);
}

static void covers_when_going_second_pays(void **state)
{
	assert_coverage(&(struct world){ .noise = 0.01, .second_gain = 0.2 }, 100, 0.005);
}

/* Blocks in time alone would each hold the same addresses, agree closely, and miss the truth. */
static void covers_when_addresses_matter(void **state)
{
	struct world world = { .noise = 0.01, .address_bias = 0.04, .placements = 8 };

	assert_coverage(&world, 420, 0.09);
	world.placements = 32;
	assert_coverage(&world, 420, 0.03);
	world.placements = 64;
	assert_coverage(&world, 420, 0.021);
	assert_coverage(&world, 24, 0.04);
}

static void no_effort_outlasts_the_addresses(void **state)
{
	const struct world world = { .noise = 0.001, .address_bias = 0.2, .placements = 10 };
	struct round_pair pairs[MAX_PAIRS];

	make_pairs(&world, 1, MAX_PAIRS, 1, pairs);
	assert_int_equal(stats_placements(pairs, MAX_PAIRS), 10);
	assert_true(isinf(stats_effort(pairs, MAX_PAIRS, STATS_ALPHA, 0.02)));
}

static void covers_with_all_at_once(void **state)
{
	const struct world world = { .noise = 0.2,
				     .own_noise = 0.1,
				     .stall_chance = 0.03,
				     .drift = 0.3,
				     .wander = 0.01,
				     .flip_chance = 0.02,
				     .second_gain = 0.05 };

	assert_coverage(&world, 420, 0.06);
}

static void corrected_intervals_cover_together(void **state)
{
	const struct world world = { .noise = 0.1 };
	const int family = 10;
	int all_covered = 0, trial, i;

	for (trial = 0; trial < TRIALS; trial++) {
		for (i = 0; i < family; i++)
			if (!covers(simulate(&world, 1, 42, STATS_ALPHA / family,
					     trial * family + i),
				    1))
				break;
		all_covered += i == family;
	}
	assert_in_range(all_covered, TRIALS * 95 / 100, TRIALS);
}

static void the_stated_effort_usually_decides(void **state)
{
	const struct world world = { .noise = 0.15 };
	int tried = 0, decided = 0, trial;

	for (trial = 0; trial < TRIALS; trial++) {
		struct round_pair first[42];
		struct interval ratio;
		double pairs;

		make_pairs(&world, 1.06, 42, trial, first);
		ratio = stats_ratio(first, 42, STATS_ALPHA);
		pairs = 42 * stats_effort(first, 42, STATS_ALPHA, 0.02);
		if (stats_verdict(ratio, 0.02) != VERDICT_INCONCLUSIVE)
			continue;
		ratio = simulate(&world, 1.06, (size_t)fmin(pairs, MAX_PAIRS), STATS_ALPHA, ~trial);
		tried++;
		decided += stats_verdict(ratio, 0.02) == VERDICT_FASTER;
	}
	assert_in_range(tried, TRIALS / 2, TRIALS);
	assert_in_range(decided, tried * 2 / 3, tried);
}

/* The ranks are those of the sign test's tables. */
static void median_takes_the_right_ranks(void **state)
{
	static const size_t ranks[][2] = { { 6, 1 },  { 8, 1 },	   { 9, 2 },	  { 20, 6 },
					   { 21, 6 }, { 100, 40 }, { 1000, 469 }, { 10000, 4902 } };
	size_t i, j;

	for (i = 0; i < ARRAY_SIZE(ranks); i++) {
		size_t count = ranks[i][0];
		double *values = xcalloc(count, sizeof(*values));
		struct interval median;

		for (j = 0; j < count; j++)
			values[j] = (double)(count - j);
		median = stats_median(values, count, STATS_ALPHA);
		assert_true(median.value == (double)(count + 1) / 2);
		assert_int_equal((size_t)median.low, ranks[i][1]);
		assert_int_equal((size_t)median.high, count + 1 - ranks[i][1]);
		free(values);
	}
}

/* From the printed tables of Student's t. */
static void student_matches_the_tables(void **state)
{
	assert_float_equal(stats_student(0.05, 1), 12.706, 0.001);
	assert_float_equal(stats_student(0.05, 2), 4.303, 0.001);
	assert_float_equal(stats_student(0.05, 3), 3.182, 0.001);
	assert_float_equal(stats_student(0.01, 14), 2.977, 0.001);
	assert_float_equal(stats_student(0.001, 5), 6.869, 0.001);
}

static void too_few_samples_give_no_interval(void **state)
{
	double values[] = { 5, 1, 4, 2, 3 };
	struct interval median = stats_median(values, 5, STATS_ALPHA);

	assert_int_equal(stats_min_samples(STATS_ALPHA), 6);
	assert_true(median.value == 3 && isnan(median.low) && isnan(median.high));
	assert_int_equal(stats_verdict(median, 0.02), VERDICT_INCONCLUSIVE);
	assert_true(isnan(stats_effort(NULL, 0, STATS_ALPHA, 0.02)));
	assert_true(isnan(stats_ratio(NULL, 0, STATS_ALPHA).value));
}

static void verdicts_follow_the_interval(void **state)
{
	static const struct {
		struct interval ratio;
		enum verdict verdict;
	} cases[] = {
		{ { 1.05, 1.03, 1.07 }, VERDICT_FASTER },
		{ { 1.021, 1.001, 1.04 }, VERDICT_FASTER },
		{ { 1.019, 1.005, 1.04 }, VERDICT_INCONCLUSIVE },
		{ { 0.981, 0.96, 0.995 }, VERDICT_INCONCLUSIVE },
		{ { 0.9, 0.8, 0.999 }, VERDICT_SLOWER },
		{ { 1.01, 1.005, 1.015 }, VERDICT_EQUIVALENT },
		{ { 0.99, 0.985, 0.995 }, VERDICT_EQUIVALENT },
		{ { 1, 0.99, 1.03 }, VERDICT_INCONCLUSIVE },
		{ { 1.1, 1, 1.2 }, VERDICT_INCONCLUSIVE },
	};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(cases); i++)
		assert_int_equal(stats_verdict(cases[i].ratio, 0.02), cases[i].verdict);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(covers_with_plain_noise),
		cmocka_unit_test(covers_with_skew),
		cmocka_unit_test(covers_with_rare_stalls),
		cmocka_unit_test(covers_with_drift),
		cmocka_unit_test(covers_with_two_modes),
		cmocka_unit_test(covers_when_going_second_pays),
		cmocka_unit_test(covers_when_addresses_matter),
		cmocka_unit_test(no_effort_outlasts_the_addresses),
		cmocka_unit_test(covers_with_all_at_once),
		cmocka_unit_test(corrected_intervals_cover_together),
		cmocka_unit_test(the_stated_effort_usually_decides),
		cmocka_unit_test(median_takes_the_right_ranks),
		cmocka_unit_test(student_matches_the_tables),
		cmocka_unit_test(too_few_samples_give_no_interval),
		cmocka_unit_test(verdicts_follow_the_interval),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
