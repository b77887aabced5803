// SPDX-License-Identifier: GPL-2.0-only
/* Runs pgbench against a side's server, and makes a result of what it reports. */
#include <sched.h>
#include <sys/stat.h>
#include <unistd.h>

#include "userctl/base/signals.h"
#include "userctl/pg/pgbench.h"
#include "userctl/run/backend.h"

#define MAX_SCALE 1000
/* A branch for each client, or they would queue for its row; but a table that is quick to fill. */
#define MAX_DEFAULT_SCALE 100
/* Beyond its run, for connecting and for the last transactions. */
#define GRACE_S 20
#define FILL_S_PER_SCALE 10
#define MAX_ARGS 32
/* The exit statuses of timeout(1). */
#define TIMED_OUT 124
#define KILLED (128 + SIGKILL)

struct pgbench {
	struct sm_impl impl;
	struct sm_code code;
	const struct pgbench_request *request;
	struct server *server;
	char *program;
	bool is_first; /* an error here is the script's, and no patch's */
	bool filled;
	pid_t warm; /* the server that has been warmed up */
};

static const char *const built_in[] = { "select-only", "simple-update", "tpcb-like" };

static bool is_file(const char *path)
{
	struct stat st;

	return !stat(path, &st) && S_ISREG(st.st_mode) && !access(path, R_OK);
}

int pgbench_take_flags(const struct options *opts, const struct compare_plan *plan,
		       struct pgbench_request *request)
{
	size_t i;

	request->script = flag_value(opts, "pgbench");
	request->setup = flag_value(opts, "pgbench-setup");
	if (!request->script)
		return request->setup || flag_value(opts, "scale") ?
			       bad_input("--%s: applies only with --pgbench",
					 request->setup ? "pgbench-setup" : "scale") :
			       EXIT_OK;
	for (i = 0; i < ARRAY_SIZE(built_in); i++) {
		if (sm_same_name(request->script, built_in[i])) {
			request->script = built_in[i];
			request->built_in = true;
		}
	}
	if (!request->built_in && !is_file(request->script))
		return bad_input(
			"pgbench=%s: allowed: select-only, simple-update, tpcb-like, or a script's file",
			sm_excerpt(request->script).s);
	if (request->setup && !is_file(request->setup))
		return bad_input("pgbench-setup=%s: allowed: a script's file",
				 sm_excerpt(request->setup).s);
	if (fmod(plan->round_ms, PGBENCH_ROUND_MS))
		return bad_input("round-ms=%g: allowed with --pgbench: whole seconds",
				 plan->round_ms);
	request->scale = 2;
	for (i = 0; i < plan->nr_threads; i++)
		request->scale =
			sm_max(request->scale, sm_min(plan->threads[i], MAX_DEFAULT_SCALE));
	return flag_count(opts, "scale", 1, MAX_SCALE, &request->scale);
}

/* One run of the program. */
struct call {
	const char *socket;
	const char *const *args;
	u64 seconds; /* that it should take */
	struct sm_text said;
	int status;
};

/*
 * With an empty environment: PGHOSTADDR or PGSERVICE would send pgbench to one of
 * the user's own servers, whose tables it would then replace.
 */
static bool call(const struct pgbench *pgbench, struct call *call)
{
	struct sm_word limit = sm_decimal(call->seconds + GRACE_S, 0);
	char *path = xasprintf("PATH=%s", getenv("PATH") ?: "");
	const char *argv[MAX_ARGS] = { "timeout",	 "--foreground", "-k",	       "1",
				       limit.s,		 "env",		 "-i",	       path,
				       pgbench->program, "-h",		 call->socket, "-U",
				       SERVER_USER };
	const char *const *arg = call->args;
	size_t count = 0;

	while (argv[count])
		count++;
	while (*arg)
		argv[count++] = *arg++;
	argv[count] = SERVER_DATABASE;
	sm_text_truncate(&call->said, 0);
	call->status = child_run(&(struct program){ .argv = argv }, NULL, &call->said, &call->said);
	free(path);
	return !call->status;
}

