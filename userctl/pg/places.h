/* SPDX-License-Identifier: GPL-2.0-only */
/* Says where a server's processes were. */
#ifndef SPINCTL_PG_PLACES_H
#define SPINCTL_PG_PLACES_H

#include "pg/server/protocol.h"

/* Add a sentence for each of the commonest of @places, which processes of @program reported. */
void places_say(const struct sm_pg_place *places, size_t count, const char *program,
		struct sm_error *err);

#endif
