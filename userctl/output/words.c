// SPDX-License-Identifier: GPL-2.0-only
/* Numbers in words, for people. */
#include <math.h>

#include "userctl/output/words.h"

/* Beyond this a record's number is nonsense, and would not fit a u64. */
#define LARGEST 1e18

static const struct sm_word unknown = { "-" };

static bool showable(double value)
{
	return value >= 0 && value < LARGEST;
}

struct sm_word show_ns(double ns)
{
	return showable(1000 * ns) ? sm_duration((u64)round(1000 * ns)) : unknown;
}

struct sm_word show_rate(double per_s)
{
	return showable(per_s) ? sm_quantity((u64)round(per_s)) : unknown;
}

struct sm_word show_share(double fraction)
{
	return fraction >= 0 && fraction <= 1 ? sm_percent((u64)round(1e9 * fraction), 1000000000) :
						unknown;
}

struct sm_word show_seconds(double seconds)
{
	struct sm_word word;

	if (!showable(seconds))
		return unknown;
	if (seconds < 10)
		snprintf(word.s, sizeof(word.s), "%.2g s", seconds);
	else if (seconds < 180)
		snprintf(word.s, sizeof(word.s), "%.0f s", seconds);
	else if (seconds < 3 * 3600)
		snprintf(word.s, sizeof(word.s), "%.0f minutes", seconds / 60);
	else
		snprintf(word.s, sizeof(word.s), "%.0f hours", seconds / 3600);
	return word;
}

struct sm_word show_count(double count)
{
	struct sm_word word = unknown;

	if (showable(1000 * count))
		snprintf(word.s, sizeof(word.s), "%.*f",
			 !count || count >= 100 ? 0 :
			 count >= 1		? 1 :
						  3,
			 count);
	return word;
}

struct sm_word show_ratio(double ratio)
{
	struct sm_word word = unknown;

	if (isfinite(ratio))
		snprintf(word.s, sizeof(word.s), ratio >= 0.1 && ratio < 10 ? "%.3f" : "%.3g",
			 ratio);
	return word;
}

struct sm_word show_distance(double ns)
{
	struct sm_word word = unknown;

	if (showable(ns))
		snprintf(word.s, sizeof(word.s), "%.0f ns", ns);
	return word;
}

struct sm_word show_metric(enum metric_id metric, double value)
{
	static struct sm_word (*const shows[])(double) = {
		[UNIT_RATE] = show_rate,
		[UNIT_NS] = show_ns,
		[UNIT_SHARE] = show_share,
		[UNIT_COUNT] = show_count,
	};

	return shows[metrics[metric].unit](value);
}
