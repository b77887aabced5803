/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One side of spinctl pg, on its way from an argument to a built server.
 * Functions that return an int say what is wrong, and return an exit code.
 *
 * A side's folder lasts as long as the workspace, and holds:
 *
 *	spinmod/   the files that spinctl carries, as in spinmod/pg/build/step
 *	source/    the patched source, never configured.  Only read it: sides share its files.
 *	changed    the files of source/ that differ from the first side's, a line each
 *	build/     a copy, configured and built in place: src/Makefile.global, the objects,
 *	           and src/backend/postgres
 *	install/   bin/{postgres,initdb,pgbench}, lib/ and share/.  They run from any path.
 *
 * Other steps keep what they make in a folder of their own there.
 */
#ifndef SPINCTL_PG_SIDE_H
#define SPINCTL_PG_SIDE_H

#include "userctl/pg/workspace.h"

struct side {
	/* As given.  All but the argument may be NULL. */
	const char *argument;
	const char *cc;
	const char *cflags;
	const char *configure;
	const char *driver;
	const char *settings;

	/* From sides_read(). */
	const struct workspace *workspace;
	char *label;
	char *dir; /* its folder */
	char *release; /* as in 18.1 or 19devel */
	char *tree_hash; /* what git would call source/ */
	char *src_hash; /* and source/src */
	char *target; /* what its compiler compiles for, as in x86_64-linux-gnu */
	char *source; /* all that is needed to build it again, in words */
	struct sm_text changed; /* as the file of that name */
	struct sm_text unknown; /* the options that its configure lacks, between commas */
};

/* Make each side's source/, and try its compiler.  Nothing is compiled yet, so bad input shows soon. */
int sides_read(const struct workspace *workspace, struct side *sides, size_t count);

enum side_goal {
	SIDE_HEADERS, /* build/ is configured, and has its generated headers */
	SIDE_SERVER, /* and the server's objects, linked.  A cross compiler gets this far. */
	SIDE_INSTALLED, /* and there is install/ */
};

/* May be called again with a further goal. */
int sides_build(struct side *sides, size_t count, enum side_goal goal);
void side_free(struct side *side);

/*
 * A program to run in a side's folder, such as ARGV("spinmod/pg/code/list") or
 * ARGV("make", "-f", "spinmod/pg/server/Makefile").  It is out of reach of the
 * user's settings for git, make and configure, and ends if spinctl does.  make
 * is silent, and runs $JOBS jobs.  $SPINMOD is the whole path of spinmod/,
 * $CALLER_DIR is where spinctl was started, and $SIDE_LABEL, $SIDE_CC,
 * $SIDE_CFLAGS and $SIDE_CONFIGURE are the side's.
 *
 * Some lines on its standard output are for spinctl: "@progress DONE TOTAL"
 * moves the bar, and "@note TEXT" is shown to the user.  pg/build/lib.sh has more.
 */
struct side_step {
	const char *const *argv;
	const char *doing; /* the progress bar's label, or NULL for no bar */
	double seconds; /* a guess, for the bar */
	/*
	 * What its failure means, as in "does not link".  That is said after the
	 * side's label, with its standard error, and gives EXIT_BAD_INPUT.  With
	 * NULL, nothing is said.  A full disk is said instead, and gives EXIT_FAILED.
	 */
	const char *fault;
	struct sm_text *out; /* if not NULL, gets the rest of its standard output */
	struct sm_text *errors; /* and its standard error */
};

int side_run(const struct side *side, const struct side_step *step);
/* Its two halves, so that steps on different sides can overlap.  Finish what has started. */
int side_start(const struct side *side, const struct side_step *step, struct child *child);
int side_finish(const struct side *side, const struct side_step *step, struct child *child);

#endif
