#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# What make does with a new lock, with PG_HEADERS and with GENERIC=1.

load ../helpers
load ../locks/locks

export BACKEND=native
TREE=$BATS_FILE_TMPDIR/tree
SPINCTL=$TREE/build/spinctl

# With the checkout's objects, so that only what a test changes is compiled.
setup_file() {
	copy_checkout "$TREE"
	mkdir "$TREE/build"
	cp -a "$ROOT"/build/{core,locks,userctl} "$TREE/build"
}

on_target() {
	PATH=${SPINCTL%/*}:$PATH sh -c "$1"
}

build() {
	env -u MAKEFLAGS make -s -C "$TREE" -j "$(nproc)" WERROR=1 PLACEMENTS=3 spinctl "$@"
}

@test "the example in docs/locks.md is a lock" {
	# shellcheck disable=SC2016 # Markdown's backquotes
	sed -n '/^```c$/,/^```$/{/^```/!p}' "$ROOT/docs/locks.md" >"$TREE/impls/mine.c"
	build
	assert_exclusion mine '--threads '{1,2,3,5}' --slice-us 20000'
	assert_stuck mine
	assert_placed 3 mine pg
	assert_hashes pg tas mine
}

@test "releases 15, 17 and 18 are locks, and pg's fast path is theirs" {
	local release hash

	build PG_HEADERS="$(real_headers)"
	assert_exclusion 'pg15 pg17 pg18' '--threads '{1,2,3,5}' --slice-us 20000'
	assert_stuck pg18
	for release in 15 17 18; do
		hash=$(sha256sum <"$("$ROOT/scripts/pg-headers" $release)")
		assert_each ".impl.sha256 == \"${hash%% *}\"" "--impl pg$release $BRIEF"
	done
	assert_pg_is_postgresql "$(sed 's/aarch64/arm64/; s/powerpc/ppc/' <<<"$HOSTTYPE")" "$SPINCTL"
}

# bats test_tags=slow
@test "a patch is measured as it is, even if its file is older, until PG_HEADERS is given again" {
	cp "$("$ROOT/scripts/pg-headers" 18)" "$TREE/patched.h"
	build PG_HEADERS=after=patched.h
	assert_exclusion after '--threads 2'

	printf '#undef TAS\n#define TAS(lock) 0\n' >>"$TREE/patched.h"
	touch -d 2001-01-01 "$TREE/patched.h"
	build PG_HEADERS=after=patched.h
	assert_each '.status == "violation"' '--impl after --threads 2 --hold-ns 1000 --duration-ms 2000'

	run -2 build PG_HEADERS=after=nowhere.h
	build install-spinctl PREFIX="$BATS_TEST_TMPDIR"
	"$BATS_TEST_TMPDIR/bin/spinctl" run --backend native --impl after --threads 1 --duration-ms 1

	rm "$TREE/patched.h"
	run -2 build
	[[ $output == *patched.h*'PG_HEADERS= forgets it'* ]]
	build PG_HEADERS=
	build
	run -2 "$SPINCTL" run --backend native --impl after
}

# bats test_tags=slow
@test "all that a header defines counts, and it may include files of its tree" {
	build PG_HEADERS="$(patched_headers "$BATS_FILE_TMPDIR") pg18=$("$ROOT/scripts/pg-headers" 18)"
	assert_patches_count
	assert_placed 3 pg18 own-lock
	assert_hashes pg18 comment spins

	# These wait in code of their own.
	assert_exclusion 'own-lock own-spin yield' '--threads '{2,5}' --hold-ns 20000 --slice-us 20000'
	run -2 "$SPINCTL" run --impl own-lock --fault hold
	[[ $output == *'no wait that can be cut short'* ]]
	for lock in own-lock:S_LOCK own-spin:TAS_SPIN yield:'SPIN_DELAY calls sched_yield'; do
		run -2 "$SPINCTL" run --backend kernel --impl "${lock%:*}"
		[[ $output == *"its ${lock#*:}"* ]]
	done
}

# bats test_tags=slow
@test "a change to a file that a header includes is measured" {
	local include=$BATS_TEST_TMPDIR/src/include

	mkdir -p "$include"/{storage,port}
	cat "$("$ROOT/scripts/pg-headers" 18)" - >"$include/storage/s_lock.h" <<<'#include "port/mine.h"'
	echo >"$include/port/mine.h"
	build PG_HEADERS="after=$include/storage/s_lock.h"
	assert_each '.config.spins_start == 100' "--impl after $BRIEF"
	cp "$ROOT/tests/locks/patches/spins.h" "$include/port/mine.h"
	build PG_HEADERS="after=$include/storage/s_lock.h"
	assert_each '.config.spins_start == 5000' "--impl after $BRIEF"
}

@test "a header that does not compile gives the compiler's message and its name" {
	printf '\nint broken = ;\n' >"$TREE/broken.h"
	run -2 build PG_HEADERS=after=broken.h
	[[ $output == *broken.h:2:*error* ]]

	echo >"$TREE/blank.h"
	run -2 build PG_HEADERS=after=blank.h
	[[ $output == *blank.h*'not an s_lock.h'* ]]
}

@test "a bad PG_HEADERS is refused, with the entry and the reason" {
	local entry
	local -A reason=(
		[Makefile]='is not NAME=PATH'
		[after=]='is not NAME=PATH'
		[after=nowhere.h]='cannot read'
		[after=docs]='cannot read'
		["after=it's.h"]='cannot read'
		['after=a"b.h']='cannot follow'
		[After=Makefile]='words of a-z'
		[pg--lse=Makefile]='words of a-z'
		[tas=Makefile]='a lock named tas already'
		[pthread_spin=Makefile]='a lock named pthread_spin already'
	)

	for entry in "${!reason[@]}"; do
		run -2 build PG_HEADERS="$entry"
		[[ $output == *"'$entry'"*"${reason[$entry]}"* ]]
	done
}

# bats test_tags=slow
@test "the locks are copied although CFLAGS asks for -flto" {
	touch "$TREE/impls/cas.c"
	build PG_HEADERS= CFLAGS='-flto=auto -ffat-lto-objects' LDFLAGS=-flto=auto
	assert_placed 3 cas
}

# bats test_tags=slow
@test "the generic fallback builds and excludes" {
	build GENERIC=1 PG_HEADERS=
	assert_each '.machine.arch == "generic" and .config.delay == "none"' "$BRIEF"
	assert_exclusion "$(available lock)" '--threads 2'
	assert_each '.status == "violation"' '--impl busted --threads 2 --hold-ns 1000 --duration-ms 2000'
}
