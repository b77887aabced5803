// SPDX-License-Identifier: GPL-2.0-only
/* The pieces that every command's JSON is made of.  What was not measured is null. */
#include <limits.h>
#include <math.h>

#include "userctl/base/memory.h"
#include "userctl/base/words.h"
#include "userctl/output/json.h"
#include "userctl/record/plan_facts.h"

json_t *json_text(const char *text)
{
	json_t *string = json_string(text);
	char *copy;

	if (string)
		return string;
	copy = xasprintf("%s", text);
	make_printable(copy);
	string = json_string(copy);
	free(copy);
	return string;
}

json_t *json_measure(double value)
{
	return isfinite(value) ? json_real(value) : json_null();
}

void json_put(json_t *object, const char *key, json_t *value)
{
	if (json_object_set_new_nocheck(object, key, value))
		out_of_memory();
}

void json_push(json_t *array, json_t *value)
{
	if (json_array_append_new(array, value))
		out_of_memory();
}

json_t *json_fixed(u64 value, u32 places)
{
	if (value == SM_UNKNOWN)
		return json_null();
	if (!places && value <= LLONG_MAX)
		return json_integer((json_int_t)value);
	return json_real((double)value / pow(10, places));
}

static bool is_one_of(const char *key, const char *const *keys)
{
	while (*keys && strcmp(key, *keys) != 0)
		keys++;
	return *keys;
}

static bool is_numeric(enum sm_group group, const char *key)
{
	static const char *const machine_numbers[] = { "cpus",	"cores",   "packages",
						       "nodes", "smt",	   "cpu_kinds",
						       "load",	"running", NULL };
	const struct sm_param *param;

	if (group == SM_PLAN)
		return plan_type_of(key) == FACT_NUMBER;
	if (group == SM_MACHINE)
		return is_one_of(key, machine_numbers);
	if (group == SM_IMPL)
		return !strcmp(key, "placement") || !strcmp(key, "placements");
	if (group != SM_CONFIG)
		return group == SM_COUNTER;
	param = sm_param_find(key);
	return param && (param->numeric || param == &sm_params[SM_PARAM_WIDTH]);
}

static json_t *json_fact(enum sm_group group, const struct sm_fact *fact)
{
	const char *text = sm_text_str(&fact->value);
	u64 value;

	if (is_numeric(group, fact->key) && !sm_parse_decimal(text, 0, &value))
		return json_fixed(value, 0);
	if (is_numeric(group, fact->key) && !sm_parse_decimal(text, 6, &value))
		return json_fixed(value, 6);
	return json_text(text);
}

json_t *json_facts(const struct sm_result *res, enum sm_group group)
{
	const struct sm_facts *facts = &res->facts[group];
	json_t *object = json_object();
	u32 i;

	for (i = 0; i < facts->count; i++)
		json_put(object, facts->items[i].key, json_fact(group, &facts->items[i]));
	if (group == SM_MACHINE)
		json_put(object, "emulated",
			 json_boolean(sm_fact_is(res, SM_MACHINE, "emulated", "1")));
	return object;
}

char *json_dump(json_t *value)
{
	char *text = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));

	if (!text)
		out_of_memory();
	json_decref(value);
	return text;
}

void json_print(json_t *object)
{
	char *text = json_dump(object);

	puts(text);
	free(text);
}
