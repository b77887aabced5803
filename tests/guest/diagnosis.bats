# SPDX-License-Identifier: GPL-2.0-only
# spinctl trace and doctor against a real kernel, and what modinfo says.
# shellcheck disable=SC2016 # the guest expands it

load ../helpers

setup_file() { guest_start --cpus 3 --append 'isolcpus=2 nohz_full=2'; }
teardown_file() { guest_stop; }

setup() {
	guest_load_module
	guest 'rm -rf /tmp/t; mkdir /tmp/t'
}

# assert_finding CHECK STATUS PATTERN, of the JSON in $output.
assert_finding() {
	jq -e --arg check "$1" --arg status "$2" --arg pattern "$3" '.findings[] |
		select(.check == $check) | .status == $status and (tostring | test($pattern))' <<<"$output"
}

# assert_tidy FILES: no trace buffer is left, and no other file.
assert_tidy() {
	[[ $(guest 'ls -A /sys/kernel/tracing/instances; ls -A /tmp/t' | xargs) == "$1" ]]
}

@test "modinfo describes every parameter" {
	built=$(vm --build-only)
	described=$(PATH=$PATH:/sbin modinfo -F parm "$built/spinmod.ko")
	keys=$(guest "cat $DEBUGFS/params" | awk '/^[a-z]/ { print $1 }')
	[[ $keys == impl* ]]
	for key in $keys; do
		grep -qE "^$key:.{10}" <<<"$described"
	done
	run -1 grep -vE '^[a-z_]+:[^(].{9}' <<<"$described"
}

@test "trace names what held up the slowest waits, and trace-cmd opens the file" {
	# Each wait is for a holder that keeps the lock for longer than the kernel's tick.
	run -0 --separate-stderr guest 'cd /tmp/t; spinctl trace -o "a b;c" --record run.rec --top 5 \
		--hold-ns 5000000 --trace-ns 100000 --slice-us 100000 --duration-ms 2000 --format json'
	jq -e '.status == "ok" and .config.trace_ns == 100000' <<<"$output"
	jq -e '.trace.slowest | length >= 1 and length <= 5 and . == sort_by(-.wait_ns)' <<<"$output"
	jq -e 'all(.trace.slowest[]; .wait_ns as $wait | all(.interruptions[]; .ns <= $wait))' <<<"$output"
	jq -e 'any(.trace.slowest[].interruptions[]; .cause == "irq local_timer")' <<<"$output"
	longest=$(jq '.trace.slowest[0].wait_ns' <<<"$output")

	guest 'trace-cmd report -i "/tmp/t/a b;c"' >"$BATS_TEST_TMPDIR/report"
	for event in spinmod_{run_start,slice,run_end} sched_switch local_timer_entry; do
		grep -q " $event: " "$BATS_TEST_TMPDIR/report"
	done
	[[ $(grep -o 'wait_ns=[0-9]*' "$BATS_TEST_TMPDIR/report" | sort -t= -k2n | tail -n 1) == \
		"wait_ns=$longest" ]]
	guest 'grep -q "^warning traced=" /tmp/t/run.rec'
	assert_tidy 'a b;c run.rec'
}

@test "a failed run exits 1, and its trace is kept" {
	run -1 guest 'cd /tmp/t; spinctl trace --fault hold --duration-ms 3000'
	[[ $output == *'the run ended as stuck'* ]]
	guest 'trace-cmd report -i /tmp/t/trace.dat | grep -q "spinmod_run_end: *status=stuck"'
	assert_tidy trace.dat
}

# bats test_tags=slow
@test "a signal ends a trace, and leaves no tracing behind" {
	start='cd /tmp/t; spinctl trace --duration-ms 60000 & until ps | grep -q "[s]pinmod/0"; do
		sleep 0.1; done'
	run -1 guest "$start; kill -TERM \$!; wait \$!"
	[[ $output == *'the run ended as aborted'* ]]
	assert_tidy trace.dat
	guest "$start; kill -KILL \$!; while pidof trace-cmd; do sleep 0.1; done >/dev/null
		! ls /sys/kernel/tracing/instances | grep ."
}

