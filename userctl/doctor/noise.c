// SPDX-License-Identifier: GPL-2.0-only
/* The checks of whether a measurement can be trusted. */
#include <math.h>

#include "core/config/machine.h"
#include "userctl/doctor/checks.h"
#include "userctl/machine/sysfs.h"

/* An uncontended acquisition takes about this long. */
#define FINE_STEP_NS 10
#define USELESS_STEP_NS 1000
/* In CPUs' worth of time.  An idle machine's daemons stay below it. */
#define QUIET_CPUS 0.25

static void check_hypervisor(const struct sm_facts *facts, struct finding *finding)
{
	const char *name = fact_text(facts, *fact_text(facts, "guest") ? "guest" : "hypervisor");

	if (fact_is(facts, "emulated", "1")) {
		found(finding, SEVERITY_WARNING, "the CPU is emulated: timings mean nothing");
		finding->fix = "measure on real hardware";
	} else if (*name) {
		found(finding, SEVERITY_WARNING,
		      "this is a virtual machine (%s): its host can move or pause the CPUs, and their topology may be made up",
		      sm_hypervisor_name(name));
		finding->fix = "use bare metal, or pin each virtual CPU to a core";
	} else {
		found(finding, SEVERITY_OK, "none found");
	}
}

static void check_governor(const struct sm_facts *facts, struct finding *finding)
{
	const char *governors = fact_text(facts, "governor");

	if (!fact_set(facts, "governor")) {
		found(finding, SEVERITY_OK, "Linux does not set the CPUs' frequency");
	} else if (governors_steady(governors)) {
		found(finding, SEVERITY_OK, "%s", governors);
	} else {
		found(finding, SEVERITY_WARNING, "%s: the frequency is not held at its top",
		      governors);
		finding->fix = "choose the performance governor";
		fix_command(finding, "cd " SYSFS_CPU "/cpufreq");
		fix_command(finding, "echo performance | tee policy*/scaling_governor");
	}
}

static void check_turbo(const struct sm_facts *facts, struct finding *finding)
{
	if (fact_is(facts, "turbo", "off")) {
		found(finding, SEVERITY_OK, "off");
	} else if (fact_is(facts, "turbo", "on")) {
		found(finding, SEVERITY_NOTE,
		      "it is on, so the frequency falls as more cores work, and more threads seem to scale worse");
		finding->fix = "switch it off while measuring";
		if (!strncmp(fact_text(facts, "cpufreq"), "intel_", 6))
			fix_command(finding, "echo 1 >" SYSFS_CPU "/intel_pstate/no_turbo");
		else
			fix_command(finding, "echo 0 >" SYSFS_CPU "/cpufreq/boost");
	} else {
		found(finding, SEVERITY_NOTE, "Linux cannot tell whether the frequency is boosted");
		finding->fix = "if it is, switch that off in the firmware or on the host";
	}
}

static void check_smt(const struct sm_facts *facts, struct finding *finding)
{
	if (fact_number(facts, "smt") > 1) {
		found(finding, SEVERITY_NOTE,
		      "%s threads per core: siblings share a cache, and slow each other",
		      fact_text(facts, "smt"));
		finding->fix = "keep the siblings idle, or switch them off";
		fix_command(finding, "echo off >" SYSFS_CPU "/smt/control");
	} else {
		found(finding, SEVERITY_OK, "one thread per core");
	}
}

static void check_mixed_cores(const struct sm_facts *facts, struct finding *finding)
{
	if (fact_number(facts, "cpu_kinds") > 1) {
		found(finding, SEVERITY_NOTE,
		      "%s kinds of core: a run that mixes them describes neither",
		      fact_text(facts, "cpu_kinds"));
		finding->fix = "keep --cpus to one kind; the fastest is taken first";
		fix_command(finding, "lscpu --extended=CPU,CORE,MAXMHZ");
	} else if (fact_is(facts, "cpu_kinds", "1")) {
		found(finding, SEVERITY_OK, "all cores are of one kind");
	} else {
		found(finding, SEVERITY_NOTE, "unknown: telling cores apart takes hwloc 2.4");
		finding->fix = "if they differ, keep --cpus to one kind, or use make static";
	}
}

