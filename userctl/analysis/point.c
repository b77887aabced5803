// SPDX-License-Identifier: GPL-2.0-only
/* Takes many runs of one config as one point, and works out its metrics. */
#include "userctl/analysis/point.h"

/* A thread is starved with less than this part of an even share. */
#define STARVED_OF_EVEN 0.6

#define METRIC_ENTRY(NAME, key, heading, unit, exported, title, formula) \
	[METRIC_##NAME] = { key, heading, UNIT_##unit, title },
const struct metric metrics[NR_METRICS] = { METRICS(METRIC_ENTRY) };

struct point point_of(const char *label, const struct record *record)
{
	u64 threads = record_number(record, SM_CONFIG, "threads");
	bool known = threads != SM_UNKNOWN;

	return (struct point){
		.label = label,
		.x = known ? (double)threads : 0,
		.x_text = known ? sm_fact(&record->res, SM_CONFIG, "threads") : "?",
		.record = record,
		.threads = threads,
	};
}

void point_add(struct point *point, const struct record *record)
{
	if (!record_counts(record))
		return;
	point->records = room_for_one(point->records, point->nr_records, sizeof(*point->records));
	point->records[point->nr_records++] = record;
}

void point_free(struct point *point)
{
	free(point->records);
	point->records = NULL;
	point->nr_records = 0;
}

bool point_starved(const struct point *point)
{
	return point->value[METRIC_EVENNESS] < STARVED_OF_EVEN;
}

static int by_bounds(const void *left, const void *right)
{
	const struct sm_bucket_row *a = left, *b = right;

	if (a->low_ps != b->low_ps)
		return a->low_ps < b->low_ps ? -1 : 1;
	return (a->high_ps > b->high_ps) - (a->high_ps < b->high_ps);
}

static bool is_whole(const struct sm_bucket_row *bucket)
{
	return bucket->count && bucket->count != SM_UNKNOWN && bucket->high_ps != SM_UNKNOWN &&
	       bucket->low_ps <= bucket->high_ps;
}

static void merge_bucket(struct sm_bucket_row *sum, const struct sm_bucket_row *bucket)
{
	bool told_apart = sum->handoffs <= sum->count && bucket->handoffs <= bucket->count;

	sum->handoffs = told_apart ? sum->handoffs + bucket->handoffs : SM_UNKNOWN;
	sum->count += bucket->count;
}

struct waits point_waits(const struct point *point)
{
	struct waits waits = { .longest_ns = NAN };
	struct sm_bucket_row *rows;
	size_t total = 0, i;
	u32 j;

	for (i = 0; i < point->nr_records; i++)
		total += point->records[i]->res.buckets.count;
	waits.rows = rows = xcalloc(total, sizeof(*rows));
	for (total = 0, i = 0; i < point->nr_records; i++) {
		const struct sm_result *res = &point->records[i]->res;

		waits.longest_ns = fmax(waits.longest_ns, measure_of(res->acquire.max_ps) / 1000);
		for (j = 0; j < res->buckets.count; j++)
			if (is_whole(sm_bucket_row(res, j)))
				rows[total++] = *sm_bucket_row(res, j);
	}
	qsort(rows, total, sizeof(*rows), by_bounds);
	for (i = 0; i < total; i++) {
		waits.samples += (double)rows[i].count;
		if (waits.count && !by_bounds(&rows[waits.count - 1], &rows[i]))
			merge_bucket(&rows[waits.count - 1], &rows[i]);
		else
			rows[waits.count++] = rows[i];
	}
	return waits;
}

double waits_percentile(const struct waits *waits, enum sm_waits kind, double fraction)
{
	return measure_of(sm_percentile_ps(waits->rows, waits->count, kind,
					   (u32)lround(1e6 * fraction))) /
	       1000;
}

static double waits_from(const struct waits *waits, u64 ns)
{
	double samples = 0;
	size_t i;

	for (i = waits->count; i-- && waits->rows[i].low_ps >= 1000 * ns;)
		samples += (double)waits->rows[i].count;
	return samples;
}

static double field(const struct record *record, size_t offset)
{
	return measure_of(*(const u64 *)((const char *)&record->res.summary + offset));
}

/* The counts of events take in the slices that were dropped, and the times do not. */
static double all_slices_s(const struct sm_summary *sum)
{
	return (measure_of(sum->measured_ns) + measure_of(sum->observed_ns)) / 1e9 *
	       measure_of(sum->slices) /
	       (measure_of(sum->slices) - measure_of(sum->dropped_slices));
}

/* What a field can be divided by, beside another field. */
#define EACH_RUN ((size_t)-1)
#define EACH_SECOND ((size_t)-2)

struct quotient {
	double part;
	double whole;
};

/* Two sums, over the runs that know both terms.  NaN if none does, or @whole comes to nothing. */
static struct quotient sums(const struct point *point, size_t part, size_t whole)
{
	struct quotient sum = { 0, 0 };
	size_t i;

	for (i = 0; i < point->nr_records; i++) {
		const struct record *record = point->records[i];
		double above = field(record, part);
		double below = whole == EACH_RUN    ? 1 :
			       whole == EACH_SECOND ? all_slices_s(&record->res.summary) :
						      field(record, whole);

		if (isnan(above) || isnan(below))
			continue;
		sum.part += above;
		sum.whole += below;
	}
	return sum.whole > 0 ? sum : (struct quotient){ NAN, NAN };
}

static double quotient(const struct point *point, size_t part, size_t whole)
{
	struct quotient sum = sums(point, part, whole);

	return sum.part / sum.whole;
}

static double weighted(const struct point *point, size_t value, size_t weight)
{
	struct quotient sum = { 0, 0 };
	size_t i;

	for (i = 0; i < point->nr_records; i++) {
		double product = field(point->records[i], value) * field(point->records[i], weight);

		sum.part += isnan(product) ? 0 : product;
		sum.whole += isnan(product) ? 0 : field(point->records[i], weight);
	}
	return sum.whole > 0 ? sum.part / sum.whole : NAN;
}

/* The engine times only the waits that are long enough to look at the clock. */
static double longest_wait(const struct point *point, const struct waits *waits)
{
	double ns = waits->longest_ns;
	size_t i;

	for (i = 0; i < point->nr_records; i++)
		ns = fmax(ns, measure_of(point->records[i]->res.summary.longest_wait_ns));
	return ns;
}

static double median_transfer(const struct point *point)
{
	double *values = xcalloc(point->nr_records, sizeof(*values)), median;
	size_t known = 0, i;

	for (i = 0; i < point->nr_records; i++) {
		values[known] = record_transfer_ns(point->records[i]);
		known += !isnan(values[known]);
	}
	median = stats_median(values, known, STATS_ALPHA).value;
	free(values);
	return median;
}

/* The words of the formulas in metric.h.  A @member is one of struct sm_summary. */
#define AT(member) offsetof(struct sm_summary, member)
#define OF(NAME) point->value[METRIC_##NAME]
#define THROUGHPUT point->ops_per_s.value
#define THREADS measure_of(point->threads)
#define SUM(member) sums(point, AT(member), EACH_RUN).part
#define PER(member, other) quotient(point, AT(member), AT(other))
#define WEIGHTED(member, weight) weighted(point, AT(member), AT(weight))
#define EVENTS_PER_S(member) quotient(point, AT(member), EACH_SECOND)
#define WAIT(KIND, fraction) waits_percentile(&waits, SM_WAITS_##KIND, fraction)
#define WAITS_FROM(ns) waits_from(&waits, ns)
#define LONGEST longest_wait(point, &waits)
#define MEDIAN_TRANSFER median_transfer(point)
#define METRIC_VALUE(NAME, key, heading, unit, exported, title, formula) OF(NAME) = (formula);

void point_measure_at(struct point *point, struct interval ops_per_s)
{
	struct waits waits = point_waits(point);

	point->ops_per_s = ops_per_s;
	METRICS(METRIC_VALUE)
	free(waits.rows);
}

void point_measure(struct point *point)
{
	struct round_pair *runs = xcalloc(point->nr_records, sizeof(*runs));
	size_t i;

	for (i = 0; i < point->nr_records; i++)
		runs[i] = record_pair(point->records[i], point->records[i]);
	point_measure_at(point, stats_run_rate(runs, point->nr_records, STATS_ALPHA));
	free(runs);
}
