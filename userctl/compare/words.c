// SPDX-License-Identifier: GPL-2.0-only
/* The one place where a ratio becomes a sentence. */
#include "userctl/compare/compare.h"

/* Beyond these, a factor is easier to picture than a percentage. */
#define TIMES_FASTER 2.0
#define TIMES_SLOWER 0.2
/* A wider interval is not about as wide on both sides, in percent. */
#define EITHER_WAY 0.1

/* One distance of one row, or of several that agree. */
struct claim {
	const struct compare_distance *at;
	double least; /* of a winner, its ratios; otherwise, the ends of its intervals */
	double most;
};

static struct claim claim_of(const struct compare_distance *at)
{
	if (has_winner(at))
		return (struct claim){ at, at->ratio.value, at->ratio.value };
	return (struct claim){ at, at->ratio.low, at->ratio.high };
}

/* How far @ratio is from 1.  @to_whole is round(), or for a bound what keeps it true. */
static struct sm_word percent(double ratio, double (*to_whole)(double))
{
	double size = 100 * fabs(ratio - 1), scale = size < 10 ? 10 : 1;
	struct sm_word word;

	snprintf(word.s, sizeof(word.s), "%g%%", to_whole(size * scale) / scale);
	return word;
}

static struct sm_word factor(double ratio)
{
	struct sm_word word;

	snprintf(word.s, sizeof(word.s), ratio < 10 ? "%.1f" : "%.0f", ratio);
	return word;
}

static void put_range(struct sm_text *out, struct sm_word from, struct sm_word to)
{
	sm_text_printf(out, "is %s", from.s);
	if (strcmp(from.s, to.s) != 0)
		sm_text_printf(out, " to %s", to.s);
}

/* Such as " than pg"; nothing if the baseline goes without saying. */
static void put_baseline(struct sm_text *out, const char *link, const char *baseline)
{
	if (*baseline)
		sm_text_printf(out, " %s %s", link, baseline);
}

static void put_winner(struct sm_text *out, const struct claim *claim, const char *baseline)
{
	if (claim->least >= TIMES_FASTER) {
		put_range(out, factor(claim->least), factor(claim->most));
		sm_text_puts(out, " times as fast");
	} else if (claim->most <= TIMES_SLOWER) {
		put_range(out, factor(1 / claim->most), factor(1 / claim->least));
		sm_text_puts(out, " times slower");
	} else if (claim->least > 1) {
		put_range(out, percent(claim->least, round), percent(claim->most, round));
		sm_text_puts(out, " faster");
	} else {
		put_range(out, percent(claim->most, round), percent(claim->least, round));
		sm_text_puts(out, " slower");
	}
	put_baseline(out, claim->least >= TIMES_FASTER ? "as" : "than", baseline);
}

/* The low end of an interval, which "100% slower" would not give. */
static struct sm_word slowest(double ratio)
{
	struct sm_word word;

	if (ratio > TIMES_SLOWER)
		return percent(ratio, ceil);
	snprintf(word.s, sizeof(word.s), "%g times", ceil(1 / ratio));
	return word;
}

static void put_undecided(struct sm_text *out, const struct claim *claim, const char *baseline)
{
	double below = 1 - claim->least, above = claim->most - 1;

	if (below > above / 2 && above > below / 2 && fmax(below, above) < EITHER_WAY) {
		sm_text_printf(out, "is within %s", percent(1 + fmax(below, above), ceil).s);
		put_baseline(out, "of", baseline);
		sm_text_puts(out, " either way");
		return;
	}
	if (fabs(below) < 0.001 || fabs(above) < 0.001)
		sm_text_printf(
			out, "is at most %s %s",
			(below > above ? slowest(claim->least) : percent(claim->most, ceil)).s,
			below > above ? "slower" : "faster");
	else if (below < 0)
		sm_text_printf(out, "is between %s and %s faster", percent(claim->least, floor).s,
			       percent(claim->most, ceil).s);
	else if (above < 0)
		sm_text_printf(out, "is between %s and %s slower", percent(claim->most, floor).s,
			       slowest(claim->least).s);
	else
		sm_text_printf(out, "is between %s slower and %s faster", slowest(claim->least).s,
			       percent(claim->most, ceil).s);
	put_baseline(out, "than", baseline);
}

/* Why @at says nothing, or NULL. */
static const char *obstacle(const struct compare_result *result, const struct compare_distance *at)
{
	if (result->emulated)
		return "the CPU is emulated";
	if (isnan(at->ratio.value) && result->failure)
		return "a round failed";
	if (at->noisy)
		return "the machine was too busy";
	return isnan(at->ratio.low) ? "too few rounds were measured" : NULL;
}

