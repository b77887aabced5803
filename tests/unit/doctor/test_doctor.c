// SPDX-License-Identifier: GPL-2.0-only
/* The findings for made-up trees of /sys and /proc, for measurements, and for a record. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "tests/unit/machine/fake_sysfs.h"
#include "userctl/doctor/doctor.h"
#include "userctl/doctor/probe.h"

#define CPU SYSFS_CPU
#define CLOCKSOURCE "/sys/devices/system/clocksource/clocksource0/current_clocksource"
#define SECURE_BOOT "/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"
#define DMI "/sys/class/dmi/id"

/* A server that has been set up for measuring. */
static const struct file tuned[] = {
	{ "/proc/cmdline", "ro quiet\n" },
	{ "/proc/modules", "" },
	{ "/proc/loadavg", "0.02 0.10 0.20 1/400 777\n" },
	{ "/proc/sys/kernel/osrelease", "6.1.0-9-amd64\n" },
	{ "/proc/self/mounts", "proc /proc proc rw 0 0\nnone /sys/kernel/debug debugfs rw 0 0\n" },
	{ "/proc/self/status", "Uid:\t1000\t0\t0\t0\nCapEff:\t000001ffffffffff\n" },
	{ "/proc/self/uid_map", "         0          0 4294967295\n" },
	{ "/lib/modules/6.1.0-9-amd64/build/Makefile", "" },
	{ "/sys/kernel/security/lockdown", "[none] integrity confidentiality\n" },
	{ "/sys/firmware/acpi", "" },
	{ "/sys/module/spinmod/version", SM_VERSION "\n" },
	{ CPU "/cpu0/cpufreq/scaling_governor", "performance\n" },
	{ CPU "/cpu1/cpufreq/scaling_governor", "performance\n" },
	{ CPU "/cpufreq/boost", "0\n" },
	{ CPU "/isolated", "\n" },
	{ CPU "/nohz_full", "1-3\n" },
	{ CLOCKSOURCE, "tsc\n" },
	{ NULL, NULL },
};

/* Every finding must have a fix exactly when it is not ok; @check must also be as expected. */
static void assert_finding(const struct sm_facts *facts, const char *check, enum severity severity,
			   const char *words)
{
	struct finding *findings = findings_make(facts), *finding;
	struct sm_error said = { "" };
	char **command;

	for (finding = findings; finding->check; finding++) {
		assert_true(*finding->text);
		assert_int_equal(!finding->fix, finding->severity == SEVERITY_OK);
		if (strcmp(finding->check, check) != 0)
			continue;
		sm_fail(&said, "%s: %s; %s", severity_names[finding->severity], finding->text,
			finding->fix ? finding->fix : "");
		for (command = finding->commands; *command; command++) {
			assert_in_range(strlen(*command), 1, SM_COLUMNS - 14);
			sm_fail_more(&said, "; %s", *command);
		}
	}
	findings_free(findings);
	if (strstr(said.text, severity_names[severity]) != said.text || !strstr(said.text, words))
		fail_msg("%s: expected %s with \"%s\", found \"%s\"", check,
			 severity_names[severity], words, said.text);
}

/* clang-format off */
#define UNLOADED { "/sys/module/spinmod/version", NULL }

