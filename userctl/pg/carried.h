/* SPDX-License-Identifier: GPL-2.0-only */
/* The files that spinctl carries to build servers with: pg/ and the engine.  mk/pg.mk lists them. */
#ifndef SPINCTL_PG_CARRIED_H
#define SPINCTL_PG_CARRIED_H

#include <sys/types.h>

/* Write them under @dir.  Says what is wrong, and returns an exit code. */
int carried_unpack(const char *dir);

/* Make the folders that lead to @path.  Whoever then uses it finds out if that failed. */
void make_parents(char *path, mode_t mode);

#endif
