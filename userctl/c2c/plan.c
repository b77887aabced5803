// SPDX-License-Identifier: GPL-2.0-only
/* Turns what is asked for into runs, and hands those out round by round. */
#include "core/config/workload.h"
#include "userctl/analysis/facts.h"
#include "userctl/c2c/plan.h"
#include "userctl/c2c/request.h"
#include "userctl/output/words.h"
#include "userctl/record/source.h"

#define WORKLOAD "pingpong"
#define DEFAULT_ROUNDS 3
/* A millisecond for 16 lines: four samples of each at 120 ns one way, and one at 450 ns. */
#define NS_PER_LINE 62500
#define MIN_LINES_TIMED 16
#define WARMUP_NS (100 * SM_NS_PER_US)

/* So that a run's CPU list fits in a config. */
#define MAX_STEP_PAIRS 1024

#define FILE_BYTES ((u64)DEFAULT_FILE_MIB << 20)
/* Upper bounds on the text of a run's record, of each of its lines, and of one pooled pair. */
#define RUN_BYTES 4000
#define LINE_BYTES 100
#define POOLED_BYTES 200

/* What a run costs beyond its measuring: threads, pages and the record. */
#define RUN_SECONDS 0.0002
#define PAIR_SECONDS 0.0002
#define PROBE_SECONDS 0.0002

static void describe_cpu(const struct topology *topo, size_t index, struct sm_text *text)
{
	const struct cpu *cpu = &topo->cpus[index];

	sm_text_printf(text, "%s%d:%zu:%d:%d:%d:%d:%d:%d", text->len ? "," : "", cpu->number, index,
		       cpu->core, cpu->l2, cpu->l3, cpu->package, cpu->node, cpu->kind);
}

static void label(const struct c2c_plan *plan, const struct c2c_run *run, struct record *record)
{
	struct sm_text text = { 0 };
	char *topology;
	size_t i;

	plan_set(record, PLAN_ROUND, "%llu", run->round);
	plan_set(record, PLAN_ROUNDS, "%llu", plan->rounds);
	plan_set(record, PLAN_PAIRS, plan->choice.most ? "sample" : "all");
	plan_set(record, PLAN_PARALLEL, "%d", plan->parallel);
	plan_set(record, PLAN_MEASUREMENTS, "%llu", c2c_plan_measurements(plan));
	for (i = 0; i < run->nr_links; i++) {
		describe_cpu(plan->topo, run->links[i].from, &text);
		describe_cpu(plan->topo, run->links[i].to, &text);
	}
	topology = finish_text(&text);
	plan_set(record, PLAN_TOPOLOGY, "%s", topology);
	free(topology);
}

void c2c_plan_init(struct c2c_plan *plan, const struct sm_config *given)
{
	struct sm_config *cfg = &plan->cfg;
	struct sm_error unused;

	*plan = (struct c2c_plan){
		*given,		  .rounds = DEFAULT_ROUNDS, .ops = { { SM_OP_CAS }, 1 },
		.command = "c2c", .id = plan_new_id(),	    .label = label
	};
	sm_config_set(cfg, "workload", WORKLOAD, &unused);
	if (!sm_given(cfg, DURATION_MS))
		cfg->duration_ns = sm_max(cfg->lines, MIN_LINES_TIMED) * NS_PER_LINE;
	if (!sm_given(cfg, WARMUP_MS))
		cfg->warmup_ns = WARMUP_NS;
	cfg->given |= SM_PARAM_BIT(DURATION_MS) | SM_PARAM_BIT(WARMUP_MS);
}

void c2c_plan_nest(struct c2c_plan *plan, const struct session *session, double seconds, u64 seed)
{
	if (!sm_given(&plan->cfg, CPUS))
		plan->cfg.cpus = session->usable;
	plan->cfg.given &= ~SM_PARAM_BIT(THREADS);
	plan->cfg.seed = seed;
	plan->seconds = seconds;
	plan->nested = true;
}

int c2c_plan_request(struct c2c_plan *plan, const struct options *opts)
{
	static const char *const choices[] = { "all", "sample", NULL };
	const char *ops[C2C_NR_OPS + 1] = { NULL };
	int sample = 0, ret;

	memcpy(ops, sm_params[SM_PARAM_OP].words, C2C_NR_OPS * sizeof(*ops));
	c2c_plan_init(plan, &opts->cfg);
	ret = c2c_check_workload(opts, WORKLOAD)				   ?:
		      flag_count(opts, "rounds", 1, C2C_MAX_ROUNDS, &plan->rounds) ?:
		      flag_choice(opts, "pairs", choices, &sample)		   ?:
		      c2c_take_words(opts, "op", ops, &plan->ops);
	plan->parallel = flag_value(opts, "parallel");
	if (sample)
		plan->choice = C2C_SAMPLE;
	return ret;
}

