// SPDX-License-Identifier: GPL-2.0-only
/* The matrix as a heat map: a panel for each op, side by side, on one scale. */
#include <math.h>

#include "userctl/c2c/matrix.h"
#include "userctl/output/origin.h"

/* Up to here each cell is drawn by itself, with its value. */
#define MAX_VALUED_CPUS 32
#define MAX_CELLS 1024
#define MAX_TICS 32

/* In pixels. */
#define VALUED_CELL 32
#define MIN_MAP 320
#define LARGE_MAP 768
#define MIN_WIDTH 860
#define LEFT 70
#define BAR 18
#define LETTER 7
#define RIGHT 110
#define TOP 100
#define BOTTOM 70

#define say(plot, ...) sm_text_printf(&(plot)->script, __VA_ARGS__)

struct layout {
	struct c2c_scale scale;
	int map; /* the side of one panel's square */
	int left; /* of the first */
	bool valued;
};

static size_t bin_for(size_t cpus)
{
	return (cpus + MAX_CELLS - 1) / MAX_CELLS;
}

static void say_title(const struct c2c_matrix *matrix, const char *machine, struct plot *plot)
{
	struct sm_facts warnings = { 0 };

	say(plot, "set label 1 ");
	plot_string(plot, machine);
	say(plot, " at screen 0.5, screen %f center\n", 1 - 46.0 / plot->height);

	c2c_warnings(matrix, &warnings);
	say(plot, "set label 2 'Core-to-core latency, one way, in ns: %zu CPUs%s%s%s'",
	    matrix->nr_cpus, matrix->parallel ? ", pairs in parallel" : "",
	    sm_facts_get(&warnings, "incomplete") ? ", incomplete" : "",
	    sm_facts_get(&warnings, "moved") ? ", some pairs moved" : "");
	say(plot, " at screen 0.5, screen %f center font ',14'\n", 1 - 22.0 / plot->height);
	sm_facts_free(&warnings);
}

static void say_tics(const struct c2c_matrix *matrix, const struct c2c_grid *grid, char axis,
		     struct plot *plot)
{
	size_t step = 1, i;

	/* A power of two tends to fall on the first CPU of a core, a cache and a package. */
	while (step * (grid->side > MAX_TICS ? MAX_TICS / 2 : MAX_TICS) < grid->side)
		step *= 2;
	say(plot, "set %ctics out nomirror scale 0.5 (", axis);
	for (i = 0; i < grid->side; i += step)
		say(plot, "%s'%d' %zu", i ? ", " : "", c2c_cpu_number(matrix, i * grid->bin), i);
	say(plot, ")\n");
}

/*
 * x, y and time, in a form that is quick for a million cells.  Floats are slow
 * to print, gnuplot sets a signal handler for each use of an expression, and
 * its "matrix" format complains of gaps.
 */
static void say_cells(const struct c2c_grid *grid, struct plot *plot)
{
	size_t i;

	say(plot, "$cells << END\n");
	for (i = 0; i < grid->side * grid->side; i++) {
		size_t x = i % grid->side, y = i / grid->side;

		if (isnan(grid->ns[i]))
			say(plot, "%zu %zu NaN\n", x, y);
		else
			say(plot, "%zu %zu %lde-1\n", x, y, lroundf(10 * grid->ns[i]));
	}
	say(plot, "END\n");
}

/* Both halves of the square: x, y, time, text, and a colour that shows against the cell's. */
static void say_values(const struct c2c_layer *layer, const struct layout *layout,
		       struct plot *plot)
{
	size_t i;

	say(plot, "$values << END\n");
	for (i = 0; i < 2 * layer->nr_pairs; i++) {
		const struct c2c_pair *pair = &layer->pairs[i / 2];
		const struct c2c_round *all = &pair->all;

		say(plot, "%u %u %.2f \"%s%s\" %d\n", i % 2 ? all->from : all->to,
		    i % 2 ? all->to : all->from, all->ns, c2c_cell_text(all->ns).s,
		    pair->moved ? "*" : "", c2c_shade(layout->scale, all->ns) < 0.6 ? 0xffffff : 0);
	}
	say(plot, "END\n");
}

