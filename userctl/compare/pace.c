// SPDX-License-Identifier: GPL-2.0-only
/*
 * Rounds are as short as the lock and the cost of starting one allow: short ones cancel
 * drift best, are spoilt least often, and visit the most code addresses.
 */
#include "userctl/compare/pace.h"

#define SHORT_ROUND_MS 4.0
/* A round's end cuts a sleep short and starts the backoff afresh, so sleepers need long ones. */
#define LONG_ROUND_MS 50.0
/* Less sleep than this in all may be a stray one, or a start before spins_per_delay has adapted. */
#define STRAY_SLEEP_MS 10.0
/* A round that lost less than this part of its time has no sleeps that a preemption caused. */
#define UNINTERRUPTED 0.01
/* Threads that share a CPU must each get their turn on it. */
#define CROWDED_ROUND_MS 20.0
/* A contended operation takes up to a microsecond, and each thread should make dozens. */
#define ROUND_MS_PER_THREAD 0.05
/* The operations, and the stalls, of each thread that a round should hold. */
#define ROUND_OPS 200
#define ROUND_STALLS 4
/* Rounds are not made so long that there are fewer pairs than this. */
#define WANTED_PAIRS 48
/* Nor so short that a long comparison's rounds outgrow memory. */
#define WANTED_ROUNDS 100000

#define PILOT_MS 20.0
#define PILOT_PART 40

/*
 * Rounds that last fewer overheads than the first are lengthened to the second.  No further:
 * much of a round's noise does not shrink with its length, so their number counts for more.
 */
#define LEAST_OVERHEADS 1.5
#define WANTED_OVERHEADS 2
/* How many rounds it takes to know their overhead. */
#define OVERHEAD_ROUNDS 12
/* On a busy machine longer rounds are only disturbed more: they grow if fewer than this part are. */
#define CALM_PART 10

/* A step is what a crash can lose, and what one record pools. */
#define STEP_MS 100.0
#define WANTED_STEPS 12
/* Where each step has one address, it is their number that narrows an interval. */
#define WANTED_ADDRESSES 32
/* A new address that costs less than this is noise in the overhead. */
#define COSTLY_CHANGE_MS 5.0

double pace_least_ms(u64 threads, u64 cpus)
{
	return fmax(ROUND_MS_PER_THREAD * (double)threads,
		    threads > cpus ? CROWDED_ROUND_MS : LEAST_ROUND_MS);
}

void pace_init(struct pace *pace, double fixed_ms, double share_ms, double budget_s)
{
	*pace = (struct pace){
		.round_ms = fmax(fmin(PILOT_MS, share_ms / PILOT_PART), LEAST_ROUND_MS),
		.share_ms = share_ms,
		.wanted_ms = fixed_ms ?: fmax(SHORT_ROUND_MS, 1000 * budget_s / WANTED_ROUNDS),
		.least_ms = LEAST_ROUND_MS,
		.fixed = fixed_ms > 0,
		.least_overhead_ms = INFINITY,
		.least_change_ms = INFINITY,
	};
}

static void learn_of_lock(struct pace *pace, const struct sm_config *cfg,
			  const struct record *round)
{
	const struct sm_result *res = &round->res;
	double threads = res->threads.count;
	double op_ms = threads * measure_of(res->summary.per_op_ps) / 1e9;
	bool crowded = record_has_warning(round, "crowded");

	pace->least_ms =
		fmax(pace->least_ms, pace_least_ms((u64)threads, crowded ? 0 : SM_UNKNOWN));
	if (crowded)
		pace->wanted_ms = fmax(pace->wanted_ms, LONG_ROUND_MS);
	/* A thread that lost its CPU makes the others slow and sleepy, whatever the lock. */
	if (!record_counts(round) || record_disturbed(round))
		return;
	pace->wanted_ms = fmax(pace->wanted_ms, ROUND_OPS * op_ms);
	if (cfg->stall_ns)
		pace->wanted_ms =
			fmax(pace->wanted_ms, ROUND_STALLS * (double)cfg->stall_every * op_ms);
	/* In any other context a sleep is only counted. */
	if (!sm_fact_is(res, SM_CONFIG, "context", "preempt") ||
	    measure_of(res->summary.lost_ns) > UNINTERRUPTED * (double)res->summary.measured_ns)
		return;
	pace->asleep_ns += fmax(measure_of(res->summary.sleep_ns), 0);
	pace->thread_ns += threads * (double)res->summary.measured_ns;
}

void pace_learn(struct pace *pace, const struct sm_config *cfg, const struct record *round,
		double seconds, bool changed)
{
	double overhead_ms = 1000 * seconds - pace->round_ms;

	if (!pace->fixed)
		learn_of_lock(pace, cfg, round);
	pace->least_overhead_ms = fmin(pace->least_overhead_ms, overhead_ms);
	if (changed)
		pace->least_change_ms = fmin(pace->least_change_ms, overhead_ms);
	/* Longer rounds would only make the addresses fewer. */
	if (plan_flag(round, PLAN_PILOT) || (changed && pace_holds_address(pace)))
		return;
	pace->rounds++;
	pace->disturbed += record_disturbed(round);
}

void pace_adjust(struct pace *pace)
{
	double before_ms = pace->round_ms;
	double longest_ms = floor(pace->share_ms / WANTED_PAIRS / LEAST_ROUND_MS) * LEAST_ROUND_MS;

	if (pace->fixed) {
		pace->round_ms = pace->wanted_ms;
		return;
	}
	if (pace->asleep_ns > fmax(TELLING_SLEEPS * pace->thread_ns, STRAY_SLEEP_MS * SM_NS_PER_MS))
		pace->wanted_ms = fmax(pace->wanted_ms, LONG_ROUND_MS);
	if (pace->rounds >= OVERHEAD_ROUNDS && CALM_PART * pace->disturbed < pace->rounds &&
	    pace->round_ms < LEAST_OVERHEADS * pace->least_overhead_ms)
		pace->wanted_ms = fmax(pace->wanted_ms, WANTED_OVERHEADS * pace->least_overhead_ms);
	/* Below the overhead, shorter rounds make hardly more pairs. */
	longest_ms = fmax(longest_ms, pace->rounds ? floor(pace->least_overhead_ms) : 0);
	pace->round_ms = fmax(fmin(ceil(pace->wanted_ms), longest_ms), pace->least_ms);
	if (pace->round_ms != before_ms) {
		pace->rounds = 0;
		pace->disturbed = 0;
	}
}

static double change_ms(const struct pace *pace)
{
	return pace->least_change_ms - pace->least_overhead_ms;
}

bool pace_holds_address(const struct pace *pace)
{
	return isfinite(change_ms(pace)) &&
	       change_ms(pace) > fmax(COSTLY_CHANGE_MS, pace->round_ms / 2);
}

double pace_step_ms(const struct pace *pace)
{
	/* Half as long as the change is the least that is worth it. */
	if (pace_holds_address(pace))
		return fmax(pace->share_ms / WANTED_ADDRESSES / 2, change_ms(pace) / 2);
	return fmin(STEP_MS, pace->share_ms / WANTED_STEPS);
}
