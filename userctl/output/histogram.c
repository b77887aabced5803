// SPDX-License-Identifier: GPL-2.0-only
/* One run's histogram as a picture, with the handoffs apart from the kept acquisitions. */
#include "userctl/base/message.h"
#include "userctl/output/chart.h"
#include "userctl/output/histogram.h"

/* The tail would take up the axis, and be too flat to see.  But rare handoffs are no tail. */
static u64 last_shown_ps(const struct sm_result *res)
{
	const struct sm_bucket_row *buckets = sm_bucket_row(res, 0);
	u64 all = sm_percentile_ps(buckets, res->buckets.count, SM_WAITS_ALL, 990000);
	u64 handoffs = sm_percentile_ps(buckets, res->buckets.count, SM_WAITS_HANDOFF, 900000);

	return handoffs == SM_UNKNOWN ? all : sm_max(all, handoffs);
}

static void step(struct chart *chart, u64 low_ps, u64 high_ps, double height)
{
	chart_mark(chart, (struct chart_mark){ (double)low_ps / 1000, NULL, { height, NAN, NAN } });
	chart_mark(chart,
		   (struct chart_mark){ (double)high_ps / 1000, NULL, { height, NAN, NAN } });
}

/* Buckets differ in width, so a height is a share for each nanosecond. */
static void outline(struct chart *chart, const struct sm_result *res, enum sm_waits waits,
		    const char *name)
{
	double samples = measure_of(res->acquire.count);
	u64 at_ps = sm_bucket_row(res, 0)->low_ps, end_ps = last_shown_ps(res);
	u32 i;

	chart_line(chart, name, chart->nr_lines);
	for (i = 0; i < res->buckets.count && sm_bucket_row(res, i)->low_ps <= end_ps; i++) {
		const struct sm_bucket_row *bucket = sm_bucket_row(res, i);
		double share = (double)sm_bucket_count(bucket, waits) / samples;

		if (!i || at_ps < bucket->low_ps)
			step(chart, at_ps, bucket->low_ps, 0);
		at_ps = bucket->high_ps;
		step(chart, bucket->low_ps, at_ps, 1e5 * share / (double)(at_ps - bucket->low_ps));
	}
}

int histogram_save(const struct record *record, const char *path)
{
	const struct sm_result *res = &record->res;
	struct sm_error title;
	struct chart chart = { .origin = record,
			       .title = title.text,
			       .x_label = res->acquire.batch == 1 ?
						  "ns, a reading of the clock included" :
						  "ns",
			       .y_label = "% of all samples, for each ns",
			       .curves = true };
	struct plot plot;

	if (!path)
		return EXIT_OK;
	snprintf(title.text, sizeof(title.text),
		 "Sampled times of %.40s, threads=%.8s, without their tail",
		 sm_fact(res, SM_CONFIG, res->locks.count ? "impl" : "workload"),
		 sm_fact(res, SM_CONFIG, "threads"));
	if (res->buckets.count && res->handoff.count == SM_UNKNOWN) {
		outline(&chart, res, SM_WAITS_ALL, "");
	} else if (res->buckets.count) {
		chart.x_label =
			"ns, with a reading of the clock (handoff: the lock changed owner; kept: it did not)";
		outline(&chart, res, SM_WAITS_KEPT, "kept");
		outline(&chart, res, SM_WAITS_HANDOFF, "handoff");
	}
	if (!chart_draw(&chart, &plot))
		return failed("%s was not drawn: the run has no samples", path);
	return plot_save(&plot, path);
}
