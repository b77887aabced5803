// SPDX-License-Identifier: GPL-2.0-only
/* The one line plot. */
#include "userctl/output/chart.h"

#define MAX_TICS 20
#define MAX_KEY_BYTES 60
/* Values that spread wider than this are drawn on a logarithmic axis. */
#define LINEAR_SPREAD 16
/* A percentile curve has this many marks to each "nine". */
#define STEPS_PER_NINE 12

#define say(plot, ...) sm_text_printf(&(plot)->script, __VA_ARGS__)
#define for_each_line(line, chart) \
	for ((line) = (chart)->lines; (line) < (chart)->lines + (chart)->nr_lines; (line)++)
#define for_each_mark(mark, line) \
	for ((mark) = (line)->marks; (mark) < (line)->marks + (line)->count; (mark)++)

static void drop_empty_line(struct chart *chart)
{
	if (chart->nr_lines && !chart->lines[chart->nr_lines - 1].count)
		free(chart->lines[--chart->nr_lines].label);
}

void chart_line(struct chart *chart, const char *label, size_t colour)
{
	drop_empty_line(chart);
	if (chart->nr_lines == CHART_MAX_LINES)
		chart->left_out++;
	else
		chart->lines[chart->nr_lines++] =
			(struct chart_line){ .label = xasprintf("%.*s", MAX_KEY_BYTES, label),
					     .colour = colour };
}

static void extend(struct chart *chart, struct interval x, struct interval y)
{
	if (!chart->marked)
		chart->x_range = chart->y_range = (struct interval){ NAN, NAN, NAN };
	chart->marked = true;
	chart->x_range.low = fmin(chart->x_range.low, x.low);
	chart->x_range.high = fmax(chart->x_range.high, x.high);
	chart->y_range.low = fmin(chart->y_range.low, fmin(y.low, y.value));
	chart->y_range.high = fmax(chart->y_range.high, fmax(y.high, y.value));
}

void chart_mark(struct chart *chart, struct chart_mark mark)
{
	struct chart_line *line = &chart->lines[chart->nr_lines - 1];

	if (chart->left_out || !isfinite(mark.y.value))
		return;
	line->marks = room_for_one(line->marks, line->count, sizeof(mark));
	line->marks[line->count++] = mark;
	extend(chart, (struct interval){ mark.x, mark.x, mark.x }, mark.y);
}

void chart_series(struct chart *chart, const struct series *series, enum metric_id metric,
		  size_t colour)
{
	static const struct {
		const char *label;
		double scale;
	} units[] = {
		[UNIT_RATE] = { "million operations a second", 1e-6 },
		[UNIT_NS] = { "ns", 1 },
		[UNIT_SHARE] = { "%", 100 },
		[UNIT_COUNT] = { NULL, 1 },
	};
	enum metric_unit unit = metrics[metric].unit;
	double scale = units[unit].scale;
	size_t i;

	if (!chart->title)
		chart->title = metrics[metric].title;
	if (!chart->y_label)
		chart->y_label = units[unit].label ? units[unit].label : metrics[metric].heading;
	chart->times = unit == UNIT_NS;
	chart_line(chart, series->label ? series->label : "", colour);
	for (i = 0; i < series->count; i++) {
		const struct point *point = &series->points[i];
		struct interval y = { scale * point->value[metric], NAN, NAN };

		if (metric == METRIC_OPS_PER_S) {
			y.low = scale * point->ops_per_s.low;
			y.high = scale * point->ops_per_s.high;
		}
		chart_mark(chart, (struct chart_mark){ point->x, point->x_text, y });
	}
}

