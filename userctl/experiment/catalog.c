// SPDX-License-Identifier: GPL-2.0-only
/* The experiments, and the figures that their authors published. */
#include "userctl/experiment/answer.h"

/* clang-format off */
#define VARIANTS(...) ((const struct part_variant[]){ __VA_ARGS__, { 0 } })
#define FIGURES(...) ((const struct figure[]){ __VA_ARGS__, { 0 } })

#define TAS_VS_CAS(part_name, part_title, think_ns)                                                \
	.name = part_name, .title = part_title, .settings = "data=read,width=4,think_ns=" think_ns, \
	.load = LOAD_FAST_CORES, .need = NEED_FULL_LOAD,                                           \
	.variants = VARIANTS({ "tas", "tas" }, { "cas", "cas" }),                                  \
	.headline = METRIC_TPS, .details = METRIC_LIST(METRIC_HANDOFFS, METRIC_MIN_SHARE,           \
						    METRIC_P99, METRIC_LONGEST_WAIT)

static const struct part tas_vs_cas[] = {
	{
		TAS_VS_CAS("no-think", "TAS against CAS, with no think time", "0"),
		.credit = "Tom Lane, pgsql-hackers: PostgreSQL's clients pounding one spinlock, on the M1's four fast cores.",
		.figures = FIGURES(
			{ "Apple M1", "1 client", "cas", 2174.1 / 2126.5, .threads = 1 },
			{ "Apple M1", "2 clients", "cas", 858.8 / 1816.1, .threads = 2 },
			{ "Apple M1", "4 clients", "cas", 519.1 / 714.2, .threads = 4 }),
	},
	{ TAS_VS_CAS("think", "TAS against CAS, with 100 ns of think time", "100") },
	{ 0 },
};

#define FULL .threads_per_cpu = 1
#define FOURFOLD .threads_per_cpu = 4

static const struct part pretest[] = {
	{
		.name = "placement",
		.title = "The unlocked test: none, in TAS, or only in TAS_SPIN",
		.about = "The test reads the lock, and skips the atomic instruction if it is taken. In PostgreSQL's TAS macro it precedes every attempt, and in TAS_SPIN only the retries.",
		.settings = "context=preempt,think_ns=100",
		.load = LOAD_OVERLOAD,
		.need = NEED_FULL_LOAD,
		.variants = VARIANTS({ "pretest=none", "none" }, { "pretest=tas", "in TAS" },
				     { "pretest=spin", "in TAS_SPIN" }),
		.headline = METRIC_OPS_PER_S,
		.details = METRIC_LIST(METRIC_HANDOFFS, METRIC_MIN_SHARE, METRIC_CPU_PER_OP, METRIC_SLEEPS_PER_S),
		.credit = "Tom Lane, pgsql-hackers, \"spinlocks on HP-UX\", 2011: pgbench -S, where the spinlock is a small part of a transaction. His 32 and 128 clients are held against one and four threads for each CPU.",
		.figures = FIGURES(
			{ "32-CPU Opteron", "32 clients", "in TAS", 188486.0 / 227349, FULL },
			{ "32-CPU Opteron", "32 clients", "in TAS_SPIN", 201658.0 / 227349, FULL },
			{ "32-CPU Opteron", "128 clients", "in TAS", 260813.0 / 269235, FOURFOLD },
			{ "32-CPU Opteron", "128 clients", "in TAS_SPIN", 271273.0 / 269235, FOURFOLD },
			{ "POWER7", "32 clients", "in TAS", 131731.0 / 126823, FULL },
			{ "POWER7", "32 clients", "in TAS_SPIN", 130661.0 / 126823, FULL },
			{ "POWER7", "128 clients", "in TAS", 111340.0 / 131566, FOURFOLD },
			{ "POWER7", "128 clients", "in TAS_SPIN", 133063.0 / 131566, FOURFOLD }),
	},
	{ 0 },
};

#define ARM_DELAY_THREAD "Tom Lane, pgsql-hackers, \"Add spin_delay() implementation for Arm in s_lock.h\": "