static void say_panel(const struct c2c_matrix *matrix, size_t index, const struct layout *layout,
		      struct plot *plot)
{
	const struct c2c_layer *layer = &matrix->layers[index];
	struct c2c_grid grid = c2c_grid(matrix, layer, bin_for(matrix->nr_cpus));
	double left = layout->left + (double)index * (LEFT + layout->map + RIGHT);

	say(plot, "set lmargin at screen %f\nset rmargin at screen %f\n", left / plot->width,
	    (left + layout->map) / plot->width);
	say(plot, "set colorbox user origin screen %f, screen %f size screen %f, screen %f\n",
	    (left + layout->map + BAR) / plot->width, (double)BOTTOM / plot->height,
	    (double)BAR / plot->width, (double)layout->map / plot->height);
	say(plot, "set xrange [-0.5:%zu.5]\nset yrange [%zu.5:-0.5]\n", grid.side - 1,
	    grid.side - 1);
	say(plot, "set title 'op=%s%s' offset 0,-0.5\n", layer->op,
	    layout->valued && layer->nr_moved ? " (* its distance changed)" : "");
	say_tics(matrix, &grid, 'x', plot);
	say_tics(matrix, &grid, 'y', plot);
	if (layout->valued) {
		say_values(layer, layout, plot);
		say(plot,
		    "plot $values using 1:2:(0.5):(0.5):3 with boxxyerror fill solid noborder linecolor palette, "
		    "$values using 1:2:(strcol(4)):5 with labels textcolor rgb variable font ',9'\n");
	} else {
		say_cells(&grid, plot);
		say(plot, "plot $cells with image\n");
	}
	say(plot, "unset label\n");
	free(grid.ns);
}

static int map_pixels(size_t cpus)
{
	size_t bin = bin_for(cpus), side = (cpus + bin - 1) / bin;

	if (cpus <= MAX_VALUED_CPUS)
		return (int)sm_max(cpus * VALUED_CELL + 64, MIN_MAP);
	/* A whole number of pixels for each cell. */
	return (int)((LARGE_MAP + side - 1) / side * side);
}

void c2c_heat_map(const struct c2c_matrix *matrix, struct plot *plot)
{
	struct layout layout = { .scale = c2c_scale(matrix),
				 .map = map_pixels(matrix->nr_cpus),
				 .valued = matrix->nr_cpus <= MAX_VALUED_CPUS };
	int panels = (int)matrix->nr_layers * (LEFT + layout.map + RIGHT);
	char *machine = machine_line(&matrix->runs.first);
	size_t i;

	plot->width = (int)sm_max(sm_max(panels, MIN_WIDTH), LETTER * strlen(machine) + LEFT);
	plot->height = TOP + layout.map + BOTTOM;
	layout.left = (plot->width - panels) / 2 + LEFT;

	/* Viridis, which keeps its order in grey and for the colour-blind. */
	say(plot,
	    "set palette defined (0 '#440154', 1 '#3b528b', 2 '#21918c', 3 '#5ec962', 4 '#fde725')\n");
	say(plot, "set cbrange [%f:%f]\nset cblabel 'ns'\nunset key\n", layout.scale.low_ns,
	    layout.scale.high_ns);
	say(plot, "set xlabel 'CPU, in topology order'\nset ylabel 'CPU'\n");
	say(plot, "set tmargin at screen %f\nset bmargin at screen %f\n",
	    1 - (double)TOP / plot->height, (double)BOTTOM / plot->height);
	say_title(matrix, machine, plot);
	free(machine);
	say(plot, "set multiplot\n");
	for (i = 0; i < matrix->nr_layers; i++)
		say_panel(matrix, i, &layout, plot);
	say(plot, "unset multiplot\n");
}