static int check_size(const struct c2c_plan *plan, u64 pairs, bool saved)
{
	u64 measurements = pairs * plan->ops.count * plan->rounds;
	u64 most = saved ? FILE_BYTES / POOLED_BYTES : C2C_MAX_MEASUREMENTS;

	if (measurements <= most)
		return EXIT_OK;
	return bad_input(
		"rounds=%llu: with %llu pairs and %zu op%s that is %llu measurements; allowed: %llu%s (use fewer rounds or CPUs, or --pairs sample)",
		plan->rounds, pairs, plan->ops.count, plural_s(plan->ops.count), measurements, most,
		saved ? " in one file" : "");
}

int c2c_plan_settle(struct c2c_plan *plan, const struct session *session)
{
	bool saved = session->opts->output || session->opts->format == FORMAT_RECORD;
	int ret = c2c_take_cpus(session, 2, &plan->cfg);
	u64 cpus = plan->cfg.cpus.count;

	if (!ret && !plan->choice.most)
		ret = check_size(plan, cpus * (cpus - 1) / 2, saved);
	if (ret)
		return ret;
	c2c_plan_make(plan, session->topo);
	plan->pooled = saved && c2c_plan_measurements(plan) >
					FILE_BYTES / (RUN_BYTES + LINE_BYTES * plan->cfg.lines);
	return check_size(plan, plan->nr_links, saved);
}

static void shuffle(void *items, size_t count, size_t size, u64 *random)
{
	char spare[sizeof(struct c2c_step)];

	for (; count > 1; count--) {
		char *last = (char *)items + (count - 1) * size;
		char *other = (char *)items + sm_random(random) % count * size;

		memcpy(spare, last, size);
		memmove(last, other, size);
		memcpy(other, spare, size);
	}
}

/* The steps that are closed to a core, or to all: a bit for each. */
struct closed {
	u64 *words;
	size_t count;
};

static u64 closed_word(const struct closed *closed, size_t word)
{
	return word < closed->count ? closed->words[word] : 0;
}

static void close_step(struct closed *closed, size_t step)
{
	size_t word = step / 64;

	if (word >= closed->count) {
		closed->words = xreallocarray(closed->words, word + 1, sizeof(u64));
		memset(closed->words + closed->count, 0, (word + 1 - closed->count) * sizeof(u64));
		closed->count = word + 1;
	}
	closed->words[word] |= 1ULL << step % 64;
}

static size_t first_open(const struct closed *a, const struct closed *b, const struct closed *full)
{
	size_t word;

	for (word = 0;; word++) {
		u64 open = ~(closed_word(a, word) | closed_word(b, word) | closed_word(full, word));

		if (open)
			return 64 * word + __builtin_ctzll(open);
	}
}

/*
 * Put each link in the first step that has neither of its cores.  Distinct
 * CPUs would not do: a pair is slowed by another that spins on its siblings.
 */
static void assign_steps(struct c2c_plan *plan, u32 *step_of)
{
	const struct topology *topo = plan->topo;
	size_t cores = topo->cpus[topo->count - 1].core + 1, i;
	struct closed *closed = xcalloc(cores + 1, sizeof(*closed)), *full = &closed[cores];

	for (i = 0; i < plan->nr_links; i++) {
		struct closed *a = &closed[topo->cpus[plan->links[i].from].core];
		struct closed *b = &closed[topo->cpus[plan->links[i].to].core];
		size_t step = first_open(a, b, full);

		close_step(a, step);
		close_step(b, step);
		if (++plan->steps[step].count == MAX_STEP_PAIRS)
			close_step(full, step);
		plan->nr_steps = sm_max(plan->nr_steps, step + 1);
		step_of[i] = step;
	}
	for (i = 0; i <= cores; i++)
		free(closed[i].words);
	free(closed);
}

