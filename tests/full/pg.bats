#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# spinctl pg from end to end on each release, with a patched header, and with other compilers.

load ../helpers
load ../pg/pg

setup() {
	export SPINMOD_ORDERS=8
	cd "$BATS_TEST_TMPDIR" || return
}

# assert_release_works RELEASE UNCHANGED [PATCH]: UNCHANGED is JSON, beside the atomics.
assert_release_works() {
	TREE=$("$ROOT/scripts/pg-source" "$1")
	patches all.patch lwlock-dawdle "${@:3}"
	pg "$TREE" all.patch --lock all --threads 1 --budget 10 --format json >result
	jq -e --argjson also "$2" '.check.status == "ok" and (.check.architectures | length == 3) and
		all(.check.ordering[]; .weaker | not) and .left_out == [] and
		.unchanged == $also + ["atomic-add", "atomic-cas", "atomic-exchange"] and
		(.comparisons | length == 14 and all(.ratio > 0)) and
		([.comparisons[] | select(.lock | startswith("lwlock")).ratio] | max < 0.5)' result ||
		{ jq -c 'del(.baselines, .functions) | .comparisons |= map({lock, ratio})' result && false; }
}

@test "release 18, with a patched header" { assert_release_works 18 '[]' unlock-exchange; }
@test "release 17" { assert_release_works 17 '["spin"]'; }
@test "release 15" { assert_release_works 15 '["spin"]'; }

# Without optimisation, which makes a server three times as quick to build.
@test "the sides may differ in their compiler and flags alone" {
	TREE=$("$ROOT/scripts/pg-source" 18)
	pg "$TREE" "$TREE" --cc gcc --cc clang --cflags '' --cflags -O0 --lock lwlock --threads 1 \
		--budget 2 --format json >result
	# At -O0 each file has its own copy of an inline function, and the words count them once.
	jq -e '.check.status == "ok" and (.functions | length > 10000) and
		(.note | capture("changes (?<count>[0-9]+) functions").count | tonumber) ==
			([.functions[].name] | unique | length) and
		.comparisons[0].ratio < 0.9' result
}

@test "a cross compiler says what differs, and is refused for a measurement" {
	TREE=$("$ROOT/scripts/pg-source" 18)
	patches slow.patch lwlock-dawdle
	run -2 pg "$TREE" slow.patch --cc aarch64-linux-gnu-gcc
	says 'compiled for aarch64-linux-gnu'
	pg "$TREE" slow.patch --cc aarch64-linux-gnu-gcc --cflags -O0 --build-only --format json >sides
	jq -e '.changed == ["lwlock", "lwlock-shared", "lwlock-mixed", "lwlock-var"] and
		.unchanged == [] and [.functions[].name] == ["LWLockRelease"]' sides
}
