// SPDX-License-Identifier: GPL-2.0-only
/* Sorts records into batches, and batches into machines. */
#include "userctl/base/index.h"
#include "userctl/base/memory.h"
#include "userctl/experiment/experiment.h"
#include "userctl/report/report.h"

/* Only what every backend sees alike: to User-Mode Linux, each CPU is a package. */
static const char *const hardware[] = { "arch", "cpu", "cpus", "emulated" };

/* What else can change a machine's timings, the most telling first. */
static const struct {
	enum sm_group group;
	const char *key;
	const char *lead;
} setup[] = {
	{ SM_MACHINE, "backend", "" },	       { SM_CONFIG, "label", "" },
	{ SM_MACHINE, "guest", "in " },	       { SM_MACHINE, "packages", "packages=" },
	{ SM_MACHINE, "nodes", "nodes=" },     { SM_MACHINE, "smt", "smt=" },
	{ SM_MACHINE, "kernel", "Linux " },    { SM_MACHINE, "governor", "governor=" },
	{ SM_MACHINE, "turbo", "turbo=" },     { SM_MACHINE, "compiler", "" },
	{ SM_MACHINE, "version", "spinmod " },
};

static const char *setup_fact(const struct record *record, size_t i)
{
	return sm_fact(&record->res, setup[i].group, setup[i].key);
}

/* Its hardware, and the first @depth facts of its setup. */
static void put_identity(struct sm_text *key, const struct record *record, size_t depth)
{
	size_t i;

	sm_text_puts(key, record_virtual(record) ? "virtual\n" : "\n");
	for (i = 0; i < ARRAY_SIZE(hardware); i++)
		sm_text_printf(key, "%s\n", sm_fact(&record->res, SM_MACHINE, hardware[i]));
	for (i = 0; i < depth; i++)
		sm_text_printf(key, "%s\n", setup_fact(record, i));
}

static size_t identity_in(struct index *index, const struct record *record, size_t depth)
{
	struct sm_text key = { 0 };
	size_t at;

	put_identity(&key, record, depth);
	at = index_number(index, "%s", sm_text_str(&key));
	sm_text_free(&key);
	return at;
}

static enum batch_kind kind_of(const struct record *record)
{
	if (!strcmp(plan_kind(record), "compare"))
		return *plan_fact(record, PLAN_EXPERIMENT) ? BATCH_EXPERIMENT : BATCH_COMPARE;
	if (!strcmp(plan_kind(record), "sweep"))
		return BATCH_SWEEP;
	if (sm_fact_is(&record->res, SM_CONFIG, "workload", "access"))
		return BATCH_ACCESS;
	return *plan_fact(record, PLAN_COMMAND) &&
			       sm_fact_is(&record->res, SM_CONFIG, "workload", "pingpong") ?
		       BATCH_MATRIX :
		       BATCH_RUNS;
}

/* A plan stays whole where its CPUs differ in kind, but never mixes with emulated runs. */
static size_t batch_number(struct index *batches, struct index *setups, const struct record *record)
{
	enum batch_kind kind = kind_of(record);

	if (kind == BATCH_RUNS || !*plan_fact(record, PLAN_COMMAND))
		return index_number(batches, "%d\n%zu\n%s", kind,
				    identity_in(setups, record, ARRAY_SIZE(setup)),
				    sm_fact(&record->res, SM_CONFIG, "workload"));
	return index_number(
		batches, "%d\n%d\n%s\n%s\n%s", kind, record_emulated(record),
		plan_fact(record, PLAN_COMMAND), plan_fact(record, PLAN_ID),
		plan_fact(record, kind == BATCH_EXPERIMENT ? PLAN_EXPERIMENT : PLAN_PART));
}

static size_t rank_of(const struct record *record)
{
	size_t rank = 0;

	while (experiments[rank].name &&
	       strcmp(experiments[rank].name, plan_fact(record, PLAN_EXPERIMENT)) != 0)
		rank++;
	return rank;
}

