/* SPDX-License-Identifier: GPL-2.0-only */
/* Questions that the analysis asks of a record, which may hold anything or lack anything. */
#ifndef SPINCTL_ANALYSIS_FACTS_H
#define SPINCTL_ANALYSIS_FACTS_H

#include <math.h>

#include "userctl/analysis/distance.h"
#include "userctl/analysis/stats.h"
#include "userctl/base/memory.h"
#include "userctl/record/plan_facts.h"

/* Frees @text.  Free what is returned. */
char *finish_text(struct sm_text *text);

static inline double measure_of(u64 value)
{
	return value == SM_UNKNOWN ? NAN : (double)value;
}

/* "compare", "sweep", or "" for a record that neither made. */
static inline const char *plan_kind(const struct record *record)
{
	return plan_fact(record, PLAN_KIND);
}

static inline bool record_has_warning(const struct record *record, const char *code)
{
	return *sm_fact(&record->res, SM_WARNING, code);
}

/* Whether the machine spoilt its timing. A change of speed is only noise, to either side. */
static inline bool record_disturbed(const struct record *record)
{
	return record_has_warning(record, "disturbed");
}

/* Whether the lock itself went wrong, rather than the machine being busy. */
static inline bool record_failed(const struct record *record)
{
	return record->res.status == SM_STATUS_VIOLATION || record->res.status == SM_STATUS_STUCK;
}

/* Whether @record has a throughput, whatever a file made of it. */
static inline bool record_counts(const struct record *record)
{
	const struct sm_summary *sum = &record->res.summary;

	return record_ok(record) && measure_of(sum->ops) > 0 && measure_of(sum->measured_ns) > 0;
}

/* Above zero, or NaN. */
static inline double record_transfer_ns(const struct record *record)
{
	return measure_of(sm_transfer_ps(&record->res) ?: SM_UNKNOWN) / 1000;
}

/* Whether its first two CPUs were at one distance before it, and at another after. */
static inline bool record_moved(const struct record *record)
{
	const struct sm_transfer *transfer = &record->res.transfer;

	return transfers_differ(measure_of(transfer->before_ps), measure_of(transfer->after_ps));
}

/* How many code addresses its plan had to choose from. */
u64 record_addresses(const struct record *record);
/*
 * Whether it has hold, think or stall times of the kind that a record without think_dist
 * has: all equal, and overlapping the lock's transfer.  Never pool it with one that has not.
 */
bool record_has_old_waits(const struct record *record);

/* Two runs that count, for the statistics.  A run by itself is its own @base. */
struct round_pair record_pair(const struct record *record, const struct record *base);

/* Whether its workload runs the lock of impl=.  A later release's is taken to. */
bool record_has_lock(const struct record *record);
/* Whether @fact, of @record's config, is a choice that changes what is measured. */
bool record_is_setting(const struct record *record, const struct sm_fact *fact);

/* A result's warnings are sentences, by a short and stable code.  Add one to those of @code. */
void warn_more(struct sm_facts *warnings, const char *code, const char *fmt, ...) sm_printf(3, 4);
/* Say, once, that the results are at several distances. */
void warn_of_distances(struct sm_facts *warnings);
/* Take over those of @record's warnings that hold for every run of its config. */
void warn_as_record(struct sm_facts *warnings, const struct record *record);

#endif
