/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A program and all that it forks, none of which can outlive spinctl.  A
 * server's processes each start a session of their own, and one that spins
 * never notices that its parent has gone, so no process group can end them.
 */
#ifndef SPINCTL_PG_BROOD_H
#define SPINCTL_PG_BROOD_H

#include "userctl/base/child.h"

#define BROOD_FDS 6
/* The exit status of a program that could not be started.  Its errors say why. */
#define BROOD_CANNOT_RUN 127

struct brood_program {
	struct program program; /* its argv[0] is a path, and its env only sets */
	int fds[BROOD_FDS]; /* its descriptors from 0 on */
	uid_t uid; /* if not 0, whom to run it as */
	gid_t gid;
	int grace_ms; /* how long it may go on by itself, once it is to be killed */
};

/* Starts zeroed. */
struct brood {
	pid_t warden; /* the process that adopts the orphans and kills them; 0 if there is none */
	pid_t first; /* the program's */
	int ended; /* polls as readable once all are gone */
};

/* Returns 0 or -errno. */
int brood_start(struct brood *brood, const struct brood_program *what);
/* Send SIGINT to the program. */
void brood_interrupt(const struct brood *brood);
/* Send @number to all of its processes, and return how many there are. */
size_t brood_signal(const struct brood *brood, int number);
/* Whether any of them is on a CPU, or waits for one or for a disk. */
bool brood_busy(const struct brood *brood);
/* Kill what is left, and remove its System V memory.  Returns the program's exit status. */
int brood_end(struct brood *brood);

#endif