/* These figures are times, so the baseline's is on top. */
static const struct part spin_delay[] = {
	{
		.name = "control",
		.title = "A ring of queues, without the lock and with it",
		.about = "Each thread passes messages to the next. With pg, it also takes one shared spinlock, PostgreSQL's, for each message.",
		.settings = "workload=ring,think_ns=0",
		.load = LOAD_FAST_CORES,
		.need = NEED_FULL_LOAD,
		.variants = VARIANTS({ "empty", "no lock" }, { "pg", "pg" }),
		.headline = METRIC_RING_MS,
		.credit = ARM_DELAY_THREAD "PostgreSQL's shared message queues, with a leader beside the workers; best of three.",
		.figures = FIGURES(
			{ "Xeon W-2245", "1 worker", "pg", 1386.0 / 1346, .threads = 1 },
			{ "Xeon W-2245", "4 workers", "pg", 1303.0 / 3313, .threads = 4 },
			{ "Xeon W-2245", "8 workers", "pg", 1373.0 / 7660, .threads = 8 }),
	},
	{
		.name = "hints",
		.title = "A ring of queues, with each delay hint and with CAS",
		.about = "A hint is the instruction that a waiter runs between attempts. The cas variant has none, and takes the lock with compare-and-swap.",
		.settings = "workload=ring,impl=tas,think_ns=0",
		.load = LOAD_FAST_CORES,
		.need = NEED_FULL_LOAD,
		.variants = VARIANTS({ "delay=none", "no hint" }, { "cas,delay=none", "cas" }),
		.each_delay = true,
		.headline = METRIC_RING_MS,
		.credit = ARM_DELAY_THREAD "the same test.",
		.figures = FIGURES(
			{ "Apple M1", "1 worker", "isb", 1630.0 / 1644, .threads = 1 },
			{ "Apple M1", "4 workers", "isb", 3495.0 / 3405, .threads = 4 },
			{ "Apple M1", "8 workers", "isb", 19542.0 / 19261, .threads = 8 },
			{ "Apple M1", "1 worker", "cas", 1630.0 / 1609, .threads = 1 },
			{ "Apple M1", "4 workers", "cas", 3495.0 / 3397, .threads = 4 },
			{ "Apple M1", "8 workers", "cas", 19542.0 / 20093, .threads = 8 }),
	},
	{ 0 },
};

static const struct part spin_vs_futex[] = {
	{
		.name = "loads",
		.title = "Spinning against sleeping, from low load to fourfold",
		.about = "The spin variants are PostgreSQL's spinlock, whose number of spins before a sleep adapts for each thread, is fixed at 10, or adapts for each lock. The others are mutexes.",
		/* Adapting by lock can only matter where the locks differ. */
		.settings = "context=preempt,hold_ns=100,think_ns=500,locks=4,hot_pct=70",
		.load = LOAD_LEVELS,
		.need = NEED_EVERY_LOAD,
		.variants = VARIANTS({ "pg", "spin adaptive" },
				     { "pg,spins_per_delay=10", "spin fixed 10" },
				     { "pg,spins_per_delay=perlock", "spin per lock" },
				     { "futex", "futex" },
				     { "pthread-mutex", "pthread-mutex" },
				     { "pthread-adaptive", "pthread-adaptive" },
				     { "kmutex", "kmutex" }),
		.headline = METRIC_OPS_PER_S,
		.details = METRIC_LIST(METRIC_CPU_PER_OP, METRIC_USER_PER_OP, METRIC_SYSTEM_PER_OP, METRIC_LONGEST_WAIT),
		.credit = "Nils Goroll and Tom Lane, pgsql-hackers: PostgreSQL with pthread mutexes for its spinlocks. Overloaded, the spinlock's throughput fell to half.",
		.figures = FIGURES(
			{ "", "half load", "pthread-mutex", 1 / 1.25, .threads_per_cpu = 0.5 },
			{ "", "half load", "pthread-mutex", 1.4, .threads_per_cpu = 0.5,
			  .per_cpu_second = true }),
	},
	{ 0 },
};

static const struct part tipping_point[] = {
	{
		.name = "lwlocks",
		.title = "LWLocks: one hot lock beside 16 partitions",
		.about = "A guard is the spinlock that protected an LWLock's state before PostgreSQL 9.5: pg is PostgreSQL's own, and mcs a queue lock. Since 9.5 the state is one atomic word.",
		.settings = "workload=lwlock,shared_pct=90,locks=16,hot_pct=70,hold_ns=50,think_ns=200",
		.load = LOAD_ALL_CPUS,
		.need = NEED_EVERY_LOAD,
		.variants = VARIANTS({ "pg", "pg guard" }, { "mcs", "mcs guard" },
				     { "lwlock-atomic", "atomic" }),
		.headline = METRIC_OPS_PER_S,
		.details = METRIC_LIST(METRIC_SPINS_PER_OP, METRIC_CPU_PER_OP, METRIC_P99, METRIC_LONGEST_WAIT),
		.by_lock = true,
		.credit = "Robert Haas, pgsql-hackers: at 64 cores s_lock took 23.8% of the CPU, 54.7% of that under LWLockAcquire and 40.9% under LWLockRelease, a ratio of 1.34. The profile could not say on which lock.",
	},
	{ 0 },
};

