// SPDX-License-Identifier: GPL-2.0-only
/* The section that says what each machine is, and what its runs warned of. */
#include "userctl/output/words.h"
#include "userctl/report/content.h"

/* Some facts, such as the load, differ between one machine's records. */
#define MAX_VALUES 3

/* One key of one machine. */
struct tally {
	const char *key;
	const char *values[MAX_VALUES + 1]; /* the first that differ */
	size_t records;
};

/* A tally for each key of @group, in order; the one after the last has no key.  Free them. */
static struct tally *tally_facts(const struct machine *machine, enum sm_group group)
{
	struct tally *tallies = xcalloc(SM_MAX_FACTS + 1, sizeof(*tallies)), *tally;
	const struct sm_fact *fact;
	size_t i, at;

	for (i = 0; i < machine->count; i++) {
		const struct sm_facts *facts = &machine->records[i]->res.facts[group];

		for (fact = facts->items; fact && fact < facts->items + facts->count; fact++) {
			const char *value = sm_text_str(&fact->value);

			for (tally = tallies; tally->key && strcmp(tally->key, fact->key) != 0;)
				tally++;
			if (tally == tallies + SM_MAX_FACTS)
				continue;
			tally->key = fact->key;
			tally->records++;
			for (at = 0; at < MAX_VALUES && tally->values[at] &&
				     strcmp(tally->values[at], value) != 0;)
				at++;
			tally->values[at] = value;
		}
	}
	return tallies;
}

static struct sm_text *entry(struct html_table *table, const char *key,
			     const struct machine *machine)
{
	return html_table_entry(html_table_row(table, key, "", 0), machine, "");
}

static void add_facts(struct html_table *table, const struct machine *machine)
{
	struct tally *tallies = tally_facts(machine, SM_MACHINE), *tally;
	size_t i;

	for (tally = tallies; tally->key; tally++) {
		struct sm_text *cell = entry(table, tally->key, machine);

		for (i = 0; i <= MAX_VALUES && tally->values[i]; i++)
			html(cell, "%s%s", i ? "; " : "",
			     i < MAX_VALUES ? tally->values[i] : "...");
	}
	free(tallies);
}

static void add_warnings(struct html_table *table, const struct machine *machine)
{
	struct tally *tallies = tally_facts(machine, SM_WARNING), *tally;
	size_t counts[SM_NR_STATUSES] = { 0 }, i;

	for (i = 0; i < machine->count; i++)
		counts[machine->records[i]->res.status]++;
	for (i = 0; i < SM_NR_STATUSES; i++)
		if (counts[i])
			html(entry(table, "runs", machine), "%zu %s", counts[i],
			     sm_status_names[i]);
	for (tally = tallies; tally->key; tally++)
		html(entry(table, tally->key, machine),
		     "<b>%zu</b> of %zu run%s<small>%s%s</small>", tally->records, machine->count,
		     plural_s(machine->count), tally->values[1] ? "the first: " : "",
		     tally->values[0]);
	free(tallies);
}

void write_machines(struct frame *frame, struct sm_text *out)
{
	struct html_table warnings = { .frame = frame, .name_heading = "warning" };
	struct html_table facts = { .frame = frame, .name_heading = "fact" };
	size_t i;

	for (i = 0; i < frame->columns; i++) {
		add_warnings(&warnings, frame->machines[i]);
		add_facts(&facts, frame->machines[i]);
	}
	html(out,
	     "<details class=\"section\"><summary>The machines, and their warnings</summary><div id=\"machines\">\n");
	html_table_write(&warnings, out);
	html(out, "<h3>Hardware and software</h3>\n");
	html_table_write(&facts, out);
	html(out, "</div></details>\n");
}
