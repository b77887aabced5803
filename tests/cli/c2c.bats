# SPDX-License-Identifier: GPL-2.0-only
# spinctl c2c, run --explain and workload=pingpong: natively, and on synthetic topologies.
# shellcheck disable=SC2154 # bats sets $stderr

load ../helpers

SMALL='package:2 [numa] l3:2 l2:2 core:1 pu:2'

setup_file() {
	make -s -C "$ROOT" build/tests/fake-c2c
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

c2c() {
	"$SPINCTL" c2c --backend native "$@"
}

needs_two_cpus() {
	(($(nproc) > 1)) || skip 'needs two CPUs'
}

# fake TOPOLOGY [FLAG...]: the records of a plan, with invented timings.
fake() {
	HWLOC_SYNTHETIC=$1 "$ROOT/build/tests/fake-c2c" "${@:2}"
}

# refused WORDS FLAG...: on a machine of 16 CPUs.
refused() {
	HWLOC_SYNTHETIC=$SMALL run -2 --separate-stderr c2c --dry-run "${@:2}"
	[[ -z $output && $stderr == *"$1"* ]]
}

# hybrid_xml CPUSET SLOW FAST: a machine of those two CPUs, in hwloc's format.
hybrid_xml() {
	local nodes='nodeset="0x1" complete_nodeset="0x1"' cpu set efficiency=0

	echo '<topology version="2.0">'
	echo "<object type=\"Machine\" os_index=\"0\" cpuset=\"$1\" complete_cpuset=\"$1\" $nodes>"
	echo "<object type=\"NUMANode\" os_index=\"0\" cpuset=\"$1\" complete_cpuset=\"$1\" $nodes/>"
	for cpu in "$2" "$3"; do
		printf -v set '"0x%x"' $((1 << cpu))
		echo "<object type=\"PU\" os_index=\"$cpu\" cpuset=$set complete_cpuset=$set $nodes/>"
	done
	echo '</object>'
	for cpu in "$2" "$3"; do
		printf '<cpukind cpuset="0x%x" forced_efficiency="%d"/>\n' $((1 << cpu)) $((++efficiency))
	done
	echo '</topology>'
}

# interrupt FLAG...: stop a long plan once it has saved something to c.rec.  It must exit 1.
interrupt() {
	local pid status=0

	env --default-signal=INT "$SPINCTL" c2c --backend native --threads 2 --rounds 100000 \
		--format json -o c.rec "$@" >out.json 2>err 3>&- &
	pid=$!
	until [[ -s c.rec ]]; do
		kill -0 "$pid"
		sleep 0.05
	done
	kill -INT "$pid"
	wait "$pid" || status=$?
	((status == 1))
}

assert_fits_mail() {
	LC_ALL=C run -1 grep -E '^.{73}|[^ -~]' <<<"$1"
}

@test "each op is measured, and the saved records give the same output again" {
	needs_two_cpus
	c2c --threads 2 --op cas,xchg,store --lines 4 --format json -o c.rec >live.json
	jq -e '[.pairs[].op] == ["cas", "xchg", "store"] and all(.pairs[];
		.from != .to and .rounds == 3 and 0 < .min_ns and .min_ns <= .ns and .ns <= .max_ns)' live.json
	"$SPINCTL" show c.rec --summary --format json | cmp - live.json
	"$SPINCTL" show c.rec --format json | jq -se 'length == 9 and all(.lines | length == 4) and
		([.[].config.seed] | unique | length == 9)'
	run -0 "$SPINCTL" show c.rec
	assert_fits_mail "$output"
}

@test "a pingpong run says what a sample is" {
	needs_two_cpus
	# Through c2c, which tries again where a busy machine makes one run end as no-overlap.
	c2c --threads 2 --rounds 1 -o c.rec
	run -0 "$SPINCTL" show --each c.rec
	[[ $(tr -d '#\n' <<<"$output" | tr -s ' ') == *samples*' round trips'* ]]
}

@test "one CPU is refused" {
	local cpu

	cpu=$(taskset -cp $$ | grep -o '[0-9]*$')
	run -2 taskset -c "$cpu" "$SPINCTL" c2c --backend native -o c.rec
	[[ $output == *"only CPU $cpu is usable"* && ! -e c.rec ]]
	run -2 taskset -c "$cpu" "$SPINCTL" run --backend native --workload pingpong
	[[ $output == *'needs two CPUs'* ]]
	run -2 taskset -c "$cpu" "$SPINCTL" run --backend native --explain
	[[ $output == *'no line moves'* ]]
}

