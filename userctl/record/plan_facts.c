// SPDX-License-Identifier: GPL-2.0-only
/* Reads and writes a record's plan facts, by their declarations, and groups records by them. */
#include <assert.h>

#include "userctl/base/index.h"
#include "userctl/base/memory.h"
#include "userctl/record/plan_facts.h"

static const struct {
	const char *name;
	enum fact_type type;
} keys[NR_PLAN_KEYS] = {
#define X(id, name, type) { name, FACT_##type },
	PLAN_FACTS(X)
#undef X
};

const char *plan_key_name(enum plan_key key)
{
	assert(keys[key].type != FACT_FAMILY);
	return keys[key].name;
}

enum fact_type plan_type_of(const char *name)
{
	size_t i;

	for (i = 0; i < NR_PLAN_KEYS; i++)
		if (!strcmp(keys[i].name, name))
			return keys[i].type;
	return FACT_TEXT;
}

const char *plan_fact(const struct record *record, enum plan_key key)
{
	return sm_fact(&record->res, SM_PLAN, plan_key_name(key));
}

bool plan_is(const struct record *record, enum plan_key key, const char *value)
{
	return sm_fact_is(&record->res, SM_PLAN, plan_key_name(key), value);
}

u64 plan_number(const struct record *record, enum plan_key key)
{
	assert(keys[key].type == FACT_NUMBER);
	return record_number(record, SM_PLAN, keys[key].name);
}

bool plan_flag(const struct record *record, enum plan_key key)
{
	assert(keys[key].type == FACT_FLAG);
	return plan_is(record, key, "1");
}

/* A record's keys are short, and have no hyphens. */
static struct sm_word member_name(enum plan_key key, const char *member)
{
	struct sm_word name;
	char *at;

	assert(keys[key].type == FACT_FAMILY);
	snprintf(name.s, sizeof(name.s), "%s%.24s", keys[key].name, member);
	while ((at = strchr(name.s, '-')))
		*at = '_';
	return name;
}

const char *plan_member(const struct record *record, enum plan_key key, const char *member)
{
	return sm_fact(&record->res, SM_PLAN, member_name(key, member).s);
}

void plan_set(struct record *record, enum plan_key key, const char *fmt, ...)
{
	struct sm_text value = { 0 };
	va_list args;

	va_start(args, fmt);
	sm_text_vprintf(&value, fmt, args);
	va_end(args);
	if (value.failed)
		out_of_memory();
	record_set(record, SM_PLAN, plan_key_name(key), "%s", sm_text_str(&value));
	sm_text_free(&value);
}

void plan_set_member(struct record *record, enum plan_key key, const char *member,
		     const char *value)
{
	record_set(record, SM_PLAN, member_name(key, member).s, "%s", value);
}

struct plan_group *plan_groups(const struct records *records, bool surveys, size_t *count)
{
	struct plan_group *groups = xcalloc(records->count, sizeof(*groups)), *group;
	struct index plans = { 0 };
	size_t i;

	for (i = 0; i < records->count; i++) {
		const struct record *record = &records->items[i];
		bool in_survey = surveys && *plan_fact(record, PLAN_SURVEY);
		const char *command = in_survey ? "survey" : plan_fact(record, PLAN_COMMAND);
		const char *id = plan_fact(record, in_survey ? PLAN_SURVEY : PLAN_ID);

		group = &groups[index_number(&plans, "%s %s", command,
					     *command ? id : sm_decimal(i, 0).s)];
		group->command = command;
		group->records =
			room_for_one(group->records, group->count, sizeof(*group->records));
		group->records[group->count++] = record;
	}
	*count = index_free(&plans);
	return groups;
}

void plan_groups_free(struct plan_group *groups, size_t count)
{
	while (count)
		free(groups[--count].records);
	free(groups);
}
