// SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only
/*
 * Turns hold_ns, think_ns and stall_ns into counts of turns.  A turn's time
 * follows the CPU's kind and frequency, so each thread measures its own, anew
 * for every slice.
 */
#include "core/engine/busy.h"
#include "core/engine/run.h"

/* Every so many think times in a row span the distribution, so that a few have its mean. */
#define STRATA 16
#define BLOCKS (SM_CHOICES / STRATA)
/* Coprime to BLOCKS and near its golden section, so that its multiples spread evenly. */
#define BLOCK_STEP 97

/* A timing is long beside the counter's step, and short beside the time between interrupts. */
#define TIMING_STEPS 250
#define MIN_TIMING_NS 4000
#define MAX_TIMING_NS 50000
#define TIMINGS 5
/* In a slice the CPU learns to predict some of the thinks, so it may here too. */
#define PASSES 3
/* About what an operation with short work takes. */
#define OPERATION_PS 60000
/* No CPU multiplies twice in this time, whatever a stopped clock says. */
#define MIN_TURN_PS 100
/* Another thread on the core slows a turn by this part at most. */
#define MAX_SHARED_PART 4
/* Guesses for the first timing, which only prepares the others. */
#define FIRST_TURN_PS 3000
#define FIRST_START_PS 12000
/* Work of this many turns has all the cost of starting and ending that longer work has. */
#define SHORT_TURNS 4
/* In work of this many, a mispredicted end is found while the multiplications go on. */
#define LONG_TURNS 32
/* Think times and what it costs to start them depend on each other, and settle in a few tries. */
#define FIRST_TRIES 4
/* A turn's time may change by this part during a slice before the slice is disturbed. */
#define DRIFT_PART 20

_Static_assert(SM_CHOICES % STRATA == 0, "the think times are whole blocks");

/* The binary logarithm of @value, times 2^16.  Each squaring gives one bit. */
static u64 log2_fixed(u32 value)
{
	u64 log = sm_bit_length(value) - 1, rest = (u64)value << (31 - log);
	u32 bit;

	for (bit = 0; bit < 16; bit++) {
		u64 square = rest * rest, carry = square >> 63;

		log = log << 1 | carry;
		rest = square >> (31 + carry);
	}
	return log;
}

/* The middle of the @rank-th of SM_CHOICES equal shares of the exponential distribution. */
static u16 quantile(u32 rank)
{
	const u64 ln2_fixed = 45426;

	return (log2_fixed(2 * SM_CHOICES) - log2_fixed(2 * rank + 1)) * ln2_fixed * SM_MEAN_DRAW >>
	       32;
}

static void draw_exponential(u16 *draws, u64 *random)
{
	u32 first = sm_random(random) % BLOCKS, block, i;

	for (block = 0; block < BLOCKS; block++, draws += STRATA) {
		for (i = 0; i < STRATA; i++)
			draws[i] = quantile(i * BLOCKS + (first + block * BLOCK_STEP) % BLOCKS);
		sm_shuffle(draws, STRATA, random);
	}
}

static void init_busy(struct sm_busy *busy, const struct sm_run *run, u64 ns)
{
	busy->ns = ns;
	busy->ticks = sm_run_ticks(run, ns);
}

void sm_busy_init(struct sm_thread *t)
{
	const struct sm_config *cfg = &t->run->cfg;
	struct sm_work *work = &t->work;
	u32 i;

	init_busy(&work->hold, t->run, cfg->hold_ns);
	init_busy(&work->think, t->run, cfg->think_ns);
	init_busy(&work->stall, t->run, cfg->stall_ns);
	if (!cfg->think_ns)
		return;
	if (cfg->think_dist == SM_THINK_EXP) {
		draw_exponential(t->think_draws, &t->random);
		return;
	}
	for (i = 0; i < SM_CHOICES; i++)
		t->think_draws[i] = SM_MEAN_DRAW;
	/* Threads that all began in step would all come for the lock at once. */
	work->think.done_ticks = sm_random(&t->random) % sm_max(work->think.ticks, 1);
}

