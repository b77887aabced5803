// SPDX-License-Identifier: GPL-2.0-only
/* Sorts runs into tables, modes and cells. */
#include "userctl/analysis/facts.h"
#include "userctl/c2c/modes.h"
#include "userctl/line/costs.h"

/* More than any machine has: the records are damaged. */
#define MAX_TABLES (4 * (size_t)NR_RELATIONS)
/* What befell fewer than one run in this many moves no median, and is not mentioned. */
#define ONE_IN_FEW 20
/* No access takes a second. */
#define MAX_PS (1000 * SM_NS_PER_S)
/* A write must wait for the other CPU as a load must.  If it waits this much less, it did not. */
#define OVERLAP_RATIO 3
/* Between CPUs that share their first cache, there is nothing to wait for. */
#define MIN_WAIT_NS 10

const enum sm_op line_ops[SM_NR_OPS] = { SM_OP_LOAD, SM_OP_STORE,    SM_OP_XCHG,    SM_OP_ADD,
					 SM_OP_CAS,  SM_OP_CAS_FAIL, SM_OP_LOAD_CAS };

/* One run. */
struct reading {
	const struct record *record;
	int from, to;
	const char *atomics;
	u32 relation;
	int op, state;
	float transfer_ns; /* 0 if unknown */
	double ns; /* NaN if why_untimed() */
};

static int word_of(const struct record *record, enum sm_param_id id)
{
	const struct sm_param *param = &sm_params[id];
	int i;

	for (i = 0; param->words[i]; i++)
		if (sm_fact_is(&record->res, SM_CONFIG, param->key, param->words[i]))
			return i;
	return -1;
}

static u32 relation_in(const struct record *record)
{
	u32 i;

	for (i = 0; i < NR_RELATIONS; i++)
		if (!strcmp(plan_fact(record, PLAN_RELATION), relation_key(i)) &&
		    !strcmp(plan_fact(record, PLAN_CORES), relation_kinds_key(i)))
			return i;
	return DISTANCE_UNKNOWN * NR_KINDS;
}

/* Why a run that ended well has no time: its state was not made, or it was too quick to time. */
static const char *why_untimed(const struct record *record)
{
	const struct sm_facts *warnings = &record->res.facts[SM_WARNING];

	return sm_facts_get(warnings, "state") ?: sm_facts_get(warnings, "quick");
}

static bool read_run(const struct record *record, struct reading *reading)
{
	const struct sm_access *access = &record->res.access;
	int atomics = word_of(record, SM_PARAM_ATOMICS);
	u64 transfer_ps = sm_transfer_ps(&record->res);

	*reading = (struct reading){
		.record = record,
		.from = (int)access->from,
		.to = access->to < SM_MAX_CPUS ? (int)access->to : -1,
		.atomics =
			atomics > SM_ATOMICS_BEST ? sm_params[SM_PARAM_ATOMICS].words[atomics] : "",
		.relation = relation_in(record),
		.op = word_of(record, SM_PARAM_OP),
		.state = word_of(record, SM_PARAM_STATE),
		.transfer_ns = transfer_ps < MAX_PS && !record_emulated(record) ?
				       (float)transfer_ps / 1000 :
				       0,
		.ns = access->cost_ps < MAX_PS ? (double)access->cost_ps / 1000 : NAN,
	};
	return record->res.status == SM_STATUS_OK && access->from < SM_MAX_CPUS &&
	       reading->op >= 0 && reading->state >= 0 &&
	       (!isnan(reading->ns) || why_untimed(record));
}

static bool moved_meanwhile(const struct record *record)
{
	double before = measure_of(record->res.transfer.before_ps);
	double after = measure_of(record->res.transfer.after_ps);

	return !record_emulated(record) &&
	       fmax(before, after) > C2C_MODE_RATIO * fmin(before, after);
}

static int by_table(const struct reading *a, const struct reading *b)
{
	if (a->relation != b->relation)
		return a->relation < b->relation ? -1 : 1;
	return a->from - b->from ?: a->to - b->to ?: strcmp(b->atomics, a->atomics);
}

