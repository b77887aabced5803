/* SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only */
/* A run's configuration: its parameters, and how they become text and come from it. */
#ifndef SPINMOD_CONFIG_H
#define SPINMOD_CONFIG_H

#include "core/config/params.h"
#include "core/base/text.h"
#include "core/host.h"

#define SM_MAX_CONFIG_BYTES 16384
#define SM_MAX_CPUS 8192
#define SM_MAX_THREADS 4096
#define SM_MAX_PARTITIONS 256
/* From one lock to the next, unless they are packed. */
#define SM_FULL_STRIDE 512
#define SM_MAX_LINES 256
#define SM_MAX_COUNTERS 8
#define SM_MAX_LABEL_BYTES 100
#define SM_MAX_SLICE_US 100000
#define SM_MAX_BUSY_NS (10 * SM_NS_PER_MS)

/* The range of PostgreSQL's adaptive spins_per_delay. */
#define SM_MIN_SPINS 10
#define SM_MAX_SPINS 1000

/* Each enum is in the order of its parameter's words in params.h. */
enum sm_pretest {
	SM_PRETEST_NONE,
	SM_PRETEST_TAS,
	SM_PRETEST_SPIN,
};

enum sm_backoff {
	SM_BACKOFF_PG,
	SM_BACKOFF_NONE,
	SM_BACKOFF_EXP,
};

enum sm_think_dist {
	SM_THINK_EXP,
	SM_THINK_FIXED,
};

enum sm_data {
	SM_DATA_NONE,
	SM_DATA_READ,
	SM_DATA_SAME,
	SM_DATA_OTHER,
	SM_NR_DATA,
};

enum sm_fast_path {
	SM_FAST_PATH_INLINE,
	SM_FAST_PATH_CALL,
};

enum sm_op {
	SM_OP_CAS,
	SM_OP_XCHG,
	SM_OP_STORE,
	SM_OP_LOAD,
	SM_OP_ADD,
	SM_OP_CAS_FAIL,
	SM_OP_LOAD_CAS,
	SM_NR_OPS,
};

enum sm_state {
	SM_STATE_OWN,
	SM_STATE_MODIFIED,
	SM_STATE_EXCLUSIVE,
	SM_STATE_SHARED,
	SM_STATE_MEMORY,
	SM_NR_STATES,
};

enum sm_atomics {
	SM_ATOMICS_BEST,
	SM_ATOMICS_LLSC,
	SM_ATOMICS_LSE,
};

enum sm_pick {
	SM_PICK_RANDOM,
	SM_PICK_OWN,
};

enum sm_fault {
	SM_FAULT_NONE,
	SM_FAULT_HOLD,
	SM_FAULT_ABSENT,
};

#define SM_DELAY_ID(name, worst_ns, description) SM_DELAY_##name,
enum sm_delay {
	SM_DELAY_none,
	SM_ARCH_DELAYS(SM_DELAY_ID) SM_NR_DELAYS,
};

/* The value of a numeric parameter that was set to the @n-th of its words instead. */
#define SM_WORD(n) (~0ULL - (n))
#define SM_SPINS_AUTO SM_WORD(0)
#define SM_SPINS_PERLOCK SM_WORD(1)
#define SM_PLACEMENT_BY_SEED SM_WORD(0)
#define SM_TRACE_OFF SM_WORD(0)

#define SM_PARAM_ID(NAME, key, type, preset, scope, help) SM_PARAM_##NAME,
enum sm_param_id {
	SM_PARAMS(SM_PARAM_ID) SM_NR_PARAMS,
};

struct sm_cpu_list {
	u32 count;
	u16 cpu[SM_MAX_CPUS];
};

