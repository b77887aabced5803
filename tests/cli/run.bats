#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# spinctl run, show and list on the native backend.

load ../helpers

setup() { cd "$BATS_TEST_TMPDIR" || return; }

native() { "$SPINCTL" run --backend native --warmup-ms 0 --duration-ms 50 "$@"; }

# refused PATTERN ARG...: exit 2, the pattern on stderr, and nothing on stdout.
refused() {
	local pattern=$1 status=0
	shift
	native "$@" >out 2>err || status=$?
	cat err
	[ "$status" = 2 ]
	[ ! -s out ]
	grep -Eq -- "$pattern" err
}

@test "JSON has every key of the interface, and its numbers agree" {
	native --impl cas --threads 2 --format json >out
	jq -e '.status == "ok" and .config.impl == "cas" and .config.threads == 2
		and .machine.backend == "native" and .machine.emulated == false
		and (.machine.arch | length > 0) and .config.context == "preempt"
		and ([.threads[].ops] | add) == .summary.ops and .locks[0].acquires == .summary.ops
		and .locks[0].spins == .summary.spins and (.threads | map(.cpu) | unique | length) == 2
		and (.summary.ns_per_op * .summary.ops_per_s / 1e9 - 1 | fabs) < 0.001
		and .summary.handoff_fraction >= 0 and .summary.handoff_fraction <= 1
		and .summary.cpu_seconds > 0 and .summary.irqs == null
		and (.hist.acquire | ([.buckets[].count] | add) == .count
			and 0 < .p50_ns and .p50_ns <= .p99_ns and .p99_ns <= .max_ns)' out
}

@test "the table is ASCII within 72 columns, and says what was given" {
	native --impl tas --threads 2 >out
	grep -Eq '^# given +impl=tas threads=2 ' out
	for label in throughput handoffs fairness waiting transfer acquire noise exclusion; do
		grep -q "^# $label " out
	done
	run -1 env LC_ALL=C grep -E '.{73}|[^ -~]' out
	for label in spinmod transfer throughput handoff kept; do
		head -n 12 out | grep -q "^# $label "
	done
	awk '!/^#/ { if ($2 <= $1 || (rows++ && $1 != high)) bad = 1; high = $2 }
		END { exit bad || rows < 2 }' out
}

@test "a saved record shows as the run did, in every format" {
	for format in table markdown json csv record; do
		native --format $format -o saved.rec >first
		"$SPINCTL" show --format $format saved.rec | cmp - first
	done
	run -1 grep -E '.{73}' saved.rec
	[[ $(tail -n 1 saved.rec) == "end status=ok lines=$(wc -l <saved.rec) "* ]]
}

@test "every knob reaches the record, and every variant excludes" {
	for impl in pg tas cas; do
		for knobs in 'pretest=none width=1 backoff=none data=none' \
			'pretest=tas width=4 backoff=exp data=read' 'fast_path=call data=other' \
			'pretest=tas width=1 delay=none spins_per_delay=perlock data=other' \
			'pretest=spin width=4 delay_count=3 spins_per_delay=50 hold_ns=200 think_ns=100' \
			'locks=4 hot_pct=50 stall_ns=10000 stall_every=100'; do
			# shellcheck disable=SC2086
			native --impl $impl --threads 2 --duration-ms 20 --format json $knobs >out
			for knob in $knobs; do
				[ "$(jq -r ".config.${knob%=*}" out)" = "${knob#*=}" ]
			done
			jq -e '.summary.violations == 0' out
		done
	done
}

@test "busted ends as a violation with exit 1, whatever the data" {
	for data in none read same other; do
		run -1 --separate-stderr native --impl busted --threads 2 --duration-ms 20000 \
			--data $data --format json
		jq -e '.status == "violation" and .summary.violations > 0' <<<"$output"
	done
}

@test "a failed run prints no throughput" {
	run -1 native --impl busted --threads 2 --duration-ms 20000
	[[ $output != *'# throughput'* ]]
}

@test "empty is exempt from the check, and says so" {
	native --impl empty --threads 2 | grep -q '^# exclusion  not checked'
}

@test "a holder that never releases, and a thread that never arrives, end as stuck" {
	for fault in hold absent; do
		run -1 --separate-stderr native --fault $fault --threads 2 --format json
		jq -e '.status == "stuck"' <<<"$output"
	done
}

