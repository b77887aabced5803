// SPDX-License-Identifier: GPL-2.0-only
/* spinctl doctor: what would spoil a measurement or keep the module out, and the fix. */
#include "userctl/cli/command.h"
#include "userctl/doctor/doctor.h"
#include "userctl/output/json.h"
#include "userctl/output/table.h"

#define CHECK_COLUMNS 12
#define FINDING_INDENT "                     "
#define FIX_INDENT "         "

/* One sentence: @none, or @some and the checks of that severity. */
static void put_answer(struct sm_text *text, const struct finding *finding, enum severity severity,
		       const char *none, const char *some)
{
	struct sm_error checks = { "" }, sentence;

	for (; finding->check; finding++)
		if (finding->severity == severity)
			sm_fail_more(&checks, "%s %s", *checks.text ? "," : ":", finding->check);
	sm_fail(&sentence, "%s%s.", *checks.text ? some : none, checks.text);
	sm_text_wrap(text, "", "", sentence.text);
}

static void put_finding(struct sm_text *text, const struct finding *finding)
{
	char lead[sizeof(FINDING_INDENT)], *const *command;

	snprintf(lead, sizeof(lead), "%-8s %-*s", severity_names[finding->severity], CHECK_COLUMNS,
		 finding->check);
	sm_text_wrap(text, lead, FINDING_INDENT, finding->text);
	if (finding->futile)
		return;
	if (finding->fix)
		sm_text_wrap(text, FIX_INDENT "fix: ", FIX_INDENT "     ", finding->fix);
	for (command = finding->commands; *command; command++)
		sm_text_printf(text, FIX_INDENT "   # %s\n", *command);
}

/* The answer, and then the findings from the worst down. */
static void print_plain(const struct finding *findings)
{
	const struct finding *finding;
	struct sm_text text = { 0 };
	int severity;

	put_answer(
		&text, findings, SEVERITY_BLOCKER, "Nothing keeps the kernel module out",
		"The kernel module cannot be used here, but spinctl can still measure in user space (--backend native). The blockers are");
	put_answer(&text, findings, SEVERITY_WARNING, "Nothing would spoil a measurement",
		   "Measurements here may mislead. The warnings are");
	sm_text_puts(&text, "A note is only worth knowing. Run any command after a # as root.\n\n");
	for (severity = NR_SEVERITIES - 1; severity >= 0; severity--)
		for (finding = findings; finding->check; finding++)
			if ((int)finding->severity == severity)
				put_finding(&text, finding);
	print_text(&text, stdout);
}

static void print_rows(const struct finding *findings, enum format format)
{
	const struct finding *finding;
	struct table table = { 0 };
	size_t i;

	heading_cells(&table, (const char *const[]){ "check", "status", "finding", "fix",
						     "commands", NULL });
	table_end_row(&table);
	for (finding = findings; finding->check; finding++) {
		struct sm_error commands = { "" };

		for (i = 0; finding->commands[i]; i++)
			sm_fail_more(&commands, "%s%s", i ? "; " : "", finding->commands[i]);
		table_cell(&table, "%s", finding->check);
		table_cell(&table, "%s", severity_names[finding->severity]);
		table_cell(&table, "%s", finding->text);
		table_cell(&table, "%s", finding->fix ? finding->fix : "");
		table_cell(&table, "%s", commands.text);
		table_end_row(&table);
	}
	table_print(&table, format, 1, stdout);
}

static json_t *json_finding(const struct finding *finding)
{
	json_t *object = json_object(), *commands = json_array();
	char *const *command;

	for (command = finding->commands; *command; command++)
		json_push(commands, json_text(*command));
	json_put(object, "check", json_text(finding->check));
	json_put(object, "status", json_text(severity_names[finding->severity]));
	json_put(object, "finding", json_text(finding->text));
	json_put(object, "fix", finding->fix ? json_text(finding->fix) : json_null());
	json_put(object, "commands", commands);
	return object;
}

static void print_json(const struct sm_facts *facts, const struct finding *findings)
{
	static const char *const measured[] = { "busy_cpus",	 "stolen_cpus",	  "clock_hz",
						"clock_step_ns", "clock_cost_ns", "skew_pairs",
						"skew_min_ns",	 "skew_max_ns" };
	const struct sm_result res = { .facts[SM_MACHINE] = *facts };
	json_t *object = json_object(), *array = json_array();
	json_t *machine = json_facts(&res, SM_MACHINE);
	size_t i;

	for (i = 0; i < ARRAY_SIZE(measured); i++)
		json_put(machine, measured[i], json_measure(fact_number(facts, measured[i])));
	for (; findings->check; findings++)
		json_push(array, json_finding(findings));
	json_put(object, "machine", machine);
	json_put(object, "findings", array);
	json_print(object);
}

static bool any_serious(const struct finding *findings)
{
	while (findings->check && findings->severity < SEVERITY_WARNING)
		findings++;
	return findings->check;
}

static int doctor_main(struct options *opts)
{
	struct sm_facts facts = { 0 };
	struct finding *findings;
	int ret;

	if (opts->format == FORMAT_RECORD)
		return bad_input(
			"format=record: doctor has no records; allowed: table, markdown, json, csv");
	if (!topology_get()->real)
		return bad_input(
			"hwloc describes some other machine (HWLOC_SYNTHETIC, HWLOC_XMLFILE or HWLOC_FSROOT); doctor examines only this one");
	doctor_examine(topology_get(), &facts);
	findings = findings_make(&facts);
	if (opts->format == FORMAT_JSON)
		print_json(&facts, findings);
	else if (opts->format == FORMAT_TABLE)
		print_plain(findings);
	else
		print_rows(findings, opts->format);
	ret = flag_value(opts, "strict") && any_serious(findings) ? EXIT_FAILED : EXIT_OK;
	findings_free(findings);
	sm_facts_free(&facts);
	return ret;
}

COMMAND(doctor, .order = 110, .summary = "find what would spoil a measurement here, and the fix",
	.description =
		"Checks what would keep the module from being built, loaded or used (a blocker), what would spoil a measurement (a warning), and what is worth knowing (a note), and gives the fix for each. It changes nothing, and needs no privileges.",
	.examples = EXAMPLES("spinctl doctor", "spinctl doctor --strict --format json"),
	.flags = FLAGS({ "strict", NULL, "exit with 1 if there is a blocker or a warning" }),
	.takes = TAKES_FORMAT, .main = doctor_main);
