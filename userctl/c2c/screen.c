// SPDX-License-Identifier: GPL-2.0-only
/* A matrix for people: its cells as values or, where those cannot fit, as shades; then summaries. */
#include <math.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "userctl/c2c/output.h"
#include "userctl/output/origin.h"
#include "userctl/record/plan_facts.h"

/* Up to here the values are printed even if that takes several blocks of columns. */
#define MAX_BLOCKED_CPUS 32
#define MAX_LISTED_MOVES 10
#define NR_SHADES 10

struct screen {
	const struct c2c_matrix *matrix;
	enum format format;
	struct c2c_scale scale;
	bool colour;
	int columns; /* beside the rows' labels */
	int label; /* their width */
};

static void screen_init(struct screen *screen, const struct c2c_matrix *matrix, enum format format)
{
	const char *no_colour = getenv("NO_COLOR"), *term = getenv("TERM");
	bool terminal = format == FORMAT_TABLE && isatty(STDOUT_FILENO);
	struct winsize size = { 0 };
	size_t i;

	*screen = (struct screen){ matrix, format, c2c_scale(matrix), .label = strlen("CPU") };
	screen->colour = terminal && !(no_colour && *no_colour) && !(term && !strcmp(term, "dumb"));
	for (i = 0; i < matrix->nr_cpus; i++)
		if (c2c_cpu_number(matrix, i) > 999)
			screen->label = 4;
	if (terminal)
		ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
	screen->columns = (int)sm_max(size.ws_col, SM_COLUMNS) - screen->label - 1;
}

static int shade_of(const struct screen *screen, double ns)
{
	return (int)fmin(NR_SHADES * c2c_shade(screen->scale, ns), NR_SHADES - 1);
}

/* Among the 256 colours that nearly every terminal has, those nearest the heat map's. */
static void paint(const struct screen *screen, int shade, int width, const char *text)
{
	static const u8 colours[NR_SHADES] = { 53, 54, 61, 25, 30, 36, 71, 113, 184, 226 };

	if (screen->colour)
		printf("\033[38;5;%d;48;5;%dm%*s\033[m", shade < NR_SHADES / 2 ? 231 : 16,
		       colours[shade], width, text);
	else
		printf("%*s", width, text);
}

static struct sm_word value_text(const struct c2c_pair *pair)
{
	struct sm_word text;

	snprintf(text.s, sizeof(text.s), "%s%.20s", pair->moved ? "*" : "",
		 c2c_cell_text(pair->all.ns).s);
	return text;
}

static int value_width(const struct screen *screen, const struct c2c_layer *layer)
{
	size_t width = screen->label, i;

	for (i = 0; i < layer->nr_pairs; i++)
		width = sm_max(width, strlen(value_text(&layer->pairs[i]).s));
	return (int)width + 1;
}

static void print_values(const struct screen *screen, const struct c2c_layer *layer, int width,
			 size_t first, size_t end)
{
	const struct c2c_matrix *matrix = screen->matrix;
	size_t row, column;

	printf("%*s ", screen->label, "CPU");
	for (column = first; column < end; column++)
		printf("%*d", width, c2c_cpu_number(matrix, column));
	for (row = 0; row < matrix->nr_cpus; row++) {
		printf("\n%*d ", screen->label, c2c_cpu_number(matrix, row));
		for (column = first; column < end; column++) {
			const struct c2c_pair *pair = c2c_find(layer, row, column);

			if (pair)
				paint(screen, shade_of(screen, pair->all.ns), width,
				      value_text(pair).s);
			else
				printf("%*s", width, row == column ? "-" : ".");
		}
	}
	putchar('\n');
}

static void print_ruler(const struct screen *screen, const struct c2c_grid *grid, int width)
{
	int used = 0;
	size_t i;

	printf("%*s ", screen->label, "CPU");
	for (i = 0; i + 4 <= grid->side; i += 8)
		used += printf("%*s%d", (int)i * width - used, "",
			       c2c_cpu_number(screen->matrix, i * grid->bin));
}

static void print_legend(const struct screen *screen, const struct c2c_grid *grid)
{
	int shade;

	fputs("The digits ", stdout);
	for (shade = 0; shade < NR_SHADES; shade++)
		paint(screen, shade, 1, sm_decimal(shade, 0).s);
	printf(" stand for equal steps from %g to %g ns.\n", screen->scale.low_ns,
	       screen->scale.high_ns);
	if (grid->bin > 1)
		printf("Each is the mean over %zu by %zu CPUs.\n", grid->bin, grid->bin);
}

