// SPDX-License-Identifier: GPL-2.0-only
/* Links the engine into a side's server, and runs configs there. */
#include <sys/stat.h>
#include <unistd.h>

#include "userctl/base/memory.h"
#include "userctl/base/message.h"
#include "userctl/base/words.h"
#include "userctl/pg/server.h"
#include "userctl/run/backend.h"

#define MAKE                                                       \
	"make", "-C", "build/src/backend", "-f", "Makefile", "-f", \
		"../../../spinmod/pg/server/Makefile"
#define MAX_ORDERS 256
#define OBSERVE_NS (100 * SM_NS_PER_MS)

/* An operation on one side. */
struct hosted {
	struct sm_impl impl;
	struct server *server;
	const struct pg_operation *op;
	char *left_out;
	struct sm_code code;
	const struct sm_impl *placements[MAX_ORDERS + 1];
	/* Where spins_per_delay ended, by the number of backends: it outlives their restarts. */
	u32 learnt[SERVER_MAX_BACKENDS + 1];
};

struct server {
	const struct side *side;
	char *driver; /* its whole path, or NULL */
	char *driver_source;
	u32 orders;
	struct cluster cluster;
	struct symbols symbols;
	struct watch watch; /* empty but in server_observe() */
	struct hosted operations[PG_NR_OPERATIONS];
};

static int hash_driver(struct server *server)
{
	const struct program program = { .argv = ARGV("sha256sum", "-z", server->driver) };
	struct sm_text sum = { 0 };
	int ret = child_run(&program, NULL, &sum, NULL);

	server->driver_source =
		xasprintf("%s (sha256 %.12s)", basename(server->side->driver), sm_text_str(&sum));
	make_printable(server->driver_source);
	sm_text_free(&sum);
	return ret ? failed("--driver %s: sha256sum failed", server->side->driver) : EXIT_OK;
}

const char *server_driver_source(const struct server *server)
{
	return server->driver_source;
}

static int find_driver(struct server *server, const char *path)
{
	struct stat file;

	server->driver = realpath(path, NULL);
	if (!server->driver || access(path, R_OK) || stat(path, &file))
		return bad_input("--driver %s: %s", path, strerror(errno));
	if (!S_ISREG(file.st_mode))
		return bad_input("--driver %s: not a regular file; allowed: a file of C", path);
	return hash_driver(server);
}

int server_new(const struct side *side, struct server **made)
{
	struct server *server = xcalloc(1, sizeof(*server));
	int ret = settings_parse(&server->cluster.settings, side->settings);

	server->side = side;
	if (!ret && side->driver && *side->driver)
		ret = find_driver(server, side->driver);
	if (ret)
		server_free(server);
	*made = ret ? NULL : server;
	return ret;
}

void server_free(struct server *server)
{
	size_t i;

	if (!server)
		return;
	cluster_free(&server->cluster);
	symbols_free(&server->symbols);
	for (i = 0; i < PG_NR_OPERATIONS; i++)
		free(server->operations[i].left_out);
	free(server->driver);
	free(server->driver_source);
	free(server);
}

/* The compiler's first error, or failing that its first line. */
static char *first_error(const char *path)
{
	char *line = NULL, *found = NULL;
	FILE *file = fopen(path, "re");
	bool is_error = false;
	size_t size = 0;

	while (file && !is_error && getline(&line, &size, file) > 0) {
		const char *start = line;

		is_error = strstr(line, "error: ");
		if (found && !is_error)
			continue;
		while (!strncmp(start, "../", 3))
			start += 3;
		free(found);
		found = xasprintf("%.*s", (int)strcspn(start, "\n"), start);
		make_printable(found);
	}
	if (file)
		fclose(file);
	free(line);
	return found ?: xasprintf("the compiler failed");
}

static char *why_left_out(const struct server *server, const struct pg_operation *op)
{
	char *object = xasprintf("%s/" SERVER_OPS_DIR "/%s.o", server->side->dir, op->id);
	char *errors = xasprintf("%s/" SERVER_OPS_DIR "/%s.why", server->side->dir, op->id);
	char *why = NULL;

	if (op == &pg_operations[PG_OP_driver] && !server->driver)
		why = xasprintf("this side has no --driver");
	else if (access(object, F_OK))
		why = first_error(errors);
	free(errors);
	free(object);
	return why;
}

int server_compile(struct server *server)
{
	char *driver = xasprintf("SPINMOD_DRIVER=%s", server->driver ?: "");
	const struct side_step step = { .argv = ARGV("env", driver, MAKE, "spinmod-operations"),
					.doing = "operations",
					.seconds = 8,
					.fault = "the operations cannot be compiled" };
	int ret = side_run(server->side, &step);
	size_t i;

	for (i = 0; i < PG_NR_OPERATIONS && !ret; i++) {
		free(server->operations[i].left_out);
		server->operations[i].left_out = why_left_out(server, &pg_operations[i]);
	}
	free(driver);
	return ret;
}

const char *server_left_out(const struct server *server, const struct pg_operation *op)
{
	return server->operations[op - pg_operations].left_out;
}