void chart_percentiles(struct chart *chart, const struct point *point, enum sm_waits kind,
		       const char *label, size_t colour)
{
	/* A small chart has no room for 99.999 beside its neighbours. */
	static const char *const nines[] = { "0", "90", "99", "99.9", "99.99", NULL, "99.9999" };
	struct waits waits = point_waits(point);
	double samples = 0;
	size_t step;

	for (step = 0; step < waits.count; step++)
		samples += (double)sm_bucket_count(&waits.rows[step], kind);
	chart->title = "Wait at each percentile";
	chart->x_label = "percentile";
	chart->y_label = "ns";
	chart->curves = chart->times = true;
	chart_line(chart, label, colour);
	if (!chart->left_out)
		chart->lines[chart->nr_lines - 1].dashed = kind == SM_WAITS_KEPT;
	for (step = 0; step <= (ARRAY_SIZE(nines) - 1) * STEPS_PER_NINE; step++) {
		double x = (double)step / STEPS_PER_NINE, beyond = pow(10, -x);
		/* A coarse clock reads some waits as 0, which a logarithmic axis lacks. */
		struct interval y = { fmax(waits_percentile(&waits, kind, 1 - beyond), 0.1), NAN,
				      NAN };
		const char *tic = step % STEPS_PER_NINE ? NULL : nines[step / STEPS_PER_NINE];

		if (beyond * samples < 1)
			break;
		chart_mark(chart, (struct chart_mark){ x, tic, y });
	}
	free(waits.rows);
}

void chart_share_axis(struct chart *charts, size_t count)
{
	size_t i, j;

	for (i = 0; i < count; i++)
		for (j = 0; j < count; j++)
			if (charts[j].marked)
				extend(&charts[i], charts[j].x_range, charts[j].y_range);
}

static bool is_wide(double low, double high)
{
	return low > 0 && high >= LINEAR_SPREAD * low;
}

static int by_x(const void *left, const void *right)
{
	const struct chart_mark *a = left, *b = right;

	return (a->x > b->x) - (a->x < b->x);
}

/* One mark for each x that has a text, in order.  Free the array. */
static struct chart_mark *named_marks(const struct chart *chart, size_t *count)
{
	struct chart_mark *named = xcalloc(1, sizeof(*named));
	const struct chart_line *line;
	const struct chart_mark *mark;
	size_t found = 0, i;

	for_each_line(line, chart) {
		for_each_mark(mark, line) {
			if (!mark->x_text)
				continue;
			named = room_for_one(named, found, sizeof(*named));
			named[found++] = *mark;
		}
	}
	qsort(named, found, sizeof(*named), by_x);
	for (*count = 0, i = 0; i < found; i++)
		if (!i || named[i].x != named[i - 1].x)
			named[(*count)++] = named[i];
	return named;
}

static void say_x_axis(const struct chart *chart, struct plot *plot)
{
	double low = chart->x_range.low, high = chart->x_range.high, room;
	size_t count, i;
	struct chart_mark *tics = named_marks(chart, &count);
	bool wide = !chart->categories && is_wide(low, high);

	/* One value alone gives the axis no length. */
	room = chart->categories ? 0.5 : high > low ? (high - low) / 25 : fmax(1, high / 25);
	say(plot, "set xlabel ");
	plot_string(plot, chart->x_label ? chart->x_label : "");
	say(plot, "\n%sset xrange [%.17g:%.17g]\n", wide ? "set logscale x 2\n" : "",
	    wide ? low / 1.1 : low - room, wide ? high * 1.1 : high + room);
	if (count && (chart->categories || (count <= MAX_TICS && !wide))) {
		say(plot, "set xtics %s(",
		    chart->categories && count > 8 ? "rotate by 45 right " : "");
		for (i = 0; i < count; i += 1 + count / (2 * MAX_TICS)) {
			say(plot, "%s", i ? ", " : "");
			plot_tic(plot, tics[i].x_text, tics[i].x);
		}
		say(plot, ")\n");
	}
	free(tics);
}

static void say_y_axis(const struct chart *chart, struct plot *plot)
{
	say(plot, "set ylabel ");
	plot_string(plot, chart->y_label ? chart->y_label : "");
	if (chart->times && is_wide(chart->y_range.low, chart->y_range.high))
		say(plot, "\nset logscale y\nset yrange [%.10g:%.10g]\n", chart->y_range.low / 1.5,
		    chart->y_range.high * 1.5);
	else
		say(plot, "\nset yrange [0:%.10g]\n",
		    chart->y_range.high > 0 ? chart->y_range.high * 1.06 : 1);
}

