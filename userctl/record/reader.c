// SPDX-License-Identifier: GPL-2.0-only
/* Reads records as people pass them on: quoted, pasted into other text, and sometimes damaged. */
#include <zlib.h>

#include "core/config/impl.h"
#include "core/config/workload.h"
#include "core/host.h"
#include "core/record/checksum.h"
#include "userctl/base/memory.h"
#include "userctl/base/message.h"
#include "userctl/base/words.h"
#include "userctl/record/plan_facts.h"
#include "userctl/record/reader.h"

#define HEADER SM_RECORD_MAGIC " "
/* How the line after the header starts, in every release. */
#define SECOND_LINE "machine arch="

static bool starts_with(const char *text, const char *start)
{
	return !strncmp(text, start, strlen(start));
}

static sm_printf(2, 3) void reject(struct reader *reader, const char *fmt, ...)
{
	char why[256];
	va_list args;

	va_start(args, fmt);
	vsnprintf(why, sizeof(why), fmt, args);
	va_end(args);
	if (!reader->quiet)
		note("%s:%zu: %s", reader->name, reader->first_line, why);
	reader->damaged = true;
	reader->state = READER_SKIPPING;
	record_free(&reader->record);
}

static void reject_line(struct reader *reader, const char *what, const char *text)
{
	reject(reader, "%s record: line %zu has %s '%s'",
	       reader->lines.unfinished ? "truncated" : "damaged or wrapped", reader->lines.number,
	       what, sm_excerpt(text).s);
}

/* Cut the next word out of *@rest.  NULL after the last. */
static char *next_word(char **rest)
{
	char *word = *rest, *end;

	while (*word == ' ')
		word++;
	end = strchrnul(word, ' ');
	*rest = end + !!*end;
	*end = '\0';
	return *word ? word : NULL;
}

/*
 * No release will have a type or a key with these.  They are what is left of
 * a colour code, or of a "[...]" that stands for some lines.
 */
static bool check_name(struct reader *reader, const char *name)
{
	if (!strpbrk(name, "?[]<>") && *name != '.' && (u8)*name <= '~')
		return true;
	reject_line(reader, "the stray text", name);
	return false;
}

/* The next "key=value" of *@rest, cut in two.  False at the end, or if the record is rejected. */
static bool next_pair(struct reader *reader, char **rest, char **key, char **value)
{
	if (reader->state != READER_INSIDE)
		return false;
	*key = next_word(rest);
	if (!*key)
		return false;
	*value = strchr(*key, '=');
	if (!*value || *value == *key) {
		reject_line(reader, "the stray word", *key);
		return false;
	}
	*(*value)++ = '\0';
	return check_name(reader, *key);
}

static void read_facts(struct reader *reader, struct sm_facts *facts, char *rest)
{
	char *key, *value;

	while (next_pair(reader, &rest, &key, &value)) {
		if (strlen(key) >= SM_FACT_KEY_BYTES)
			continue;
		sm_decode(value);
		sm_facts_add(facts, key, "%s", value);
		if (facts->failed && (facts->count < SM_MAX_FACTS || sm_facts_get(facts, key)))
			out_of_memory();
		if (facts->failed)
			reject(reader, "a record with more than %d keys of one type", SM_MAX_FACTS);
	}
}

static const struct sm_field *find_field(const struct sm_section *section, const char *key)
{
	const struct sm_field *field;

	for (field = section->fields; field->key; field++)
		if (!strcmp(field->key, key))
			return field;
	return NULL;
}

/* The row that a line is about, given its first field. */
static void *row_for(struct reader *reader, enum sm_section_id id, const struct sm_field *field,
		     u64 value)
{
	const struct sm_section *section = &sm_sections[id];
	struct sm_result *res = &reader->record.res;
	u32 count = sm_section_count(res, section);
	void *row = count ? sm_section_row(res, section, count - 1) : NULL;

	if (row && !section->many)
		return row;
	/* A row that is too long for a line goes on under its id, or else with a later field. */
	if (row && (section->keyed ? field == section->fields && *sm_field_of(field, row) == value :
				     field != section->fields))
		return row;
	row = sm_result_add_row(res, id);
	if (!row)
		out_of_memory();
	return row;
}

