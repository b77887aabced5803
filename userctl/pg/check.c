// SPDX-License-Identifier: GPL-2.0-only
/* Runs the interleaving check in a side's folder, and reads the lines that pg/check/report.c writes. */
#include "userctl/base/memory.h"
#include "userctl/base/message.h"
#include "userctl/output/json.h"
#include "userctl/pg/check.h"
#include "userctl/pg/settings.h"

#define SCHEDULE_LINES 23

static const char *const status_names[] = {
	[CHECK_NOT_RUN] = "unchecked",	  [CHECK_OK] = "ok",
	[CHECK_IMPOSSIBLE] = "unchecked", [CHECK_STUCK] = "stuck",
	[CHECK_VIOLATION] = "violation",
};

const char *check_status_name(enum check_status status)
{
	return status_names[status];
}

static const char *next_field(char **line)
{
	return *line ? strsep(line, "\t") : "";
}

static u64 next_number(char **line)
{
	return strtoull(next_field(line), NULL, 10);
}

static void read_step(struct check *check, char *line)
{
	struct check_step *step;

	check->steps = room_for_one(check->steps, check->step_count, sizeof(*step));
	step = &check->steps[check->step_count++];
	step->backend = next_number(&line);
	step->function = next_field(&line);
	step->file = next_field(&line);
	step->line = next_number(&line);
	step->action = next_field(&line);
	step->state = next_field(&line);
	step->changes = next_number(&line);
}

static void read_line(struct check *check, char *line)
{
	const char *key = next_field(&line);

	for (enum check_status status = CHECK_OK; status <= CHECK_VIOLATION; status++) {
		if (strcmp(key, status_names[status]) != 0)
			continue;
		check->status = status;
		check->schedules = next_number(&line);
		check->seed = next_number(&line);
		check->problem = next_field(&line);
	}
	if (!strcmp(key, "step")) {
		read_step(check, line);
	} else if (!strcmp(key, "unreached")) {
		check->unreached = room_for_one(check->unreached, check->unreached_count,
						sizeof(*check->unreached));
		check->unreached[check->unreached_count++] = next_field(&line);
	} else if (!strcmp(key, "without-assertions")) {
		check->without_assertions = true;
	}
}

/* A line for each: a patch's new code may run only if a setting says so. */
static int list_settings(const struct side *side, struct sm_text *lines)
{
	struct settings settings = {};
	int ret = settings_parse(&settings, side->settings);

	for (size_t i = 0; i < settings.count; i++)
		sm_text_printf(lines, "%s\n", settings.items[i]);
	settings_free(&settings);
	return ret;
}

int check_run(const struct side *side, const struct check_request *request, struct check *check)
{
	const char **argv = xcalloc(request->changed_count + 5, sizeof(*argv));
	struct sm_word seed = sm_decimal(request->seed, 0);
	struct sm_word schedules = sm_decimal(request->schedules, 0);
	struct side_step step = {
		.argv = argv,
		.doing = "check",
		.seconds = 6,
		.fault = "could not be checked",
		.out = &check->report,
	};
	struct sm_text settings = {};
	int ret = list_settings(side, &settings);

	argv[0] = "spinmod/pg/check/run";
	argv[1] = seed.s;
	argv[2] = schedules.s;
	argv[3] = sm_text_str(&settings);
	for (size_t i = 0; i < request->changed_count; i++)
		argv[4 + i] = request->changed[i];
	check->side = side;
	ret = ret ?: side_run(side, &step);
	sm_text_free(&settings);
	free(argv);
	if (ret)
		return ret;

	for (char *rest = check->report.data; rest;)
		read_line(check, strsep(&rest, "\n"));
	if (check->status == CHECK_NOT_RUN)
		return failed("the check of %s gave no result", side->label);
	return EXIT_OK;
}

void check_free(struct check *check)
{
	free(check->unreached);
	free(check->steps);
	sm_text_free(&check->report);
}

static int place_width(const struct check_step *step)
{
	return snprintf(NULL, 0, "%s %s:%u", step->function, step->file, step->line);
}

static void describe_step(const struct check_step *step, int width, struct sm_text *out)
{
	char *lead = xasprintf("  %u %s %s:%u%*s ", step->backend, step->function, step->file,
			       step->line, width - place_width(step), "");
	char *indent = xasprintf("%*s", (int)strlen(lead) + 3, "");
	char *what =
		step->changes ? xasprintf("-> %s", step->state) : xasprintf("%s", step->action);

	sm_text_wrap(out, lead, indent, what);
	free(what);
	free(indent);
	free(lead);
}

static size_t count_lines(const char *text)
{
	size_t lines = 0;

	for (; *text; text++)
		lines += *text == '\n';
	return lines;
}

