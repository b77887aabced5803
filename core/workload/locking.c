// SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only
/* Checks the config of a lock's run, and lays out its locks and its threads' work. */
#include "core/engine/busy.h"
#include "core/workload/locking.h"

/* The seed picks the lock's line among this many. */
#define PLACES 64

/* A timestamp on every operation would slow a bare one sevenfold; one in 64 costs a tenth. */
#define SAMPLE_EVERY 64
#define SAMPLE_EVERY_NS 4000

static u32 count_locks(const struct sm_config *cfg)
{
	return cfg->locks + (cfg->hot_pct > 0);
}

/* The bytes of one lock, up to where its counter may lie. */
static u32 lock_bytes(const struct sm_config *cfg)
{
	const struct sm_impl *impl = cfg->impl;
	u32 bytes = impl->knobs & SM_KNOB_WIDTH ? cfg->width : impl->size ?: SM_LOCK_BYTES;

	return (bytes + 3) / 4 * 4;
}

static int check_stride(const struct sm_config *cfg, struct sm_error *err)
{
	u32 alone = (lock_bytes(cfg) + 7) / 8 * 8, with_data = (lock_bytes(cfg) + 4 + 7) / 8 * 8;
	u32 least = cfg->data == SM_DATA_SAME ? with_data : alone;

	if (cfg->stride % 8 || cfg->stride < least) {
		sm_fail(err, "stride=%llu: %s; allowed with %s: a multiple of 8 from %u to %d",
			cfg->stride, cfg->stride % 8 ? "not aligned" : "the locks would overlap",
			cfg->impl->name, least, SM_FULL_STRIDE);
		if (alone < least)
			sm_fail_more(err, ", or %u with data=none", alone);
		return -EINVAL;
	}
	if (cfg->stride != SM_FULL_STRIDE && cfg->spins_per_delay == SM_SPINS_PERLOCK)
		return sm_fail(
			err,
			"spins_per_delay=perlock: locks that are this close have no room for it; allowed with stride=%llu: auto or a number",
			cfg->stride);
	return 0;
}

static int check_own(struct sm_config *cfg, struct sm_error *err)
{
	if (cfg->threads > SM_MAX_PARTITIONS)
		return sm_fail(
			err,
			"threads=%llu: too many for a lock each; allowed with pick=own: 1 to %d",
			cfg->threads, SM_MAX_PARTITIONS);
	if (!sm_given(cfg, LOCKS))
		cfg->locks = cfg->threads;
	if (cfg->locks < cfg->threads)
		return sm_fail(
			err, "locks=%llu: too few for one each; allowed with pick=own: %llu to %d",
			cfg->locks, cfg->threads, SM_MAX_PARTITIONS);
	return 0;
}

static int check_lockless(struct sm_config *cfg, struct sm_error *err)
{
	static const char why[] = "has no critical section; allowed with it:";
	const char *name = cfg->impl->name;

	if (cfg->hold_ns)
		return sm_fail(err, "hold_ns=%llu: %s %s 0", cfg->hold_ns, name, why);
	if (cfg->stall_ns)
		return sm_fail(err, "stall_ns=%llu: %s %s 0", cfg->stall_ns, name, why);
	if (cfg->fault == SM_FAULT_HOLD)
		return sm_fail(err, "fault=hold: %s %s none or absent", name, why);
	if (sm_given(cfg, DATA) && cfg->data != SM_DATA_NONE)
		return sm_fail(err, "data=%s: %s %s none",
			       sm_params[SM_PARAM_DATA].words[cfg->data], name, why);
	cfg->data = SM_DATA_NONE;
	return 0;
}

int sm_locking_check(struct sm_config *cfg, struct sm_error *err)
{
	const struct sm_impl *impl = cfg->impl;
	int ret = impl->flags & SM_LOCKLESS ? check_lockless(cfg, err) : 0;

	if (!ret && cfg->pick == SM_PICK_OWN)
		ret = check_own(cfg, err);
	if (ret)
		return ret;
	if (cfg->fault == SM_FAULT_HOLD && impl->flags & (SM_HOST_WAITS | SM_NO_EXCLUSION))
		return sm_fail(
			err,
			"fault=hold: %s has no wait that can be cut short, so the run would hang; allowed with it: none or absent",
			impl->name);
	return check_stride(cfg, err);
}