static void read_numbers(struct reader *reader, enum sm_section_id id, char *rest)
{
	char *key, *text;
	void *row = NULL;

	while (next_pair(reader, &rest, &key, &text)) {
		const struct sm_field *field = find_field(&sm_sections[id], key);
		u64 value;

		if (!field)
			continue;
		if (sm_parse_decimal(text, field->places, &value)) {
			reject_line(reader, "the bad number", text);
			return;
		}
		if (!row)
			row = row_for(reader, id, field, value);
		*sm_field_of(field, row) = value;
	}
}

static void clean_fact(enum sm_group group, struct sm_fact *fact)
{
	bool in_lines = group == SM_PLAN && plan_type_of(fact->key) == FACT_PARAGRAPHS;
	char *rest = fact->value.data;

	while (rest) {
		make_printable(strsep(&rest, in_lines ? "\n" : ""));
		if (rest)
			rest[-1] = '\n';
	}
}

static void accept(struct reader *reader)
{
	struct sm_result *res = &reader->record.res;
	struct sm_text *text = &reader->record.text;
	u32 group, i;

	/* An exact fit: the text is half of what a record takes in memory. */
	text->len = reader->text.len;
	text->capacity = text->len + 1;
	text->data = sm_host_alloc(text->capacity);
	if (!text->data)
		out_of_memory();
	memcpy(text->data, reader->text.data, text->len);
	/* Only now, since one character's bytes can be on two lines. */
	for (group = 0; group < SM_NR_GROUPS; group++)
		for (i = 0; i < res->facts[group].count; i++)
			clean_fact(group, &res->facts[group].items[i]);
	records_append(reader->records, &reader->record);
	memset(&reader->record, 0, sizeof(reader->record));
}

/* The first key that every such run has and @res lacks, or NULL. */
static const char *missing_key(const struct sm_result *res)
{
	static const struct {
		enum sm_group group;
		const char *key;
		bool locking; /* only a run of a lock has it */
	} required[] = {
		{ SM_MACHINE, "arch", false },	   { SM_MACHINE, "backend", false },
		{ SM_MACHINE, "emulated", false }, { SM_CONFIG, "workload", false },
		{ SM_CONFIG, "cpus", false },	   { SM_CONFIG, "impl", true },
		{ SM_CONFIG, "threads", true },
	};
	const struct sm_workload *workload = sm_workload_find(sm_fact(res, SM_CONFIG, "workload"));
	const struct sm_impl *impl = sm_impl_find(sm_fact(res, SM_CONFIG, "impl"));
	const struct sm_summary *sum = &res->summary;
	bool locking = workload && workload->locking;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(required); i++)
		if ((locking || !required[i].locking) &&
		    !*sm_fact(res, required[i].group, required[i].key))
			return required[i].key;
	if (!locking || res->status != SM_STATUS_OK)
		return NULL;
	if (sum->ops == SM_UNKNOWN)
		return "ops";
	if (sum->measured_ns == SM_UNKNOWN)
		return "measured_ns";
	if (sum->ops && (sum->ops_per_s == SM_UNKNOWN || sum->per_op_ps == SM_UNKNOWN))
		return sum->ops_per_s == SM_UNKNOWN ? "ops_per_s" : "ns_per_op";
	if (impl && !(impl->flags & SM_NO_EXCLUSION) && sum->violations == SM_UNKNOWN &&
	    !*sm_fact(res, SM_WARNING, "unchecked"))
		return "violations";
	return NULL;
}

