#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# spinctl pg from end to end, on Debian's source of one release. Each run builds servers, so
# each test asks much of one. The other pg-*.bats test its steps, and tests/full/ other releases.

load ../helpers
load ../pg/pg

setup_file() {
	TREE=$("$ROOT/scripts/pg-source" 18)
	export TREE SPINMOD_ORDERING=arm64 SPINMOD_ORDERS=8
	cd "$BATS_FILE_TMPDIR" || return
	patches slow.patch lwlock-dawdle
	# Far from the checkout, as an installed one is.
	install "$SPINCTL" spinctl
}

setup() {
	SPINCTL=$BATS_FILE_TMPDIR/spinctl
	SLOW=$BATS_FILE_TMPDIR/slow.patch
	cd "$BATS_TEST_TMPDIR" || return
}

# summary_holds RECORDS FILTER
summary_holds() {
	"$SPINCTL" show --summary --format json "$1" >summary || true
	jq -e "$2" summary || { cat summary && false; }
}

@test "a patch is checked, and then timed in the operations that run its code" {
	run -0 pg "$TREE" "$SLOW" --threads 1 --budget 15 -o saved.rec --plot plot.svg
	[[ ${lines[0]} == *slow.patch*postgresql-18* && $("$SPINCTL" show saved.rec) == "$output" ]]
	says "sha256 $(sha256sum "$SLOW" | cut -c 1-12)"
	(($(wc -l <<<"$output") <= 40))
	says 'PostgreSQL 18.'
	says schedules
	summary_holds saved.rec '.status == "ok" and .check.status == "ok" and .check.schedules > 0 and
		any(.functions[]; .name == "LWLockRelease" and .ran) and
		([.comparisons[].lock] | . - ["spin", "atomic-add"] == . and index("wal-insert")) and
		(.comparisons[] | select(.lock == "lwlock") | .ratio < 0.5 and .placements > 1) and
		all(.comparisons[]; .same_code == false)'
	grep -q slow.patch plot.svg
	"$SPINCTL" report saved.rec -o report.html
	grep -q "sha256 $(sha256sum "$SLOW" | cut -c 1-12)" report.html

	# A record may come by mail, so it chooses nothing that would be run.
	run -2 pg --replay saved.rec
	says slow.patch
	[[ $output != *configur* ]]
}

# bats test_tags=slow
@test "changed code that no operation runs is named, and is never called the same" {
	patches comment.patch comment
	patches far.patch far-from-locks
	run -0 pg "$TREE" comment.patch far.patch --format json
	jq -e '.comparisons == [] and .changed == [] and (.unchanged | length == 14) and
		[.functions[] | [.side, .name, .ran]] == [["far.patch", "pg_backend_pid", false]] and
		(.compiled_files | index("src/backend/storage/lmgr/lwlock.c")) and
		(.note | test("comment.patch[^\n]*same machine code") and
			(test("far.patch[^\n]*same") | not) and test("pg_backend_pid.*--driver"))' <<<"$output"
}

@test "a wrong side comes first and gets no verdict; the others get theirs, each with its own hold" {
	patches wrong.patch bug-update-wakes-nobody
	run -1 pg "$TREE" wrong.patch "$TREE" --lock spin --threads 1 --budget 2 -o saved.rec \
		--hold-ns 4000 --hold-ns 4000 --hold-ns 1000
	[[ ${lines[0]} == wrong.patch* ]]
	says lwlock.c:
	summary_holds saved.rec '.status != "ok" and .status == .check.status and
		[.check.failures[].side] == ["wrong.patch"] and
		(.comparisons | length == 1 and .[0].config.hold_ns == 1000 and .[0].ratio > 2)'
}

# bats test_tags=slow
@test "a hang is the first line, and says where the backends were" {
	patches bad.patch misbehave
	MISBEHAVE=hang run -1 pg "$TREE" bad.patch --no-check --lock lwlock -o saved.rec
	[[ ${lines[0]} == 'bad.patch hangs'* ]]
	says LWLockRelease
	summary_holds saved.rec '.status == "stuck" and .comparisons == []'
}

