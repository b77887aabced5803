// SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only
/*
 * A thread's life: meet, enter the context, pass the gate, work, leave.
 *
 * There are two barriers because a thread that waits for long with interrupts
 * off can deadlock with a peer that is sending it an IPI.  The long wait is
 * the meeting, where anything may interrupt; the gate gives up quickly.
 */
#include "core/engine/busy.h"
#include "core/engine/run.h"
#include "core/engine/wait.h"

#define MEETING_SPIN_NS (2 * SM_NS_PER_MS)
#define MEETING_NAP_NS (20 * SM_NS_PER_MS)
/* Far longer than a slice, even for a virtual CPU that has to wait for a real one. */
#define MEETING_TIMEOUT_NS (3 * SM_NS_PER_S)
#define REST_NS (20 * SM_NS_PER_US)

static const char *const kind_names[] = { "none", "warmup", "probe", "bare", "observed" };

static void await_plan(struct sm_thread *t, u32 round)
{
	struct sm_meeting *meeting = &t->run->meeting;
	u64 waited_ns = 0, last_ns = sm_host_ns();

	/* Pairs with the planner's store in meet(). */
	while (sm_load_acquire(&meeting->round) == round && !sm_run_stopped(t->run)) {
		u64 now_ns = sm_host_ns();

		/* Time for which this thread was itself stopped is not held against the others. */
		waited_ns += sm_min(now_ns - last_ns, 2 * MEETING_NAP_NS);
		last_ns = now_ns;
		if (waited_ns > MEETING_TIMEOUT_NS) {
			sm_run_stop(t->run, SM_STATUS_STUCK,
				    "a thread stopped responding for 3 seconds");
		} else if (waited_ns < MEETING_SPIN_NS && !t->work.crowded) {
			sm_host_cond_resched();
			sm_relax();
		} else {
			/* Ordered before the wait's look at the round; pairs with meet(). */
			__atomic_add_fetch(&meeting->sleepers, 1, __ATOMIC_SEQ_CST);
			sm_host_wait(&meeting->round, round, MEETING_NAP_NS);
			__atomic_sub_fetch(&meeting->sleepers, 1, __ATOMIC_RELAXED);
		}
	}
}

/* The last to arrive has the run to itself, and plans.  False when the run is over. */
static bool meet(struct sm_thread *t)
{
	struct sm_run *run = t->run;
	struct sm_meeting *meeting = &run->meeting;
	u32 round = sm_load(&meeting->round);

	/* Releases this thread's tallies to the planner, which acquires them here too. */
	if (__atomic_add_fetch(&meeting->arrived, 1, __ATOMIC_ACQ_REL) < run->cfg.threads) {
		await_plan(t, round);
	} else {
		meeting->arrived = 0;
		sm_schedule(run);
		/* Either a sleeper sees the new round, or this thread sees the sleeper. */
		__atomic_store_n(&meeting->round, round + 1, __ATOMIC_SEQ_CST);
		if (__atomic_load_n(&meeting->sleepers, __ATOMIC_SEQ_CST))
			sm_host_wake(&meeting->round);
	}
	return !sm_run_stopped(run) && run->slice.kind != SM_SLICE_NONE;
}

static bool pass_gate(struct sm_thread *t)
{
	const struct sm_slice *slice = &t->run->slice;
	struct sm_gate *gate = &t->run->gate;
	u64 entered = sm_ticks(), now;
	u32 state;

	if (slice->threads &&
	    __atomic_add_fetch(&gate->arrived, 1, __ATOMIC_RELAXED) == slice->threads) {
		gate->opened_ticks = sm_ticks_ordered();
		sm_change(&gate->state, SM_GATE_SHUT, SM_GATE_OPEN);
	}
	/* Pairs with the change above, which publishes opened_ticks. */
	while ((state = sm_load_acquire(&gate->state)) == SM_GATE_SHUT) {
		if (sm_ticks() - entered > slice->limit_ticks / 2 || sm_run_stopped(t->run))
			sm_change(&gate->state, SM_GATE_SHUT, SM_GATE_MISSED);
		sm_relax();
	}
	if (state != SM_GATE_OPEN)
		return false;

	now = sm_ticks_ordered();
	t->polled_ticks = now;
	t->busy_until_ticks = gate->opened_ticks;
	t->late_ticks = (s64)(now - gate->opened_ticks);
	/* By its own counter alone, a thread cannot overstay, however the others' differ. */
	t->from_ticks = now;
	t->length_ticks = sm_min(slice->length_ticks,
				 slice->limit_ticks - sm_min(now - entered, slice->limit_ticks));
	/* In a crowd a thread may come at any time, and the earlier ones may be off their CPUs. */
	if (t->work.crowded && t->late_ticks > 0)
		t->length_ticks -= sm_min(t->late_ticks, t->length_ticks);
	return true;
}