static struct sm_word duration_of(const struct sm_facts *facts, const char *key)
{
	double ns = fact_number(facts, key);

	return sm_duration(ns > 0 ? (u64)llround(ns * 1000) : 0);
}

static void check_clock(const struct sm_facts *facts, struct finding *finding)
{
	double step_ns = fact_number(facts, "clock_step_ns");

	if (isnan(step_ns)) {
		found(finding, SEVERITY_WARNING,
		      "the CPU's clock does not tick, so nothing can be timed");
		finding->fix = "use a machine, or a hypervisor, whose clock works";
	} else if (step_ns > FINE_STEP_NS) {
		found(finding, step_ns > USELESS_STEP_NS ? SEVERITY_WARNING : SEVERITY_NOTE,
		      "it moves in steps of %s, too coarse to time one short wait",
		      duration_of(facts, "clock_step_ns").s);
		finding->fix = "rely on throughput, means and long waits";
	} else {
		found(finding, SEVERITY_OK, "it moves in steps of %s, and reading it takes %s",
		      duration_of(facts, "clock_step_ns").s, duration_of(facts, "clock_cost_ns").s);
	}
}

/* Where Linux ends up when it has caught the CPU's own counter misbehaving. */
static bool is_fallback(const char *clocksource)
{
	return !strcmp(clocksource, "hpet") || !strcmp(clocksource, "acpi_pm") ||
	       strstr(clocksource, "jiffies");
}

static void check_clock_sync(const struct sm_facts *facts, struct finding *finding)
{
	const char *source = fact_text(facts, "clocksource");

	if (fact_number(facts, "skew_min_ns") > 0) {
		found(finding, SEVERITY_WARNING, "the CPUs' clocks differ by at least %s",
		      duration_of(facts, "skew_min_ns").s);
		finding->fix = "keep --cpus within one package, and look for newer firmware";
	} else if (is_fallback(source)) {
		found(finding, SEVERITY_WARNING, "Linux keeps time by %s, not by the CPU's clock",
		      source);
		finding->fix = "see why, and keep --cpus within one package";
		fix_command(finding, "dmesg | grep -i -e tsc -e clocksource");
	} else if (fact_number(facts, "skew_pairs") > 0) {
		found(finding, SEVERITY_OK, "the clocks of %.0f CPUs agree within %s",
		      fact_number(facts, "skew_pairs") + 1, duration_of(facts, "skew_max_ns").s);
	} else if (fact_number(facts, "cpus") == 1) {
		found(finding, SEVERITY_OK, "there is only one CPU");
	} else {
		found(finding, SEVERITY_NOTE, "unknown: no two CPUs could be compared");
		finding->fix = "ask again with two idle CPUs in this process's affinity";
	}
}

static void check_isolcpus(const struct sm_facts *facts, struct finding *finding)
{
	if (!fact_set(facts, "isolcpus")) {
		found(finding, SEVERITY_NOTE,
		      "no CPU is isolated, so other tasks can run on the measured ones");
		finding->fix = "to study the longest waits, boot with isolcpus=LIST";
		return;
	}
	found(finding, SEVERITY_NOTE, "%s: the quietest CPUs, but used only if asked for",
	      fact_text(facts, "isolcpus"));
	finding->fix = "to measure on them, name them";
	fix_command(finding, "spinctl run --cpus %s", fact_text(facts, "isolcpus"));
}

static void check_nohz_full(const struct sm_facts *facts, struct finding *finding)
{
	if (!fact_set(facts, "nohz_full")) {
		found(finding, SEVERITY_NOTE,
		      "the scheduler's timer interrupts every measured CPU");
		finding->fix = "boot with nohz_full=LIST; the module also has --context noirq";
	} else {
		found(finding, SEVERITY_OK,
		      "on CPUs %s the scheduler's timer stops while one task runs",
		      fact_text(facts, "nohz_full"));
	}
}

