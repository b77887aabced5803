/* SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only */
/*
 * The one table of parameters.  It feeds insmod, the run file, spinctl's
 * flags, their help, and the record.
 *
 * X(NAME, key, type, default, where it applies, help).  core/config/config.c defines
 * the types.  A default that is not a value is chosen by sm_config_resolve().
 */
#ifndef SPINMOD_PARAMS_H
#define SPINMOD_PARAMS_H

/* clang-format off */
#define SM_PARAMS(X) \
	X(IMPL, impl, CUSTOM(impl, "a lock's name"), FIXED("pg"), LOCKING, \
	  "the lock to measure") \
	X(THREADS, threads, NUMBER(threads, 1, SM_MAX_THREADS), \
	  CHOSEN("as many as cpus, else 2"), ALL, \
	  "how many threads; more than CPUs only with context=preempt") \
	X(CPUS, cpus, CUSTOM(cpus, "a CPU list such as 0-3,8"), \
	  CHOSEN("one per core, fastest first"), ALL, \
	  "where the threads run, in this order") \
	X(WORKLOAD, workload, CHOICE_OF(workload, sm_workload_names), FIXED("pound"), ALL, \
	  "what the threads do") \
	X(CONTEXT, context, CHOICE(context, "nopreempt", "noirq", "preempt"), \
	  CHOSEN("nopreempt; preempt natively and for a lock that sleeps"), ALL, \
	  "what may interrupt a slice") \
	X(DURATION_MS, duration_ms, MILLISECONDS(duration_ns, 10 * SM_NS_PER_US), \
	  FIXED("1000"), ALL, \
	  "how long to measure") \
	X(WARMUP_MS, warmup_ms, MILLISECONDS(warmup_ns, 0), FIXED("100"), ALL, \
	  "how long to run before measuring") \
	X(SLICE_US, slice_us, TIME(slice_us, 1000, 10, SM_MAX_SLICE_US), \
	  CHOSEN("chosen by the run"), ALL, \
	  "the longest stretch without preemption") \
	X(PRETEST, pretest, CHOICE(pretest, "none", "tas", "spin"), \
	  CHOSEN("PostgreSQL's on this architecture"), KNOB(PRETEST), \
	  "the unlocked test: never, before every attempt, or only when retrying") \
	X(WIDTH, width, CUSTOM(width, "1 or 4"), \
	  CHOSEN("PostgreSQL's on this architecture"), KNOB(WIDTH), \
	  "bytes in the lock word") \
	X(DELAY, delay, CUSTOM(delay, "none, or a hint of this CPU"), FIXED(SM_ARCH_PG_DELAY), \
	  KNOB(DELAY), \
	  "SPIN_DELAY, the hint between two attempts") \
	X(DELAY_COUNT, delay_count, NUMBER(delay_count, 1, 1000), FIXED("1"), KNOB(DELAY), \
	  "how many times to repeat the hint") \
	X(BACKOFF, backoff, CHOICE(backoff, "pg", "none", "exp"), FIXED("pg"), KNOB(BACKOFF), \
	  "PostgreSQL's sleeps, plain spinning, or twice the hints after each failure") \
	X(SPINS_PER_DELAY, spins_per_delay, \
	  NUMBER_OR(spins_per_delay, 1, 1000000000, "auto", "perlock"), FIXED("auto"), \
	  KNOB(BACKOFF), \
	  "spins before a sleep: adapted by each thread, adapted by each lock, or fixed") \
	X(SPINS_START, spins_start, NUMBER(spins_start, 1, 65535), \
	  FIXED("100"), KNOB(BACKOFF), \
	  "where the adaptive spins_per_delay starts") \
	X(HOLD_NS, hold_ns, TIME(hold_ns, 1, 0, SM_MAX_BUSY_NS), FIXED("0"), LOCKING, \
	  "time spent inside the lock") \
	X(THINK_NS, think_ns, TIME(think_ns, 1, 0, SM_MAX_BUSY_NS), FIXED("0"), LOCKING, \
	  "the mean time that a thread works between two acquisitions") \
	X(THINK_DIST, think_dist, CHOICE(think_dist, "exp", "fixed"), FIXED("exp"), LOCKING, \
	  "think times are random (exponential), as real arrivals are, or all equal") \
	X(STALL_NS, stall_ns, TIME(stall_ns, 1, 0, SM_MAX_BUSY_NS), FIXED("0"), LOCKING, \
	  "how long a holder stalls with the lock held") \
	X(STALL_EVERY, stall_every, NUMBER(stall_every, 1, 1000000000), FIXED("1000"), LOCKING, \
	  "a thread stalls once in this many acquisitions") \
	X(DATA, data, CHOICE(data, "none", "read", "same", "other"), FIXED("same"), LOCKING, \
	  "inside the lock: nothing, read another line, write the lock's line, write another") \
	X(FAST_PATH, fast_path, CHOICE(fast_path, "inline", "call"), FIXED("inline"), SIMPLE, \
	  "inlined in the loop, or behind a function call for each operation") \
	X(NODE, node, NUMBER(node, 0, 1023), CHOSEN("the first thread's"), ALL, \
	  "the memory node of the lock or line") \
	X(LOCKS, locks, NUMBER(locks, 1, SM_MAX_PARTITIONS), FIXED("1"), LOCKING, \
	  "the number of partitions") \
	X(HOT_PCT, hot_pct, NUMBER(hot_pct, 0, 100), FIXED("0"), LOCKING, \
	  "the share of acquisitions that go to one more, hot lock") \
	X(PICK, pick, CHOICE(pick, "random", "own"), FIXED("random"), LOCKING, \
	  "which partition a thread takes: any, or one that is its own") \
	X(STRIDE, stride, NUMBER(stride, 8, SM_FULL_STRIDE), FIXED("512"), LOCKING, \
	  "bytes from one lock to the next, a multiple of 8") \
	X(SHARED_PCT, shared_pct, NUMBER(shared_pct, 0, 100), FIXED("90"), OWN, \
	  "the share of lwlock acquisitions in shared mode") \
	X(LINES, lines, NUMBER(lines, 1, SM_MAX_LINES), FIXED("16"), OWN, \
	  "the cache lines to visit") \
	X(OP, op, CHOICE(op, "cas", "xchg", "store", "load", "add", "cas-fail", "load-cas"), \
	  FIXED("cas"), OWN, \
	  "the access to time; pingpong spins on cas or xchg, or polls by load and then stores") \
	X(STATE, state, CHOICE(state, "own", "modified", "exclusive", "shared", "memory"), \
	  FIXED("modified"), OWN, \
	  "where the line is before the access") \
	X(ATOMICS, atomics, CHOICE(atomics, "best", "llsc", "lse"), FIXED("best"), OWN, \
	  "on arm64, which atomics the access uses") \
	X(SEED, seed, NUMBER(seed, 0, ~0ULL >> 1), FIXED("1"), ALL, \
	  "picks the lock's cache line and every random choice") \
	X(PLACEMENT, placement, NUMBER_OR(placement, 0, ~0ULL >> 1, "auto"), FIXED("auto"), LOCKING, \
	  "which copy of the lock's code runs, modulo their number; auto goes by the seed") \
	X(COUNTERS, counters, \
	  CUSTOM(counters, "none, or up to 8 events such as cycles,instructions,r01a2"), \
	  FIXED("none"), ALL, \
	  "performance counters to read between slices") \
	X(TRACE_NS, trace_ns, TIME_OR(trace_ns, 1, 0, 3600 * SM_NS_PER_S, "off"), \
	  FIXED("off"), KERNEL, \
	  "emit a trace event for a sampled wait longer than this") \
	X(TRACE, trace, NUMBER(trace, 0, 1), FIXED("0"), KERNEL, \
	  "1 enables the trace events, for trace-cmd extract") \
	X(FAULT, fault, CHOICE(fault, "none", "hold", "absent"), FIXED("none"), ALL, \
	  "prove the guards: a holder that never releases, or a thread that never arrives") \
	X(LABEL, label, CUSTOM(label, "up to 100 bytes of text"), FIXED(""), ALL, \
	  "a note to keep in the record")
/* clang-format on */

#endif
