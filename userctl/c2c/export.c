// SPDX-License-Identifier: GPL-2.0-only
/* A matrix as JSON and as CSV. */
#include <math.h>

#include "userctl/c2c/output.h"
#include "userctl/output/json.h"

#define JSON_FLAGS (JSON_COMPACT | JSON_REAL_PRECISION(15))

/* To a record's three places, beyond which a float holds only its own rounding. */
static json_t *json_rounded(double value)
{
	return json_measure(round(1000 * value) / 1000);
}

static json_t *json_index(int index)
{
	return index < 0 ? json_null() : json_integer(index);
}

static void put_count(json_t *object, const char *key, size_t count)
{
	json_put(object, key, json_integer((json_int_t)count));
}

static void put_times(json_t *object, double ns, double min_ns, double max_ns, double line_spread)
{
	json_put(object, "ns", json_rounded(ns));
	json_put(object, "min_ns", json_rounded(min_ns));
	json_put(object, "max_ns", json_rounded(max_ns));
	json_put(object, "line_spread", json_rounded(line_spread));
}

static void put_relation(json_t *object, u32 relation)
{
	json_put(object, "relation", json_string(relation_key(relation)));
	json_put(object, "cores", json_string(relation_kinds_key(relation)));
}

static json_t *json_pair(const struct c2c_matrix *matrix, const struct c2c_layer *layer,
			 const struct c2c_pair *pair)
{
	json_t *object = json_object(), *list = json_array();
	struct c2c_mode modes[C2C_MAX_MODES];
	size_t count = c2c_modes(matrix, pair, modes), i;

	put_count(object, "from", c2c_cpu_number(matrix, pair->all.from));
	put_count(object, "to", c2c_cpu_number(matrix, pair->all.to));
	json_put(object, "op", json_string(layer->op));
	put_times(object, pair->all.ns, pair->all.min_ns, pair->all.max_ns, pair->line_spread);
	put_relation(object, pair->relation);
	put_count(object, "cluster", pair->cluster + 1);
	json_put(object, "node", json_index(pair->all.node));
	put_count(object, "rounds", pair->rounds);
	json_put(object, "moved", json_boolean(pair->moved));
	for (i = 0; i < count; i++)
		json_push(list, json_pack("{so si}", "ns", json_rounded(modes[i].ns), "rounds",
					  modes[i].rounds));
	json_put(object, "modes", list);
	return object;
}

static json_t *json_cpus(const struct c2c_matrix *matrix)
{
	json_t *list = json_array();
	size_t i;

	for (i = 0; i < matrix->nr_cpus; i++) {
		const struct cpu *cpu = &matrix->cpus[i].cpu;

		json_push(list,
			  json_pack("{si so so so so so so}", "cpu", cpu->number, "core",
				    json_index(cpu->core), "l2", json_index(cpu->l2), "l3",
				    json_index(cpu->l3), "package", json_index(cpu->package),
				    "node", json_index(cpu->node), "kind", json_index(cpu->kind)));
	}
	return list;
}

static json_t *json_groups(const struct c2c_matrix *matrix, const struct c2c_cluster *cluster)
{
	json_t *groups = json_array();
	size_t first, i;

	for (first = 0; first < matrix->nr_cpus; first++) {
		json_t *cpus;

		if (cluster->group[first] != first)
			continue;
		cpus = json_array();
		for (i = first; i < matrix->nr_cpus; i++)
			if (cluster->group[i] == first)
				json_push(cpus, json_integer(c2c_cpu_number(matrix, i)));
		json_push(groups, cpus);
	}
	return groups;
}

/* Adds an object to @list, and returns it for more keys. */
static json_t *push_stats(json_t *list, const char *op, const struct c2c_stats *stats)
{
	json_t *object = json_object();

	json_put(object, "op", json_string(op));
	put_count(object, "pairs", stats->pairs);
	put_times(object, stats->ns, stats->min_ns, stats->max_ns, stats->line_spread);
	json_push(list, object);
	return object;
}

