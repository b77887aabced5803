// SPDX-License-Identifier: GPL-2.0-only
/* Answers each experiment's question in sentences, from whatever of it was measured. */
#include "userctl/experiment/answer.h"

/* Padding is enough if less than a tenth may be lost, and too little if a twentieth surely is. */
#define PADDED 0.9
#define CROWDED 0.95
/* CPU time has no interval, so a smaller saving is not claimed. */
#define CLEAR_SAVING 0.1
#define TELLING_WAITS 30

/* Which ratio a sentence is about, and what it calls the two sides. */
struct claim {
	const char *part;
	const char *variant;
	const char *subject;
	const char *baseline;
	const char *brief; /* both, for a table or a plot */
	u64 threads; /* 0: those of the answer, or two on a chosen pair of cores */
};

#define CLAIM(...) ((struct claim){ __VA_ARGS__, .threads = 0 })

static sm_printf(2, 3) void say(struct sm_text *text, const char *fmt, ...)
{
	va_list args;

	sm_text_puts(text, text->len ? " " : "");
	va_start(args, fmt);
	sm_text_vprintf(text, fmt, args);
	va_end(args);
}

struct sm_word threads_at(u64 threads, double transfer_ns)
{
	struct sm_word word;

	if (isnan(transfer_ns))
		snprintf(word.s, sizeof(word.s), "%llu thread%s", threads, plural_s(threads));
	else
		snprintf(word.s, sizeof(word.s), "%llu threads, %.0f ns apart", threads,
			 transfer_ns);
	return word;
}

/* The part @name, with its full load in @answer; NULL if it has none. */
static const struct part_result *at_full_load(const struct outcome *outcome, const char *name,
					      struct answer *answer)
{
	const struct part_result *result = outcome_part(outcome, name, CORES_ANY);
	const struct compare_row *baseline = part_busiest(result, sm_max(outcome->cpus, 2));

	if (!baseline)
		return NULL;
	answer->threads = baseline->point.threads;
	return result;
}

/* Add the ratio of @claim on @cores to @answer, and return it; NULL if it was not measured. */
static const struct answer_ratio *add_ratio(const struct outcome *outcome, struct answer *answer,
					    const struct claim *claim, enum cores cores)
{
	const struct part_result *result = outcome_part(outcome, claim->part, cores);
	u64 threads = claim->threads ?: cores ? 2 : answer->threads;
	const struct compare_row *row = part_row(result, claim->variant, threads);
	struct answer_ratio *ratio = &answer->ratios[answer->nr_ratios];

	if (!row || !row->baseline || isnan(row->ratio.value) ||
	    answer->nr_ratios == ANSWER_MAX_RATIOS)
		return NULL;
	*ratio = (struct answer_ratio){ .compared = &result->compared, .row = row, .cores = cores };
	snprintf(ratio->subject.s, sizeof(ratio->subject.s), "%s", claim->brief);
	answer->nr_ratios++;
	return ratio;
}

/* End a sentence with what is known of @ratio.  On a chosen pair of cores, it is kept short. */
static void say_predicate(struct answer *answer, const struct answer_ratio *ratio,
			  const char *baseline)
{
	const struct compare_row *row = ratio->row;
	bool brief = ratio->cores && row->nr_distances == 1 && !isnan(row->transfer_ns);
	char *predicate = brief ? compare_predicate_at(ratio->compared, row->distances, baseline) :
				  compare_predicate(ratio->compared, row, baseline);

	if (brief)
		say(&answer->text, "(%.0f ns apart)", row->transfer_ns);
	say(&answer->text, "%s%s.", ratio->cores ? "it " : "", predicate);
	free(predicate);
	if (row->starved || row->streaks)
		say(&answer->text, "The faster side wins by keeping its waiters out.");
}

/* From the records, since those of an earlier release may have had another load. */
static void say_load(struct answer *answer, const struct compare_row *row)
{
	const struct record *record = row->point.record;
	double hold_ns = measure_of(record_number(record, SM_CONFIG, "hold_ns"));
	double think_ns = measure_of(record_number(record, SM_CONFIG, "think_ns"));
	struct sm_word threads = threads_at(row->point.threads, NAN);

	if (sm_fact_is(&record->res, SM_CONFIG, "workload", "ring"))
		say(&answer->text, "With %s passing messages round a ring,", threads.s);
	else if (hold_ns > 0)
		say(&answer->text, "With %s, %g ns of work under the lock and %g ns outside,",
		    threads.s, hold_ns, think_ns);
	else if (think_ns > 0)
		say(&answer->text, "With %s and %g ns of work between operations,", threads.s,
		    think_ns);
	else
		say(&answer->text, "With %s and no work between operations,", threads.s);
}

