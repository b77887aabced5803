// SPDX-License-Identifier: GPL-2.0-only
/* Gathers records into pairs, and finds the modes of each. */
#include <limits.h>
#include <math.h>

#include "userctl/analysis/facts.h"
#include "userctl/c2c/matrix.h"

/* No line takes a second to move; a record that says so is damaged. */
#define MAX_PS (1000 * SM_NS_PER_S)

/* The index of CPU @number, which is added if it is new. */
static size_t cpu_index(struct c2c_matrix *matrix, int number)
{
	if (!matrix->slot[number]) {
		matrix->cpus = room_for_one(matrix->cpus, matrix->nr_cpus, sizeof(*matrix->cpus));
		matrix->cpus[matrix->nr_cpus++] = (struct c2c_cpu){
			.cpu = { number, .core = -1, .l2 = -1, .l3 = -1, .package = -1,
				 .node = -1 },
			.order = -1,
		};
		matrix->slot[number] = matrix->nr_cpus;
	}
	return matrix->slot[number] - 1;
}

/* One CPU of the plan's topology fact, which the plan writes. */
static void take_cpu(struct c2c_matrix *matrix, const char *text)
{
	struct c2c_cpu read = { 0 };
	struct cpu *cpu = &read.cpu;
	int *const fields[] = { &cpu->number, &read.order,   &cpu->core, &cpu->l2,
				&cpu->l3,     &cpu->package, &cpu->node, &cpu->kind };
	size_t i;

	for (i = 0; i < ARRAY_SIZE(fields); i++) {
		char *end;
		long value = strtol(text, &end, 10);

		if (end == text || value < -1 || value > INT_MAX ||
		    (*end != ':' && i + 1 < ARRAY_SIZE(fields)))
			return;
		if (!i && (value < 0 || value >= SM_MAX_CPUS || !matrix->slot[value] ||
			   matrix->cpus[matrix->slot[value] - 1].order >= 0))
			return;
		*fields[i] = (int)value;
		text = end + 1;
	}
	matrix->cpus[matrix->slot[cpu->number] - 1] = read;
}

static void take_topology(struct c2c_matrix *matrix, const char *text)
{
	while (*text) {
		take_cpu(matrix, text);
		text = strchrnul(text, ',');
		text += !!*text;
	}
}

static float ns_of(u64 ps, u64 otherwise_ps)
{
	return (float)((double)(ps && ps < MAX_PS ? ps : otherwise_ps) / 1000);
}

static void add_round(struct c2c_matrix *matrix, const struct sm_pair_row *row, int op)
{
	struct c2c_round *round;

	if (row->from >= SM_MAX_CPUS || row->to >= SM_MAX_CPUS || row->from == row->to ||
	    !row->median_ps || row->median_ps >= MAX_PS)
		return;
	matrix->rounds = room_for_one(matrix->rounds, matrix->nr_rounds, sizeof(*round));
	round = &matrix->rounds[matrix->nr_rounds++];
	round->from = cpu_index(matrix, (int)row->from);
	round->to = cpu_index(matrix, (int)row->to);
	round->op = op;
	round->node = (short)(row->node <= SHRT_MAX ? (int)row->node : -1);
	round->ns = ns_of(row->median_ps, 0);
	round->min_ns = fminf(ns_of(row->min_ps, row->median_ps), round->ns);
	round->max_ns = fmaxf(ns_of(row->max_ps, row->median_ps), round->ns);
}

static int op_of(const struct record *record)
{
	int op;

	for (op = 0; op < C2C_NR_OPS; op++)
		if (sm_fact_is(&record->res, SM_CONFIG, "op", sm_params[SM_PARAM_OP].words[op]))
			return op;
	return -1;
}

void c2c_matrix_add(struct c2c_matrix *matrix, const struct record *record)
{
	const struct sm_result *res = &record->res;
	int op = op_of(record);
	bool used = res->status == SM_STATUS_OK && op >= 0;
	u32 i;

	if (!matrix->slot)
		matrix->slot = xcalloc(SM_MAX_CPUS, sizeof(*matrix->slot));
	c2c_runs_add(&matrix->runs, record, used);
	if (!used)
		return;
	for (i = 0; i < res->pairs.count; i++)
		add_round(matrix, sm_pair_row(res, i), op);
	take_topology(matrix, plan_fact(record, PLAN_TOPOLOGY));
	matrix->parallel |= res->pairs.count > 1 && !plan_is(record, PLAN_PARALLEL, "0");
}

static int by_order(const void *left, const void *right)
{
	const struct c2c_cpu *a = left, *b = right;

	if (a->order != b->order)
		return a->order < b->order ? -1 : 1;
	return a->cpu.number - b->cpu.number;
}

static void sort_cpus(struct c2c_matrix *matrix)
{
	u16 *now_at = xcalloc(matrix->nr_cpus, sizeof(*now_at));
	size_t i;

	qsort(matrix->cpus, matrix->nr_cpus, sizeof(*matrix->cpus), by_order);
	for (i = 0; i < matrix->nr_cpus; i++) {
		now_at[matrix->slot[c2c_cpu_number(matrix, i)] - 1] = i;
		matrix->hybrid |= matrix->cpus[i].cpu.kind > 0;
	}
	for (i = 0; i < matrix->nr_rounds; i++) {
		struct c2c_round *round = &matrix->rounds[i];
		u16 a = now_at[round->from], b = now_at[round->to];

		round->from = sm_min(a, b);
		round->to = sm_max(a, b);
	}
	free(now_at);
}

