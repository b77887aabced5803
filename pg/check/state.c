// SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only
/*
 * The state of an LWLock in words.  Only the tree's lwlock.c knows its bits, so
 * the makefile compiles that file, unchanged, and then this, as one.
 */
#include "postgres.h"

#include "storage/lwlock.h"

void describe_lwlock(const LWLock *lock, char *text, size_t size);

/* Not instrumented, since it runs between a backend's steps. */
__attribute__((__no_sanitize__("thread"))) void describe_lwlock(const LWLock *lock, char *text,
								size_t size)
{
#if defined(LW_VAL_EXCLUSIVE) && defined(LW_SHARED_MASK) && defined(LW_VAL_SHARED)
	uint64 state = lock->state.value;
	int readers = (state & LW_SHARED_MASK) / LW_VAL_SHARED, len;

	if (readers)
		len = snprintf(text, size, "%s%d shared",
			       state & LW_VAL_EXCLUSIVE ? "exclusive and " : "", readers);
	else
		len = snprintf(text, size, "%s", state & LW_VAL_EXCLUSIVE ? "exclusive" : "free");
#ifdef LW_FLAG_HAS_WAITERS
	if (state & LW_FLAG_HAS_WAITERS)
		len += snprintf(text + len, size - len, ", has waiters");
#endif
#ifdef LW_FLAG_RELEASE_OK
	if (!(state & LW_FLAG_RELEASE_OK))
		len += snprintf(text + len, size - len, ", waking");
#endif
#ifdef LW_FLAG_WAKE_IN_PROGRESS
	if (state & LW_FLAG_WAKE_IN_PROGRESS)
		len += snprintf(text + len, size - len, ", waking");
#endif
#ifdef LW_FLAG_LOCKED
	if (state & LW_FLAG_LOCKED)
		snprintf(text + len, size - len, ", list locked");
#endif
#else
	/* A lock of another design is shown as its bytes. */
	for (size_t i = 0; i < sizeof(*lock) && 2 * i + 2 < size; i++)
		snprintf(text + 2 * i, 3, "%02x", ((const unsigned char *)lock)[i]);
#endif
}
