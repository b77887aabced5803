// SPDX-License-Identifier: GPL-2.0-only
/*
 * Runs configs in the server of a side that pg-sides has built and kept, and
 * prints their records.  So many tests can share one build.
 *
 *	pg-host SIDE_FOLDER STEP...
 *
 * A step is "OPERATION [KEY=VALUE...]", or "client COMMAND" for a shell command
 * that finds the socket by $PGHOST.  The environment may give the side a DRIVER
 * and SETTINGS.  With WATCH="FUNCTION:FILE ...", each run is observed, and its
 * record has the functions that it entered as the impl fact "ran".
 */
#include <libgen.h>

#include "userctl/base/memory.h"
#include "userctl/base/message.h"
#include "userctl/base/words.h"
#include "userctl/pg/server.h"

#define MAX_WATCHED 16

static int observe(struct server *server, struct session *session, const struct sm_config *cfg,
		   struct record *record, struct sm_error *err)
{
	struct server_function functions[MAX_WATCHED] = { 0 };
	char *list = xasprintf("%s", getenv("WATCH")), *rest = list, *word;
	size_t count = 0, i;
	int ret;

	while (count < MAX_WATCHED && (word = strsep(&rest, " "))) {
		functions[count].name = strsep(&word, ":");
		functions[count++].file = word;
	}
	ret = server_observe(server, session, cfg, functions, count, record, err);
	for (i = 0; i < count; i++)
		if (functions[i].ran)
			sm_facts_add(&record->res.facts[SM_IMPL], "ran", "%s:%s ",
				     functions[i].name, functions[i].file ?: "");
	free(list);
	return ret;
}

static int run_client(struct server *server, const char *command)
{
	const struct program shell = { .argv = ARGV("bash", "-ec", command) };
	struct sm_error err;
	const char *folder = server_for_clients(server, 0, 1, &(int){ 0 }, &err);

	if (!folder)
		return failed("%s", err.text);
	setenv("PGHOST", folder, 1);
	setenv("PGUSER", SERVER_USER, 1);
	setenv("PGDATABASE", SERVER_DATABASE, 1);
	return child_run(&shell, NULL, NULL, NULL) ? failed("the client failed") : EXIT_OK;
}

static int run_step(struct server *server, struct session *session, char *step)
{
	const struct pg_operation *op = pg_operations;
	const char *name = strsep(&step, " ");
	struct sm_text text = { 0 };
	static struct sm_config cfg;
	struct record record;
	struct sm_error err;
	int ret;

	if (!strcmp(name, "client"))
		return run_client(server, step);
	while (strcmp(op->name, name) != 0)
		if (++op == pg_operations + PG_NR_OPERATIONS)
			return bad_input("%s: no such operation", name);
	if (server_left_out(server, op))
		return bad_input("%s is left out: %s", name, server_left_out(server, op));
	sm_config_init(&cfg);
	pg_operation_config(op, cfg.shared_pct, &cfg);
	cfg.impl = server_impl(server, op);
	if (step && sm_config_parse(&cfg, step, &err))
		return bad_input("%s", err.text);
	ret = getenv("WATCH") ? observe(server, session, &cfg, &record, &err) :
				session_run(session, &cfg, &record, &err);
	if (ret) {
		note("%s", err.text);
		return ret;
	}
	record_write(&record, &text);
	print_text(&text, stdout);
	record_free(&record);
	return EXIT_OK;
}

int main(int argc, char **argv)
{
	static struct workspace workspace;
	const struct side side = { .workspace = &workspace,
				   .dir = argv[1],
				   .cc = "gcc",
				   .cflags = "",
				   .configure = "",
				   .label = "the side",
				   .target = PG_MACHINE "-linux",
				   .driver = getenv("DRIVER"),
				   .settings = getenv("SETTINGS") };
	static const struct command command = { .name = "pg-host" };
	static struct options opts = { .command = &command };
	struct server *server = NULL;
	struct session session;
	int ret, i;

	workspace.dir = dirname(xasprintf("%s", argv[1]));
	sm_config_init(&opts.cfg);
	ret = session_open_hosted(&session, &opts);
	if (ret)
		return ret;
	ret = server_new(&side, &server);
	ret = ret ?: server_compile(server);
	ret = ret ?: server_link(server);
	for (i = 2; i < argc && !ret; i++)
		ret = run_step(server, &session, argv[i]);
	server_free(server);
	return session_close(&session, ret);
}
