// SPDX-License-Identifier: GPL-2.0-only
/*
 * Whole comparisons on a simulated machine, whose truth is known and whose clock is our own.
 * The link replaces now_seconds() and session_run(); all that chooses and judges is real.
 */
#include "core/config/impl.h"
#include "tests/unit/made_up.h"
#include "userctl/compare/compare.h"

#define ADDRESSES 64
#define MOST_COUNTS 4

static struct world {
	double truth; /* the ratio of the variant labelled "new" */
	double far_truth;
	double noise[MOST_COUNTS + 1]; /* by threads: the sigma of each round's logarithm */
	double address_bias; /* likewise, of each side's lasting factor at each address */
	double flip_chance; /* in each round, that the CPUs are moved */
	double disturbed_chance;
	double sleep_share;
	double overhead_ms;
	double disturbed_share;
	double restart_ms; /* of a round at another address than its side's last */
	bool broken; /* the variant labelled "bad" fails */

	u64 seed, random;
	double now;
	bool far;
	u64 last_address[2];
	double spent_ms[MOST_COUNTS + 1];
	size_t rounds, restarts, wrong_spins;
	u64 spins[MOST_COUNTS + 1][2];
} world;

static double uniform(u64 *random)
{
	return ((double)(sm_random(random) >> 11) + 0.5) / (double)(1ULL << 53);
}