@test "a backoff goes on across slices, so a held lock is slept on about as often as in PostgreSQL" {
	run -1 --separate-stderr native --fault hold --threads 2 --duration-ms 2000 --format json
	# Sleeps that grow by half from 1 ms pass a second after 16, and by chance after 10 to 35.
	jq -e '.summary.sleeps | . >= 8 and . <= 40' <<<"$output"
}

@test "the counters that need no lock are exact, and refuse a critical section" {
	for impl in fetch-add cas-loop per-thread bit-lock; do
		for more in '' '--think-ns 50 --locks 3'; do
			# shellcheck disable=SC2086
			native --impl $impl --threads 2 $more --format json |
				jq -e '.status == "ok" and .summary.violations == 0 and .summary.ops > 0'
		done
	done
	refused 'hold_ns=10: fetch-add has no critical section' --impl fetch-add --hold-ns 10
	refused 'stall_ns=10: cas-loop has no critical section' --impl cas-loop --stall-ns 10
	refused 'data=other: per-thread has no critical section' --impl per-thread --data other
	refused 'workload=lwlock: fetch-add is no lock' --impl fetch-add --workload lwlock
}

@test "stride packs locks as far as they fit, and a packed lock is still checked" {
	for impl in tas fetch-add bit-lock; do
		native --impl $impl --threads 2 --pick own --stride 8 --format json |
			jq -e '.summary.violations == 0 and [.locks[].acquires] == [.threads[].ops]'
	done
	run -1 native --impl busted --threads 2 --locks 2 --stride 8 --duration-ms 20000
	refused 'stride=8: the locks would overlap; .* from 16 to 512, or 8 with data=none' \
		--impl ticket --stride 8
	refused 'stride=12: not aligned' --stride 12
	refused 'locks=1: too few for one each' --threads 2 --pick own --locks 1
}

@test "the seed picks the address of the lock's code, unless placement does" {
	placement() { native --duration-ms 1 --format json "$@" | jq -e '.impl.placement | tonumber'; }
	[ "$(placement --seed 1)" != "$(placement --seed 2)" ]
	[ "$(placement --seed 1 --placement 2)" = "$(placement --seed 2)" ]
}

@test "a time may have a unit" {
	native --hold-ns 1.5us --duration-ms 0.02s --slice-us '2 ms' --format json |
		jq -e '.config | .hold_ns == 1500 and .duration_ms == 20 and .slice_us == 2000'
	refused 'hold-ns=10xs: .*ns, us, ms, s' --hold-ns 10xs
}

@test "hold_ns and duration_ms are never shorter than the wall clock says" {
	began=$(date +%s%N)
	native --threads 1 --hold-ns 10000 --duration-ms 500 --format json >out
	jq -e --argjson wall $(($(date +%s%N) - began)) '.summary
		| .ns_per_op >= 9900 and (.ops + .observed_ops) * 10000 <= $wall
		and .measured_ns + .observed_ns <= $wall and .wall_ns >= 4.9e8' out
}

@test "sleeps are taken natively, and cost no CPU time" {
	native --threads 2 --hold-ns 1000000 --spins-per-delay 10 --duration-ms 300 --format json |
		jq -e '.summary | .sleeps > 0 and .sleep_ns >= .sleeps * 1e6
			and .cpu_ns < 1.6 * .measured_ns and .longest_wait_ns >= 1e6'
}

@test "case, blanks and dashes change nothing" {
	native --IMPL ' CAS' --Think_NS=$'10\r' --CPUS '0, 1' --format JSON |
		jq -e '.config | .impl == "cas" and .think_ns == 10 and .cpus == "0,1"'
}

@test "bad input names the key, the value and what is allowed" {
	refused 'impl=nonesuch: unknown lock; allowed: .*cas.*pg' --impl nonesuch
	refused '--thread: unknown flag.*--threads' --thread 4
	refused 'threads=0: out of range; allowed: 1 to' --threads 0
	refused 'threads=99999999999999999999: out of range' --threads 99999999999999999999
	refused 'threads=-1: not a whole number' --threads -1
	refused 'cpus=0,0: CPU 0 is repeated' --cpus 0,0
	refused 'cpus=0,8000: CPU 8000 is offline.*allowed: 0' --cpus 0,8000
	refused 'width=2: .*allowed: 1 or 4' --width 2
	refused 'duration-ms=3600001: out of range; allowed: 0.01 to 3600000' --duration-ms 3600001
	refused 'context=noirq: needs the kernel backend' --context noirq
	refused 'slice_us=100: must be at least twice hold_ns' --slice-us 100 --hold-ns 1000000
	refused 'format=xml: .*allowed: table' --format xml
	refused '--seed: needs a value' --seed
}

