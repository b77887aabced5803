// SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only
/* The head of the hist file: the answer in a few lines, and then the fine print. */
#include "core/config/workload.h"
#include "core/record/page.h"

/* What "head -12" shows is enough to quote. */
#define ANSWER_LINES 12

/* The warnings that spoil a run's numbers, worst first.  The others explain them. */
static const char *const spoilers[] = {
	"emulated", "state",   "quick", "unchecked", "lockdep", "skew",	   "disturbed",
	"quota",    "overlap", "moved", "speed",     "floor",	"crowded", "long_ops",
	"returns",  "traced",  "load",	"mixed",     "node",
};

static const struct sm_workload *workload_of(const struct sm_result *res)
{
	return sm_workload_find(sm_fact(res, SM_CONFIG, "workload"));
}

static bool has_effect(const struct sm_page *page, const char *key)
{
	const struct sm_workload *workload = workload_of(page->res);
	const struct sm_param *param = sm_param_find(key);

	if (param && param->kernel_only && !sm_fact_is(page->res, SM_MACHINE, "backend", "kernel"))
		return false;
	return !param || !workload || sm_workload_obeys(workload, param);
}

static void say_config(struct sm_page *page, bool given)
{
	const struct sm_facts *config = &page->res->facts[SM_CONFIG];
	const struct sm_fact *fact;

	for (fact = config->items; fact && fact < config->items + config->count; fact++)
		if (sm_was_given(page->res, fact->key) == given && fact->value.len &&
		    has_effect(page, fact->key))
			sm_say(page, "%s%s=%s", page->line.len ? " " : "", fact->key,
			       fact->value.data);
	sm_entry(page, given ? "given" : "default");
}

static void say_fact(struct sm_page *page, const char *before, const char *key)
{
	const char *value = sm_fact(page->res, SM_MACHINE, key);

	if (*value && strcmp(value, "none") != 0)
		sm_say(page, "%s%s%s", page->line.len ? ", " : "", before, value);
}

static void say_machine(struct sm_page *page)
{
	const struct sm_facts *impl = &page->res->facts[SM_IMPL];
	const char *hypervisor = sm_fact(page->res, SM_MACHINE, "hypervisor");
	u32 i;

	say_fact(page, "", "cpu");
	say_fact(page, "", "arch");
	say_fact(page, "Linux" SM_TIE, "kernel");
	say_fact(page, "backend" SM_TIE, "backend");
	say_fact(page, "inside" SM_TIE, "guest");
	if (*hypervisor && strcmp(hypervisor, "none") != 0)
		sm_say(page, ", a virtual machine (%s)", sm_hypervisor_name(hypervisor));
	if (sm_fact_is(page->res, SM_MACHINE, "emulated", "1"))
		sm_say(page, ", EMULATED");
	sm_entry(page, "machine");

	for (i = 0; i < impl->count; i++)
		sm_say(page, "%s%s=%s", i ? " " : "", impl->items[i].key,
		       sm_text_str(&impl->items[i].value));
	sm_entry(page, "lock");
}

static void say_context(struct sm_page *page)
{
	bool preempt = sm_page_has(page, "context", "preempt");
	const char *waiter = sm_fact(page->res, SM_IMPL, "queued_waiter");

	if (preempt)
		sm_say(page, "The threads could be preempted, as processes can.");
	else
		sm_say(page, "%s off, so this is the hardware's own cost.",
		       sm_page_has(page, "context", "noirq") ? "Interrupts were" :
							       "Preemption was");
	if (sm_page_has(page, "backoff", "pg"))
		sm_say(page,
		       preempt ?
			       " A long wait sleeps, as in PostgreSQL." :
			       " Where PostgreSQL would sleep, a waiter counts that and goes on.");
	if (*waiter)
		sm_say(page, " In the LWLock's queue, a waiter %s.", waiter);
	sm_entry(page, "context");
}

