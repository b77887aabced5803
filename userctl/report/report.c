// SPDX-License-Identifier: GPL-2.0-only
/* Sorts records into datasets, and datasets into machines. */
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

static enum dataset_kind kind_of(const struct record *record)
{
	if (!strcmp(plan_kind(record), "compare"))
		return *plan_fact(record, PLAN_EXPERIMENT) ? DATASET_EXPERIMENT : DATASET_COMPARE;
	if (!strcmp(plan_kind(record), "sweep"))
		return DATASET_SWEEP;
	if (sm_fact_is(&record->res, SM_CONFIG, "workload", "access"))
		return DATASET_ACCESS;
	return *plan_fact(record, PLAN_COMMAND) &&
			       sm_fact_is(&record->res, SM_CONFIG, "workload", "pingpong") ?
		       DATASET_MATRIX :
		       DATASET_RUNS;
}

/* A plan stays whole where its CPUs differ in kind, but never mixes with emulated runs. */
static size_t dataset_number(struct index *datasets, struct index *setups,
			     const struct record *record)
{
	enum dataset_kind kind = kind_of(record);

	if (kind == DATASET_RUNS || !*plan_fact(record, PLAN_COMMAND))
		return index_number(datasets, "%d\n%zu\n%s", kind,
				    identity_in(setups, record, ARRAY_SIZE(setup)),
				    sm_fact(&record->res, SM_CONFIG, "workload"));
	return index_number(
		datasets, "%d\n%d\n%s\n%s\n%s", kind, record_emulated(record),
		plan_fact(record, PLAN_COMMAND), plan_fact(record, PLAN_ID),
		plan_fact(record, kind == DATASET_EXPERIMENT ? PLAN_EXPERIMENT : PLAN_PART));
}

static size_t rank_of(const struct record *record)
{
	size_t rank = 0;

	while (experiments[rank].name &&
	       strcmp(experiments[rank].name, plan_fact(record, PLAN_EXPERIMENT)) != 0)
		rank++;
	return rank;
}

static void make_datasets(struct report *report, const struct record *const *records)
{
	struct index datasets = { 0 }, setups = { 0 };
	size_t i;

	report->datasets = xcalloc(report->nr_records, sizeof(*report->datasets));
	for (i = 0; i < report->nr_records; i++) {
		size_t at = dataset_number(&datasets, &setups, records[i]);
		struct dataset *dataset = &report->datasets[at];

		if (!dataset->count)
			*dataset = (struct dataset){ .kind = kind_of(records[i]),
						     .rank = rank_of(records[i]),
						     .number = at };
		dataset->records = room_for_one(dataset->records, dataset->count, sizeof(*records));
		dataset->records[dataset->count++] = records[i];
	}
	report->nr_datasets = index_free(&datasets);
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

static void join_machine(struct report *report, struct index *index, struct dataset *dataset)
{
	size_t column = identity_in(index, dataset->records[0], 0), i;
	struct machine *machine;

	if (!report->machines[column])
		report->machines[column] = xcalloc(1, sizeof(*machine));
	dataset->machine = machine = report->machines[column];
	machine->column = column;
	machine->letter = letter(column);
	machine->emulated = record_emulated(dataset->records[0]);
	for (i = 0; i < dataset->count; i++) {
		machine->records =
			room_for_one(machine->records, machine->count, sizeof(*machine->records));
		machine->records[machine->count++] = dataset->records[i];
	}
}

static void make_machines(struct report *report)
{
	struct index index = { 0 };
	int emulated;
	size_t i;

	report->machines = xcalloc(report->nr_datasets, sizeof(struct machine *));
	for (emulated = 0; emulated <= 1; emulated++)
		for (i = 0; i < report->nr_datasets; i++)
			if (record_emulated(report->datasets[i].records[0]) == emulated)
				join_machine(report, &index, &report->datasets[i]);
	report->nr_machines = index_free(&index);
}

/* Name fact @depth of a setup only where it parts datasets that the facts before it do not. */
static void name_setups(struct report *report, size_t depth)
{
	struct {
		const char *value;
		bool varies;
	} *groups = xcalloc(report->nr_datasets, sizeof(*groups)), *group;
	struct index index = { 0 };
	int pass;
	size_t i;

	for (pass = 0; pass < 2; pass++) {
		for (i = 0; i < report->nr_datasets; i++) {
			struct dataset *dataset = &report->datasets[i];
			const char *value = setup_fact(dataset->records[0], depth);

			group = &groups[identity_in(&index, dataset->records[0], depth)];
			group->varies |= group->value && strcmp(group->value, value) != 0;
			group->value = value;
			if (pass && group->varies && *value)
				sm_text_printf(&dataset->setup, "%s%s%s",
					       dataset->setup.len ? ", " : "", setup[depth].lead,
					       value);
		}
	}
	index_free(&index);
	free(groups);
}

static int in_page_order(const void *left, const void *right)
{
	const struct dataset *a = left, *b = right;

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
	make_datasets(report, list);
	make_machines(report);
	for (i = 0; i < ARRAY_SIZE(setup); i++)
		name_setups(report, i);
	qsort(report->datasets, report->nr_datasets, sizeof(*report->datasets), in_page_order);
	free(list);
}

void report_free(struct report *report)
{
	size_t i;

	for (i = 0; i < report->nr_datasets; i++) {
		free(report->datasets[i].records);
		sm_text_free(&report->datasets[i].setup);
	}
	for (i = 0; i < report->nr_machines; i++) {
		free(report->machines[i]->records);
		free(report->machines[i]);
	}
	free(report->datasets);
	free(report->machines);
}
