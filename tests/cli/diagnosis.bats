# SPDX-License-Identifier: GPL-2.0-only
# spinctl doctor on this machine, and what spinctl trace refuses.

load ../helpers

setup() { cd "$BATS_TEST_TMPDIR" || return; }

@test "doctor makes every check, and whatever is not ok has a fix" {
	run -0 --separate-stderr "$SPINCTL" doctor --format json
	jq -e '["headers", "secure_boot", "lockdown", "debugfs", "privileges", "hypervisor",
		"governor", "turbo", "smt", "mixed_cores", "clock", "clock_sync", "isolcpus",
		"nohz_full", "load"] - [.findings[].check] == []' <<<"$output"
	jq -e 'all(.findings[]; (.status == "ok") == (.fix == null))' <<<"$output"
	jq -e --arg kernel "$(uname -r)" '.machine | .kernel == $kernel and .clock_step_ns > 0' \
		<<<"$output"
}

@test "doctor's table fits a mail, and its CSV has the same checks" {
	"$SPINCTL" doctor >table
	run -1 grep -P '^.{73}|[^ -~]' table
	"$SPINCTL" doctor --format csv >rows
	[[ $(head -n 1 rows) == check,status,finding,fix,commands* ]]
	diff <(awk '/^(ok|note|warning|blocker) / { print $2 }' table | sort) \
		<(sed 1d rows | cut -d, -f1 | sort)
}

@test "doctor --strict fails on a warning" {
	SPINMOD_EMULATED=1 run -0 "$SPINCTL" doctor
	SPINMOD_EMULATED=1 run -1 "$SPINCTL" doctor --strict
	[[ $output == *mislead*hypervisor*warning*hypervisor*'the CPU is emulated'* ]]
}

@test "doctor on one CPU does not claim that the counters agree" {
	cpu=$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)
	run -0 taskset -c "$cpu" "$SPINCTL" doctor --format json
	jq -e '.machine | .skew_pairs == 0 and .skew_max_ns == null' <<<"$output"
}

@test "a record has doctor's facts" {
	facts='.machine | {headers, secure_boot, lockdown, debugfs, privileges, hypervisor, turbo, smt,
		cpu_kinds, clocksource, isolcpus, nohz_full, modules}'
	"$SPINCTL" run --backend native --threads 1 --duration-ms 5 --warmup-ms 0 -o run.rec >/dev/null
	"$SPINCTL" show run.rec --format json >run.json
	jq -e '.machine | .privileges and .smt and .load' run.json
	diff <(jq "$facts" run.json) <("$SPINCTL" doctor --format json | jq "$facts")
}

@test "doctor refuses what it cannot do" {
	run -2 "$SPINCTL" doctor --format record
	HWLOC_SYNTHETIC='core:2 pu:1' run -2 "$SPINCTL" doctor
	[[ $output == *HWLOC_SYNTHETIC* ]]
}

@test "trace refuses bad input before it writes anything" {
	mkdir empty && cd empty
	run -2 "$SPINCTL" trace --backend native
	[[ $output == *'only the module has trace events'* ]]
	run -2 "$SPINCTL" trace --top 0
	[[ $output == *'top=0: allowed'* ]]
	run -2 "$SPINCTL" trace --cpus 4000
	run -2 "$SPINCTL" trace -o same --record same
	[[ -z $(ls -A) ]]
}