static size_t books_bytes(const struct sm_config *cfg)
{
	return sizeof(struct sm_locking) +
	       (size_t)SM_NR_ACCOUNTS * count_locks(cfg) * sizeof(struct sm_lock_tally);
}

static size_t arena_bytes(const struct sm_config *cfg)
{
	return (PLACES + count_locks(cfg)) * sizeof(struct sm_slot);
}

u64 sm_locking_bytes(const struct sm_config *cfg)
{
	/* Each thread's tallies have pages to themselves. */
	u64 tallies = count_locks(cfg) * sizeof(struct sm_lock_tally) + 4096;

	return books_bytes(cfg) + 2 * arena_bytes(cfg) + cfg->threads * tallies;
}

static void point_at_locks(struct sm_work *work, const struct sm_run *run)
{
	const struct sm_locking *locking = run->state;
	const struct sm_config *cfg = &run->cfg;

	work->locks = locking->packed ?: (char *)locking->slots->lock;
	work->lock_stride = cfg->stride;
	work->counters = (char *)&locking->slots->counter;
	work->counter_stride = SM_FULL_STRIDE;
	if (locking->packed && cfg->data == SM_DATA_SAME) {
		work->counters = locking->packed + lock_bytes(cfg);
		work->counter_stride = cfg->stride;
	}
}

static void init_work(struct sm_work *work, const struct sm_run *run)
{
	const struct sm_config *cfg = &run->cfg;
	u64 every = sm_clamp(SAMPLE_EVERY_NS / (cfg->hold_ns + cfg->think_ns + 1), 1, SAMPLE_EVERY);

	work->data = cfg->data;
	work->fenced = cfg->impl->flags & SM_OWN_MEMORY;
	work->never_releases = cfg->fault == SM_FAULT_HOLD;
	if (work->never_releases)
		work->stall_every = 1;
	else if (cfg->stall_ns)
		work->stall_every = cfg->stall_every;
	work->lingers = cfg->hold_ns > SM_USUAL_TRANSFER_NS || work->stall_every;
	work->checks = !(cfg->impl->flags & SM_LOCKLESS);
	work->spin_pretest = cfg->pretest != SM_PRETEST_NONE;
	work->delay = cfg->delay;
	work->delay_count = cfg->delay_count;
	work->backoff = cfg->impl->knobs & SM_KNOB_BACKOFF ? cfg->backoff : SM_BACKOFF_NONE;
	work->spins_per_delay = cfg->spins_per_delay;
	work->sample_mask = (1U << (sm_bit_length(every) - 1)) - 1;
	point_at_locks(work, run);
}

/* Dealt out exactly and then shuffled, so that hot_pct=70 is 70% and not about that. */
static void deal_locks(struct sm_thread *t, const struct sm_config *cfg)
{
	u32 hot = cfg->hot_pct * SM_CHOICES / 100, i;
	u32 first = sm_random(&t->random) % cfg->locks;

	for (i = 0; i < SM_CHOICES; i++)
		if (i < hot)
			t->choices[i] = cfg->locks;
		else
			t->choices[i] = cfg->pick == SM_PICK_OWN ? t->id : (first + i) % cfg->locks;
	sm_shuffle(t->choices, SM_CHOICES, &t->random);
}

void sm_locking_share(struct sm_thread *t, u32 pct)
{
	u32 i;

	for (i = 0; i < pct * SM_CHOICES / 100; i++)
		t->choices[i] |= SM_CHOICE_SHARED;
	sm_shuffle(t->choices, SM_CHOICES, &t->random);
}

static bool init_thread(struct sm_thread *t, struct sm_run *run)
{
	const struct sm_locking *locking = run->state;
	const struct sm_config *cfg = &run->cfg;
	struct sm_work *work = &t->work;

	init_work(work, run);
	t->slots = locking->slots;
	t->wait.hints = cfg->delay_count;
	t->until_sample = 1;
	t->spins_per_delay =
		cfg->spins_per_delay < SM_SPINS_PERLOCK ? cfg->spins_per_delay : cfg->spins_start;
	/* Threads that all began in step would all stall at once. */
	t->until_stall = 1 + sm_random(&t->random) % sm_max(work->stall_every, 1);
	sm_busy_init(t);
	if (locking->nr_locks > 1)
		deal_locks(t, cfg);
	t->now_locks = sm_run_alloc(run, locking->nr_locks * sizeof(*t->now_locks), t->memory_node);
	return t->now_locks;
}

