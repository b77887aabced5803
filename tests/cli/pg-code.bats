#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Which functions of two builds differ: all that changed, and nothing that only moved.

load ../helpers

CODE=$ROOT/build/tests/pg-code
FLAGS='-O2 -fPIC -ffunction-sections -fdata-sections'

setup_file() { make -s -C "$ROOT" build/tests/pg-code; }

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	cat >base.c <<-'EOF'
		extern void report(const char *, const char *) __attribute__((cold, noreturn));
		extern int work(int);
		int limit = 100, unused[4];
		static const short table[] = { 1, 2, 3, 5, 8 };
		static __attribute__((noinline)) int helper(int x) { return work(x) + 11; }
		/* functions */
		int uses_string(int x) { if (x) report("first", __func__); return work(x) + 1; }
		int uses_other_string(int x) { if (x) report("second", __func__); return work(x) + 2; }
		double uses_float(double x) { return x * 1.2345; }
		double uses_other_float(double x) { return x * 7.7777; }
		int uses_table(int x) { return table[x]; }
		int uses_limit(int x) { return x > limit; }
		int uses_local(void) { static int count = 7; return count++; }
		int uses_helper(int x) { return helper(x) + helper(x + 1); }
		int uses_names(int x) { static const char *const names[] = { "north", "south" }; return work(*names[x]); }
		int chooses(int x) { switch (x) { case 0: return work(3) + 1; case 1: return work(9) * 3; case 2: return work(4) - 8; case 3: return work(x) ^ 5; case 4: return work(77) / 2; case 5: return -work(6); } return 0; }
	EOF
}

# build FOLDER SED_SCRIPT
build() {
	mkdir -p "$1"/{o,build/src}
	ln -sfn "$ROOT" "$1/spinmod"
	printf 'CC = %s\nCFLAGS = %s\n' "$CC" "$FLAGS" >"$1/build/src/Makefile.global"
	sed -E "$2" base.c >"$1/file.c"
	# shellcheck disable=SC2086 # several words
	(cd "$1" && $CC $FLAGS -c file.c -o o/file.o)
}

# differs SED_SCRIPT WHAT: as in "edited function f, added data d".
differs() {
	local found

	build after "$1"
	"$CODE" objects "$PWD"/{before,after} >found
	found=$(cut -d ' ' -f 1-3 found | paste -sd , | sed 's/,/, /g')
	[[ $found == "$2" ]] || { echo "$CC, $1: '$found', not '$2'" && false; }
}

assert_differences() {
	local CC=$1

	build before ''
	differs '1i/* Every line moves down. */' ''
	differs '/^int uses_string/{h;d}; /^double uses_float/{H;d}; /^int uses_local/{H;d}; /^int chooses/G' ''
	differs '/functions/a double new(double x) { static int n = 3; if (n++) report("new", __func__); return x * 9.87; }' \
		'added function new'
	differs '/^int uses_other_string/d' 'removed function uses_other_string'
	differs 's/"first"/"fyrst"/' 'edited function uses_string'
	differs 's/1\.2345/1.2346/' 'edited function uses_float'
	differs 's/5, 8/5, 9/' 'edited function uses_table, edited data table'
	differs 's/limit = 100/limit = 101/' 'edited function uses_limit, edited data limit'
	differs 's/unused\[4\]/unused[5]/' 'edited data unused'
	differs 's/count = 7/count = 8/' 'edited function uses_local'
	differs 's/"south"/"sooth"/' 'edited function uses_names'
	differs 's/\+ 11/+ 12/' 'edited function helper'
	differs 's/case 1:/case 9:/; s/case 2:/case 1:/; s/case 9:/case 2:/' 'edited function chooses'
	differs 's/return work\(x\) \+ 2/return uses_limit(x) + 2/' 'edited function uses_other_string'
}

@test "with gcc" { assert_differences gcc; }
# bats test_tags=slow
@test "with clang" { assert_differences clang; }
@test "for arm64" { assert_differences aarch64-linux-gnu-gcc; }

# bats test_tags=slow
@test "with -flto, whose objects have no machine code" {
	for CC in 'gcc -flto' 'clang -flto'; do
		build before ''
		differs '1i/* Every line moves down. */' ''
		differs 's/"first"/"fyrst"/' 'edited function uses_string'
	done
}

# bats test_tags=slow
@test "for POWER, in both byte orders, and for RISC-V" {
	assert_differences powerpc64le-linux-gnu-gcc
	assert_differences 'powerpc64le-linux-gnu-gcc -mbig-endian'
	assert_differences riscv64-linux-gnu-gcc
}

@test "a function that moves to another file is no change, and no objects at all is an error" {
	CC=gcc
	build before ''
	build after '/^double/d'
	grep '^double' base.c | gcc -O2 -fPIC -ffunction-sections -xc -c - -o after/o/other.o
	run -0 "$CODE" objects "$PWD"/{before,after}
	[[ -z $output ]]
	rm after/o/*
	run -1 "$CODE" objects "$PWD"/{before,after}
}