/*
 * "With LOAD, SUBJECT is ... than BASELINE", and the same on the nearest and the
 * farthest cores.  Right after another such sentence, any @sequel stands for load and subject.
 */
static void say_claim(const struct outcome *outcome, struct answer *answer, const char *sequel,
		      struct claim claim)
{
	const struct answer_ratio *ratio = add_ratio(outcome, answer, &claim, CORES_ANY);
	const char *on = "On the nearest two cores";
	enum cores cores;

	if (!ratio)
		return;
	if (sequel && answer->nr_ratios > 1 && !ratio[-1].cores) {
		say(&answer->text, "%s", sequel);
	} else {
		say_load(answer, ratio->row);
		say(&answer->text, "%s", claim.subject);
	}
	say_predicate(answer, ratio, claim.baseline);
	for (cores = CORES_NEAREST; cores < NR_CORES; cores++) {
		ratio = add_ratio(outcome, answer, &claim, cores);
		if (ratio) {
			say(&answer->text, "%s", on);
			say_predicate(answer, ratio, "");
		}
		on = ratio ? "On the farthest" : "On the farthest two cores";
	}
}

/* The first of @claims as a sentence, and all of them in a table. */
static void table_claims(const struct outcome *outcome, struct answer *answer, const char *heading,
			 const struct claim *claims, size_t count)
{
	enum cores cores;
	size_t i;

	answer->tabled = heading;
	say_claim(outcome, answer, NULL, claims[0]);
	answer->nr_ratios = 0;
	for (cores = CORES_ANY; cores < NR_CORES; cores++)
		for (i = 0; i < count; i++)
			add_ratio(outcome, answer, &claims[i], cores);
}

/*
 * To "is it faster?", from the ratios so far.  A distance that hardly occurred has no say.
 * Where one is undecided, the sentences must speak for themselves.
 */
static const char *yes_or_no(const struct answer *answer)
{
	size_t counts[NR_VERDICTS] = { 0 }, i;
	const struct compare_distance *at;

	for (i = 0; i < answer->nr_ratios; i++)
		for_each_distance(at, answer->ratios[i].row)
			counts[at->verdict] +=
				!isnan(at->ratio.low) || isnan(answer->ratios[i].row->ratio.low);
	if (!counts[VERDICT_FASTER])
		return counts[VERDICT_INCONCLUSIVE] ? NULL : "No.";
	if (counts[VERDICT_SLOWER] || counts[VERDICT_EQUIVALENT])
		return "It depends.";
	return counts[VERDICT_INCONCLUSIVE] ? NULL : "Yes.";
}

void answer_cas(const struct outcome *outcome, struct answer *answer)
{
	if (!at_full_load(outcome, "think", answer))
		at_full_load(outcome, "no-think", answer);
	say_claim(outcome, answer, NULL, CLAIM("think", "cas", "CAS", "TAS", "CAS against TAS"));
	say_claim(outcome, answer, "With no such work, it",
		  CLAIM("no-think", "cas", "CAS", "TAS", "CAS against TAS, flat out"));
	answer->lead = yes_or_no(answer);
}

void answer_pretest(const struct outcome *outcome, struct answer *answer)
{
	at_full_load(outcome, "placement", answer);
	say_claim(outcome, answer, NULL,
		  CLAIM("placement", "in TAS", "testing before every attempt", "never testing",
			"testing always, against never"));
	say_claim(outcome, answer, "Testing only before a retry",
		  CLAIM("placement", "in TAS_SPIN", "testing only before a retry", "never testing",
			"testing on retries, against never"));
	answer->lead = yes_or_no(answer);
}

