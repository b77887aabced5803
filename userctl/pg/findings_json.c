// SPDX-License-Identifier: GPL-2.0-only
/* What differs between the sides, and whether they are right, as JSON. */
#include "userctl/pg/findings.h"

static json_t *json_operations(u32 ops)
{
	const struct pg_operation *op;
	json_t *array = json_array();

	for_each_op(op, ops)
		json_push(array, json_text(op->name));
	return array;
}

/* Those that are known to run no changed code. */
static u32 unchanged(const struct pg_job *job)
{
	u32 known = BUILT_IN_OPS & ~job->left_out;
	size_t i;

	for (i = 1; i < job->nr_sides; i++)
		if (job->entrants[i].nr_functions)
			known &= side_is_wrong(job, i) ? 0 : job->watched;
	return known & ~job->changed;
}

static void add_functions(const struct pg_job *job, size_t side, json_t *array)
{
	const struct entrant *entrant = &job->entrants[side];
	const struct server_function *function;

	for (function = entrant->functions; function < entrant->functions + entrant->nr_functions;
	     function++) {
		json_t *object = json_object();

		json_put(object, "name", json_text(function->name));
		json_put(object, "file", function->file ? json_text(function->file) : json_null());
		json_put(object, "side", json_text(job->sides[side].label));
		/* What pgbench runs is not watched. */
		json_put(object, "ran",
			 !function->ran && job->runs_pgbench ? json_null() :
							       json_boolean(function->ran));
		json_push(array, object);
	}
}

static bool is_the_servers(const char *file)
{
	static const char *const parts[] = { "src/backend/", "src/include/",   "src/common/",
					     "src/port/",    "src/timezone/",  "src/template/",
					     "src/Makefile", "src/makefiles/", "configure" };
	size_t i;

	for (i = 0; i < ARRAY_SIZE(parts); i++)
		if (!strncmp(file, parts[i], strlen(parts[i])))
			return true;
	return false;
}

static void put_files(const struct pg_job *job, json_t *object)
{
	json_t *compiled = json_array(), *outside = json_array(), *seen = json_object();
	size_t i;

	for (i = 1; i < job->nr_sides; i++) {
		char *names = xasprintf("%s", sm_text_str(&job->sides[i].changed));
		char *rest = names, *name;

		while ((name = strsep(&rest, "\n")) && *name) {
			if (!json_object_get(seen, name))
				json_push(is_the_servers(name) ? compiled : outside,
					  json_text(name));
			json_object_set_new_nocheck(seen, name, json_true());
		}
		free(names);
	}
	json_put(object, "compiled_files", compiled);
	json_put(object, "outside_files", outside);
	json_decref(seen);
}

static const char *status_of(const struct pg_job *job, size_t i)
{
	if (job->entrants[i].failure)
		return sm_status_names[job->entrants[i].failure->res.status];
	return check_failed(&job->checks[i]) ? check_status_name(job->checks[i].status) : "ok";
}

static json_t *json_side(const struct pg_job *job, size_t i)
{
	const struct side *side = &job->sides[i];
	char *source = pg_findings_source(job, i);
	json_t *object = json_object();

	json_put(object, "name", json_text(side->label));
	json_put(object, "status", json_text(status_of(job, i)));
	json_put(object, "source", json_text(source));
	json_put(object, "src", json_text(side->src_hash));
	json_put(object, "cc", json_text(side->cc ?: "gcc"));
	json_put(object, "cflags", json_text(side->cflags ?: ""));
	json_put(object, "configure", json_text(side->configure ?: ""));
	free(source);
	return object;
}

json_t *pg_findings_json(const struct pg_job *job)
{
	json_t *object = json_object(), *functions = json_array(), *sides = json_array();
	json_t *check = job->no_check ? json_null() : check_json(job->checks, job->nr_sides);
	size_t i;

	for (i = 0; i < job->nr_sides; i++) {
		if (side_is_wrong(job, i))
			json_put(object, "status", json_text(status_of(job, i)));
		json_push(sides, json_side(job, i));
		add_functions(job, i, functions);
		if (i && !job->no_check)
			ordering_json(&job->entrants[i].ordering, check);
	}
	json_put(object, "changed", json_operations(job->changed));
	json_put(object, "unchanged", json_operations(unchanged(job)));
	json_put(object, "left_out", json_operations(job->left_out));
	put_files(job, object);
	json_put(object, "sides", sides);
	json_put(object, "functions", functions);
	json_put(object, "check", check);
	return object;
}
