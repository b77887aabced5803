// SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only
/* Turns what the user asked for into the effective config, or says why it cannot run. */
#include "core/config/workload.h"
#include "core/host.h"
#include "core/config/impl.h"
#include "core/config/machine.h"

/* Short enough that dropping a disturbed slice costs little. */
#define ATOMIC_SLICE_US 2000
/* Long beside PostgreSQL's sleeps. */
#define PREEMPT_SLICE_US 50000
/* The last operation of a slice should be a small part of it. */
#define OPS_PER_SLICE 100
/* A fair lock's last wait in a slice is cut, and should be one of many. */
#define TURNS_PER_SLICE 20

bool sm_param_applies(const struct sm_param *param, const struct sm_config *cfg,
		      enum sm_backend backend)
{
	if (param->kernel_only && backend != SM_BACKEND_KERNEL)
		return false;
	if (param->simple_only && !sm_config_is_simple(cfg))
		return false;
	if (param->knob && !(cfg->impl->knobs & param->knob))
		return false;
	return sm_workload_obeys(sm_workload_of(cfg), param);
}

/*
 * A sweep over locks sets knobs that only some of them have, so a parameter
 * with no effect is not an error.  It is put back, and the record says so.
 */
static int drop_ignored(struct sm_config *cfg, enum sm_backend backend, struct sm_error *err)
{
	struct sm_text value = { 0 };
	const struct sm_param *param;
	bool failed;

	sm_for_each_param(param) {
		if (!(cfg->given & sm_param_bit(param)) || sm_param_applies(param, cfg, backend))
			continue;
		sm_text_truncate(&value, 0);
		param->format(param, cfg, &value);
		if (strcmp(sm_text_str(&value), param->preset) != 0)
			cfg->ignored |= sm_param_bit(param);
		sm_config_unset(cfg, param);
	}
	failed = value.failed;
	sm_text_free(&value);
	if (!failed)
		return 0;
	sm_fail(err, "out of memory");
	return -ENOMEM;
}

static int resolve_context(struct sm_config *cfg, enum sm_backend backend, struct sm_error *err)
{
	const char *name = sm_params[SM_PARAM_CONTEXT].words[cfg->context];
	bool native = backend == SM_BACKEND_NATIVE, sleeps = cfg->impl->flags & SM_SLEEPS;

	if (!sm_given(cfg, CONTEXT))
		cfg->context = native || sleeps ? SM_CONTEXT_PREEMPT : SM_CONTEXT_NOPREEMPT;
	if (cfg->context == SM_CONTEXT_PREEMPT)
		return 0;
	if (native)
		return sm_fail(err,
			       "context=%s: needs the kernel backend; allowed natively: preempt",
			       name);
	if (sleeps)
		return sm_fail(err, "context=%s: %s sleeps; allowed with it: preempt", name,
			       cfg->impl->name);
	return 0;
}

static int resolve_lock(struct sm_config *cfg, enum sm_backend backend, struct sm_error *err)
{
	const struct sm_impl *impl = cfg->impl;
	const char *why = sm_impl_unavailable(impl, backend);

	if (why)
		return sm_fail(err, "impl=%s: %s", impl->name, why);
	if (!sm_given(cfg, PRETEST))
		cfg->pretest = SM_ARCH_PG_PRETEST ? SM_PRETEST_SPIN : SM_PRETEST_NONE;
	if (!sm_given(cfg, WIDTH))
		cfg->width = SM_ARCH_PG_WIDTH;
	if (!sm_given(cfg, SPINS_START) && impl->spins_start)
		cfg->spins_start = impl->spins_start;
	if (cfg->width == 1 && !SM_ARCH_BYTE_ATOMICS)
		return sm_fail(err,
			       "width=1: " SM_ARCH_NAME " has no one-byte atomics; allowed: 4");
	if (cfg->fault == SM_FAULT_HOLD && !sm_workload_of(cfg)->locking)
		return sm_fail(err, "fault=hold: %s has no lock; allowed: none or absent",
			       sm_workload_names[cfg->workload]);
	return 0;
}

static int refuse_cpu(u32 cpu, const struct sm_config *cfg, const struct sm_cpu_list *usable,
		      struct sm_error *err)
{
	struct sm_text asked = { 0 }, allowed = { 0 };

