/* SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only */
/* A lock as the engine sees it, and the registry of locks.  To write one, see core/lock.h. */
#ifndef SPINMOD_IMPL_H
#define SPINMOD_IMPL_H

#include "core/base/facts.h"
#include "core/config/machine.h"

/* The parameters that a lock obeys. */
#define SM_KNOB_PRETEST 0x1
#define SM_KNOB_WIDTH 0x2
#define SM_KNOB_DELAY 0x4 /* delay and delay_count */
#define SM_KNOB_BACKOFF 0x8 /* backoff, spins_per_delay and spins_start */

/* It may sleep, and so needs context=preempt. */
#define SM_SLEEPS 0x1
/* It waits in the host's code, where a wait cannot be counted or cut short. */
#define SM_HOST_WAITS 0x2
/* It is a control that excludes nobody, and is exempt from the check. */
#define SM_NO_EXCLUSION 0x4
/* It is an LWLock itself: it obeys sm_thread.shared, and workload=lwlock does not wrap it. */
#define SM_SHARES 0x8
/* It calls sm_wait_begin() and sm_wait_end(), but spins in code of its own, uncounted. */
#define SM_OWN_SPINS 0x10
/*
 * It is no lock: its acquire adds one to a count, and there is no critical
 * section.  The count is sm_impl.count's, plus each thread's node[0].
 */
#define SM_LOCKLESS 0x20
/*
 * It finds its memory by itself, not through the @lock and @t that it is given.
 * Those are what keep it from starting during a think, so it needs a fence.
 */
#define SM_OWN_MEMORY 0x40

/* Where a lock exists.  Its folder decides this, and the registry's generator sets it. */
enum sm_home {
	SM_ANYWHERE,
	SM_KERNEL_ONLY,
	SM_NATIVE_ONLY,
};

struct sm_result;
struct sm_run;
struct sm_thread;

/* Works until the slice ends. */
typedef void sm_loop_fn(struct sm_thread *t);

struct sm_loops {
	sm_loop_fn *bare[SM_NR_DATA];
	sm_loop_fn *calling[SM_NR_DATA];
	sm_loop_fn *observed;
	sm_loop_fn *working;
	sm_loop_fn *working_calling;
	sm_loop_fn *general;
	sm_loop_fn *lwlock;
	/* Optional, for SM_SHARES: workload=lwlock's bare loops, all shared and in both modes. */
	sm_loop_fn *reading[SM_NR_DATA];
	sm_loop_fn *mixed[SM_NR_DATA];
};

/*
 * A lock's machine code.  Where code lies moves its speed by more than most
 * patches do, so it is there many times over, and a run takes one placement.
 * The build supplies this for the registry's locks; a lock in another host
 * brings its own.
 */
struct sm_code {
	/* Of the instructions and constants, whatever their address and the lock's name. */
	u64 hash;
	/* The lock at each address, with loops and a slow path of its own.  Ends with NULL. */
	const struct sm_impl *const *placements;
};

struct sm_impl {
	const char *name;
	const char *description;
	u32 knobs;
	u32 flags;
	enum sm_home home;
	/* Optional.  Why the kernel refuses it, if @home is SM_NATIVE_ONLY. */
	const char *why_native;
	/* Optional.  The bytes that it uses, if it has no width: the least stride. */
	u32 size;
	/* Optional.  The lock's own default for spins_start. */
	u32 spins_start;
	/* Shared by all of its placements.  Without it, the lock is its own only placement. */
	const struct sm_code *code;
	/* Optional.  Why this CPU cannot run the lock, or NULL if it can. */
	const char *(*unavailable)(void);
	/* Optional.  Called on the zeroed lock before every slice. */
	void (*init)(void *lock);
	/* Optional.  Adds to the record's impl lines. */
	void (*describe)(struct sm_facts *facts);
	/* Optional.  For an atomic that counts its operations: the count at @lock after a slice. */
	u64 (*count)(const void *lock);
	/*
	 * Optional.  The lock lives in another host, such as a PostgreSQL server, and
	 * this runs the effective @cfg there.  0 and a result, or -errno and a reason.
	 */
	int (*run)(const struct sm_config *cfg, const struct sm_machine *machine,
		   struct sm_result *res, struct sm_error *err);
	/* By [width == 4][pretest == tas], or at [0][0] for a lock without those knobs. */
	const struct sm_loops *loops[2][2];
};

/*
 * Generated, and ends with NULL.  Builds of one lock for different CPUs share
 * its name and stand together, the most demanding first.
 */
extern const struct sm_impl *const sm_impls[];

/* The build of lock @name that suits this CPU, or NULL if there is no such lock. */
const struct sm_impl *sm_impl_find(const char *name);
/* The next lock from sm_impls[*@index] on, one build of each. */
const struct sm_impl *sm_impl_next(u32 *index);
/* Why @impl cannot run here on @backend, or NULL if it can. */
const char *sm_impl_unavailable(const struct sm_impl *impl, enum sm_backend backend);

/* How many code addresses @impl can run at: at least 1. */
u32 sm_impl_placements(const struct sm_impl *impl);
/* @impl at placement @n, modulo their number.  A run takes its loops and its init from this. */
const struct sm_impl *sm_impl_placed(const struct sm_impl *impl, u64 n);
/* Equal for locks of the same machine code.  SM_UNKNOWN if nobody has hashed it. */
u64 sm_impl_code_hash(const struct sm_impl *impl);

#define sm_for_each_impl(impl, index) for ((index) = 0; ((impl) = sm_impl_next(&(index)));)

#endif
