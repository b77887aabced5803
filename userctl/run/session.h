/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The one executor.  A session picks a backend and a context for a whole
 * command, runs its configs one by one, and saves their records.
 */
#ifndef SPINCTL_RUN_SESSION_H
#define SPINCTL_RUN_SESSION_H

#include "core/config/machine.h"
#include "userctl/cli/command.h"
#include "userctl/record/record.h"
#include "userctl/record/saver.h"

struct session {
	const struct options *opts;
	const struct topology *topo;
	enum sm_backend backend;
	bool preempt; /* some lock sleeps, so every config without a context gets that one */
	bool hosted; /* the locks live in another host: see sm_impl.run */
	struct sm_cpu_list usable; /* in the order of --place */
	struct saver saver; /* for -o */

	/* Made ready by the first run. */
	bool ready;
	int run_fd;
	int latency_fd;
	struct sm_machine machine;
	struct sm_kept kept;
	struct sm_facts facts; /* added to every record's machine lines */
};

/*
 * @impls are the locks that the command will run, or none for pingpong.  Says
 * what is wrong and returns an exit code; on success, close it.  It runs and
 * writes nothing, so it serves a dry run too, on any topology.
 */
int session_open(struct session *session, const struct options *opts,
		 const struct sm_impl *const *impls, size_t nr_impls);
/* The same for locks that all live in another host, and may not exist yet. */
int session_open_hosted(struct session *session, const struct options *opts);
/* Returns @ret, or if that is EXIT_OK, how saving went. */
int session_close(struct session *session, int ret);

/*
 * These two say nothing themselves: they return an exit code, with the reason
 * in @err.  EXIT_BAD_INPUT is a config that this machine cannot run.
 */

/* The effective config that @cfg would run as. */
int session_resolve(const struct session *session, const struct sm_config *cfg,
		    struct sm_config *effective, struct sm_error *err);
/*
 * EXIT_OK whenever there is a record, whatever its status; Ctrl-C makes that aborted.
 * After a record could not be saved, nothing more is run.
 */
int session_run(struct session *session, const struct sm_config *cfg, struct record *record,
		struct sm_error *err);

/* Mark @record as part of the plan @id of @command, so that show and report can group it. */
void record_set_plan(struct record *record, const char *command, const char *id);
/* A new plan's id, different from any other's. */
struct sm_word plan_new_id(void);

#endif