	sm_cpu_list_format(&cfg->cpus, &asked);
	sm_cpu_list_format(usable, &allowed);
	sm_fail(err,
		"cpus=%s: CPU %u is offline, absent or not allowed to this process; allowed: %s",
		sm_excerpt(sm_text_str(&asked)).s, cpu, sm_text_str(&allowed));
	sm_text_free(&asked);
	sm_text_free(&allowed);
	return -EINVAL;
}

static int resolve_cpus(struct sm_config *cfg, const struct sm_cpu_list *usable,
			struct sm_error *err)
{
	u32 i, cpus;
	int ret;

	if (!sm_given(cfg, CPUS))
		cfg->cpus = *usable;
	cpus = cfg->cpus.count;
	for (i = 0; sm_given(cfg, CPUS) && i < cpus; i++)
		if (!sm_cpu_list_has(usable, cfg->cpus.cpu[i]))
			return refuse_cpu(cfg->cpus.cpu[i], cfg, usable, err);
	if (!sm_given(cfg, THREADS))
		cfg->threads = sm_min(cpus, sm_given(cfg, CPUS) ? SM_MAX_THREADS : 2);

	if (cpus < sm_workload_of(cfg)->min_cpus)
		return sm_fail(err, "workload=%s: needs two CPUs, and only CPU %u is %s",
			       sm_workload_names[cfg->workload], cfg->cpus.cpu[0],
			       sm_given(cfg, CPUS) ? "in cpus" : "usable");
	ret = sm_workload_of(cfg)->check(cfg, err);
	if (ret)
		return ret;
	/* Two threads that cannot be preempted would never meet on one CPU. */
	if (cfg->threads > cpus && cfg->context != SM_CONTEXT_PREEMPT)
		return sm_fail(
			err,
			"threads=%llu: more threads than CPUs; allowed: 1 to %u, or more with context=preempt",
			cfg->threads, cpus);
	cfg->cpus.count = sm_min(cpus, cfg->threads);

	if (!sm_given(cfg, NODE))
		cfg->node = sm_host_cpu_node(cfg->cpus.cpu[0]);
	else if (!sm_host_has_node((int)cfg->node)) {
		sm_fail(err, "node=%llu: no such memory node; allowed:", cfg->node);
		for (i = 0; i <= sm_params[SM_PARAM_NODE].max; i++)
			if (sm_host_has_node((int)i))
				sm_fail_more(err, " %u", i);
		return -EINVAL;
	}
	return 0;
}

static int resolve_slice(struct sm_config *cfg, struct sm_error *err)
{
	u64 busy_us = (sm_config_busy_ns(cfg) + SM_NS_PER_US - 1) / SM_NS_PER_US;
	u64 turns_us = TURNS_PER_SLICE * sm_config_round_ns(cfg) / SM_NS_PER_US;
	u64 usual_us = cfg->context == SM_CONTEXT_PREEMPT ? PREEMPT_SLICE_US : ATOMIC_SLICE_US;

	/* Each thread should have several turns on a CPU that it shares. */
	if (cfg->threads > cfg->cpus.count)
		usual_us = SM_MAX_SLICE_US;
	if (!sm_given(cfg, SLICE_US))
		cfg->slice_us = sm_clamp(sm_max(OPS_PER_SLICE * busy_us, turns_us), usual_us,
					 SM_MAX_SLICE_US);
	if (cfg->slice_us < 2 * busy_us)
		return sm_fail(
			err,
			"slice_us=%llu: must be at least twice hold_ns, think_ns and stall_ns together; allowed with them: %llu to %d",
			cfg->slice_us, 2 * busy_us, SM_MAX_SLICE_US);
	return 0;
}

int sm_config_resolve(struct sm_config *cfg, enum sm_backend backend,
		      const struct sm_cpu_list *usable, struct sm_error *err)
{
	int ret = drop_ignored(cfg, backend, err);

	if (!ret)
		ret = resolve_context(cfg, backend, err);
	if (!ret)
		ret = resolve_lock(cfg, backend, err);
	if (!ret)
		ret = resolve_cpus(cfg, usable, err);
	return ret ? ret : resolve_slice(cfg, err);
}
