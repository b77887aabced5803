/* SPDX-License-Identifier: GPL-2.0-only */
/* An experiment's question, answered in sentences. */
#ifndef SPINCTL_EXPERIMENT_ANSWER_H
#define SPINCTL_EXPERIMENT_ANSWER_H

#include "userctl/experiment/outcome.h"

#define ANSWER_MAX_RATIOS 24

/* One ratio that an answer rests on.  Its pointers are good for as long as the outcome is. */
struct answer_ratio {
	struct sm_word subject; /* a few words: "CAS against TAS, flat out" */
	const struct compare_result *compared;
	const struct compare_row *row;
	enum cores cores;
};

struct answer {
	const char *lead; /* "Yes.", "No." or the like, if the question takes one; or NULL */
	struct sm_text text; /* whole sentences; without an answer, they say why */
	struct sm_text remarks; /* more of them, for which a summary has no room */
	u64 threads; /* that it holds for; 0 without an answer */
	struct answer_ratio ratios[ANSWER_MAX_RATIOS];
	size_t nr_ratios;
	const char *tabled; /* if the sentences leave ratios to a table: its first heading */
};

/* The one that the answer fits, which an old record's need not be. */
static inline const char *outcome_question(const struct outcome *outcome)
{
	return outcome->experiment ? outcome->experiment->question :
				     plan_fact(outcome->first, PLAN_QUESTION);
}

/* Its lead is already at the start of its text. */
struct answer outcome_answer(const struct outcome *outcome);
void answer_free(struct answer *answer);

/* "1 thread", or "2 threads, 27 ns apart". */
struct sm_word threads_at(u64 threads, double transfer_ns);

/* The experiments' own. */
void answer_cas(const struct outcome *outcome, struct answer *answer);
void answer_pretest(const struct outcome *outcome, struct answer *answer);
void answer_delay(const struct outcome *outcome, struct answer *answer);
void answer_mutex(const struct outcome *outcome, struct answer *answer);
void answer_tipping_point(const struct outcome *outcome, struct answer *answer);
void answer_stalls(const struct outcome *outcome, struct answer *answer);
void answer_tail(const struct outcome *outcome, struct answer *answer);
void answer_atomics(const struct outcome *outcome, struct answer *answer);
void answer_padding(const struct outcome *outcome, struct answer *answer);
void answer_scaling(const struct outcome *outcome, struct answer *answer);

#endif