@test "bad input leaves the output file as it was" {
	echo precious >saved.rec
	refused 'cpus=8000' --cpus 8000 -o saved.rec
	[ "$(cat saved.rec)" = precious ]
	refused 'no/such/folder' --duration-ms 3600000 -o no/such/folder/saved.rec
}

@test "a parameter with no effect is reported" {
	native --op xchg --format json | jq -e '(.warnings.ignored | test("op")) and .config.op == "cas"'
}

@test "only the CPUs of the affinity mask are used" {
	taskset -c 1 "$SPINCTL" run --backend native --duration-ms 10 --format json |
		jq -e '.threads | map(.cpu) == [1]'
	run -2 taskset -c 1 "$SPINCTL" run --backend native --cpus 0
}

# start_long_run: leaves its process id in $pid, once its threads are there.
start_long_run() {
	"$SPINCTL" run --backend native --threads 2 --duration-ms 60000 --format json >out 3>&- &
	pid=$!
	until [ "$(find "/proc/$pid/task" -mindepth 1 -maxdepth 1 | wc -l)" -ge 3 ]; do sleep 0.1; done
	sleep 0.3
}

@test "Ctrl-C ends a run as aborted" {
	start_long_run
	kill -INT "$pid"
	wait "$pid" || status=$?
	[ "$status" = 1 ]
	jq -e '.status == "aborted"' out
}

@test "a change of affinity is reported as a disturbance" {
	start_long_run
	# One thread only: the run may end before another could be moved.
	taskset -p -c 0,1 "$(find "/proc/$pid/task" -mindepth 1 -maxdepth 1 -printf '%f\n' | sort -n | tail -n 1)"
	wait "$pid" || status=$?
	[ "$status" = 1 ]
	jq -e '.status == "aborted" and (.run.reason | test("disturbed"))' out
}

@test "auto says once that it measures natively, and kernel does not fall back" {
	"$SPINCTL" run --duration-ms 10 >out 2>err
	[ "$(cat err)" = 'spinctl: measuring natively: the spinmod module is not loaded' ]
	run -1 "$SPINCTL" run --backend kernel
	[[ $output == *'module is not loaded'* ]]
	run -1 "$SPINCTL" hist
}

@test "replay repeats a record's config, and flags win over it" {
	native --impl cas --threads 1 --width 4 --think-ns 30 --label 'a b' --format json -o saved.rec >first
	"$SPINCTL" run --backend native --replay saved.rec --format json >second
	[ "$(jq .config first)" = "$(jq .config second)" ]
	"$SPINCTL" run --backend native --replay saved.rec --threads 2 --format json |
		jq -e '.config | .width == 4 and .threads == 2 and .cpus == "0,1"'
}

@test "the progress bar is drawn on a terminal only" {
	script -qec "$(printf '%q ' "$SPINCTL" run --backend native --duration-ms 1000)" /dev/null |
		grep -q 'run \[=.*s left'
	native --duration-ms 600 2>err >out
	[ ! -s err ]
}

@test "list has the locks, delays and workloads, in every format" {
	"$SPINCTL" list --format json | jq -e '(.locks | map(select(.available).name)
		| contains(["pg", "tas", "cas", "empty", "busted"]))
		and .delays[0].name == "none" and (.workloads | map(.name) | contains(["pound", "ring", "lwlock", "pingpong"]))'
	"$SPINCTL" list | grep -Eq '^  cas +test-and-set'
	"$SPINCTL" list --format csv | grep -q '^workload,ring,yes,'
}

@test "every command has help with examples" {
	for command in $("$SPINCTL" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z0-9]*\) .*/\1/p'); do
		"$SPINCTL" "$command" --help | grep -A 1 '^Examples:' | grep -q "spinctl $command"
	done
	[ -n "$command" ]
	run -2 "$SPINCTL" nonesuch
}

@test "a full disk is a failure" {
	run -1 native -o /dev/full
	status=0
	"$SPINCTL" list >/dev/full || status=$?
	[ "$status" = 1 ]
}