# bats test_tags=slow
@test "a default run fits in 40 lines, and is replayed with the sides that are typed" {
	run -0 pg "$TREE" "$SLOW" -o saved.rec
	(($(wc -l <<<"$output") <= 40))
	[[ $("$SPINCTL" show saved.rec) == "$output" ]]
	pg --replay saved.rec "$TREE" "$TREE" --build-only
	grep -q 'is not as it was saved: .*slow.patch' notes
}

# bats test_tags=slow
@test "pgbench feels a patch, and reaches no server but ours" {
	echo 'SELECT count(pg_advisory_xact_lock(n)) FROM numbers;' >'my @2.sql'
	echo 'CREATE TABLE numbers AS SELECT generate_series(1, 50) AS n;' >setup.sql
	PGPORT=1 PGDATABASE=nonesuch PGOPTIONS=--nonesuch pg "$TREE" "$SLOW" --no-check --threads 1 \
		--pgbench 'my @2.sql' --pgbench-setup setup.sql --warmup-ms 0 --budget 40 --format json >result
	jq -e '.comparisons | length == 1 and
		(.[0] | .lock == "pgbench" and .ratio < 0.9 and .placements > 1)' result

	echo 'SELECT * FROM nonesuch;' >bad.sql
	run -2 pg "$TREE" "$TREE" --pgbench bad.sql
	says 'relation "nonesuch" does not exist'
}

# bats test_tags=slow
@test "weaker ordering stands beside the verdict, and fails the run only if that is asked for" {
	patches weak.patch wakeup-unfenced
	run -0 pg "$TREE" weak.patch --lock lwlock --budget 2
	says 'arm64: LWLockWakeup'
	run -1 pg "$TREE" weak.patch --check-only --fail-if weaker --format json
	head -n 1 <<<"$output" | jq -e '.check.status == "ok" and any(.check.ordering[]; .weaker)'
}

# bats test_tags=slow
@test "changed code that the parameters keep from being timed is not passed over" {
	patches pin.patch pin-fence
	run -2 pg "$TREE" pin.patch --no-check --hold-ns 100
	says 'hold_ns: does not apply to --lock buffer-pin'
}

# bats test_tags=slow
@test "a driver that fails on both sides is not blamed on the patch" {
	echo 'void spinmod_operation(void) { elog(ERROR, "mine"); }' >d.c
	run -1 pg "$TREE" "$SLOW" --no-check --driver d.c --format json
	head -n 1 <<<"$output" | jq -e '[.sides[].status] == ["aborted", "aborted"]'
}

# refused TEXT ARG...
refused() {
	run -2 pg "${@:2}"
	says "$1"
}

@test "bad input is refused with its name and what is allowed" {
	refused 'pg needs 2 to 32 sides' "$TREE"
	refused 'lock=futex: unknown operation; allowed: spin, lwlock,' "$TREE" "$SLOW" --lock futex
	refused 'needs --driver' "$TREE" "$SLOW" --lock driver
	refused PG_HEADERS "$TREE" "$SLOW" --backend kernel
	refused 'given 3 times for 2 sides' "$TREE" "$SLOW" --cflags -O1 --cflags -O2 --cflags -O3
	refused 'given 3 times for 2 sides' "$TREE" "$SLOW" --hold-ns 1 --hold-ns 2 --hold-ns 3
	refused 'hold_ns: does not apply to --lock atomic-add' "$TREE" "$SLOW" --lock atomic-add --hold-ns 9
	refused 'hold_ns: does not apply' "$TREE" "$SLOW" --lock snapshot --hold-ns 0 --hold-ns 9
	refused 'only to --lock lwlock-mixed' "$TREE" "$SLOW" --lock spin --shared-pct 5
	refused 'shared_pct: ' "$TREE" "$SLOW" --lock lwlock-shared,lwlock-mixed --shared-pct 5 --shared-pct 9
	refused 'allowed: select-only' "$TREE" "$SLOW" --pgbench nonesuch
	refused 'whole seconds' "$TREE" "$SLOW" --pgbench select-only --round-ms 20
	refused 'only with --pgbench' "$TREE" "$SLOW" --scale 3
	refused 'not both' "$TREE" "$SLOW" --check-only --no-check
	refused 'needs the check' "$TREE" "$SLOW" --fail-if weaker --no-check
}
