# SPDX-License-Identifier: GPL-2.0-only
# spinctl survey, natively. One survey of 30 s, with a stop and a dropped connection in it, serves most tests.
# shellcheck disable=SC2154 # bats sets $stderr

load ../helpers

STOPPED_S=3

# await_records FILE PATTERN: until the survey in the background has saved such a line.
await_records() {
	local tries

	for ((tries = 0; tries < 600; tries++)); do
		! zgrep -qs "$2" "$1" 2>/dev/null || return 0
		sleep 0.1
	done
	return 1
}

survey() {
	exec env --default-signal=HUP "$SPINCTL" survey --backend native "$@" 3>&-
}

setup_file() {
	local status=0 began=$SECONDS

	cd "$BATS_FILE_TMPDIR" || return
	survey --budget 30s --seed 7 -o box.rec.gz >cut.txt 2>cut.err &
	await_records box.rec.gz 'experiment=tas-vs-cas'
	kill -STOP $!
	sleep $STOPPED_S
	kill -CONT $!
	await_records box.rec.gz 'experiment=pretest'
	sleep 1
	kill -HUP $!
	wait $! || status=$?
	echo "$status" >cut.status
	echo $((SECONDS - began)) >cut.seconds
	cp box.rec.gz cut.rec.gz
	"$SPINCTL" survey --resume -o box.rec.gz >box.txt
}

setup() {
	cd "$BATS_FILE_TMPDIR" || return
}

fits_a_mail() {
	(($(wc -l <"$1") <= 100 && $(wc -L <"$1") <= 72))
}

summary() {
	"$SPINCTL" show --summary --format json "$1"
}

@test "the summary fits a mail, answers each question, and comes again from the file" {
	local name

	fits_a_mail box.txt
	for name in scaling $("$SPINCTL" experiment list --format json | jq -r .name); do
		grep -q "^$name: .*?" box.txt
	done
	grep -A1 '^scheduler-noise' box.txt | grep -q 'kernel backend'
	grep -q '^this CPU .*[0-9]$' box.txt
	grep -q '^What to distrust' box.txt
	"$SPINCTL" show box.rec.gz | diff - box.txt
	summary box.rec.gz | jq -e '.complete and (.answers | length == 10) and
		(.access.costs | length > 0) and .machine.pmu and .budget_s == 30 and
		all(.experiments[]; .parts | length > 0)'
}

@test "what the answers need is measured before anything else" {
	local first

	first=$("$SPINCTL" survey --backend native --dry-run --format json |
		jq -c '[.tasks[] | select(.tier == 0) | [.experiment, .part, .threads]] | sort')
	"$SPINCTL" show --format json box.rec.gz | jq -se --argjson first "$first" '
		map(select(.plan.kind == "compare") | [.plan.experiment, .plan.part, .config.threads]) |
		(map(IN($first[])) | index(false)) as $other | length > 0 and
		($other == null or (.[:$other] | unique) == $first)'
}

@test "stopped time is not spent time" {
	summary cut.rec.gz | jq -e --argjson most $(($(<cut.seconds) + 1 - STOPPED_S)) '.wall_s < $most + 0.2'
}

@test "a row of line costs has the ping-pong of its own time" {
	zcat box.rec.gz | awk '/^config .*workload=/ { access = /workload=access/ }
		/^end / { sub(/ crc32=.*/, "") }
		access && /^transfer / { gsub(/_ns=[0-9.]+/, "_ns=987") }
		{ print }' >"$BATS_TEST_TMPDIR/moved.rec"
	"$SPINCTL" show "$BATS_TEST_TMPDIR/moved.rec" | grep -A1 '^this CPU' | grep ' 987 '
}

@test "a dropped connection leaves a useful file" {
	[[ $(<cut.status) == 1 ]]
	grep -q -- '--resume' cut.err
	fits_a_mail cut.txt
	"$SPINCTL" show cut.rec.gz | diff - cut.txt
	summary cut.rec.gz | jq -e '(.complete | not) and .warnings.incomplete and .access and
		(.experiments | length > 1)'
}

