#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The main job, the module's files, and spinctl on the kernel backend.

load ../helpers
load module

setup_file() {
	guest_start --cpus 4
}

# refuses CONFIG REASON: "run" does, in those words, and the last result is kept.
refuses() {
	run -1 guest "echo '$1' >$DEBUGFS/run"
	[[ $output == *'Invalid argument'* ]]
	run -0 guest "cat $DEBUGFS/error && cmp /tmp/before $DEBUGFS/result"
	[[ $output == *"$2"* ]]
}

bad_configs() {
	cat <<'EOF'
thread=4|unknown key
impl=nonesuch|impl=nonesuch: unknown lock; allowed: bit-lock, busted,
threads=0|threads=0: out of range; allowed: 1 to
threads=5|threads=5: more threads than CPUs; allowed: 1 to 4
threads=5 context=noirq|threads=5: more threads than CPUs
cpus=0,1,0|CPU 0 is repeated
cpus=0,3|cpus=0,3: CPU 3 is offline
cpus=1025|cpus=1025: CPU 1025 is offline
threads=18446744073709551617|out of range
duration_ms=3600001|duration_ms=3600001: out of range
slice_us=100001|slice_us=100001: out of range; allowed: 10 to 100000
hold_ns=-1|hold_ns=-1: not a whole number
EOF
}

# with_cpu3_offline_for CONFIG COMMAND...
with_cpu3_offline_for() {
	[[ $1 != cpus=0,3 ]] || guest 'echo 0 >/sys/devices/system/cpu/cpu3/online'
	"${@:2}"
	[[ $1 != cpus=0,3 ]] || guest 'echo 1 >/sys/devices/system/cpu/cpu3/online'
}

insmod_refuses() {
	run -1 guest "dmesg -c >/dev/null; insmod spinmod.ko $1"
	run -0 guest "dmesg && ! ls $DEBUGFS /sys/module/spinmod 2>/dev/null"
	[[ $output == *"spinmod: "*"$2"* ]]
}

@test "insmod starts a run, and hist waits for it" {
	run -0 guest "rmmod spinmod && insmod spinmod.ko impl=cas threads=4 && cat $DEBUGFS/hist"
	[ "${lines[0]}" = '# spinmod    cas, pound, 4 threads: ok' ]
	grep -x '# given      impl=cas threads=4' <<<"$output"
	for label in throughput handoffs fairness waiting transfer acquire noise; do
		grep "^# $label " <<<"$output"
	done
	[[ $output == *'checked: 0 violations'* ]]
	# The rows are for awk: each starts where the last one ends.
	awk '!/^#/ { bad += $1 >= $2 || (rows++ && $1 != high); high = $2; samples += $3 }
		END { exit bad || !samples }' <<<"$output"
	[ "$(wc -L <<<"$output")" -le 72 ]
}

@test "trace-cmd records a run" {
	run -0 guest 'cd /tmp && trace-cmd record -e spinmod spinctl run --impl tas --threads 4 &&
		trace-cmd report'
	[[ $output == *'tas, pound, 4 threads: ok'* ]]
	[[ $output =~ spinmod_run_start:\ +impl=tas\ threads=4\ workload=pound ]]
	[[ $output =~ spinmod_slice:\ +thread=3\ kind=bare ]]
	[[ $output =~ spinmod_run_end:\ +status=ok\ ops=[1-9] ]]
	[[ $output != *spinmod_slow_acquire* ]]
}

@test "trace=1 leaves all four events of the load-time run for trace-cmd extract" {
	run -0 guest "rmmod spinmod && cd /tmp && echo 1 >/sys/kernel/tracing/tracing_on &&
		insmod /work/spinmod.ko impl=cas threads=1 trace=1 trace_ns=1 $BRIEF &&
		cat $DEBUGFS/result >/dev/null && trace-cmd extract && trace-cmd report"
	[[ $output == *spinmod_run_start:*impl=cas*spinmod_slice:*spinmod_run_end:*status=ok* ]]
	[[ $output =~ spinmod_slow_acquire:\ +thread=0\ lock=0\ wait_ns=[1-9] ]]
}

@test "a bare insmod stays idle, and the files are root's alone" {
	run -0 guest "cd $DEBUGFS && stat -c '%n %a %U' * | xargs"
	expected='buckets 400 root error 400 root hist 400 root impls 400 root params 400 root'
	[ "$output" = "$expected result 400 root run 600 root" ]
	[[ $(guest "cat $DEBUGFS/hist") == '# no run yet'* ]]
	[ -z "$(guest "cat $DEBUGFS/error")" ]
	run -1 guest "cat $DEBUGFS/result"
	[[ $output == *'No data'* ]]
	run -1 guest 'spinctl hist'
	[[ $output == *'no run yet'* ]]
}