@test "bad input names what is allowed" {
	refused 'CPU 3 is repeated' --cpus 3,3
	refused 'only CPU 3 is in cpus' --cpus 3
	refused 'CPU 16 is offline' --cpus 0-16
	refused 'no such memory node; allowed: 0 1' --node 2
	refused 'cas, xchg or store' --op cas,load
	refused 'cas, xchg or store' --op cas,
	refused 'repeated' --op cas --op CAS
	refused 'allowed: all, sample' --pairs some
	refused 'from 1 to 100000' --rounds 0
	refused 'allowed: 20000000' --rounds 100000 --op cas,store
	refused 'allowed: 2 to 16' --threads 17
	refused 'allowed: pingpong' --workload pound
	refused 'needs the kernel backend' --context noirq
	HWLOC_SYNTHETIC=$SMALL run -2 c2c
	[[ $output == *'nothing can run on it'* ]]
}

@test "a dry run plans 576 CPUs, and writes nothing" {
	export HWLOC_SYNTHETIC='package:2 [numa] l3:12 l2:12 core:1 pu:2'
	run -0 c2c --dry-run -o c.rec --plot c.svg
	[[ $output == *'165600 pairs of 576 CPUs'*estimated*minutes* ]]
	[[ ! -e c.rec && ! -e c.svg ]]
	c2c --dry-run --pairs sample --format json | jq -e '.planned_pairs == 32 and .runs == 96'
	c2c --dry-run --parallel --format json | jq -e '.planned_pairs == 165600 and .runs < 4000'
	c2c --dry-run --place sockets --threads 4 --format json | jq -e '.cpus == [0, 2, 288, 290]'
}

@test "Ctrl-C keeps what is finished" {
	needs_two_cpus
	interrupt
	grep 'estimated time' err
	grep 'interrupted after' err
	jq -e --argjson saved "$(grep -c '^end status=ok' c.rec)" \
		'.pairs[0].rounds == $saved and .warnings.incomplete' out.json
}

@test "without gnuplot the data is printed and saved" {
	needs_two_cpus
	run -1 --separate-stderr env PATH=/nonexistent "$SPINCTL" c2c --backend native --threads 2 \
		--plot c.png -o c.rec
	[[ $output == *relation* && $stderr == *'install gnuplot'* && ! -e c.png ]]
	"$SPINCTL" show c.rec --plot c.png
	[[ $(head -c 4 c.png) == *PNG ]]
}

@test "a plan stops at a run that is stuck" {
	needs_two_cpus
	run -1 c2c --threads 2 --fault absent -o c.rec
	[[ $output == *'ended as stuck'*'no pair was measured'* ]]
	[[ $(grep -c '^end status=' c.rec) == 1 ]]
}

@test "CPUs 65, 257 and 1025 reach the table, the CSV and the plot" {
	fake 'package:2 core:2 pu:1(indexes=0,65,257,1025)' >c.rec
	run -0 "$SPINCTL" show c.rec --plot c.svg
	grep -E '^ CPU +0 +65 +257 +1025$' <<<"$output"
	"$SPINCTL" show c.rec --summary --format csv | grep -E '^65,1025,cas,1[23][0-9]\..*,remote,'
	grep -F '>1025<' c.svg
	grep -F 'Synthetic machine' c.svg
	grep -E '>1[23][0-9]<' c.svg
}

@test "any size of matrix fits in mail, and draws without a complaint" {
	local cores

	for cores in 1 4 6 9 32; do
		fake "package:2 core:$cores pu:2" --parallel --rounds 1 --lines 1 --op cas,store >c.rec
		run -0 --separate-stderr "$SPINCTL" show c.rec --plot c.svg
		[[ -z $stderr && $output == *'across packages'*'in parallel'* ]]
		assert_fits_mail "$output"
	done
	(($(stat -c %s c.svg) < 300000))
}

@test "the answer comes first, and names the nearest and the farthest CPUs" {
	fake "$SMALL" >c.rec
	run -0 "$SPINCTL" show c.rec
	[[ $(head -n 3 <<<"$output" | xargs) =~ [78]\.[0-9]+\ ns.*SMT.*1[23][0-9]\ ns.*across\ packages ]]
}

