// SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only
/* The tree's LWLock, exclusive. */
#include "pg/ops/lwlock.h"

SM_PG_LOCK(acquire_exclusive, release, LWLOCK_IN(LWLock));