@test "params and modinfo describe every key of a record, and impls the locks" {
	keys=$(json "threads=1 $BRIEF" | jq -r '.config | keys[]')
	params=$(guest "cat $DEBUGFS/params")
	described=$(guest 'strings spinmod.ko | grep ^parm=')
	[[ $keys == *spins_per_delay* ]]
	for key in $keys; do
		grep -q "^$key  *[A-Za-z1]" <<<"$params"
		grep -q "^parm=$key:." <<<"$described"
	done
	run -0 guest "cat $DEBUGFS/impls"
	for lock in pg tas cas empty busted; do
		grep "^$lock " <<<"$output" | grep -v unavailable
	done
	grep '^pthread-mutex  *unavailable: .*native' <<<"$output"
}

@test "run's descriptor, result, hist and buckets agree" {
	samples=$(json "impl=tas threads=1 $BRIEF" | jq .hist.acquire.count)
	((samples > 0))
	guest "cmp /tmp/record $DEBUGFS/result"
	for file in hist buckets; do
		[ "$(guest "awk '!/^#/ { n += \$3 } END { print n }' $DEBUGFS/$file")" = "$samples" ]
	done
}

@test "a reader has a snapshot, and each write to one descriptor starts its record afresh" {
	run -0 guest "cd $DEBUGFS && exec 3<>run && for label in first second; do
			echo label=\$label threads=1 $BRIEF >&3 && cat <&3 >/tmp/\$label
			[ \$label = second ] || exec 4<result
		done && cmp /tmp/first - <&4 && cmp /tmp/second result && cat /tmp/second"
	[[ $output == 'spinmod-record 1'*' label=second'* ]]
}

@test "each context runs, and only noirq takes no interrupts" {
	for context in nopreempt preempt noirq; do
		run -0 json "context=$context threads=2 duration_ms=200 warmup_ms=0"
		holds ".status == \"ok\" and .config.context == \"$context\" and .summary.violations == 0"
		holds "(.summary.irqs == 0) == (\"$context\" == \"noirq\")"
	done
}

@test "a backoff sleeps only with context=preempt" {
	config='threads=2 spins_per_delay=1 hold_ns=100000 duration_ms=200 warmup_ms=0'
	holds '.summary | .sleeps > 0 and .sleep_ns >= .sleeps * 1e6' "$(json "$config context=preempt")"
	holds '.summary | .sleeps > 0 and .sleep_ns == 0' "$(json "$config context=nopreempt")"
}

@test "run refuses bad input in words, and keeps the last result" {
	guest "echo threads=1 $BRIEF >$DEBUGFS/run && cp $DEBUGFS/result /tmp/before"
	while IFS='|' read -r config reason; do
		with_cpu3_offline_for "$config" refuses "$config" "$reason"
	done < <(bad_configs)
	refuses 'frobnicate=1' 'frobnicate=1: unknown key; allowed: impl, threads,'
	refuses 'cas' 'expected key=value'
	refuses '' 'empty config'

	guest "echo threads=1 $BRIEF >$DEBUGFS/run"
	[ -z "$(guest "cat $DEBUGFS/error")" ]
}

@test "run refuses a megabyte, and bytes that are not text" {
	guest "echo threads=1 $BRIEF >$DEBUGFS/run && cp $DEBUGFS/result /tmp/before"
	for case in '1M:too long: 1048576 bytes' '64:NUL byte'; do
		run -1 guest "dd if=/dev/zero of=$DEBUGFS/run bs=${case%%:*} count=1"
		run -0 guest "cat $DEBUGFS/error && cmp /tmp/before $DEBUGFS/result"
		[[ $output == *"${case#*:}"* ]]
	done
}

@test "a refusal does not wait for the run in progress" {
	run -0 guest "rmmod spinmod && insmod spinmod.ko threads=1 duration_ms=3600000 &&
		! echo threads=5 2>/dev/null >$DEBUGFS/run && cat $DEBUGFS/error"
	[[ $output == *'more threads than CPUs'* ]]
}

@test "insmod refuses bad input, with the reason in the kernel's log" {
	guest 'rmmod spinmod'
	while IFS='|' read -r config reason; do
		with_cpu3_offline_for "$config" insmod_refuses "$config" "$reason"
	done < <(bad_configs)
	insmod_refuses THREADS=4 'did you mean threads=4?'
}

