// SPDX-License-Identifier: GPL-2.0-only
/* What a table of costs means to somebody who writes a lock. */
#include <math.h>

#include "userctl/line/output.h"
#include "userctl/output/words.h"

/* Cells that have no intervals differ if one is this many times the other. */
#define UNSURE_RATIO 1.1

#define CELL(op, state) (mode->cells[SM_OP_##op][SM_STATE_##state].ns)

static bool known(struct interval a, struct interval b)
{
	return !isnan(a.value - b.value);
}

/* @a less @b, or "no measurable time" if the rounds cannot tell them apart. */
static struct sm_word gap(struct interval a, struct interval b)
{
	bool sure = !isnan(a.low - b.low);
	bool apart = sure ? a.low > b.high || b.low > a.high : a.value > UNSURE_RATIO * b.value;
	struct sm_word text = { "no measurable time" };

	if (apart)
		snprintf(text.s, sizeof(text.s), "%.*f ns", fabs(a.value - b.value) < 9.95,
			 a.value - b.value);
	return text;
}

static void advise_on_free_lock(const struct line_mode *mode, struct sm_facts *sentences)
{
	const char *key = "test_free";

	if (!known(CELL(LOAD_CAS, OWN), CELL(CAS, OWN)) ||
	    !known(CELL(LOAD_CAS, MODIFIED), CELL(CAS, MODIFIED)))
		return;
	sm_facts_add(
		sentences, key,
		"Testing a free lock before the CAS adds %s if this CPU released it, and %s if the other CPU did.",
		gap(CELL(LOAD_CAS, OWN), CELL(CAS, OWN)).s,
		gap(CELL(LOAD_CAS, MODIFIED), CELL(CAS, MODIFIED)).s);
	if (known(CELL(LOAD_CAS, EXCLUSIVE), CELL(CAS, EXCLUSIVE)))
		sm_facts_add(sentences, key,
			     " If the other CPU has only read the lock, the test adds %s.",
			     gap(CELL(LOAD_CAS, EXCLUSIVE), CELL(CAS, EXCLUSIVE)).s);
}

static void advise_on_taken_lock(const struct line_mode *mode, struct sm_facts *sentences)
{
	if (known(CELL(CAS_FAIL, SHARED), CELL(LOAD, SHARED)))
		sm_facts_add(
			sentences, "test_taken",
			"While the lock is taken and both CPUs have its line, a test takes %s and a failed CAS takes %s, so testing first saves %s on each attempt.",
			show_ns(CELL(LOAD, SHARED).value).s,
			show_ns(CELL(CAS_FAIL, SHARED).value).s,
			gap(CELL(CAS_FAIL, SHARED), CELL(LOAD, SHARED)).s);
}

static void advise_on_failure(const struct line_mode *mode, struct sm_facts *sentences)
{
	/* What it costs to put the other CPU's copy out: a CAS that fails may or may not pay it. */
	double failing = CELL(CAS_FAIL, SHARED).value - CELL(CAS_FAIL, OWN).value;
	double succeeding = CELL(CAS, SHARED).value - CELL(CAS, OWN).value;
	const char *key = "failed_cas";

	if (!known(CELL(STORE, MODIFIED), CELL(STORE, OWN)))
		return;
	if (2 * failing < succeeding && known(CELL(STORE, SHARED), CELL(STORE, OWN))) {
		sm_facts_add(
			sentences, key,
			"A failed CAS only shares the line with the lock's owner, as a test does, which adds %s to the owner's next write.",
			gap(CELL(STORE, SHARED), CELL(STORE, OWN)).s);
		return;
	}
	sm_facts_add(sentences, key,
		     "%s the line from the lock's owner, which adds %s to the owner's next write",
		     isnan(failing - succeeding) ? "A failed CAS may take" : "A failed CAS takes",
		     gap(CELL(STORE, MODIFIED), CELL(STORE, OWN)).s);
	if (known(CELL(LOAD, MODIFIED), CELL(LOAD, OWN)))
		sm_facts_add(sentences, key, ", or %s to its next read",
			     gap(CELL(LOAD, MODIFIED), CELL(LOAD, OWN)).s);
	if (known(CELL(STORE, SHARED), CELL(STORE, OWN)))
		sm_facts_add(sentences, key,
			     ". A test leaves the owner a copy, and adds %s to the write alone",
			     gap(CELL(STORE, SHARED), CELL(STORE, OWN)).s);
	sm_facts_add(sentences, key, ".");
}

void line_advice(const struct line_mode *mode, struct sm_facts *sentences)
{
	advise_on_free_lock(mode, sentences);
	advise_on_taken_lock(mode, sentences);
	advise_on_failure(mode, sentences);
}
