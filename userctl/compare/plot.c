// SPDX-License-Identifier: GPL-2.0-only
/* A comparison as a picture: one line for each ratio and its interval, beside the margin. */
#include "userctl/compare/compare.h"

#define ROW_PIXELS 34
#define MOST_TICS 7
/* Ratios that spread wider than this are drawn on a logarithmic axis. */
#define LINEAR_SPREAD 4

static bool drawn(const struct compare_distance *at)
{
	return isfinite(at->ratio.value) && at->ratio.value > 0;
}

static const char *colour(const struct compare_result *result, enum verdict verdict)
{
	static const char *const colours[NR_VERDICTS] = {
		[VERDICT_INCONCLUSIVE] = "0x777777",
		[VERDICT_EQUIVALENT] = "0x0072b2",
		[VERDICT_FASTER] = "0x009e73",
		[VERDICT_SLOWER] = "0xd55e00",
	};

	return colours[result->emulated ? VERDICT_INCONCLUSIVE : verdict];
}

/* Free it. */
static char *line_name(const struct compare_row *row, const struct compare_distance *at)
{
	struct sm_text text = { 0 };

	sm_text_printf(&text, "%.20s%s%.40s, %llu thread%s", row->lock, *row->lock ? ": " : "",
		       row->point.label, row->point.threads, plural_s(row->point.threads));
	if (!isnan(at->transfer_ns))
		sm_text_printf(&text, ", CPUs %.0f ns apart", at->transfer_ns);
	return finish_text(&text);
}

/* Free it. */
static char *line_verdict(const struct compare_result *result, const struct compare_distance *at)
{
	if (result->emulated)
		return xasprintf("meaningless");
	return xasprintf("%.3f %s%s", at->ratio.value, verdict_names[at->verdict],
			 at->starved || at->streaks ? " (unfair win)" : "");
}

/* The variants' names on the left, or their verdicts on the right. */
static void put_tics(const struct compare_result *result, struct plot *plot, bool verdicts)
{
	const struct compare_distance *at;
	const struct compare_row *row;
	size_t line = 0;

	sm_text_printf(&plot->script, "set %s scale 0 (", verdicts ? "y2tics" : "ytics");
	for_each_row(row, result) {
		for_each_distance(at, row) {
			char *text;

			if (!drawn(at))
				continue;
			text = verdicts ? line_verdict(result, at) : line_name(row, at);
			sm_text_puts(&plot->script, line ? ", " : "");
			plot_tic(plot, text, (double)++line);
			free(text);
		}
	}
	sm_text_puts(&plot->script, ")\n");
}

/* 1, 2 or 5 times a power of ten.  gnuplot's own step crowds the labels of a narrow plot. */
static double tic_step(double span)
{
	double least = span / MOST_TICS, step = pow(10, floor(log10(least)));

	return step * (least <= step ? 1 : least <= 2 * step ? 2 : least <= 5 * step ? 5 : 10);
}

static void put_axes(const struct compare_result *result, struct plot *plot, size_t lines,
		     double low, double high)
{
	double room = pow(high / low, 0.08);

	if (high > LINEAR_SPREAD * low)
		sm_text_puts(&plot->script, "set logscale x 2\nset format x '%g'\n");
	else
		sm_text_printf(&plot->script, "set xtics %g\n", tic_step(high * room - low / room));
	sm_text_printf(
		&plot->script,
		"set xrange [%.10g:%.10g]\nset yrange [%zu.6:0.4]\nset y2range [%zu.6:0.4]\n",
		low / room, high * room, lines, lines);
	sm_text_printf(
		&plot->script,
		"set object 1 rectangle from %.10g, graph 0 to %.10g, graph 1 behind fillcolor '#e8eef4' fillstyle solid noborder\n",
		1 - result->margin, 1 + result->margin);
	sm_text_printf(
		&plot->script,
		"set arrow 1 from 1, graph 0 to 1, graph 1 nohead linecolor '#555555'\nset xlabel 'ratio and 95%% interval; shaded: within %g%%'\nunset key\nset grid xtics\n",
		100 * result->margin);
	put_tics(result, plot, false);
	put_tics(result, plot, true);
}

bool compare_plot(const struct compare_result *result, struct plot *plot)
{
	double low = fmin(1 - result->margin, 0.999), high = 1 + result->margin;
	struct sm_text data = { 0 };
	const struct compare_distance *at;
	const struct compare_row *row;
	size_t lines = 0;
	char *title;

	for_each_row(row, result) {
		for_each_distance(at, row) {
			double from = fmin(at->ratio.low, at->ratio.value);
			double to = fmax(at->ratio.high, at->ratio.value);

			if (!drawn(at))
				continue;
			low = fmin(low, from);
			high = fmax(high, to);
			sm_text_printf(&data, "%.10g %zu %.10g %.10g %s\n", at->ratio.value,
				       ++lines, from, to, colour(result, at->verdict));
		}
	}
	if (!lines)
		return false;

	*plot = (struct plot){ .width = 860, .height = 170 + ROW_PIXELS * (int)lines };
	title = xasprintf("Throughput against %.60s", result->rows[0].point.label);
	plot_title(plot, title, result->first);
	sm_text_puts(&plot->script, "set border 3\nset tics nomirror\n");
	put_axes(result, plot, lines, low, high);
	sm_text_printf(
		&plot->script,
		"$ratios << END\n%sEND\nplot $ratios using 1:2:3:4:5 with xerrorbars pointtype 7 linewidth 2 linecolor rgb variable\n",
		sm_text_str(&data));
	plot->script.failed |= data.failed;
	sm_text_free(&data);
	free(title);
	return true;
}