@test "case, spaces, tabs, CRLF and a missing newline change nothing" {
	plain=$(json 'impl=cas threads=1 duration_ms=5 warmup_ms=0' | jq -c .config)
	for text in 'IMPL=CAS Threads=1 DURATION-MS=5 warmup_ms=0\n' \
		'  impl = cas\tthreads=1   duration_ms=5\t\twarmup_ms=0  \n\n' \
		'impl=cas\r\nthreads=1\r\nduration_ms=5\r\nwarmup_ms=0\r\n' \
		'impl=cas threads=1 duration_ms=5 warmup_ms=0'; do
		run -0 guest "echo impl=tas threads=1 $BRIEF >$DEBUGFS/run && printf '$text' >/tmp/config &&
			dd if=/tmp/config of=$DEBUGFS/run status=none && spinctl hist --format json"
		holds ".config == $plain"
	done
	run -0 guest "rmmod spinmod &&
		insmod spinmod.ko \"\$(printf 'impl=CAS \t threads=1 duration-ms=5 warmup_ms=0\r')\" &&
		spinctl hist --format json"
	holds ".config == $plain"
}

@test "busted ends as a violation: the write succeeds, and spinctl exits 1" {
	busted='--impl busted --threads 2 --hold-ns 1000 --duration-ms 60000'
	run -1 --separate-stderr guest "spinctl run $busted --format json"
	holds '.status == "violation" and .summary.violations > 0'
	run -0 guest "echo impl=busted hold_ns=1000 duration_ms=60000 >$DEBUGFS/run && cat $DEBUGFS/hist"
	[[ ${lines[0]} == *': violation' && $output != *throughput* ]]
}

@test "the CPUs that spinctl chooses for the module are not marked as given" {
	run -0 guest 'spinctl run --impl cas --duration-ms 50 --format json'
	holds '.run.given == "impl,duration_ms"'
}

@test "spinctl run and hist print the module's run in every format" {
	for command in 'run --impl cas --cpus 2 --duration-ms 20 --warmup-ms 0' hist; do
		run -0 guest "spinctl $command --format json"
		holds '.status == "ok" and .config.impl == "cas" and [.threads[].cpu] == [2]'
		holds '.machine.backend == "kernel" and .config.context == "nopreempt"'
		holds '.summary | .ops > 0 and (.ns_per_op * .ops / .measured_ns - 1 | fabs) < 0.001'
		run -0 guest "spinctl $command --format csv"
		[[ ${lines[0]} == status,impl,threads,cpus,* && ${lines[1]} == ok,cas,1,2,* ]]
		run -0 guest "spinctl $command --format record >/tmp/record && spinctl show /tmp/record"
		[ "${lines[0]}" = '# spinmod    cas, pound, 1 thread: ok' ]
		run -0 guest "spinctl $command"
		[ "${lines[0]}" = '# spinmod    cas, pound, 1 thread: ok' ]
	done
	[ "$output" = "$(guest "cat $DEBUGFS/hist")" ]
	run -2 guest 'spinctl run --threads 5'
	[[ $output == *'more threads than CPUs'* ]]
}

@test "spinctl list shows the module's locks in every format" {
	locks=$(guest "grep -v unavailable $DEBUGFS/impls" | awk '{ print $1 }')
	[ "$(guest 'spinctl list --backend kernel --format json' |
		jq -r '.locks[] | select(.available).name')" = "$locks" ]
	[ "$(guest 'spinctl list --backend kernel --format csv' |
		awk -F, '$1 == "lock" && $3 == "yes" { print $2 }')" = "$locks" ]
	# With no backend named, what can run natively is available too.
	run -0 guest 'spinctl list'
	grep '^  qspinlock  *the' <<<"$output"
	grep '^  futex  *spins' <<<"$output"
}

@test "counters count software events, and never give 0 for want of a PMU" {
	run -0 json 'counters=task-clock,context-switches,cycles,r01a2 threads=1 duration_ms=100'
	holds '.counters["task-clock"].count > .summary.measured_ns / 2'
	holds '.counters["context-switches"].count | type == "number"'
	# Under KVM there may be a PMU.
	holds '.counters.cycles | .count > 0 or (.count == null and (.error | test("no counter")))'
	holds '(.machine.emulated | not) or ([.counters.cycles.count, .counters.r01a2.count] == [null, null])'
}

@test "a user who is not root gets exit 1 and the reason" {
	for command in run hist; do
		run -1 guest "start-stop-daemon -S -c nobody -x /usr/local/bin/spinctl -- $command"
		[[ $output == *'Permission denied'*"root's alone"* ]]
	done
}

# Last, because nothing undoes it.
@test "under lockdown the load-time run can be read, and spinctl run says why it cannot" {
	run -0 guest "rmmod spinmod && insmod spinmod.ko impl=cas threads=1 $BRIEF &&
		mount -t securityfs none /sys/kernel/security &&
		echo integrity >/sys/kernel/security/lockdown && cat $DEBUGFS/hist && spinctl hist"
	[ "$(grep -c '^# spinmod    cas, pound, 1 thread: ok' <<<"$output")" = 2 ]
	run -1 guest 'spinctl run'
	[[ $output == *lockdown* ]]
}
