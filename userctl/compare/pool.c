// SPDX-License-Identifier: GPL-2.0-only
/* Adds one round's numbers to those of others. */
#include "userctl/analysis/point.h"
#include "userctl/compare/pool.h"

enum rule {
	SUM,
	FIRST,
	LAST,
	LEAST,
	MOST,
	MEAN,
	NR_RULES,
};

/* By their keys in the record.  The rest are counts, or are worked out afresh. */
static const char *const ruled_keys[NR_RULES] = {
	[FIRST] = "id,cpu,hot,every,batch,lock_node,lock_offset",
	[LAST] = "spins_per_delay",
	[LEAST] = "min_ns",
	[MOST] = "max_ns,longest_streak,longest_wait_ns",
	[MEAN] = "spin_fraction,min_share,max_share,mean_ns,acquire_ns,queued_ns,release_ns",
};

static bool same_warnings(const struct sm_facts *a, const struct sm_facts *b)
{
	u32 i;

	for (i = 0; i < a->count; i++)
		if (!sm_facts_get(b, a->items[i].key))
			return false;
	return a->count == b->count;
}

bool pool_accepts(const struct record *pooled, const struct record *round)
{
	const struct sm_result *a = &pooled->res, *b = &round->res;
	double a_ns = record_transfer_ns(pooled), b_ns = record_transfer_ns(round);

	return record_counts(pooled) && record_counts(round) &&
	       plan_is(pooled, PLAN_VARIANT, plan_fact(round, PLAN_VARIANT)) &&
	       same_warnings(&a->facts[SM_WARNING], &b->facts[SM_WARNING]) &&
	       !isnan(a_ns) == !isnan(b_ns) && !transfers_differ(a_ns, b_ns) &&
	       !a->facts[SM_COUNTER].count && a->threads.count == b->threads.count &&
	       a->locks.count == b->locks.count;
}

/* @part is @b's weight in a mean. */
static u64 combine(const char *key, u64 a, u64 b, double part)
{
	enum rule rule = NR_RULES;

	if (a == SM_UNKNOWN || b == SM_UNKNOWN)
		return sm_min(a, b);
	while (--rule != SUM && !sm_listed(ruled_keys[rule], key))
		;
	switch (rule) {
	case FIRST:
		return a;
	case LAST:
		return b;
	case LEAST:
		return sm_min(a, b);
	case MOST:
		return sm_max(a, b);
	case MEAN:
		return (u64)llround((1 - part) * (double)a + part * (double)b);
	default:
		return a + b;
	}
}

/* Each row of @section weighs as much as its u64 at @weight, in a mean. */
static void add_section(struct sm_result *sum, const struct sm_result *res, enum sm_section_id id,
			size_t weight)
{
	const struct sm_section *section = &sm_sections[id];
	const struct sm_field by = { .offset = weight }, *field;
	u32 i;

	for (i = 0; i < sm_section_count(res, section); i++) {
		void *to = sm_section_row(sum, section, i), *from = sm_section_row(res, section, i);
		double before = (double)*sm_field_of(&by, to);
		double more = (double)*sm_field_of(&by, from);

		for (field = section->fields; field->key; field++)
			*sm_field_of(field, to) =
				combine(field->key, *sm_field_of(field, to),
					*sm_field_of(field, from), more / fmax(before + more, 1));
	}
}

static void *add_row(struct sm_result *res, enum sm_section_id id)
{
	void *row = sm_result_add_row(res, id);

	if (!row)
		out_of_memory();
	return row;
}

static void add_buckets(struct record *pooled, const struct record *round)
{
	const struct record *both[] = { pooled, round };
	struct waits waits = point_waits(&(struct point){ .records = both, .nr_records = 2 });
	size_t i;

	pooled->res.buckets.count = 0;
	for (i = 0; i < waits.count; i++)
		*(struct sm_bucket_row *)add_row(&pooled->res, SM_SECTION_BUCKET) = waits.rows[i];
	free(waits.rows);
}

static void find_percentiles(const struct sm_rows *buckets, enum sm_waits waits,
			     struct sm_acquire *digest)
{
	digest->p50_ps = sm_percentile_ps(buckets->rows, buckets->count, waits, 500000);
	digest->p90_ps = sm_percentile_ps(buckets->rows, buckets->count, waits, 900000);
	digest->p99_ps = sm_percentile_ps(buckets->rows, buckets->count, waits, 990000);
	digest->p999_ps = sm_percentile_ps(buckets->rows, buckets->count, waits, 999000);
}

static void list_round(struct record *pooled, const struct record *round)
{
	*(struct sm_round_row *)add_row(&pooled->res, SM_SECTION_ROUND) = (struct sm_round_row){
		.pair = plan_number(round, PLAN_PAIR),
		.placement = record_number(round, SM_IMPL, "placement"),
		.ops = round->res.summary.ops,
		.ns = round->res.summary.measured_ns,
	};
}

void pool_add(struct record *pooled, const struct record *round)
{
	const struct sm_result *res = &round->res;
	struct sm_result *sum = &pooled->res;
	struct sm_summary *all = &sum->summary;

	if (!sum->rounds.count)
		list_round(pooled, pooled);
	list_round(pooled, round);
	add_buckets(pooled, round);
	add_section(sum, res, SM_SECTION_SUMMARY, offsetof(struct sm_summary, measured_ns));
	add_section(sum, res, SM_SECTION_ACQUIRE, offsetof(struct sm_acquire, count));
	add_section(sum, res, SM_SECTION_HANDOFF, offsetof(struct sm_acquire, count));
	add_section(sum, res, SM_SECTION_KEPT, offsetof(struct sm_acquire, count));
	add_section(sum, res, SM_SECTION_THREAD, offsetof(struct sm_thread_row, ops));
	add_section(sum, res, SM_SECTION_LOCK, offsetof(struct sm_lock_row, samples));
	all->ops_per_s = sm_muldiv(all->ops, SM_NS_PER_S, all->measured_ns);
	all->per_op_ps = sm_muldiv(all->measured_ns, 1000, all->ops);
	find_percentiles(&sum->buckets, SM_WAITS_ALL, &sum->acquire);
	find_percentiles(&sum->buckets, SM_WAITS_HANDOFF, &sum->handoff);
	find_percentiles(&sum->buckets, SM_WAITS_KEPT, &sum->kept);
}
