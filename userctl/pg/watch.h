/* SPDX-License-Identifier: GPL-2.0-only */
/* The addresses at which a server is to watch for functions being entered. */
#ifndef SPINCTL_PG_WATCH_H
#define SPINCTL_PG_WATCH_H

#include "userctl/pg/server.h"
#include "userctl/pg/symbols.h"

/* Starts zeroed. */
struct watch {
	s64 *addresses; /* in order, and each once */
	size_t count;
	struct sm_text entered; /* the server's answer: a byte for each */
};

void watch_choose(struct watch *watch, const struct symbols *symbols,
		  const struct server_function *functions, size_t count);
/* Mark those of the same @functions that were entered, and empty @watch. */
void watch_finish(struct watch *watch, const struct symbols *symbols,
		  struct server_function *functions, size_t count);

#endif
