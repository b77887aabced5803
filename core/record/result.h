/* SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only */
/*
 * What a run found, as plain data, and the schema that ties it to the record:
 * the writer, the reader and spinctl's JSON all walk sm_sections[].
 *
 * Every number is a u64 and may be SM_UNKNOWN.  A member NAME_ps is the
 * record's NAME_ns, which has three decimal places.
 */
#ifndef SPINMOD_RESULT_H
#define SPINMOD_RESULT_H

#include "core/base/facts.h"

#define SM_RECORD_MAGIC "spinmod-record"
#define SM_RECORD_VERSION 1

enum sm_status {
	SM_STATUS_OK,
	SM_STATUS_VIOLATION,
	SM_STATUS_STUCK,
	SM_STATUS_ABORTED,
	SM_STATUS_NO_OVERLAP,
	SM_NR_STATUSES,
};

extern const char *const sm_status_names[SM_NR_STATUSES];

/* The record's lines that hold text. */
enum sm_group {
	SM_MACHINE,
	SM_CONFIG, /* the effective config */
	SM_RUN, /* given: the keys that the user set; reason: why the status is not ok */
	SM_IMPL, /* whatever the lock says of itself */
	SM_PLAN, /* the run's place in a spinctl plan */
	SM_COUNTER, /* by event: its count in the bare slices, or why there is none */
	SM_WARNING, /* by a short, stable code: a sentence */
	SM_NR_GROUPS,
};

extern const char *const sm_group_names[SM_NR_GROUPS];

struct sm_summary {
	/* From the bare slices that count. */
	u64 ops;
	u64 measured_ns;
	u64 ops_per_s;
	u64 per_op_ps;
	u64 cpu_ns;
	u64 user_ns;
	u64 system_ns;
	u64 contended; /* entries into a slow path */
	u64 spins;
	u64 sleeps; /* taken with context=preempt; otherwise only counted */
	u64 sleep_ns; /* asked for */
	u64 parks; /* waits in an LWLock's queue */
	u64 spin_fraction_ppm; /* of @cpu_ns, spent in the slow path */
	u64 min_share_ppm;
	u64 max_share_ppm;
	u64 lost_ns; /* the most that one thread lost to gaps and late starts */

	/* From the observed slices. */
	u64 observed_ops;
	u64 observed_ns;
	u64 exclusive_ops;
	u64 handoffs;
	u64 longest_streak;

	/* From all measured slices. */
	u64 longest_wait_ns;
	u64 violations;
	u64 irqs;
	u64 preemptions;
	u64 gaps;
	u64 slices;
	u64 dropped_slices; /* bare slices that were disturbed, and do not count */
	u64 dropped_ns;
	u64 missed_slices; /* slices that not every thread reached in time */

	u64 wall_ns;
	u64 lock_node; /* where the lock or line was found to be */
	u64 lock_offset; /* of its line, in the pages allocated for it */
};

struct sm_clock_info {
	u64 hz;
	u64 step_ps;
	u64 cost_ps;
	u64 return_ps; /* of a call and its return */
};

/* The digest of a histogram: of all samples, or of the handoffs or kept acquisitions in it. */
struct sm_acquire {
	u64 count;
	u64 every; /* operations between two samples, on average */
	u64 batch; /* how many things one sample is the mean of */
	u64 min_ps;
	u64 mean_ps;
	u64 p50_ps;
	u64 p90_ps;
	u64 p99_ps;
	u64 p999_ps;
	u64 max_ps;
};

struct sm_transfer {
	u64 from;
	u64 to;
	u64 before_ps;
	u64 after_ps;
};

/* One access to a line, and the evidence that the line was in the state asked for. */
struct sm_access {
	u64 from;
	u64 to;
	u64 timings;
	u64 cost_ps;
	u64 from_miss_ps;
	u64 to_miss_ps;
	u64 flushed_ps;
};

struct sm_thread_row {
	u64 id;
	u64 cpu;
	u64 ops;
	u64 spins;
	u64 sleeps;
	u64 spins_per_delay; /* where the adaptive value ended */
	u64 longest_wait_ns;
	u64 longest_streak;
	u64 cpu_ns;
	u64 irqs;
	u64 preemptions;
	u64 lost_ns;
};

struct sm_lock_row {
	u64 id;
	u64 hot;
	u64 acquires;
	u64 spins;
	u64 acquire_spins;
	u64 release_spins;
	u64 samples;
	u64 acquire_ps; /* these three are means over the samples */
	u64 queued_ps; /* the part of an LWLock's acquire that was spent in its queue */
	u64 release_ps;
};

/* One way: the median, least and greatest of the lines' medians. */
struct sm_pair_row {
	u64 id;
	u64 from;
	u64 to;
	u64 node;
	u64 samples;
	u64 median_ps;
	u64 min_ps;
	u64 max_ps;
};

struct sm_line_row {
	u64 id;
	u64 pair;
	u64 offset;
	u64 samples;
	u64 median_ps;
	u64 min_ps;
};

/* From @low_ps up to, but not including, @high_ps.  Empty buckets are left out. */
struct sm_bucket_row {
	u64 low_ps;
	u64 high_ps;
	u64 count;
	u64 handoffs; /* of @count; the rest were kept */
};