/* Too large for a kernel stack.  It owns no memory, so it can be assigned. */
struct sm_config {
	u64 given; /* one bit for each enum sm_param_id that the user set */
	u64 ignored; /* those of them that sm_config_resolve() found to have no effect */
	const struct sm_impl *impl;
	u64 threads;
	u64 workload;
	u64 context;
	u64 duration_ns;
	u64 warmup_ns;
	u64 slice_us;
	u64 pretest;
	u64 width;
	u64 delay;
	u64 delay_count;
	u64 backoff;
	u64 spins_per_delay;
	u64 spins_start;
	u64 hold_ns;
	u64 think_ns;
	u64 think_dist;
	u64 stall_ns;
	u64 stall_every;
	u64 data;
	u64 fast_path;
	u64 node;
	u64 locks;
	u64 hot_pct;
	u64 pick;
	u64 stride;
	u64 shared_pct;
	u64 lines;
	u64 op;
	u64 state;
	u64 atomics;
	u64 seed;
	u64 placement;
	u64 trace_ns;
	u64 trace;
	u64 fault;
	u32 nr_counters;
	struct sm_counter counters[SM_MAX_COUNTERS];
	char label[SM_MAX_LABEL_BYTES + 1];
	struct sm_cpu_list cpus;
};

/* Which workloads obey a parameter. */
enum sm_scope {
	SM_SCOPE_ALL,
	SM_SCOPE_LOCKING, /* those that run a lock */
	SM_SCOPE_OWN, /* those that list it */
};

struct sm_param {
	const char *key;
	const char *help;
	const char *preset; /* the default: a value, or with @chosen a description */

	int (*parse)(const struct sm_param *param, struct sm_config *cfg, const char *value,
		     struct sm_error *err);
	void (*format)(const struct sm_param *param, const struct sm_config *cfg,
		       struct sm_text *out);
	const char *syntax; /* what it takes, where the fields below do not say */
	const char *const *words;
	size_t offset;
	u64 min, max;
	u32 places; /* decimal places allowed */
	u32 unit_ns; /* for a time: what one of the stored value is */
	bool numeric;
	bool chosen;

	/* Where it has an effect. */
	bool kernel_only;
	bool simple_only; /* see sm_config_is_simple() */
	enum sm_scope scope;
	u32 knob; /* what the lock must offer: an SM_KNOB_*, or 0 */
};

extern const struct sm_param sm_params[SM_NR_PARAMS];

#define sm_for_each_param(param) \
	for ((param) = sm_params; (param) < sm_params + SM_NR_PARAMS; (param)++)

#define SM_PARAM_BIT(NAME) (1ULL << SM_PARAM_##NAME)
#define sm_given(cfg, NAME) (!!((cfg)->given & SM_PARAM_BIT(NAME)))

static inline u64 sm_param_bit(const struct sm_param *param)
{
	return 1ULL << (param - sm_params);
}

const struct sm_param *sm_param_find(const char *key);
/* Append to @err's text what @param takes, such as "none, tas or spin". */
int sm_param_allowed(const struct sm_param *param, struct sm_error *err);

/* Every default that does not depend on the machine. */
void sm_config_init(struct sm_config *cfg);
/* Put @param back to its default, as if it had not been given. */
void sm_config_unset(struct sm_config *cfg, const struct sm_param *param);
/* These return 0, or -errno with the reason in @err. */
int sm_config_set(struct sm_config *cfg, const char *key, const char *value, struct sm_error *err);
/* "key=value key=value ...", with percent-encoded values.  @text is overwritten. */
int sm_config_parse(struct sm_config *cfg, char *text, struct sm_error *err);
/* The inverse, for the parameters whose bits are in @mask. */
void sm_config_format(const struct sm_config *cfg, u64 mask, struct sm_text *out);

/* "0-3,8", in the order given.  '+' may stand for ','.  @err gets the bare reason. */
int sm_cpu_list_parse(struct sm_cpu_list *list, const char *text, struct sm_error *err);
void sm_cpu_list_format(const struct sm_cpu_list *list, struct sm_text *out);
bool sm_cpu_list_has(const struct sm_cpu_list *list, u32 cpu);

/* "cycles,r01a2" or "none", into cfg->counters.  @err gets the bare reason. */
int sm_counters_parse(struct sm_config *cfg, const char *text, struct sm_error *err);

struct sm_delay_info {
	const char *name;
	const char *description;
	u32 worst_ns; /* the longest that one hint can take */
	const char *(*missing)(void);
};

extern const struct sm_delay_info sm_delays[SM_NR_DELAYS];

#endif
