#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# A PostgreSQL server as the engine's host. One side is built, and tests/pg/host.c runs in it.

load ../helpers
load ../pg/pg

BRIEF='duration_ms=30 warmup_ms=1'

setup_file() {
	local tree

	tree=$("$ROOT/scripts/pg-source" 18)
	# The server's user must be able to get there, and the socket's path is too long for an address.
	TOP=$(mktemp -d "/tmp/spinmod-test-$(printf '%070d' 0).XXXXXX")
	chmod 711 "$TOP"
	export TOP TMPDIR=$TOP SPINMOD_ORDERS=2 DRIVER=$ROOT/tests/pg/faulty-driver.c
	"$ROOT/tests/pg/make-patch" "$tree" faults-from-start-up >"$TOP/faults.patch"
	cp -al "$tree" "$TOP/tree" 2>/dev/null || cp -a "$tree/." "$TOP/tree"
	patch -s -p1 -d "$TOP/tree" <"$TOP/faults.patch"
	SIDE=$(SPINMOD_KEEP=1 "$ROOT/build/tests/pg-sides" installed pwd "$TOP/tree" 3>&-)
	export SIDE
}

teardown_file() {
	rm -rf "$TOP"
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# Whatever a test did, nothing of its servers is left.
teardown() {
	[[ -z $(processes) ]]
}

processes() {
	find /proc -maxdepth 2 -name exe -lname "$SIDE/*" -printf '%h\n' 2>/dev/null | cut -d / -f 3
}

host() {
	rm -rf "$SIDE/server/data"
	"$ROOT/build/tests/pg-host" "$SIDE" "$@" 3>&-
}

# records STEP...: leaves their array in the file "records".
records() {
	host "$@" >all.rec
	{ "$SPINCTL" show --each --format json all.rec || (($? == 1)); } | jq -s . >records
}

holds() {
	jq -e "$@" records >/dev/null || { jq -c '.[] | [.config.impl, .status, .run, .impl, .summary]' records && false; }
}

# fails SETTING STEP STATUS WORD...: and the reason has each word.
fails() {
	SETTINGS=$1 records "$2 $BRIEF"
	# shellcheck disable=SC2016 # the variables are jq's
	holds --arg status "$3" '.[0] | .run.reason as $reason |
		.status == $status and all($ARGS.positional[]; . as $word | $reason | contains($word))' --args "${@:4}"
}

@test "every operation runs, in two backends and in the order asked for" {
	local name steps=()

	for name in spin lwlock{,-shared,-mixed,-var} atomic-{add,cas,exchange} buffer-{pin,lock,evict} \
		snapshot wal-insert relation-lock driver; do
		steps+=("$name threads=2 placement=3 $BRIEF")
	done
	records "${steps[@]}"
	holds 'length == 15 and all(.status == "ok" and .summary.ops > 0 and .config.threads == 2)'
	holds 'all(.impl | (.placement | tonumber) == 1 and (.placements | tonumber) == 2)'
	run -1 cmp -s "$SIDE"/install/bin/postgres-{0,1}
}

@test "locks take the engine's parameters" {
	records "lwlock threads=2 "{data=other,locks=4,stall_ns=2000,workload=ring,fast_path=call}" $BRIEF" \
		"lwlock-mixed threads=2 "{shared_pct=50,hold_ns=50,think_ns=100}" $BRIEF" \
		"spin threads=2 "{"locks=2 stride=64","hold_ns=50 think_ns=100"}" $BRIEF"
	holds 'length == 10 and all(.status == "ok" and .summary.ops > 0 and (.summary.violations // 0) == 0)'
	run -2 host 'lwlock locks=2 stride=8'
	says 'would overlap'
}

@test "backends live through rounds, and count what the driver counts" {
	SETTINGS=test.driver=log records "driver threads=3 duration_ms=20 warmup_ms=0"{,,} \
		"client $SIDE/install/bin/pgbench -n -t 1 -f - <<<\"
			SELECT count(*) AS rows, count(DISTINCT pid) AS pids, sum(operations) AS ops FROM rounds \\gset
			\\shell echo :rows :pids :ops >$PWD/seen\""
	read -r rows pids ops <seen
	[[ $rows == 9 && $pids == 3 ]]
	# shellcheck disable=SC2016 # the variable is jq's
	holds --argjson ops "$ops" 'map(.summary | .ops + .observed_ops) | add | . <= $ops and . > $ops / 2'
}

@test "a run is seen to enter the functions that it does, and no others" {
	WATCH='LWLockAcquire LWLockWakeup:lwlock.c PinBuffer:bufmgr.c PinBuffer:other.c StrategyGetBuffer CommitTransaction mdopen' \
		records 'atomic-add' 'lwlock threads=1' 'lwlock threads=4 hold_ns=20000' buffer-pin 'buffer-evict threads=1'
	holds 'map(.impl.ran // "") | .[0] == "" and .[1] == "LWLockAcquire: " and
		.[2] == "LWLockAcquire: LWLockWakeup:lwlock.c " and
		(.[3] | contains("PinBuffer:bufmgr.c") and (test("other|Strategy|Commit|mdopen") | not)) and
		(.[4] | contains("StrategyGetBuffer"))'
}

@test "a patch's start-up code runs, and exclusion is checked" {
	SETTINGS=test.fault=two-in records lwlock{,-mixed}' threads=4 hold_ns=20000 duration_ms=2000' "spin $BRIEF"
	holds 'map(.status) == ["violation", "violation", "ok"]'
}

@test "a crash, an error and an exit say where they happened" {
	fails test.driver=crash driver aborted 'Segmentation fault' 'misbehave()'
	fails test.driver=error driver aborted 'lost count at 42' 'misbehave()'
	fails test.driver=setup-error driver aborted 'division by zero' 'int4div()'
	fails test.driver=exit driver aborted exited 'misbehave()'
	fails test.driver=killed driver aborted 'signal 9'
}

@test "a hang says where each backend was, and the next run has a new server" {
	SETTINGS=test.driver=keep-lwlock records "driver threads=2 $BRIEF" "spin $BRIEF"
	holds 'map(.status) == ["stuck", "ok"] and (.[0].run.reason | test("2 backends .*LWLockAcquire"))'
	fails test.driver=one-spins 'driver threads=3' stuck 'Backend 1 was in spin_for_ever()' \
		'2 backends were between operations'
}

# bats test_tags=slow
@test "so does a server that hangs as it starts" {
	fails test.fault=hang spin stuck 'as it started' 'InitLWLockAccess()'
}

@test "a driver that does not compile is left out with the compiler's reason" {
	echo 'void spinmod_operation(void) { NoSuchFunction(); }' >"it's \$(wrong).c"
	DRIVER="it's \$(wrong).c" run -2 host "spin $BRIEF" driver
	says 'spinmod-record'
	says "wrong).c:1:32: error: implicit declaration of function 'NoSuchFunction'"
	DRIVER=missing.c run -2 host spin
	says 'missing.c: No such file'
}

@test "settings reach the server, which stays private" {
	SETTINGS="work_mem = 7MB cluster_name='two words'" host \
		"client $SIDE/install/bin/pgbench -n -t 1 -f - <<<\"SELECT 1 / (
			current_setting('work_mem') = '7MB' AND current_setting('listen_addresses') = '' AND
			current_setting('cluster_name') = 'two words' AND
			current_setting('dynamic_shared_memory_type') = 'mmap')::int\"
		stat -L -c '%a %u' \$PGHOST >folder"
	[[ $(<folder) == "700 $((EUID ? EUID : 65534))" ]]
	SETTINGS=huge_page=off run -2 host spin
	says '"huge_page"'
	SETTINGS='Listen-Addresses=localhost' run -2 host spin
	says private
	SETTINGS='fsync' run -2 host spin
	says NAME=VALUE
}

@test "no process or shared memory outlives a killed spinctl, though backends spin" {
	local signal pid pids

	for signal in KILL TERM; do
		rm -rf "$SIDE/server/data"
		SETTINGS=test.driver=spin "$ROOT/build/tests/pg-host" "$SIDE" 'driver threads=2' >out 3>&- &
		pid=$!
		until [[ -L $SIDE/server/data/spinning ]]; do
			kill -0 $pid
			sleep 0.05
		done
		pids=$(processes)
		# The postmaster's segment is there now, so its absence later means something.
		awk 'NR > 1 { print $5 }' /proc/sysvipc/shm | grep -Fx "$pids"
		kill "-$signal" $pid
		wait $pid || true
		for _ in {1..100}; do
			[[ $(processes; awk 'NR > 1 { print $5 }' /proc/sysvipc/shm | grep -Fx "$pids") ]] || continue 2
			sleep 0.1
		done
		false
	done
}