void answer_delay(const struct outcome *outcome, struct answer *answer)
{
	const struct part_result *result = at_full_load(outcome, "hints", answer);
	const struct compare_row *row, *best = NULL;
	char *subject;

	if (!result)
		return;
	/* The intervals are corrected for there being several, so the best may be picked. */
	for_each_row(row, &result->compared)
		if (row->point.threads == answer->threads && row->baseline &&
		    strcmp(row->point.label, "cas") != 0 &&
		    (!best || row->ratio.value > best->ratio.value))
			best = row;
	if (!best) {
		say(&answer->text, "This CPU has no delay hint.");
		return;
	}
	subject = xasprintf("waiting with the %s hint", best->point.label);
	say_claim(outcome, answer, NULL,
		  CLAIM("hints", best->point.label, subject, "waiting with none",
			"the best hint, against none"));
	free(subject);
	answer->lead = yes_or_no(answer);
	result = outcome_part(outcome, "control", CORES_ANY);
	row = part_row(result, "pg", answer->threads);
	if (row && row->baseline) {
		char *predicate = compare_predicate(&result->compared, row, "one without a lock");

		say(&answer->remarks, "A ring with PostgreSQL's spinlock %s.", predicate);
		free(predicate);
	}
}

static void remark_on_cpu_time(const struct compare_row *baseline, const struct compare_row *end,
			       struct answer *answer)
{
	const struct compare_row *row, *least = baseline;
	double saving;

	for (row = baseline; row < end && row->series == baseline->series; row++)
		if (row->point.value[METRIC_CPU_PER_OP] < least->point.value[METRIC_CPU_PER_OP])
			least = row;
	saving = 1 -
		 least->point.value[METRIC_CPU_PER_OP] / baseline->point.value[METRIC_CPU_PER_OP];
	if (isnan(saving))
		return;
	say(&answer->remarks, "With %s,",
	    threads_at(baseline->point.threads, baseline->transfer_ns).s);
	if (saving < CLEAR_SAVING)
		say(&answer->remarks, "no lock saves %.0f%% of the spinlock's CPU time.",
		    100 * CLEAR_SAVING);
	else
		say(&answer->remarks,
		    "'%s' takes the least CPU time for an operation, %.0f%% less than the spinlock.",
		    least->point.label, 100 * saving);
}

void answer_mutex(const struct outcome *outcome, struct answer *answer)
{
	const struct part_result *result = at_full_load(outcome, "loads", answer);
	const struct compare_row *row = part_busiest(result, SM_MAX_THREADS);
	bool kernel = part_row(result, "kmutex", answer->threads);
	struct claim claim = { "loads", kernel ? "kmutex" : "pthread-mutex",
			       kernel ? "the kernel's mutex" : "a pthread mutex",
			       "PostgreSQL's spinlock", .brief = "a mutex against the spinlock" };

	if (!result)
		return;
	say_claim(outcome, answer, NULL, claim);
	if (row->point.threads > answer->threads) {
		char *sequel = xasprintf("With %llu threads on %llu CPU%s, it", row->point.threads,
					 outcome->cpus, plural_s(outcome->cpus));

		claim.threads = row->point.threads;
		claim.baseline = "the spinlock";
		claim.brief = "a mutex against the spinlock, overloaded";
		say_claim(outcome, answer, sequel, claim);
		free(sequel);
	}
	answer->lead = yes_or_no(answer);
	for_each_row(row, &result->compared)
		if (!row->baseline && row->point.threads > 1)
			remark_on_cpu_time(row, result->compared.rows + result->compared.nr_rows,
					   answer);
}

/* Where the throughput of the first variant, which is called @name, stops rising. */
static void say_peak(const struct outcome *outcome, const struct part_result *result,
		     const char *name, struct answer *answer)
{
	const struct compare_row *row;
	struct series curve = { 0 };
	const struct point *top = NULL;

	for_each_row(row, &result->compared) {
		if (row->baseline || row->point.threads > answer->threads ||
		    isnan(row->point.ops_per_s.low))
			continue;
		series_add(&curve, &row->point);
		top = &row->point;
	}
	series_find_peak(&curve);
	if (outcome->cpus <= 2)
		say(&answer->text, "%s cannot show where a lock stops scaling.",
		    outcome->cpus == 2 ? "Two CPUs" : "One CPU");
	else if (curve.count < 3 || !curve.peak || !top)
		say(&answer->text, "Too few thread counts were measured to show where %s peaks.",
		    name);
	else if (curve.peak->ops_per_s.low > top->ops_per_s.high)
		say(&answer->text,
		    "The throughput of %s peaks with %s, and falls to %.0f%% of that with %llu.",
		    name, threads_at(curve.peak->threads, NAN).s,
		    100 * top->ops_per_s.value / curve.peak->ops_per_s.value, top->threads);
	else if (curve.peak_clear && curve.peak->threads == top->threads)
		say(&answer->text,
		    "The throughput of %s is highest with %llu threads, the most that were measured.",
		    name, top->threads);
	else
		say(&answer->text, "Up to %llu threads, the throughput of %s has no clear peak.",
		    top->threads, name);
	series_free(&curve);
}

