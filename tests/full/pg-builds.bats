#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Real trees as sides: a patch to a header, a tree that has been built, a cross compiler.

load ../helpers
load ../pg/pg

setup() { cd "$BATS_TEST_TMPDIR" || return; }

# sides GOAL COMMAND SIDE...: see tests/pg/sides.c.
sides() {
	"$ROOT/build/tests/pg-sides" "$@" 3>&-
}

@test "a header's patch reaches the objects that use it, and no others" {
	TREE=$("$ROOT/scripts/pg-source" 18)
	patches header.patch unlock-exchange
	# shellcheck disable=SC2016 # the step's shell expands it
	run -0 --separate-stderr sides installed '
		mkdir data
		((EUID)) || { chown nobody data && as="setpriv --reuid nobody --regid $(id -g nobody) --clear-groups"; }
		$as install/bin/initdb --no-sync data >/dev/null
		install/bin/pgbench --version
		cd build/src/backend
		cksum access/transam/xlog.o parser/gram.o' "$TREE" header.patch
	[[ ${lines[0]} == "pgbench (PostgreSQL) 18."* && ${lines[1]} != "${lines[4]}" && ${lines[2]} == "${lines[5]}" ]]
}

@test "a tree that was built for debugging, and has lost its .gitignore files, is the clean tree" {
	TREE=$("$ROOT/scripts/pg-source" 18)
	cp -R "$TREE" built
	(cd built && ./configure -q --enable-cassert CFLAGS=-O0 --without-{readline,zlib,icu} &&
		make -s -C src/backend generated-headers && make -s -C src/backend/storage/lmgr)
	find built -name .gitignore -delete
	run -0 --separate-stderr sides read 'grep -v gitignore changed || true' "$TREE" built
	[[ -z $output ]]
}

@test "a cross compiler configures a side" {
	TREE=$("$ROOT/scripts/pg-source" 18)
	run -0 sides headers 'make -C build/src/backend/storage/lmgr lwlock.o
		readelf -h build/src/backend/storage/lmgr/lwlock.o' cc=aarch64-linux-gnu-gcc "$TREE"
	says 'Machine: AArch64'
}
