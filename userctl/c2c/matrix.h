/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The core-to-core matrix.  It is computed from records alone, which may hold
 * anything, so a saved plan prints and draws as it did when it was measured.
 * Every time is one way.
 */
#ifndef SPINCTL_C2C_MATRIX_H
#define SPINCTL_C2C_MATRIX_H

#include "userctl/c2c/modes.h"
#include "userctl/c2c/runs.h"
#include "userctl/machine/relation.h"
#include "userctl/output/plot.h"
#include "userctl/output/table.h"

#define C2C_NR_OPS (SM_OP_STORE + 1)
#define C2C_MAX_CLUSTERS 12

struct c2c_cpu {
	struct cpu cpu;
	int order; /* its place in the machine's topology */
};

/* One pair in one round: the median, least and greatest of its lines. */
struct c2c_round {
	u16 from; /* indices into the matrix's CPUs, @from the lower */
	u16 to;
	u16 op;
	short node; /* where the lines were found to be, or -1 */
	float ns;
	float min_ns;
	float max_ns;
};

struct c2c_pair {
	struct c2c_round all; /* its rounds together; if it moved, @ns is of the middle mode */
	float line_spread; /* (slowest line - fastest line) / median, in its middle round */
	u32 first_round;
	u32 rounds;
	u8 relation;
	u8 cluster;
	bool moved;
};

/* Over some pairs' times. */
struct c2c_stats {
	size_t pairs;
	double ns; /* the median */
	double min_ns;
	double max_ns;
	double line_spread; /* the median */
};

/* Pairs that measured alike, whatever the topology says. */
struct c2c_cluster {
	struct c2c_stats stats;
	/*
	 * The sets of CPUs that this cluster and the faster ones connect: for each
	 * CPU, the index of the first in its set.  NULL unless every pair was measured.
	 */
	u16 *group;
	size_t nr_groups;
};

/* All that was measured with one op. */
struct c2c_layer {
	const char *op;
	struct c2c_pair *pairs; /* by @from, then by @to */
	size_t nr_pairs;
	size_t nr_moved;
	struct c2c_stats relations[NR_RELATIONS]; /* those with no pairs are zero */
	struct c2c_cluster clusters[C2C_MAX_CLUSTERS]; /* fastest first */
	size_t nr_clusters;
};

/* Starts zeroed. */
struct c2c_matrix {
	struct c2c_cpu *cpus; /* in topology order, once finished */
	size_t nr_cpus;
	struct c2c_layer layers[C2C_NR_OPS];
	size_t nr_layers; /* 0 if nothing was measured */
	bool hybrid;
	bool parallel; /* some run had several pairs */
	struct c2c_runs runs;

	struct c2c_round *rounds;
	size_t nr_rounds;
	u16 *slot; /* until it is finished: by CPU number, one more than its index */
};

/* Prints nothing, and keeps no pointer into the records. */
void c2c_matrix_build(struct c2c_matrix *matrix, const struct record *const *records, size_t count);
/* The same in steps, for a plan too large to hold: add each record, then finish once. */
void c2c_matrix_add(struct c2c_matrix *matrix, const struct record *record);
void c2c_matrix_finish(struct c2c_matrix *matrix);
void c2c_matrix_free(struct c2c_matrix *matrix);

static inline int c2c_cpu_number(const struct c2c_matrix *matrix, size_t index)
{
	return matrix->cpus[index].cpu.number;
}

/* The pair of the CPUs at two indices, in either order, or NULL. */
const struct c2c_pair *c2c_find(const struct c2c_layer *layer, size_t a, size_t b);
/* Fastest first.  Returns how many; more than one is a pair that moved. */
size_t c2c_modes(const struct c2c_matrix *matrix, const struct c2c_pair *pair,
		 struct c2c_mode modes[C2C_MAX_MODES]);

/* userctl/c2c/summary.c: fills in a layer's relations and clusters. */
void c2c_summarize(const struct c2c_matrix *matrix, struct c2c_layer *layer);

/* userctl/c2c/grid.c: a layer as a square of cells, each the mean of @bin by @bin CPUs. */
struct c2c_grid {
	size_t side;
	size_t bin;
	float *ns; /* row by row; NaN where nothing was measured */
};

struct c2c_grid c2c_grid(const struct c2c_matrix *matrix, const struct c2c_layer *layer,
			 size_t bin);

/* The times at the two ends of the colours, for all layers. */
struct c2c_scale {
	double low_ns;
	double high_ns;
};

struct c2c_scale c2c_scale(const struct c2c_matrix *matrix);
/* Where @ns lies on it, from 0 to 1. */
double c2c_shade(struct c2c_scale scale, double ns);
/* A time as a cell shows it. */
struct sm_word c2c_cell_text(double ns);

/* userctl/c2c/words.c: for people.  The tables start zeroed, and get a heading. */

/* What moving a line costs, in whole sentences.  Free it. */
char *c2c_answer(const struct c2c_matrix *matrix, const struct c2c_layer *layer);
void c2c_relation_table(const struct c2c_matrix *matrix, const struct c2c_layer *layer,
			struct table *table);
void c2c_cluster_table(const struct c2c_matrix *matrix, const struct c2c_layer *layer,
		       struct table *table);
/* Up to @limit pairs that moved, with their modes. */
void c2c_moved_table(const struct c2c_matrix *matrix, const struct c2c_layer *layer, size_t limit,
		     struct table *table);
/* Adds a sentence for everything that could make the figures mislead, by a short code. */
void c2c_warnings(const struct c2c_matrix *matrix, struct sm_facts *warnings);

/* userctl/c2c/heatmap.c: fills a zeroed @plot with a map for each op.  Needs nr_layers > 0. */
void c2c_heat_map(const struct c2c_matrix *matrix, struct plot *plot);

#endif