/* Returns how many of its marks have an interval. */
static size_t say_data(const struct chart *chart, size_t index, struct plot *plot)
{
	double shift = 0.6 * (((double)index + 0.5) / (double)chart->nr_lines - 0.5);
	const struct chart_mark *mark;
	size_t intervals = 0;

	say(plot, "$line%zu << END\n", index);
	for_each_mark(mark, &chart->lines[index]) {
		say(plot, "%.15g %.10g %.10g %.10g\n", mark->x + (chart->categories ? shift : 0),
		    mark->y.value, fmin(mark->y.low, mark->y.value),
		    fmax(mark->y.high, mark->y.value));
		intervals += isfinite(mark->y.low);
	}
	say(plot, "END\n");
	return intervals;
}

static void say_line(const struct chart *chart, size_t index, bool bars, struct plot *plot)
{
	static const int point_types[] = { 7, 5, 9, 13, 11 };
	const struct chart_line *line = &chart->lines[index];
	const char *colour = plot_colour(line->colour);

	say(plot, "%s", index ? ", " : "plot ");
	if (bars)
		say(plot,
		    "$line%zu using 1:2:3:4 with yerrorbars pointtype 0 linecolor '%s' notitle, ",
		    index, colour);
	say(plot, "$line%zu using 1:2 with ", index);
	if (chart->curves)
		say(plot, "lines");
	else
		say(plot, "%s pointtype %d pointsize %g",
		    chart->categories ? "points" : "linespoints",
		    point_types[line->colour % ARRAY_SIZE(point_types)], chart->small ? 0.6 : 1);
	say(plot, " linewidth 2 dashtype %d linecolor '%s' title ", 1 + line->dashed, colour);
	plot_string(plot, line->label);
}

static void say_title(const struct chart *chart, size_t marks, size_t intervals, struct plot *plot)
{
	struct sm_text title = { 0 };

	/* A mark without a bar would otherwise pass for a very sure one. */
	sm_text_printf(&title, "%s%s", chart->title ? chart->title : "",
		       !intervals	 ? "" :
		       intervals < marks ? "; some points have too few runs for an interval" :
					   ", with 95% intervals");
	if (chart->left_out)
		sm_text_printf(&title, " (%zu more lines are left out)", chart->left_out);
	if (chart->origin)
		plot_title(plot, sm_text_str(&title), chart->origin);
	else if (chart->left_out)
		say(plot, "set title '%zu more lines are left out'\n", chart->left_out);
	sm_text_free(&title);
}

bool chart_draw(struct chart *chart, struct plot *plot)
{
	size_t marks = 0, intervals = 0, i;

	drop_empty_line(chart);
	if (!chart->nr_lines)
		return false;
	*plot = (struct plot){ .width = 860, .height = 500 };
	say(plot, "set border 3\nset tics nomirror\nset grid ytics\nset key %s Left reverse\n",
	    chart->small ? "above left samplen 2 font ',9'" : "outside right top");
	if (chart->nr_lines == 1 && !*chart->lines[0].label)
		say(plot, "unset key\n");
	say_x_axis(chart, plot);
	say_y_axis(chart, plot);
	for (i = 0; i < chart->nr_lines; i++) {
		marks += chart->lines[i].count;
		intervals += say_data(chart, i, plot);
	}
	say_title(chart, marks, intervals, plot);
	for (i = 0; i < chart->nr_lines; i++)
		say_line(chart, i, intervals, plot);
	say(plot, "\n");
	chart_free(chart);
	return true;
}

void chart_free(struct chart *chart)
{
	while (chart->nr_lines) {
		free(chart->lines[--chart->nr_lines].label);
		free(chart->lines[chart->nr_lines].marks);
	}
}
