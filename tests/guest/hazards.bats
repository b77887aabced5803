#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Whatever happens to a run, it ends, and says what happened. Includes a short soak.

load ../helpers
load module

# Two nodes of one core each, whose SMT siblings are adjacent.
setup_file() {
	make -s -C "$ROOT" soak
	guest_start --smp sockets=2,cores=1,threads=2 --nodes 2 --add "$ROOT/build/soak"
}

soak() {
	GUEST_TIMEOUT=600 guest "rmmod spinmod && soak $*"
}

AN_HOUR='duration_ms=3600000'

@test "a thread that never arrives ends the run as stuck" {
	run -0 json "fault=absent context=noirq $AN_HOUR"
	holds '.status == "stuck" and (.run.reason | test("stopped responding|never started"))'
	holds '.status == "stuck"' "$(json "fault=absent threads=1 $AN_HOUR")"
}

@test "a holder that never releases ends the run as stuck, however short or long it is" {
	for config in "context=noirq $AN_HOUR" "context=preempt $BRIEF"; do
		run -0 json "fault=hold $config"
		holds '.status == "stuck" and (.run.reason | test("no thread acquired"))'
	done
}

@test "a CPU can go offline during a run, which ends as disturbed" {
	online=/sys/devices/system/cpu/cpu2/online
	run -0 guest "echo cpus=0,2 context=noirq $AN_HOUR >$DEBUGFS/run &
		$AWAIT_RUN; echo 0 >$online; wait \$! && cp $DEBUGFS/result /tmp/disturbed"
	run guest 'spinctl show --format json /tmp/disturbed 2>/dev/null'
	holds '.status == "aborted" and (.run.reason | test("^disturbed"))'

	# Its sibling now stands for the core.
	run -0 json "threads=3 $BRIEF"
	guest "echo 1 >$online"
	holds '[.threads[].cpu] == [0, 3, 1]'
}

@test "a run holds up neither a static key nor the hotplug of another CPU, and cannot be moved" {
	run -0 guest "rmmod spinmod && insmod spinmod.ko cpus=0,1 $AN_HOUR && set -e
		for state in 0 1; do echo \$state >/sys/devices/system/cpu/cpu3/online; done
		for state in 1 0; do echo \$state >/sys/kernel/tracing/events/sched/sched_switch/enable; done
		thread=\$(grep -ls '^spinmod/0' /proc/[0-9]*/comm | cut -d/ -f3)
		taskset -p 4 \$thread >/dev/null 2>&1 || grep Cpus_allowed_list /proc/\$thread/status"
	[ "${lines[-1]}" = $'Cpus_allowed_list:\t0' ]
}

@test "one thread goes to each core first, and spinctl keeps to its own CPUs" {
	holds '[.threads[].cpu] == [0, 2]' "$(json "$BRIEF")"
	run guest 'taskset a spinctl run --duration-ms 20 --format json'
	holds '[.threads[].cpu] == [1, 3]'
	run -2 guest 'taskset a spinctl run --cpus 0,1'
	[[ $output == *'CPU 0 is'* ]]
}

@test "the lock's node is chosen, verified and recorded" {
	holds '.summary.lock_node == 0 and .config.node == 0' "$(json "cpus=0 $BRIEF")"
	holds '.summary.lock_node == 1 and .config.node == 1' "$(json "cpus=2 $BRIEF")"
	holds '.summary.lock_node == 1' "$(json "cpus=0 node=1 $BRIEF")"
	run -1 guest "echo node=2 >$DEBUGFS/run"
	[[ $(guest "cat $DEBUGFS/error") == *'no such memory node; allowed: 0 1' ]]
}

@test "hold_ns agrees with the wall clock" {
	run -0 json 'threads=1 hold_ns=10000 duration_ms=300 warmup_ms=0'
	# A busy host can only make an operation longer, and the run outlast what it measured.
	holds '.summary | .ns_per_op > 9800 and .wall_ns > 0.98 * 300e6'
	hz=$(guest "awk '/^cpu MHz/ { print \$4 * 1e6; exit }' /proc/cpuinfo")
	holds "(.machine.emulated | not) or (.clock.hz / $hz - 1 | fabs) < 0.05"
}

@test "deep idle is held off during a run, and only then" {
	latency='od -An -td4 -N4 /dev/cpu_dma_latency'
	run -0 guest "$latency; echo threads=1 $AN_HOUR >$DEBUGFS/run &
		$AWAIT_RUN; until [ \$($latency) -lt 100 ]; do usleep 20000; done
		$latency; kill \$!; wait; $latency"
	read -rd '' before during after <<<"$output" || true
	((before > 1000 && during == 2 && after == before))
}

@test "an open file keeps the module, and rmmod ends a load-time run" {
	for file in run hist; do
		run -0 guest "exec 3<$DEBUGFS/$file && ! rmmod spinmod && cat <&3"
	done
	guest "rmmod spinmod && insmod spinmod.ko context=noirq $AN_HOUR && rmmod spinmod"
	run -1 guest 'grep -s ^spinmod /proc/[0-9]*/comm /proc/modules | grep .'
}

@test "a reader and a writer that wait their turn can be killed, and the run goes on" {
	run -0 guest "rmmod spinmod && insmod spinmod.ko threads=1 $AN_HOUR
		cat $DEBUGFS/hist & reader=\$!
		echo impl=cas >$DEBUGFS/run & writer=\$!
		for pid in \$reader \$writer; do
			until grep -q spinmod /proc/\$pid/stack; do usleep 20000; done
			kill \$pid; wait \$pid 2>/dev/null; echo \$?
		done
		grep -hs ^spinmod/ /proc/[0-9]*/comm"
	[ "${lines[*]}" = '143 143 spinmod/0' ]
}

@test "Ctrl-C makes spinctl print what it has measured, and exit 1" {
	run -1 --separate-stderr guest "($AWAIT_RUN; usleep 300000; kill -INT \$\$) &
		exec spinctl run --threads 1 --duration-ms 3600000 --format json"
	holds '.status == "aborted" and (.run.reason | test("signal"))'
}

@test "after Ctrl-Z and fg, a comparison and a sweep go on" {
	local command

	for command in 'compare tas cas --budget 3' 'sweep --vary impl=tas,cas --budget 3'; do
		run -0 --separate-stderr guest "spinctl $command --threads 1 --format record &
			for _ in 1 2 3; do
				until grep -qs ^spinmod/0 /proc/[0-9]*/comm || ! kill -0 \$!; do :; done
				kill -STOP \$! && usleep 200000 && kill -CONT \$!
			done; wait \$!"
		[[ $output == *'end status=ok'* && $output != *'end status=aborted'* ]]
	done
}

@test "soak: a signal ends a run within a second" {
	soak kill
}

# bats test_tags=slow
@test "soak: 512 threads that think for 10 ms keep to their time, and hold nothing up" {
	soak crowded 1 1
}

# bats test_tags=slow
@test "soak: a run that does not fit is refused with its size, and nobody is killed" {
	soak memory
}

# bats test_tags=slow
@test "soak: a real-time task keeps a run's CPU" {
	soak hog
}

@test "soak: eight clients" {
	soak clients
}

@test "soak: noirq on every CPU" {
	soak noirq 1 1 4
}

@test "soak: random operations" {
	soak random 1 60
}
