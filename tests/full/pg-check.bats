#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The interleaving check: no false alarm on any release, and every bug that we could think of.

load ../helpers
load ../pg/pg
load ../pg/check

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	TREE=$("$ROOT/scripts/pg-source" 18)
	export TREE
}

# assert_release_passes RELEASE
assert_release_passes() {
	pg "$("$ROOT/scripts/pg-source" "$1")" --check-only --check-schedules 100000 \
		--format json >result
	jq -e '.check | .status == "ok" and .schedules == 100000 and .sides[0].assertions' result
}

# assert_all STATUS_PATTERN [cc=X] PATCH...
assert_all() {
	local pattern=$1 settings=()

	shift
	[[ $1 != cc=* ]] || { settings=("$1") && shift; }
	mutate "${settings[@]}" 1 100000 "$@" >found
	results found
	(($(results found | grep -cE "^[^ ]+ ($pattern) ") == $#))
}

@test "release 15 passes 100,000 schedules" { assert_release_passes 15; }
@test "release 17 passes 100,000 schedules" { assert_release_passes 17; }
@test "release 18 passes 100,000 schedules" { assert_release_passes 18; }

@test "every bug is found" {
	mapfile -t bugs < <(patches_like bug-)
	((${#bugs[@]} > 30))
	assert_all 'stuck|violation' "${bugs[@]}" never-unlock two-in lost-update
}

@test "release 15, whose variable is not atomic, gives up its bugs too" {
	TREE=$("$ROOT/scripts/pg-source" 15)
	assert_all 'stuck|violation' bug-no-second-attempt bug-update-looks-first bug-clear-after-release
}

@test "every right patch passes" {
	mapfile -t right < <(patches_like right-)
	assert_all ok "${right[@]}" lwlock-spin lwlock-fence lwlock-dawdle sleep-sooner \
		unlock-exchange atomic-add-by-cas
}

@test "assembly that is not atomic is found, with gcc and with clang" {
	[[ $(uname -m) == x86_64 ]] || skip 'these atomics are assembly only on x86-64'
	assert_all violation bug-x86-xadd-without-lock bug-x86-tas-by-two-moves
	assert_all violation cc=clang bug-x86-xadd-without-lock bug-x86-tas-by-two-moves
}

@test "a crash, an endless loop and a wait that cannot be followed each get their own answer" {
	mutate 1 1000 bug-crashes bug-loops unknown-wait asserts-move-a-field >found
	results found | tee results
	grep '^bug-crashes violation .*crashed' results
	grep '^bug-loops stuck .*for ever' results
	grep '^unknown-wait unchecked .*cannot follow' results
	grep '^asserts-move-a-field ok 1000' results
	grep '^asserts-move-a-field.*without-assertions' found
}