/* Returns whether it ends in an aside, which a comma must close. */
static bool put_claim(struct sm_text *out, const struct compare_result *result,
		      const struct claim *claim, const char *baseline)
{
	const char *why = obstacle(result, claim->at);

	if (why) {
		sm_text_puts(out, "cannot be compared");
		put_baseline(out, "with", baseline);
		sm_text_printf(out, ", as %s", why);
	} else if (claim->at->verdict == VERDICT_EQUIVALENT) {
		sm_text_puts(out, *baseline ? "is as fast" : "is the same");
		put_baseline(out, "as", baseline);
		sm_text_printf(out, ", within %g%%", 100 * result->margin);
		return true;
	} else if (has_winner(claim->at)) {
		put_winner(out, claim, baseline);
	} else {
		put_undecided(out, claim, baseline);
	}
	return false;
}

char *compare_predicate_at(const struct compare_result *result, const struct compare_distance *at,
			   const char *baseline)
{
	struct claim claim = claim_of(at);
	struct sm_text text = { 0 };

	put_claim(&text, result, &claim, baseline);
	return finish_text(&text);
}

struct sm_word compare_cell(const struct compare_result *result, const struct compare_distance *at)
{
	double ratio = at->ratio.value;
	struct sm_word cell;

	if (obstacle(result, at))
		snprintf(cell.s, sizeof(cell.s), "%s",
			 result->emulated ? "meaningless" :
			 at->noisy	  ? "machine too busy" :
			 isnan(ratio)	  ? "not measured" :
					    "too few rounds");
	else if (at->verdict == VERDICT_EQUIVALENT)
		snprintf(cell.s, sizeof(cell.s), "same, within %g%%", 100 * result->margin);
	else if (!has_winner(at))
		snprintf(cell.s, sizeof(cell.s), "%+.0f%% to %+.0f%%",
			 floor(100 * at->ratio.low) - 100, ceil(100 * at->ratio.high) - 100);
	else if (ratio >= TIMES_FASTER)
		snprintf(cell.s, sizeof(cell.s), "%.12sx as fast", factor(ratio).s);
	else if (ratio <= TIMES_SLOWER)
		snprintf(cell.s, sizeof(cell.s), "%.12sx slower", factor(1 / ratio).s);
	else
		snprintf(cell.s, sizeof(cell.s), "%.12s %s", percent(ratio, round).s,
			 verdict_names[at->verdict]);
	return cell;
}

/* Of the @count @rows, which agree.  A distance at which nothing is known is left to the table. */
static void put_predicate(struct sm_text *out, const struct compare_result *result,
			  const struct compare_row *const *rows, size_t count, const char *baseline)
{
	const struct compare_row *row = rows[count - 1];
	const char *cpus = row->point.threads > 2 ? "the first two CPUs" : "the CPUs";
	size_t said = 0, i, j;

	for (i = 0; i < row->nr_distances; i++) {
		struct claim claim = claim_of(&row->distances[i]);
		bool aside;

		if (obstacle(result, claim.at))
			continue;
		for (j = 0; j < count; j++) {
			claim.least = fmin(claim.least, claim_of(&rows[j]->distances[i]).least);
			claim.most = fmax(claim.most, claim_of(&rows[j]->distances[i]).most);
		}
		sm_text_puts(out, said ? ", and " : "");
		aside = put_claim(out, result, &claim, said ? "" : baseline);
		if (!isnan(claim.at->transfer_ns))
			sm_text_printf(out, "%s while %s are %s apart", aside ? "," : "",
				       said ? "they" : cpus,
				       show_distance(claim.at->transfer_ns).s);
		said++;
	}
	if (!said)
		put_claim(out, result, &(struct claim){ .at = &row->distances[row->commonest] },
			  baseline);
}

char *compare_predicate(const struct compare_result *result, const struct compare_row *row,
			const char *baseline)
{
	struct sm_text text = { 0 };

	put_predicate(&text, result, &row, 1, baseline);
	return finish_text(&text);
}

bool compare_disagrees(const struct compare_result *result, const struct compare_row *row)
{
	const struct compare_distance *at;
	unsigned int decided = 0;

	for_each_distance(at, row)
		if (at->verdict != VERDICT_INCONCLUSIVE && !result->emulated)
			decided |= 1U << at->verdict;
	return __builtin_popcount(decided) > 1;
}

