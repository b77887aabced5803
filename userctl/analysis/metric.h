/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The one table of metrics.  A table, a CSV, a JSON object and a plot are each
 * a list of them, so a new metric is one entry here.
 *
 * X(NAME, key in JSON and CSV, heading, unit, whether every point's JSON and CSV have it,
 * title, formula).  point.c defines the words of the formulas; OF() may name any entry
 * above.  A formula gives NaN where the records do not say.
 */
#ifndef SPINCTL_ANALYSIS_METRIC_H
#define SPINCTL_ANALYSIS_METRIC_H

/* clang-format off */
#define METRICS(X) \
	X(OPS_PER_S, "ops_per_s", "ops/s", RATE, false, "Operations a second", THROUGHPUT) \
	X(NS_PER_OP, "ns_per_op", "time/op", NS, true, "Time for an operation", \
	  1e9 / OF(OPS_PER_S)) \
	X(TPS, "tps", "tps", COUNT, false, "Transactions a second, at 50,000 acquisitions each", \
	  OF(OPS_PER_S) / 50000) \
	/* Going round, a message is one operation of every thread. */ \
	X(RING_MS, "ring_ms", "ms", COUNT, false, \
	  "Milliseconds to pass 10 million messages round the ring", \
	  1e10 * THREADS / OF(OPS_PER_S)) \
	X(P50, "p50_ns", "p50 wait", NS, true, "Median wait", WAIT(ALL, 0.5)) \
	X(P99, "p99_ns", "p99 wait", NS, true, "Wait, 99th percentile", WAIT(ALL, 0.99)) \
	X(P999, "p999_ns", "p99.9 wait", NS, true, "Wait, 99.9th percentile", WAIT(ALL, 0.999)) \
	/* With fewer samples it would only be the longest of them. */ \
	X(P9999, "p9999_ns", "p99.99 wait", NS, false, "Wait, 99.99th percentile", \
	  WAITS_FROM(0) >= 1e4 ? WAIT(ALL, 0.9999) : NAN) \
	/* Where the waiting is out of sight only samples are timed, and they miss the longest. */ \
	X(LONGEST_WAIT, "longest_wait_ns", "max wait", NS, true, "Longest wait", \
	  isnan(SUM(longest_wait_ns)) ? NAN : LONGEST) \
	/* A wait of 10 us is no cache miss: the holder, or the waiter, was taken away. */ \
	X(SLOW_WAITS, "slow_waits_ppm", ">10 us, ppm", COUNT, false, \
	  "Waits over 10 us, in a million", 1e6 * WAITS_FROM(10000) / WAITS_FROM(0)) \
	/* The mean over the runs, so that taking turns at starving shows. */ \
	X(MIN_SHARE, "min_share", "min share", SHARE, true, \
	  "The least share of the operations that a thread got", \
	  WEIGHTED(min_share_ppm, measured_ns) / 1e6) \
	X(MAX_SHARE, "max_share", "max share", SHARE, true, \
	  "The largest share of the operations that a thread got", \
	  WEIGHTED(max_share_ppm, measured_ns) / 1e6) \
	X(EVENNESS, "evenness", "evenness", SHARE, false, "The least share, of an even one", \
	  OF(MIN_SHARE) * THREADS) \
	X(HANDOFFS, "handoff_fraction", "handoffs", SHARE, true, \
	  "Acquisitions that changed the owner", PER(handoffs, exclusive_ops)) \
	X(CPU_PER_OP, "cpu_ns_per_op", "CPU/op", NS, true, "CPU time for an operation", \
	  PER(cpu_ns, ops)) \
	X(USER_PER_OP, "user_ns_per_op", "user", NS, false, "User time for an operation", \
	  OF(CPU_PER_OP) * PER(user_ns, cpu_ns)) \
	X(SYSTEM_PER_OP, "system_ns_per_op", "system", NS, false, "System time for an operation", \
	  OF(CPU_PER_OP) - OF(USER_PER_OP)) \
	X(CPU_SECONDS, "cpu_seconds", "CPU s", COUNT, true, "Seconds of CPU time", \
	  SUM(cpu_ns) / 1e9) \
	X(BUSY_CPUS, "busy_cpus", "CPUs busy", COUNT, false, "CPUs kept busy", \
	  PER(cpu_ns, measured_ns)) \
	X(SPINS_PER_OP, "spins_per_op", "spins/op", COUNT, true, "Spins for an operation", \
	  PER(spins, ops)) \
	X(SLEEPS_PER_S, "sleeps_per_s", "sleeps/s", COUNT, true, "Backoff sleeps a second", \
	  1e9 * PER(sleeps, measured_ns)) \
	X(SLEEP, "sleep_ns", "sleep", NS, false, "Mean length of a backoff sleep", \
	  PER(sleep_ns, sleeps)) \
	X(IRQS_PER_S, "irqs_per_s", "irqs/s", COUNT, false, "Interrupts a second", \
	  EVENTS_PER_S(irqs)) \
	X(PREEMPTIONS_PER_S, "preemptions_per_s", "preempted/s", COUNT, false, \
	  "Preemptions a second", EVENTS_PER_S(preemptions)) \
	X(GAPS_PER_S, "gaps_per_s", "gaps/s", COUNT, false, "Gaps a second", EVENTS_PER_S(gaps)) \
	X(TRANSFER, "transfer_ns", "transfer", NS, true, "One transfer of a cache line", \
	  MEDIAN_TRANSFER) \
	X(SPIN_FRACTION, "spin_fraction", "waiting", SHARE, true, \
	  "CPU time spent waiting for the lock", WEIGHTED(spin_fraction_ppm, cpu_ns) / 1e6) \
	X(HANDOFF_P50, "handoff_p50_ns", "handoff", NS, true, "Median wait for a handoff", \
	  WAIT(HANDOFF, 0.5)) \
	X(KEPT_P50, "kept_p50_ns", "kept", NS, true, "Median wait for a lock that was kept", \
	  WAIT(KEPT, 0.5))
/* clang-format on */

#define METRIC_ID(NAME, key, heading, unit, exported, title, formula) METRIC_##NAME,
enum metric_id {
	METRIC_NONE, /* ends a list */
	METRICS(METRIC_ID) NR_METRICS,
};

#define METRIC_LIST(...) ((const enum metric_id[]){ __VA_ARGS__, METRIC_NONE })

enum metric_unit {
	UNIT_RATE, /* operations a second */
	UNIT_NS,
	UNIT_SHARE, /* a fraction, shown as a percentage */
	UNIT_COUNT,
};

struct metric {
	const char *key;
	const char *heading;
	enum metric_unit unit;
	const char *title;
};

extern const struct metric metrics[NR_METRICS];

#endif
