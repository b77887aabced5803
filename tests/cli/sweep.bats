#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# spinctl sweep, natively.

load ../helpers

PLAN=(--vary 'impl=tas,cas' --vary 'hold_ns=100000,0' --threads 1 --duration-ms 2)

sweep() {
	"$SPINCTL" sweep --backend native "$@"
}

setup_file() {
	export SAVED=$BATS_FILE_TMPDIR/saved
	sweep "${PLAN[@]}" -o "$SAVED.rec" >"$SAVED.txt"
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# The runs in a file that ended well, as sorted lines of "point repeat".
runs_in() {
	"$SPINCTL" show --format json "$1" |
		jq -r 'select(.status == "ok") | "\(.plan.point) \(.plan.repeat)"' | sort
}

default_threads() {
	HWLOC_SYNTHETIC=$1 sweep --dry-run --format json "${@:2}" | jq -c .axes.threads
}

@test "each combination is repeated, with an interval and a tipping point" {
	run -0 "$SPINCTL" show --summary --format json "$SAVED.rec"
	jq -e '[.points[].at | [.impl, .hold_ns]] ==
		[["tas", 0], ["tas", 100000], ["cas", 0], ["cas", 100000]]' <<<"$output"
	jq -e 'all(.points[]; .runs == 9 and .low <= .ops_per_s and .ops_per_s <= .high)' <<<"$output"
	jq -e '[.tipping[] | [.at.impl, .peak, .half]] == [["tas", 0, 100000], ["cas", 0, 100000]]' <<<"$output"
}

@test "each pass has every combination, in an order of its own" {
	"$SPINCTL" show --format json "$SAVED.rec" | jq -se 'map(select(.status == "ok")) |
		group_by(.plan.repeat) | map(map(.plan.point)) |
		all(sort == [0, 1, 2, 3]) and (unique | length > 2)'
}

@test "each repeat runs at another code address, even where the seed is an axis" {
	addresses() {
		"$SPINCTL" show --format json "$1" | jq -sc 'map(select(.status == "ok")) |
			group_by(.plan.point) | map(map(.impl.placement) | unique | length) | unique'
	}
	[[ $(addresses "$SAVED.rec") == '[9]' ]]
	sweep --vary seed=1,2 --threads 1 --duration-ms 1 -o seeds.rec >table
	[[ $(addresses seeds.rec) == '[9]' ]]
}

@test "times with a unit have their place on the axis" {
	sweep --vary think_ns=0,2us,500 --threads 1 --duration-ms 1 --repeats 1 --format json |
		jq -e '[.points[].at.think_ns] == [0, 500, 2000] and (.tipping | length) == 1'
}

@test "a sweep that was cut short counts the runs that it made" {
	grep -q 'the median of 9 runs' "$SAVED.txt"
	awk '/^spinmod-record/ && ++n > 10 { exit } { print }' "$SAVED.rec" >cut.rec
	run -0 "$SPINCTL" show cut.rec
	[[ $output == *'the median of 2 to 3 runs in shuffled order.'*'Only 10 of 36 runs'* ]]
}

@test "--replay makes the same sweep anew" {
	"$SPINCTL" sweep --replay "$SAVED.rec" --repeats 1 --format json >again.json
	jq -e '.runs == 4 and .axes.hold_ns == [100000, 0]' again.json
	[[ $(jq -r .line again.json) == "spinctl sweep --backend native ${PLAN[*]} --repeats 1" ]]
}

@test "the table fits a mail, and show makes it and the plot again" {
	run -1 env LC_ALL=C grep -E '[^ -~]|.{73}' "$SAVED.txt"
	[[ $(head -n 2 "$SAVED.txt") == 'With impl=tas, '*hold_ns=0*hold_ns=100000* ]]
	"$SPINCTL" show "$SAVED.rec" --plot sweep.svg | diff - "$SAVED.txt"
	grep -q 'impl=cas' sweep.svg
	run -0 "$SPINCTL" show --summary --format csv "$SAVED.rec"
	[[ ${#lines[@]} == 5 && ${lines[0]} == impl,hold_ns,threads,ops_per_s,low,high,* ]]
}

@test "thread counts default to the powers of two and the topology's boundaries" {
	[[ $(default_threads 'core:1 pu:1') == '[1]' ]]
	[[ $(default_threads 'package:2 l3:2 core:3 pu:2') == '[1,2,3,4,6,8,12,16,24]' ]]
	[[ $(default_threads 'package:2 core:5 pu:1') == '[1,2,4,5,8,10]' ]]
	[[ $(default_threads 'package:2 core:5 pu:1' --cpus 0-2) == '[1,2,3]' ]]
	[[ $(default_threads 'package:2 core:5 pu:1' --vary cpus=0+1,0+5) == null ]]
}

@test "--dry-run gives the plan and its time, and writes nothing" {
	run -0 sweep --vary impl=tas,cas --vary threads=1-3 --duration-ms 1000 --dry-run -o dry.rec
	[[ $output == *'6 combinations, 9 times each: 54 runs, about 59 s.'* && ! -e dry.rec ]]
	sweep --vary threads=1-3 --budget 100 --dry-run --format json | jq -e '.seconds > 98 and .seconds <= 100'
}

@test "what cannot run here is listed, in the records too" {
	local foreign=isb

	[[ $(uname -m) != aarch64 ]] || foreign=pause
	sweep --vary context=noirq,preempt --vary "delay=none,$foreign" --threads 1 --duration-ms 1 \
		-o some.rec >table
	grep -q '^Skipped: context=noirq delay=none ' table
	"$SPINCTL" show --summary --format json some.rec |
		jq -e '(.points | length) == 1 and (.skipped | length) == 3 and .runs == .planned_runs'
	run -2 sweep --vary context=noirq,nopreempt
	[[ $output == *'no combination can run here'* ]]
}

@test "the hint of any architecture may be in a sweep" {
	local hints hint

	hints=$(grep -ohE '\bX\([a-z]+, [0-9]+,' "$ROOT"/arch/*.h | sed 's/^X(//; s/,.*//')
	[[ $hints == *isb* && $hints == *priority* ]]
	for hint in $hints; do
		run -0 sweep --vary "delay=none,${hint^^}" --threads 1 --dry-run
	done
}

@test "a failing combination is named, the others are measured, and the status is 1" {
	run -1 --separate-stderr sweep --vary fault=none,hold --threads 2 --duration-ms 2 --format json
	jq -e '[.failed[].at.fault] == ["hold"] and [.points[].at.fault] == ["none"]' <<<"$output"
}

@test "--resume goes on after Ctrl-C, from the file alone" {
	"$SPINCTL" sweep --backend native --vary impl=tas,cas --threads 1 --duration-ms 100 \
		--think-ns 70 -o cut.rec &
	local pid=$! status=0
	until grep -qs '^end ' cut.rec; do
		kill -0 $pid
		sleep 0.02
	done
	kill -INT $pid
	wait $pid || status=$?
	((status == 1))
	cp cut.rec before.rec
	"$SPINCTL" sweep --resume -o cut.rec --format json | jq -e '.runs == 18'
	cmp -n "$(wc -c <before.rec)" before.rec cut.rec
	[[ $(runs_in cut.rec | wc -l) == 18 ]]
	"$SPINCTL" show --format json cut.rec | jq -se 'all(.config.think_ns == 70)'
}

@test "--resume mends a file that was cut off anywhere" {
	local third bytes

	third=$(grep -b '^spinmod-record' "$SAVED.rec" | sed -n '3s/:.*//p')
	for bytes in 0 5 700 $((third - 3)) "$third" $((third + 5)) $((third + 700)); do
		head -c "$bytes" "$SAVED.rec" >cut.rec
		sweep "${PLAN[@]}" --resume -o cut.rec >table
		"$SPINCTL" show cut.rec | diff - table
		diff <(runs_in cut.rec) <(runs_in "$SAVED.rec")
	done
}

@test "--resume of a finished sweep runs nothing, unless there are to be more repeats" {
	cp "$SAVED.rec" done.rec
	sweep --resume -o done.rec | diff - "$SAVED.txt"
	cmp done.rec "$SAVED.rec"
	sweep --resume -o done.rec --repeats 10 --dry-run --format json | jq -e '.runs == 4'
}

@test "--resume refuses another plan, another machine and another kind of file" {
	cp "$SAVED.rec" other.rec
	run -2 sweep "${PLAN[@]}" --think-ns 5 --resume -o other.rec
	[[ $output == *'cannot resume'*think_ns=5* ]]
	SPINMOD_EMULATED=1 run -2 sweep --resume --repeats 10 -o other.rec
	[[ $output == *"another machine's"* ]]
	cmp other.rec "$SAVED.rec"
	# An earlier release's hold times were of another kind.
	sed -E 's/ crc32=.*//; s/ think_dist=/ unknown=/' "$SAVED.rec" >older.rec
	run -2 sweep --resume --repeats 10 -o older.rec
	[[ $output == *'cannot resume'*--replay* ]]
	echo precious >notes
	run -2 sweep "${PLAN[@]}" --resume -o notes
	[[ $(<notes) == precious ]]
}

@test "bad input is refused" {
	local words expected

	while IFS='|' read -r words expected; do
		# shellcheck disable=SC2086 # several words
		run -2 sweep $words
		[[ $output == *"$expected"* ]]
	done <<-'EOF'
		--vary impl|expected KEY=V1,V2
		--vary thinking=1,2|unknown key
		--vary impl=tas,nonesuch|impl=nonesuch: unknown lock
		--vary delay=none,puase|delay=puase: not a hint of
		--vary impl=tas,,cas|a value is empty
		--vary think_ns=1,000|think_ns=1,000: ambiguous
		--vary think_ns=5,10,050|such as 10050
		--vary think_ns=1us,1000|given twice
		--vary impl=tas,TAS|given twice
		--vary threads=0-2|threads=0: out of range
		--vary threads=1 --threads 2|varied twice
		--vary impl=tas,cas --impl pg|both set and varied
		--vary seed=0-9000000000000000000|too many combinations
		--vary seed=1-200 --vary hold_ns=1-200|too many combinations
		--vary seed=1-1000 --threads 1 --repeats 500|too many runs
		--vary seed=1-1000 --budget 1|too short
		--budget 5 --duration-ms 5|give one of them
		--resume|needs -o FILE
	EOF
}
