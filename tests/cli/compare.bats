#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# spinctl compare, natively. The one difference in speed that these rely on is ten thousandfold.
# shellcheck disable=SC2016 # the variables are jq's

load ../helpers

SLOW=pg,hold_ns=100000

compare() {
	"$SPINCTL" compare --backend native "$@"
}

setup_file() {
	export SAVED=$BATS_FILE_TMPDIR/saved
	compare pg "$SLOW" pg --threads 1,2 --budget 1.5 --round-ms 4 -o "$SAVED.rec" >"$SAVED.txt"
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# invented OPS [TRANSFER_NS]: the records of 48 pairs of old and new. Both are awk expressions of
# "pair". The old one does 1000 operations a round. A busy machine would give no winner.
invented() {
	awk '/^spinmod-record/ { n++ } n == 3 && !/^(plan|end|bucket|warning) / { head = head $0 "\n"; lines++ }
	END {
		sub(/threads=1/, "threads=2", head)
		for (pair = 0; pair < 48; pair++) for (side = 0; side < 2; side++) {
			text = head
			ns = '"${2:-30}"'
			sub(/ ops=[0-9]+ measured_ns/, " ops=" (side ? '"$1"' : 1000) " measured_ns", text)
			sub(/ impl=tas/, " impl=" (side ? "new" : "old"), text)
			print text "plan command=compare id=1 kind=compare series=0 budget_ms=1000 last=1"
			print "plan variant=" side " name=" (side ? "new" : "old") " pair=" pair
			print "transfer from=0 to=1 before_ns=" ns " after_ns=" ns
			print "end status=ok lines=" lines + 4
		}
	}' "$ROOT/tests/records/format-1-compare.rec"
}

# Whether the jq expression holds for the array of the saved records.
records_hold() {
	"$SPINCTL" show --format json "$SAVED.rec" | jq --slurp --exit-status "$1"
}

@test "every variant but the first gets a ratio at each thread count" {
	run -0 "$SPINCTL" show --summary --format json "$SAVED.rec"
	jq -e --arg slow "$SLOW" '[.comparisons[] | [.variant, .threads]] ==
		[[$slow, 1], ["pg", 1], [$slow, 2], ["pg", 2]]' <<<"$output"
	jq -e '.comparisons | length == 4 and
		all(.ratio > 0 and .cpu_ns_per_op > 0 and .spin_fraction >= 0)' <<<"$output"
	jq -e '.comparisons[0] | .low <= .ratio and .ratio <= .high' <<<"$output"
	jq -e '[.comparisons[].modes | length > 0] == [false, false, true, true]' <<<"$output"
	jq -e '.status == "ok" and .comparisons[0].ratio < 0.1' <<<"$output"
}

@test "each side's code runs at many addresses, and not at the other side's" {
	records_hold 'map(select(.plan.pair and .plan.series == 0)) | group_by(.plan.variant) |
		map(map(.impl.placement | tonumber)[:6]) |
		length == 3 and all(unique | length == 6) and all(transpose[]; .[0] != .[2])'
	"$SPINCTL" show --summary --format json "$SAVED.rec" |
		jq -e '.comparisons | length == 4 and (.[0] | .placements > 1 and .placements <= .pairs)'
	compare pg tas --threads 1 --placement 3 --budget 0.1 --format json -o pinned.rec |
		jq -e '.comparisons[0].placements == 1'
	"$SPINCTL" show --format json pinned.rec | jq -se 'map(.impl.placement | tonumber) | unique == [3]'
}

@test "the same machine code with the same settings is named, and still measured" {
	compare pg pg tas label=other cas pg,think_ns=1 pg,placement=1 pg,spins_start=11 --threads 1 \
		--budget 0.3 --format json -o same.rec >same.json
	jq -e '[.comparisons[].same_code] == [true, true, true, false, false, false, false]' same.json
	jq -e '[.comparisons[].placements > 1] == [true, true, true, true, true, false, true]' same.json
	jq -e '.comparisons[0] | .ratio != 1 and .low < .high' same.json
	"$SPINCTL" show same.rec >table
	(($(tr '\n' ' ' <table | grep -o 'same machine code' | wc -l) == 3))
}

@test "a row's throughput is the baseline's times its ratio" {
	"$SPINCTL" show --summary --format json "$SAVED.rec" | jq -e '.baselines as $bases |
		[.comparisons[] | . as $row | $bases[] | select(.threads == $row.threads) |
			$row.ops_per_s / .ops_per_s / $row.ratio - 1 | fabs] | length == 4 and max < 1e-9'
}

@test "the text opens with each variant's answer, and says how to repeat it" {
	local command

	[[ $(head -n 1 "$SAVED.txt") == "With 1 thread, $SLOW "* ]]
	[[ $(tr '\n' ' ' <"$SAVED.txt") == *think_ns=100*"spinmod $("$SPINCTL" --version | cut -d' ' -f2), built with "* ]]
	command=$(sed -n '/^Command: /,/^$/p' "$SAVED.txt")
	spinctl() { printf '%s|' "$@"; }
	[[ $(eval "${command#Command: }") == "compare|--backend|native|pg|$SLOW|pg|--threads|1,2|--budget|1.5|--round-ms|4|" ]]
}

@test "two or more threads think for 100 ns, unless told otherwise" {
	thinks() { compare "$@" --budget 0.1 --format json | jq -c '[.baselines[], .comparisons[] | .config.think_ns]'; }

	[[ $(thinks pg tas --threads 1,2) == '[0,100,0,100]' ]]
	[[ $(thinks pg tas --threads 2 --think-ns 0) == '[0,0]' ]]
	[[ $(thinks threads=1 threads=2) == '[100,100]' ]]
	[[ $(thinks pg think_ns=30 --threads 2) == '[100,30]' ]]
}

@test "--replay of an earlier release's comparison keeps its think time" {
	local old=$ROOT/tests/records/format-1-compare.rec
	thought() { jq -c '.comparisons[0].config | [.think_ns, .think_dist]'; }

	"$SPINCTL" compare --replay "$old" --threads 2 --format json -o again.rec | jq -e '.comparisons[0].config.think_ns == 0'
	"$SPINCTL" compare --replay again.rec --format json | jq -e '.comparisons[0].config.think_ns == 0'
	sed 's/ crc32=.*//; s/think_ns=0/think_ns=70/; s/%20tas%20cas/&%20--think-ns%2070/' "$old" >thinking.rec
	[[ $("$SPINCTL" compare --replay thinking.rec --format json | thought) == '[70,"fixed"]' ]]
	[[ $("$SPINCTL" compare --replay thinking.rec --think-dist exp --format json | thought) == '[70,"exp"]' ]]
}

@test "a record pools the rounds of a step, and show counts each of them" {
	compare pg tas --threads 1 --budget 1 -o pooled.rec --format json >live.json
	"$SPINCTL" show --summary --format json pooled.rec | diff - live.json
	"$SPINCTL" show --format json pooled.rec | jq -se --slurpfile live live.json '
		map(select(.plan.pair and .plan.variant == 1)) | any(.rounds | length > 1) and
		all((.rounds | length) == 0 or (.rounds | map(.ops) | add) == .summary.ops) and
		(map([.rounds | length, 1] | max) | add) == ($live[0].comparisons[0] | .pairs + .disturbed + .moved)'
}

@test "each distance has its own verdict, in every format" {
	invented 'pair < 30 ? 1000 : 500' 'pair < 30 ? 30 : 120' >moved.rec
	"$SPINCTL" show --summary --format json moved.rec | jq -e '.comparisons[0] |
		.verdict == "depends" and .ratio == 1 and
		(.modes | map([.transfer_ns, (.ratio * 100 | round), .verdict])) == [[30, 100, "equivalent"], [120, 50, "slower"]]'
	"$SPINCTL" show --format markdown moved.rec | grep '| 2 | new | 120 ns | .* | slower |'
	"$SPINCTL" show --summary --format csv moved.rec | grep -E ',depends,.*,30,1,1,1,equivalent,120,0.5,0.5,0.5,slower,'
	run -0 "$SPINCTL" show moved.rec --plot moved.svg
	[[ ${output//$'\n'/ } == 'With '*'30 ns apart'*'50% slower'*'120 ns apart'* ]]
	grep -q '120 ns apart' moved.svg
}

@test "--replay repeats the comparison, and what is typed wins" {
	shape() { jq -c '[.budget_s, .margin, (.comparisons[] | [.baseline, .variant, .threads, .config.think_ns])]'; }

	compare tas "cas,label=it's a b" --threads 1,2 --think-ns 7 --margin 5 --budget 0.2 -o first.rec --format json |
		shape >first
	cp first.rec kept.rec
	"$SPINCTL" compare --replay first.rec --format json | shape | diff - first
	"$SPINCTL" run --replay - --format json <first.rec | shape | diff - first
	cmp first.rec kept.rec
	[[ $("$SPINCTL" compare pg ticket --replay first.rec --threads 1 --format json | shape) == \
		'[0.2,0.05,["pg","ticket",1,7]]' ]]
	run -2 "$SPINCTL" sweep --replay first.rec
	[[ $output == *"try spinctl compare --replay"* ]]
}

@test "--replay reads an earlier release's file, and lets no file choose what is written" {
	sed 's/spinctl\(.\{1,3\}\)compare/&\1-o\1written.rec\1--plot=written.svg/' \
		"$ROOT/tests/records/format-1-compare.rec" >mail.rec
	grep -q written.rec mail.rec
	"$SPINCTL" compare --replay mail.rec --format json | jq -e '.comparisons[0].variant == "cas"'
	[[ ! -e written.rec && ! -e written.svg ]]
}

@test "the table is ASCII within 72 columns, and show prints it again" {
	run -1 env LC_ALL=C grep -E '[^ -~]|.{73}' "$SAVED.txt"
	grep -q 'p99 wait .* min share  handoffs' "$SAVED.txt"
	"$SPINCTL" show "$SAVED.rec" | diff - "$SAVED.txt"
	sed 's/^/> /; s/$/\r/' "$SAVED.rec" | "$SPINCTL" show - | diff - "$SAVED.txt"
	"$SPINCTL" show "$SAVED.rec" "$SAVED.rec" | diff - "$SAVED.txt"
}

@test "CSV and Markdown have a row for each variant and count" {
	run -0 "$SPINCTL" show --summary --format csv "$SAVED.rec"
	[[ ${#lines[@]} == 7 && ${lines[0]} == threads,variant,ratio,low,high,verdict,* ]]
	[[ ${lines[2]} =~ ^"1,\"$SLOW\","([^,]+), ]]
	jq -ne "${BASH_REMATCH[1]} | . > 0 and . < 0.01"
	run -0 "$SPINCTL" show --format markdown "$SAVED.rec"
	[[ $output == *"| 1 | $SLOW | "* ]]
}

@test "pairs run in an order and then its reverse, each pair on a line of its own" {
	records_hold 'map(select(.plan.pair)) | group_by(.plan.series)[0] |
		[range(0; length; 6) as $i | .[$i:$i + 6] | map(.plan.variant)] |
		length >= 3 and all(. == reverse)'
	records_hold 'map(select(.plan.pair)) | all(.config.seed == 1 + .plan.pair)'
}

@test "a variant's spins_per_delay carries over to its next round" {
	records_hold 'map(select(.plan.variant == 0 and .plan.series == 1)) |
		[range(1; length) as $i |
			.[$i].config.spins_start == (.[$i - 1].threads | map(.spins_per_delay) | add / 2 | floor)] |
		length > 5 and all'
}

@test "--fail-if is a gate" {
	run -1 compare pg "$SLOW" --threads 1 --budget 0.2 --fail-if slower,inconclusive
	[[ $output == *"--fail-if "*": With 1 thread, $SLOW "* ]]
	run -0 compare "$SLOW" pg --threads 1 --budget 0.2 --fail-if slower,equivalent
}

@test "advice on the budget is one line, and only where it can work" {
	invented '900 + pair * pair % 211' >noise.rec
	(($("$SPINCTL" show noise.rec | grep -c '^--budget [0-9]') == 1))
	sed -E 's/ budget_ms=[0-9]+/ budget_ms=86400000/' noise.rec >long.rec
	run -0 "$SPINCTL" show long.rec
	[[ $output == *inconclusive* && $output != *$'\n--budget '[0-9]*' would'* ]]
}

@test "a lock that fails gets no ratio, and the status is 1" {
	run -1 --separate-stderr compare pg pg,fault=hold --budget 5 --format json
	jq -e '.status == "stuck" and .warnings.failed and .comparisons == []' <<<"$output"
	# The same, after many good rounds.
	awk '/^plan .*variant=1/ { slow = 1 } /^spinmod-record/ { slow = 0; n++ }
		/^end / { sub(/ crc32=.*/, "") }
		/^end / && slow && n > 20 && !done++ { sub(/status=[^ ]*/, "status=stuck") } { print }' "$SAVED.rec" >late.rec
	"$SPINCTL" show --summary --format json late.rec >late.json || true
	jq -e '.status == "stuck" and [.comparisons[].ratio | type][:2] == ["null", "number"]' late.json
}

@test "emulated verdicts are marked" {
	SPINMOD_EMULATED=1 compare pg "$SLOW" --threads 1 --budget 0.1 -o emulated.rec >table
	grep -q ' meaningless$' table
	run -1 grep -E 'slower|faster' table
	"$SPINCTL" show --summary --format json emulated.rec | jq -e .emulated
}

@test "Ctrl-C keeps the rounds that were finished" {
	"$SPINCTL" compare pg tas --backend native --threads 1 --budget 100 -o cut.rec >table &
	local pid=$! status=0
	until grep -qs 'pair=7' cut.rec; do
		kill -0 $pid
		sleep 0.05
	done
	kill -INT $pid
	wait $pid || status=$?
	((status == 1))
	grep -q 'cut short' table
	"$SPINCTL" show cut.rec | diff - table
}

@test "a label stays text in the table and the plot" {
	local label='label=<script>`touch ran`'\''%s"'

	compare pg "$label" --threads 1 --budget 0.1 --plot ratio.svg >table
	grep -qF "B: $label" table
	grep -qF '&lt;script' ratio.svg
	grep -qF '%s' ratio.svg
	[[ ! -e ran ]]
	"$SPINCTL" show "$SAVED.rec" --plot ratio.png
	[[ $(head -c 4 ratio.png) == *PNG ]]
}

@test "bad input is refused before anything runs or is overwritten" {
	local words expected

	echo precious >old.rec
	while IFS='|' read -r words expected; do
		# shellcheck disable=SC2086 # several words
		run -2 compare $words -o old.rec
		[[ $output == *"$expected"* ]]
	done <<-'EOF'
		pg|2 to 32 variants
		pg nonesuch|impl=nonesuch: unknown lock
		pg pg,thinking=1|thinking=1: unknown key
		pg pg,duration_ms=5|--round-ms
		pg pg --duration-ms 5|--budget
		pg threads=1 --threads 2|not both
		pg tas --threads 1,x|threads=x
		pg tas --threads 2,2|given twice
		pg tas --threads 1-100|too many counts
		pg tas --threads 4-1|backwards
		pg tas --threads 1,024|ambiguous
		pg cpus=8000|CPU 8000
		pg tas --context noirq|needs the kernel backend
		pg tas --margin 0|margin=0: allowed
		pg tas --budget 0|budget=0: allowed
		pg tas --budget 1 --round-ms 500|allowed with them: 6 or more
		pg tas --budget 9000 --round-ms 1|more than 100000 rounds
		pg tas --fail-if worse|fail-if=worse
	EOF
	[[ $(<old.rec) == precious ]]
}
