/* SPDX-License-Identifier: GPL-2.0-only */
/* Numbers in words, for people.  Each function gives "-" for NaN and for nonsense. */
#ifndef SPINCTL_OUTPUT_WORDS_H
#define SPINCTL_OUTPUT_WORDS_H

#include "core/base/text.h"
#include "userctl/analysis/metric.h"

struct sm_word show_ns(double ns);
struct sm_word show_rate(double per_s);
struct sm_word show_share(double fraction);
struct sm_word show_seconds(double seconds);
struct sm_word show_count(double count);
struct sm_word show_ratio(double ratio);
/* How far apart two CPUs are, from what a transfer cost.  Say what that means, with APART_KEY. */
struct sm_word show_distance(double ns);
#define APART_KEY "\"Apart\" is the time a cache line takes between the first two CPUs."
/* Whichever of those suits the unit of @metric. */
struct sm_word show_metric(enum metric_id metric, double value);

static inline const char *plural_s(u64 count)
{
	return count == 1 ? "" : "s";
}

#endif