/* Each stall adds 10 ns to the mean operation, so any difference is the waiters' doing. */
#define STALLED(impl, part_name, what)                                                             \
	.name = part_name, .title = "A stalled holder of " what,                                   \
	.about = "A variant such as \"10 us in 1000\" stalls for 10 us with the lock held, once in 1000 acquisitions.", \
	.settings = "context=preempt,think_ns=100," impl, .load = LOAD_FULL,                       \
	.variants = VARIANTS({ "stall_ns=0", "no stall" },                                         \
			     { "stall_ns=10000,stall_every=1000", "10 us in 1000" },               \
			     { "stall_ns=1000000,stall_every=100000", "1 ms in 100000" }),         \
	.details = METRIC_LIST(METRIC_OPS_PER_S, METRIC_CPU_PER_OP, METRIC_SLEEPS_PER_S, METRIC_LONGEST_WAIT)

static const struct part stalled_holder[] = {
	{
		STALLED("impl=pg", "pg", "PostgreSQL's spinlock"),
		.need = NEED_FULL_LOAD,
		.credit = "Salvatore Dipietro, linux-kernel, 2026: as reported second-hand, Linux 7.0 halved the throughput and left 55% of the CPU in s_lock, which was blamed on holders that were preempted or faulted. The stalls here are not fitted to those.",
		.figures = FIGURES(
			{ "96-CPU Graviton4", "real stalls", "10 us in 1000", 0.5, FULL },
			{ "96-CPU Graviton4", "real stalls", "1 ms in 100000", 0.5, FULL }),
	},
	{ STALLED("impl=pg,backoff=none", "no-backoff", "a spinlock that never sleeps") },
	{ STALLED("impl=mcs", "mcs", "an MCS lock"), .need = NEED_FULL_LOAD },
	{ STALLED("impl=futex", "futex", "a futex lock"), .need = NEED_FULL_LOAD },
	{ STALLED("impl=pthread-mutex", "pthread-mutex", "a pthread mutex") },
	{ STALLED("impl=kmutex", "kmutex", "the kernel's mutex"), .need = NEED_FULL_LOAD },
	{ 0 },
};

static const struct part scheduler_noise[] = {
	{
		.name = "contexts",
		.title = "One run with preemption, without it, and without interrupts",
		.about = "Under preempt the kernel may take a thread's CPU away, under nopreempt it may only interrupt it, and under noirq it may do neither.",
		/* Backoff sleeps, or a lock busy enough to starve, would make a tail of their own. */
		.settings = "backoff=none,hold_ns=100,think_ns=400,slice_us=10000",
		.load = LOAD_PAIR,
		.need = NEED_FULL_LOAD,
		.variants = VARIANTS({ "context=preempt", "preempt" },
				     { "context=nopreempt", "nopreempt" },
				     { "context=noirq", "noirq" }),
		.details = METRIC_LIST(METRIC_P50, METRIC_P99, METRIC_P9999, METRIC_LONGEST_WAIT,
				   METRIC_SLOW_WAITS, METRIC_PREEMPTIONS_PER_S, METRIC_IRQS_PER_S, METRIC_GAPS_PER_S),
	},
	{ 0 },
};

#define COUNTER(part_name, part_title, think_ns)                                                   \
	.name = part_name, .title = part_title, .settings = "think_ns=" think_ns,                  \
	.about = "Threads add one to a counter: under PostgreSQL's spinlock, under a bit lock as in a buffer header, with a compare-and-swap loop, with a fetch-and-add, or each to its own.", \
	.load = LOAD_ALL_CPUS,                                                                     \
	.variants = VARIANTS({ "pg", "spinlock" }, { "bit-lock", "bit-lock" },                     \
			     { "cas-loop", "cas-loop" }, { "fetch-add", "fetch-add" },             \
			     { "per-thread", "per-thread" }),                                      \
	.headline = METRIC_OPS_PER_S, .details = METRIC_LIST(METRIC_MIN_SHARE, METRIC_CPU_PER_OP)

