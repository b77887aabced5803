// SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only
/* The tree's LWLock, shared. */
#include "pg/ops/lwlock.h"

SM_PG_SHARED_LOCK(reading, acquire_exclusive, acquire_shared, acquire_either, release,
		  LWLOCK_IN(LWLock));