void answer_tipping_point(const struct outcome *outcome, struct answer *answer)
{
	const struct part_result *result = at_full_load(outcome, "lwlocks", answer);
	const struct compare_row *top = part_busiest(result, answer->threads);
	struct lock_uses *uses;

	if (!result)
		return;
	say_peak(outcome, result, "the old LWLock", answer);
	say_claim(outcome, answer, NULL,
		  CLAIM("lwlocks", "atomic", "today's atomic LWLock",
			"the old, spinlock-guarded one", "the atomic LWLock against the old"));
	uses = point_lock_uses(&top->point);
	if (lock_spins(&uses->all) > 0)
		say(&answer->remarks,
		    "With the old LWLock and %s, the hot lock has %s of the acquisitions and %s of the spins. There are %.2f spins while acquiring for each one while releasing.",
		    threads_at(answer->threads, top->transfer_ns).s,
		    show_share(uses->hot.acquires / uses->all.acquires).s,
		    show_share(lock_spins(&uses->hot) / lock_spins(&uses->all)).s,
		    uses->all.acquire_spins / fmax(uses->all.release_spins, 1));
	free(uses);
}

void answer_scaling(const struct outcome *outcome, struct answer *answer)
{
	const struct part_result *result = at_full_load(outcome, "default", answer);

	if (!result)
		return;
	say_peak(outcome, result, "PostgreSQL's spinlock", answer);
	say_claim(outcome, answer, NULL,
		  CLAIM("default", "mcs", "an MCS queue lock", "PostgreSQL's spinlock",
			"MCS against the spinlock"));
}

void answer_stalls(const struct outcome *outcome, struct answer *answer)
{
	static const char stall[] = "1 ms in 100000";
	static const struct claim claims[] = {
		{ "pg", stall,
		  "a spinlock whose holder stalls for 1 ms once in 100,000 acquisitions",
		  "one without stalls", .brief = "spinlock, stalled" },
		{ "mcs", stall, .brief = "MCS lock, stalled" },
		{ "futex", stall, .brief = "futex lock, stalled" },
		{ "kmutex", stall, .brief = "kernel mutex, stalled" },
	};

	at_full_load(outcome, "pg", answer);
	table_claims(outcome, answer, "against no stalls", claims, ARRAY_SIZE(claims));
}

void answer_atomics(const struct outcome *outcome, struct answer *answer)
{
	static const struct claim claims[] = {
		{ "think", "fetch-add", "a fetch-and-add", "an increment under a spinlock",
		  .brief = "fetch-and-add" },
		{ "think", "cas-loop", .brief = "CAS loop" },
		{ "think", "bit-lock", .brief = "bit lock" },
		{ "think", "per-thread", .brief = "a counter each" },
	};

	at_full_load(outcome, "think", answer);
	table_claims(outcome, answer, "against a spinlock", claims, ARRAY_SIZE(claims));
}

/* The counts have no intervals, so only a gross difference among enough slow waits is judged. */
static const char *kernel_to_blame(const struct point *with, double before, double after)
{
	struct waits waits = point_waits(with);

	free(waits.rows);
	if (before / 1e6 * waits.samples < TELLING_WAITS)
		return NULL;
	return after < before / 4 ? "Yes." : after > before * 3 / 4 ? "No." : "Partly.";
}