# bats test_tags=slow
@test "the file of 512 CPUs is read by default, and one too large is refused at once" {
	fake 'package:2 [numa] l3:8 core:16 pu:2' --lines 1 >c.rec
	(($(stat -c %s c.rec) < 200 * 3 * 130816))
	"$SPINCTL" show c.rec --summary --format csv |
		awk -F, 'NR > 1 && $4 > 0 { pairs++ } END { exit pairs != 130816 }'
	refused 'in one file' --rounds 50000 -o big.rec
	HWLOC_SYNTHETIC=$SMALL c2c --dry-run --rounds 50000
}

@test "a plan that pools its runs saves what it prints" {
	needs_two_cpus
	interrupt --op cas,store
	grep -q pooled_runs=256 c.rec
	jq -e --argjson saved "$(grep -c '^pair .* ns=' c.rec)" \
		'([.pairs[].rounds] | add) == $saved and .parallel == false' out.json
	"$SPINCTL" show c.rec --summary --format json | cmp - out.json
	"$SPINCTL" show c.rec --each >/dev/null
}

@test "only a terminal gets colour, and not with NO_COLOR" {
	fake "$SMALL" >c.rec
	run -0 env -u NO_COLOR TERM=xterm script -qec "$SPINCTL show c.rec" /dev/null </dev/null
	[[ $output == *$'\e[38;5;'* ]]
	run -0 env NO_COLOR=1 TERM=xterm script -qec "$SPINCTL show c.rec" /dev/null </dev/null
	[[ $output == *relation* && $output != *$'\e'* ]]
}

@test "a pair that moved is marked, with its modes" {
	fake 'core:2 pu:1' --lines 1 |
		awk '/^pair.* ns=/ { sub(/ ns=[0-9.]+/, n++ ? " ns=120" : " ns=27") } { sub(/ crc32=.*/, "") } 1' >c.rec
	run -0 "$SPINCTL" show c.rec
	[[ ${lines[0]} == *'27.0 ns or 120 ns'* ]]
	[[ $output == *'*120'*'A * marks'*'27.0 ns in 1, 120.0 ns in 2'*Warning* ]]
}

@test "a machine's name stays text in the plot" {
	fake 'core:2 pu:1' |
		sed "s/ crc32=.*//; s/cpu=Synthetic[^ ]*/cpu=<b>';system('touch%20x');'\`touch%20x\`/" >c.rec
	"$SPINCTL" show c.rec --plot c.svg
	grep -F '&lt;b>' c.svg
	[[ ! -e x ]]
}

@test "run --explain is kept in the record" {
	needs_two_cpus
	"$SPINCTL" run --backend native --explain --think-ns 100 --duration-ms 200 -o r.rec >live
	grep '^# explain' live
	"$SPINCTL" show r.rec | cmp - live
	"$SPINCTL" show r.rec --format json | jq -e '.config.workload == "pound" and
		.plan.transfer_pairs == 1 and
		(.plan.transfers_per_op * .plan.transfer_ns / .summary.ns_per_op - 1 | fabs) < 0.01'
	run -2 "$SPINCTL" run --backend native --explain --workload pingpong
	[[ $output == *'no lock to explain'* ]]
}

@test "a run that mixes fast and slow cores is warned of" {
	local cpus set

	needs_two_cpus
	mapfile -t cpus < <(c2c --dry-run --threads 2 --format json | jq '.cpus[]')
	((cpus[0] < 32 && cpus[1] < 32)) || skip 'needs two CPUs below 32'
	set=$(printf '0x%x' $((1 << cpus[0] | 1 << cpus[1])))
	hybrid_xml "$set" "${cpus[@]}" >hybrid.xml
	export HWLOC_XMLFILE=hybrid.xml HWLOC_THISSYSTEM=1

	run --separate-stderr "$SPINCTL" run --backend native --duration-ms 20 --format json
	jq -e ".warnings.mixed and .threads[0].cpu == ${cpus[1]}" <<<"$output"
	"$SPINCTL" run --backend native --duration-ms 20 --threads 1 --format json |
		jq -e '.warnings.mixed == null'
	c2c --format json | jq -e '.pairs[0].cores == "mixed"'
}
