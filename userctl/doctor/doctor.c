// SPDX-License-Identifier: GPL-2.0-only
/* Gathers a machine's facts, and puts them through every check. */
#include "core/host.h"
#include "userctl/base/memory.h"
#include "userctl/doctor/checks.h"
#include "userctl/doctor/doctor.h"
#include "userctl/doctor/probe.h"
#include "userctl/machine/sysfs.h"

#define CALIBRATION_NS (10 * SM_NS_PER_MS)

/* What the engine puts into a record by itself, but with every CPU's governor. */
static void read_engine_facts(const struct topology *topo, struct sm_facts *facts)
{
	size_t i;

	sm_facts_add(facts, "arch", SM_ARCH_NAME);
	sm_facts_add(facts, "version", SM_VERSION);
	sm_facts_add(facts, "kernel", "%s", sysfs_read("/proc/sys/kernel/osrelease").s);
	sm_facts_add(facts, "cpus", "%d", hwloc_get_nbobjs_by_type(topo->hwloc, HWLOC_OBJ_PU));
	for (i = 0; i < topo->count; i++) {
		const char *seen = fact_text(facts, "governor");
		struct sysfs_line name = sysfs_read(SYSFS_CPU "/cpu%d/cpufreq/scaling_governor",
						    topo->cpus[i].number);

		if (*name.s && !sm_listed(seen, name.s))
			sm_facts_add(facts, "governor", "%s%s", *seen ? "," : "", name.s);
	}
	if (!sm_facts_get(facts, "governor"))
		sm_facts_add(facts, "governor", "none");
}

static void probe_clock(const struct topology *topo, struct sm_facts *facts)
{
	const struct sm_clock *clock;
	struct sm_machine machine;

	sm_machine_init(&machine, SM_BACKEND_NATIVE, machine_emulated(), CALIBRATION_NS);
	clock = &machine.clock;
	sm_facts_add(facts, "emulated", "%d", machine.emulated);
	sm_facts_add(facts, "clock_hz", "%llu", clock->hz);
	if (!clock->hz)
		return;
	sm_facts_add(facts, "clock_step_ns", "%s", sm_decimal(sm_step_ps(clock), 3).s);
	sm_facts_add(facts, "clock_cost_ns", "%s", sm_decimal(clock->ordered_read_ps, 3).s);
	probe_skew(topo, clock, facts);
}

static void probe_pmu(struct sm_facts *facts)
{
	struct sm_config *cfg = xcalloc(1, sizeof(*cfg));
	struct sm_error err = { "" };
	struct sm_host_counter *counter;
	int error;

	sm_counters_parse(cfg, "cycles", &err);
	error = sm_host_counter_open(&cfg->counters[0], &counter);
	if (!error)
		sm_host_counter_close(counter);
	if (error == -EACCES || error == -EPERM)
		sm_facts_add(facts, "pmu", "forbidden");
	else
		sm_facts_add(facts, "pmu", error ? "no" : "yes");
	free(cfg);
}

void doctor_examine(const struct topology *topo, struct sm_facts *facts)
{
	read_engine_facts(topo, facts);
	machine_read_facts(topo, facts);
	if (topo->real) {
		/* First, since the others are load themselves. */
		probe_load(facts);
		probe_clock(topo, facts);
		probe_pmu(facts);
	}
	if (facts->failed)
		out_of_memory();
}

struct finding *findings_make(const struct sm_facts *facts)
{
	static const struct check *const groups[] = { access_checks, noise_checks };
	struct finding *findings = xcalloc(1, sizeof(*findings));
	bool no_modules = !fact_set(facts, "module") && (fact_is(facts, "modules", "unsupported") ||
							 fact_is(facts, "modules", "disabled"));
	const struct check *check;
	size_t count = 0, i;

	for (i = 0; i < ARRAY_SIZE(groups); i++) {
		for (check = groups[i]; check->name; check++) {
			if (check->needs && !sm_facts_get(facts, check->needs))
				continue;
			findings = xreallocarray(findings, count + 2, sizeof(*findings));
			memset(&findings[count + 1], 0, sizeof(*findings));
			findings[count].check = check->name;
			findings[count].futile = check->for_module && no_modules;
			check->apply(facts, &findings[count++]);
		}
	}
	return findings;
}

void findings_free(struct finding *findings)
{
	struct finding *finding;
	char **command;

	for (finding = findings; finding->check; finding++) {
		free(finding->text);
		for (command = finding->commands; *command; command++)
			free(*command);
	}
	free(findings);
}