static void work(struct sm_thread *t)
{
	struct sm_run *run = t->run;
	enum sm_slice_kind kind = run->slice.kind;
	u64 irqs = sm_host_irqs();

	if (!pass_gate(t))
		return;
	t->wait.since_ticks = 0;
	t->wait.timed_ticks = 0;
	t->until_poll = t->work.poll_hints;
	if (kind == SM_SLICE_PROBE)
		sm_pingpong_loop(t);
	else if (t->owed_sleep_ticks ? sm_sleep_owed(t) : !t->work.crowded || sm_look(t))
		(kind == SM_SLICE_OBSERVED ? run->observed_loop : run->bare_loop)(t);
	/* The kernel's counts wrap at 32 bits. */
	t->now.irqs = irqs == SM_UNKNOWN ? 0 : (u32)(sm_host_irqs() - irqs);
}

/* A CPU that goes offline, or a change of affinity, moves a pinned thread without telling it. */
static bool still_pinned(struct sm_thread *t)
{
	if (sm_host_cpu() == t->cpu)
		return true;
	sm_run_stop(t->run, SM_STATUS_ABORTED,
		    "disturbed: a thread was moved off its CPU, by hotplug or by a new affinity");
	return false;
}

struct reading {
	struct sm_usage usage;
	u64 counter[SM_MAX_COUNTERS];
};

static void take_reading(struct sm_thread *t, struct reading *reading)
{
	u32 i;

	memset(reading, 0, sizeof(*reading));
	for (i = 0; i < t->run->cfg.nr_counters; i++)
		if (!t->counter_error[i])
			t->counter_error[i] =
				sm_host_counter_read(t->counter[i], &reading->counter[i]);
	sm_host_usage(&reading->usage);
}

static void charge(struct sm_thread *t, const struct reading *before, const struct reading *after,
		   u64 worked_ns)
{
	struct sm_tally *now = &t->now;
	u32 i;

	now->cpu_ns = after->usage.cpu_ns - before->usage.cpu_ns;
	/* The kernel's own account moves only at a tick or a switch. */
	if (t->run->machine->backend == SM_BACKEND_KERNEL &&
	    after->usage.switches == before->usage.switches)
		now->cpu_ns = worked_ns;
	now->user_ns = after->usage.user_ns - before->usage.user_ns;
	now->system_ns = after->usage.system_ns - before->usage.system_ns;
	now->preemptions = after->usage.preemptions - before->usage.preemptions;
	for (i = 0; i < t->run->cfg.nr_counters; i++)
		now->counter[i] = after->counter[i] - before->counter[i];
}

static void trace(struct sm_thread *t, u64 worked_ns)
{
	const struct sm_clock *clock = &t->run->machine->clock;
	u32 i;

	for (i = 0; i < t->nr_slow; i++)
		sm_host_trace_slow(t->id, t->slow[i].lock,
				   sm_ticks_to_ns(clock, t->slow[i].wait_ticks),
				   sm_ticks_to_ns(clock, sm_ticks() - t->slow[i].end_ticks));
	t->nr_slow = 0;
	sm_host_trace_slice(t->id, kind_names[t->run->slice.kind], worked_ns, t->now.ops,
			    t->now.irqs, sm_ticks_to_ns(clock, t->now.lost_ticks));
}

static void take_part(struct sm_thread *t)
{
	struct sm_run *run = t->run;
	enum sm_slice_kind kind = run->slice.kind;
	struct reading before, after;
	u64 worked_ns = 0;

	if (run->slice.rest)
		sm_host_sleep(REST_NS);
	if (kind == SM_SLICE_PROBE && !t->pair)
		return;
	t->observed = kind != SM_SLICE_WARMUP && (kind != SM_SLICE_BARE || !run->observed_loop);

	take_reading(t, &before);
	sm_host_enter(run->cfg.context);
	if (still_pinned(t)) {
		work(t);
		still_pinned(t);
	}
	sm_host_leave(run->cfg.context);
	take_reading(t, &after);

	if (sm_load(&run->gate.state) != SM_GATE_OPEN || sm_run_stopped(run))
		return;
	worked_ns = sm_ticks_to_ns(&run->machine->clock, t->polled_ticks - t->from_ticks);
	charge(t, &before, &after, worked_ns);
	trace(t, worked_ns);
	if (kind != SM_SLICE_PROBE)
		sm_busy_calibrate(t);
}

void sm_run_thread(struct sm_thread *t)
{
	const struct sm_config *cfg = &t->run->cfg;
	u32 i;

	if (cfg->fault == SM_FAULT_ABSENT && t->id == cfg->threads - 1)
		return;
	for (i = 0; i < cfg->nr_counters; i++)
		t->counter_error[i] = sm_host_counter_open(&cfg->counters[i], &t->counter[i]);
	sm_busy_calibrate(t);
	while (meet(t))
		take_part(t);
	for (i = 0; i < cfg->nr_counters; i++)
		if (t->counter[i])
			sm_host_counter_close(t->counter[i]);
}
