// SPDX-License-Identifier: GPL-2.0-only
/* What is kept of many short runs beside their figures. */
#include "core/config/workload.h"
#include "userctl/c2c/runs.h"
#include "userctl/output/origin.h"

void c2c_trim_record(struct record *record)
{
	struct sm_facts *config = &record->res.facts[SM_CONFIG];
	const struct sm_workload *workload = sm_workload_find(sm_facts_get(config, "workload"));
	u32 kept = 0, i;

	for (i = 0; i < config->count; i++) {
		const struct sm_param *param = sm_param_find(config->items[i].key);

		if (param && !sm_workload_obeys(workload, param))
			sm_text_free(&config->items[i].value);
		else
			config->items[kept++] = config->items[i];
	}
	config->count = kept;
	/* A millisecond's histogram is half of its record. */
	record->res.buckets.count = 0;
	sm_text_free(&record->text);
}

void c2c_copy_facts(struct record *to, const struct record *from, enum sm_group group)
{
	const struct sm_facts *facts = &from->res.facts[group];
	u32 i;

	for (i = 0; i < facts->count; i++)
		record_set(to, group, facts->items[i].key, "%s",
			   sm_text_str(&facts->items[i].value));
}

void c2c_copy_setting(struct record *to, const struct record *from)
{
	memset(to, 0, sizeof(*to));
	sm_result_init(&to->res);
	c2c_copy_facts(to, from, SM_MACHINE);
	c2c_copy_facts(to, from, SM_CONFIG);
	c2c_copy_facts(to, from, SM_PLAN);
}

static void take_warning(struct c2c_runs *runs, const struct sm_fact *warning)
{
	struct sm_facts *seen = &runs->warnings;
	u32 i;

	for (i = 0; i < seen->count && strcmp(seen->items[i].key, warning->key) != 0; i++)
		;
	if (i == seen->count)
		sm_facts_add(seen, warning->key, "%s", sm_text_str(&warning->value));
	if (i < seen->count)
		runs->warned[i]++;
}

void c2c_runs_add(struct c2c_runs *runs, const struct record *record, bool used)
{
	const struct sm_facts *warnings = &record->res.facts[SM_WARNING];
	u64 pooled = record_number(record, SM_RUN, C2C_POOLED_RUNS);
	u32 i;

	if (!runs->count) {
		c2c_copy_setting(&runs->first, record);
		runs->node_given = sm_was_given(&record->res, "node");
	}
	runs->pooled |= pooled != SM_UNKNOWN;
	runs->count += pooled != SM_UNKNOWN ? sm_clamp(pooled, 1, record->res.pairs.count + 1) : 1;
	runs->failed += !used;
	for (i = 0; used && i < warnings->count; i++)
		take_warning(runs, &warnings->items[i]);
}

void c2c_runs_free(struct c2c_runs *runs)
{
	record_free(&runs->first);
	sm_facts_free(&runs->warnings);
}

void c2c_runs_warn(const struct c2c_runs *runs, size_t least, struct sm_facts *warnings)
{
	size_t used = runs->count - runs->failed, i;

	if (runs->failed)
		sm_facts_add(warnings, "failed", "%zu of %zu runs failed, and are left out",
			     runs->failed, runs->count);
	for (i = 0; i < runs->warnings.count; i++) {
		const struct sm_fact *warning = &runs->warnings.items[i];

		if (runs->warned[i] < least)
			continue;
		if (runs->pooled)
			sm_facts_add(warnings, warning->key, "in one run or more: ");
		else if (runs->warned[i] < used)
			sm_facts_add(warnings, warning->key,
				     "in %zu of %zu runs: ", runs->warned[i], used);
		sm_facts_add(warnings, warning->key, "%s", sm_text_str(&warning->value));
	}
}

json_t *c2c_runs_json(const struct c2c_runs *runs, const char *command,
		      const struct sm_facts *warnings)
{
	static const char *const varied[] = { "cpus", "threads", "op", "state", "atomics" };
	json_t *object = json_plan(command, &runs->first, warnings);
	json_t *config = json_facts(&runs->first.res, SM_CONFIG);
	size_t i;

	json_object_del(json_object_get(object, "machine"), "relation");
	for (i = 0; i < ARRAY_SIZE(varied); i++)
		json_object_del(config, varied[i]);
	if (!runs->node_given)
		json_object_del(config, "node");
	json_put(object, "config", config);
	return object;
}