@test "--resume keeps every record, with the same settings, and makes no round twice" {
	zcat cut.rec.gz | cmp - <(zcat box.rec.gz | head -c "$(zcat cut.rec.gz | wc -c)")
	"$SPINCTL" show --format json box.rec.gz |
		jq -se --argjson before "$(zgrep -c '^end ' cut.rec.gz)" '
		any(.[$before:][]; .plan.kind == "compare") and
		(map(.plan.survey) | unique | length == 1) and
		(map(select(.plan.kind == "compare" and (.plan.pilot | not))) |
			all(.plan.base | contains("seed=7")) and
			([.[] | .plan as $plan | (.rounds[]?.pair // $plan.pair) as $pair |
				$plan | [.id, .part, .series, $pair, .variant]] | length == (unique | length)))'
	cp box.rec.gz again.rec.gz
	run -0 --separate-stderr "$SPINCTL" survey --resume -o again.rec.gz
	[[ $output == "$(<box.txt)" && $stderr == *--budget* ]]
	cmp box.rec.gz again.rec.gz
}

@test "--resume on other CPUs is refused" {
	local cpus

	mapfile -t cpus < <("$SPINCTL" run --backend native --duration-ms 1 --format json | jq '.threads[].cpu')
	cd "$BATS_TEST_TMPDIR"
	(taskset -pc "${cpus[0]}" $BASHPID && survey --budget 30 -o one.rec.gz) >/dev/null 2>&1 &
	await_records one.rec.gz '^end '
	kill -HUP $!
	wait $! || true
	cp one.rec.gz before.rec.gz
	run -2 taskset -c "${cpus[1]}" "$SPINCTL" survey --resume -o one.rec.gz
	[[ $output == *"other CPUs (${cpus[0]})"* ]]
	run -2 "$SPINCTL" survey --resume -o one.rec.gz
	cmp one.rec.gz before.rec.gz
}

names_this_host() {
	"$SPINCTL" show --format json "$1" | grep -Fwc -e "$(hostname)" -e "$PWD" -e "$HOME"
}

@test "the file is small, and names no host or folder" {
	(($(wc -c <box.rec.gz) < 5000000))
	run -1 names_this_host box.rec.gz
	zcat cut.rec.gz | sed "s/ crc32=.*//; 2s/\$/ host=$(hostname)/" >"$BATS_TEST_TMPDIR/named.rec"
	run -0 names_this_host "$BATS_TEST_TMPDIR/named.rec"
}

@test "a survey of an earlier release is shown whole, and is not added to" {
	cp "$ROOT/tests/records/format-1-survey.rec.gz" old.rec.gz
	summary old.rec.gz | jq -e '.complete and .budget_s == 120 and .c2c and .access and
		(.answers | length == 10) and
		(.answers[] | select(.experiment == "scheduler-noise").answer | contains("kernel backend")) and
		(.experiments[0].parts | map(.part) == ["no-think", "think"] and
			map(.comparisons[].pairs) == [8, 8, 8, 16] and
			(.[1].comparisons[0].ratio - 0.981 | fabs) < 0.002)'
	run -0 "$SPINCTL" show --details old.rec.gz
	run -2 "$SPINCTL" survey --resume --budget 5m -o old.rec.gz
	[[ $output == *'earlier release'* ]]
}

@test "the file gives every table, and a report" {
	run -0 "$SPINCTL" show --details box.rec.gz
	[[ $output == *load-cas* && $output == *'TAS against CAS, with no think time'* ]]
	"$SPINCTL" report box.rec.gz -o box.html
	grep -q 'Is a spinlock faster with CAS' box.html
}

@test "on 1,024 CPUs the thread counts cover the range" {
	HWLOC_SYNTHETIC='pack:4 l3:16 core:8 pu:2' "$SPINCTL" survey --dry-run --budget 30 --format json |
		jq -e '[.tasks[] | select(.experiment == "tipping-point" and (.cpus | not)).threads] ==
			[1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024]'
	HWLOC_SYNTHETIC='pack:2 core:96 pu:1' "$SPINCTL" experiment tipping-point --quick --dry-run |
		grep -E -- '--threads 1,2,(.*,)?(16|32),.*,192 '
}

# pairs_on TOPOLOGY FLAG...: the CPUs on which the survey would repeat its two-thread questions.
pairs_on() {
	HWLOC_SYNTHETIC=$1 "$SPINCTL" survey --backend native --dry-run --format json "${@:2}" |
		jq -c '[.tasks[] | select(.cpus) | [(.part | sub(".*-"; "")), .threads, .cpus]] | unique'
}

@test "two threads are measured on the nearest cores and the farthest, never on SMT siblings" {
	[[ $(pairs_on 'pack:2 l3:4 core:8 pu:2') == '[["farthest",2,[0,64]],["nearest",2,[0,2]]]' ]]
	[[ $(pairs_on 'pack:1 l3:2 core:4 pu:1') == '[["farthest",2,[0,4]],["nearest",2,[0,1]]]' ]]
	[[ $(pairs_on 'pack:2 l3:1 core:4 pu:1(indexes=0,2,4,6,1,3,5,7)') == '[["farthest",2,[0,1]],["nearest",2,[0,2]]]' ]]
	[[ $(pairs_on 'pack:2 l3:4 core:8 pu:2' --cpus 0,1,16,18) == '[["farthest",2,[0,16]],["nearest",2,[16,18]]]' ]]
	[[ $(pairs_on 'pack:1 l3:1 core:8 pu:2') == '[]' ]]
}

@test "bad input is refused at once, and the file is left alone" {
	run -2 "$SPINCTL" survey --budget 29
	[[ $output == *'budget=29'*30* ]]
	run -2 "$SPINCTL" survey --resume
	[[ $output == *'needs -o FILE'* ]]
	run -2 "$SPINCTL" survey -o missing/box.rec.gz
	run -2 "$SPINCTL" survey --resume --seed 8 -o cut.rec.gz
	[[ $output == *'has its own settings'* ]]
	cp "$ROOT/tests/records/format-1-run.rec" run.rec
	run -2 "$SPINCTL" survey --resume -o run.rec
	[[ $output == *'holds no survey'* ]]
	zcat cut.rec.gz | sed 's/ crc32=[0-9a-f]*//; s/ arch=[^ ]*/ arch=other/' >other.rec
	run -2 "$SPINCTL" survey --resume -o other.rec
	[[ $output == *'was measured with arch=other'* ]]
}
