// SPDX-License-Identifier: GPL-2.0-only
/* The slow path: what one turn of it costs, and whether spin_fraction is its share of the time. */
#include "bench/harness.h"
#include "core/engine/run.h"

#define MOST_THREADS 384
#define SPIN_NS SM_NS_PER_MS

static struct sm_machine machine;

/* Set a run up for the config @text, and let one thread wait for a lock that nobody will free. */
static double turn_ns(void *text, u32 round)
{
	static struct sm_cpu_list usable;
	static struct sm_config cfg;
	char *copy = xasprintf("%s", (char *)text);
	struct sm_error err;
	struct sm_thread *t;
	struct sm_run *run;
	double ns;

	for (usable.count = 0; usable.count < MOST_THREADS; usable.count++)
		usable.cpu[usable.count] = usable.count;
	sm_config_init(&cfg);
	if (sm_config_parse(&cfg, copy, &err) ||
	    sm_config_resolve(&cfg, SM_BACKEND_NATIVE, &usable, &err) ||
	    sm_run_create(&cfg, &machine, &run, &err))
		exit(failed("%s", err.text));
	sm_schedule(run);

	t = run->threads[0];
	memset(t->slots->lock, 1, sizeof(u32));
	t->until_poll = t->work.poll_hints;
	t->length_ticks = sm_run_ticks(run, SPIN_NS);
	t->from_ticks = sm_ticks_ordered();
	t->polled_ticks = t->from_ticks;
	run->bare_loop(t);
	ns = (double)sm_ticks_to_ns(&machine.clock, sm_ticks_ordered() - t->from_ticks) /
	     (double)t->now.spins;
	sm_run_destroy(run);
	free(copy);
	return ns;
}

static bool same_turn(const char *delay)
{
	char *few = xasprintf("backoff=none delay=%s threads=2", delay);
	char *many = xasprintf("backoff=none delay=%s threads=%d", delay, MOST_THREADS);
	char *what = xasprintf("a turn among %d / among 2, delay=%s", MOST_THREADS, delay);
	bool met = bench_ratio_target(what,
				      bench_paired((struct bench_side){ turn_ns, many },
						   (struct bench_side){ turn_ns, few }, 50),
				      0.95, 1.05);

	free(what);
	free(many);
	free(few);
	return met;
}

/* Two threads take strict turns, so each spins for a hold, less the time that it thinks. */
static bool known_fraction(u32 hold_ns, u32 think_ns)
{
	char *config = xasprintf(
		"impl=ticket threads=2 hold_ns=%u think_ns=%u think_dist=fixed duration_ms=100",
		hold_ns, think_ns);
	double truth = (hold_ns - think_ns) / (2.0 * hold_ns), fractions[5];
	char *what = xasprintf("spin_fraction where it is %.2f", truth);
	struct record record;
	size_t i;
	bool met;

	for (i = 0; i < ARRAY_SIZE(fractions); i++) {
		bench_record(config, &record);
		fractions[i] = (double)record.res.summary.spin_fraction_ppm / 1e6;
		record_free(&record);
	}
	met = bench_target(what, bench_median(fractions, ARRAY_SIZE(fractions)), truth - 0.03,
			   truth + 0.03, "");
	free(what);
	free(config);
	return met;
}

int main(void)
{
	bool met = true;

	sm_machine_init(&machine, SM_BACKEND_NATIVE, false, 10 * SM_NS_PER_MS);
	met &= same_turn("none");
	met &= same_turn(SM_ARCH_PG_DELAY);
	met &= known_fraction(10000, 0);
	met &= known_fraction(10000, 6000);
	return met ? EXIT_OK : EXIT_FAILED;
}