static double normal(u64 *random)
{
	double radius = sqrt(-2 * log(uniform(random)));

	return radius * cos(2 * M_PI * uniform(random));
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
double __wrap_now_seconds(void);
int __wrap_session_run(struct session *session, const struct sm_config *cfg, struct record *record,
		       struct sm_error *err);

double __wrap_now_seconds(void)
{
	return world.now;
}

/* Each run adapts spins_per_delay by as many as it has threads, and should be given that back. */
static void adapt_spins(const struct sm_config *cfg, bool variant, struct sm_result *res)
{
	u64 *spins = &world.spins[cfg->threads][variant], i;

	world.wrong_spins += cfg->spins_start != (*spins ?: 100);
	*spins = cfg->spins_start + cfg->threads;
	for (i = 0; i < cfg->threads; i++)
		((struct sm_thread_row *)sm_result_add_row(res, SM_SECTION_THREAD))
			->spins_per_delay = *spins;
}

static void spend(const struct sm_config *cfg, bool variant, u64 address)
{
	double ms = (double)cfg->duration_ns / 1e6 + world.overhead_ms;

	if (world.last_address[variant] != address) {
		ms += world.restart_ms;
		world.restarts++;
	}
	world.last_address[variant] = address;
	world.spent_ms[cfg->threads] += ms;
	world.now += ms / 1000;
	world.rounds++;
}

int __wrap_session_run(struct session *session, const struct sm_config *cfg, struct record *record,
		       struct sm_error *err)
{
	bool variant = *cfg->label;
	u64 address = cfg->placement % ADDRESSES,
	    lasting = world.seed << 8 | address << 1 | variant;
	struct sm_result *res = &record->res;
	double rate = exp(world.noise[cfg->threads] * normal(&world.random) +
			  world.address_bias * normal(&lasting));

	memset(record, 0, sizeof(*record));
	sm_result_init(res);
	if (cfg->threads > 1) {
		res->transfer = (struct sm_transfer){ 0, 1, world.far ? 120000 : 30000, 0 };
		world.far ^= uniform(&world.random) < world.flip_chance;
		res->transfer.after_ps = world.far ? 120000 : 30000;
	}
	if (world.disturbed_share && uniform(&world.random) < world.disturbed_share)
		record_set(record, SM_WARNING, "disturbed", "invented");
	if (variant)
		rate *= world.far && cfg->threads > 1 ? world.far_truth : world.truth;
	if (uniform(&world.random) < world.disturbed_chance) {
		record_set(record, SM_WARNING, "disturbed", "off its CPU");
		rate *= 3;
	}
	if (world.broken && !strcmp(cfg->label, "bad"))
		res->status = SM_STATUS_VIOLATION;
	res->summary.measured_ns = res->summary.wall_ns = cfg->duration_ns;
	res->summary.ops = (u64)(rate * (double)cfg->duration_ns / 10);
	res->summary.per_op_ps = 1000 * cfg->duration_ns / res->summary.ops;
	res->summary.sleep_ns =
		(u64)(world.sleep_share * (double)(cfg->threads * cfg->duration_ns));
	record_set(record, SM_CONFIG, "threads", "%llu", cfg->threads);
	record_set(record, SM_CONFIG, "context", "preempt");
	record_set(record, SM_CONFIG, "think_ns", "%llu", cfg->think_ns);
	record_set(record, SM_CONFIG, "duration_ms", "%s", sm_decimal(cfg->duration_ns, 6).s);
	record_set(record, SM_IMPL, "placement", "%llu", address);
	record_set(record, SM_IMPL, "placements", "%d", ADDRESSES);
	adapt_spins(cfg, variant, res);
	spend(cfg, variant, address);
	return EXIT_OK;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static struct rig {
	struct options opts;
	struct session session;
	struct sm_config given[2];
	struct variant variants[3];
	struct compare_plan plan;
	struct records records;
	struct compare_result result;
} rig;

static int set_up(void **state)
{
	static const u64 threads[MOST_COUNTS] = { 1, 2, 3, 4 };
	struct sm_error err;

	memset(&rig, 0, sizeof(rig));
	sm_config_init(&rig.opts.cfg);
	rig.opts.backend = BACKEND_NATIVE;
	rig.variants[0] = (struct variant){ "old", NULL };
	rig.variants[1] = (struct variant){ "new", &rig.given[0] };
	rig.variants[2] = (struct variant){ "bad", &rig.given[1] };
	rig.plan = (struct compare_plan){ .owner.id = "test",
					  .base = &rig.opts.cfg,
					  .variants = rig.variants,
					  .nr_variants = 2,
					  .threads = threads,
					  .nr_threads = 2 };
	world = (struct world){ .truth = 1, .far_truth = 1, .overhead_ms = 0.5, .now = 1 };
	return variant_apply(&rig.given[0], "label=new", &err) ||
	       variant_apply(&rig.given[1], "label=bad", &err) ||
	       compare_open(&rig.session, &rig.opts, &rig.plan);
}

static void forget(void)
{
	compare_free(&rig.result);
	records_free(&rig.records);
	memset(world.spins, 0, sizeof(world.spins));
}

static int tear_down(void **state)
{
	forget();
	return session_close(&rig.session, EXIT_OK);
}

static void compare(double budget_s)
{
	forget();
	rig.plan.budget_s = budget_s;
	assert_int_equal(compare_run(&rig.session, &rig.plan, &rig.records, &rig.result), EXIT_OK);
	assert_true(rig.result.complete);
}

/* In steps, as a survey does, going on from the records that there are. */
static void go_on(const struct compare_limits *limits)
{
	struct comparison *run = compare_start(&rig.session, &rig.plan, &rig.records);
	struct compare_limits left = *limits;
	const struct record **pointers;
	bool done = false;
	size_t count;

	while (!done) {
		left.records = limits->records ? limits->records - (double)rig.records.count : 0;
		assert_int_equal(compare_next(&run, 1, &left, &done), EXIT_OK);
	}
	compare_end(run);
	pointers = plan_pointers(&rig.records, 0, &count);
	compare_free(&rig.result);
	compare_analyse(pointers, count, &rig.result);
	free(pointers);
}

static bool all_cover(void)
{
	const struct compare_distance *at;
	const struct compare_row *row;

	for_each_row(row, &rig.result) {
		for_each_distance(at, row) {
			double truth = at->transfer_ns > 60 ? world.far_truth : world.truth;

			if (at->ratio.low > truth || at->ratio.high < truth)
				return false;
		}
		assert_true(!row->baseline || isfinite(row->ratio.low));
	}
	return true;
}

/* The time follows the intervals' widths, which must not make them lie. */
static void intervals_cover_together_as_time_is_shared_out(void **state)
{
	u64 trials = strtoull(getenv("TRIALS") ?: "200", NULL, 10), covered = 0;

	world = (struct world){ .truth = 1.01,
				.far_truth = 0.7,
				.noise = { 0, 0.01, 0.04, 0.1 },
				.address_bias = 0.02,
				.flip_chance = 0.02,
				.disturbed_chance = 0.05,
				.overhead_ms = 0.5,
				.now = 1 };
	rig.plan.nr_threads = 3;
	for (world.seed = 1; world.seed <= trials; world.seed++) {
		world.random = ~world.seed << 20;
		rig.opts.cfg.seed = world.seed;
		compare(1.5);
		covered += all_cover();
	}
	print_message("all intervals covered in %llu of %llu\n", covered, trials);
	assert_in_range(covered, trials * 95 / 100, trials);
}

static void the_widest_interval_gets_the_most_time(void **state)
{
	world.noise[1] = 0.002;
	world.noise[2] = 0.3;
	compare(10);
	assert_true(world.spent_ms[2] > 5 * world.spent_ms[1]);
	assert_float_equal(world.now, 11, 0.02);
	assert_int_equal(rig.result.rows[1].verdict, VERDICT_EQUIVALENT);
}

static void each_count_keeps_its_spins_per_delay(void **state)
{
	rig.plan.nr_threads = 3;
	compare(2);
	assert_true(world.spins[1][0] > 120 && world.spins[3][1] > 160);
	/* And so does a later attempt, which has only the records to go by. */
	go_on(&(struct compare_limits){ .deadline = world.now + 1 });
	assert_int_equal(world.wrong_spins, 0);
}

static void a_later_attempt_adds_pairs(void **state)
{
	size_t pairs;

	compare(2);
	pairs = rig.result.rows[1].pairs;
	go_on(&(struct compare_limits){ .deadline = world.now + 2 });
	assert_in_range(rig.result.rows[1].pairs, 1.8 * pairs, 2.2 * pairs);
}

static double round_ms_with(double overhead_ms, double sleep_share, double budget_s)
{
	world.overhead_ms = overhead_ms;
	world.sleep_share = sleep_share;
	rig.plan.nr_threads = 1;
	compare(budget_s);
	return rig.result.rows[1].round_ms;
}

static void rounds_are_as_short_as_they_may_be(void **state)
{
	assert_near(round_ms_with(0.3, 0, 2), 4);
	assert_near(round_ms_with(4.99, 0, 10), 10);
	assert_near(round_ms_with(0.3, 0.02, 2), 4);
	assert_near(round_ms_with(0.3, 0.1, 10), 50);
	assert_near(round_ms_with(0.3, 0.1, 0.96), 10);
	/* On a busy machine, long rounds would all be spoilt. */
	world.disturbed_share = 0.4;
	assert_near(round_ms_with(4.99, 0, 10), 4);
	rig.plan.round_ms = 1.5;
	assert_near(round_ms_with(10, 0.1, 1), 1.5);
}

static void a_costly_address_is_held_and_still_sampled(void **state)
{
	const struct sm_impl *impls[] = { sm_impl_find("tas"), sm_impl_find("tas") };
	const struct compare_lock lock = { .name = "served", .impls = impls };

	rig.plan.locks = &lock;
	rig.plan.nr_locks = 1;
	world.restart_ms = 80;
	world.address_bias = 0.05;
	rig.plan.nr_threads = 1;
	compare(10);
	assert_true(world.rounds > 8 * world.restarts);
	assert_in_range(rig.result.rows[1].placements, 24, ADDRESSES);
	assert_true(stats_reach(rig.result.rows[1].ratio) > 0.02 && all_cover());

	/* However small the budget, an interval waits for enough of them. */
	compare(0.1);
	assert_int_equal(rig.result.rows[1].placements, STATS_LEAST);
}

static void a_small_file_costs_no_rounds(void **state)
{
	size_t pairs;

	rig.plan.nr_threads = 1;
	compare(10);
	pairs = rig.result.rows[1].pairs;
	forget();
	go_on(&(struct compare_limits){ .deadline = world.now + 10, .records = 30 });
	assert_in_range(rig.records.count, 10, 30);
	assert_in_range(rig.result.rows[1].pairs, pairs * 95 / 100, pairs * 105 / 100);
}

/* How many rounds a real machine makes is its own affair, so this is not left to one. */
static void the_order_of_rounds_is_random(void **state)
{
	size_t leads = 0, orders = 0, i;

	rig.plan.nr_threads = 1;
	rig.plan.round_ms = 1;
	compare(2);
	/* After two pilots, each order and its reverse are four records. */
	for (i = 2; i < rig.records.count; i += 4, orders++)
		leads += plan_number(&rig.records.items[i], PLAN_VARIANT);
	assert_in_range(orders, 300, 340);
	assert_in_range(leads, orders * 4 / 10, orders * 6 / 10);
}

static void the_heavier_series_is_first(void **state)
{
	rig.plan.weights = (const double[]){ 1, 6 };
	go_on(&(struct compare_limits){ .deadline = world.now + 0.05 });
	assert_true(world.spent_ms[2] > 0 && world.spent_ms[1] == 0);
	assert_false(rig.result.complete);
}

static void only_contended_series_get_think_time(void **state)
{
	rig.plan.think_ns = 100;
	compare(0.2);
	assert_int_equal(record_number(rig.result.rows[1].point.record, SM_CONFIG, "think_ns"), 0);
	assert_int_equal(record_number(rig.result.rows[3].point.record, SM_CONFIG, "think_ns"),
			 100);
}

static void the_others_go_on_without_a_broken_variant(void **state)
{
	world.broken = true;
	world.truth = 1.5;
	rig.plan.nr_variants = 3;
	rig.plan.budget_s = 1;
	assert_int_equal(compare_run(&rig.session, &rig.plan, &rig.records, &rig.result),
			 EXIT_FAILED);
	assert_true(rig.result.broken[2] && !rig.result.broken[1] && world.now > 1.95);
	assert_int_equal(rig.result.rows[1].verdict, VERDICT_FASTER);
}

#define simulated(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		simulated(intervals_cover_together_as_time_is_shared_out),
		simulated(the_widest_interval_gets_the_most_time),
		simulated(each_count_keeps_its_spins_per_delay),
		simulated(a_later_attempt_adds_pairs),
		simulated(rounds_are_as_short_as_they_may_be),
		simulated(a_costly_address_is_held_and_still_sampled),
		simulated(a_small_file_costs_no_rounds),
		simulated(the_order_of_rounds_is_random),
		simulated(the_heavier_series_is_first),
		simulated(only_contended_series_get_think_time),
		simulated(the_others_go_on_without_a_broken_variant),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
