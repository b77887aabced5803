// SPDX-License-Identifier: GPL-2.0-only
/* Writes the questions and their answers, and draws each ratio with its interval. */
#include "userctl/output/words.h"
#include "userctl/report/answers.h"

/* A survey's, and a few more.  The rest are in the sections. */
#define MAX_QUESTIONS 16

struct question *question_find(struct answers *answers, size_t section, const char *text,
			       const char *code)
{
	size_t count = answers->keys.count;
	size_t at = index_number(&answers->keys, "%zu\n%s\n%s", section, text, code);

	if (at == count) {
		answers->questions =
			room_for_one(answers->questions, count, sizeof(struct question));
		answers->questions[at] = (struct question){ 0 };
		html(&answers->questions[at].heading, "<a href=\"#s%zu\">%s</a> <small>%s</small>",
		     section, text, code);
	}
	return &answers->questions[at];
}

void question_draw(struct question *question, const struct machine *machine, const char *tag,
		   const char *subject, double x, const struct compare_row *row)
{
	double rank = (double)index_number(&question->subjects, "%s", subject);
	const struct compare_distance *at;
	struct bar *bar;

	for_each_distance(at, row) {
		if (machine->emulated || !(at->ratio.value > 0 && isfinite(at->ratio.value)))
			continue;
		question->bars = room_for_one(question->bars, question->nr_bars, sizeof(*bar));
		bar = &question->bars[question->nr_bars];
		*bar = (struct bar){ xasprintf("%s", subject),
				     { x, rank, (double)question->nr_bars++ },
				     .ratio = at->ratio,
				     .verdict = at->verdict };
		write_letter(&bar->where, machine, tag);
		html(&bar->where, " %s thread%s", row->point.x_text, plural_s(row->point.threads));
		if (isfinite(at->transfer_ns))
			html(&bar->where, ", %s apart", show_distance(at->transfer_ns).s);
	}
}

void write_ratio(struct sm_text *out, struct interval ratio, enum verdict verdict)
{
	html(out, "<span class=\"pill %s\">%s</span>", verdict_names[verdict],
	     verdict_names[verdict]);
	if (isfinite(ratio.value))
		html(out, " <b>%sx</b>", show_ratio(ratio.value).s);
	if (isfinite(ratio.low))
		html(out, " <small>%s to %s</small>", show_ratio(ratio.low).s,
		     show_ratio(ratio.high).s);
	else
		html(out, " <small>no interval</small>");
}

/* The ratio at the right end of an axis that holds every bar.  The left end is its inverse. */
static double reach_of(const struct question *question)
{
	static const double reaches[] = { 1.25, 2, 4, 10, 100, 1000 };
	const struct bar *bar;
	double most = 1;
	size_t i;

	for (bar = question->bars; bar < question->bars + question->nr_bars; bar++)
		most = fmax(fmax(most, fmax(bar->ratio.value, 1 / bar->ratio.value)),
			    fmax(bar->ratio.high, 1 / bar->ratio.low));
	for (i = 0; i + 1 < ARRAY_SIZE(reaches) && reaches[i] < most; i++)
		;
	return reaches[i];
}

/* In percent of the axis, which is logarithmic so that a half and a double look alike. */
static struct sm_word place_of(double ratio, double reach)
{
	return sm_decimal((u64)round(500 + 500 * fmax(fmin(log(ratio) / log(reach), 1), -1)), 1);
}

static void write_bar(struct bar *bar, double reach, struct sm_text *out)
{
	html(out, "<tr><td class=\"where\">");
	html_move(out, &bar->where);
	html(out, "</td><td class=\"axis\"><div class=\"bar %s\">", verdict_names[bar->verdict]);
	if (isfinite(bar->ratio.low))
		html(out, "<span class=\"range\" style=\"left:%s%%;right:%s%%\"></span>",
		     place_of(bar->ratio.low, reach).s, place_of(1 / bar->ratio.high, reach).s);
	html(out, "<span class=\"dot\" style=\"left:%s%%\"></span></div></td><td class=\"ratio\">",
	     place_of(bar->ratio.value, reach).s);
	write_ratio(out, bar->ratio, bar->verdict);
	html(out, "</td></tr>\n");
}

static int in_order(const void *left, const void *right)
{
	return order_compare(((const struct bar *)left)->order, ((const struct bar *)right)->order);
}

static void write_bars(struct question *question, struct frame *frame, struct sm_text *out)
{
	size_t shown = sm_min(question->nr_bars, frame->limits.rows), i;
	double reach = reach_of(question);
	struct bar *bars = question->bars;

	qsort(bars, question->nr_bars, sizeof(*bars), in_order);
	html(out, "<div class=\"scroll\"><table class=\"bars\">\n");
	for (i = 0; i < shown; i++) {
		if (*bars[i].subject && (!i || strcmp(bars[i].subject, bars[i - 1].subject) != 0))
			html(out, "<tr><th colspan=\"3\">%s</th></tr>\n", bars[i].subject);
		write_bar(&bars[i], reach, out);
	}
	html(out,
	     "<tr><td></td><td class=\"scale\"><span>%sx</span><span>1x</span><span>%sx</span></td><td></td></tr></table>",
	     sm_decimal((u64)round(1000 / reach), 3).s, sm_decimal((u64)round(1000 * reach), 3).s);
	write_left_out(out, frame, question->nr_bars - shown, "ratios");
	html(out, "</div>");
}

static void write_question(struct question *question, struct frame *frame, struct sm_text *out)
{
	html(out, "<section class=\"question\"><div><h2>");
	html_move(out, &question->heading);
	html(out, "</h2><ul>");
	html_move(out, &question->answers);
	html(out, "\n</ul></div>");
	if (question->nr_bars)
		write_bars(question, frame, out);
	html(out, "</section>\n");
}

static void question_free(struct question *question)
{
	size_t i;

	for (i = 0; i < question->nr_bars; i++) {
		free(question->bars[i].subject);
		sm_text_free(&question->bars[i].where);
	}
	free(question->bars);
	index_free(&question->subjects);
	sm_text_free(&question->heading);
	sm_text_free(&question->answers);
}

void answers_write(struct answers *answers, struct frame *frame, struct sm_text *out)
{
	size_t count = index_free(&answers->keys), shown = sm_min(count, MAX_QUESTIONS), i;
	bool drawn = false;

	for (i = 0; i < shown; i++)
		drawn |= answers->questions[i].nr_bars;
	if (drawn)
		html(out,
		     "<p class=\"note\">A dot is a ratio of two throughputs on one machine, and its line is the 95%% interval. "
		     "Right of the middle is faster. Each distance between the CPUs has its own ratio.</p>\n");
	for (i = 0; i < count; i++) {
		if (i < shown)
			write_question(&answers->questions[i], frame, out);
		question_free(&answers->questions[i]);
	}
	if (shown < count)
		html(out, "<p class=\"note\">%zu more results are in the sections below.</p>\n",
		     count - shown);
	free(answers->questions);
}