static int by_pair(const void *left, const void *right)
{
	const struct c2c_round *a = left, *b = right;

	if (a->op != b->op)
		return a->op - b->op;
	return a->from != b->from ? a->from - b->from : a->to - b->to;
}

static int by_pair_and_time(const void *left, const void *right)
{
	const struct c2c_round *a = left, *b = right;
	int order = by_pair(a, b);

	return order ? order : (a->ns > b->ns) - (a->ns < b->ns);
}

size_t c2c_modes(const struct c2c_matrix *matrix, const struct c2c_pair *pair,
		 struct c2c_mode modes[C2C_MAX_MODES])
{
	float *ns = xcalloc(pair->rounds, sizeof(*ns));
	size_t count, i;

	for (i = 0; i < pair->rounds; i++)
		ns[i] = matrix->rounds[pair->first_round + i].ns;
	count = c2c_find_modes(ns, pair->rounds, modes);
	free(ns);
	return count;
}

/* Make @pair of the rounds from @first on that are its own, and return how many those are. */
static u32 gather(const struct c2c_matrix *matrix, struct c2c_pair *pair, size_t first)
{
	const struct c2c_round *round = &matrix->rounds[first];
	struct c2c_mode modes[C2C_MAX_MODES];
	struct c2c_round *all = &pair->all;
	size_t nr_modes, i;
	u32 passed = 0;

	*pair = (struct c2c_pair){ .all = *round, .first_round = first };
	for (; round < matrix->rounds + matrix->nr_rounds && !by_pair(round, all); round++) {
		all->min_ns = fminf(all->min_ns, round->min_ns);
		all->max_ns = fmaxf(all->max_ns, round->max_ns);
		if (round->node != all->node)
			all->node = -1;
		pair->rounds++;
	}
	/* A plain median could fall between two modes, on a time that was never seen. */
	nr_modes = c2c_modes(matrix, pair, modes);
	for (i = 0; i < nr_modes && 2 * passed < pair->rounds; i++) {
		all->ns = (float)modes[i].ns;
		passed += modes[i].rounds;
	}
	round = &matrix->rounds[first + (pair->rounds - 1) / 2];
	pair->line_spread = (round->max_ns - round->min_ns) / round->ns;
	pair->moved = nr_modes > 1;
	pair->relation = relation_of(&matrix->cpus[all->from].cpu, &matrix->cpus[all->to].cpu);
	return pair->rounds;
}

/* Make a layer of the rounds from @next on that have one op, and return where they end. */
static size_t add_layer(struct c2c_matrix *matrix, size_t next)
{
	struct c2c_layer *layer = &matrix->layers[matrix->nr_layers++];
	u16 op = matrix->rounds[next].op;

	layer->op = sm_params[SM_PARAM_OP].words[op];
	while (next < matrix->nr_rounds && matrix->rounds[next].op == op) {
		layer->pairs = room_for_one(layer->pairs, layer->nr_pairs, sizeof(*layer->pairs));
		next += gather(matrix, &layer->pairs[layer->nr_pairs], next);
		layer->nr_moved += layer->pairs[layer->nr_pairs++].moved;
	}
	c2c_summarize(matrix, layer);
	return next;
}

void c2c_matrix_finish(struct c2c_matrix *matrix)
{
	size_t next = 0;

	if (matrix->nr_rounds) {
		sort_cpus(matrix);
		qsort(matrix->rounds, matrix->nr_rounds, sizeof(*matrix->rounds), by_pair_and_time);
	}
	while (next < matrix->nr_rounds)
		next = add_layer(matrix, next);
	free(matrix->slot);
	matrix->slot = NULL;
}

void c2c_matrix_build(struct c2c_matrix *matrix, const struct record *const *records, size_t count)
{
	size_t i;

	memset(matrix, 0, sizeof(*matrix));
	for (i = 0; i < count; i++)
		c2c_matrix_add(matrix, records[i]);
	c2c_matrix_finish(matrix);
}

void c2c_matrix_free(struct c2c_matrix *matrix)
{
	struct c2c_layer *layer;
	size_t i;

	for (layer = matrix->layers; layer < matrix->layers + matrix->nr_layers; layer++) {
		for (i = 0; i < layer->nr_clusters; i++)
			free(layer->clusters[i].group);
		free(layer->pairs);
	}
	c2c_runs_free(&matrix->runs);
	free(matrix->cpus);
	free(matrix->rounds);
	free(matrix->slot);
	memset(matrix, 0, sizeof(*matrix));
}

const struct c2c_pair *c2c_find(const struct c2c_layer *layer, size_t a, size_t b)
{
	struct c2c_pair key = {
		.all = { .from = sm_min(a, b), .to = sm_max(a, b), .op = layer->pairs->all.op }
	};

	return bsearch(&key, layer->pairs, layer->nr_pairs, sizeof(key), by_pair);
}
