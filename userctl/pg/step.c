// SPDX-License-Identifier: GPL-2.0-only
/* Runs a step on a side, by way of pg/build/step, and passes on what it has to say. */
#include <signal.h>
#include <unistd.h>

#include "userctl/base/memory.h"
#include "userctl/base/message.h"
#include "userctl/base/progress.h"
#include "userctl/base/words.h"
#include "userctl/pg/side.h"

#define MAX_SHOWN_LINES 30

/* Why a step failed, if it said so.  The machine's fault explains the side's, and so replaces it. */
struct cause {
	char *message;
	int exit_code;
};

/* The rest of @line if it starts with @word, as printable text, or NULL. */
static char *after(char *line, const char *word)
{
	if (strncmp(line, word, strlen(word)) != 0)
		return NULL;
	line[strcspn(line, "\n")] = '\0';
	make_printable(line);
	return line + strlen(word);
}

static void take_line(char *line, const struct side_step *step, struct cause *cause)
{
	char *rest;

	if ((rest = after(line, "@progress "))) {
		double done = strtod(rest, &rest), total = strtod(rest, NULL);

		if (step->doing && done < total)
			progress_set(done / total);
	} else if ((rest = after(line, "@note "))) {
		note("%s", rest);
	} else if ((rest = after(line, "@refuse "))) {
		if (!cause->message)
			*cause = (struct cause){ xasprintf("%s", rest), EXIT_BAD_INPUT };
	} else if ((rest = after(line, "@fail "))) {
		free(cause->message);
		*cause = (struct cause){ xasprintf("%s", rest), EXIT_FAILED };
	} else if (step->out) {
		sm_text_puts(step->out, line);
	}
}

int side_start(const struct side *side, const struct side_step *step, struct child *child)
{
	char *here = get_current_dir_name();
	char *env[] = {
		xasprintf("CALLER_DIR=%s", here ?: "/"),
		xasprintf("SIDE_LABEL=%s", side->label),
		xasprintf("SIDE_CC=%s", side->cc),
		xasprintf("SIDE_CFLAGS=%s", side->cflags),
		xasprintf("SIDE_CONFIGURE=%s", side->configure),
		NULL,
	};
	char *script = xasprintf("%s/spinmod/pg/build/step", side->workspace->dir);
	struct program program = { .env = (const char *const *)env, .dir = side->dir };
	size_t count = 0, i;
	const char **argv;
	int error;

	while (step->argv[count])
		count++;
	argv = xcalloc(count + 2, sizeof(*argv));
	argv[0] = script;
	memcpy(argv + 1, step->argv, count * sizeof(*argv));
	program.argv = argv;
	error = child_start(child, &program, NULL);
	if (error)
		failed("cannot run %s: %s", script, strerror(-error));
	for (i = 0; env[i]; i++)
		free(env[i]);
	free(argv);
	free(script);
	free(here);
	return error ? EXIT_FAILED : EXIT_OK;
}

/* Add the step's standard error to @errors, if that is not NULL, and perhaps @show its start. */
static void pass_on_errors(const struct side *side, struct sm_text *errors, bool show)
{
	char *path = xasprintf("%s/errors", side->dir), *line = NULL;
	FILE *file = fopen(path, "re");
	size_t size = 0;
	int count = 0;

	while (file && getline(&line, &size, file) >= 0) {
		if (errors)
			sm_text_puts(errors, line);
		if (!show || count++ > MAX_SHOWN_LINES)
			continue;
		line[strcspn(line, "\n")] = '\0';
		make_printable(line);
		fprintf(stderr, "  %s\n", count > MAX_SHOWN_LINES ? "..." : line);
	}
	if (file)
		fclose(file);
	free(line);
	free(path);
}

int side_finish(const struct side *side, const struct side_step *step, struct child *child)
{
	struct cause cause = { NULL, EXIT_BAD_INPUT };
	char *line = NULL;
	size_t size = 0;
	bool show = false;
	int status;

	if (step->doing)
		progress_start(step->doing, step->seconds > 0 ? step->seconds : 1);
	while (child_line(child, &line, &size))
		take_line(line, step, &cause);
	status = child_wait(child);
	if (step->doing)
		progress_stop();

	if (status == 128 + SIGINT) {
		cause.exit_code = failed("interrupted");
	} else if (status && cause.exit_code == EXIT_FAILED) {
		note("%s", cause.message);
	} else if (status && step->fault) {
		if (cause.message)
			note("%s", cause.message);
		else
			note("%s %s:", side->label, step->fault);
		show = true;
	}
	pass_on_errors(side, step->errors, show);
	free(cause.message);
	free(line);
	return status ? cause.exit_code : EXIT_OK;
}

int side_run(const struct side *side, const struct side_step *step)
{
	struct child child;

	return side_start(side, step, &child) ?: side_finish(side, step, &child);
}
