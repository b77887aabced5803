// SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only
/* The schema of a result, and the memory behind one. */
#include "core/host.h"
#include "core/record/result.h"

const char *const sm_status_names[SM_NR_STATUSES] = {
	"ok", "violation", "stuck", "aborted", "no-overlap",
};

const char *const sm_group_names[SM_NR_GROUPS] = {
	"machine", "config", "run", "impl", "plan", "counter", "warning",
};

/* clang-format off */
#define FIELD(key, member, places) { key, offsetof(struct ROW, member), places }
#define WHOLE(member) FIELD(#member, member, 0)
#define TIME(stem) FIELD(#stem "_ns", stem##_ps, 3)
#define SHARE(stem) FIELD(#stem, stem##_ppm, 6)
#define END { NULL, 0, 0 }

#define ROW sm_summary
static const struct sm_field summary_fields[] = {
	WHOLE(ops), WHOLE(measured_ns), WHOLE(ops_per_s), FIELD("ns_per_op", per_op_ps, 3),
	WHOLE(cpu_ns), WHOLE(user_ns), WHOLE(system_ns), WHOLE(contended), WHOLE(spins),
	WHOLE(sleeps), WHOLE(sleep_ns), WHOLE(parks), SHARE(spin_fraction),
	SHARE(min_share), SHARE(max_share),
	WHOLE(lost_ns), WHOLE(observed_ops), WHOLE(observed_ns), WHOLE(exclusive_ops),
	WHOLE(handoffs), WHOLE(longest_streak), WHOLE(longest_wait_ns), WHOLE(violations),
	WHOLE(irqs), WHOLE(preemptions), WHOLE(gaps), WHOLE(slices), WHOLE(dropped_slices),
	WHOLE(dropped_ns), WHOLE(missed_slices), WHOLE(wall_ns),
	WHOLE(lock_node), WHOLE(lock_offset), END
};
#undef ROW

#define ROW sm_clock_info
static const struct sm_field clock_fields[] = { WHOLE(hz), TIME(step), TIME(cost), TIME(return), END };
#undef ROW

#define ROW sm_acquire
static const struct sm_field acquire_fields[] = {
	WHOLE(count), WHOLE(every), WHOLE(batch), TIME(min), TIME(mean), TIME(p50), TIME(p90),
	TIME(p99), TIME(p999), TIME(max), END
};
#undef ROW

#define ROW sm_transfer
static const struct sm_field transfer_fields[] = {
	WHOLE(from), WHOLE(to), TIME(before), TIME(after), END
};
#undef ROW

#define ROW sm_access
static const struct sm_field access_fields[] = {
	WHOLE(from), WHOLE(to), WHOLE(timings), TIME(cost), TIME(from_miss), TIME(to_miss),
	TIME(flushed), END
};
#undef ROW

#define ROW sm_thread_row
static const struct sm_field thread_fields[] = {
	WHOLE(id), WHOLE(cpu), WHOLE(ops), WHOLE(spins), WHOLE(sleeps), WHOLE(spins_per_delay),
	WHOLE(longest_wait_ns), WHOLE(longest_streak), WHOLE(cpu_ns), WHOLE(irqs),
	WHOLE(preemptions), WHOLE(lost_ns), END
};
#undef ROW

#define ROW sm_lock_row
static const struct sm_field lock_fields[] = {
	WHOLE(id), WHOLE(hot), WHOLE(acquires), WHOLE(spins), WHOLE(acquire_spins),
	WHOLE(release_spins), WHOLE(samples), TIME(acquire), TIME(queued), TIME(release), END
};
#undef ROW

#define ROW sm_pair_row
static const struct sm_field pair_fields[] = {
	WHOLE(id), WHOLE(from), WHOLE(to), WHOLE(node), WHOLE(samples), FIELD("ns", median_ps, 3),
	TIME(min), TIME(max), END
};
#undef ROW

#define ROW sm_line_row
static const struct sm_field line_fields[] = {
	WHOLE(id), WHOLE(pair), WHOLE(offset), WHOLE(samples), FIELD("ns", median_ps, 3), TIME(min),
	END
};
#undef ROW

#define ROW sm_bucket_row
static const struct sm_field bucket_fields[] = {
	TIME(low), TIME(high), WHOLE(count), WHOLE(handoffs), END
};
#undef ROW

