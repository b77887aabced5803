// SPDX-License-Identifier: GPL-2.0-only
/* Puts into words what differs between the sides, and whether they are right. */
#include "userctl/base/index.h"
#include "userctl/pg/findings.h"

/* Without --details, a list of names stops after about so many characters. */
#define SHORT_LIST 110

/* Names that are joined as in "a, b and 7 more".  Each counts once, as many files copy an inline. */
struct list {
	struct sm_text text;
	struct index seen;
	const char *last;
	size_t count;
	size_t shown;
	bool whole;
};

static void list_add(struct list *list, const char *name)
{
	if (index_number(&list->seen, "%s", name) < list->count)
		return;
	list->count++;
	if (!list->whole && list->text.len > SHORT_LIST)
		return;
	if (list->last)
		sm_text_printf(&list->text, "%s%s", list->text.len ? ", " : "", list->last);
	list->last = name;
	list->shown++;
}

static void list_free(struct list *list)
{
	sm_text_free(&list->text);
	index_free(&list->seen);
}

/* Append @list, and free it. */
static void list_put(struct list *list, struct sm_text *out)
{
	const char *names = sm_text_str(&list->text);

	if (list->shown < list->count)
		sm_text_printf(out, "%s, %s and %zu more, which --details names", names, list->last,
			       list->count - list->shown);
	else if (list->count)
		sm_text_printf(out, "%s%s%s", names, *names ? " and " : "", list->last);
	list_free(list);
}

static void put_operations(u32 ops, struct sm_text *out)
{
	struct list list = { .whole = true };
	const struct pg_operation *op;

	for_each_op(op, ops)
		list_add(&list, op->name);
	list_put(&list, out);
}

void pg_findings_say_failure(const char *side, const struct record *record, struct sm_text *out)
{
	const struct sm_result *res = &record->res;
	u64 backends = record_number(record, SM_CONFIG, "threads");
	const char *does = res->status == SM_STATUS_STUCK     ? "hangs" :
			   res->status == SM_STATUS_VIOLATION ? "is wrong" :
								"fails";

	sm_text_printf(out, "%s %s in %s with %llu backend%s: %s.\n", side, does,
		       sm_fact(res, SM_CONFIG, "impl"), backends, plural_s(backends),
		       sm_fact(res, SM_RUN, "reason"));
}

static void say_wrong(const struct pg_job *job, struct sm_text *out)
{
	size_t i, wrong = 0;

	for (i = 1; i < job->nr_sides; i++) {
		if (check_failed(&job->checks[i]))
			check_describe(&job->checks[i], job->details, out);
		if (job->entrants[i].failure)
			pg_findings_say_failure(job->sides[i].label, job->entrants[i].failure, out);
		wrong += side_is_wrong(job, i);
	}
	if (job->entrants->failure)
		pg_findings_say_failure(job->sides->label, job->entrants->failure, out);
	if (check_failed(job->checks) && (job->details || !wrong))
		check_describe(job->checks, job->details, out);
	if (wrong && check_failed(job->checks))
		sm_text_printf(out, "%s fails the check too, so the bug may be older: %s\n",
			       job->sides->label, job->checks->problem);
	else if (wrong && job->checks->status == CHECK_OK)
		sm_text_printf(out, "%s passes the same check.\n", job->sides->label);
	if (out->len && !job->check_only && !job->build_only)
		sm_text_puts(out, "A side that is wrong gets no speed verdict.\n");
}

/* Of a side whose machine code is the first side's, on this architecture. */
static void say_same(const struct pg_job *job, size_t i, struct sm_text *out)
{
	const struct side *side = &job->sides[i];
	struct list files = { .whole = job->details };
	struct sm_text archs = { 0 };
	char *names, *rest, *name;

	if (ordering_name_archs(&job->entrants[i].ordering, ARCH_CHANGED, &archs)) {
		sm_text_printf(
			out,
			"%s changes only the code for %s. Run it there to measure it: for %s, the machine code is that of %s.\n",
			side->label, archs.data, side->target, job->sides->label);
		sm_text_free(&archs);
		return;
	}
	sm_text_printf(out, "For %s, %s gives a server with the same machine code as %s",
		       side->target, side->label, job->sides->label);
	rest = names = xasprintf("%s", sm_text_str(&side->changed));
	while ((name = strsep(&rest, "\n")) && *name)
		list_add(&files, name);
	sm_text_puts(out, files.count ? ", though it changes " : "");
	list_put(&files, out);
	sm_text_puts(out, ".\n");
	free(names);
}

