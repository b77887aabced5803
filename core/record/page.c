// SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only
/* Entries, numbers and phrases for the head of the hist file. */
#include "core/record/page.h"

#define INDENT "#            "

static struct sm_word tied(struct sm_word word)
{
	char *space = strchr(word.s, ' ');

	if (space)
		*space = *SM_TIE;
	return word;
}

struct sm_word sm_page_ps(u64 ps)
{
	return sm_known(ps) ? tied(sm_duration(ps)) : sm_excerpt("unknown");
}

struct sm_word sm_page_ns(u64 ns)
{
	return sm_page_ps(ns < SM_UNKNOWN / 1000 ? 1000 * ns : SM_UNKNOWN);
}

struct sm_word sm_page_count(u64 value)
{
	return sm_known(value) ? tied(sm_quantity(value)) : sm_excerpt("unknown");
}

struct sm_word sm_page_reading(const struct sm_page *page, const struct sm_acquire *digest, u64 ps)
{
	struct sm_word word;

	if (ps >= 100000 || digest->batch != 1 || page->res->clock.step_ps < 500)
		return sm_page_ps(ps);
	snprintf(word.s, sizeof(word.s), "%llu" SM_TIE "ns", (ps + 500) / 1000);
	return word;
}

void sm_entry(struct sm_page *page, const char *label)
{
	size_t i = page->out->len;
	char lead[sizeof(INDENT)];

	if (!page->line.len)
		return;
	snprintf(lead, sizeof(lead), "# %-10s ", label);
	sm_text_wrap(page->out, lead, INDENT, page->line.data);
	for (; i < page->out->len; i++)
		if (page->out->data[i] == *SM_TIE)
			page->out->data[i] = ' ';
	sm_text_truncate(&page->line, 0);
}

void sm_say_percentiles(struct sm_page *page, const struct sm_acquire *digest)
{
	const u64 ps[] = { digest->p50_ps, digest->p90_ps, digest->p99_ps, digest->p999_ps };
	static const char *const shares[] = { "Half took up to", ", 90% up to", ", 99% up to",
					      ", and 99.9% up to" };
	size_t i;

	if (!sm_known(digest->p50_ps))
		return;
	for (i = 0; i < ARRAY_SIZE(ps); i++)
		sm_say(page, "%s %s", shares[i], sm_page_reading(page, digest, ps[i]).s);
	sm_say(page, ". The longest took %s.", sm_page_reading(page, digest, digest->max_ps).s);
}

void sm_say_throughput(struct sm_page *page, const char *deed)
{
	const struct sm_summary *sum = &page->res->summary;

	sm_say(page, "The thread%s %s %s times a second, or once every %s.",
	       sm_page_has(page, "threads", "1") ? "" : "s", deed, sm_page_count(sum->ops_per_s).s,
	       sm_page_ps(sum->per_op_ps).s);
}

void sm_say_transfer(struct sm_page *page, u64 ps, u64 from, u64 to)
{
	sm_say(page, "A cache line takes %s from CPU" SM_TIE "%llu to %llu", sm_page_ps(ps).s, from,
	       to);
}

void sm_say_relation(struct sm_page *page)
{
	const char *relation = sm_fact(page->res, SM_MACHINE, "relation");

	if (*relation)
		sm_say(page, " (%s)", relation);
}