/* The time since @began_ticks, once the last work has ended. */
static u64 ps_since(struct sm_thread *t, u64 began_ticks)
{
	u64 ticks;

	(void)sm_load(sm_after_work(t, &t->id));
	sm_arch_await_loads();
	ticks = sm_ticks_ordered() - began_ticks;
	return sm_ticks_to_ps(&t->run->machine->clock, ticks - sm_min(ticks, t->work.read_ticks));
}

/*
 * The median timing has the speed that whatever shares the core leaves us.
 * The best has none of that, and changes only with the frequency.
 */
static void measure_turn(struct sm_thread *t, u64 timing_ps)
{
	struct sm_speed *speed = &t->speed;
	u64 turns = sm_max(timing_ps / speed->turn_ps, 1), turn_ps[TIMINGS];
	u32 i;

	for (i = 0; i < TIMINGS; i++) {
		u64 began = sm_ticks_ordered(), ps;

		sm_work_turns(&t->work, turns);
		ps = ps_since(t, began);
		ps = (ps - sm_min(ps, speed->hold_start_ps) + turns / 2) / turns;
		sm_insert_sorted(turn_ps, i, sm_max(ps, MIN_TURN_PS));
	}
	speed->best_turn_ps = turn_ps[0];
	/* Most timings can be interrupted, on a busy machine. */
	speed->turn_ps = sm_min(turn_ps[TIMINGS / 2], turn_ps[0] + turn_ps[0] / MAX_SHARED_PART);
}

/* A lock that no other thread knows of. */
struct rehearsal {
	bool atomic; /* or it is no lock at all, as the run's is none */
	u32 lock;
	u32 counter;
};

static sm_inline void take(struct rehearsal *own)
{
	if (own->atomic)
		sm_arch_tas(&own->lock, sizeof(own->lock));
}

static sm_inline void touch(struct rehearsal *own)
{
	sm_store(&own->counter, sm_load(&own->counter) + 1);
}

static sm_inline void drop(struct rehearsal *own)
{
	if (own->atomic)
		sm_arch_unlock(&own->lock, sizeof(own->lock));
}

/* These three return the time of @count operations, less the turns in them. */
static SM_PLACED s64 rehearse_bare(struct sm_thread *t, struct rehearsal *own, u32 count)
{
	u64 began = sm_ticks_ordered();

	while (count--) {
		take(own);
		touch(own);
		drop(own);
	}
	return (s64)ps_since(t, began);
}

static SM_PLACED s64 rehearse_holds(struct sm_thread *t, struct rehearsal *own, u32 count)
{
	u64 began = sm_ticks_ordered();
	u32 i;

	for (i = 0; i < count; i++) {
		take(sm_after_work(t, own));
		touch(own);
		sm_work_turns(&t->work, SHORT_TURNS);
		drop(sm_after_work(t, own));
	}
	return (s64)(ps_since(t, began) - t->speed.turn_ps * count * SHORT_TURNS);
}

static SM_PLACED s64 rehearse_thinks(struct sm_thread *t, struct rehearsal *own, u32 count,
				     const u16 *thinks)
{
	u64 began = sm_ticks_ordered(), all_turns = 0;

	while (count--) {
		u32 turns = sm_min(*thinks++, LONG_TURNS);

		sm_work_turns(&t->work, turns);
		take(sm_after_work(t, own));
		touch(own);
		drop(own);
		all_turns += turns;
	}
	return (s64)(ps_since(t, began) - t->speed.turn_ps * all_turns);
}

static u64 each_ps(s64 all_ps, u32 count)
{
	return all_ps > 0 ? all_ps / count : 0;
}

/*
 * What work takes besides its turns depends on the atomic beside it, and for
 * random thinks on a mispredicted branch.  So it is timed with both.
 */
