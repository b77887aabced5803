// SPDX-License-Identifier: GPL-2.0-only
/* The one executor. */
#include <fcntl.h>
#include <time.h>
#include <unistd.h>

#include "core/config/impl.h"
#include "core/engine/run.h"
#include "userctl/base/signals.h"
#include "userctl/machine/annotate.h"
#include "userctl/machine/facts.h"
#include "userctl/machine/idle.h"
#include "userctl/record/plan_facts.h"
#include "userctl/run/backend.h"
#include "userctl/run/session.h"

/* Good to a few parts in 100,000, and a small part of the start-up. */
#define CALIBRATION_NS SM_NS_PER_MS

static void choose_backend(struct session *session, const struct sm_impl *const *impls,
			   size_t nr_impls)
{
	const struct sm_impl *native_only = NULL;
	enum backend_choice choice = session->opts->backend;
	size_t i;

	for (i = 0; i < nr_impls; i++) {
		if (impls[i]->home == SM_NATIVE_ONLY)
			native_only = impls[i];
		session->preempt |= !!(impls[i]->flags & SM_SLEEPS);
		session->hosted |= !!impls[i]->run;
	}
	if (choice == BACKEND_AUTO && session->hosted)
		choice = BACKEND_NATIVE;
	if (choice == BACKEND_AUTO && native_only)
		note("measuring natively: %s exists only in user space", native_only->name);
	else if (choice == BACKEND_AUTO && !module_loaded())
		note("measuring natively: the spinmod module is not loaded");
	else if (choice != BACKEND_NATIVE)
		return;
	session->backend = SM_BACKEND_NATIVE;
}

int session_open(struct session *session, const struct options *opts,
		 const struct sm_impl *const *impls, size_t nr_impls)
{
	struct sm_error err;

	memset(session, 0, sizeof(*session));
	session->opts = opts;
	session->topo = topology_get();
	session->backend = SM_BACKEND_KERNEL;
	session->run_fd = -1;
	session->latency_fd = -1;
	saver_init(&session->saver, opts->output);
	session->saver.append = flag_value(opts, "resume");
	if (opts->place != PLACE_DEFAULT && sm_given(&opts->cfg, CPUS))
		return bad_input("--place chooses the CPUs itself; give it or --cpus, not both");
	if (topology_order(session->topo, opts->place, &session->usable, &err))
		return bad_input("%s", err.text);
	choose_backend(session, impls, nr_impls);
	return EXIT_OK;
}

int session_open_hosted(struct session *session, const struct options *opts)
{
	/* No more than these few facts are read of it. */
	static const struct sm_impl any = { .flags = SM_SLEEPS,
					    .home = SM_NATIVE_ONLY,
					    .run = native_run };

	return session_open(session, opts, (const struct sm_impl *const[]){ &any }, 1);
}

int session_close(struct session *session, int ret)
{
	int saved = saver_close(&session->saver);

	if (session->run_fd >= 0)
		close(session->run_fd);
	if (session->latency_fd >= 0)
		close(session->latency_fd);
	sm_facts_free(&session->facts);
	sm_kept_free(&session->kept);
	return ret ? ret : saved;
}

static void settle_context(const struct session *session, struct sm_config *cfg)
{
	if (!session->preempt || sm_given(cfg, CONTEXT))
		return;
	cfg->context = SM_CONTEXT_PREEMPT;
	cfg->given |= SM_PARAM_BIT(CONTEXT);
}

int session_resolve(const struct session *session, const struct sm_config *cfg,
		    struct sm_config *effective, struct sm_error *err)
{
	/* An isolated CPU is used only if it is asked for. */
	const struct sm_cpu_list *cpus =
		sm_given(cfg, CPUS) ? &session->topo->allowed : &session->usable;

	*effective = *cfg;
	settle_context(session, effective);
	if (sm_config_resolve(effective, session->backend, cpus, err))
		return EXIT_BAD_INPUT;
	return EXIT_OK;
}

/* Once for the whole command, and before it has made any load of its own. */
static void gather_facts(struct session *session)
{
	machine_read_facts(session->topo, &session->facts);
	if (session->backend != SM_BACKEND_NATIVE)
		return;
	/* A server's backends sleep and wake, and what that costs is part of the answer. */
	if (!session->hosted)
		session->latency_fd = idle_hold_off(session->usable.cpu[0], &session->facts);
	sm_machine_init(&session->machine, SM_BACKEND_NATIVE, machine_emulated(), CALIBRATION_NS);
	session->machine.kept = &session->kept;
}

