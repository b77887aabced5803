// SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only
/* In the postmaster: finds the operation, maps the memory and asks for the workers. */
#include "pg/server/server.h"

#include "postmaster/bgworker.h"

/* The build lists those that compiled in SM_PG_LINKED. */
#define IMPL_OF(id) &sm_pg_##id##_export.impl,
const struct sm_impl *const sm_impls[] = { SM_PG_LINKED(IMPL_OF) NULL };

extern const struct sm_workload sm_pound_workload, sm_ring_workload, sm_lwlock_workload;
const struct sm_workload *const sm_workloads[] = { &sm_pound_workload, &sm_ring_workload,
						   &sm_lwlock_workload, NULL };
const char *const sm_workload_names[] = { "pound", "ring", "lwlock", NULL };

const struct sm_pg_operation *sm_pg_operation;
int spinmod_backend = -1;
int spinmod_backends;

static void add_worker(const char *function, int flags, int argument)
{
	BackgroundWorker worker = {
		.bgw_name = "spinmod",
		.bgw_type = "spinmod",
		.bgw_library_name = "spinmod",
		.bgw_flags = BGWORKER_SHMEM_ACCESS | flags,
		.bgw_start_time = BgWorkerStart_RecoveryFinished,
		.bgw_restart_time = BGW_NEVER_RESTART,
		.bgw_main_arg = Int32GetDatum(argument),
	};

	strlcpy(worker.bgw_function_name, function, sizeof(worker.bgw_function_name));
	RegisterBackgroundWorker(&worker);
}

void spinmod_start(void)
{
	const struct sm_impl *impl = sm_impl_find(getenv(SM_PG_OPERATION_VARIABLE) ?: "");

	if (impl) {
		sm_pg_operation = container_of(impl, struct sm_pg_operation, impl);
		spinmod_backends = (int)strtol(getenv(SM_PG_BACKENDS_VARIABLE) ?: "", NULL, 10);
	}
	if (!sm_pg_map_memory())
		elog(FATAL, "cannot map the memory of %d backends: %m", spinmod_backends);
	sm_pg->pending = spinmod_backends;
	add_worker("spinmod_conductor_main", 0, 0);
	for (int i = 0; i < spinmod_backends; i++)
		add_worker("spinmod_backend_main", BGWORKER_BACKEND_DATABASE_CONNECTION, i);
}
