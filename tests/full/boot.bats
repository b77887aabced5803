#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# On each of the other architectures the module builds, loads, runs a lock and follows every chain.

load ../helpers

# assert_works ATOMICS OPTION...: the guest has those kinds of atomics, as JSON.
assert_works() {
	local line='spinctl line --slice-us 100000 --duration-ms 100 --rounds 1 --format json'

	run -0 --separate-stderr vm "${@:2}" -- "insmod spinmod.ko impl=cas threads=2 duration_ms=200 &&
		tail -n 1 $DEBUGFS/result && $line --state modified &&
		$line --op load && rmmod spinmod"
	[[ ${lines[0]} == 'end status=ok '* ]]
	jq -e --argjson atomics "$1" '.machine.backend == "kernel" and .warnings.failed == null and
		(.costs | length == 7 * ($atomics | length) and (map(.atomics) | unique) == $atomics and
			any(.ns > 0))' <<<"${lines[1]}"
	# An emulated load can be too quick to time, which leaves its cell empty.
	jq -e '.warnings.failed == null and (.costs | any(.ns > 0) and all(.ns > 0 or .reason))' <<<"${lines[2]}"
}

@test "arm64" {
	assert_works '["llsc", "lse"]' --arch arm64
}

@test "arm64 without LSE" {
	assert_works '["llsc"]' --arch arm64 --cpu cortex-a72
}

@test "ppc64le" {
	assert_works '[null]' --arch ppc64le
}

@test "riscv64" {
	assert_works '[null]' --arch riscv64
}
