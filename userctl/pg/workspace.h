/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The private folder of one spinctl pg, under $TMPDIR.  It goes away when
 * spinctl does, even by kill -9, unless $SPINMOD_KEEP is set.  Its path has
 * nothing in it that make or a shell would act on.  Under root, the user
 * "nobody" can enter it.
 *
 *	spinmod/   the files that spinctl carries: pg/, core/ and arch/
 *	bin/       the compilers that trees are configured with; first in a step's PATH
 *	cache      a link to what outlives it: ccache's folder, and configure's answers
 *	tmp/       a step's $TMPDIR
 *	0/, 1/...  the sides: see side.h
 */
#ifndef SPINCTL_PG_WORKSPACE_H
#define SPINCTL_PG_WORKSPACE_H

#include "userctl/base/child.h"

struct workspace {
	char *dir;
	int lock_fd;
	bool kept;
	struct child keeper; /* removes it */
};

/* Says what is wrong, and returns an exit code.  Close it in either case. */
int workspace_open(struct workspace *workspace);
void workspace_close(struct workspace *workspace);

#endif
