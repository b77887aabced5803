// SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only
/* The content lock of one buffer, in trees where that is no longer an LWLock. */
#include "locks.h"

#ifdef CHECK_BUFFERS

#include "storage/buf_internals.h"
#include "storage/bufmgr.h"
#include "utils/resowner.h"

#define BUFFER 1

static const RelFileLocator relation = { 1, 1, 1 };

static BufferDesc *descriptor(void)
{
	return GetBufferDescriptor(BUFFER - 1);
}

/* There is no database to read a page from, so the buffer is just said to hold one. */
void buffer_init(void)
{
	InitBufferTag(&descriptor()->tag, &relation, MAIN_FORKNUM, 0);
	pg_atomic_fetch_or_u64(&descriptor()->state, BM_VALID | BM_TAG_VALID);
}

void buffer_pin(void)
{
	InitBufferManagerAccess();
	CurrentResourceOwner = ResourceOwnerCreate(NULL, "check");
	if (!ReadRecentBuffer(relation, MAIN_FORKNUM, 0, BUFFER))
		fail(VERDICT_UNCHECKED, "ReadRecentBuffer did not pin a buffer");
}

bool buffer_lock(enum mode mode, bool conditional)
{
	if (conditional)
		return ConditionalLockBuffer(BUFFER);
	LockBuffer(BUFFER, mode == MODE_SHARED	  ? BUFFER_LOCK_SHARE :
			   mode == MODE_EXCLUSIVE ? BUFFER_LOCK_EXCLUSIVE :
						    BUFFER_LOCK_SHARE_EXCLUSIVE);
	return true;
}

void buffer_unlock(void)
{
	LockBuffer(BUFFER, BUFFER_LOCK_UNLOCK);
}

void buffer_describe(char *text, size_t size)
{
	uint64 state = descriptor()->state.value;
	uint64 writers = BM_LOCK_VAL_EXCLUSIVE | BM_LOCK_VAL_SHARE_EXCLUSIVE;

	snprintf(text, size, "%d shared%s%s%s%s%s",
		 (int)((state & BM_LOCK_MASK & ~writers) / BM_LOCK_VAL_SHARED),
		 state & BM_LOCK_VAL_EXCLUSIVE ? ", exclusive" : "",
		 state & BM_LOCK_VAL_SHARE_EXCLUSIVE ? ", share-exclusive" : "",
		 state & BM_LOCK_HAS_WAITERS ? ", has waiters" : "",
		 state & BM_LOCK_WAKE_IN_PROGRESS ? ", waking" : "",
		 state & BM_LOCKED ? ", header locked" : "");
}

bool buffer_holds(uintptr_t address)
{
	return address - (uintptr_t)descriptor() < sizeof(BufferDesc);
}

#endif
