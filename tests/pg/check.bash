# SPDX-License-Identifier: GPL-2.0-only
# What the tests and the benchmark of the interleaving check share. They set ROOT and TREE.

# mutate [cc=X] 'SEED...' SCHEDULES PATCH...: build TREE once, and see tests/pg/mutate.
mutate() {
	local settings=()

	[[ $1 != cc=* ]] || { settings=("$1") && shift; }
	"$ROOT/build/tests/pg-sides" server "$(printf '%q ' "$ROOT/tests/pg/mutate" "$@")" \
		"${settings[@]}" "$TREE" 3>&-
}

# results FILE: print "PATCH STATUS SCHEDULES PROBLEM" for each search in mutate's output.
results() {
	awk -F '\t' '$3 ~ /^(ok|unchecked|stuck|violation)$/ { print $1, $3, $4, $6 }' "$1"
}

# patches_like PREFIX: the names in tests/pg/patches/check.sh that fit every release and machine.
patches_like() {
	sed -n "s/^patch_\\($1[a-z0-9-]*\\)().*/\\1/p" "$ROOT/tests/pg/patches/check.sh" |
		grep -v -e buffer -e x86
}
