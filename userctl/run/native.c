// SPDX-License-Identifier: GPL-2.0-only
/* The native backend: the engine on pinned threads of this process. */
#include <pthread.h>
#include <sched.h>
#include <signal.h>

#include "core/engine/run.h"
#include "userctl/base/memory.h"
#include "userctl/base/signals.h"
#include "userctl/run/backend.h"

#define STACK_BYTES (256UL * 1024)
/* How often the threads' parent looks for Ctrl-C. */
#define CHECK_NS (100 * SM_NS_PER_MS)

struct workers {
	u32 go;
	u32 running;
};

struct worker {
	struct workers *all;
	struct sm_thread *t;
	pthread_t thread;
};

static void *worker_main(void *data)
{
	struct worker *worker = data;
	struct workers *all = worker->all;

	/* Sleep until all exist: spinning could take the CPU from the one that creates them. */
	while (!sm_load_acquire(&all->go))
		sm_host_wait(&all->go, 0, CHECK_NS);
	sm_run_thread(worker->t);
	if (!__atomic_sub_fetch(&all->running, 1, __ATOMIC_RELEASE))
		sm_host_wake(&all->running);
	return NULL;
}

static int start_worker(struct worker *worker)
{
	unsigned long mask[SM_MAX_CPUS / 64] = { 0 };
	pthread_attr_t attr;
	int ret = pthread_attr_init(&attr);

	if (ret)
		return ret;
	CPU_SET_S(worker->t->cpu, sizeof(mask), (cpu_set_t *)mask);
	ret = pthread_attr_setaffinity_np(&attr, sizeof(mask), (cpu_set_t *)mask);
	if (!ret)
		ret = pthread_attr_setstacksize(&attr, STACK_BYTES);
	if (!ret)
		ret = pthread_create(&worker->thread, &attr, worker_main, worker);
	pthread_attr_destroy(&attr);
	return ret;
}

/* Returns once the run is over: 0, or -errno with the reason in @err if it never began. */
static int run_threads(struct sm_run *run, struct sm_error *err)
{
	struct worker *workers = xcalloc(run->cfg.threads, sizeof(*workers));
	struct workers all = { 0 };
	u32 started, running;
	sigset_t signals, old;
	int ret = 0;

	/* Signals go to this thread, and do not cut a backoff sleep short. */
	sigfillset(&signals);
	pthread_sigmask(SIG_SETMASK, &signals, &old);
	for (started = 0; started < run->cfg.threads; started++) {
		workers[started].all = &all;
		workers[started].t = run->threads[started];
		ret = start_worker(&workers[started]);
		if (ret) {
			sm_fail(err, "cannot start thread %u on CPU %d: %s", started,
				workers[started].t->cpu, strerror(ret));
			sm_run_stop(run, SM_STATUS_ABORTED, "a thread could not be started");
			break;
		}
	}
	pthread_sigmask(SIG_SETMASK, &old, NULL);
	all.running = started;
	sm_store_release(&all.go, 1);
	sm_host_wake(&all.go);

	while ((running = sm_load_acquire(&all.running))) {
		if (interrupted())
			sm_run_stop(run, SM_STATUS_ABORTED, "interrupted by a signal");
		sm_host_wait(&all.running, running, CHECK_NS);
	}
	while (started)
		pthread_join(workers[--started].thread, NULL);
	free(workers);
	return ret ? -EAGAIN : 0;
}

int native_run(const struct sm_config *cfg, const struct sm_machine *machine, struct sm_result *res,
	       struct sm_error *err)
{
	struct sm_run *run;
	int ret = sm_run_create(cfg, machine, &run, err);

	if (ret)
		return ret;
	ret = run_threads(run, err);
	if (!ret && sm_run_collect(run, res))
		out_of_memory();
	sm_run_destroy(run);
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