static int get_ready(struct session *session, struct sm_error *err)
{
	if (!session->topo->real) {
		sm_fail(err,
			"hwloc describes some other machine (HWLOC_SYNTHETIC or HWLOC_XMLFILE); nothing can run on it");
		return EXIT_BAD_INPUT;
	}
	if (session->backend == SM_BACKEND_KERNEL) {
		session->run_fd = module_open("run", O_RDWR, err);
		if (session->run_fd < 0) {
			sm_fail_more(err, " (--backend native needs no module)");
			return EXIT_FAILED;
		}
	}
	if (saver_open(&session->saver, err))
		return EXIT_BAD_INPUT;
	gather_facts(session);
	catch_interrupts();
	session->ready = true;
	return EXIT_OK;
}

/* The CPUs that spinctl chose are not ones that the user gave. */
static void restore_given(const struct sm_config *effective, struct record *record)
{
	struct sm_error keys = { "" };
	const struct sm_param *param;

	sm_for_each_param(param)
		if (sm_was_given(&record->res, param->key) &&
		    (param != &sm_params[SM_PARAM_CPUS] || sm_given(effective, CPUS)))
			sm_fail_more(&keys, "%s%s", *keys.text ? "," : "", param->key);
	record_set(record, SM_RUN, "given", "%s", keys.text);
}

/* The module resolves the config again, and knows nothing of our affinity or of --place. */
static int run_in_kernel(struct session *session, const struct sm_config *cfg,
			 const struct sm_config *effective, struct record *record,
			 struct sm_error *err)
{
	struct sm_config *asked = xcalloc(1, sizeof(*asked));
	int ret;

	*asked = *cfg;
	settle_context(session, asked);
	asked->cpus = effective->cpus;
	asked->given |= SM_PARAM_BIT(CPUS);
	ret = module_run(session->run_fd, asked, &record->res, err);
	free(asked);
	if (!ret)
		restore_given(effective, record);
	return ret;
}

static void annotate(const struct session *session, const struct sm_config *effective,
		     struct record *record)
{
	time_t now = time(NULL);
	char date[32];
	struct tm utc;

	if (strftime(date, sizeof(date), "%FT%TZ", gmtime_r(&now, &utc)))
		record_set(record, SM_RUN, "date", "%s", date);
	machine_annotate(session->topo, &session->facts, session->opts->place, effective, record);
}

int session_run(struct session *session, const struct sm_config *cfg, struct record *record,
		struct sm_error *err)
{
	struct sm_config *effective = xcalloc(1, sizeof(*effective));
	int ret = session_resolve(session, cfg, effective, err), error;

	memset(record, 0, sizeof(*record));
	if (!ret && !session->ready)
		ret = get_ready(session, err);
	if (ret)
		goto out;
	if (interrupted()) {
		sm_fail(err, "interrupted by a signal");
		error = -EINTR;
	} else if (session->saver.failed) {
		sm_fail(err, "stopped, since further runs could not be saved");
		error = -EIO;
	} else if (session->backend == SM_BACKEND_KERNEL) {
		error = run_in_kernel(session, cfg, effective, record, err);
	} else if (effective->impl->run) {
		error = effective->impl->run(effective, &session->machine, &record->res, err);
	} else {
		error = native_run(effective, &session->machine, &record->res, err);
	}
	if (error)
		ret = error == -EINVAL ? EXIT_BAD_INPUT : EXIT_FAILED;
	else
		annotate(session, effective, record);
out:
	free(effective);
	return ret;
}

void record_set_plan(struct record *record, const char *command, const char *id)
{
	plan_set(record, PLAN_COMMAND, "%s", command);
	plan_set(record, PLAN_ID, "%s", id);
}

struct sm_word plan_new_id(void)
{
	u64 state = sm_host_ns() ^ (u64)time(NULL) << 32 ^ (u64)getpid() << 16;
	struct sm_word id;

	snprintf(id.s, sizeof(id.s), "%012llx", sm_random(&state) >> 16);
	return id;
}