static void check_cpu_quota(const struct sm_facts *facts, struct finding *finding)
{
	if (fact_number(facts, "cpu_quota") < fact_number(facts, "cpus")) {
		found(finding, SEVERITY_WARNING,
		      "the cgroup allows the time of %s of %s CPUs, and throttles a native run on more",
		      fact_text(facts, "cpu_quota"), fact_text(facts, "cpus"));
		finding->fix = "lift the container's or service's limit, or use fewer threads";
	} else {
		found(finding, SEVERITY_OK, "none that could throttle a run");
	}
}

static void check_return_thunk(const struct sm_facts *facts, struct finding *finding)
{
	if (fact_set(facts, "return_thunk")) {
		found(finding, SEVERITY_NOTE,
		      "a security mitigation makes a function's return cost more in the module than in PostgreSQL: %s",
		      fact_text(facts, "return_thunk"));
		finding->fix = "where a lock makes calls, check the result with --backend native";
	} else {
		found(finding, SEVERITY_OK, "no mitigation slows the kernel's function returns");
	}
}

static void check_lockdep(const struct sm_facts *facts, struct finding *finding)
{
	if (fact_is(facts, "lockdep", "on")) {
		found(finding, SEVERITY_WARNING,
		      "a debugging kernel: its own locks, and all it does, are slower");
		finding->fix = "boot a kernel built without CONFIG_LOCKDEP";
	} else {
		found(finding, SEVERITY_OK, "off");
	}
}

static void check_load(const struct sm_facts *facts, struct finding *finding)
{
	double busy = fact_number(facts, "busy_cpus"), stolen = fact_number(facts, "stolen_cpus");
	double enough = fmax(QUIET_CPUS, fact_number(facts, "cpus") / 100);

	if (isnan(busy) && machine_busy(facts)) {
		found(finding, SEVERITY_WARNING, "%s other tasks were running",
		      fact_text(facts, "running"));
		finding->fix = "stop them";
	} else if (isnan(busy)) {
		found(finding, SEVERITY_NOTE, "unknown: the CPUs' time was not measured");
		finding->fix = "make sure that nothing else runs";
	} else if (busy >= enough) {
		found(finding, SEVERITY_WARNING, "other work keeps %.1f of %s CPUs busy", busy,
		      fact_text(facts, "cpus"));
		finding->fix = "stop it, or choose --cpus that share no cache with it";
		fix_command(finding, "ps -eo pcpu,psr,pid,comm --sort=-pcpu | head");
	} else if (stolen >= enough) {
		found(finding, SEVERITY_WARNING, "the host takes away %.1f of %s CPUs", stolen,
		      fact_text(facts, "cpus"));
		finding->fix = "use a quieter host, or dedicated CPUs";
	} else {
		found(finding, SEVERITY_OK, "the machine is idle: %.2f of %s CPUs are busy", busy,
		      fact_text(facts, "cpus"));
	}
}

const struct check noise_checks[] = {
	{ "hypervisor", check_hypervisor, NULL, false },
	{ "governor", check_governor, "governor", false },
	{ "turbo", check_turbo, NULL, false },
	{ "smt", check_smt, "smt", false },
	{ "mixed_cores", check_mixed_cores, NULL, false },
	{ "clock", check_clock, "clock_hz", false },
	{ "clock_sync", check_clock_sync, NULL, false },
	{ "isolcpus", check_isolcpus, "isolcpus", false },
	{ "nohz_full", check_nohz_full, "nohz_full", false },
	{ "cpu_quota", check_cpu_quota, "cpu_quota", false },
	{ "returns", check_return_thunk, "return_thunk", true },
	{ "lockdep", check_lockdep, "lockdep", false },
	{ "load", check_load, NULL, false },
	{ 0 },
};