/* Accept the record if it is as it was written, or without a checksum, if it is complete. */
static void verify(struct reader *reader, const char *checksum)
{
	const char *text = reader->text.data, *end = memrchr(text, '\n', reader->text.len - 1);
	const char *missing = checksum ? NULL : missing_key(&reader->record.res);
	char actual[9] = "";

	if (checksum)
		snprintf(actual, sizeof(actual), "%08lx",
			 crc32_z(0, (const u8 *)text, strstr(end, " " SM_CHECKSUM_KEY "=") - text));
	if (missing)
		reject(reader, "damaged record: it lacks %s=, which every such run has", missing);
	else if (checksum && strlen(checksum) < strlen(actual))
		reject(reader, "truncated or wrapped record: line %zu has part of a checksum",
		       reader->lines.number);
	else if (checksum && strcmp(checksum, actual) != 0)
		reject(reader,
		       "damaged record: it does not match the checksum on line %zu; if it was edited on purpose, delete '" SM_CHECKSUM_KEY
		       "=%s' there",
		       reader->lines.number, sm_excerpt(checksum).s);
	else
		accept(reader);
}

static void read_end(struct reader *reader, char *rest)
{
	const char *word = "", *checksum = NULL;
	u64 lines = SM_UNKNOWN;
	char *key, *value;
	u32 status;

	while (next_pair(reader, &rest, &key, &value)) {
		if (!strcmp(key, "lines"))
			sm_parse_decimal(value, 0, &lines);
		else if (!strcmp(key, "status"))
			word = value;
		else if (!strcmp(key, SM_CHECKSUM_KEY))
			checksum = value;
	}
	if (reader->state != READER_INSIDE)
		return;
	for (status = 0; status < SM_NR_STATUSES; status++)
		if (!strcmp(word, sm_status_names[status]))
			break;
	reader->record.res.status = status;
	if (lines == SM_UNKNOWN)
		reject(reader, "truncated or wrapped record: its end, on line %zu, has no count",
		       reader->lines.number);
	else if (status == SM_NR_STATUSES)
		reject(reader, "damaged or newer record: line %zu has the unknown status '%s'",
		       reader->lines.number, sm_excerpt(word).s);
	else if (lines != reader->nr_lines)
		reject(reader, "%s record: it has %zu lines, and its end on line %zu says %llu",
		       lines > reader->nr_lines ? "truncated" : "wrapped, altered or truncated",
		       reader->nr_lines, reader->lines.number, lines);
	else
		verify(reader, checksum);
}

static void read_inside(struct reader *reader, char *rest)
{
	const char *type;
	u32 i;

	if (++reader->nr_lines > MAX_RECORD_LINES) {
		reject(reader, "a record of more than %d lines", MAX_RECORD_LINES);
		return;
	}
	if (reader->nr_lines == 2 && starts_with(rest, SECOND_LINE "3D")) {
		reject(reader,
		       "a record in quoted-printable; save the mail as text, not as source");
		return;
	}
	sm_text_puts(&reader->text, rest);
	sm_text_append(&reader->text, "\n", 1);
	if (reader->text.failed)
		out_of_memory();
	type = next_word(&rest);
	/* Backwards, since most lines are buckets. */
	for (i = SM_NR_SECTIONS; i--;) {
		if (!strcmp(type, sm_sections[i].type)) {
			read_numbers(reader, i, rest);
			return;
		}
	}
	for (i = 0; i < SM_NR_GROUPS; i++)
		if (!strcmp(type, sm_group_names[i]))
			read_facts(reader, &reader->record.res.facts[i], rest);
	if (reader->state != READER_INSIDE || !check_name(reader, type))
		return;
	if (strchr(type, '=')) {
		reject_line(reader, "no type before", type);
	} else if (!strcmp(type, "end")) {
		read_end(reader, rest);
		reader->state = READER_OUTSIDE;
	}
}