void answer_tail(const struct outcome *outcome, struct answer *answer)
{
	const struct part_result *result;
	size_t i;

	for_each_part(result, outcome) {
		const struct compare_row *with = part_busiest(result, 2);
		const struct compare_row *without =
			with ? part_row(result, "noirq", with->point.threads) : NULL;

		for (i = 0; without && i < sm_min(with->nr_distances, without->nr_distances); i++) {
			double before = with->distances[i].point.value[METRIC_SLOW_WAITS];
			double after = without->distances[i].point.value[METRIC_SLOW_WAITS];
			const char *lead =
				kernel_to_blame(&with->distances[i].point, before, after);

			if (isnan(before + after))
				continue;
			answer->lead = !answer->threads || answer->lead == lead ? lead : NULL;
			say(&answer->text,
			    answer->threads ?
				    "With %s, the counts are %.0f and %.0f." :
				    "With %s, %.0f waits in a million take over 10 us, and %.0f do once preemption and interrupts are off.",
			    threads_at(with->point.threads, with->distances[i].transfer_ns).s,
			    before, after);
			answer->threads = with->point.threads;
		}
	}
}

/* Over its distances: whether @row surely keeps enough at all that tell, or surely not at one. */
static void judge_spacing(const struct compare_row *row, bool *enough, bool *crowded)
{
	const struct compare_distance *at;

	*enough = !row->noisy && isfinite(row->ratio.low);
	*crowded = false;
	for_each_distance(at, row) {
		*enough &= !(at->ratio.low < PADDED);
		*crowded |= at->verdict == VERDICT_SLOWER && at->ratio.high < CROWDED;
	}
}

static void say_spacing(const struct outcome *outcome, struct answer *answer,
			const struct compare_row *row)
{
	char *subject = xasprintf("a spacing of %s", row->point.label);
	char *sequel = xasprintf("One of %s", row->point.label);
	char *baseline = xasprintf("one of %s", row->baseline->point.label);
	char *brief = xasprintf("%s against %s", row->point.label, row->baseline->point.label);

	say_claim(outcome, answer, sequel,
		  CLAIM("strides", row->point.label, subject, baseline, brief));
	free(brief);
	free(baseline);
	free(sequel);
	free(subject);
}

void answer_padding(const struct outcome *outcome, struct answer *answer)
{
	const struct part_result *result = at_full_load(outcome, "strides", answer);
	const struct compare_row *row, *least = NULL, *too_little = NULL;

	if (!result)
		return;
	if (answer->threads < 2) {
		say(&answer->text, "One thread has nobody to share a cache line with.");
		return;
	}
	/* The widest comes first. */
	for_each_row(row, &result->compared) {
		bool enough, crowded;

		if (!row->baseline || too_little)
			continue;
		judge_spacing(row, &enough, &crowded);
		too_little = crowded ? row : NULL;
		least = enough && !crowded ? row : least;
	}
	if (least)
		say(&answer->text, "%s is enough.", least->point.label);
	else if (too_little)
		say(&answer->text, "They need more than %s.", too_little->point.label);
	else
		say(&answer->text, "No spacing was clearly enough, and none clearly too little.");
	if (least)
		say_spacing(outcome, answer, least);
	if (too_little)
		say_spacing(outcome, answer, too_little);
}

/* For an experiment that has no answer of its own. */
static void answer_plainly(const struct outcome *outcome, struct answer *answer)
{
	const char *part = part_fact(outcome->parts, PLAN_PART);
	const struct compare_row *row;

	if (!at_full_load(outcome, part, answer))
		return;
	for_each_row(row, &outcome->parts->compared)
		if (row->baseline && row->point.threads == answer->threads)
			say_claim(outcome, answer, NULL,
				  CLAIM(part, row->point.label, row->point.label,
					row->baseline->point.label, row->point.label));
}

struct answer outcome_answer(const struct outcome *outcome)
{
	const struct experiment *experiment = outcome->experiment;
	struct answer answer = { 0 };

	if (!outcome->emulated)
		(experiment && experiment->answer ? experiment->answer : answer_plainly)(outcome,
											 &answer);
	if (!answer.text.len) {
		answer_free(&answer);
		say(&answer.text, "No answer: %s.",
		    outcome->emulated ? "the CPU is emulated" : "too little was measured");
	} else if (answer.lead) {
		struct sm_text rest = answer.text;

		answer.text = (struct sm_text){ 0 };
		say(&answer.text, "%s %s", answer.lead, sm_text_str(&rest));
		sm_text_free(&rest);
	}
	return answer;
}

void answer_free(struct answer *answer)
{
	sm_text_free(&answer->text);
	sm_text_free(&answer->remarks);
	*answer = (struct answer){ 0 };
}