@test "a trace that cannot be made says why, and the old file stays" {
	guest 'echo old >/tmp/t/trace.dat'
	run -2 guest 'spinctl trace -o /tmp/t/missing/trace.dat'
	[[ $output == *'No such file or directory'* ]]
	run -2 guest 'spinctl trace -o /tmp/t'
	[[ $output == *'needs a regular file'* ]]
	run -1 guest 'cd /tmp/t; PATH=/nonexistent /usr/local/bin/spinctl trace'
	[[ $output == *'install the package trace-cmd'* ]]
	run -1 guest 'cd /tmp/t; rmmod spinmod; spinctl trace'
	[[ $output == *'not loaded'* ]]
	[[ $(guest 'cat /tmp/t/trace.dat') == old ]]
	assert_tidy trace.dat
}

@test "doctor finds the isolated CPUs, and a record has them too" {
	run -0 guest 'spinctl doctor --format json'
	assert_finding module ok loaded
	assert_finding debugfs ok mounted
	assert_finding privileges ok root
	assert_finding isolcpus note '"2: '
	assert_finding nohz_full ok 'CPUs 2 '
	fix=$(jq -r '.findings[] | select(.check == "isolcpus") | .commands | join("; ")' <<<"$output")
	run -0 guest "$fix --duration-ms 50 --format json"
	jq -e '.threads[0].cpu == 2 and (.machine | .isolcpus == "2" and .nohz_full == "2")' <<<"$output"
}

@test "an isolated CPU is used only if it is asked for, by either backend" {
	for backend in kernel native; do
		run -0 guest "spinctl run --backend $backend --duration-ms 200 --cpus 1,2 --format json"
		jq -e '[.threads[].cpu] == [1, 2]' <<<"$output"
		run -0 guest "spinctl run --backend $backend --duration-ms 200 --format json"
		jq -e '[.threads[].cpu] == [0, 1]' <<<"$output"
	done
}

@test "a cgroup's CPU quota is named by doctor, and by a native run that it throttles" {
	guest 'cd /sys/fs/cgroup && mount -t cgroup2 none . && cd "$PWD" &&
		echo +cpu >cgroup.subtree_control && mkdir half && echo 50000 100000 >half/cpu.max'
	enter='echo 0 >/sys/fs/cgroup/half/cgroup.procs'
	run -0 guest "$enter && spinctl doctor --format json"
	assert_finding cpu_quota warning '0.5 of 3 CPUs'
	run --separate-stderr guest "$enter && spinctl run --backend native --duration-ms 200"
	[[ $output == *'quota'*0.5* ]]
}

@test "doctor sees other load" {
	run -0 guest 'yes >/dev/null & spinctl doctor --format json; kill $!'
	assert_finding load warning 'other work'
}

@test "doctor tells a user that it takes root" {
	run -0 guest 'start-stop-daemon -S -c nobody -x /usr/local/bin/spinctl -- doctor --format json'
	assert_finding privileges blocker sudo
}

@test "doctor does not mount debugfs, but its fix does" {
	run -0 guest 'umount /sys/kernel/debug && spinctl doctor --format json'
	assert_finding debugfs blocker 'not mounted'
	fix=$(jq -r '.findings[] | select(.check == "debugfs") | .commands[0]' <<<"$output")
	run -1 guest 'grep debugfs /proc/mounts'
	run -0 guest "$fix && spinctl doctor --format json"
	assert_finding debugfs ok mounted
}

# Last, since only a reboot lifts it.
@test "doctor sees lockdown, and says how to sign the module that it refuses" {
	run -0 guest 'mount -t securityfs none /sys/kernel/security && spinctl doctor --format json'
	assert_finding lockdown ok none
	run -0 guest 'rmmod spinmod && echo integrity >/sys/kernel/security/lockdown &&
		spinctl doctor --format json'
	assert_finding lockdown blocker integrity
	assert_finding secure_boot blocker sign-file
	run ! guest 'insmod spinmod.ko'
}