static void pack_in_parallel(struct c2c_plan *plan)
{
	struct c2c_link *packed = xcalloc(plan->nr_links, sizeof(*packed));
	u32 *step_of = xcalloc(plan->nr_links, sizeof(*step_of)), end = 0;
	size_t i;

	/* In topology order, each run would hold pairs of one distance only. */
	shuffle(plan->links, plan->nr_links, sizeof(*plan->links), &plan->random);
	assign_steps(plan, step_of);
	for (i = 0; i < plan->nr_steps; i++) {
		end += plan->steps[i].count;
		plan->steps[i].first = end;
	}
	for (i = 0; i < plan->nr_links; i++)
		packed[--plan->steps[step_of[i]].first] = plan->links[i];
	free(step_of);
	free(plan->links);
	plan->links = packed;
}

void c2c_plan_make(struct c2c_plan *plan, const struct topology *topo)
{
	size_t i;

	plan->topo = topo;
	plan->random = plan->cfg.seed;
	plan->nr_steps = 0;
	plan->next = 0;
	plan->links =
		c2c_pick_pairs(topo, &plan->cfg.cpus, plan->choice, &plan->random, &plan->nr_links);
	plan->steps = xcalloc(plan->nr_links, sizeof(*plan->steps));
	if (plan->parallel) {
		pack_in_parallel(plan);
		return;
	}
	for (i = 0; i < plan->nr_links; i++)
		plan->steps[plan->nr_steps++] = (struct c2c_step){ i, 1 };
}

void c2c_plan_free(struct c2c_plan *plan)
{
	free(plan->links);
	free(plan->steps);
}

/* Set @value to the entry of @axis that *@cell picks, and leave the other axes' part in *@cell. */
static bool vary(const struct c2c_axis *axis, u64 *cell, u64 *value)
{
	if (!axis->count)
		return false;
	*value = axis->values[*cell % axis->count];
	*cell /= axis->count;
	return true;
}

bool c2c_plan_next(struct c2c_plan *plan, struct c2c_run *run)
{
	u64 cells = c2c_plan_cells(plan), per_round = plan->nr_steps * cells;
	u64 in_round = plan->next % per_round, cell;
	struct sm_config *cfg = &run->cfg;
	const struct c2c_step *step;
	size_t i;

	if (plan->next == c2c_plan_runs(plan))
		return false;
	if (!in_round)
		shuffle(plan->steps, plan->nr_steps, sizeof(*plan->steps), &plan->random);
	step = &plan->steps[in_round / cells];
	run->links = plan->links + step->first;
	run->nr_links = step->count;
	run->round = plan->next / per_round;
	run->number = plan->next++;

	*cfg = plan->cfg;
	/* A pair's cells follow each other, so that they are compared under the same conditions. */
	cell = (in_round + run->round) % cells;
	vary(&plan->ops, &cell, &cfg->op);
	if (vary(&plan->states, &cell, &cfg->state))
		cfg->given |= SM_PARAM_BIT(STATE);
	if (vary(&plan->atomics, &cell, &cfg->atomics))
		cfg->given |= SM_PARAM_BIT(ATOMICS);
	cfg->seed = (plan->cfg.seed + run->number) & sm_params[SM_PARAM_SEED].max;
	cfg->cpus.count = 0;
	for (i = 0; i < run->nr_links; i++) {
		cfg->cpus.cpu[cfg->cpus.count++] = plan->topo->cpus[run->links[i].from].number;
		if (run->links[i].to != run->links[i].from)
			cfg->cpus.cpu[cfg->cpus.count++] =
				plan->topo->cpus[run->links[i].to].number;
	}
	cfg->given |= SM_PARAM_BIT(OP) | SM_PARAM_BIT(SEED) | SM_PARAM_BIT(CPUS);
	return true;
}

double c2c_plan_seconds(const struct c2c_plan *plan)
{
	double measuring = (double)(plan->cfg.warmup_ns + plan->cfg.duration_ns) / SM_NS_PER_S;

	if (sm_workload_of(&plan->cfg)->probed)
		measuring += PROBE_SECONDS;
	return (double)c2c_plan_runs(plan) * (measuring + RUN_SECONDS) +
	       (double)c2c_plan_measurements(plan) * PAIR_SECONDS;
}

char *c2c_plan_text(const struct c2c_plan *plan)
{
	u64 runs = c2c_plan_runs(plan);

	return xasprintf(
		"%zu pair%s of %u CPU%s will be measured in %llu run%s; the estimated time is %s",
		plan->nr_links, plural_s(plan->nr_links), plan->cfg.cpus.count,
		plural_s(plan->cfg.cpus.count), runs, plural_s(runs),
		show_seconds(c2c_plan_seconds(plan)).s);
}