static int by_table_and_transfer(const void *left, const void *right)
{
	const struct reading *a = left, *b = right;

	return by_table(a, b) ?:
				(a->transfer_ns > b->transfer_ns) - (a->transfer_ns < b->transfer_ns);
}

static int by_runs(const void *left, const void *right)
{
	const struct line_mode *a = left, *b = right;

	return (a->runs < b->runs) - (a->runs > b->runs) ?:
		       (a->transfer_ns < b->transfer_ns) - (a->transfer_ns > b->transfer_ns);
}

static void leave_empty(struct line_table *table, struct line_mode *mode, int op, int state,
			const char *why)
{
	if (!table->why[op][state])
		table->why[op][state] = xasprintf("%s", why);
	mode->cells[op][state] =
		(struct line_cell){ { NAN, NAN, NAN }, .why = table->why[op][state] };
}

static void fill_cell(struct line_table *table, struct line_mode *mode, int op, int state,
		      const struct reading *readings)
{
	struct line_cell *cell = &mode->cells[op][state];
	const struct record *record = readings->record, *untimed = NULL;
	double *values = xcalloc(mode->runs, sizeof(*values));
	const char *refusal = plan_member(record, PLAN_NO, line_state_name(state));
	u32 runs = 0, i;

	for (i = 0; i < mode->runs; i++) {
		if (readings[i].op != op || readings[i].state != state)
			continue;
		runs++;
		if (isnan(readings[i].ns))
			untimed = readings[i].record;
		else
			values[cell->rounds++] = readings[i].ns;
	}
	cell->ns = stats_median(values, cell->rounds, STATS_ALPHA);
	/* Where a state is seldom made, the runs that passed its check may have done so by luck. */
	if (untimed && 2 * cell->rounds <= runs)
		leave_empty(table, mode, op, state, why_untimed(untimed));
	else if (!runs && sm_listed(plan_fact(record, PLAN_OPS), line_op_name(op)) &&
		 sm_listed(plan_fact(record, PLAN_STATES), line_state_name(state)))
		cell->why = "no run of it succeeded with the CPUs at this distance";
	if (!runs && cell->why && *refusal)
		leave_empty(table, mode, op, state, refusal);
	free(values);
}

/* How much longer a load takes in @state than on the CPU's own line: a write waits as long. */
static double load_wait_ns(const struct line_cell *load, int state)
{
	double ns = load[state].ns.value;

	/* A load of a shared line hits.  A write must still leave the core, as the quickest miss does. */
	if (state == SM_STATE_SHARED)
		ns = fmin(fmin(load[SM_STATE_MODIFIED].ns.value, load[SM_STATE_EXCLUSIVE].ns.value),
			  load[SM_STATE_MEMORY].ns.value);
	return ns - load[SM_STATE_OWN].ns.value;
}

/* Empty the cells of writes whose chain the CPU ran ahead of, several lines at a time. */
static void doubt_writes(struct line_table *table, struct line_mode *mode)
{
	int op, state;

	for (state = SM_STATE_MODIFIED; state < SM_NR_STATES; state++) {
		double wait_ns = load_wait_ns(mode->cells[SM_OP_LOAD], state);

		for (op = 0; wait_ns > MIN_WAIT_NS && op < SM_NR_OPS; op++) {
			const struct line_cell *row = mode->cells[op];

			if (op != SM_OP_LOAD && op != SM_OP_CAS_FAIL &&
			    OVERLAP_RATIO * (row[state].ns.value - row[SM_STATE_OWN].ns.value) <
				    wait_ns)
				leave_empty(
					table, mode, op, state,
					"the writes were far quicker than loads, so the CPU overlapped them");
		}
	}
}

static void fill_mode(struct line_table *table, struct line_mode *mode,
		      const struct reading *readings)
{
	int op, state;

	for (op = 0; op < SM_NR_OPS; op++)
		for (state = 0; state < SM_NR_STATES; state++)
			fill_cell(table, mode, op, state, readings);
	if (!record_emulated(readings->record))
		doubt_writes(table, mode);
}

