// SPDX-License-Identifier: GPL-2.0-only
/* One step of any plan, and the ways to find its records again. */
#include "userctl/base/clock.h"
#include "userctl/base/progress.h"
#include "userctl/base/signals.h"
#include "userctl/output/origin.h"
#include "userctl/run/plan.h"

const char *const plan_places[PLACE_SOCKETS + 1] = {
	[PLACE_DEFAULT] = "", [PLACE_SPREAD] = "spread",   [PLACE_PACK] = "pack",
	[PLACE_SMT] = "smt",  [PLACE_SOCKETS] = "sockets",
};

void plan_begin(struct plan *plan, const struct sm_config *base)
{
	char *const *argv = plan->session->opts->argv;
	struct sm_text settings = { 0 };

	plan->id = plan_new_id();
	if (!plan->owner.id)
		plan->owner.id = plan->id.s;
	if (!plan->owner.command)
		plan->owner.command = plan->kind;
	if (base)
		sm_config_format(base, base->given, &settings);
	plan->settings = finish_text(&settings);
	plan->line = argv ? command_line(argv) : NULL;
}

void plan_end(struct plan *plan)
{
	free(plan->settings);
	free(plan->line);
	sm_facts_free(&plan->checked);
}

static int mark(struct plan *plan, struct record *record, struct sm_error *err)
{
	enum place place = plan->session->opts->place;
	const struct plan_value *fact;

	record_set_plan(record, plan->owner.command, plan->owner.id);
	plan_set(record, PLAN_KIND, "%s", plan->kind);
	for (fact = plan->owner.facts; fact && fact->value; fact++)
		plan_set(record, fact->key, "%s", fact->value);
	if (plan->line)
		plan_set(record, PLAN_LINE, "%s", plan->line);
	if (*plan->settings)
		plan_set(record, PLAN_BASE, "%s", plan->settings);
	if (place != PLACE_DEFAULT)
		plan_set(record, PLAN_PLACE, "%s", plan_places[place]);
	return plan->mark ? plan->mark(plan->arg, record, err) : EXIT_OK;
}

/* Say, once for each lock, if it was built from another header than in the replayed file. */
static void check_header(struct plan *plan, const struct record *record)
{
	const struct records *saved = plan->session->opts->replayed;
	const char *impl = sm_fact(&record->res, SM_CONFIG, "impl");
	size_t i;

	if (!saved || sm_facts_get(&plan->checked, impl))
		return;
	sm_facts_add(&plan->checked, impl, "1");
	for (i = 0; i < saved->count; i++) {
		const struct sm_result *then = &saved->items[i].res;

		if (!sm_fact_is(then, SM_CONFIG, "impl", impl))
			continue;
		if (!sm_fact_is(&record->res, SM_IMPL, "sha256", sm_fact(then, SM_IMPL, "sha256")))
			note("%s is built from another header than in the saved records", impl);
		return;
	}
}

int plan_run(struct plan *plan, const struct sm_config *cfg, struct record *record,
	     struct sm_error *err)
{
	unsigned int stops;
	int ret;

	/* Ctrl-Z aborts or spoils the run that it falls into. */
	for (;;) {
		stops = times_stopped();
		ret = session_run(plan->session, cfg, record, err);
		if (ret)
			return ret;
		if (stops == times_stopped() || interrupted())
			break;
		record_free(record);
	}
	check_header(plan, record);
	if (record->res.status == SM_STATUS_ABORTED)
		sm_fail(err, "a run was aborted: %s", sm_fact(&record->res, SM_RUN, "reason"));
	ret = record->res.status == SM_STATUS_ABORTED && interrupted() ? EXIT_FAILED :
									 mark(plan, record, err);
	if (ret)
		record_free(record);
	return ret;
}

void plan_keep(struct plan *plan, struct record *record)
{
	const struct plan_value *fact;

	for (fact = plan->owner.once; fact && fact->value; fact++)
		plan_set(record, fact->key, "%s", fact->value);
	plan->owner.once = NULL;
	/* If this fails, the record still counts, and the session refuses to go on. */
	if (!plan->unsaved) {
		saver_add(&plan->session->saver, record);
		progress_set(plan->done);
	}
	if (plan->records)
		records_append(plan->records, record);
}

int plan_step(struct plan *plan, const struct sm_config *cfg, struct record *record,
	      struct sm_error *err)
{
	int ret = plan_run(plan, cfg, record, err);

	if (ret)
		return ret;
	plan_keep(plan, record);
	if (record->res.status != SM_STATUS_ABORTED)
		return EXIT_OK;
	if (!plan->records)
		record_free(record);
	return EXIT_FAILED;
}

bool plan_owns(const struct plan *plan, const struct record *record)
{
	const struct plan_value *fact;

	for (fact = plan->owner.facts; fact && fact->value; fact++)
		if (!plan_is(record, fact->key, fact->value))
			return false;
	return plan_is(record, PLAN_ID, plan->owner.id) && plan_is(record, PLAN_KIND, plan->kind) &&
	       plan_is(record, PLAN_COMMAND, plan->owner.command);
}

void plan_shuffle(size_t *items, size_t count, u64 *random)
{
	size_t i;

	for (i = 0; i < count; i++) {
		size_t other = sm_random(random) % (i + 1);

		items[i] = items[other];
		items[other] = i;
	}
}

const struct record **plan_pointers(const struct records *records, size_t first, size_t *count)
{
	const struct record **pointers;
	size_t i;

	*count = records->count - sm_min(first, records->count);
	pointers = xcalloc(*count, sizeof(*pointers));
	for (i = 0; i < *count; i++)
		pointers[i] = &records->items[first + i];
	return pointers;
}

const struct record **plan_select(const struct record *const *records, size_t count,
				  enum plan_key key, const char *value, size_t *selected)
{
	const struct record **chosen = xcalloc(count, sizeof(*chosen));
	size_t i;

	for (*selected = 0, i = 0; i < count; i++)
		if (plan_is(records[i], key, value))
			chosen[(*selected)++] = records[i];
	return chosen;
}

void plan_print_records(const struct records *records, FILE *out)
{
	size_t i;

	for (i = 0; i < records->count; i++) {
		struct sm_text text = { 0 };

		record_write(&records->items[i], &text);
		print_text(&text, out);
	}
}
