// SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only
/* Takes a snapshot, as each statement does.  No transaction ends, so the last one is reused. */
#include "postgres.h"

#include "utils/snapmgr.h"

void spinmod_operation(void)
{
	GetLatestSnapshot();
}
