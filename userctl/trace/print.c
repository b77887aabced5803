// SPDX-License-Identifier: GPL-2.0-only
/* Prints the slowest waits in each format. */
#include "userctl/output/json.h"
#include "userctl/output/table.h"
#include "userctl/trace/trace.h"

/* For each wait in a table.  JSON and CSV have them all. */
#define SHOWN_CAUSES 3

/* As trace-cmd report writes it, so that it can be looked up there. */
static void time_cell(struct table *table, u64 ns)
{
	table_cell(table, "%llu.%06llu", ns / SM_NS_PER_S, ns % SM_NS_PER_S / SM_NS_PER_US);
}

static void add_rows(struct table *table, const struct slow_wait *wait)
{
	size_t i, blank;

	table_cell(table, "%s", sm_duration(1000 * wait->wait_ns).s);
	table_cell(table, "%u", wait->cpu);
	time_cell(table, wait->end_ns);
	if (!wait->nr_causes) {
		table_cell(table, "nothing traced");
		table_end_row(table);
	}
	for (i = 0; i < sm_min(wait->nr_causes, SHOWN_CAUSES); i++) {
		const struct cause *cause = &wait->causes[i];

		for (blank = 0; i && blank < 3; blank++)
			table_cell(table, "%s", "");
		table_cell(table, "%.28s", cause->name.s);
		if (cause->thread == wait->thread)
			table_cell(table, "waiter");
		else if (cause->cpu == wait->cpu)
			table_cell(table, "thread %u", cause->thread);
		else
			table_cell(table, "CPU %u", cause->cpu);
		table_cell(table, "%s", sm_duration(1000 * cause->ns).s);
		table_end_row(table);
	}
}

static void print_answer(const struct slow_wait *wait, enum format format)
{
	const struct cause *cause = wait->causes;
	struct sm_error why = { "The trace shows no interruption during it" };

	if (wait->nr_causes)
		sm_fail(&why, "Its longest interruption, \"%s\", took %s from %s", cause->name.s,
			sm_duration(1000 * cause->ns).s,
			cause->thread == wait->thread ?
				"the waiter itself" :
				"another thread, which may have held the lock");
	paragraph(format, stdout, "The longest traced wait took %s, on CPU %u. %s.",
		  sm_duration(1000 * wait->wait_ns).s, wait->cpu, why.text);
	print_gap(format, stdout);
}

static void print_table(const struct slowest *slowest, u64 threshold_ns, enum format format)
{
	struct table table = { 0 };
	size_t i;

	if (threshold_ns == SM_UNKNOWN) {
		paragraph(format, stdout, "No waits were traced, since --trace-ns is off.");
		return;
	}
	if (!slowest->count) {
		paragraph(
			format, stdout,
			"None of the waits that were timed took longer than %s. A lower --trace-ns shows shorter ones.",
			sm_duration(1000 * threshold_ns).s);
		return;
	}
	print_answer(slowest->waits, format);
	paragraph(format, stdout,
		  "The slowest %zu of the %llu traced waits that took longer than %s:",
		  slowest->count, slowest->nr_slow, sm_duration(1000 * threshold_ns).s);
	heading_cells(&table, (const char *const[]){ "wait", "CPU", "ended at", "interruption",
						     "of", "for", NULL });
	table_end_row(&table);
	for (i = 0; i < slowest->count; i++)
		add_rows(&table, &slowest->waits[i]);
	table_print(&table, format, 1, stdout);
	paragraph(
		format, stdout,
		"\"ended at\" is in seconds, as trace-cmd report gives it. \"of\" is the waiter, or another thread of the run, which may have held the lock. Time that is not accounted for was contention, or was taken by a hypervisor or firmware.");
}

/* A row for each cause of each wait, and one for a wait that has none. */
static void print_csv(const struct slowest *slowest)
{
	struct table table = { 0 };
	size_t rank, i;

	heading_cells(&table, (const char *const[]){ "rank", "wait_ns", "end_ns", "thread", "cpu",
						     "lock", "cause", "cause_thread", "cause_cpu",
						     "cause_ns", NULL });
	table_end_row(&table);
	for (rank = 0; rank < slowest->count; rank++) {
		const struct slow_wait *wait = &slowest->waits[rank];

		for (i = 0; i < sm_max(wait->nr_causes, 1); i++) {
			table_cell(&table, "%zu", rank + 1);
			table_cell(&table, "%llu", wait->wait_ns);
			table_cell(&table, "%llu", wait->end_ns);
			table_cell(&table, "%u", wait->thread);
			table_cell(&table, "%u", wait->cpu);
			table_cell(&table, "%u", wait->lock);
			if (wait->nr_causes) {
				table_cell(&table, "%s", wait->causes[i].name.s);
				table_cell(&table, "%u", wait->causes[i].thread);
				table_cell(&table, "%u", wait->causes[i].cpu);
				table_cell(&table, "%llu", wait->causes[i].ns);
			}
			table_end_row(&table);
		}
	}
	table_print(&table, FORMAT_CSV, 0, stdout);
}

static json_t *json_wait(const struct slow_wait *wait)
{
	json_t *object = json_object(), *causes = json_array();
	size_t i;

	for (i = 0; i < wait->nr_causes; i++) {
		json_t *cause = json_object();

		json_put(cause, "cause", json_text(wait->causes[i].name.s));
		json_put(cause, "thread", json_fixed(wait->causes[i].thread, 0));
		json_put(cause, "cpu", json_fixed(wait->causes[i].cpu, 0));
		json_put(cause, "ns", json_fixed(wait->causes[i].ns, 0));
		json_push(causes, cause);
	}
	json_put(object, "wait_ns", json_fixed(wait->wait_ns, 0));
	json_put(object, "end_ns", json_fixed(wait->end_ns, 0));
	json_put(object, "thread", json_fixed(wait->thread, 0));
	json_put(object, "cpu", json_fixed(wait->cpu, 0));
	json_put(object, "lock", json_fixed(wait->lock, 0));
	json_put(object, "interruptions", causes);
	return object;
}

static void print_json(const struct slowest *slowest, const struct record *record, const char *path)
{
	json_t *object = json_record(&record->res), *trace = json_object(), *waits = json_array();
	size_t i;

	for (i = 0; i < slowest->count; i++)
		json_push(waits, json_wait(&slowest->waits[i]));
	json_put(trace, "file", json_text(path));
	json_put(trace, "slow_waits", json_fixed(slowest->nr_slow, 0));
	json_put(trace, "dropped_events", json_boolean(slowest->dropped));
	json_put(trace, "slowest", waits);
	json_put(object, "trace", trace);
	json_print(object);
}

void slowest_print(const struct slowest *slowest, const struct record *record, const char *path,
		   enum format format)
{
	if (format == FORMAT_JSON)
		print_json(slowest, record, path);
	else if (format == FORMAT_CSV)
		print_csv(slowest);
	if (format != FORMAT_TABLE && format != FORMAT_MARKDOWN)
		return;
	print_table(slowest, record_number(record, SM_CONFIG, "trace_ns"), format);
	print_gap(format, stdout);
}
