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
	  "the lock to measure; 'spinctl list' and the module's impls file name them") \
	X(THREADS, threads, NUMBER(threads, 1, SM_MAX_THREADS), \
	  CHOSEN("as many as cpus, else 2"), ALL, \
	  "how many threads; more than CPUs only with context=preempt") \
	X(CPUS, cpus, CUSTOM(cpus, "a CPU list such as 0-3,8"), \
	  CHOSEN("one per core, fastest first"), ALL, \
	  "the CPUs that the threads run on, in this order") \
	X(WORKLOAD, workload, CHOICE_OF(workload, sm_workload_names), FIXED("pound"), ALL, \
	  "what the threads do; pound takes and releases the lock, over and over") \
	X(CONTEXT, context, CHOICE(context, "nopreempt", "noirq", "preempt"), \
	  CHOSEN("nopreempt; preempt natively and for a lock that sleeps"), ALL, \
	  "what may interrupt a thread: interrupts only (nopreempt), nothing (noirq), or the " \
	  "scheduler too (preempt)") \
	X(DURATION_MS, duration_ms, MILLISECONDS(duration_ns, 10 * SM_NS_PER_US), \
	  FIXED("1000"), ALL, \
	  "how long to measure") \
	X(WARMUP_MS, warmup_ms, MILLISECONDS(warmup_ns, 0), FIXED("100"), ALL, \
	  "how long to run before measuring") \
	X(SLICE_US, slice_us, TIME(slice_us, 1000, 10, SM_MAX_SLICE_US), \
	  CHOSEN("chosen by the run"), ALL, \
	  "how long the threads work before they pause and the lock is reset; also the " \
	  "longest that preemption is off") \
	X(PRETEST, pretest, CHOICE(pretest, "none", "tas", "spin"), \
	  CHOSEN("PostgreSQL's on this architecture"), KNOB(PRETEST), \
	  "when to read the lock before trying to take it: never (none), always (tas), or " \
	  "only when retrying (spin)") \
	X(WIDTH, width, CUSTOM(width, "1 or 4"), \
	  CHOSEN("PostgreSQL's on this architecture"), KNOB(WIDTH), \
	  "the size of the lock word, in bytes") \
	X(DELAY, delay, CUSTOM(delay, "none, or a hint of this CPU"), FIXED(SM_ARCH_PG_DELAY), \
	  KNOB(DELAY), \
	  "the CPU hint between two attempts to take the lock, as PostgreSQL's SPIN_DELAY()") \
	X(DELAY_COUNT, delay_count, NUMBER(delay_count, 1, 1000), FIXED("1"), KNOB(DELAY), \
	  "how many times that hint is repeated between two attempts") \
	X(BACKOFF, backoff, CHOICE(backoff, "pg", "none", "exp"), FIXED("pg"), KNOB(BACKOFF), \
	  "what a waiter does as attempts fail: sleep as PostgreSQL does (pg), go on trying " \
	  "(none), or double its hints each time (exp)") \
	X(SPINS_PER_DELAY, spins_per_delay, \
	  NUMBER_OR(spins_per_delay, 1, 1000000000, "auto", "perlock"), FIXED("auto"), \
	  KNOB(BACKOFF), \
	  "failed attempts before a waiter sleeps: adapted by each thread as in PostgreSQL " \
	  "(auto), by each lock (perlock), or a number") \
	X(SPINS_START, spins_start, NUMBER(spins_start, 1, 65535), \
	  FIXED("100"), KNOB(BACKOFF), \
	  "the value that an adapted spins_per_delay starts from") \
	X(HOLD_NS, hold_ns, TIME(hold_ns, 1, 0, SM_MAX_BUSY_NS), FIXED("0"), LOCKING, \
	  "how long a thread works while it holds the lock") \
	X(THINK_NS, think_ns, TIME(think_ns, 1, 0, SM_MAX_BUSY_NS), FIXED("0"), LOCKING, \
	  "how long a thread works, on average, between releasing the lock and taking it " \
	  "again") \
	X(THINK_DIST, think_dist, CHOICE(think_dist, "exp", "fixed"), FIXED("exp"), LOCKING, \
	  "whether think times are random and exponentially distributed (exp), or all equal " \
	  "(fixed)") \
	X(STALL_NS, stall_ns, TIME(stall_ns, 1, 0, SM_MAX_BUSY_NS), FIXED("0"), LOCKING, \
	  "how long a thread now and then stalls with the lock held, as if it had been " \
	  "preempted") \
	X(STALL_EVERY, stall_every, NUMBER(stall_every, 1, 1000000000), FIXED("1000"), LOCKING, \
	  "a thread stalls once in this many acquisitions") \
	X(DATA, data, CHOICE(data, "none", "read", "same", "other"), FIXED("same"), LOCKING, \
	  "what the holder touches: nothing (none); it reads another cache line (read), " \
	  "writes the lock's line (same) or writes another (other)") \
	X(FAST_PATH, fast_path, CHOICE(fast_path, "inline", "call"), FIXED("inline"), SIMPLE, \
	  "whether taking and releasing the lock is inlined in the loop, or behind one " \
	  "function call") \
	X(NODE, node, NUMBER(node, 0, 1023), CHOSEN("the first thread's"), ALL, \
	  "the NUMA node that the lock or cache line is allocated on") \
	X(LOCKS, locks, NUMBER(locks, 1, SM_MAX_PARTITIONS), FIXED("1"), LOCKING, \
	  "how many locks the acquisitions are spread over, as in a partitioned table") \
	X(HOT_PCT, hot_pct, NUMBER(hot_pct, 0, 100), FIXED("0"), LOCKING, \
	  "the percentage of acquisitions that go to one extra, hot lock") \
	X(PICK, pick, CHOICE(pick, "random", "own"), FIXED("random"), LOCKING, \
	  "which of several locks a thread takes: any (random), or one that no other thread " \
	  "takes (own)") \
	X(STRIDE, stride, NUMBER(stride, 8, SM_FULL_STRIDE), FIXED("512"), LOCKING, \
	  "bytes from one lock to the next, a multiple of 8") \
	X(SHARED_PCT, shared_pct, NUMBER(shared_pct, 0, 100), FIXED("90"), OWN, \
	  "the percentage of an LWLock's acquisitions that are in shared mode") \
	X(LINES, lines, NUMBER(lines, 1, SM_MAX_LINES), FIXED("16"), OWN, \
	  "how many cache lines to measure") \
	X(OP, op, CHOICE(op, "cas", "xchg", "store", "load", "add", "cas-fail", "load-cas"), \
	  FIXED("cas"), OWN, \
	  "the instruction to time; pingpong takes cas, xchg or store") \
	X(STATE, state, CHOICE(state, "own", "modified", "exclusive", "shared", "memory"), \
	  FIXED("modified"), OWN, \
	  "where the cache line is before the access: in this CPU's cache (own), in the " \
	  "other's (modified, exclusive), in both (shared) or in neither (memory)") \
	X(ATOMICS, atomics, CHOICE(atomics, "best", "llsc", "lse"), FIXED("best"), OWN, \
	  "on arm64, whether the access uses load and store exclusive (llsc) or the LSE " \
	  "atomics") \
	X(SEED, seed, NUMBER(seed, 0, ~0ULL >> 1), FIXED("1"), ALL, \
	  "the seed of every random choice, such as the lock's cache line and the think times") \
	X(PLACEMENT, placement, NUMBER_OR(placement, 0, ~0ULL >> 1, "auto"), FIXED("auto"), LOCKING, \
	  "which of the copies of the lock's code runs, since a code address affects speed; " \
	  "auto picks by the seed") \
	X(COUNTERS, counters, \
	  CUSTOM(counters, "none, or up to 8 events such as cycles,instructions,r01a2"), \
	  FIXED("none"), ALL, \
	  "the performance counters to report for each operation") \
	X(TRACE_NS, trace_ns, TIME_OR(trace_ns, 1, 0, 3600 * SM_NS_PER_S, "off"), \
	  FIXED("off"), KERNEL, \
	  "emit a trace event for each timed wait that is longer than this") \
	X(TRACE, trace, NUMBER(trace, 0, 1), FIXED("0"), KERNEL, \
	  "1 enables the trace events, for trace-cmd extract") \
	X(FAULT, fault, CHOICE(fault, "none", "hold", "absent"), FIXED("none"), ALL, \
	  "test spinmod's own timeouts, with a holder that never releases (hold) or a thread " \
	  "that never starts (absent)") \
	X(LABEL, label, CUSTOM(label, "up to 100 bytes of text"), FIXED(""), ALL, \
	  "a note to keep in the record")
/* clang-format on */

#endif
