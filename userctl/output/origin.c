// SPDX-License-Identifier: GPL-2.0-only
/* Where a result comes from, and how to repeat it. */
#include "userctl/analysis/facts.h"
#include "userctl/output/origin.h"

static void mention(struct sm_text *text, const char *before, const char *value, const char *after)
{
	if (*value && strcmp(value, "none") != 0)
		sm_text_printf(text, "%s%s%s%s", text->len ? ", " : "", before, value, after);
}

char *machine_line(const struct record *record)
{
	const struct sm_result *res = &record->res;
	const char *cpus = sm_fact(res, SM_MACHINE, "cpus");
	const char *backend = sm_fact(res, SM_MACHINE, "backend");
	struct sm_text text = { 0 };

	mention(&text, "", sm_fact(res, SM_MACHINE, "cpu"), "");
	mention(&text, "", sm_fact(res, SM_MACHINE, "arch"), "");
	mention(&text, "", cpus, strcmp(cpus, "1") != 0 ? " CPUs" : " CPU");
	mention(&text, "Linux ", sm_fact(res, SM_MACHINE, "kernel"), "");
	mention(&text, "", record_virtual(record) ? "virtual machine" : "", "");
	mention(&text, "inside ", sm_fact(res, SM_MACHINE, "guest"), "");
	mention(&text, "", text.len ? "" : "unknown machine", "");
	mention(&text, "", record_emulated(record) ? "EMULATED" : "", "");
	mention(&text, "measured in ",
		!strcmp(backend, "native") ? "user space" :
		!strcmp(backend, "kernel") ? "the kernel" :
					     backend,
		"");
	return finish_text(&text);
}

char *build_line(const struct record *record)
{
	struct sm_text text = { 0 };

	mention(&text, "spinmod ", sm_fact(&record->res, SM_MACHINE, "version"), "");
	mention(&text, "built with ", sm_fact(&record->res, SM_MACHINE, "compiler"), "");
	return finish_text(&text);
}

char *source_line(const struct record *record)
{
	struct sm_text text = { 0 };

	mention(&text, "", plan_fact(record, PLAN_SOURCE), "");
	mention(&text, "", sm_fact(&record->res, SM_IMPL, "header"), "");
	mention(&text, "sha256 ", sm_fact(&record->res, SM_IMPL, "sha256"), "");
	return finish_text(&text);
}

bool is_about_output(const char *arg)
{
	static const char *const flags[] = { "-o", "--output", "--plot", "--format", "--resume" };
	size_t len = strcspn(arg, "="), i;

	for (i = 0; i < ARRAY_SIZE(flags); i++)
		if (len == strlen(flags[i]) && !strncasecmp(arg, flags[i], len))
			return true;
	return false;
}

char *command_line(char *const *argv)
{
	struct sm_text line = { 0 };
	bool skip = false;

	sm_text_puts(&line, "spinctl");
	for (; *argv; argv++) {
		if (skip)
			skip = false;
		else if (is_about_output(*argv))
			skip = !strchr(*argv, '=') && strcasecmp(*argv, "--resume") != 0;
		else
			put_shell_word(&line, *argv, "%");
	}
	return finish_text(&line);
}

/* Nothing for an empty @value. */
static void put_flag(struct sm_text *line, const char *key, const char *value)
{
	char *flag, *at;

	if (!*value)
		return;
	flag = xasprintf("--%s", key);
	for (at = flag; (at = strchr(at, '_'));)
		*at = '-';
	put_shell_word(line, flag, "");
	put_shell_word(line, value, "");
	free(flag);
}

char *replay_line(const struct record *record)
{
	const struct sm_facts *config = &record->res.facts[SM_CONFIG];
	struct sm_text line = { 0 };
	u32 i;

	if (*plan_fact(record, PLAN_LINE))
		return xasprintf("%s", plan_fact(record, PLAN_LINE));
	sm_text_puts(&line, "spinctl run");
	for (i = 0; i < config->count; i++) {
		const struct sm_fact *fact = &config->items[i];

		if (record_is_setting(record, fact) || sm_was_given(&record->res, fact->key) ||
		    !strcmp(fact->key, "threads"))
			put_flag(&line, fact->key, sm_text_str(&fact->value));
	}
	put_flag(&line, "backend", sm_fact(&record->res, SM_MACHINE, "backend"));
	return finish_text(&line);
}