static const struct {
	const char *check;
	enum severity severity;
	const char *words;
	struct file changes[3];
} cases[] = {
	{ "module", SEVERITY_OK, "is loaded", { { 0 } } },
	{ "module", SEVERITY_NOTE, "modprobe spinmod", { UNLOADED } },
	{ "module", SEVERITY_WARNING, "0.0.1 is", { { "/sys/module/spinmod/version", "0.0.1\n" } } },
	{ "module", SEVERITY_BLOCKER, "CONFIG_MODULES", { UNLOADED, { "/proc/modules", NULL } } },
	{ "module", SEVERITY_BLOCKER, "modules_disabled",
	  { UNLOADED, { "/proc/sys/kernel/modules_disabled", "1\n" } } },
	{ "headers", SEVERITY_OK, "6.1.0-9-amd64", { { 0 } } },
	{ "headers", SEVERITY_BLOCKER, "linux-headers-",
	  { UNLOADED, { "/proc/sys/kernel/osrelease", "6.2\n" } } },
	{ "headers", SEVERITY_NOTE, "for Linux 6.2", { { "/proc/sys/kernel/osrelease", "6.2\n" } } },
	{ "headers", SEVERITY_NOTE, "dnf install", { { "/proc/sys/kernel/osrelease", "5.14.0-427.el9.x86_64\n" } } },
	{ "headers", SEVERITY_NOTE, "zypper install kernel-default-devel=6.4.0-150600.23.25",
	  { { "/proc/sys/kernel/osrelease", "6.4.0-150600.23.25-default\n" } } },
	{ "secure_boot", SEVERITY_OK, "off", { { 0 } } },
	{ "secure_boot", SEVERITY_NOTE, "on, so", { { SECURE_BOOT, "\6\6\6\6\1" } } },
	{ "secure_boot", SEVERITY_NOTE, "cannot be read", { { SECURE_BOOT, "\6\6" } } },
	{ "secure_boot", SEVERITY_BLOCKER, "sign-file",
	  { UNLOADED, { "/sys/module/module/parameters/sig_enforce", "Y\n" } } },
	{ "lockdown", SEVERITY_OK, "none", { { 0 } } },
	{ "lockdown", SEVERITY_BLOCKER, "integrity",
	  { { "/sys/kernel/security/lockdown", "none [integrity] confidentiality\n" } } },
	{ "lockdown", SEVERITY_BLOCKER, "confidentiality",
	  { { "/sys/kernel/security/lockdown", NULL }, { "/proc/cmdline", "lockdown=confidentiality" } } },
	{ "lockdown", SEVERITY_NOTE, "securityfs",
	  { { "/sys/kernel/security/lockdown", NULL }, { "/proc/cmdline", "nolockdown=integrity" } } },
	{ "debugfs", SEVERITY_OK, "mounted", { { 0 } } },
	{ "debugfs", SEVERITY_BLOCKER, "mount -t debugfs",
	  { { "/proc/self/mounts", "" }, { "/sys/kernel/debug", "" } } },
	{ "debugfs", SEVERITY_BLOCKER, "CONFIG_DEBUG_FS", { { "/proc/self/mounts", "" } } },
	{ "debugfs", SEVERITY_BLOCKER, "command line",
	  { { "/proc/self/mounts", "" }, { "/proc/cmdline", "a debugfs=off b\n" } } },
	{ "privileges", SEVERITY_OK, "root", { { 0 } } },
	{ "privileges", SEVERITY_BLOCKER, "sudo", { { "/proc/self/status", "Uid:\t0\t1000\t0\t0\n" } } },
	{ "privileges", SEVERITY_BLOCKER, "container",
	  { UNLOADED, { "/proc/self/status", "Uid:\t0\t0\t0\t0\nCapEff:\t00000000a80425fb\n" } } },
	{ "privileges", SEVERITY_BLOCKER, "container", { UNLOADED, { "/proc/self/uid_map", "0 1000 1" } } },
	{ "hypervisor", SEVERITY_OK, "none", { { DMI "/sys_vendor", "Supermicro\n" } } },
	{ "hypervisor", SEVERITY_WARNING, "Amazon",
	  { { DMI "/sys_vendor", "Amazon EC2\n" }, { DMI "/product_name", "c7g.large\n" } } },
	{ "hypervisor", SEVERITY_OK, "none",
	  { { DMI "/sys_vendor", "Amazon EC2\n" }, { DMI "/product_name", "c7g.metal\n" } } },
	{ "hypervisor", SEVERITY_WARNING, "PowerVM", { { "/proc/device-tree/ibm,partition-name", "a" } } },
	{ "governor", SEVERITY_OK, "performance", { { 0 } } },
	{ "governor", SEVERITY_WARNING, "performance,schedutil:",
	  { { CPU "/cpu7/cpufreq/scaling_governor", "schedutil\n" } } },
	{ "turbo", SEVERITY_OK, "off", { { 0 } } },
	{ "turbo", SEVERITY_NOTE, "echo 0 >" CPU "/cpufreq/boost", { { CPU "/cpufreq/boost", "1\n" } } },
	{ "turbo", SEVERITY_NOTE, "echo 1 >" CPU "/intel_pstate/no_turbo",
	  { { CPU "/intel_pstate/no_turbo", "0\n" },
	    { CPU "/cpufreq/policy0/scaling_driver", "intel_cpufreq\n" } } },
	{ "smt", SEVERITY_NOTE, "2 threads per core", { { 0 } } },
	{ "mixed_cores", SEVERITY_OK, "one kind", { { 0 } } },
	{ "clock_sync", SEVERITY_WARNING, "hpet", { { CLOCKSOURCE, "hpet\n" } } },
	{ "isolcpus", SEVERITY_NOTE, "isolcpus=LIST", { { 0 } } },
	{ "isolcpus", SEVERITY_NOTE, "2-3,6: ", { { CPU "/isolated", "2-3,6\n" } } },
	{ "nohz_full", SEVERITY_OK, "1-3", { { 0 } } },
	{ "nohz_full", SEVERITY_NOTE, "noirq", { { CPU "/nohz_full", "(null)\n" } } },
	{ "cpu_quota", SEVERITY_OK, "none", { { "/proc/self/cgroup", "0::/\n" } } },
	{ "cpu_quota", SEVERITY_WARNING, "1.5 of 8 CPUs",
	  { { "/proc/self/cgroup", "0::/\n" }, { "/sys/fs/cgroup/cpu.max", "150000 100000\n" } } },
	{ "returns", SEVERITY_OK, "no mitigation", { { CPU "/vulnerabilities/retbleed", "Not affected\n" } } },
	{ "returns", SEVERITY_NOTE, "Safe RET (spec_rstack_overflow)",
	  { { CPU "/vulnerabilities/spec_rstack_overflow", "Mitigation: Safe RET\n" } } },
	{ "lockdep", SEVERITY_WARNING, "CONFIG_LOCKDEP", { { "/proc/lockdep", "" } } },
};
/* clang-format on */

