/* SPDX-License-Identifier: GPL-2.0-only */
/* The module's state, and what its parts offer each other. */
#ifndef SPINMOD_KMOD_H
#define SPINMOD_KMOD_H

#include <linux/mutex.h>
#include <linux/sched.h>
#include <linux/semaphore.h>

#include "core/engine/run.h"

struct spinmod {
	struct sm_machine machine;
	struct sm_kept kept;
	struct dentry *dir;
	bool published; /* every file exists, so the load can no longer fail */

	/*
	 * Held for the whole of a run, and to read @last.  A semaphore, because
	 * insmod takes it for the load-time run and a thread gives it back, and
	 * because it serves waiters in order.
	 */
	struct semaphore turn;
	struct sm_result last;
	bool has_last;

	struct mutex refusal_lock;
	struct sm_error refusal;

	/* The load-time run, which nobody waits for. */
	struct spinmod_workers *detached;
	struct task_struct *collector;
	bool unloading;
};

/* kmod/runner.c: one run at a time.  Errors are -errno, with the reason in @err. */
void spinmod_runner_init(struct spinmod *mod, bool emulated);
void spinmod_runner_exit(struct spinmod *mod);
/* Wait for a turn and run @cfg to its end.  -EINTR if a signal came, with or without a record. */
int spinmod_run(struct spinmod *mod, struct sm_config *cfg, struct sm_text *record,
		struct sm_error *err);
int spinmod_start_detached(struct spinmod *mod, struct sm_config *cfg, struct sm_error *err);

/* kmod/threads.c: a run's threads. */
/* A stack, a task, and pages for small things: sm_run_bytes() does not know how large a page is. */
#define SPINMOD_TASK_BYTES (THREAD_SIZE + sizeof(struct task_struct) + 3 * PAGE_SIZE)
struct spinmod_workers *spinmod_workers_start(struct sm_run *run);
/* Wait for them, stopping the run on a signal or *@cancel.  Frees @workers and returns its run. */
struct sm_run *spinmod_workers_join(struct spinmod_workers *workers, const bool *cancel);

/* kmod/cpus.c: the online CPUs, in the order that sm_config_resolve() wants. */
int spinmod_usable_cpus(struct sm_cpu_list *list);
/* The latency limit that keeps idle CPUs in their shallowest state that does not poll. */
int spinmod_idle_limit_us(void);

/* kmod/memory.c: how much a run may take without harm to anybody else. */
u64 spinmod_spare_bytes(void);
/* Complain if anything allocated through core/host.h has not been freed. */
void spinmod_check_for_leaks(void);

/* kmod/files.c */
int spinmod_files_create(struct spinmod *mod);
void spinmod_files_remove(struct spinmod *mod);

/* kmod/trace.c */
void spinmod_trace_enable(void);
void spinmod_trace_start(const struct sm_config *cfg);
void spinmod_trace_end(const struct sm_result *res);

#endif
