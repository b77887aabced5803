// SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only
/*
 * Measures the counter.  Its rate always comes from the host's clock: what
 * firmware says can be wrong, and the CPU's frequency is another thing.
 */
#include "core/config/machine.h"

/* Longer than a tick of any clock worth trying. */
#define PATIENCE_NS (25 * SM_NS_PER_MS)
#define PATIENCE_READS 20000000
/* Patience alone would not do: losing the CPU can use it all up within the first move. */
#define MIN_MOVES 8
#define STEP_SAMPLES 96
/* Clusters nearer than this cannot be told from a fine counter's readings. */
#define MIN_LUMPY_TICKS 8
/* A predicted call and return take about 4 turns of an empty loop, and a mispredicted one 15. */
#define SLOW_RETURN_TURNS 12

struct instant {
	u64 ns;
	u64 ticks;
};

/*
 * Read both clocks at one moment, just as the host's moves, in case it is
 * coarse.  An interrupt spoils a try, so keep the one bracketed most tightly.
 */
static struct instant read_both(void)
{
	struct instant best = { 0, 0 };
	u64 tightest = ~0ULL;
	u32 try, reads;

	for (try = 0; try < 8; try++) {
		u64 old_ns = sm_host_ns(), ns = old_ns, before = 0, after;

		for (reads = 0; ns == old_ns && reads < PATIENCE_READS; reads++) {
			before = sm_ticks_ordered();
			ns = sm_host_ns();
		}
		after = sm_ticks_ordered();
		if (after - before < tightest) {
			tightest = after - before;
			best.ns = ns;
			best.ticks = before + tightest / 2;
		}
	}
	return best;
}

static u64 common_divisor(u64 a, u64 b)
{
	while (b) {
		u64 rest = a % b;

		a = b;
		b = rest;
	}
	return a;
}

/*
 * Some counters move in steps of many ticks, and not always as many: AMD's add
 * 24 or 25 every 10 ns, and some add 1 when read twice within a step.  So
 * differences fall into clusters, a step apart.  Those of a finer counter run
 * together, and its step is their common divisor.
 */
u64 sm_clock_step_of(u64 *differences, u32 count)
{
	u64 divisor = 0, nearest = ~0ULL, first = 0, previous = 0, step, steps = 0, sum = 0;
	u32 i, misfits = 0;

	/* The longest were interrupted, and might have been moved to another CPU. */
	for (i = 1; i < count; i++)
		sm_insert_sorted(differences, i, differences[i]);
	count -= count / 16;
	for (i = 0; i < count; i++) {
		divisor = common_divisor(differences[i], divisor);
		if (differences[i] > previous + 2) {
			nearest = sm_min(nearest, differences[i] - first);
			first = differences[i];
		}
		previous = differences[i];
	}
	if (nearest < MIN_LUMPY_TICKS || !first)
		return divisor * SM_TICK_PARTS;

	/* Each difference refines the step, and so tells how many steps the next one is. */
	step = nearest * SM_TICK_PARTS;
	for (i = 0; i < count; i++) {
		u64 parts = differences[i] * SM_TICK_PARTS, n = (parts + step / 2) / step;

		sum += n ? parts : 0;
		steps += n;
		if (steps)
			step = sm_max(sum / steps, 1);
		misfits += sm_distance(parts, n * step) > 2ULL * SM_TICK_PARTS;
	}
	return misfits > count / 8 ? divisor * SM_TICK_PARTS : step;
}

static u64 measure_step(void)
{
	u64 began_ns = sm_host_ns(), differences[STEP_SAMPLES];
	u32 count = 0, stills = 0, turn;

	while (count < STEP_SAMPLES && stills < PATIENCE_READS &&
	       (count < MIN_MOVES || sm_host_ns() - began_ns < PATIENCE_NS)) {
		u64 first = sm_ticks_ordered(), ticks;

		/* Delays of every length, so that a fine counter leaves no holes. */
		for (turn = 0; turn < 3 * count; turn++)
			sm_barrier();
		while (!(ticks = sm_ticks_ordered() - first) && stills < PATIENCE_READS)
			stills++;
		if (!ticks)
			break;
		differences[count++] = ticks;
	}
	return sm_clock_step_of(differences, count);
}

static sm_noinline void return_at_once(void)
{
	sm_barrier();
}

enum probe {
	PROBE_NOTHING,
	PROBE_ORDERED_READ,
	PROBE_RETURN,
};

static sm_inline u64 measure_cost(const struct sm_clock *clock, const enum probe probe)
{
	const u32 reads = probe == PROBE_NOTHING ? 4096 : 256;
	u64 best = ~0ULL;
	u32 try, i;

	for (try = 0; try < 8; try++) {
		u64 began = sm_ticks_ordered();

		for (i = 0; i < reads; i++)
			if (probe == PROBE_ORDERED_READ)
				sm_ticks_ordered();
			else if (probe == PROBE_RETURN)
				return_at_once();
			else
				sm_barrier();
		best = sm_min(best, sm_ticks_ordered() - began);
	}
	return sm_ticks_to_ps(clock, best) / reads;
}

void sm_clock_calibrate(struct sm_clock *clock, u64 window_ns)
{
	struct instant began = read_both(), ended;
	u32 reads;

	clock->step_parts = measure_step();
	for (reads = 0; sm_host_ns() - began.ns < window_ns && reads < PATIENCE_READS; reads++)
		sm_relax();
	ended = read_both();
	clock->hz = sm_muldiv(ended.ticks - began.ticks, SM_NS_PER_S, ended.ns - began.ns);
	clock->ordered_read_ps = measure_cost(clock, PROBE_ORDERED_READ);
	clock->return_ps = measure_cost(clock, PROBE_RETURN);
	clock->slow_returns =
		clock->return_ps > SLOW_RETURN_TURNS * measure_cost(clock, PROBE_NOTHING);
}
