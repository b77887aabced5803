# SPDX-License-Identifier: GPL-2.0-only
# A command's --help offers what applies to it, once.

load ../helpers

flags_of() {
	"$SPINCTL" "$1" --help | awk '/^  --/ { print $1 }'
}

@test "a command offers the parameters of its own workloads" {
	run -0 flags_of c2c
	[[ $output == *--lines* && $output == *--node* && $output != *--impl* && $output != *--state* ]]
	run -0 flags_of line
	[[ $output == *--atomics* && $output != *--hold-ns* && $output != *--workload* ]]
	run -0 flags_of trace
	[[ $output == *--shared-pct* && $output != *--op$'\n'* && $output != *--backend* ]]
	run -0 flags_of run
	[[ $output == *--impl* && $output == *--state* && $output == *--workload* ]]
}

@test "no command offers a flag twice" {
	local command

	for command in $("$SPINCTL" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z0-9]*\) .*/\1/p'); do
		[[ -z $(flags_of "$command" | sort | uniq -d) ]]
	done
}

@test "a flag that is not offered is still accepted, and never suggested" {
	HWLOC_SYNTHETIC='core:2 pu:1' "$SPINCTL" c2c --dry-run --backend native --workload pingpong --hold-ns 5
	run -2 "$SPINCTL" c2c --hold-nz 5
	[[ $output != *hold-ns* ]]
}