static void put_summaries(json_t *object, const struct c2c_matrix *matrix)
{
	json_t *relations = json_array(), *clusters = json_array();
	const struct c2c_layer *layer;
	u32 i;

	for (layer = matrix->layers; layer < matrix->layers + matrix->nr_layers; layer++) {
		for (i = 0; i < NR_RELATIONS; i++)
			if (layer->relations[i].pairs)
				put_relation(push_stats(relations, layer->op, &layer->relations[i]),
					     i);
		for (i = 0; i < layer->nr_clusters; i++) {
			const struct c2c_cluster *cluster = &layer->clusters[i];
			json_t *entry = push_stats(clusters, layer->op, &cluster->stats);

			put_count(entry, "cluster", i + 1);
			json_put(entry, "groups",
				 cluster->group ? json_groups(matrix, cluster) : json_null());
		}
	}
	json_put(object, "relations", relations);
	json_put(object, "clusters", clusters);
}

json_t *c2c_json_summary(const struct c2c_matrix *matrix)
{
	struct sm_facts warnings = { 0 };
	json_t *object;

	c2c_warnings(matrix, &warnings);
	object = c2c_runs_json(&matrix->runs, "c2c", &warnings);
	json_put(object, "parallel", json_boolean(matrix->parallel));
	json_put(object, "cpus", json_cpus(matrix));
	put_summaries(object, matrix);
	sm_facts_free(&warnings);
	return object;
}

static void dump(const char *before, json_t *value, size_t flags)
{
	char *text = json_dumps(value, JSON_FLAGS | flags);

	if (!text)
		out_of_memory();
	printf("%s%s", before, text);
	free(text);
	json_decref(value);
}

/* One object, but pair by pair: half a million of them at once would take a gigabyte. */
void c2c_print_json(const struct c2c_matrix *matrix)
{
	const struct c2c_layer *layer;
	size_t i;

	dump("{", c2c_json_summary(matrix), JSON_EMBED);
	fputs(",\"pairs\":[", stdout);
	for (layer = matrix->layers; layer < matrix->layers + matrix->nr_layers; layer++)
		for (i = 0; i < layer->nr_pairs; i++)
			dump(i || layer > matrix->layers ? "," : "",
			     json_pair(matrix, layer, &layer->pairs[i]), 0);
	puts("]}");
}

static void print_csv_pair(const struct c2c_matrix *matrix, const struct c2c_layer *layer,
			   const struct c2c_pair *pair)
{
	const struct c2c_round *all = &pair->all;
	struct c2c_mode modes[C2C_MAX_MODES];
	size_t count = c2c_modes(matrix, pair, modes), i;

	printf("%d,%d,%s,%.3f,%.3f,%.3f,%.3f,%s,%s,%d,%s,%u,%d,", c2c_cpu_number(matrix, all->from),
	       c2c_cpu_number(matrix, all->to), layer->op, all->ns, all->min_ns, all->max_ns,
	       pair->line_spread, relation_key(pair->relation), relation_kinds_key(pair->relation),
	       pair->cluster + 1, all->node < 0 ? "" : sm_decimal(all->node, 0).s, pair->rounds,
	       pair->moved);
	for (i = 0; i < count; i++)
		printf("%s%.3f", i ? " " : "", modes[i].ns);
	printf(",%d,%d\n", matrix->parallel, record_emulated(&matrix->runs.first));
}

void c2c_print_csv(const struct c2c_matrix *matrix)
{
	const struct c2c_layer *layer;
	size_t i;

	puts("from,to,op,ns,min_ns,max_ns,line_spread,relation,cores,cluster,node,rounds,moved,modes_ns,parallel,emulated");
	for (layer = matrix->layers; layer < matrix->layers + matrix->nr_layers; layer++)
		for (i = 0; i < layer->nr_pairs; i++)
			print_csv_pair(matrix, layer, &layer->pairs[i]);
}
