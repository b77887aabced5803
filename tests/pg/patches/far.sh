# SPDX-License-Identifier: GPL-2.0-only
# A patch of tests/pg/make-patch whose code none of the built-in operations runs.
# shellcheck shell=bash

patch_far-from-locks() {
	prepend src/backend/utils/adt/pgstatfuncs.c pg_backend_pid 'for (volatile int i = 0; i < 9; i++);'
}
