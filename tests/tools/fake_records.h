/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Invented runs, sweeps and comparisons on machines that nobody here has, for
 * the tests and the benchmark of reports.  Their records say that they are invented.
 */
#ifndef SPINMOD_TESTS_FAKE_RECORDS_H
#define SPINMOD_TESTS_FAKE_RECORDS_H

#include <math.h>

#include "core/base/histogram.h"
#include "userctl/base/memory.h"
#include "userctl/base/message.h"
#include "userctl/base/words.h"
#include "userctl/record/record.h"
#include "userctl/record/plan_facts.h"

/* As many as a real contended run of 50 ms fills. */
#define FAKE_BUCKETS 250
#define FAKE_RUN_NS 80000000ULL
#define FAKE_TICK_PS 400

struct fake {
	const char *arch;
	u32 cpus; /* a power of two */
	bool emulated;
	const char *id; /* of its plans */
	u64 random;
	FILE *out;
};

static const char *const fake_locks[] = { "tas", "cas", "mcs" };

/* Alone, tas does 100 M operations a second and cas a quarter more.  mcs is slow but steady. */
static inline double fake_ops_per_s(u32 lock, u32 threads)
{
	if (lock == 2)
		return threads == 1 ? 60e6 : 22e6 / pow(threads, 0.1);
	return (lock ? 125e6 : 100e6) / pow(threads, lock ? 0.8 : 0.6);
}

static inline void *fake_new_row(struct record *record, enum sm_section_id section)
{
	void *row = sm_result_add_row(&record->res, section);

	if (!row)
		out_of_memory();
	return row;
}

static inline void fake_waits(u32 lock, u32 threads, struct record *record)
{
	u32 first =
		sm_log_linear((u64)(60 * pow(threads, lock == 2 ? 1.1 : 0.5)), SM_HIST_SUB_BITS);
	u32 stride = lock == 2 || threads == 1 ? 1 : 3, i;

	for (i = 0; i < FAKE_BUCKETS; i++) {
		struct sm_bucket_row *bucket = fake_new_row(record, SM_SECTION_BUCKET);

		bucket->low_ps = FAKE_TICK_PS * sm_hist_low(first + stride * i);
		bucket->high_ps = FAKE_TICK_PS * sm_hist_low(first + stride * i + 1);
		bucket->count = 1 + (u64)(9000 * exp(-(double)i / 22));
	}
}

static inline void fake_describe(const struct fake *fake, u32 lock, u32 threads,
				 struct record *record)
{
	const struct sm_param *param;

	record_set(record, SM_MACHINE, "arch", "%s", fake->arch);
	record_set(record, SM_MACHINE, "backend", "native");
	record_set(record, SM_MACHINE, "emulated", "%d", fake->emulated);
	record_set(record, SM_MACHINE, "cpu", "Synthetic machine, invented timings");
	record_set(record, SM_MACHINE, "cpus", "%u", fake->cpus);
	sm_for_each_param(param)
		if (!param->chosen)
			record_set(record, SM_CONFIG, param->key, "%s", param->preset);
	record_set(record, SM_CONFIG, "impl", "%s", fake_locks[lock]);
	record_set(record, SM_CONFIG, "threads", "%u", threads);
	record_set(record, SM_CONFIG, "cpus", threads > 1 ? "0-%u" : "%u", threads - 1);
	record_set(record, SM_CONFIG, "context", "preempt");
	record_set(record, SM_RUN, "given", "impl,threads");
}