static void make_batches(struct report *report, const struct record *const *records)
{
	struct index batches = { 0 }, setups = { 0 };
	size_t i;

	report->batches = xcalloc(report->nr_records, sizeof(*report->batches));
	for (i = 0; i < report->nr_records; i++) {
		size_t at = batch_number(&batches, &setups, records[i]);
		struct batch *batch = &report->batches[at];

		if (!batch->count)
			*batch = (struct batch){ .kind = kind_of(records[i]),
						 .rank = rank_of(records[i]),
						 .number = at };
		batch->records = room_for_one(batch->records, batch->count, sizeof(*records));
		batch->records[batch->count++] = records[i];
	}
	report->nr_batches = index_free(&batches);
	index_free(&setups);
}

/* "A", "B", ..., "Z", "AA", ... */
static struct sm_word letter(size_t column)
{
	struct sm_word word = { "" };
	size_t number;

	for (number = column + 1; number; number = (number - 1) / 26) {
		memmove(word.s + 1, word.s, sizeof(word.s) - 1);
		word.s[0] = (char)('A' + (number - 1) % 26);
	}
	return word;
}

static void join_machine(struct report *report, struct index *index, struct batch *batch)
{
	size_t column = identity_in(index, batch->records[0], 0), i;
	struct machine *machine;

	if (!report->machines[column])
		report->machines[column] = xcalloc(1, sizeof(*machine));
	batch->machine = machine = report->machines[column];
	machine->column = column;
	machine->letter = letter(column);
	machine->emulated = record_emulated(batch->records[0]);
	for (i = 0; i < batch->count; i++) {
		machine->records =
			room_for_one(machine->records, machine->count, sizeof(*machine->records));
		machine->records[machine->count++] = batch->records[i];
	}
}

static void make_machines(struct report *report)
{
	struct index index = { 0 };
	int emulated;
	size_t i;

	report->machines = xcalloc(report->nr_batches, sizeof(struct machine *));
	for (emulated = 0; emulated <= 1; emulated++)
		for (i = 0; i < report->nr_batches; i++)
			if (record_emulated(report->batches[i].records[0]) == emulated)
				join_machine(report, &index, &report->batches[i]);
	report->nr_machines = index_free(&index);
}

/* Name fact @depth of a setup only where it parts batches that the facts before it do not. */
static void name_setups(struct report *report, size_t depth)
{
	struct {
		const char *value;
		bool varies;
	} *groups = xcalloc(report->nr_batches, sizeof(*groups)), *group;
	struct index index = { 0 };
	int pass;
	size_t i;

	for (pass = 0; pass < 2; pass++) {
		for (i = 0; i < report->nr_batches; i++) {
			struct batch *batch = &report->batches[i];
			const char *value = setup_fact(batch->records[0], depth);

			group = &groups[identity_in(&index, batch->records[0], depth)];
			group->varies |= group->value && strcmp(group->value, value) != 0;
			group->value = value;
			if (pass && group->varies && *value)
				sm_text_printf(&batch->setup, "%s%s%s",
					       batch->setup.len ? ", " : "", setup[depth].lead,
					       value);
		}
	}
	index_free(&index);
	free(groups);
}

static int in_page_order(const void *left, const void *right)
{
	const struct batch *a = left, *b = right;

	if (a->kind != b->kind)
		return a->kind < b->kind ? -1 : 1;
	if (a->rank != b->rank)
		return a->rank < b->rank ? -1 : 1;
	if (a->machine != b->machine)
		return a->machine->column < b->machine->column ? -1 : 1;
	return a->number < b->number ? -1 : 1;
}

void report_build(struct report *report, const struct records *records)
{
	const struct record **list = xcalloc(records->count, sizeof(*list));
	size_t i;

	for (i = 0; i < records->count; i++)
		list[i] = &records->items[i];
	*report = (struct report){ .nr_records = drop_repeats(list, records->count) };
	report->repeats = records->count - report->nr_records;
	make_batches(report, list);
	make_machines(report);
	for (i = 0; i < ARRAY_SIZE(setup); i++)
		name_setups(report, i);
	qsort(report->batches, report->nr_batches, sizeof(*report->batches), in_page_order);
	free(list);
}

void report_free(struct report *report)
{
	size_t i;

	for (i = 0; i < report->nr_batches; i++) {
		free(report->batches[i].records);
		sm_text_free(&report->batches[i].setup);
	}
	for (i = 0; i < report->nr_machines; i++) {
		free(report->machines[i]->records);
		free(report->machines[i]);
	}
	free(report->batches);
	free(report->machines);
}
