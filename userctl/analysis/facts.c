// SPDX-License-Identifier: GPL-2.0-only
/* Questions that the analysis asks of a record, and the warnings that it passes on. */
#include "core/config/workload.h"
#include "userctl/analysis/facts.h"

char *finish_text(struct sm_text *text)
{
	char *string = xasprintf("%s", sm_text_str(text));

	if (text->failed)
		out_of_memory();
	sm_text_free(text);
	return string;
}

u64 record_addresses(const struct record *record)
{
	u64 placements = record_number(record, SM_IMPL, "placements");

	return plan_flag(record, PLAN_PINNED) || placements == SM_UNKNOWN ? 1 : placements;
}

bool record_has_old_waits(const struct record *record)
{
	static const char *const keys[] = { "hold_ns", "think_ns", "stall_ns" };
	size_t i;

	for (i = 0; i < ARRAY_SIZE(keys); i++)
		if (measure_of(record_number(record, SM_CONFIG, keys[i])) > 0)
			return !*sm_fact(&record->res, SM_CONFIG, "think_dist");
	return false;
}

struct round_pair record_pair(const struct record *record, const struct record *base)
{
	const struct sm_summary *sum = &record->res.summary, *base_sum = &base->res.summary;
	/* Rounds are alike as soon as either side is back where it was. */
	bool fewer = record_addresses(record) < record_addresses(base);

	return (struct round_pair){ (double)sum->ops, (double)sum->measured_ns,
				    (double)base_sum->ops, (double)base_sum->measured_ns,
				    record_number(fewer ? record : base, SM_IMPL, "placement") };
}

bool record_has_lock(const struct record *record)
{
	const struct sm_workload *workload =
		sm_workload_find(sm_fact(&record->res, SM_CONFIG, "workload"));

	return !workload || workload->locking;
}

bool record_is_setting(const struct record *record, const struct sm_fact *fact)
{
	/* These differ by machine or from round to round, in what is still the same measurement. */
	const u64 incidental = SM_PARAM_BIT(THREADS) | SM_PARAM_BIT(CPUS) |
			       SM_PARAM_BIT(DURATION_MS) | SM_PARAM_BIT(WARMUP_MS) |
			       SM_PARAM_BIT(SLICE_US) | SM_PARAM_BIT(SEED) |
			       SM_PARAM_BIT(PLACEMENT) | SM_PARAM_BIT(COUNTERS) |
			       SM_PARAM_BIT(TRACE) | SM_PARAM_BIT(LABEL);
	const struct sm_param *param = sm_param_find(fact->key);

	if (!param)
		return sm_was_given(&record->res, fact->key);
	if (incidental & sm_param_bit(param))
		return false;
	if (param == &sm_params[SM_PARAM_IMPL])
		return record_has_lock(record);
	if (param == &sm_params[SM_PARAM_SPINS_START] && !strcmp(plan_kind(record), "compare"))
		return false;
	/* The default of these is the recording machine's, which need not be ours. */
	if (param->chosen || param == &sm_params[SM_PARAM_DELAY])
		return sm_was_given(&record->res, fact->key);
	return strcmp(sm_text_str(&fact->value), param->preset) != 0;
}

void warn_more(struct sm_facts *warnings, const char *code, const char *fmt, ...)
{
	struct sm_text sentence = { 0 };
	va_list args;

	va_start(args, fmt);
	sm_text_vprintf(&sentence, fmt, args);
	va_end(args);
	sm_facts_add(warnings, code, "%s%s", sm_facts_get(warnings, code) ? " " : "",
		     sm_text_str(&sentence));
	if (sentence.failed || warnings->failed)
		out_of_memory();
	sm_text_free(&sentence);
}

void warn_of_distances(struct sm_facts *warnings)
{
	if (!sm_facts_get(warnings, "modes"))
		warn_more(
			warnings, "modes",
			"The CPUs were moved while we measured, as a virtual machine's host can do. Each distance between them has its own results.");
}

void warn_as_record(struct sm_facts *warnings, const struct record *record)
{
	static const char *const lasting[] = { "emulated", "ignored", "crowded", "mixed",
					       "grain",	   "node",    "skew",	 "long_ops",
					       "returns",  "floor" };
	const struct sm_result *res = &record->res;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(lasting); i++) {
		bool of_lock = !strcmp(lasting[i], "ignored");

		if (record_has_warning(record, lasting[i]) && !sm_facts_get(warnings, lasting[i]))
			warn_more(warnings, lasting[i], "%s%s%s.",
				  of_lock ? sm_fact(res, SM_CONFIG, "impl") : "",
				  of_lock ? ": " : "", sm_fact(res, SM_WARNING, lasting[i]));
	}
	if (record_has_old_waits(record) && !sm_facts_get(warnings, "old_waits"))
		warn_more(
			warnings, "old_waits",
			"An earlier release measured this. Its hold and think times hid most of the cost of moving a cache line.");
}