static void write_request(const struct hosted *hosted, const struct sm_config *cfg,
			  const struct sm_machine *machine, bool fresh, struct sm_text *out)
{
	const u64 chosen = SM_PARAM_BIT(IMPL) | SM_PARAM_BIT(THREADS) | SM_PARAM_BIT(CPUS);
	const struct watch *watch = &hosted->server->watch;
	struct sm_pg_request request = { .machine = *machine,
					 .given = cfg->given,
					 .ignored = cfg->ignored };
	struct sm_text config = { 0 };
	u32 i;

	sm_config_format(cfg, cfg->given | chosen, &config);
	request.config_bytes = config.len;
	request.nr_watched = watch->count;
	request.spins_per_delay = fresh ? hosted->learnt[cfg->threads] : 0;
	for (i = 0; i < cfg->threads; i++) {
		request.cpu[i] = cfg->cpus.cpu[i % cfg->cpus.count];
		request.node[i] = sm_host_cpu_node(request.cpu[i]);
	}
	sm_text_append(out, (const char *)&request, sizeof(request));
	sm_text_append(out, config.data, config.len);
	if (watch->count)
		sm_text_append(out, (const char *)watch->addresses, watch->count * sizeof(s64));
	if (config.failed || out->failed)
		out_of_memory();
	sm_text_free(&config);
}

static void learn(struct hosted *hosted, const struct sm_result *res)
{
	u64 sum = 0, known = 0;
	u32 i;

	for (i = 0; i < res->threads.count; i++) {
		u64 spins = sm_thread_row(res, i)->spins_per_delay;

		sum += spins == SM_UNKNOWN ? 0 : spins;
		known += spins != SM_UNKNOWN;
	}
	if (known && res->threads.count <= SERVER_MAX_BACKENDS && !hosted->server->watch.count)
		hosted->learnt[res->threads.count] = sum / known;
}

/* @res has spinctl's account of the machine, which is the same for all sides, and keeps it. */
static bool take_record(const struct sm_text *text, struct sm_result *res,
			struct cluster_failure *failure)
{
	struct records records = { 0 };
	bool read =
		!records_parse(&records, "the server", text->data, text->len) && records.count == 1;

	if (read) {
		struct sm_result *theirs = &records.items[0].res, ours = *res;

		*res = *theirs;
		res->facts[SM_MACHINE] = ours.facts[SM_MACHINE];
		ours.facts[SM_MACHINE] = theirs->facts[SM_MACHINE];
		*theirs = ours;
	} else {
		failure->status = SM_STATUS_ABORTED;
		sm_fail(&failure->reason, "the server's record was damaged");
	}
	records_free(&records);
	return read;
}

static bool exchange(struct hosted *hosted, const struct sm_text *request, struct sm_result *res,
		     struct cluster_failure *failure)
{
	struct server *server = hosted->server;
	struct sm_text text = { 0 };
	struct sm_pg_reply reply;
	bool well = cluster_ask(&server->cluster, request, &reply, &text, failure);

	if (well && reply.kind == SM_PG_ENTERED) {
		sm_text_append(&server->watch.entered, text.data, text.len);
		well = cluster_ask(&server->cluster, NULL, &reply, &text, failure);
	}
	if (well && reply.kind == SM_PG_REFUSED) {
		failure->error = (int)reply.code;
		sm_fail(&failure->reason, "%s", sm_text_str(&text));
		well = false;
	}
	well = well && take_record(&text, res, failure);
	sm_text_free(&text);
	return well;
}

static int run_hosted(const struct sm_config *cfg, const struct sm_machine *machine,
		      struct sm_result *res, struct sm_error *err)
{
	struct hosted *hosted = container_of(cfg->impl, struct hosted, impl);
	struct server *server = hosted->server;
	u64 placement = cfg->placement == SM_PLACEMENT_BY_SEED ? cfg->seed : cfg->placement;
	const struct cluster_use use = { placement % server->orders, hosted->op, cfg->threads };
	struct cluster_failure failure = { 0 };
	struct sm_text request = { 0 };
	struct record record;
	bool fresh, well;

	if (cfg->threads > SERVER_MAX_BACKENDS)
		return sm_fail(err, "threads=%llu: too many backends; allowed: 1 to %d",
			       cfg->threads, SERVER_MAX_BACKENDS);
	record = (struct record){ 0 };
	native_describe(cfg, machine, &record.res);
	well = cluster_ensure(&server->cluster, &use, &fresh, &failure);
	if (well) {
		write_request(hosted, cfg, machine, fresh, &request);
		well = exchange(hosted, &request, &record.res, &failure);
		sm_text_free(&request);
	}
	if (failure.error) {
		record_free(&record);
		*err = failure.reason;
		return -failure.error;
	}
	if (!well) {
		record.res.status = failure.status;
		make_printable(failure.reason.text);
		record_set(&record, SM_RUN, "reason", "%s", failure.reason.text);
	}
	if (record.res.status != SM_STATUS_OK && record.res.status != SM_STATUS_NO_OVERLAP)
		cluster_kill(&server->cluster);
	learn(hosted, &record.res);
	record_set(&record, SM_IMPL, "placement", "%u", use.order);
	record_set(&record, SM_IMPL, "placements", "%u", server->orders);
	*res = record.res;
	return 0;
}

