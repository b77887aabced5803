/* SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only */
/* The machine as a run sees it, and the fitting of a config to it. */
#ifndef SPINMOD_MACHINE_H
#define SPINMOD_MACHINE_H

#include "core/config/config.h"

enum sm_backend {
	SM_BACKEND_KERNEL,
	SM_BACKEND_NATIVE,
};

static inline const char *sm_backend_name(enum sm_backend backend)
{
	return backend == SM_BACKEND_KERNEL ? "kernel" : "native";
}

/* More than a line takes to move on most machines.  A run that measures more allows for that. */
#define SM_USUAL_TRANSFER_NS 400

/* A counter's step need not be a whole number of its ticks, and is kept in parts of one. */
#define SM_TICK_PARTS 1024

/* The counter behind sm_ticks(). */
struct sm_clock {
	u64 hz; /* 0 if it does not tick */
	u64 step_parts; /* its resolution */
	u64 ordered_read_ps; /* the cost of sm_ticks_ordered(), which every sample includes */
	u64 return_ps; /* the cost of a call and its return, in this build */
	bool slow_returns; /* each is mispredicted, as under a return thunk */
};

/* The step of a counter that gave these @count differences, which it sorts.  For the tests too. */
u64 sm_clock_step_of(u64 *differences, u32 count);
/* Measure the counter against the host's clock.  Busy for about @window_ns. */
void sm_clock_calibrate(struct sm_clock *clock, u64 window_ns);

static inline u64 sm_ns_to_ticks(const struct sm_clock *clock, u64 ns)
{
	return sm_muldiv(ns, clock->hz, SM_NS_PER_S);
}

static inline u64 sm_ticks_to_ns(const struct sm_clock *clock, u64 ticks)
{
	return sm_muldiv(ticks, SM_NS_PER_S, clock->hz);
}

static inline u64 sm_ticks_to_ps(const struct sm_clock *clock, u64 ticks)
{
	return sm_muldiv(ticks, 1000 * SM_NS_PER_S, clock->hz);
}

/* The most ticks that one step adds. */
static inline u64 sm_step_ticks(const struct sm_clock *clock)
{
	return (clock->step_parts + SM_TICK_PARTS - 1) / SM_TICK_PARTS;
}

static inline u64 sm_step_ps(const struct sm_clock *clock)
{
	return sm_ticks_to_ps(clock, clock->step_parts) / SM_TICK_PARTS;
}

/* What stays the same while the host runs. */
/* Pages that outlast a run, for its locks.  Starts zeroed, and serves one run at a time. */
struct sm_kept {
	void *pages;
	size_t bytes;
	int node;
};

struct sm_machine {
	enum sm_backend backend;
	bool emulated;
	struct sm_clock clock;
	char cpu_model[SM_ARCH_ID_BYTES]; /* "" if the CPU does not say */
	char hypervisor[SM_ARCH_ID_BYTES];
	struct sm_kept *kept; /* optional, and the host's own */
};

void sm_machine_init(struct sm_machine *machine, enum sm_backend backend, bool emulated,
		     u64 calibration_ns);

/* A hypervisor's name for people, from the @signature that a record has. */
const char *sm_hypervisor_name(const char *signature);

/*
 * Choose what @cfg leaves open and check the whole of it, giving the effective
 * config.  @usable lists the CPUs in the order they should be taken: one of
 * each core first, fastest kind first.
 */
int sm_config_resolve(struct sm_config *cfg, enum sm_backend backend,
		      const struct sm_cpu_list *usable, struct sm_error *err);

/* Whether @param has an effect with @cfg's lock and workload. */
bool sm_param_applies(const struct sm_param *param, const struct sm_config *cfg,
		      enum sm_backend backend);

/* The longest that one operation keeps its thread busy on purpose. */
static inline u64 sm_config_busy_ns(const struct sm_config *cfg)
{
	return cfg->hold_ns + cfg->think_ns + cfg->stall_ns;
}

/* How long it takes for every thread to have had the lock once, if they all want one. */
static inline u64 sm_config_round_ns(const struct sm_config *cfg)
{
	u64 turn_ns = cfg->hold_ns + cfg->stall_ns / cfg->stall_every + SM_USUAL_TRANSFER_NS;

	return cfg->pick == SM_PICK_OWN ? turn_ns : cfg->threads * turn_ns;
}

/* One lock, and nothing to do but think, acquire, touch, hold and release: no general loop. */
static inline bool sm_config_is_simple(const struct sm_config *cfg)
{
	return !cfg->stall_ns && cfg->locks == 1 && !cfg->hot_pct && cfg->pick != SM_PICK_OWN &&
	       cfg->stride == SM_FULL_STRIDE && cfg->fault != SM_FAULT_HOLD;
}

/* The texts of the impls and params files. */
void sm_catalog_impls(enum sm_backend backend, struct sm_text *out);
void sm_catalog_delays(struct sm_text *out);
void sm_catalog_params(struct sm_text *out);

#endif
