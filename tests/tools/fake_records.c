// SPDX-License-Identifier: GPL-2.0-only
/* Prints the invented records of fake_records.h. */
#include "tests/tools/fake_records.h"
#include "userctl/experiment/experiment.h"
#include "userctl/line/costs.h"

/* A part's variants run as fast as tas, cas and mcs, in turn. */
static void fake_part(struct fake *fake, const struct experiment *experiment,
		      const struct part *part, u32 repeats)
{
	u32 variants = 0, parts = 0, count, i;
	struct record record;

	while (part->variants[variants].settings)
		variants++;
	while (experiment->parts[parts].name)
		parts++;
	count = repeats * fake_steps(fake) * variants;
	for (i = 0; i < count; i++) {
		fake_run(fake, i % variants % ARRAY_SIZE(fake_locks), 1U << i / variants / repeats,
			 &record);
		fake_round(fake, i, variants, repeats, &record);
		plan_set(&record, PLAN_NAME, "%s", part->variants[i % variants].label);
		plan_set(&record, PLAN_COMMAND, "experiment");
		plan_set(&record, PLAN_ID, "%s-%s", fake->id, experiment->name);
		plan_set(&record, PLAN_EXPERIMENT, "%s", experiment->name);
		plan_set(&record, PLAN_PART, "%s", part->name);
		plan_set(&record, PLAN_PARTS, "%u", parts);
		plan_set(&record, PLAN_CPUS, "%u", fake->cpus);
		fake_emit(fake, &record);
	}
}

static void fake_experiments(struct fake *fake, u32 repeats)
{
	const struct experiment *experiment;
	const struct part *part;

	for_each_experiment(experiment)
		for (part = experiment->parts; part->name; part++)
			fake_part(fake, experiment, part, repeats);
}

/* An access takes 5 ns on the CPU's own line, and 10 ns more than there are CPUs on any other. */
static void fake_line(struct fake *fake, u32 repeats)
{
	struct record record;
	u32 i;

	for (i = 0; i < repeats * SM_NR_STATES * SM_NR_OPS; i++) {
		enum sm_state state = i % SM_NR_STATES;

		fake_run(fake, 0, 2, &record);
		fake_plan(fake, "line", &record);
		record_set(&record, SM_CONFIG, "workload", "access");
		record_set(&record, SM_CONFIG, "state", "%s", line_state_name(state));
		record_set(&record, SM_CONFIG, "op", "%s",
			   line_op_name(i / SM_NR_STATES % SM_NR_OPS));
		plan_set(&record, PLAN_RELATION, "%s", relation_key(DISTANCE_L3 * NR_KINDS));
		plan_set(&record, PLAN_CORES, "%s", relation_kinds_key(KINDS_FAST));
		record.res.access.from = 0;
		record.res.access.to = 1;
		record.res.access.cost_ps = 1000ULL * (state == SM_STATE_OWN ? 5 : 10 + fake->cpus);
		fake_emit(fake, &record);
	}
}

/* The host moves the CPUs half-way through, and far apart cas runs at half its speed. */
static void fake_distances(struct fake *fake, u32 repeats)
{
	struct record record;
	u32 i;

	for (i = 0; i < 2 * repeats; i++) {
		struct sm_summary *sum = &record.res.summary;
		bool far = i / 2 >= repeats / 2;

		fake_run(fake, i % 2, 2, &record);
		fake_round(fake, i, 2, repeats, &record);
		plan_set(&record, PLAN_NAME, "%s", fake_locks[i % 2]);
		plan_set(&record, PLAN_LAST, "%d", i + 1 == 2 * repeats);
		record.res.transfer.before_ps = record.res.transfer.after_ps = far ? 120000 : 27000;
		if (far && i % 2) {
			sum->ops /= 2;
			sum->ops_per_s /= 2;
			sum->per_op_ps *= 2;
		}
		fake_emit(fake, &record);
	}
}

int main(int argc, char **argv)
{
	struct fake fake = { .out = stdout, .emulated = argc == 6 };
	u64 cpus, repeats;
	char id[64];

	if (argc < 5 || argc > 6 || sm_parse_decimal(argv[3], 0, &cpus) || !cpus || cpus > 4096 ||
	    sm_parse_decimal(argv[4], 0, &repeats))
		return bad_input(
			"usage: fake-records runs|sweep|compare|distances|experiments|line ARCH CPUS REPEATS [emulated]");
	/* Records with one id are one plan, so whatever tells two machines apart is in it. */
	snprintf(id, sizeof(id), "%.32s-%llu%s", argv[2], cpus, fake.emulated ? "-emulated" : "");
	fake.id = id;
	fake.arch = argv[2];
	fake.random = fake.cpus = cpus;
	if (!strcmp(argv[1], "sweep"))
		fake_sweep(&fake, repeats);
	else if (!strcmp(argv[1], "compare"))
		fake_compare(&fake, repeats);
	else if (!strcmp(argv[1], "distances"))
		fake_distances(&fake, repeats);
	else if (!strcmp(argv[1], "experiments"))
		fake_experiments(&fake, repeats);
	else if (!strcmp(argv[1], "line"))
		fake_line(&fake, repeats);
	else
		fake_runs(&fake, repeats);
	return fflush(stdout) ? EXIT_FAILED : EXIT_OK;
}