/* One of the runs that spinctl pooled into this result. */
struct sm_round_row {
	u64 pair;
	u64 placement;
	u64 ops;
	u64 ns;
};

struct sm_rows {
	void *rows;
	u32 count;
	u32 capacity;
};

struct sm_result {
	enum sm_status status;
	bool failed; /* memory ran out while it was being filled */
	struct sm_facts facts[SM_NR_GROUPS];
	struct sm_summary summary;
	struct sm_clock_info clock;
	struct sm_acquire acquire;
	struct sm_acquire handoff;
	struct sm_acquire kept;
	struct sm_transfer transfer;
	struct sm_access access;
	struct sm_rows threads;
	struct sm_rows locks;
	struct sm_rows pairs;
	struct sm_rows lines;
	struct sm_rows buckets;
	struct sm_rows rounds;
};

#define sm_thread_row(res, i) ((const struct sm_thread_row *)(res)->threads.rows + (i))
#define sm_lock_row(res, i) ((const struct sm_lock_row *)(res)->locks.rows + (i))
#define sm_pair_row(res, i) ((const struct sm_pair_row *)(res)->pairs.rows + (i))
#define sm_line_row(res, i) ((const struct sm_line_row *)(res)->lines.rows + (i))
#define sm_bucket_row(res, i) ((const struct sm_bucket_row *)(res)->buckets.rows + (i))
#define sm_round_row(res, i) ((const struct sm_round_row *)(res)->rounds.rows + (i))

struct sm_field {
	const char *key;
	size_t offset;
	u32 places;
};

/* One type of line that holds numbers. */
struct sm_section {
	const char *type;
	const struct sm_field *fields; /* ends with a NULL key */
	size_t offset; /* in struct sm_result: of the one row, or with @many of an sm_rows */
	size_t row_bytes;
	bool many;
	bool keyed; /* the first field is an id, and starts every line of its row */
};

enum sm_section_id {
	SM_SECTION_SUMMARY,
	SM_SECTION_CLOCK,
	SM_SECTION_ACQUIRE,
	SM_SECTION_HANDOFF,
	SM_SECTION_KEPT,
	SM_SECTION_TRANSFER,
	SM_SECTION_ACCESS,
	SM_SECTION_THREAD,
	SM_SECTION_LOCK,
	SM_SECTION_PAIR,
	SM_SECTION_LINE,
	SM_SECTION_BUCKET,
	SM_SECTION_ROUND,
	SM_NR_SECTIONS,
};

extern const struct sm_section sm_sections[SM_NR_SECTIONS];

u32 sm_section_count(const struct sm_result *res, const struct sm_section *section);
void *sm_section_row(const struct sm_result *res, const struct sm_section *section, u32 index);

static inline u64 *sm_field_of(const struct sm_field *field, void *row)
{
	return (u64 *)((char *)row + field->offset);
}

/* A result in which everything is unknown. */
void sm_result_init(struct sm_result *res);
void sm_result_free(struct sm_result *res);
/* A new last row, all unknown; or NULL, with res->failed set. */
void *sm_result_add_row(struct sm_result *res, enum sm_section_id id);
/* Whether nothing was lost for want of memory. */
bool sm_result_whole(const struct sm_result *res);

/* A fact's value, or "" if there is none. */
const char *sm_fact(const struct sm_result *res, enum sm_group group, const char *key);

static inline bool sm_fact_is(const struct sm_result *res, enum sm_group group, const char *key,
			      const char *value)
{
	return !strcmp(sm_fact(res, group, key), value);
}

/* Whether the user set the parameter @key, rather than leave it to its default. */
bool sm_was_given(const struct sm_result *res, const char *key);

/* The mean of the probes before and after, or the one that succeeded, or SM_UNKNOWN. */
u64 sm_transfer_ps(const struct sm_result *res);

/* Which of a histogram's samples are meant. */
enum sm_waits {
	SM_WAITS_ALL,
	SM_WAITS_HANDOFF, /* those that took the lock from another thread */
	SM_WAITS_KEPT,
};

/* 0 of either kind, if the record does not tell them apart. */
static inline u64 sm_bucket_count(const struct sm_bucket_row *bucket, enum sm_waits waits)
{
	if (waits == SM_WAITS_ALL)
		return bucket->count;
	if (bucket->handoffs > bucket->count)
		return 0;
	return waits == SM_WAITS_HANDOFF ? bucket->handoffs : bucket->count - bucket->handoffs;
}

/*
 * The least reading that @ppm millionths of the samples do not exceed, or
 * SM_UNKNOWN.  It is a bucket's lower bound: what the clock read, or within
 * 1.6% below that.  @buckets are in order, and may be those of many runs.
 */
u64 sm_percentile_ps(const struct sm_bucket_row *buckets, size_t count, enum sm_waits waits,
		     u32 ppm);

/* core/record/record.c: the one writer of records. */
void sm_record_write(const struct sm_result *res, struct sm_text *out);

/* core/record/render.c: the text of the hist file, in about @rows rows, or with 0 one for each bucket. */
#define SM_HIST_ROWS 20
void sm_render(const struct sm_result *res, u32 rows, struct sm_text *out);
/* core/record/bars.c: its rows alone. */
void sm_render_rows(const struct sm_result *res, u32 rows, struct sm_text *out);

#endif
