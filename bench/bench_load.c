// SPDX-License-Identifier: GPL-2.0-only
/*
 * Whether hold_ns and think_ns make the load that was asked for.  "bench_load
 * module" does the same for the loaded module; bench_load_uml.sh runs that.
 * ROUNDS in the environment sets the rounds of each target.
 */
#include <math.h>
#include <sys/mman.h>

#include "bench/harness.h"
#include "bench/players.h"
#include "userctl/run/session.h"

#define SHARING_THINK_NS 300
#define PROBE_THINKS 4096
#define PROBE_BATCH 128
#define TRIES 100

static struct session session;
static u32 rounds = 41;
static double ns_per_tick;

/* Run the config until it is undisturbed, as a comparison would. */
static sm_printf(1, 2) struct sm_summary measure(const char *fmt, ...)
{
	static struct sm_config cfg;
	struct sm_text text = { 0 };
	struct sm_summary summary;
	struct record record;
	struct sm_error err;
	va_list args;
	int tries;

	va_start(args, fmt);
	sm_text_vprintf(&text, fmt, args);
	va_end(args);
	sm_config_init(&cfg);
	if (sm_config_parse(&cfg, text.data, &err))
		exit(failed("%s", err.text));
	sm_text_free(&text);
	for (tries = 0; tries < TRIES; tries++) {
		bool usable;

		if (session_run(&session, &cfg, &record, &err))
			exit(failed("%s", err.text));
		summary = record.res.summary;
		ns_per_tick = 1e9 / (double)record.res.clock.hz;
		usable = record_ok(&record) && !*sm_fact(&record.res, SM_WARNING, "disturbed");
		record_free(&record);
		if (usable)
			return summary;
	}
	exit(failed("the CPUs are too busy to measure"));
}

static double ns_per_op(struct sm_summary summary)
{
	return (double)summary.measured_ns / (double)summary.ops;
}

/*
 * The probe shares no code with the engine but the lock's two instructions.  It
 * has no fence: its work starts from the counter that it read under the lock,
 * and gives the address of the next acquisition.
 */
struct probe {
	struct {
		u32 lock;
		u32 counter;
	} sm_padded slots[64];
	u32 slot[2] sm_padded;
	u32 turns[2][PROBE_THINKS];
	u32 ready sm_padded;
	u64 began_ticks[2] sm_padded;
	u64 ticks[2];
	u64 longest_ticks[2]; /* of a batch */
};

static sm_inline u64 multiply(u64 value, u32 turns)
{
	while (turns--) {
		asm volatile("" : "+r"(value));
		value *= value;
	}
	return value;
}

static SM_PLACED double multiply_ns(void)
{
	double ns[9];
	size_t i;

	for (i = 0; i < ARRAY_SIZE(ns); i++) {
		u64 began = sm_ticks_ordered(), product = multiply(0, 50000);

		asm volatile("" ::"r"(product));
		ns[i] = (double)(sm_ticks_ordered() - began) * ns_per_tick / 50000;
	}
	return bench_median(ns, ARRAY_SIZE(ns));
}

static SM_PLACED u64 probe_batch(struct probe *probe, u32 index, u32 first)
{
	const u32 *turns = probe->turns[index];
	u64 product = 0, own = probe->slot[index];
	u32 i;

	for (i = first; i < first + PROBE_BATCH; i++) {
		u32 *lock = &probe->slots[own + product].lock;
		u32 *counter = &probe->slots[own + product].counter;
		u64 seen;

		while (sm_arch_tas(lock, SM_ARCH_PG_WIDTH))
			while (sm_load(lock))
				sm_relax();
		seen = sm_load(counter);
		sm_store(counter, seen + 1);
		sm_arch_unlock(lock, SM_ARCH_PG_WIDTH);
		asm volatile("" : "+r"(seen));
		product = multiply(seen >> 32, turns[i]);
	}
	return product;
}

/* By the counter, since the clock is a costly system call in User-Mode Linux. */
static void probe_pass(struct probe *probe, u32 index)
{
	u64 began = sm_ticks(), last = began, longest = 0;
	u32 first;

	for (first = 0; first < PROBE_THINKS; first += PROBE_BATCH) {
		u64 now;

		probe_batch(probe, index, first);
		now = sm_ticks();
		longest = sm_max(longest, now - last);
		last = now;
	}
	probe->began_ticks[index] = began;
	probe->ticks[index] = last - began;
	probe->longest_ticks[index] = longest;
}

static void play(void *shared, u32 index)
{
	struct probe *probe = shared;

	/* The first pass takes the page faults. */
	probe_pass(probe, index);
	__atomic_add_fetch(&probe->ready, 1, __ATOMIC_RELAXED);
	while (sm_load(&probe->ready) < 2)
		sm_relax();
	probe_pass(probe, index);
}

/* Try until neither side starts late or loses its CPU for a tenth of the time. */
static double probe_ns(struct probe *probe, u32 first, u32 second)
{
	int tries;

	probe->slot[0] = first;
	probe->slot[1] = second;
	for (tries = 0; tries < TRIES; tries++) {
		u64 ticks, lost;

		probe->ready = 0;
		bench_players(&session.usable, play, probe);
		ticks = (probe->ticks[0] + probe->ticks[1]) / 2;
		lost = sm_max(sm_distance(probe->began_ticks[0], probe->began_ticks[1]),
			      sm_max(probe->longest_ticks[0], probe->longest_ticks[1]));
		if (lost < ticks / 10)
			return (double)ticks * ns_per_tick / PROBE_THINKS;
	}
	exit(failed("the CPUs are too busy to measure"));
}

