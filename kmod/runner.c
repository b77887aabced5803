// SPDX-License-Identifier: GPL-2.0-only
/* Carries out runs, one at a time, and keeps the last result. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/err.h>
#include <linux/kthread.h>
#include <linux/printk.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>
#include <linux/sizes.h>

#include "kmod/spinmod.h"

#define CALIBRATION_NS (10 * SM_NS_PER_MS)

static int resolve(struct sm_config *cfg, struct sm_error *err)
{
	struct sm_cpu_list *usable = sm_host_alloc(sizeof(*usable));
	int ret = usable ? spinmod_usable_cpus(usable) : -ENOMEM;

	if (ret)
		sm_fail(err, "out of memory");
	else
		ret = sm_config_resolve(cfg, SM_BACKEND_KERNEL, usable, err);
	sm_host_free(usable);
	return ret;
}

/* An allocation that succeeds can still leave too little, and wake the OOM killer for another. */
static int check_memory(const struct sm_config *cfg, struct sm_error *err)
{
	u64 needed = sm_run_bytes(cfg) + cfg->threads * SPINMOD_TASK_BYTES;
	u64 spare = spinmod_spare_bytes();

	if (needed <= spare)
		return 0;
	sm_fail(err,
		"out of memory: threads=%llu locks=%llu needs %llu MiB, and %llu MiB can be spared",
		cfg->threads, cfg->locks, DIV_ROUND_UP(needed, SZ_1M), spare / SZ_1M);
	return -ENOMEM;
}

static struct spinmod_workers *start(struct spinmod *mod, struct sm_config *cfg,
				     struct sm_error *err)
{
	struct spinmod_workers *workers;
	struct sm_run *run;
	int ret;

	ret = resolve(cfg, err);
	if (!ret)
		ret = check_memory(cfg, err);
	if (!ret)
		ret = sm_run_create(cfg, &mod->machine, &run, err);
	if (ret)
		return ERR_PTR(ret);
	if (cfg->trace)
		spinmod_trace_enable();
	workers = spinmod_workers_start(run);
	if (IS_ERR(workers)) {
		sm_fail(err, "cannot start %llu threads: %s", cfg->threads,
			workers == ERR_PTR(-EINTR) ? "interrupted by a signal" :
						     "out of memory or of process ids");
		sm_run_destroy(run);
	}
	return workers;
}

/* The last result gives way only to a whole one. */
static int finish(struct spinmod *mod, struct spinmod_workers *workers)
{
	struct sm_run *run = spinmod_workers_join(workers, &mod->unloading);
	struct sm_result res;
	int ret = sm_run_collect(run, &res);

	sm_run_destroy(run);
	if (ret) {
		sm_result_free(&res);
		return ret;
	}
	spinmod_trace_end(&res);
	sm_result_free(&mod->last);
	mod->last = res;
	mod->has_last = true;
	return 0;
}

int spinmod_run(struct spinmod *mod, struct sm_config *cfg, struct sm_text *record,
		struct sm_error *err)
{
	struct spinmod_workers *workers;
	int ret;

	/* A refusal need not wait its turn.  start() looks again, since CPUs come and go. */
	ret = resolve(cfg, err);
	if (ret)
		return ret;
	/* Never -ERESTARTSYS, which would silently run the config twice. */
	if (down_interruptible(&mod->turn))
		return -EINTR;
	workers = start(mod, cfg, err);
	if (IS_ERR(workers)) {
		ret = PTR_ERR(workers);
		goto out;
	}
	ret = finish(mod, workers);
	if (!ret)
		sm_record_write(&mod->last, record);
	if (ret || record->failed) {
		sm_fail(err, "out of memory for the result");
		ret = -ENOMEM;
	} else if (mod->last.status == SM_STATUS_ABORTED && signal_pending(current)) {
		ret = -EINTR;
	}
out:
	up(&mod->turn);
	return ret;
}

/* A thread of its own: a shared worker could be bound to a CPU that a real-time task keeps. */
static int finish_detached(void *data)
{
	struct spinmod *mod = data;

	if (finish(mod, mod->detached))
		pr_err("out of memory for the result\n");
	up(&mod->turn);
	return 0;
}

int spinmod_start_detached(struct spinmod *mod, struct sm_config *cfg, struct sm_error *err)
{
	struct task_struct *collector = kthread_create(finish_detached, mod, KBUILD_MODNAME);

	if (IS_ERR(collector)) {
		sm_fail(err, "cannot start a thread: out of memory or of process ids");
		return -ENOMEM;
	}
	down(&mod->turn);
	mod->detached = start(mod, cfg, err);
	if (IS_ERR(mod->detached))
		goto unwind;
	mod->collector = get_task_struct(collector);
	wake_up_process(collector);
	return 0;

unwind:
	up(&mod->turn);
	kthread_stop(collector);
	sm_kept_free(&mod->kept);
	spinmod_check_for_leaks();
	return PTR_ERR(mod->detached);
}

void spinmod_runner_init(struct spinmod *mod, bool emulated)
{
	sema_init(&mod->turn, 1);
	mutex_init(&mod->refusal_lock);
	sm_result_init(&mod->last);
	/* On one CPU, in case the counters are not in step. */
	preempt_disable();
	sm_machine_init(&mod->machine, SM_BACKEND_KERNEL, emulated, CALIBRATION_NS);
	preempt_enable();
	mod->machine.kept = &mod->kept;
}

void spinmod_runner_exit(struct spinmod *mod)
{
	WRITE_ONCE(mod->unloading, true);
	/* The turn comes first, or kthread_stop() could end the collector before it has begun. */
	down(&mod->turn);
	if (mod->collector) {
		kthread_stop(mod->collector);
		put_task_struct(mod->collector);
	}
	sm_result_free(&mod->last);
	up(&mod->turn);
	sm_kept_free(&mod->kept);
	spinmod_check_for_leaks();
}
