// SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only
/* The tree's LWLock, with readers and writers. */
#include "pg/ops/lwlock.h"

SM_PG_SHARED_LOCK(mixed, acquire_exclusive, acquire_shared, acquire_either, release,
		  LWLOCK_IN(LWLock));
