# SPDX-License-Identifier: GPL-2.0-only
# spinctl experiment, natively.

load ../helpers

NATIVE=(tas-vs-cas pretest spin-delay spin-vs-futex tipping-point stalled-holder lock-or-atomic padding)

experiment() {
	"$SPINCTL" experiment --backend native "$@"
}

# The first two usable CPUs, so that a large machine takes no longer.
two_cpus() {
	"$SPINCTL" run --backend native --duration-ms 1 --warmup-ms 0 --format json |
		jq -r '[.threads[].cpu | tostring] | join(",")'
}

# threads_of NAME FLAG...: the thread counts of its first part.
threads_of() {
	experiment "$@" --dry-run | sed -n '2s/.* --threads \([0-9,]*\) .*/\1/p'
}

setup_file() {
	export OUT=$BATS_FILE_TMPDIR/out
	experiment all --budget 1 --cpus "$(two_cpus)" -o "$OUT" >"$OUT.txt" 2>"$OUT.err"
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

summary() {
	"$SPINCTL" show --summary --format json "$OUT/$1.rec"
}

@test "list names the experiments" {
	run -0 experiment list --format json
	[[ $(jq -r .name <<<"$output" | xargs) == "${NATIVE[*]:0:6} scheduler-noise ${NATIVE[*]:6}" ]]
}

@test "all saves a file for each, and says which needs the module" {
	for name in "${NATIVE[@]}"; do
		summary "$name" | jq -e --arg name "$name" '.experiment == $name and .complete and
			all(.parts[]; .comparisons | length > 0)'
	done
	[[ ! -e $OUT/scheduler-noise.rec ]]
	grep 'scheduler-noise cannot run here.*needs the kernel backend' "$OUT.err"
	run -2 experiment scheduler-noise
}

@test "every lock that an experiment names exists" {
	run -0 experiment all --dry-run
	[[ $output == *'kmutex (needs the kernel backend)'* && $output != *unknown* ]]
	run -0 "$SPINCTL" experiment all --dry-run --backend kernel
	[[ $output == *' kmutex '*'leaves out futex, pthread-mutex (needs'* && $output != *unknown* ]]
}

@test "show gives the same tables again, in plain ASCII within 72 columns" {
	for name in "${NATIVE[@]}"; do
		"$SPINCTL" show "$OUT/$name.rec"
	done >shown
	diff <(sed '/^Summary$/,$d' "$OUT.txt" | grep .) <(grep . shown)
	run -1 env LC_ALL=C grep -E '.{73}|[^ -~]' "$OUT.txt"
}

@test "all ends with an answer for each, and what to distrust" {
	sed -n '/^Summary$/,$p' "$OUT.txt" >summary
	for name in "${NATIVE[@]}"; do
		[[ $(xargs -d '\n' <summary | tr -s ' ') == *" $name: "*"? $(summary "$name" | jq -r .answer) "* ]]
	done
	grep -A 1 '^scheduler-noise: ' summary | grep -q 'kernel backend'
	grep -q '^What to distrust:' summary
}

@test "the atomics and the padding are measured as described" {
	summary lock-or-atomic | jq -e '[.parts[0].comparisons[].config.impl] | unique ==
		["bit-lock", "cas-loop", "fetch-add", "per-thread"]'
	summary padding | jq -e '[.parts[0].comparisons[].config | select(.pick == "own").stride] ==
		[256, 128, 64, 32, 8]'
}

@test "each side of a ratio ran at several code addresses" {
	summary tas-vs-cas | jq -e 'all(.parts[].comparisons[]; .placements > 1)'
}

@test "published figures are credited, and stand beside this machine's" {
	grep -q 'Published: Tom Lane' "$OUT.txt"
	grep -Eq '^Apple M1 +1 client +cas +1\.02 +[0-9.]+ +1 thread$' "$OUT.txt"
	grep -Eq '^Apple M1 +4 clients +cas +0\.73 +- +-$' "$OUT.txt"
	summary tas-vs-cas | jq -e '.parts[0] | .published[0].ratio_here == .comparisons[0].ratio'
}

@test "the runs are the ones that the experiments describe" {
	summary tas-vs-cas | jq -e '[.parts[] | .baselines[0], .comparisons[0] | .config |
		[.impl, .width, .data, .think_ns]] == [["tas", 4, "read", 0], ["cas", 4, "read", 0],
		["tas", 4, "read", 100], ["cas", 4, "read", 100]]'
	summary padding | jq -e 'all(.parts[].comparisons[]; .config.think_ns == 0)'
	summary spin-delay | jq -e 'all(.parts[].comparisons[]; .config.think_ns == 0)'
	summary pretest | jq -e '([.parts[0].cells[].threads] | max) == 4 * .cpus'
	summary tipping-point | jq -e '.parts[0].cells[0].locks | length == 17 and
		(.[16].acquires / (map(.acquires) | add) - 0.7 | fabs) < 0.05'
}