/* Within 1% of fake_ops_per_s(). */
static inline void fake_run(struct fake *fake, u32 lock, u32 threads, struct record *record)
{
	struct sm_summary *sum = &record->res.summary;
	double noise = 0.99 + (double)(sm_random(&fake->random) % 20001) / 1e6;
	u64 spread_pct = lock == 2 || threads == 1 ? 0 : sm_min(10 + 2ULL * threads, 95);

	memset(record, 0, sizeof(*record));
	sm_result_init(&record->res);
	fake_describe(fake, lock, threads, record);
	sum->measured_ns = FAKE_RUN_NS;
	sum->ops_per_s = (u64)(noise * fake_ops_per_s(lock, threads));
	sum->ops = sm_muldiv(sum->ops_per_s, FAKE_RUN_NS, SM_NS_PER_S);
	sum->per_op_ps = 1000 * FAKE_RUN_NS / sum->ops;
	sum->cpu_ns = FAKE_RUN_NS * threads;
	sum->min_share_ppm = 10000 * (100 - spread_pct) / threads;
	sum->max_share_ppm = 10000 * (100 + spread_pct) / threads;
	sum->violations = 0;
	sum->exclusive_ops = 100000;
	sum->handoffs = threads == 1 ? 0 : 1000 * (100 - spread_pct);
	fake_waits(lock, threads, record);
	sum->longest_wait_ns = sm_bucket_row(&record->res, FAKE_BUCKETS - 1)->high_ps / 1000;
}

static inline void fake_plan(const struct fake *fake, const char *kind, struct record *record)
{
	plan_set(record, PLAN_COMMAND, "%s", kind);
	plan_set(record, PLAN_ID, "%s", fake->id);
	plan_set(record, PLAN_KIND, "%s", kind);
	plan_set(record, PLAN_LINE, "# invented: no command measured this %s", kind);
}

static inline void fake_emit(const struct fake *fake, struct record *record)
{
	struct sm_text text = { 0 };

	record_write(record, &text);
	print_text(&text, fake->out);
	record_free(record);
}

/* The thread counts are the powers of two up to the CPUs. */
static inline u32 fake_steps(const struct fake *fake)
{
	return sm_bit_length(fake->cpus);
}

/* Each of these writes @repeats records for every lock and thread count. */

static inline void fake_runs(struct fake *fake, u32 repeats)
{
	struct record record;
	u32 i;

	for (i = 0; i < repeats * fake_steps(fake) * ARRAY_SIZE(fake_locks); i++) {
		fake_run(fake, i % ARRAY_SIZE(fake_locks),
			 1U << i / ARRAY_SIZE(fake_locks) % fake_steps(fake), &record);
		fake_emit(fake, &record);
	}
}

static inline void fake_sweep(struct fake *fake, u32 repeats)
{
	u32 steps = fake_steps(fake), points = steps * ARRAY_SIZE(fake_locks), i;
	struct sm_error threads = { "threads=1" };
	struct record record;

	for (i = 1; i < steps; i++)
		sm_fail_more(&threads, ",%u", 1U << i);
	for (i = 0; steps && i < repeats * points; i++) {
		fake_run(fake, i / steps % ARRAY_SIZE(fake_locks), 1U << i % steps, &record);
		fake_plan(fake, "sweep", &record);
		plan_set_member(&record, PLAN_VARY, "1", "impl=tas,cas,mcs");
		plan_set_member(&record, PLAN_VARY, "2", threads.text);
		plan_set(&record, PLAN_POINT, "%u", i % points);
		plan_set(&record, PLAN_REPEAT, "%u", i / points);
		plan_set(&record, PLAN_REPEATS, "%u", repeats);
		fake_emit(fake, &record);
	}
}

/* Make @record round @i of a comparison. */
static inline void fake_round(const struct fake *fake, u32 i, u32 variants, u32 repeats,
			      struct record *record)
{
	fake_plan(fake, "compare", record);
	plan_set(record, PLAN_VARIANT, "%u", i % variants);
	plan_set(record, PLAN_SERIES, "%u", i / variants / repeats);
	plan_set(record, PLAN_PAIR, "%u", i / variants % repeats);
	plan_set(record, PLAN_LAST, "%d", i + 1 == repeats * fake_steps(fake) * variants);
}

static inline void fake_compare(struct fake *fake, u32 repeats)
{
	u32 locks = ARRAY_SIZE(fake_locks), i;
	struct record record;

	for (i = 0; i < repeats * fake_steps(fake) * locks; i++) {
		fake_run(fake, i % locks, 1U << i / locks / repeats, &record);
		fake_round(fake, i, locks, repeats, &record);
		plan_set(&record, PLAN_NAME, "%s", fake_locks[i % locks]);
		fake_emit(fake, &record);
	}
}

#endif