static void print_shades(const struct screen *screen, const struct c2c_layer *layer)
{
	size_t cpus = screen->matrix->nr_cpus, bin = 1, row, column;
	struct c2c_grid grid;
	int width;

	/* A power of two is the likeliest to keep cores and caches whole. */
	while (bin * screen->columns < cpus)
		bin *= 2;
	grid = c2c_grid(screen->matrix, layer, bin);
	width = 2 * grid.side <= (size_t)screen->columns ? 2 : 1;
	print_ruler(screen, &grid, width);
	for (row = 0; row < grid.side; row++) {
		printf("\n%*d ", screen->label, c2c_cpu_number(screen->matrix, row * grid.bin));
		for (column = 0; column < grid.side; column++) {
			float ns = grid.ns[row * grid.side + column];

			if (isnan(ns))
				printf("%*s", width, row == column ? "-" : ".");
			else
				paint(screen, shade_of(screen, ns), width,
				      sm_decimal(shade_of(screen, ns), 0).s);
		}
	}
	putchar('\n');
	print_legend(screen, &grid);
	free(grid.ns);
}

static void print_cells(const struct screen *screen, const struct c2c_layer *layer)
{
	size_t cpus = screen->matrix->nr_cpus, first;
	int width = value_width(screen, layer);
	size_t fit = screen->columns / width;

	if (cpus > sm_max(fit, MAX_BLOCKED_CPUS)) {
		print_shades(screen, layer);
		return;
	}
	for (first = 0; first < cpus; first += fit) {
		if (first)
			putchar('\n');
		print_values(screen, layer, width, first, sm_min(first + fit, cpus));
	}
	if (layer->nr_moved)
		puts("A * marks a pair whose distance changed while we measured.");
}

static void print_table(const struct screen *screen, const char *caption, struct table *table)
{
	print_gap(screen->format, stdout);
	paragraph(screen->format, stdout, "%s", caption);
	table_print(table, screen->format, 1, stdout);
}

static void print_layer(const struct screen *screen, const struct c2c_layer *layer)
{
	const char *fence = screen->format == FORMAT_MARKDOWN ? "```\n" : "";
	const struct c2c_matrix *matrix = screen->matrix;
	struct table table = { 0 };

	print_gap(screen->format, stdout);
	paragraph(screen->format, stdout,
		  "Nanoseconds one way between every two CPUs, with op=%s:", layer->op);
	fputs(fence, stdout);
	print_cells(screen, layer);
	if (layer->nr_pairs < matrix->nr_cpus * (matrix->nr_cpus - 1) / 2)
		puts("A dot is a pair that was not measured.");
	fputs(fence, stdout);
	c2c_relation_table(matrix, layer, &table);
	print_table(
		screen,
		"The same by the CPUs' relation in the topology. The time also depends on a line's address: \"line spread\" is a pair's slowest line less its fastest, as a share of its median.",
		&table);
	if (layer->nr_clusters > 1) {
		c2c_cluster_table(matrix, layer, &table);
		print_table(
			screen,
			layer->clusters->group ?
				"The same in clusters of pairs that measured alike, whatever the topology says. A group is a set of CPUs that are joined by pairs of that cluster or a faster one." :
				"The same in clusters of pairs that measured alike, whatever the topology says.",
			&table);
	}
	if (!layer->nr_moved)
		return;
	c2c_moved_table(matrix, layer, MAX_LISTED_MOVES, &table);
	print_table(screen, "The pairs whose distance changed:", &table);
	if (layer->nr_moved > MAX_LISTED_MOVES)
		paragraph(screen->format, stdout, "There are %zu more, which CSV and JSON list.",
			  layer->nr_moved - MAX_LISTED_MOVES);
}

static void print_setting(const struct c2c_runs *runs, enum format format)
{
	const struct sm_result *about = &runs->first.res;
	const char *label = sm_fact(about, SM_CONFIG, "label");

	if (*label)
		paragraph(format, stdout, "Label: %s", label);
	print_origin(&runs->first, format, stdout);
	paragraph(format, stdout, "Plan: pairs=%s rounds=%s lines=%s context=%s%s%s",
		  plan_fact(&runs->first, PLAN_PAIRS), plan_fact(&runs->first, PLAN_ROUNDS),
		  sm_fact(about, SM_CONFIG, "lines"), sm_fact(about, SM_CONFIG, "context"),
		  runs->node_given ? " node=" : "",
		  runs->node_given ? sm_fact(about, SM_CONFIG, "node") : "");
	print_replay(&runs->first, format, stdout);
}

void c2c_print(const struct c2c_matrix *matrix, enum format format)
{
	struct sm_facts warnings = { 0 };
	struct screen screen;
	size_t i;

	screen_init(&screen, matrix, format);
	if (record_emulated(&matrix->runs.first))
		paragraph(format, stdout, "The CPU is emulated, so these times mean nothing.");
	for (i = 0; i < matrix->nr_layers; i++) {
		char *answer = c2c_answer(matrix, &matrix->layers[i]);

		paragraph(format, stdout, "%s", answer);
		free(answer);
	}
	for (i = 0; i < matrix->nr_layers; i++)
		print_layer(&screen, &matrix->layers[i]);
	c2c_warnings(matrix, &warnings);
	print_warnings(&warnings, format, stdout);
	print_gap(format, stdout);
	print_setting(&matrix->runs, format);
	sm_facts_free(&warnings);
}
