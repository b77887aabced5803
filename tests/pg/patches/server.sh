# SPDX-License-Identifier: GPL-2.0-only
# Patches for the tests and benchmarks of the server as a host. tests/pg/make-patch reads this.
# shellcheck shell=bash

# As the setting test.fault says. Only a backend's start-up code reads it.
patch_faults-from-start-up() {
	edit "$LMGR/lwlock.c" '/^#include "miscadmin.h"/a\
#include "utils/guc.h"\
static bool lets_two_in;
		/^InitLWLockAccess\(/,/^\{/s|^\{|{\
	const char *fault = GetConfigOption("test.fault", true, false);\
	lets_two_in = fault \&\& !strcmp(fault, "two-in");\
	while (fault \&\& !strcmp(fault, "hang"))\
		pg_usleep(1000000);|
		/^LWLockAcquire\(/,/^\{/s|^\{|{\
	if (lets_two_in \&\& lock->tranche == LWTRANCHE_WAL_INSERT)\
		mode = LW_SHARED;|'
}

# These have a real effect, outside the lock files.
patch_pin-fence() {
	prepend src/backend/storage/buffer/bufmgr.c ReleaseBuffer \
		'for (int i = 0; i < 4; i++) pg_memory_barrier();'
}
patch_snapshot-never-reused() {
	prepend src/backend/storage/ipc/procarray.c GetSnapshotDataReuse 'return false;'
}