static void each_setting_has_its_finding(void **state)
{
	struct sm_facts facts = { 0 };
	struct topology topo;
	size_t i;

	synthetic(&topo, "pack:1 core:4 pu:2");
	for (i = 0; i < ARRAY_SIZE(cases); i++) {
		fake_sysfs_begin(tuned);
		fake_sysfs_put(cases[i].changes);
		doctor_examine(&topo, &facts);
		assert_finding(&facts, cases[i].check, cases[i].severity, cases[i].words);
		sm_facts_free(&facts);
		fake_sysfs_end();
	}
	topology_free(&topo);
}

/* A record has none of the facts that take time to measure. */
static void a_record_is_judged_only_by_the_facts_that_it_has(void **state)
{
	struct sm_facts facts = { 0 };
	struct finding *findings, *finding;

	sm_facts_add(&facts, "governor", "performance");
	sm_facts_add(&facts, "cpus", "8");
	findings = findings_make(&facts);
	for (finding = findings; finding->check; finding++)
		assert_in_range(finding->severity, SEVERITY_OK, SEVERITY_NOTE);
	findings_free(findings);
	sm_facts_add(&facts, "load", "5.1");
	sm_facts_add(&facts, "running", "6");
	assert_finding(&facts, "load", SEVERITY_WARNING, "6 other tasks");
	sm_facts_free(&facts);
}

static void assert_measured(const char *key, const char *value, const char *check,
			    enum severity severity, const char *words)
{
	struct sm_facts facts = { 0 };

	sm_facts_add(&facts, "clock_hz", "0");
	sm_facts_add(&facts, key, "%s", value);
	assert_finding(&facts, check, severity, words);
	sm_facts_free(&facts);
}

static void each_measurement_has_its_finding(void **state)
{
	assert_measured("clock_step_ns", "0.385", "clock", SEVERITY_OK, "0.385 ns");
	assert_measured("clock_step_ns", "41.667", "clock", SEVERITY_NOTE, "too coarse");
	assert_measured("clock_step_ns", "4000000", "clock", SEVERITY_WARNING, "4.00 ms");
	assert_measured("clock_hz", "0", "clock", SEVERITY_WARNING, "does not tick");
	assert_measured("skew_min_ns", "2500", "clock_sync", SEVERITY_WARNING, "2.50 us");
	assert_measured("skew_pairs", "0", "clock_sync", SEVERITY_NOTE, "unknown");
	assert_measured("cpu_kinds", "2", "mixed_cores", SEVERITY_NOTE, "2 kinds");
	assert_measured("smt", "1", "mixed_cores", SEVERITY_NOTE, "unknown");
	assert_measured("emulated", "1", "hypervisor", SEVERITY_WARNING, "emulated");
	assert_measured("pmu", "forbidden", "counters", SEVERITY_NOTE, "perf_event_paranoid");
}

static void load_is_the_change_in_proc_stat(void **state)
{
	static const struct file first[] = {
		{ "/proc/stat", "cpu  10 0 10 900 0 0 0 5 7 0\ncpu0 1\ncpu1 1\nintr 3\n" }, { 0 }
	};
	static const struct file second[] = {
		{ "/proc/stat", "cpu  60 10 20 910 5 2 3 15 57 0\ncpu0 1\ncpu1 1\nintr 4\n" }, { 0 }
	};
	struct cpu_times before, after;
	struct sm_facts facts = { 0 };

	fake_sysfs_begin(first);
	assert_true(cpu_times_read(&before));
	fake_sysfs_put(second);
	assert_true(cpu_times_read(&after));
	cpu_times_compare(&before, &after, &facts);
	assert_string_equal(fact_text(&facts, "busy_cpus"), "1.50");
	assert_string_equal(fact_text(&facts, "stolen_cpus"), "0.20");
	assert_finding(&facts, "load", SEVERITY_WARNING, "keeps 1.5");
	sm_facts_free(&facts);
	fake_sysfs_end();
}

static void no_fix_is_offered_for_a_module_that_cannot_be_loaded(void **state)
{
	static const char *const loading[] = { "allowed", "unsupported", "disabled" };
	struct finding *findings, *finding;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(loading); i++) {
		struct sm_facts facts = { 0 };

		sm_facts_add(&facts, "module", "none");
		sm_facts_add(&facts, "modules", "%s", loading[i]);
		findings = findings_make(&facts);
		for (finding = findings; strcmp(finding->check, "headers") != 0; finding++)
			assert_false(finding->futile);
		assert_int_equal(finding->futile, i > 0);
		findings_free(findings);
		sm_facts_free(&facts);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_setting_has_its_finding),
		cmocka_unit_test(a_record_is_judged_only_by_the_facts_that_it_has),
		cmocka_unit_test(each_measurement_has_its_finding),
		cmocka_unit_test(no_fix_is_offered_for_a_module_that_cannot_be_loaded),
		cmocka_unit_test(load_is_the_change_in_proc_stat),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