static void measure_starts(struct sm_thread *t, u64 timing_ps)
{
	struct rehearsal own = { .atomic = !(t->run->impl->flags & SM_NO_EXCLUSION) };
	u32 count = sm_min(timing_ps / OPERATION_PS, SM_CHOICES / TIMINGS), i, pass;
	u64 holds[TIMINGS], thinks[TIMINGS];
	struct sm_speed *speed = &t->speed;

	for (i = 0; i < TIMINGS; i++) {
		const u16 *some = &t->think_turns[sm_random(&t->random) % (SM_CHOICES - count)];
		s64 hold_ps = t->work.hold.ns ? rehearse_holds(t, &own, count) : 0;
		s64 bare_ps = rehearse_bare(t, &own, count), think_ps = 0;

		for (pass = 0; t->work.think.ns && pass < PASSES; pass++)
			think_ps += rehearse_thinks(t, &own, count, some);
		sm_insert_sorted(holds, i, each_ps(hold_ps - bare_ps, count));
		sm_insert_sorted(thinks, i, each_ps(think_ps / PASSES - bare_ps, count));
	}
	speed->hold_start_ps = holds[TIMINGS / 2];
	/* Half way: a high figure makes the thinks more alike, and so the next figure low. */
	speed->think_start_ps = (speed->think_start_ps + thinks[TIMINGS / 2]) / 2;
}

static u32 count_busy(const struct sm_speed *speed, u64 ns)
{
	u64 ps = 1000 * ns - sm_min(1000 * ns, speed->hold_start_ps);

	if (ns > SM_POLL_NS)
		return SM_BUSY_LONG;
	return sm_min((ps + speed->turn_ps / 2) / speed->turn_ps, SM_BUSY_LONG - 1);
}

/*
 * Work comes in whole turns, and none is shorter than its start.  What one
 * think is too long by is taken off the next, so that their mean is right.
 */
static void count_thinks(struct sm_thread *t)
{
	const struct sm_speed *speed = &t->speed;
	/* These three are in turns, times 2^16. */
	u64 mean = (1000ULL * t->work.think.ns << 16) / speed->turn_ps;
	s64 start = (s64)((speed->think_start_ps << 16) / speed->turn_ps), due = 1 << 15;
	u64 longest_draw = (u64)SM_POLL_NS * SM_MEAN_DRAW / t->work.think.ns;
	u32 i;

	for (i = 0; i < SM_CHOICES; i++) {
		u64 draw = t->think_draws[i], turns = SM_BUSY_LONG;

		if (draw <= longest_draw) {
			due += (s64)(mean * draw / SM_MEAN_DRAW) - start;
			turns = due > 0 ? sm_min(due >> 16, SM_BUSY_LONG - 1) : 0;
			due -= (s64)(turns << 16);
		}
		t->think_turns[i] = turns;
	}
}

void sm_busy_count(struct sm_thread *t)
{
	struct sm_work *work = &t->work;

	work->hold.turns = count_busy(&t->speed, work->hold.ns);
	work->stall.turns = count_busy(&t->speed, work->stall.ns);
	work->turns_per_tick = sm_muldiv(1ULL << 32, 1000 * SM_NS_PER_S / t->speed.turn_ps,
					 t->run->machine->clock.hz);
	if (work->think.ns)
		count_thinks(t);
}

/* Long work goes by the clock, and is right at any speed. */
static bool is_counted(const struct sm_busy *busy)
{
	return busy->ns && busy->ns <= SM_POLL_NS;
}

void sm_busy_calibrate(struct sm_thread *t)
{
	const struct sm_machine *machine = t->run->machine;
	const struct sm_work *work = &t->work;
	struct sm_speed *speed = &t->speed;
	u64 timing_ps = sm_clamp(TIMING_STEPS * sm_step_ps(&machine->clock),
				 1000ULL * MIN_TIMING_NS, 1000ULL * MAX_TIMING_NS);
	u64 before_ps = speed->best_turn_ps;
	u32 tries = before_ps ? 1 : FIRST_TRIES;

	if (!(work->hold.ns | work->think.ns | work->stall.ns))
		return;
	if (!before_ps) {
		speed->turn_ps = FIRST_TURN_PS;
		speed->think_start_ps = FIRST_START_PS;
	}
	while (tries--) {
		measure_turn(t, timing_ps);
		measure_starts(t, timing_ps);
		sm_busy_count(t);
	}
	speed->drifted = before_ps && !machine->emulated &&
			 (is_counted(&work->hold) || is_counted(&work->think)) &&
			 sm_distance(speed->best_turn_ps, before_ps) > before_ps / DRIFT_PART;
}
