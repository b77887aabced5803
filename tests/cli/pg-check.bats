#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The interleaving check, on one release. tests/full/pg-check.bats has more bugs and releases.

load ../helpers
load ../pg/pg
load ../pg/check

setup_file() {
	TREE=$("$ROOT/scripts/pg-source" 18)
	export TREE FOUND=$BATS_FILE_TMPDIR/found
	CHANGED='LWLockWakeup LWLockAnyHeldByMe ReadBuffer' mutate 1 30000 bug-wakeup-clears-waiters \
		bug-update-looks-first bug-conditional-reads-then-adds bug-spin-tests-then-sets \
		lwlock-spin >"$FOUND"
}

setup() { cd "$BATS_TEST_TMPDIR" || return; }

# found PATCH PATTERN
found() {
	results "$FOUND" | grep -E "^$1 $2" || { grep "^$1" "$FOUND" && false; }
}

@test "a lost wake-up is found, though it takes three backends" {
	found bug-wakeup-clears-waiters 'stuck .*wake-up is lost'
}

@test "an update that wakes nobody is found, though the release would have" {
	found bug-update-looks-first 'stuck .*update did not wake'
}

@test "two holders are found" {
	found bug-conditional-reads-then-adds 'violation .*two backends hold the LWLock'
	found bug-spin-tests-then-sets 'violation .*two backends hold the spinlock'
}

@test "a right patch passes" {
	found lwlock-spin 'ok 30000'
}

@test "of the changed functions, only lock code that never ran is named" {
	[[ $(awk '$1 == "lwlock-spin" && $3 == "unreached" { print $4 }' "$FOUND") == LWLockAnyHeldByMe ]]
}

# bats test_tags=slow
@test "a failure is a short schedule of real lines, its seed repeats it, and nothing is left" {
	local seed segments line

	cp -al "$TREE" tree 2>/dev/null || cp -a "$TREE/." tree
	"$ROOT/tests/pg/make-patch" "$TREE" bug-no-second-attempt | patch -s -p1 -d tree
	segments=$(wc -l </proc/sysvipc/shm)

	run -1 --separate-stderr pg tree --check-only
	[[ ${lines[0]} == *'is wrong'* ]]
	((${#lines[@]} <= 25))
	seed=$(tr '\n' ' ' <<<"$output" | grep -oP -- '--check-seed +\K\d+')
	grep -oP '^ +\K\d \w+ lwlock.c:\d+' <<<"$output" >shown

	run -1 --separate-stderr pg tree --check-only --check-seed "$seed" --check-schedules 1 --format json
	jq -e --argjson seed "$seed" '.status == "stuck" and .check.status == "stuck" and
		.check.schedules == 1 and (.check.failures | length == 1 and .[0].seed == $seed and
		(.[0].steps | map(.backend) | unique == [1, 2]))' <<<"$output"
	jq -r '.check.failures[0].steps[] | "\(.backend) \(.function) \(.file):\(.line)"' \
		<<<"$output" | diff shown -
	line=$(jq '.check.failures[0].steps[] | select(.action == "sleeps").line' <<<"$output")
	sed -n "${line}p" tree/src/backend/storage/lmgr/lwlock.c | grep PGSemaphoreLock
	(($(wc -l </proc/sysvipc/shm) <= segments))
}