static void say_functions(const struct pg_job *job, size_t i, struct sm_text *out)
{
	const struct entrant *entrant = &job->entrants[i];
	struct list list = { .whole = job->details }, all = list;
	const char *label = job->sides[i].label;
	size_t count, f;

	for (f = 0; f < entrant->nr_functions; f++) {
		list_add(&all, entrant->functions[f].name);
		if (!entrant->functions[f].ran)
			list_add(&list, entrant->functions[f].name);
	}
	if (!list.count) {
		sm_text_printf(out, "The operations ran all that %s changes: ", label);
		list_put(&all, out);
		sm_text_puts(out, ".\n");
		return;
	}
	count = all.count;
	list_free(&all);
	sm_text_printf(out, "%s changes %zu function%s", label, count, plural_s(count));
	if (job->watched && list.count < count)
		sm_text_printf(out, ", and no operation ran %zu of them", list.count);
	else if (job->watched)
		sm_text_puts(out, ", which no operation ran");
	sm_text_puts(out, ": ");
	list_put(&list, out);
	sm_text_puts(
		out,
		job->watched ?
			". To measure one, call it from spinmod_operation() in a --driver file.\n" :
			".\n");
}

static void say_data(const struct pg_job *job, size_t i, struct sm_text *out)
{
	const struct difference *difference = &job->entrants[i].difference;
	struct list list = { .whole = job->details };
	size_t at;

	for (at = difference->functions; at < difference->count; at++)
		if (!job_owner_of(&difference->changes[at]))
			list_add(&list, difference->changes[at].name);
	if (!list.count)
		return;
	sm_text_printf(out, "%s changes the server's data: ", job->sides[i].label);
	list_put(&list, out);
	sm_text_puts(out, ".\n");
}

static void say_side(const struct pg_job *job, size_t i, struct sm_text *out)
{
	const struct entrant *entrant = &job->entrants[i];
	const struct difference *difference = &entrant->difference;

	if (side_is_wrong(job, i) && !job->details && !entrant->ordering.weaker)
		return;
	if (i && !difference->count)
		say_same(job, i, out);
	if (entrant->ordering.weaker)
		ordering_describe(&entrant->ordering, job->details, out);
	if (job->checks[i].status != CHECK_NOT_RUN && !check_failed(&job->checks[i]))
		check_describe(&job->checks[i], job->details, out);
	if (i && !job->no_check && !entrant->ordering.weaker)
		ordering_describe(&entrant->ordering, job->details, out);
	if (entrant->nr_functions && !job->check_only)
		say_functions(job, i, out);
	if (difference->count > difference->functions && (job->details || !entrant->nr_functions))
		say_data(job, i, out);
}

static void say_left_out(const struct pg_job *job, const struct pg_operation *op,
			 struct sm_text *out)
{
	const char *why = NULL;
	size_t i;

	for (i = 0; !why; i++)
		why = server_left_out(job->entrants[i].server, op);
	sm_text_printf(out, "%s is left out, since it does not compile against %s: %.*s\n",
		       op->name, job->sides[i - 1].label, (int)strcspn(why, "\n"), why);
}

static void say_operations(const struct pg_job *job, struct sm_text *out)
{
	u32 passed_over = job->changed & ~job->measured & ~job->left_out & BUILT_IN_OPS;
	const struct pg_operation *op;

	if (passed_over && !job->check_only && (job->build_only || job->measured)) {
		sm_text_puts(out, job->build_only ?
					  "These operations run changed code: " :
					  "These run changed code too, and were not measured: ");
		put_operations(passed_over, out);
		sm_text_puts(out, ".\n");
	}
	for_each_op(op, job->left_out & (job->asked ?: BUILT_IN_OPS))
		say_left_out(job, op, out);
}

struct pg_findings pg_findings_make(const struct pg_job *job)
{
	struct sm_text alarm = { 0 }, note = { 0 };
	bool timed = job->measured || job->runs_pgbench;
	size_t i;

	say_wrong(job, &alarm);
	if (!alarm.len && !timed && !job->build_only && !job->check_only)
		sm_text_puts(&note,
			     "Nothing was measured, since no operation runs changed code.\n");
	if (job->build_only)
		say_operations(job, &note);
	for (i = 1; i < job->nr_sides; i++)
		say_side(job, i, &note);
	if (job->check_only && !alarm.len)
		say_side(job, 0, &note);
	if (!job->build_only)
		say_operations(job, &note);
	return (struct pg_findings){ finish_text(&alarm), finish_text(&note),
				     pg_findings_json(job) };
}

void pg_findings_free(struct pg_findings *findings)
{
	free(findings->alarm);
	free(findings->note);
	json_decref(findings->data);
}

char *pg_findings_source(const struct pg_job *job, size_t i)
{
	const struct side *side = &job->sides[i];
	const struct sm_config *given = &job->entrants[i].given;
	struct sm_text text = { 0 };

	sm_text_puts(&text, side->source);
	if (side->settings && *side->settings)
		sm_text_printf(&text, "; with %s", side->settings);
	if (side->driver)
		sm_text_printf(&text, "; driver %s", server_driver_source(job->entrants[i].server));
	if (given->given) {
		sm_text_puts(&text, "; ");
		sm_config_format(given, given->given, &text);
	}
	return finish_text(&text);
}
