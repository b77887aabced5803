// SPDX-License-Identifier: GPL-2.0-only
/* Builds the sides, finds what differs between them, and checks that their locks are right. */
#include "userctl/pg/job.h"

const struct pg_operation *job_owner_of(const struct change *change)
{
	const struct pg_operation *op;
	const char *file = basename(change->file);

	if (!strncmp(change->file, "src/", strlen("src/")))
		return NULL;
	for_each_op(op, ~0U)
		if (!strncmp(file, op->id, strlen(op->id)) && file[strlen(op->id)] == '.')
			return op;
	return NULL;
}

/* Spinlocks and atomics are inlined, so a change to one of them is a change to the operation. */
static void sort_changes(struct pg_job *job, struct entrant *entrant)
{
	const struct difference *difference = &entrant->difference;
	const struct change *change;

	entrant->functions = xcalloc(difference->functions, sizeof(*entrant->functions));
	for (change = difference->changes; change < difference->changes + difference->functions;
	     change++) {
		const struct pg_operation *op = job_owner_of(change);

		if (op) {
			job->changed |= OP_BIT(op);
			continue;
		}
		entrant->functions[entrant->nr_functions++] = (struct server_function){
			.name = change->name,
			.file = *change->file ? basename(change->file) : NULL,
		};
		entrant->lost_functions |= change->kind == CHANGE_REMOVED;
	}
}

static int compile_operations(struct pg_job *job, size_t side)
{
	struct server *server = job->entrants[side].server;
	const struct pg_operation *op;
	int ret = server_compile(server);

	if (ret)
		return ret;
	for_each_op(op, BUILT_IN_OPS | job->asked) {
		if (!server_left_out(server, op))
			continue;
		job->left_out |= OP_BIT(op);
		if (OP_BIT(op) == DRIVER_OP || (job->asked && !(job->asked & ~job->left_out)))
			return bad_input("%s does not compile against %s:\n%s",
					 OP_BIT(op) == DRIVER_OP ? job->sides[side].driver :
								   op->name,
					 job->sides[side].label, server_left_out(server, op));
	}
	return EXIT_OK;
}

static int compare_with_first(struct pg_job *job, size_t side)
{
	struct entrant *entrant = &job->entrants[side];
	int ret = difference_find(job->sides, &job->sides[side], ARGV(SERVER_OPS_DIR),
				  &entrant->difference);

	if (ret)
		return ret;
	sort_changes(job, entrant);
	if (job->no_check)
		return EXIT_OK;
	return ordering_find(job->sides, &job->sides[side], entrant->difference.lock_code,
			     &entrant->ordering);
}

static int check_side(struct pg_job *job, size_t side)
{
	const struct entrant *entrant = &job->entrants[side];
	const char **names = xcalloc(entrant->nr_functions, sizeof(*names));
	struct check_request request = job->check;
	int ret;

	for (request.changed = names; request.changed_count < entrant->nr_functions;
	     request.changed_count++)
		names[request.changed_count] = entrant->functions[request.changed_count].name;
	ret = check_run(&job->sides[side], &request, &job->checks[side]);
	free(names);
	return ret;
}

static bool lock_code_differs(const struct entrant *entrant)
{
	return entrant->difference.lock_code || entrant->ordering.lock_code;
}

/* The first side is checked when another fails, to tell whether the patch brought the bug. */
static int check_sides(struct pg_job *job)
{
	bool any_differs = false, any_failed = false;
	int ret = EXIT_OK;
	size_t i;

	for (i = 1; i < job->nr_sides; i++)
		any_differs |= lock_code_differs(&job->entrants[i]);
	for (i = 1; i < job->nr_sides && !ret; i++) {
		if (any_differs ? lock_code_differs(&job->entrants[i]) : job->check_only)
			ret = check_side(job, i);
		any_failed |= check_failed(&job->checks[i]);
	}
	if (!ret && (any_failed || (job->check_only && !any_differs)))
		ret = check_side(job, 0);
	return ret;
}

/* A directory or a branch may have moved on, and a compiler is never taken from a file. */
static void say_if_moved_on(const struct records *saved, const struct side *side, size_t variant)
{
	const struct record *record;

	for (record = saved->items; record < saved->items + saved->count; record++) {
		char *source;

		if (plan_number(record, PLAN_VARIANT) != variant)
			continue;
		source = xasprintf("%s", plan_fact(record, PLAN_SOURCE));
		make_printable(source);
		if (strncmp(source, side->source, strlen(side->source)) != 0)
			note("%s is not as it was saved: %s; now: %s", side->label, source,
			     side->source);
		free(source);
		return;
	}
}

/* Every side is read before any is built: a patch that does not apply is known at once. */
int job_examine(struct pg_job *job, const struct workspace *workspace)
{
	int ret = sides_read(workspace, job->sides, job->nr_sides);
	size_t i;

	for (i = 0; i < job->nr_sides && !ret; i++) {
		ret = server_new(&job->sides[i], &job->entrants[i].server);
		if (!ret && !server_is_native(job->entrants[i].server) && !job->build_only)
			ret = bad_input(
				"%s is compiled for %s, and cannot run here; allowed with that compiler: --build-only",
				job->sides[i].label, job->sides[i].target);
		if (!ret && job->opts->replayed)
			say_if_moved_on(job->opts->replayed, &job->sides[i], i);
	}
	ret = ret ?: sides_build(job->sides, job->nr_sides, SIDE_SERVER);
	for (i = 0; i < job->nr_sides && !ret; i++)
		ret = compile_operations(job, i);
	for (i = 1; i < job->nr_sides && !ret; i++)
		ret = compare_with_first(job, i);
	return ret || job->no_check || job->build_only ? ret : check_sides(job);
}

void job_free(struct pg_job *job)
{
	size_t i;

	for (i = 0; i < job->nr_sides; i++) {
		struct entrant *entrant = &job->entrants[i];

		server_free(entrant->server);
		difference_free(&entrant->difference);
		ordering_free(&entrant->ordering);
		free(entrant->functions);
		if (entrant->failure)
			record_free(entrant->failure);
		free(entrant->failure);
		check_free(&job->checks[i]);
		side_free(&job->sides[i]);
	}
}
