// SPDX-License-Identifier: GPL-2.0-only
/* The native backend: the engine in user space, on pinned threads or processes. */
#include "userctl/base/memory.h"
#include "userctl/machine/host.h"
#include "userctl/run/backend.h"
#include "userctl/run/native.h"

static int run_and_collect(struct sm_run *run, struct sm_result *res, struct sm_error *err)
{
	const struct sm_process_ops *process = run->impl->process;
	int ret = process ? process->create(run) : 0;

	if (ret) {
		sm_fail(err, "cannot prepare %llu processes: %s", run->cfg.threads, strerror(-ret));
		return ret;
	}
	ret = process ? native_processes(run, err) : native_threads(run, err);
	if (!ret && sm_run_collect(run, res))
		out_of_memory();
	if (process)
		process->destroy(run);
	return ret;
}

int native_run(const struct sm_config *cfg, const struct sm_machine *machine, struct sm_result *res,
	       struct sm_error *err)
{
	struct sm_run *run;
	int ret;

	host_share_pages(cfg->impl->process);
	ret = sm_run_create(cfg, machine, &run, err);
	if (!ret) {
		ret = run_and_collect(run, res, err);
		sm_run_destroy(run);
	}
	host_share_pages(false);
	return ret;
}

void native_describe(const struct sm_config *cfg, const struct sm_machine *machine,
		     struct sm_result *res)
{
	struct sm_run *run = sm_host_alloc_pages(sizeof(*run), (int)cfg->node);

	if (!run)
		out_of_memory();
	run->cfg = *cfg;
	run->machine = machine;
	sm_result_init(res);
	sm_describe(run, res);
	sm_host_free_pages(run, sizeof(*run));
}
