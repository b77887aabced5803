# SPDX-License-Identifier: GPL-2.0-only
# What the tests of reading and building sides share. They work on tests/pg/tiny-tree, in "tree".

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	export SPINMOD_CACHE="$PWD/a cache" TMPDIR=$PWD/tmp
	export GIT_{AUTHOR,COMMITTER}_NAME=test GIT_{AUTHOR,COMMITTER}_EMAIL=test@example.org
	mkdir tmp
	"$ROOT/tests/pg/tiny-tree" tree
}

# sides GOAL COMMAND SIDE...: see tests/pg/sides.c.
sides() {
	"$ROOT/build/tests/pg-sides" "$@" 3>&-
}

# edited COPY COMMAND: make COPY of the tree, in which COMMAND has run, and COPY.patch.
edited() {
	cp -R tree "$1"
	(cd "$1" && eval "$2")
	diff -ruN tree "$1" >"$1.patch" || (($? == 1))
}

# refused STATUS TEXT GOAL SIDE...
refused() {
	run "-$1" sides "$3" : "${@:4}"
	says "$2"
}
