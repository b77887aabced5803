/* SPDX-License-Identifier: GPL-2.0-only */
/* Chooses how long the rounds of one series are, and how many of them make a step. */
#ifndef SPINCTL_COMPARE_PACE_H
#define SPINCTL_COMPARE_PACE_H

#include "userctl/analysis/facts.h"

#define LEAST_ROUND_MS 0.25
/* A short round cuts an eighth off its sleeps.  That matters once they take this part of the time. */
#define TELLING_SLEEPS 0.03

struct pace {
	double round_ms; /* of the next round */
	double share_ms; /* about what each variant will get in all */
	double wanted_ms;
	double least_ms; /* however small the share is */
	bool fixed;

	/* Since their length last changed. */
	size_t rounds;
	size_t disturbed;
	/* The least that starting a round has cost: of all, and of those that changed the code's address. */
	double least_overhead_ms;
	double least_change_ms;

	/* Of all variants, in the rounds that nothing interrupted. */
	double asleep_ns;
	double thread_ns;
};

/* The shortest rounds that tell anything, for @threads on @cpus. */
double pace_least_ms(u64 threads, u64 cpus);
/* @fixed_ms is 0 unless the plan gives the length.  The next rounds are the pilots. */
void pace_init(struct pace *pace, double fixed_ms, double share_ms, double budget_s);
/* @round, of @cfg, took @seconds with all that goes with it.  @changed: it ran at a new address. */
void pace_learn(struct pace *pace, const struct sm_config *cfg, const struct record *round,
		double seconds, bool changed);
/* Before each step, and so never within a pair. */
void pace_adjust(struct pace *pace);
/* Whether a new address costs so much, as a server's restart does, that a step keeps to one. */
bool pace_holds_address(const struct pace *pace);
/* How long each variant should run in one step. */
double pace_step_ms(const struct pace *pace);

#endif