/* Where duration_ms went. */
static void say_measured(struct sm_page *page)
{
	const struct sm_summary *sum = &page->res->summary;

	sm_say(page, "%s operations took %s.", sm_page_count(sum->ops).s,
	       sm_page_ns(sum->measured_ns).s);
	if (sm_known(sum->observed_ns) && sum->observed_ns)
		sm_say(page, " Another %s went to timing single acquisitions.",
		       sm_page_ns(sum->observed_ns).s);
	if (sm_known(sum->dropped_ns) && sum->dropped_ns)
		sm_say(page, " %s more were disturbed, and do not count.",
		       sm_page_ns(sum->dropped_ns).s);
	sm_entry(page, "measured");

	if (!sm_known(sum->cpu_ns))
		return;
	sm_say(page, "An operation cost %s of CPU time",
	       sm_page_ps(sm_muldiv(sum->cpu_ns, 1000, sum->ops)).s);
	if (sm_known(sum->user_ns) && sum->user_ns && sum->system_ns)
		sm_say(page, ", %s of it in the kernel", sm_percent(sum->system_ns, sum->cpu_ns).s);
	if (sm_known(sum->spin_fraction_ppm) && sum->spin_fraction_ppm)
		sm_say(page, ", %s of it in waiting for the lock",
		       sm_percent(sum->spin_fraction_ppm, 1000000).s);
	sm_say(page, ".");
	sm_entry(page, "cpu time");
}

static void say_counters(struct sm_page *page)
{
	const struct sm_facts *counters = &page->res->facts[SM_COUNTER];
	u32 i;

	for (i = 0; i < counters->count; i++) {
		const char *value = sm_text_str(&counters->items[i].value);
		u64 events;

		if (sm_parse_decimal(value, 0, &events))
			sm_say(page, "%s %s", counters->items[i].key, value);
		else
			sm_say(page, "%s %s per operation (%s in all)", counters->items[i].key,
			       sm_decimal(sm_muldiv(events, 1000000, page->res->summary.ops), 6).s,
			       sm_page_count(events).s);
		sm_entry(page, "counter");
	}
}

static void say_noise(struct sm_page *page)
{
	const struct sm_workload *workload = workload_of(page->res);
	const struct sm_summary *sum = &page->res->summary;

	sm_say(page, "There were ");
	if (sm_known(sum->irqs))
		sm_say(page, "%s interrupts, ", sm_page_count(sum->irqs).s);
	sm_say(page, "%s preemptions and %s unexplained delays of 50" SM_TIE "us or more.",
	       sm_page_count(sum->preemptions).s, sm_page_count(sum->gaps).s);
	sm_say(page, " The run had %s stretch%s of work, with %s dropped as disturbed",
	       sm_page_count(sum->slices).s, sum->slices == 1 ? "" : "es",
	       sum->dropped_slices ? sm_page_count(sum->dropped_slices).s : "none");
	if (sum->missed_slices)
		sm_say(page, "; %s more did not start, since a thread was late",
		       sm_page_count(sum->missed_slices).s);
	sm_say(page, ".");
	sm_entry(page, "noise");

	if (sm_known(sum->violations))
		sm_say(page, "checked: %s violations of mutual exclusion",
		       sm_page_count(sum->violations).s);
	else if (workload && workload->locking)
		sm_say(page, "not checked: %s",
		       page->res->status != SM_STATUS_OK ||
				       *sm_fact(page->res, SM_WARNING, "unchecked") ?
			       "no two threads were seen to try the lock" :
			       "this is not meant to keep other threads out");
	sm_entry(page, "exclusion");
}

/* What sm_render_rows() is about to write. */
static void say_legend(struct sm_page *page)
{
	const struct sm_result *res = page->res;

	if (!res->buckets.count)
		return;
	sm_say(page,
	       "A row counts the samples from low_ns up to high_ns, and cum_pct is the percentage up to there. A bar is the count for each ns of the row's width");
	if (sm_known(res->handoff.count) && res->handoff.count)
		sm_say(page,
		       ": = where the lock came from another thread (a handoff), * where its last owner got it again (kept)");
	sm_say(page, ".");
	sm_entry(page, "rows");
}