/* These two give what an operation takes longer on a shared lock than on a lock of its own. */
static double probe_sharing(void *dist, u32 round)
{
	struct probe *probe = bench_share(sizeof(*probe));
	double mean = SHARING_THINK_NS / multiply_ns(), ns;
	u32 slot = round % (ARRAY_SIZE(probe->slots) - 2), side, i;
	bool fixed = !strcmp(dist, "fixed");

	for (side = 0; side < 2; side++)
		for (i = 0; i < PROBE_THINKS; i++)
			probe->turns[side][i] = lround(fixed ? mean : -mean * log(1 - drand48()));
	ns = probe_ns(probe, slot, slot) - probe_ns(probe, slot, slot + 2);
	munmap(probe, sizeof(*probe));
	return ns;
}

static double engine_sharing(void *dist, u32 round)
{
	double ns[2];
	u32 i;

	/* One thread has its lock to itself, in the same loop. */
	for (i = 0; i < 2; i++)
		ns[i] = (i + 1) *
			ns_per_op(measure(
				"impl=pg backoff=none threads=%u think_ns=%d think_dist=%s seed=%u warmup_ms=1 duration_ms=4",
				i + 1, SHARING_THINK_NS, (const char *)dist, round));
	return ns[1] - ns[0];
}

static bool costs_of_sharing(const char *where)
{
	static char dists[][8] = { "exp", "fixed" };
	bool met = true;
	char what[80];
	size_t i;

	for (i = 0; i < ARRAY_SIZE(dists); i++) {
		snprintf(what, sizeof(what), "sharing a lock, %s, %s / probe", dists[i], where);
		met &= bench_ratio_target(
			what,
			bench_paired((struct bench_side){ engine_sharing, dists[i] },
				     (struct bench_side){ probe_sharing, dists[i] }, 2 * rounds),
			0.8, 1.2);
	}
	return met;
}

static bool contended_share(const char *where, u32 hold_ns, u32 think_ns)
{
	double *shares = xcalloc(rounds, sizeof(*shares));
	double truth = 1 - exp(-(double)hold_ns / think_ns), share;
	char what[80], detail[80];
	u32 round;

	for (round = 0; round < rounds; round++) {
		struct sm_summary sum = measure(
			"impl=pg backoff=none threads=2 hold_ns=%u think_ns=%u seed=%u warmup_ms=1 duration_ms=10",
			hold_ns, think_ns, round);

		shares[round] = (double)sum.contended / (double)sum.ops;
	}
	share = bench_median(shares, rounds);
	free(shares);
	snprintf(what, sizeof(what), "contended, hold %u think %u, %s", hold_ns, think_ns, where);
	snprintf(detail, sizeof(detail), "%.1f%% against %.1f%% in theory", 100 * share,
		 100 * truth);
	return bench_target(what, share / truth, 0.8, 1.2, detail);
}

/* How far from @ns is what @setting adds to an operation, in parts of what is allowed. */
static double error_of(const char *setting, u64 ns, double *added_ns)
{
	/* A hundred operations are enough if they are equal, and four hundred if they are random. */
	u64 duration_us = sm_max(2000, strcmp(setting, "think_ns") ? ns / 8 : ns / 2);
	u32 count = sm_clamp(rounds * 4000ULL / duration_us, 1, rounds), round;
	double *added = xcalloc(count, sizeof(*added));

	for (round = 0; round < count; round++)
		added[round] =
			ns_per_op(measure(
				"threads=1 %s=%llu seed=%u warmup_ms=0.5 duration_ms=%lluus",
				setting, ns, round, duration_us)) -
			ns_per_op(measure("threads=1 seed=%u warmup_ms=0.2 duration_ms=1", round));
	*added_ns = bench_median(added, count);
	free(added);
	return fabs(*added_ns - (double)ns) / fmax(0.05 * (double)ns, 3);
}

static bool mean_times(const char *where)
{
	static const char *const settings[][2] = { { "hold", "hold_ns" },
						   { "exp think", "think_ns" },
						   { "fixed think", "think_dist=fixed think_ns" } };
	static const u64 times_ns[] = { 20, 50, 80, 100, 115, 1000, 15000, 100000, 10000000 };
	char what[80], detail[80];
	bool met = true;
	size_t i, k;

	for (i = 0; i < ARRAY_SIZE(settings); i++) {
		double worst = -1, error, added_ns;

		for (k = 0; k < ARRAY_SIZE(times_ns); k++) {
			error = error_of(settings[i][1], times_ns[k], &added_ns);
			if (error <= worst)
				continue;
			worst = error;
			snprintf(detail, sizeof(detail), "the worst is %.1f ns for %llu", added_ns,
				 times_ns[k]);
		}
		snprintf(what, sizeof(what), "%s, %s: error / allowed", settings[i][0], where);
		met &= bench_target(what, worst, 0, 1, detail);
	}
	return met;
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "native", *asked = getenv("ROUNDS");
	static struct options opts;
	bool met, coarse = argc > 2;
	char where[24];

	if (asked)
		rounds = sm_clamp(strtoul(asked, NULL, 10), 1, 10000);
	opts.backend = strcmp(mode, "module") ? BACKEND_NATIVE : BACKEND_KERNEL;
	snprintf(where, sizeof(where), "%s%s%s", opts.backend == BACKEND_KERNEL ? "UML" : "native",
		 coarse ? ", " : "", coarse ? argv[2] : "");
	sm_config_init(&opts.cfg);
	if (session_open(&session, &opts, NULL, 0))
		return EXIT_FAILED;
	met = mean_times(where);
	if (!coarse) {
		met &= costs_of_sharing(where);
		met &= contended_share(where, 500, 2000);
		met &= contended_share(where, 2000, 2000);
		met &= contended_share(where, 5000, 50000);
	}
	session_close(&session, EXIT_OK);
	return met ? EXIT_OK : EXIT_FAILED;
}
