#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# spinctl compare and sweep, through the module.

load ../helpers

setup_file() { guest_start; }
teardown_file() { guest_stop; }

setup() { guest_load_module; }

@test "compare runs its rounds in the module" {
	run -0 --separate-stderr guest 'spinctl compare tas tas,hold_ns=200000 --threads 1,2 --budget 2 --format json'
	jq -e '.machine.backend == "kernel" and .emulated == .machine.emulated' <<<"$output"
	jq -e '[.comparisons[] | [.threads, .config.context]] == [[1, "nopreempt"], [2, "nopreempt"]]' <<<"$output"
	jq -e '.comparisons[0].ratio < 0.5' <<<"$output"
}

@test "sweep lists the thread counts that the module cannot run, and resumes" {
	run -0 --separate-stderr guest 'spinctl sweep --threads 1-3 --repeats 1 --duration-ms 20 -o /tmp/s.rec >/dev/null &&
		spinctl sweep --resume --repeats 2 -o /tmp/s.rec --format json'
	jq -e '.machine.backend == "kernel" and [.points[] | [.at.threads, .runs]] == [[1, 2], [2, 2]]' <<<"$output"
	jq -e '[.skipped[].at.threads] == [3]' <<<"$output"
}

@test "a survey uses the module, and user space for the locks that only it has" {
	run -0 --separate-stderr guest 'spinctl survey --dry-run --format json'
	jq -e '.tasks | (map(select(.backend == "native").experiment) | unique) ==
		["spin-vs-futex", "stalled-holder"] and any(.experiment == "scheduler-noise")' <<<"$output"
	run -0 --separate-stderr guest 'timeout 8 spinctl survey --budget 30 -o /tmp/s.rec.gz >/dev/null
		spinctl show /tmp/s.rec.gz'
	[[ ${output//$'\n'/ } == *'measured in the kernel'* ]]
	run -2 guest 'rmmod spinmod && spinctl survey --resume -o /tmp/s.rec.gz'
	[[ $output == *'needs the module'* ]]
}