static void begin(struct reader *reader, size_t line, u64 version)
{
	if (reader->state == READER_INSIDE)
		reject(reader, "truncated record: another begins on line %zu", line);
	reader->state = READER_INSIDE;
	reader->first_line = line;
	reader->nr_lines = 1;
	sm_text_truncate(&reader->text, 0);
	sm_text_printf(&reader->text, HEADER "%llu\n", version);
	sm_result_init(&reader->record.res);
	if (version != SM_RECORD_VERSION)
		reject(reader, "a record of %s version %llu; this spinctl reads version %d",
		       version ? "the newer" : "the unknown", version, SM_RECORD_VERSION);
}

/* The header in @line, or NULL.  *@after is what follows its version. */
static char *find_header(char *line, u64 *version, char **after)
{
	char *header = strstr(line, HEADER);

	if (!header)
		return NULL;
	*after = header + strlen(HEADER);
	*after += strspn(*after, " ");
	if (!isdigit((u8)(*after)[0]))
		return NULL;
	*version = strtoull(*after, after, 10);
	return header;
}

static void reject_here(struct reader *reader, const char *why)
{
	reader->first_line = reader->lines.number;
	reject(reader, "%s", why);
}

static void read_line(struct reader *reader, char *line)
{
	if (reader->state == READER_INSIDE) {
		read_inside(reader, line);
	} else if (starts_with(line, "end status=")) {
		if (reader->state == READER_OUTSIDE)
			reject_here(reader, "truncated record: an end with no beginning");
		reader->state = READER_OUTSIDE;
	} else if (reader->lines.unfinished && strlen(line) > strlen("spinmod") &&
		   starts_with(HEADER, line)) {
		reject_here(reader, "truncated record: the text ends in its first line");
	}
}

/* Text before a header, on its line, may be a sentence about records.  The next line decides. */
static void settle_doubt(struct reader *reader, const char *line)
{
	const char *second = strstr(line, SECOND_LINE);

	if (second)
		begin(reader, reader->doubtful_line, reader->doubtful_version);
	if (second && second != line && reader->state == READER_INSIDE)
		reject_line(reader, "other quoting than '>', in", line);
	reader->doubtful_line = 0;
}

static void take_line(struct line_splitter *lines, char *line)
{
	struct reader *reader = (struct reader *)lines;
	char *header, *after;
	u64 version;

	if (!line) {
		if (reader->state == READER_INSIDE)
			reject(reader, "damaged record: line %zu is not text of at most %d bytes",
			       lines->number, MAX_RECORD_LINE_BYTES);
		else if (!memcmp(lines->buffer, "\x1f\x8b\x08", 3))
			reject_here(reader, "compressed data in the middle of text was not read");
		return;
	}
	if (reader->doubtful_line)
		settle_doubt(reader, line);
	header = find_header(line, &version, &after);
	if (header && header == line &&
	    (!*after || (version > SM_RECORD_VERSION && (*after == '.' || strchr(after, '='))))) {
		begin(reader, lines->number, version);
	} else if (header && !*after) {
		/* cat joins the lines of files that lack a last newline. */
		*header = '\0';
		read_line(reader, line);
		reader->doubtful_line = lines->number;
		reader->doubtful_version = version;
	} else if (header && starts_with(after + strspn(after, "> "), "machine")) {
		begin(reader, lines->number, SM_RECORD_VERSION);
		reject(reader, "wrapped record: its lines have been joined");
	} else {
		read_line(reader, line);
	}
}

void reader_init(struct reader *reader, struct records *records, const char *name)
{
	*reader = (struct reader){ .lines.take = take_line, .records = records, .name = name };
}

int reader_finish(struct reader *reader)
{
	lines_finish(&reader->lines);
	if (reader->state == READER_INSIDE)
		reject(reader, "truncated record: the text ends on line %zu", reader->lines.number);
	sm_text_free(&reader->text);
	return reader->damaged ? EXIT_BAD_INPUT : EXIT_OK;
}

int records_parse(struct records *records, const char *name, const char *bytes, size_t len)
{
	struct reader reader;

	reader_init(&reader, records, name);
	lines_feed(&reader.lines, bytes, len);
	return reader_finish(&reader);
}