@test "CSV has one heading, and Markdown has tables" {
	run -0 "$SPINCTL" show --summary --format csv "$OUT/spin-delay.rec"
	[[ ${lines[0]} == experiment,part,variant,verdict,* && ${lines[1]} == 'spin-delay,control,no lock,baseline,'* ]]
	[[ $(awk -F , '{ print NF }' <<<"$output" | uniq | wc -l) == 1 ]]
	for key in $("$SPINCTL" show --summary --format json "$ROOT/tests/records/format-1-compare.rec" |
		jq -r '.comparisons[0] | keys[] | select(test("^(p[0-9]+|.*_p50)_ns$|_fraction$"))'); do
		[[ ,${lines[0]}, == *,$key,* ]]
	done
	[[ ${lines[0]} == *spin_fraction* ]]
	run -0 "$SPINCTL" show --format markdown "$OUT/pretest.rec"
	[[ ${lines[0]} == '# pretest' && $output == *'| none | in TAS |'* ]]
}

@test "records of an unknown experiment, or with little in them, are still shown" {
	sed 's/experiment=pretest/experiment=future/; s/ crc32=.*//' "$OUT/pretest.rec" >future.rec
	run -0 "$SPINCTL" show future.rec
	[[ $output == future*'in TAS_SPIN'* && $output != *Published* ]]
	for type in lock bucket thread acquire transfer; do
		cat "$OUT"/{spin-vs-futex,tipping-point}.rec | sed "s/^$type /other /; s/ crc32=.*//" >bare.rec
		run -0 "$SPINCTL" show bare.rec
		[[ $output != *nan* ]]
		"$SPINCTL" show --summary --format json bare.rec | jq -e .parts >/dev/null
	done
}

@test "an experiment of an earlier release is shown whole" {
	local old=$ROOT/tests/records/format-1-experiment.rec.gz

	"$SPINCTL" show --summary --format json "$old" | jq -e '.experiment == "tipping-point" and
		.complete and (.answer | contains("cannot show")) and (.parts[0] |
		(.cells | length == 6 and all(.locks | length == 17)) and
		(.comparisons | map(.pairs) == [9, 8, 8, 8] and (.[0].ratio - 0.925 | fabs) < 0.01))'
	run -0 "$SPINCTL" show "$old"
	[[ $output == *'mcs guard'*'Robert Haas'* ]]
}

@test "an experiment and compare give the same percentiles for the same rounds" {
	local waits='[(.baselines + .comparisons)[] | [.p50_ns, .p99_ns, .p999_ns, .longest_wait_ns]]'

	sed 's/command=experiment/command=compare/; s/ crc32=.*//' "$OUT/pretest.rec" >compare.rec
	diff <(summary pretest | jq -e ".parts[0] | $waits | select(.[0][0] > 0)") \
		<("$SPINCTL" show --summary --format json compare.rec | jq "$waits")
}

@test "on one CPU it runs, and says what it cannot show" {
	cpus=$(two_cpus)
	run -0 taskset -c "${cpus%,*}" "$SPINCTL" experiment tipping-point --backend native \
		--budget 0.3 -o one.rec
	[[ $output == *'On one CPU'* && -s one.rec ]]
}

@test "it is sized to the machine" {
	export HWLOC_SYNTHETIC='package:2 core:48 pu:2'
	[[ $(threads_of tas-vs-cas) == 1,2,4,8,16,32,64,96 ]]
	[[ $(threads_of tas-vs-cas --quick) == 1,2,4,8,16,32,96 ]]
	[[ $(threads_of tipping-point --quick) == 1,2,4,16,32,64,192 ]]
	[[ $(threads_of pretest) == 1,2,4,8,16,32,64,128,192,384,768 ]]
	[[ $(threads_of spin-vs-futex) == 24,96,192,768 ]]
	[[ $(threads_of spin-vs-futex --cpus 0-7) == 1,4,8,32 ]]
	export HWLOC_SYNTHETIC='core:1 pu:1'
	[[ $(threads_of pretest) == 1,2,4 ]]
	[[ $(threads_of stalled-holder) == 2 ]]
}

@test "a dry run prints comparisons that run, and writes nothing" {
	read -ra words < <(experiment spin-delay --budget 0.1 --cpus "$(two_cpus)" --dry-run -o dry/ | tail -n 1)
	[[ ! -e dry ]]
	"$SPINCTL" "${words[@]:1}" --format json | jq -e '.baselines[0].config.workload == "ring"'
}

@test "Ctrl-C keeps what was finished, and starts nothing more" {
	env --default-signal=INT "$SPINCTL" experiment all --backend native --budget 20 -o cut >text 3>&- &
	until [[ $(grep -sc '^end ' cut/tas-vs-cas.rec) -gt 2 ]]; do sleep 0.1; done
	kill -INT $!
	wait $! || status=$?
	[[ $status == 1 && $(ls cut) == tas-vs-cas.rec ]]
	grep -q 'cut short' text
}

@test "bad input is refused, and names what is allowed" {
	run -2 experiment nonesuch
	[[ $output == *nonesuch*tas-vs-cas*'all or list' ]]
	run -2 experiment
	run -2 experiment pretest spin-delay
	run -2 experiment pretest --budget 0
	[[ $output == *budget*3600* ]]
	run -2 experiment all --cpus 8000
	[[ ${#lines[@]} == 1 && $output == *8000* ]]
	echo precious >file
	run -2 experiment all -o file
	[[ ${#lines[@]} == 1 && $(<file) == precious ]]
	run -2 experiment all -o no/such/folder
}