static void describe_steps(const struct check *check, bool details, struct sm_text *out)
{
	struct sm_text lines = {};
	size_t first = 0;
	int width = 0;

	for (size_t i = 0; i < check->step_count; i++)
		width = sm_max(width, place_width(&check->steps[i]));
	for (;; first++) {
		for (size_t i = first; i < check->step_count; i++)
			describe_step(&check->steps[i], width, &lines);
		if (details || count_lines(sm_text_str(&lines)) <= SCHEDULE_LINES)
			break;
		sm_text_truncate(&lines, 0);
	}
	sm_text_puts(
		out,
		"Each line gives a backend, its place, and what it did there; \"->\" gives the lock's new state.\n");
	if (first)
		sm_text_printf(out, "  (--details shows the %zu earlier steps)\n", first);
	sm_text_puts(out, sm_text_str(&lines));
	sm_text_printf(out, "To repeat this schedule, add --check-only --check-seed %u.\n",
		       check->seed);
	sm_text_free(&lines);
}

static void describe_pass(const struct check *check, struct sm_text *out)
{
	sm_text_printf(
		out,
		"The locks of %s passed %llu schedule%s of two to four backends. That is a search, not a proof.",
		check->side->label, (unsigned long long)check->schedules,
		check->schedules == 1 ? "" : "s");
	if (check->without_assertions)
		sm_text_puts(out,
			     " Assertions were off; --configure=--enable-cassert turns them on.");
	for (size_t i = 0; i < check->unreached_count; i++)
		sm_text_printf(out, "%s%s", i ? ", " : " No schedule reached the changes to ",
			       check->unreached[i]);
	sm_text_puts(out, check->unreached_count ? ".\n" : "\n");
}

void check_describe(const struct check *check, bool details, struct sm_text *out)
{
	if (check->status == CHECK_OK)
		describe_pass(check, out);
	else if (check->status == CHECK_IMPOSSIBLE)
		sm_text_printf(out, "The locks of %s could not be checked: %s.\n",
			       check->side->label, check->problem);
	else if (check_failed(check))
		sm_text_printf(out, "%s is wrong: %s.\n", check->side->label, check->problem);
	if (check->step_count)
		describe_steps(check, details, out);
}

static json_t *failure_json(const struct check *check)
{
	json_t *failure = json_object(), *steps = json_array();

	for (size_t i = 0; i < check->step_count; i++) {
		const struct check_step *step = &check->steps[i];
		json_t *object = json_object();

		json_put(object, "backend", json_integer(step->backend));
		json_put(object, "function", json_text(step->function));
		json_put(object, "file", json_text(step->file));
		json_put(object, "line", json_integer(step->line));
		json_put(object, "action", json_text(step->action));
		json_put(object, "state", json_text(step->state));
		json_push(steps, object);
	}
	json_put(failure, "side", json_text(check->side->label));
	json_put(failure, "status", json_text(check_status_name(check->status)));
	json_put(failure, "problem", json_text(check->problem));
	json_put(failure, "seed", json_integer(check->seed));
	json_put(failure, "steps", steps);
	return failure;
}

static json_t *side_json(const struct check *check)
{
	json_t *side = json_object(), *unreached = json_array();

	for (size_t i = 0; i < check->unreached_count; i++)
		json_push(unreached, json_text(check->unreached[i]));
	json_put(side, "side", json_text(check->side->label));
	json_put(side, "status", json_text(check_status_name(check->status)));
	json_put(side, "schedules", json_integer((json_int_t)check->schedules));
	json_put(side, "assertions", json_boolean(!check->without_assertions));
	json_put(side, "unreached", unreached);
	if (check->status == CHECK_IMPOSSIBLE)
		json_put(side, "reason", json_text(check->problem));
	return side;
}

json_t *check_json(const struct check *checks, size_t count)
{
	json_t *object = json_object(), *failures = json_array(), *sides = json_array();
	enum check_status worst = CHECK_NOT_RUN;
	u64 schedules = 0;

	for (const struct check *check = checks; check < checks + count; check++) {
		if (check->status == CHECK_NOT_RUN)
			continue;
		if (worst == CHECK_NOT_RUN || check->schedules < schedules)
			schedules = check->schedules;
		if (check->status > worst)
			worst = check->status;
		if (check_failed(check))
			json_push(failures, failure_json(check));
		json_push(sides, side_json(check));
	}
	json_put(object, "status", json_text(check_status_name(worst)));
	json_put(object, "schedules", json_integer((json_int_t)schedules));
	json_put(object, "failures", failures);
	json_put(object, "sides", sides);
	return object;
}
