#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# scripts/run gets from a checkout to a histogram. No test loads a module on the host.
# shellcheck disable=SC2016,SC2154 # the text must not expand; bats sets stderr

load ../helpers

main_job() {
	"$ROOT/scripts/run" --no-load "$@" 3>&-
}

@test "an argument that is not KEY=VALUE is refused" {
	run -2 main_job threads
	[[ $output == *"'threads': must be KEY=VALUE"* ]]
	run -2 main_job threads=
	run -2 main_job --threads=2
}

@test "without the module there is a guest's histogram, and then the host's" {
	run -0 --separate-stderr main_job IMPL=cas ' threads=1	duration_ms=100 '
	[[ $stderr == *"in a virtual machine"*"from user space"* ]]
	[[ $output == *impl=cas*low_ns*impl=cas* ]]
}

@test "a key that exists only in the kernel is explained" {
	run -0 --separate-stderr main_job context=noirq duration_ms=100
	[[ $output == *context=noirq*low_ns* ]]
	[[ $stderr == *"not measured: context=noirq"* ]]
}

@test "the guest gets the CPUs that the host lacks" {
	cpu=$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)
	run -0 --separate-stderr taskset -c "$cpu" "$ROOT/scripts/run" --no-load threads=3 duration_ms=500
	[[ $output == *threads=3*low_ns* ]]
	[[ $stderr == *"threads=3 is more than this machine's 1 CPU"* ]]
}

@test "a failed run exits 1" {
	run -1 main_job impl=busted threads=2 duration_ms=500
	[[ $output == *violation* ]]
}

@test "a refused value reaches both sides as typed, and exits 2" {
	value='a'\''b$(x);*'
	run -2 --separate-stderr main_job "impl=$value"
	[ -z "$output" ]
	[[ $stderr == *"$value"*"from user space"*"$value"* ]]
}