static void host_operation(struct server *server, const struct pg_operation *op)
{
	struct hosted *hosted = &server->operations[op - pg_operations];
	u32 i;

	hosted->server = server;
	hosted->op = op;
	/* Its true size is the server's to check. */
	hosted->impl = (struct sm_impl){ .name = op->name,
					 .description = op->description,
					 .flags = PG_OP_FLAGS(op->kind),
					 .home = SM_NATIVE_ONLY,
					 .why_native = "runs in a PostgreSQL server, in user space",
					 .size = 1,
					 .code = &hosted->code,
					 .run = run_hosted };
	hosted->code = (struct sm_code){ SM_UNKNOWN, hosted->placements };
	for (i = 0; i < server->orders; i++)
		hosted->placements[i] = &hosted->impl;
}

bool server_is_native(const struct server *server)
{
	return !strncmp(server->side->target, PG_MACHINE "-", strlen(PG_MACHINE "-"));
}

static int link_orders(struct server *server, u64 orders)
{
	/* A side's folder is named by its number. */
	char *seed = xasprintf("SPINMOD_SEED=%s", strrchr(server->side->dir, '/') + 1);
	char *count = xasprintf("SPINMOD_ORDERS=%.0llu", orders);
	struct sm_text made = { 0 };
	const struct side_step step = { .argv = ARGV("env", seed, count, MAKE, "spinmod-servers"),
					.doing = "link",
					.seconds = 10,
					.fault = "does not link with the operations",
					.out = &made };
	int ret = side_run(server->side, &step);

	server->orders = sm_clamp(strtoul(sm_text_str(&made), NULL, 10), 1, MAX_ORDERS);
	sm_text_free(&made);
	free(count);
	free(seed);
	return ret;
}

int server_link(struct server *server)
{
	const char *asked = getenv("SPINMOD_ORDERS");
	u64 orders = 0;
	size_t i;
	int ret;

	if (!server_is_native(server))
		return bad_input(
			"%s: compiled for %s, and this spinctl runs on %s; --build-only says what differs",
			server->side->label, sm_excerpt(server->side->target).s, PG_MACHINE);
	ret = asked && *asked ? parse_count("SPINMOD_ORDERS", asked, 1, MAX_ORDERS, &orders) : 0;
	if (!ret)
		ret = link_orders(server, orders);
	server->cluster.dir = server->side->dir;
	for (i = 0; i < PG_NR_OPERATIONS && !ret; i++)
		host_operation(server, &pg_operations[i]);
	return ret;
}

u32 server_orders(const struct server *server)
{
	return server->orders;
}

const struct sm_impl *server_impl(const struct server *server, const struct pg_operation *op)
{
	const struct hosted *hosted = &server->operations[op - pg_operations];

	return hosted->left_out ? NULL : &hosted->impl;
}

const char *server_for_clients(struct server *server, u64 order, u32 clients, int *error,
			       struct sm_error *err)
{
	const struct cluster_use use = { order % server->orders, NULL, clients };
	struct cluster_failure failure = { 0 };
	bool fresh;

	if (cluster_ensure(&server->cluster, &use, &fresh, &failure))
		return server->cluster.socket_dir;
	*error = -failure.error;
	*err = failure.reason;
	return NULL;
}

pid_t server_pid(const struct server *server)
{
	return server->cluster.brood.first;
}

void server_abandon(struct server *server, struct sm_error *err)
{
	cluster_abandon(&server->cluster, err);
}

void server_stop(struct server *server)
{
	cluster_stop(&server->cluster);
}

/* The first order's, which is the one that is observed. */
static bool know_symbols(struct server *server)
{
	char *program = cluster_program(&server->cluster, 0);
	bool known = server->symbols.count || symbols_read(&server->symbols, program);

	free(program);
	return known;
}

int server_observe(struct server *server, struct session *session, const struct sm_config *cfg,
		   struct server_function *functions, size_t count, struct record *record,
		   struct sm_error *err)
{
	struct sm_config *brief;
	int ret;

	*record = (struct record){ 0 };
	if (!know_symbols(server)) {
		sm_fail(err, "nm cannot list the functions of the server");
		return EXIT_FAILED;
	}
	brief = xcalloc(1, sizeof(*brief));
	*brief = *cfg;
	brief->duration_ns = OBSERVE_NS;
	brief->warmup_ns = 0;
	brief->placement = 0;
	brief->given |=
		SM_PARAM_BIT(DURATION_MS) | SM_PARAM_BIT(WARMUP_MS) | SM_PARAM_BIT(PLACEMENT);
	watch_choose(&server->watch, &server->symbols, functions, count);
	ret = session_run(session, brief, record, err);
	watch_finish(&server->watch, &server->symbols, functions, count);
	server_stop(server);
	free(brief);
	return ret;
}
