// SPDX-License-Identifier: GPL-2.0-only
/* Records in memory. */
#include "userctl/base/index.h"
#include "userctl/base/memory.h"
#include "userctl/record/record.h"

void record_free(struct record *record)
{
	sm_result_free(&record->res);
	sm_text_free(&record->text);
}

void records_free(struct records *records)
{
	while (records->count)
		record_free(&records->items[--records->count]);
	free(records->items);
	memset(records, 0, sizeof(*records));
}

struct record *records_append(struct records *records, const struct record *record)
{
	if (records->count == records->capacity) {
		records->capacity = 2 * records->capacity + 1;
		records->items = xreallocarray(records->items, records->capacity, sizeof(*record));
	}
	records->items[records->count] = *record;
	return &records->items[records->count++];
}

void record_set(struct record *record, enum sm_group group, const char *key, const char *fmt, ...)
{
	struct sm_facts *facts = &record->res.facts[group];
	struct sm_text value = { 0 };
	va_list args;
	u32 i;

	va_start(args, fmt);
	sm_text_vprintf(&value, fmt, args);
	va_end(args);
	for (i = 0; i < facts->count; i++)
		if (!strcmp(facts->items[i].key, key))
			sm_text_truncate(&facts->items[i].value, 0);
	sm_facts_add(facts, key, "%s", sm_text_str(&value));
	if (value.failed || facts->failed)
		out_of_memory();
	sm_text_free(&value);
}

u64 record_number(const struct record *record, enum sm_group group, const char *key)
{
	u64 value;

	return sm_parse_decimal(sm_fact(&record->res, group, key), 0, &value) ? SM_UNKNOWN : value;
}

void record_write(const struct record *record, struct sm_text *out)
{
	if (record->text.len)
		sm_text_append(out, record->text.data, record->text.len);
	else
		sm_record_write(&record->res, out);
}

int record_config(const struct record *record, struct sm_config *cfg, struct sm_error *err)
{
	const struct sm_facts *config = &record->res.facts[SM_CONFIG];
	u32 i;

	for (i = 0; i < config->count; i++) {
		const struct sm_fact *fact = &config->items[i];
		const struct sm_param *param = sm_param_find(fact->key);

		/* An unknown key is refused: leaving it out would measure something else. */
		if ((!param || !(cfg->given & sm_param_bit(param))) &&
		    sm_config_set(cfg, fact->key, sm_text_str(&fact->value), err))
			return -EINVAL;
	}
	/* Before records had the key, think times were all equal. */
	if (cfg->think_ns && !sm_given(cfg, THINK_DIST))
		return sm_config_set(cfg, "think_dist", "fixed", err);
	return 0;
}

static u64 hash_of(const struct sm_text *text)
{
	u64 hash = text->len, word;
	size_t i;

	for (i = 0; i + sizeof(word) <= text->len; i += sizeof(word)) {
		memcpy(&word, text->data + i, sizeof(word));
		word ^= hash;
		hash = sm_random(&word);
	}
	return hash;
}

size_t drop_repeats(const struct record **records, size_t count)
{
	const struct record **firsts = xcalloc(count, sizeof(*firsts));
	struct index hashes = { 0 };
	size_t kept = 0, i;

	for (i = 0; i < count; i++) {
		const struct sm_text *text = &records[i]->text;
		size_t at = index_number(&hashes, "%llx", hash_of(text));

		/* A fresh record has no text, and is no repeat. */
		if (firsts[at] && text->len && !strcmp(text->data, sm_text_str(&firsts[at]->text)))
			continue;
		firsts[at] = records[kept++] = records[i];
	}
	index_free(&hashes);
	free(firsts);
	return kept;
}