/* Returns how many of the @count @readings were at a distance too rare to have a mode. */
static size_t fill_table(struct line_table *table, const struct reading *readings, size_t count)
{
	float *transfers = xcalloc(count, sizeof(*transfers));
	struct c2c_mode found[C2C_MAX_MODES];
	size_t nr_found, most = 0, rare = 0, i;
	u64 cells = 0;

	for (i = 0; i < count; i++) {
		transfers[i] = readings[i].transfer_ns;
		cells |= 1ULL << (readings[i].op * SM_NR_STATES + readings[i].state);
	}
	nr_found = c2c_find_modes(transfers, count, found);
	for (i = 0; i < nr_found; i++)
		most = sm_max(most, found[i].rounds);
	*table = (struct line_table){ readings->from, readings->to, readings->relation,
				      readings->atomics,
				      .modes = xcalloc(nr_found, sizeof(*table->modes)) };
	for (i = 0; i < nr_found; readings += found[i++].rounds) {
		struct line_mode *mode = &table->modes[table->nr_modes];

		if (found[i].rounds < sm_min(most, sm_max(__builtin_popcountll(cells), 3))) {
			rare += found[i].rounds;
			continue;
		}
		mode->transfer_ns = found[i].ns ?: NAN;
		mode->runs = found[i].rounds;
		fill_mode(table, mode, readings);
		table->nr_modes++;
	}
	qsort(table->modes, table->nr_modes, sizeof(*table->modes), by_runs);
	free(transfers);
	return rare;
}

void line_costs_build(struct line_costs *costs, const struct record *const *records, size_t count)
{
	struct reading *readings = xcalloc(count + 1, sizeof(*readings));
	size_t used = 0, left_out = 0, moved = 0, first, end, i;

	*costs = (struct line_costs){ .tables = xcalloc(MAX_TABLES, sizeof(*costs->tables)) };
	for (i = 0; i < count; i++) {
		bool usable = read_run(records[i], &readings[used]);

		if (usable && moved_meanwhile(records[i])) {
			left_out++;
			continue;
		}
		c2c_runs_add(&costs->runs, records[i], usable);
		used += usable;
	}
	qsort(readings, used, sizeof(*readings), by_table_and_transfer);
	for (first = 0; first < used && costs->count < MAX_TABLES; first = end) {
		struct line_table *table = &costs->tables[costs->count++];

		for (end = first; end < used && !by_table(&readings[first], &readings[end]); end++)
			;
		left_out += fill_table(table, &readings[first], end - first);
		moved += table->nr_modes > 1;
		costs->hybrid |= table->relation % NR_KINDS != KINDS_FAST;
	}
	free(readings);
	if (moved)
		sm_facts_add(
			&costs->warnings, "modes",
			"the distance between two CPUs changed while we measured, as it does when a host moves virtual CPUs; each distance has its own table");
	if (ONE_IN_FEW * left_out > count)
		sm_facts_add(
			&costs->warnings, "moving",
			"%zu of %zu runs are left out, since the distance between their CPUs was changing",
			left_out, count);
	c2c_runs_warn(&costs->runs, count / ONE_IN_FEW, &costs->warnings);
}

void line_costs_free(struct line_costs *costs)
{
	struct line_table *table;
	int op, state;

	for (table = costs->tables; table < costs->tables + costs->count; table++) {
		for (op = 0; op < SM_NR_OPS; op++)
			for (state = 0; state < SM_NR_STATES; state++)
				free(table->why[op][state]);
		free(table->modes);
	}
	free(costs->tables);
	c2c_runs_free(&costs->runs);
	sm_facts_free(&costs->warnings);
}

const struct line_table *line_farthest(const struct line_costs *costs)
{
	const struct line_table *table, *farthest = NULL;

	/* Of the tables at one distance, the first has the fast cores and the best atomics. */
	for (table = costs->tables; table < costs->tables + costs->count; table++)
		if (!farthest ||
		    relation_distance(table->relation) != relation_distance(farthest->relation))
			farthest = table;
	return farthest;
}