/* pgbench takes what follows a file's last @ for its weight. */
static char *script_argument(const char *script)
{
	return xasprintf("%s@1", script);
}

static bool fill_tables(struct pgbench *pgbench, struct call *run)
{
	const struct pgbench_request *request = pgbench->request;
	struct sm_word scale = sm_decimal(request->scale, 0);
	char *setup = script_argument(request->setup ?: "");

	run->seconds = FILL_S_PER_SCALE * request->scale;
	run->args = ARGV("-i", "-q", "-s", scale.s);
	pgbench->filled = call(pgbench, run);
	if (pgbench->filled && request->setup) {
		run->seconds = (u64)FILL_S_PER_SCALE * MAX_DEFAULT_SCALE;
		run->args = ARGV("-n", "-t", "1", "-s", scale.s, "-f", setup);
		pgbench->filled = call(pgbench, run);
	}
	run->args = NULL;
	free(setup);
	return pgbench->filled;
}

static bool run_script(const struct pgbench *pgbench, const struct sm_config *cfg, u64 ns,
		       struct call *run)
{
	const struct pgbench_request *request = pgbench->request;
	struct sm_word clients = sm_decimal(cfg->threads, 0), scale = sm_decimal(request->scale, 0);
	struct sm_word jobs = sm_decimal(sm_min(cfg->threads, cfg->cpus.count), 0), seconds;
	char *script = script_argument(request->script);
	bool ok;

	run->seconds = sm_max((ns + SM_NS_PER_S / 2) / SM_NS_PER_S, 1);
	seconds = sm_decimal(run->seconds, 0);
	run->args = ARGV("-n", "-c", clients.s, "-j", jobs.s, "-T", seconds.s, "-s", scale.s, "-M",
			 request->built_in ? "prepared" : "simple", request->built_in ? "-b" : "-f",
			 script);
	ok = call(pgbench, run);
	run->args = NULL;
	free(script);
	return ok;
}

/* The number after @label in pgbench's report, or 0. */
static double reported(const struct call *run, const char *label)
{
	const char *at = strstr(sm_text_str(&run->said), label);

	return at ? strtod(at + strlen(label), NULL) : 0;
}

static void take_report(const struct call *run, struct sm_result *res)
{
	double transactions = reported(run, "number of transactions actually processed: ");
	double tps = reported(run, "\ntps = ");
	struct sm_summary *sum = &res->summary;

	if (!(transactions > 0 && tps > 0)) {
		res->status = SM_STATUS_STUCK;
		sm_facts_add(&res->facts[SM_RUN], "reason", "pgbench finished no transaction");
		return;
	}
	sum->ops = (u64)transactions;
	sum->ops_per_s = (u64)llround(tps);
	sum->measured_ns = (u64)llround(transactions / tps * SM_NS_PER_S);
	sum->per_op_ps = (u64)llround(1e12 / tps);
	sum->wall_ns = run->seconds * SM_NS_PER_S;
}

/* Returns 0 if the failure is the side's, and so a result. */
static int take_failure(struct pgbench *pgbench, const struct call *run, struct sm_result *res,
			struct sm_error *err)
{
	const char *said = sm_text_str(&run->said), *error = strstr(said, "error: ");
	bool hung = run->status == TIMED_OUT || run->status == KILLED;

	if (interrupted()) {
		sm_fail(err, "interrupted by a signal");
		return -EINTR;
	}
	error = error ? error + strlen("error: ") : said;
	if (run->status < 0)
		sm_fail(err, "pgbench could not be started: %s", strerror(-run->status));
	else if (hung)
		sm_fail(err, "pgbench was still running after %llu s", run->seconds + GRACE_S);
	else
		sm_fail(err, "pgbench failed: %.*s", (int)strcspn(error, "\n"), error);
	if (run->status < 0)
		return run->status;
	if (!hung && pgbench->is_first && !pgbench->warm)
		return -EINVAL;
	sm_fail_more(err, "; ");
	server_abandon(pgbench->server, err);
	res->status = hung ? SM_STATUS_STUCK : SM_STATUS_ABORTED;
	sm_facts_add(&res->facts[SM_RUN], "reason", "%s", err->text);
	return 0;
}