static bool create_locks(struct sm_run *run, u64 *random)
{
	const struct sm_config *cfg = &run->cfg;
	struct sm_locking *locking = run->state;
	u32 place = sm_random(random) % PLACES, i;
	bool packs = cfg->stride != SM_FULL_STRIDE;

	locking->nr_locks = count_locks(cfg);
	locking->arena = sm_run_reuse(run, (packs ? 2 : 1) * arena_bytes(cfg), (int)cfg->node);
	if (!locking->arena)
		return false;
	locking->slots = locking->arena + place;
	for (i = 0; i < locking->nr_locks; i++)
		locking->slots[i].spins_per_delay = cfg->spins_start;
	/* Aligned as a slot is, so that 64 bytes apart is one pair of lines, and 128 never. */
	if (packs)
		locking->packed = (char *)locking->slots + arena_bytes(cfg);
	return true;
}

static void choose_loops(struct sm_run *run, bool simple)
{
	const struct sm_config *cfg = &run->cfg;
	const struct sm_impl *impl = run->impl;
	struct sm_locking *locking = run->state;
	bool wide = impl->knobs & SM_KNOB_WIDTH && cfg->width == 4;
	bool tests = impl->knobs & SM_KNOB_PRETEST && cfg->pretest == SM_PRETEST_TAS;
	bool calls = simple && cfg->fast_path == SM_FAST_PATH_CALL;
	const struct sm_loops *loops = impl->loops[wide][tests];

	locking->loops = loops;
	locking->queues = impl->flags & SM_SHARES;
	locking->returns_per_op = calls + (impl->flags & (SM_SHARES | SM_HOST_WAITS) ? 2 : 0);
	if (!simple) {
		locking->shape = SM_GENERAL;
		run->bare_loop = loops->general;
	} else if (sm_config_busy_ns(cfg)) {
		locking->shape = SM_WORKING;
		run->bare_loop = calls ? loops->working_calling : loops->working;
	} else {
		locking->shape = SM_SIMPLE;
		run->bare_loop = calls ? loops->calling[cfg->data] : loops->bare[cfg->data];
	}
	run->observed_loop = locking->shape == SM_SIMPLE ? loops->observed : loops->general;
}

struct sm_locking *sm_locking_create(struct sm_run *run, bool simple, u64 *random)
{
	struct sm_thread *t;
	u32 i;

	run->state = sm_run_alloc(run, books_bytes(&run->cfg), run->threads[0]->memory_node);
	if (!run->state || !create_locks(run, random))
		return NULL;
	choose_loops(run, simple);
	sm_for_each_thread(t, run, i)
		if (!init_thread(t, run))
			return NULL;
	sm_pace_init(run);
	run->progress.lacks_bare = true;
	run->progress.lacks_observed = true;
	return run->state;
}

void sm_locking_reset(struct sm_run *run)
{
	const struct sm_locking *locking = run->state;
	struct sm_thread *t;
	u32 i;

	if (locking->packed)
		memset(locking->packed, 0, locking->nr_locks * run->cfg.stride);
	for (i = 0; i < locking->nr_locks; i++) {
		struct sm_slot *slot = &locking->slots[i];
		u16 spins_per_delay = slot->spins_per_delay;

		memset(slot, 0, sizeof(*slot));
		slot->spins_per_delay = spins_per_delay;
		if (run->impl->init)
			run->impl->init(sm_lock_at(&run->threads[0]->work, i));
	}
	sm_for_each_thread(t, run, i) {
		memset(t->now_locks, 0, locking->nr_locks * sizeof(*t->now_locks));
		memset(t->node, 0, sizeof(t->node));
		memset(&t->lw, 0, sizeof(t->lw));
		if (t->cut)
			t->wait.resumes = t->wait.lock;
	}
	sm_pace_set(run);
}