#define ROW sm_round_row
static const struct sm_field round_fields[] = {
	WHOLE(pair), WHOLE(placement), WHOLE(ops), WHOLE(ns), END
};
#undef ROW

#define ONE(name, fields) \
	{ #name, fields##_fields, offsetof(struct sm_result, name), \
	  sizeof(((struct sm_result *)NULL)->name), false, false }
#define MANY(name, keyed) \
	{ #name, name##_fields, offsetof(struct sm_result, name##s), \
	  sizeof(struct sm_##name##_row), true, keyed }

const struct sm_section sm_sections[SM_NR_SECTIONS] = {
	ONE(summary, summary), ONE(clock, clock), ONE(acquire, acquire), ONE(handoff, acquire),
	ONE(kept, acquire), ONE(transfer, transfer), ONE(access, access), MANY(thread, true),
	MANY(lock, true), MANY(pair, true), MANY(line, true), MANY(bucket, false), MANY(round, false),
};
/* clang-format on */

static void *member(const struct sm_result *res, const struct sm_section *section)
{
	return (char *)res + section->offset;
}

u32 sm_section_count(const struct sm_result *res, const struct sm_section *section)
{
	return section->many ? ((struct sm_rows *)member(res, section))->count : 1;
}

void *sm_section_row(const struct sm_result *res, const struct sm_section *section, u32 index)
{
	if (!section->many)
		return member(res, section);
	return (char *)((struct sm_rows *)member(res, section))->rows + index * section->row_bytes;
}

void sm_result_init(struct sm_result *res)
{
	const struct sm_section *section;

	memset(res, 0, sizeof(*res));
	for (section = sm_sections; section < sm_sections + SM_NR_SECTIONS; section++)
		if (!section->many)
			memset(member(res, section), 0xff, section->row_bytes);
}

void sm_result_free(struct sm_result *res)
{
	u32 i;

	for (i = 0; i < SM_NR_GROUPS; i++)
		sm_facts_free(&res->facts[i]);
	for (i = 0; i < SM_NR_SECTIONS; i++)
		if (sm_sections[i].many)
			sm_host_free(((struct sm_rows *)member(res, &sm_sections[i]))->rows);
	sm_result_init(res);
}

void *sm_result_add_row(struct sm_result *res, enum sm_section_id id)
{
	const struct sm_section *section = &sm_sections[id];
	struct sm_rows *table = member(res, section);

	if (table->count == table->capacity) {
		u32 capacity = sm_max(2ULL * table->capacity, 2);
		void *rows = sm_host_alloc(capacity * section->row_bytes);

		if (!rows) {
			res->failed = true;
			return NULL;
		}
		if (table->count)
			memcpy(rows, table->rows, table->count * section->row_bytes);
		sm_host_free(table->rows);
		table->rows = rows;
		table->capacity = capacity;
	}
	return memset(sm_section_row(res, section, table->count++), 0xff, section->row_bytes);
}

bool sm_result_whole(const struct sm_result *res)
{
	u32 i;

	for (i = 0; i < SM_NR_GROUPS; i++)
		if (res->facts[i].failed)
			return false;
	return !res->failed;
}

const char *sm_fact(const struct sm_result *res, enum sm_group group, const char *key)
{
	const char *value = sm_facts_get(&res->facts[group], key);

	return value ? value : "";
}

bool sm_was_given(const struct sm_result *res, const char *key)
{
	return sm_listed(sm_fact(res, SM_RUN, "given"), key);
}

u64 sm_transfer_ps(const struct sm_result *res)
{
	const struct sm_transfer *transfer = &res->transfer;

	if (transfer->before_ps == SM_UNKNOWN || transfer->after_ps == SM_UNKNOWN)
		return sm_min(transfer->before_ps, transfer->after_ps);
	return transfer->before_ps / 2 + transfer->after_ps / 2;
}

u64 sm_percentile_ps(const struct sm_bucket_row *buckets, size_t count, enum sm_waits waits,
		     u32 ppm)
{
	u64 total = 0, seen = 0, rank;
	size_t i;

	for (i = 0; i < count; i++)
		total += sm_bucket_count(&buckets[i], waits);
	rank = sm_max(total - sm_muldiv(total, 1000000 - ppm, 1000000), 1);
	for (i = 0; i < count; i++) {
		seen += sm_bucket_count(&buckets[i], waits);
		if (seen >= rank)
			return buckets[i].low_ps;
	}
	return SM_UNKNOWN;
}