/* Backends and clients inherit it.  Without --cpus they go where the scheduler puts them. */
static void confine(pid_t pid, const struct sm_cpu_list *cpus)
{
	size_t size = CPU_ALLOC_SIZE(SM_MAX_CPUS);
	cpu_set_t *set = xcalloc(1, size);
	u32 i;

	for (i = 0; i < cpus->count; i++)
		CPU_SET_S(cpus->cpu[i], size, set);
	if (sched_setaffinity(pid, size, set))
		note("pgbench is not confined to --cpus: %s", strerror(errno));
	free(set);
}

static bool run_round(struct pgbench *pgbench, const struct sm_config *cfg, struct call *run)
{
	pid_t server = server_pid(pgbench->server);

	if (sm_given(cfg, CPUS)) {
		confine(server, &cfg->cpus);
		confine(0, &cfg->cpus);
	}
	if (!pgbench->filled && !fill_tables(pgbench, run))
		return false;
	/* A server starts with empty buffers. */
	if (pgbench->warm != server && cfg->warmup_ns &&
	    !run_script(pgbench, cfg, cfg->warmup_ns, run))
		return false;
	if (!run_script(pgbench, cfg, cfg->duration_ns, run))
		return false;
	pgbench->warm = server;
	return true;
}

static int pgbench_run(const struct sm_config *cfg, const struct sm_machine *machine,
		       struct sm_result *res, struct sm_error *err)
{
	struct pgbench *pgbench = container_of(cfg->impl, struct pgbench, impl);
	u32 orders = server_orders(pgbench->server);
	struct sm_facts *facts = &res->facts[SM_IMPL];
	struct call run = { 0 };
	int ret = 0;

	native_describe(cfg, machine, res);
	sm_facts_add(facts, "placement", "%llu", cfg->placement % orders);
	sm_facts_add(facts, "placements", "%u", orders);
	sm_facts_add(facts, "script", "%s", pgbench->request->script);
	sm_facts_add(facts, "scale", "%llu", pgbench->request->scale);
	run.socket = server_for_clients(pgbench->server, cfg->placement, cfg->threads, &ret, err);
	if (!run.socket) {
		res->status = SM_STATUS_ABORTED;
		sm_facts_add(&res->facts[SM_RUN], "reason", "%s", err->text);
	} else if (run_round(pgbench, cfg, &run)) {
		take_report(&run, res);
	} else {
		ret = take_failure(pgbench, &run, res, err);
	}
	if (ret)
		sm_result_free(res);
	sm_text_free(&run.said);
	return ret;
}

struct pgbench *pgbench_new(const struct pgbench_request *request, const struct side *first,
			    const struct side *side, struct server *server)
{
	struct pgbench *pgbench = xcalloc(1, sizeof(*pgbench));
	u32 orders = server_orders(server);
	const struct sm_impl **placements = xcalloc(orders + 1, sizeof(*placements));

	while (orders)
		placements[--orders] = &pgbench->impl;
	*pgbench = (struct pgbench){
		.impl = { .name = "pgbench",
			  .description = "one transaction of pgbench",
			  .flags = PG_OP_FLAGS(PG_OP_CALL),
			  .home = SM_NATIVE_ONLY,
			  .code = &pgbench->code,
			  .run = pgbench_run },
		.code = { .hash = SM_UNKNOWN, .placements = placements },
		.request = request,
		.server = server,
		.program = xasprintf("%s/install/bin/pgbench", first->dir),
		.is_first = side == first,
	};
	return pgbench;
}

void pgbench_free(struct pgbench *pgbench)
{
	if (!pgbench)
		return;
	free((void *)pgbench->code.placements);
	free(pgbench->program);
	free(pgbench);
}

const struct sm_impl *pgbench_impl(const struct pgbench *pgbench)
{
	return &pgbench->impl;
}