static bool agree(const struct compare_result *result, const struct compare_row *a,
		  const struct compare_row *b)
{
	size_t i;

	for (i = 0; i < a->nr_distances && a->nr_distances == b->nr_distances; i++) {
		const struct compare_distance *x = &a->distances[i], *y = &b->distances[i];

		if (x->verdict != y->verdict || obstacle(result, x) != obstacle(result, y) ||
		    !isnan(x->transfer_ns) != !isnan(y->transfer_ns) ||
		    transfers_differ(x->transfer_ns, y->transfer_ns))
			return false;
	}
	return a->nr_distances == b->nr_distances;
}

/* Of @count @rows, from the fewest threads up. */
static char *sentences(const struct compare_result *result, const struct compare_row *const *rows,
		       size_t count, const struct compare_names *names)
{
	struct compare_names call = names ? *names : (struct compare_names){ 0 };
	const char *label = rows[0]->point.label, *base_label = rows[0]->baseline->point.label;
	bool repeated = !call.variant && !strcmp(label, base_label);
	struct sm_text text = { 0 };
	size_t from, to;

	call.baseline = call.baseline ?: repeated ? "the first" : base_label;
	for (from = 0; from < count; from = to) {
		for (to = from + 1; to < count && agree(result, rows[from], rows[to]); to++)
			;
		sm_text_printf(&text, "%sWith %s", from ? " " : "", rows[from]->point.x_text);
		if (to > from + 1)
			sm_text_printf(&text, " %s %s", to > from + 2 ? "to" : "or",
				       rows[to - 1]->point.x_text);
		sm_text_printf(&text, " %s%s, %s%s ", call.thread ?: "thread",
			       plural_s(rows[to - 1]->point.threads),
			       repeated && !from ? "the repeated " : "",
			       from	    ? "it" :
			       call.variant ?:
					      label);
		put_predicate(&text, result, rows + from, to - from, from ? "" : call.baseline);
		sm_text_puts(&text, compare_disagrees(result, rows[from]) ?
					    ". So it depends on the distance." :
					    ".");
	}
	return finish_text(&text);
}

char *compare_sentence(const struct compare_result *result, const struct compare_row *row,
		       const struct compare_names *names)
{
	return sentences(result, &row, 1, names);
}

char *compare_answer(const struct compare_result *result, const struct compare_row *row,
		     const struct compare_names *names)
{
	const struct compare_row **rows = xcalloc(result->nr_rows, sizeof(*rows)), *other;
	size_t count = 0, at;
	char *answer = NULL;

	for_each_row(other, result) {
		if (other->variant != row->variant || strcmp(other->lock, row->lock) != 0)
			continue;
		if (other < row || !row->baseline)
			break;
		for (at = count++; at && rows[at - 1]->point.x > other->point.x; at--)
			rows[at] = rows[at - 1];
		rows[at] = other;
	}
	if (count)
		answer = sentences(result, rows, count, names);
	free(rows);
	return answer;
}

/* The value of @key that all rows share which have several threads, or have one; or SM_UNKNOWN. */
static u64 common_ns(const struct compare_result *result, bool several, const char *key,
		     const struct record **example)
{
	const struct compare_row *row;
	u64 ns = SM_UNKNOWN;
	size_t found = 0;

	for_each_row(row, result) {
		const struct record *record = row->point.record;

		if ((row->point.threads > 1) != several || !record_has_lock(record))
			continue;
		if (found++ && record_number(record, SM_CONFIG, key) != ns)
			return SM_UNKNOWN;
		ns = record_number(record, SM_CONFIG, key);
		*example = record;
	}
	return ns;
}

char *compare_load(const struct compare_result *result, const char *thread)
{
	const struct record *record = NULL, *alone = NULL;
	u64 think_ns = common_ns(result, true, "think_ns", &record);
	u64 hold_ns = common_ns(result, true, "hold_ns", &record);
	bool differs = common_ns(result, false, "think_ns", &alone) != think_ns && alone;
	struct sm_text text = { 0 };

	if (think_ns == SM_UNKNOWN)
		return finish_text(&text);
	thread = thread ?: "thread";
	if (differs)
		sm_text_printf(&text, "With two or more %ss, each ", thread);
	else
		sm_text_printf(&text, "Each %s ", thread);
	if (hold_ns && hold_ns != SM_UNKNOWN)
		sm_text_printf(&text, "holds the lock for %s, and ", show_ns((double)hold_ns).s);
	if (think_ns)
		sm_text_printf(
			&text, "does %s of other work between acquisitions%s (think_ns=%llu).",
			show_ns((double)think_ns).s,
			sm_fact_is(&record->res, SM_CONFIG, "think_dist", "exp") ? ", on average" :
										   "",
			think_ns);
	else
		sm_text_puts(&text, "does no other work between acquisitions (think_ns=0).");
	return finish_text(&text);
}