static void print_machine(const struct record *first, const char *build, enum format format,
			  FILE *out)
{
	char *machine = machine_line(first);
	struct sm_text settings = { 0 };

	mention(&settings, "place=", plan_fact(first, PLAN_PLACE), "");
	mention(&settings, "", plan_fact(first, PLAN_BASE), "");
	paragraph(format, out, "Machine: %s%s%s", machine, *build ? "; " : "", build);
	if (settings.len)
		paragraph(format, out, "Settings: %s", sm_text_str(&settings));
	if (record_emulated(first))
		paragraph(format, out, "EMULATED: these timings and verdicts are meaningless.");
	sm_text_free(&settings);
	free(machine);
}

void print_origin(const struct record *first, enum format format, FILE *out)
{
	print_machine(first, "", format, out);
}

void print_origin_and_build(const struct record *first, enum format format, FILE *out)
{
	char *build = build_line(first);

	print_machine(first, build, format, out);
	free(build);
}

/* A shell joins lines that end in a backslash, anywhere but within single quotes. */
static void print_folded(const char *lead, const char *line, FILE *out)
{
	size_t column = strlen(lead);
	bool quoted = false, escaped = false;

	fputs(lead, out);
	for (; *line; line++) {
		bool blank = *line == ' ' && !quoted;
		size_t need = blank ? 1 + strcspn(line + 1, " ") : 1;

		if (!escaped && column + need > SM_COLUMNS - 2) {
			fputs(blank ? " \\\n" : quoted ? "'\\\n'" : "\\\n", out);
			column = quoted;
		}
		fputc((u8)*line < 0x80 ? *line : '?', out);
		column++;
		quoted ^= *line == '\'' && !escaped;
		escaped = *line == '\\' && !quoted && !escaped;
	}
	fputc('\n', out);
}

void print_source(const char *name, const struct record *record, enum format format, FILE *out)
{
	char *source = source_line(record);

	if (*source)
		paragraph(format, out, "Source of %s: %s", name, source);
	free(source);
}

void print_command(const struct record *first, enum format format, FILE *out)
{
	char *line = xasprintf("%s", plan_fact(first, PLAN_LINE));

	make_printable(line);
	if (*line && format == FORMAT_TABLE)
		print_folded("Command: ", line, out);
	else if (*line)
		paragraph(format, out, "Command: %s", line);
	free(line);
}

void print_replay(const struct record *first, enum format format, FILE *out)
{
	char *build = build_line(first);

	if (*build)
		paragraph(format, out, "Version: %s", build);
	print_command(first, format, out);
	free(build);
}

void print_warnings(const struct sm_facts *warnings, enum format format, FILE *out)
{
	u32 i;

	for (i = 0; i < warnings->count; i++) {
		print_gap(format, out);
		paragraph(format, out, "Warning: %s", sm_text_str(&warnings->items[i].value));
	}
}

json_t *json_plan(const char *command, const struct record *first, const struct sm_facts *warnings)
{
	json_t *object = json_object(), *sentences = json_object();
	u32 i;

	json_put(object, "command", json_text(command));
	json_put(object, "line", json_text(first ? plan_fact(first, PLAN_LINE) : ""));
	json_put(object, "machine", first ? json_facts(&first->res, SM_MACHINE) : json_null());
	json_put(object, "settings", json_text(first ? plan_fact(first, PLAN_BASE) : ""));
	for (i = 0; i < warnings->count; i++)
		json_put(sentences, warnings->items[i].key,
			 json_text(sm_text_str(&warnings->items[i].value)));
	json_put(object, "warnings", sentences);
	return object;
}