/* Without think time a spinlock can win by putting its waiters to sleep, so that part answers nothing. */
static const struct part lock_or_atomic[] = {
	{ COUNTER("think", "One counter, with 100 ns of think time", "100"), .need = NEED_FULL_LOAD },
	{ COUNTER("no-think", "One counter, with no think time", "0") },
	{ 0 },
};

static const struct part padding[] = {
	{
		.name = "strides",
		.title = "A lock for each thread, ever closer together",
		.about = "Each variant is named by the spacing of the locks. No lock is shared, so any loss is false sharing.",
		.settings = "pick=own,think_ns=0",
		.load = LOAD_FEW_CORES,
		.need = NEED_FULL_LOAD,
		.variants = VARIANTS({ "stride=512", "512 bytes" }, { "stride=256", "256 bytes" },
				     { "stride=128", "128 bytes" }, { "stride=64", "64 bytes" },
				     { "stride=32", "32 bytes" }, { "stride=8", "8 bytes" }),
		.headline = METRIC_OPS_PER_S,
	},
	{ 0 },
};

#define MAIN_LOCKS(part_name, where)                                                               \
	.name = part_name, .title = "The main locks, " where, .settings = "think_ns=100",          \
	.need = NEED_EVERY_LOAD, .headline = METRIC_OPS_PER_S,                                    \
	.details = METRIC_LIST(METRIC_HANDOFFS, METRIC_MIN_SHARE, METRIC_P99)
#define PLACED(how)                                                                                \
	.load = LOAD_PLACED, .place = (how), .variants = VARIANTS({ "pg", "pg" }, { "mcs", "mcs" })

static const struct part scaling[] = {
	{
		MAIN_LOCKS("default", "with a core for each thread while there is one"),
		.load = LOAD_ALL_CPUS,
		.variants = VARIANTS({ "pg", "pg" }, { "ticket", "ticket" }, { "mcs", "mcs" }),
	},
	{ MAIN_LOCKS("pack", "on cores that share the most"), PLACED(PLACE_PACK) },
	{ MAIN_LOCKS("spread", "on cores that share the least"), PLACED(PLACE_SPREAD) },
	{ MAIN_LOCKS("smt", "on the threads of as few cores as possible"), PLACED(PLACE_SMT) },
	{ MAIN_LOCKS("sockets", "on each package in turn"), PLACED(PLACE_SOCKETS) },
	{ 0 },
};

const struct experiment experiments[] = {
	{ "scaling", "the main locks, over threads and placements",
	  "How does the spinlock scale?",
	  scaling, answer_scaling },
	{ "tas-vs-cas", "test-and-set against compare-and-swap",
	  "Is a spinlock faster with CAS than with TAS?",
	  tas_vs_cas, answer_cas },
	{ "pretest", "where the unlocked test belongs",
	  "Does an unlocked test help?",
	  pretest, answer_pretest },
	{ "spin-delay", "the delay hints, on a ring of message queues",
	  "Does a delay hint help a ring of workers?",
	  spin_delay, answer_delay },
	{ "spin-vs-futex", "spinning against sleeping, in speed and CPU time",
	  "Is sleeping better than spinning?",
	  spin_vs_futex, answer_mutex },
	{ "tipping-point", "which LWLock spins, the old kind and the atomic",
	  "Where does the old LWLock stop scaling?",
	  tipping_point, answer_tipping_point },
	{ "stalled-holder", "what a holder's stall costs each lock",
	  "What does a holder's stall cost?",
	  stalled_holder, answer_stalls },
	{ "scheduler-noise", "what preemption and interrupts add to the tail",
	  "Does the kernel cause the long waits?",
	  scheduler_noise, answer_tail },
	{ "lock-or-atomic", "a spinlock against atomics, for one counter",
	  "What does a counter gain with no lock?",
	  lock_or_atomic, answer_atomics },
	{ "padding", "how far apart unrelated locks must lie",
	  "How far apart must two locks lie?",
	  padding, answer_padding },
	{ 0 },
};
/* clang-format on */

const struct experiment *experiment_find(const char *name)
{
	const struct experiment *experiment;

	for_each_surveyed(experiment)
		if (sm_same_name(name, experiment->name))
			return experiment;
	return NULL;
}

struct sm_word part_name(const char *name, enum cores cores)
{
	static const char *const suffixes[NR_CORES] = { "", "-nearest", "-farthest" };
	struct sm_word word;

	snprintf(word.s, sizeof(word.s), "%s%s", name, suffixes[cores]);
	return word;
}
