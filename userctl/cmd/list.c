// SPDX-License-Identifier: GPL-2.0-only
/* spinctl list: the locks, delays and workloads, and whether they can run here. */
#include "core/config/workload.h"
#include "core/config/impl.h"
#include "userctl/cli/command.h"
#include "userctl/run/backend.h"
#include "userctl/output/json.h"
#include "userctl/output/table.h"

struct listing {
	enum format format;
	const char *kind;
	json_t *json;
	json_t *array;
	struct table table;
};

static void begin(struct listing *listing, const char *kind, const char *key, const char *title)
{
	listing->kind = kind;
	if (listing->format == FORMAT_JSON) {
		listing->array = json_array();
		json_put(listing->json, key, listing->array);
	} else if (listing->format == FORMAT_TABLE) {
		printf("%s%s:\n", strcmp(kind, "lock") != 0 ? "\n" : "", title);
	}
}

static void add(struct listing *listing, const char *name, const char *description, const char *why)
{
	if (listing->format == FORMAT_JSON) {
		json_push(listing->array, json_pack("{ss ss sb ss?}", "name", name, "description",
						    description, "available", !why, "reason", why));
	} else if (listing->format == FORMAT_TABLE) {
		printf("  %-17s %s%s\n", name, why ? "unavailable: " : "", why ? why : description);
	} else {
		table_cell(&listing->table, "%s", listing->kind);
		table_cell(&listing->table, "%s", name);
		table_cell(&listing->table, "%s", why ? "no" : "yes");
		table_cell(&listing->table, "%s", why ? why : description);
	}
}

/* The module's own word on a lock, which only it can give for the locks that only it has. */
static const char *module_objects(const char *impls, const char *name, char *why, size_t size)
{
	static const char mark[] = "unavailable: ";
	const char *line;

	for (line = impls; *line; line += strcspn(line, "\n") + 1) {
		size_t len = strcspn(line, " ");

		if (len != strlen(name) || strncmp(line, name, len) != 0)
			continue;
		line += len + strspn(line + len, " ");
		if (strncmp(line, mark, strlen(mark)) != 0)
			return NULL;
		line += strlen(mark);
		snprintf(why, size, "%.*s", (int)strcspn(line, "\n"), line);
		return why;
	}
	return "the loaded module was built without it";
}

static int list_locks(struct listing *listing, enum backend_choice choice)
{
	bool kernel = choice == BACKEND_KERNEL || (choice == BACKEND_AUTO && module_loaded());
	struct sm_text impls = { 0 };
	const struct sm_impl *impl;
	struct sm_error err;
	u32 i;

	if (kernel && module_read("impls", &impls, &err))
		return failed("%s", err.text);
	begin(listing, "lock", "locks", "Locks, for --impl or as a variant of spinctl compare");
	sm_for_each_impl(impl, i) {
		bool native = !kernel || (choice == BACKEND_AUTO && impl->home == SM_NATIVE_ONLY);

		add(listing, impl->name, impl->description,
		    native ? sm_impl_unavailable(impl, SM_BACKEND_NATIVE) :
			     module_objects(sm_text_str(&impls), impl->name, err.text,
					    sizeof(err.text)));
	}
	sm_text_free(&impls);
	return EXIT_OK;
}

static int list_main(struct options *opts)
{
	static const char *const heading[] = { "kind", "name", "available", "description" };
	struct listing listing = { .format = opts->format };
	size_t i;

	if (opts->format == FORMAT_RECORD)
		return bad_input(
			"format=record: list has no records; allowed: table, markdown, json, csv");
	if (opts->format == FORMAT_JSON)
		listing.json = json_object();
	for (i = 0;
	     opts->format != FORMAT_JSON && opts->format != FORMAT_TABLE && i < ARRAY_SIZE(heading);
	     i++)
		table_cell(&listing.table, "%s", heading[i]);
	table_end_row(&listing.table);

	if (list_locks(&listing, opts->backend))
		return EXIT_FAILED;
	begin(&listing, "delay", "delays", "What a waiter does between two attempts, for --delay");
	for (i = 0; i < SM_NR_DELAYS; i++)
		add(&listing, sm_delays[i].name, sm_delays[i].description, sm_delays[i].missing());
	begin(&listing, "workload", "workloads", "What the threads do, for --workload");
	for (i = 0; sm_workloads[i]; i++)
		add(&listing, sm_workload_names[i], sm_workloads[i]->description,
		    topology_get()->count < sm_workloads[i]->min_cpus ? "needs two CPUs" : NULL);

	if (listing.json)
		json_print(listing.json);
	table_print(&listing.table, opts->format, 0, stdout);
	return EXIT_OK;
}

COMMAND(list, .order = 40, .summary = "list the locks, delays and workloads that can run here",
	.description =
		"Lists the locks, the instructions that a waiter can pause with, and the workloads, with the reason for any that cannot run here.",
	.examples = EXAMPLES("spinctl list", "spinctl list --backend native --format json"),
	.takes = TAKES_BACKEND | TAKES_FORMAT, .main = list_main);
