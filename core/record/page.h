/* SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only */
/*
 * The '#' lines of the hist file, as a workload writes its own.  They are made
 * from the result alone, so a saved record from any machine prints as it did
 * there.  Such a record may leave anything unknown.
 */
#ifndef SPINMOD_PAGE_H
#define SPINMOD_PAGE_H

#include "core/record/result.h"

/* One entry at a time is gathered in @line, and then filled under its label. */
struct sm_page {
	const struct sm_result *res;
	struct sm_text *out;
	struct sm_text line;
};

#define sm_say(page, ...) sm_text_printf(&(page)->line, __VA_ARGS__)
/* Write what has been said, if anything, under @label. */
void sm_entry(struct sm_page *page, const char *label);

/* A blank at which no line is broken. */
#define SM_TIE "\x1f"

/* A number tied to its unit, or "unknown". */
struct sm_word sm_page_ps(u64 ps);
struct sm_word sm_page_ns(u64 ns);
struct sm_word sm_page_count(u64 value);
/* A sample or a percentile of @digest, with no digit that the clock cannot give. */
struct sm_word sm_page_reading(const struct sm_page *page, const struct sm_acquire *digest, u64 ps);

static inline bool sm_known(u64 value)
{
	return value != SM_UNKNOWN;
}

static inline bool sm_page_has(const struct sm_page *page, const char *key, const char *value)
{
	return sm_fact_is(page->res, SM_CONFIG, key, value);
}

/* Phrases for an entry. */
void sm_say_percentiles(struct sm_page *page, const struct sm_acquire *digest);
/* @deed is one operation, such as "took the lock". */
void sm_say_throughput(struct sm_page *page, const char *deed);
void sm_say_transfer(struct sm_page *page, u64 ps, u64 from, u64 to);
/* How the first two CPUs are related, in brackets, if the record says. */
void sm_say_relation(struct sm_page *page);

#endif
