/* SPDX-License-Identifier: GPL-2.0-only */
/* The addresses at which a server is to watch for functions being entered. */
#ifndef SPINCTL_PG_WATCH_H
#define SPINCTL_PG_WATCH_H

#include "core/base/text.h"
#include "userctl/pg/symbols.h"

struct server_function {
	const char *name; /* its clones, such as NAME.cold and NAME.part.0, count as it */
	const char *file; /* its path or name, to tell static functions apart; NULL for any */
	bool ran; /* set, and never cleared */
};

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
