// SPDX-License-Identifier: GPL-2.0-only
/* A plan before it runs: what it will measure, and for how long. */
#include "userctl/c2c/output.h"
#include "userctl/output/json.h"
#include "userctl/output/words.h"

static const char *op_name(const struct c2c_plan *plan, size_t index)
{
	return sm_params[SM_PARAM_OP].words[plan->ops.values[index]];
}

static void print_json(const struct c2c_plan *plan, const size_t *counts)
{
	json_t *object = json_object(), *cpus = json_array(), *ops = json_array();
	json_t *relations = json_array();
	u32 i;

	for (i = 0; i < plan->topo->count; i++)
		if (sm_cpu_list_has(&plan->cfg.cpus, plan->topo->cpus[i].number))
			json_push(cpus, json_integer(plan->topo->cpus[i].number));
	for (i = 0; i < plan->ops.count; i++)
		json_push(ops, json_string(op_name(plan, i)));
	for (i = 0; i < NR_RELATIONS; i++)
		if (counts[i])
			json_push(relations,
				  json_pack("{ss ss sI}", "relation", relation_key(i), "cores",
					    relation_kinds_key(i), "pairs", (json_int_t)counts[i]));
	json_put(object, "dry_run", json_true());
	json_put(object, "cpus", cpus);
	json_put(object, "ops", ops);
	json_put(object, "planned_pairs", json_integer((json_int_t)plan->nr_links));
	json_put(object, "rounds", json_integer((json_int_t)plan->rounds));
	json_put(object, "lines", json_integer((json_int_t)plan->cfg.lines));
	json_put(object, "runs", json_integer((json_int_t)c2c_plan_runs(plan)));
	json_put(object, "parallel", json_boolean(plan->parallel));
	json_put(object, "estimated_seconds", json_measure(c2c_plan_seconds(plan)));
	json_put(object, "relations", relations);
	json_print(object);
}

static void print_words(const struct c2c_plan *plan, enum format format)
{
	char *size = c2c_plan_text(plan);
	struct sm_text ops = { 0 };
	size_t i;

	for (i = 0; i < plan->ops.count; i++)
		sm_text_printf(&ops, "%s%s", i ? ", " : "", op_name(plan, i));
	paragraph(format, stdout, "%s.", size);
	paragraph(format, stdout,
		  "Each of the ops (%s) gets %llu round%s of %s ms on %llu cache line%s, %s.",
		  sm_text_str(&ops), plan->rounds, plural_s(plan->rounds),
		  sm_decimal(plan->cfg.duration_ns, 6).s, plan->cfg.lines,
		  plural_s(plan->cfg.lines),
		  plan->parallel ? "with pairs in parallel" : "one pair at a time");
	print_gap(format, stdout);
	sm_text_free(&ops);
	free(size);
}

void c2c_print_plan(const struct c2c_plan *plan, enum format format)
{
	size_t counts[NR_RELATIONS] = { 0 }, i;
	struct c2c_link examples[NR_RELATIONS];
	struct table table = { 0 };
	bool hybrid = false;

	if (format == FORMAT_RECORD)
		format = FORMAT_TABLE;
	for (i = plan->nr_links; plan->cfg.cpus.count > 1 && i--;) {
		u32 relation = c2c_link_relation(plan->topo, plan->links[i]);

		counts[relation]++;
		examples[relation] = plan->links[i];
		hybrid |= relation % NR_KINDS != KINDS_FAST;
	}
	if (format == FORMAT_JSON) {
		print_json(plan, counts);
		return;
	}
	print_words(plan, format);
	if (plan->cfg.cpus.count < 2)
		return;
	heading_cells(&table, (const char *const[]){ "relation", "pairs", "such as CPUs", NULL });
	table_end_row(&table);
	for (i = 0; i < ARRAY_SIZE(counts); i++) {
		if (!counts[i])
			continue;
		table_cell(&table, "%s", relation_label(i, hybrid).s);
		table_cell(&table, "%zu", counts[i]);
		table_cell(&table, "%d,%d", plan->topo->cpus[examples[i].from].number,
			   plan->topo->cpus[examples[i].to].number);
		table_end_row(&table);
	}
	table_print(&table, format, 1, stdout);
}
