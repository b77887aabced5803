// SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only
/* Everything that could make a result's numbers mislead, said in the result itself. */
#include "core/engine/run.h"

static void warn_of_config(const struct sm_run *run, struct sm_result *res)
{
	const struct sm_config *cfg = &run->cfg;
	const struct sm_param *param;
	const char *lead = "these settings have no effect with this lock, workload or backend: ";

	sm_for_each_param(param) {
		if (cfg->ignored & sm_param_bit(param)) {
			sm_warning(res, "ignored", "%s%s", lead, param->key);
			lead = ", ";
		}
	}
	if (sm_run_crowded(run))
		sm_warning(
			res, "crowded",
			"%llu threads share %u CPU%s, so this measures the scheduler too%s",
			cfg->threads, cfg->cpus.count, cfg->cpus.count == 1 ? "" : "s",
			run->machine->backend == SM_BACKEND_KERNEL ?
				"; a kernel preempts a lock's holder only if booted with preempt=full" :
				"");
	if (res->summary.lock_node != SM_UNKNOWN && res->summary.lock_node != cfg->node)
		sm_warning(res, "node",
			   "the measured cache line is on memory node %llu, not on node %llu",
			   res->summary.lock_node, cfg->node);
	else if (res->summary.lock_node == SM_UNKNOWN && sm_given(cfg, NODE))
		sm_warning(
			res, "node",
			"the kernel would not say whether the measured cache line is on memory node %llu",
			cfg->node);
}

static void warn_of_disturbance(const struct sm_run *run, struct sm_result *res)
{
	const struct sm_summary *sum = &res->summary;
	u64 before_ps = res->transfer.before_ps, after_ps = res->transfer.after_ps;
	u64 drifted_ns = sm_ticks_to_ns(&run->machine->clock, run->progress.drifted_ticks);

	if (!sm_run_crowded(run) && sum->lost_ns > sum->measured_ns / 20)
		sm_warning(res, "disturbed",
			   "a thread was off its CPU for %s of the measured time%s",
			   sm_percent(sum->lost_ns, sum->measured_ns).s,
			   run->workload->locking && run->cfg.threads > 1 ?
				   ", which made the lock look less contended" :
				   "");
	if (sm_bare_accounts(run) & 1U << SM_ACCOUNT_DISTURBED && drifted_ns > sum->measured_ns / 4)
		sm_warning(
			res, "speed",
			"a CPU changed its speed during %s of the measured time, so hold_ns and think_ns were not kept exactly",
			sm_percent(drifted_ns, sum->measured_ns).s);
	if (sum->missed_slices > 2 + sum->slices / 4)
		sm_warning(
			res, "overlap",
			"the threads failed to start together %llu times, so something else is using their CPUs",
			sum->missed_slices);
	if (run->progress.skewed)
		sm_warning(res, "skew",
			   "the CPUs' clocks disagree, so a part of the run was thrown away");
	if (before_ps != SM_UNKNOWN && after_ps != SM_UNKNOWN &&
	    2 * sm_max(before_ps, after_ps) > 3 * sm_min(before_ps, after_ps))
		sm_warning(
			res, "moved",
			"moving a cache line took %s before the run and %s after it, so the CPUs were probably moved by a hypervisor",
			sm_duration(before_ps).s, sm_duration(after_ps).s);
}

void sm_warn(const struct sm_run *run, struct sm_result *res)
{
	if (run->machine->emulated)
		sm_warning(res, "emulated", "this CPU is emulated: the timings mean nothing");
	warn_of_config(run, res);
	warn_of_disturbance(run, res);
}
