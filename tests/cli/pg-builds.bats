#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# spinctl pg builds what each side says, whatever was built before it, and leaves nothing behind.

load ../helpers
load ../pg/pg
load ../pg/sides

# prints LINES SIDE...: what the sides' servers print, with commas between.
prints() {
	run -0 --separate-stderr sides server build/src/backend/postgres "${@:2}"
	[[ ${output//$'\n'/,} == "$1" ]] || { echo "got: $output" && false; }
}

# wrapper FLAG: ./mycc is gcc with that.
wrapper() {
	printf '#!/bin/sh\nexec gcc %s "$@"\n' "$1" >mycc
	chmod +x mycc
}

# without PROGRAM: make bin/ a PATH that has all else.
without() {
	mkdir bin
	cp -sn /usr/bin/* bin 2>/dev/null || true
	rm "bin/$1"
}

@test "a patch does not see a file that an earlier one added" {
	edited v1 'echo "#define ANSWER 2" >src/include/new.h; echo "#include \"new.h\"" >src/include/answer.h'
	edited v2 'echo "#include \"new.h\"" >src/include/answer.h'
	prints '1 optimized,2 optimized' tree v1.patch
	refused 2 'v2.patch does not compile' server tree v2.patch
	says 'new.h: No such file'
	edited needy 'echo "int lacking(void);
#define ANSWER lacking()" >src/include/answer.h'
	refused 2 'needy.patch does not link' server tree needy.patch
	says lacking
}

@test "a new header that hides an old one is seen" {
	# ccache remembers which headers a file read only once they are a second old.
	sed -i 's/^\tcp $< $@/&; sleep 1.1/' tree/src/backend/Makefile
	edited hiding 'echo "#define ANSWER 5
#define NAMES 0" >src/backend/postgres.h'
	prints '1 optimized,5 optimized' tree hiding.patch
}

@test "what a tree was last built with counts for nothing, with or without .gitignore files" {
	cp -R tree built
	(cd built && touch config.cache && ./configure --enable-extra CC=gcc CFLAGS=-O0 &&
		make -sC src/backend generated-headers postgres)
	echo '#define NAMES 40' >built/src/include/generated.h
	cp -R built bare
	find bare -name .gitignore -delete
	edited comment 'sed -i "1i/* A remark. */" src/backend/main.c'
	touch began
	prints '1 optimized,1 optimized,1 optimized,1 optimized' bare comment.patch built tree
	run -0 --separate-stderr sides server 'cat changed; cmp {../0,.}/build/src/backend/main.o' bare comment.patch
	[[ $output == src/backend/main.c && -z $(find tree built bare -newer began) ]]
}

@test "a side's makefiles and Makefile.custom decide its flags, and no other side's" {
	edited custom 'echo "CFLAGS += -O0" >src/Makefile.custom'
	edited define 'echo "CFLAGS += -DEXTRA" >>src/backend/Makefile'
	CFLAGS=-O0 COPT=-O0 prints '1 optimized,1,1 optimized extra,1 optimized' tree custom define.patch tree
	# shellcheck disable=SC2154 # bats sets it
	[[ $(grep -c 'with src/Makefile.custom' <<<"$stderr") == 1 ]]
}

@test "an edit to an included header, a link's target or a wrapper is built" {
	mkdir 'my headers'
	ln -sf "$PWD/answer.h" tree/src/include/answer.h
	for i in 1 2; do
		echo "#define ANSWER (FROM_FLAG + FROM_WRAPPER + 100 * $i)" >answer.h
		echo '#define FROM_FLAG 10' >'my headers/x.h'
		wrapper -DFROM_WRAPPER=1
		prints "${i}11 optimized" cc=./mycc 'cflags=-include "my headers/x.h"' tree
		find "$SPINMOD_CACHE" -exec touch -d '1 hour' {} +
	done
	for i in 1 2; do
		echo "#define FROM_FLAG ${i}0" >x.h
		prints "2${i}1 optimized" cc=./mycc 'cflags=-include x.h' tree
	done
	wrapper -DFROM_WRAPPER=2
	prints '222 optimized' cc=./mycc 'cflags=-include x.h' tree
}

@test "-march=native is built again on another CPU" {
	echo '#define ANSWER CPU' >tree/src/include/answer.h
	# As a driver does, it turns the option into what the CPU has.
	# shellcheck disable=SC2016 # the wrapper expands these
	printf '%s\n' '#!/bin/bash' 'exec gcc "${@/#-march=native/-DCPU=$MODEL}"' >mycc
	chmod +x mycc
	MODEL=7 prints '7 optimized' cc=./mycc cflags=-march=native tree
	MODEL=4 prints '4 optimized' cc=./mycc cflags=-march=native tree
}

@test "configure's answers are used again only for the same questions" {
	asked='grep -o "MAGIC.*" build/src/include/pg_config.h; cat build/config.log 2>/dev/null || true'
	echo '#define MAGIC 1' >x.h
	[[ $(sides headers "$asked" 'cflags=-include x.h' tree) == 'MAGIC "1"'*'not cached' ]]
	mv "$SPINMOD_CACHE" moved
	[[ $(SPINMOD_CACHE=moved sides headers "$asked" 'cflags=-include x.h' tree) == 'MAGIC "1"' ]]
	mv moved "$SPINMOD_CACHE"
	echo '#define MAGIC 2' >x.h
	[[ $(sides headers "$asked" 'cflags=-include x.h' tree) == 'MAGIC "2"'*'not cached' ]]
}

@test "the cache keeps 64 of configure's answers, and ccache serves a second build" {
	mkdir -p "$SPINMOD_CACHE/pg/configure"
	touch -d yesterday "$SPINMOD_CACHE"/pg/configure/{1..70}
	prints '1 optimized' tree
	prints '1 optimized' tree
	[[ $(find "$SPINMOD_CACHE/pg/configure" -type f | wc -l) == 64 ]]
	CCACHE_DIR=$SPINMOD_CACHE/pg/ccache ccache --print-stats | grep -E '^(direct|preprocessed)_cache_hit\s1'
}

@test "a patch's new option of configure can be switched on, and a misspelt one is refused" {
	cp -R tree new
	sed -i /--enable-extra/d tree/configure
	diff -ru tree new >option.patch || true
	prints '1 optimized,1 optimized extra' configure=--enable-extra tree option.patch
	[[ $stderr == *'tree is built without --enable-extra'*'; configure --enable-extra'* ]]
	refused 2 'configure=--enable-xtra: the configure of tree has no such' read configure=--enable-xtra tree option.patch
	refused 2 'give these as --cflags' read configure=CFLAGS=-O3 tree
}

@test "revisions and uncommitted edits are sides, and the repository is only read" {
	git init -q -b master tree
	commit_all tree first
	git -C tree branch 'a;b'
	echo '#define ANSWER 2' >tree/src/include/answer.h
	commit_all tree second
	echo '#define ANSWER 3' >tree/src/include/answer.h
	touch began
	GIT_DIR=/nonesuch prints '1 optimized,2 optimized,3 optimized' 'tree@a;b' tree@master tree
	commit=$(git -C tree rev-parse --short=12 HEAD)
	[[ $stderr == *"tree@master: PostgreSQL 99devel at $commit;"*"at $commit with edits (src "* ]]
	refused 2 'no revision "nonesuch"' read tree@nonesuch
	refused 2 'only a git repository has revisions' read tree/src@master
	[[ -z $(find tree -newer began) ]]
}

@test "a missing program or a bad compiler is named" {
	refused 2 'cc=nonesuch: there is no such program' read cc=nonesuch tree
	refused 2 'cflags=-fnonesuch: gcc cannot compile' read cflags=-fnonesuch tree
	touch mycc
	refused 2 'cc=./mycc: that file is not executable' read cc=./mycc tree
	without make
	PATH=$PWD/bin refused 1 'not installed: make' read tree
}

@test "without ccache it works, and says how to go faster" {
	without ccache
	PATH=$PWD/bin prints '1 optimized' tree
	[[ $stderr == *'with ccache installed'* ]]
}

# mounted OPTIONS FOLDER ARG...: sides ARG..., with a tmpfs on FOLDER that only it sees.
mounted() {
	mkdir -p "$2"
	# shellcheck disable=SC2016 # the inner shell expands these
	unshare -rm sh -c 'mount -t tmpfs -o "$1" none "$2" && shift 2 && exec "$@"' - "$1" "$2" \
		"$ROOT/build/tests/pg-sides" "${@:3}" 3>&-
}

@test "a full or noexec disk is named, and the next run works" {
	unshare -rm true || skip 'this user may not make a mount namespace'
	edited hungry 'sed -i "s|^\tcp $< .*|\thead -c 30M /dev/zero >\$@|" src/backend/Makefile'
	run -1 mounted size=24m "$TMPDIR" server : hungry
	says 'is full; TMPDIR chooses'
	run -1 mounted noexec "$TMPDIR" server : tree
	says 'is mounted noexec'
	run -0 mounted noexec "$SPINMOD_CACHE" server : tree
	prints '1 optimized' tree
}

@test "runs at the same time do not meet" {
	for i in 2 3 4; do
		edited "v$i" "echo '#define ANSWER $i' >src/include/answer.h"
		sides server build/src/backend/postgres "v$i" >"$i.out" &
	done
	wait
	[[ $(cat {2,3,4}.out | xargs) == '2 optimized 3 optimized 4 optimized' && -z $(ls -A tmp) ]]
}

@test "kill -9 in mid-build leaves no process or file" {
	edited slow "sed -i 's|^\tcp \$< .*|\techo \$\$\$\$ >$PWD/pid; exec sleep 600|' src/backend/Makefile"
	# As if its keeper had been killed too.
	mkdir tmp/spinctl-pg.killed
	touch -d '1 hour ago' tmp/spinctl-pg.killed
	"$ROOT/build/tests/pg-sides" server : slow 3>&- &
	until [[ -s pid ]]; do
		kill -0 $!
		sleep 0.1
	done
	kill -9 $!
	for ((tries = 0; tries < 300; tries++)); do
		left=$(ls -A tmp; ps -o stat= -p "$(<pid)" | grep -v ^Z || true)
		[[ $left ]] || break
		sleep 0.1
	done
	[[ -z $left ]]
}
