/* SPDX-License-Identifier: GPL-2.0-only */
/* Made-up records of plans, whose answer is known. */
#ifndef SPINMOD_TESTS_UNIT_MADE_UP_H
#define SPINMOD_TESTS_UNIT_MADE_UP_H

#include <setjmp.h>

#include "userctl/run/plan.h"

#include <cmocka.h>

#define assert_near(value, expected) assert_true(fabs((value) / (expected)-1) < 1e-9)

/* A run of 1 ms, with two threads. */
static inline struct record *add_record(struct records *records, const char *kind, u64 ops)
{
	struct record record = { 0 };
	struct sm_summary *sum = &record.res.summary;

	sm_result_init(&record.res);
	record_set_plan(&record, kind, "test");
	plan_set(&record, PLAN_KIND, "%s", kind);
	record_set(&record, SM_CONFIG, "threads", "2");
	sum->ops = ops;
	sum->measured_ns = SM_NS_PER_MS;
	sum->per_op_ps = 1000 * SM_NS_PER_MS / ops;
	sum->min_share_ppm = 490000;
	sum->handoffs = 50;
	sum->exclusive_ops = 100;
	record.res.transfer = (struct sm_transfer){ 0, 1, 30000, 30000 };
	return records_append(records, &record);
}

#endif