static void say_title(struct sm_page *page)
{
	const struct sm_workload *workload = workload_of(page->res);
	const struct sm_result *res = page->res;

	if (workload && workload->say_title)
		workload->say_title(page);
	sm_say(page, "%s, %s thread%s: %s", sm_fact(res, SM_CONFIG, "workload"),
	       sm_fact(res, SM_CONFIG, "threads"),
	       sm_fact_is(res, SM_CONFIG, "threads", "1") ? "" : "s", sm_status_names[res->status]);
	sm_entry(page, "spinmod");
	sm_say(page, "%s", sm_fact(res, SM_RUN, "reason"));
	sm_entry(page, "reason");
}

static u32 lines_in(const struct sm_text *text, size_t from)
{
	u32 lines = 0;

	for (; from < text->len; from++)
		lines += text->data[from] == '\n';
	return lines;
}

/* In @room lines, the worst in full and the rest by their number.  Returns a bit for each of the former. */
static u32 say_spoilers(struct sm_page *page, u32 room)
{
	size_t start = page->out->len, i;
	u32 present = 0, said = 0, unsaid = 0;

	for (i = 0; i < ARRAY_SIZE(spoilers); i++)
		present |= (u32) !!*sm_fact(page->res, SM_WARNING, spoilers[i]) << i;
	for (i = 0; i < ARRAY_SIZE(spoilers); i++) {
		size_t before = page->out->len;

		if (!(present & 1U << i))
			continue;
		sm_say(page, "%s", sm_fact(page->res, SM_WARNING, spoilers[i]));
		sm_entry(page, "warning");
		if (lines_in(page->out, start) + (present >> (i + 1) != 0) > room) {
			sm_text_truncate(page->out, before);
			break;
		}
		said |= 1U << i;
	}
	for (present &= ~said; present; present &= present - 1)
		unsaid++;
	if (unsaid)
		sm_say(page, "%u%s warning%s about these numbers: see below", unsaid,
		       said ? " more" : "", unsaid == 1 ? "" : "s");
	sm_entry(page, "warning");
	return said;
}

static void say_warnings(struct sm_page *page, u32 said)
{
	const struct sm_facts *warnings = &page->res->facts[SM_WARNING];
	u32 i, k;

	for (i = 0; i < warnings->count; i++) {
		for (k = 0; k < ARRAY_SIZE(spoilers); k++)
			if (said & 1U << k && !strcmp(warnings->items[i].key, spoilers[k]))
				break;
		if (k < ARRAY_SIZE(spoilers))
			continue;
		sm_say(page, "%s", sm_text_str(&warnings->items[i].value));
		sm_entry(page, "warning");
	}
}

void sm_render(const struct sm_result *res, u32 rows, struct sm_text *out)
{
	const struct sm_workload *workload = workload_of(res);
	struct sm_text answer = { 0 };
	struct sm_page page = { .res = res, .out = &answer };
	/* What an interrupted run measured is true as far as it goes; the other failures' is not. */
	bool measured = (res->status == SM_STATUS_OK || res->status == SM_STATUS_ABORTED) &&
			sm_known(res->summary.per_op_ps);
	size_t start = out->len;
	u32 used, said;

	if (measured && workload)
		workload->say_answer(&page);
	page.out = out;
	say_title(&page);
	used = lines_in(out, start) + lines_in(&answer, 0);
	said = say_spoilers(&page, ANSWER_LINES - sm_min(used, ANSWER_LINES));
	sm_text_puts(out, sm_text_str(&answer));
	sm_text_puts(out, "#\n");

	say_config(&page, true);
	say_config(&page, false);
	say_machine(&page);
	say_context(&page);
	if (measured) {
		say_measured(&page);
		if (workload)
			workload->say_details(&page);
		say_counters(&page);
	}
	say_noise(&page);
	say_warnings(&page, said);
	if (measured) {
		say_legend(&page);
		sm_render_rows(res, rows, out);
	}
	out->failed |= page.line.failed || answer.failed;
	sm_text_free(&page.line);
	sm_text_free(&answer);
}
