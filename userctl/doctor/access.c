// SPDX-License-Identifier: GPL-2.0-only
/* The checks of whether the module can be built, loaded and used. */
#include "userctl/doctor/checks.h"

/* What would keep the module out does no harm once it is in. */
static enum severity keeps_out(const struct sm_facts *facts)
{
	return fact_set(facts, "module") ? SEVERITY_NOTE : SEVERITY_BLOCKER;
}

static void check_module(const struct sm_facts *facts, struct finding *finding)
{
	if (fact_is(facts, "module", SM_VERSION)) {
		found(finding, SEVERITY_OK, "spinmod " SM_VERSION " is loaded");
	} else if (fact_set(facts, "module")) {
		found(finding, SEVERITY_WARNING, "spinmod %s is loaded, but spinctl is " SM_VERSION,
		      fact_text(facts, "module"));
		finding->fix = "load the module of this release";
		fix_command(finding, "rmmod spinmod && modprobe spinmod");
	} else if (fact_is(facts, "modules", "unsupported")) {
		found(finding, SEVERITY_BLOCKER, "this kernel cannot load modules");
		finding->fix = "boot a kernel built with CONFIG_MODULES";
	} else if (fact_is(facts, "modules", "disabled")) {
		found(finding, SEVERITY_BLOCKER, "loading modules has been switched off");
		finding->fix = "reboot without kernel.modules_disabled";
	} else {
		found(finding, SEVERITY_NOTE,
		      "it is not loaded, so spinctl measures in user space");
		finding->fix = "load it (in a checkout: insmod spinmod.ko)";
		fix_command(finding, "modprobe spinmod");
	}
}

static void check_headers(const struct sm_facts *facts, struct finding *finding)
{
	const char *release = fact_text(facts, "kernel");

	if (fact_is(facts, "headers", "yes")) {
		found(finding, SEVERITY_OK, "the headers for Linux %s are installed", release);
		return;
	}
	found(finding, keeps_out(facts),
	      "the headers for Linux %s are missing, so the module cannot be built here", release);
	finding->fix = "install them, or build with make KDIR=FOLDER";
	/* A release's name tells the distribution, in a record too. */
	if (strstr(release, ".el") || strstr(release, ".fc") || strstr(release, ".amzn"))
		fix_command(finding, "dnf install \"kernel-devel-uname-r = $(uname -r)\"");
	else if (strstr(release, "-default"))
		fix_command(finding, "zypper install kernel-default-devel=%.*s",
			    (int)(strrchr(release, '-') - release), release);
	else if (strstr(release, "-arch"))
		fix_command(finding, "pacman --sync linux-headers");
	else
		fix_command(finding, "apt-get install linux-headers-$(uname -r)");
}

static void advise_signing(struct finding *finding)
{
	finding->fix = "enrol a key and sign spinmod.ko, as install.md says";
	fix_command(finding, "mokutil --import /var/lib/dkms/mok.pub");
	fix_command(finding, "cd /lib/modules/$(uname -r)/build/scripts");
	fix_command(finding, "./sign-file sha256 KEY CERTIFICATE /PATH/TO/spinmod.ko");
}

static void check_secure_boot(const struct sm_facts *facts, struct finding *finding)
{
	bool on = fact_is(facts, "secure_boot", "on");

	if (fact_is(facts, "modules", "signed") || fact_set(facts, "lockdown")) {
		found(finding, keeps_out(facts), "%sthe kernel loads only signed modules",
		      on ? "on, and " : "");
		advise_signing(finding);
	} else if (on) {
		found(finding, SEVERITY_NOTE, "on, so the kernel may refuse an unsigned module");
		advise_signing(finding);
	} else if (fact_is(facts, "secure_boot", "off")) {
		found(finding, SEVERITY_OK, "off");
	} else {
		found(finding, SEVERITY_NOTE, "the firmware's setting cannot be read");
		finding->fix = "if the module is refused for its key, see install.md";
		fix_command(finding, "mokutil --sb-state");
	}
}

static void check_lockdown(const struct sm_facts *facts, struct finding *finding)
{
	if (fact_set(facts, "lockdown")) {
		found(finding, SEVERITY_BLOCKER,
		      "the kernel is locked down (%s), so spinctl cannot start runs in the module",
		      fact_text(facts, "lockdown"));
		finding->fix = "boot without lockdown, or start a run as the module loads";
		fix_command(finding, "modprobe spinmod impl=cas threads=2 && spinctl hist");
	} else if (fact_is(facts, "lockdown", "none")) {
		found(finding, SEVERITY_OK, "none: the kernel is not locked down");
	} else {
		found(finding, SEVERITY_NOTE, "unknown, since securityfs is not mounted");
		finding->fix = "mount it, and ask again";
		fix_command(finding, "mount -t securityfs none /sys/kernel/security");
	}
}

static void check_debugfs(const struct sm_facts *facts, struct finding *finding)
{
	if (fact_is(facts, "debugfs", "mounted")) {
		found(finding, SEVERITY_OK, "mounted");
	} else if (fact_is(facts, "debugfs", "off")) {
		found(finding, SEVERITY_BLOCKER, "switched off on the kernel's command line");
		finding->fix = "boot with debugfs=on";
	} else if (fact_is(facts, "debugfs", "absent")) {
		found(finding, SEVERITY_BLOCKER, "this kernel does not offer it");
		finding->fix = "boot a kernel built with CONFIG_DEBUG_FS, with debugfs=on";
	} else {
		found(finding, SEVERITY_BLOCKER,
		      "not mounted, so the module's files are out of reach");
		finding->fix = "mount it";
		fix_command(finding, "mount -t debugfs none /sys/kernel/debug");
	}
}

static void check_privileges(const struct sm_facts *facts, struct finding *finding)
{
	if (fact_is(facts, "privileges", "root")) {
		found(finding, SEVERITY_OK, "root");
	} else if (fact_is(facts, "privileges", "confined")) {
		found(finding, keeps_out(facts),
		      "root without the right to load modules, as in a container");
		finding->fix = "run on the host, or use --backend native";
	} else {
		found(finding, SEVERITY_BLOCKER,
		      "without root, spinctl can neither use the module nor keep idle CPUs from sleeping deeply");
		finding->fix = "run spinctl through sudo, or use --backend native";
	}
}

static void check_counters(const struct sm_facts *facts, struct finding *finding)
{
	if (fact_is(facts, "pmu", "yes")) {
		found(finding, SEVERITY_OK, "hardware events can be counted");
	} else if (fact_is(facts, "pmu", "forbidden")) {
		found(finding, SEVERITY_NOTE, "this process may not count events");
		finding->fix = "for --counters, be root or allow it";
		fix_command(finding, "sysctl kernel.perf_event_paranoid=1");
	} else {
		found(finding, SEVERITY_NOTE,
		      "there are no hardware performance counters, so --counters has only software events");
		finding->fix = "use bare metal, or have the hypervisor pass them through";
	}
}

const struct check access_checks[] = {
	{ "module", check_module, "module", false },
	{ "headers", check_headers, "module", true },
	{ "secure_boot", check_secure_boot, "module", true },
	{ "lockdown", check_lockdown, "module", true },
	{ "debugfs", check_debugfs, "module", true },
	{ "privileges", check_privileges, "module", false },
	{ "counters", check_counters, "pmu", false },
	{ 0 },
};
