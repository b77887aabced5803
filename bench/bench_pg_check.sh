#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# What the interleaving check adds to a new patch, and how surely it catches known bugs.
#
# SEEDS is the number of searches for each bug, and RUNS the number of new patches.
set -euo pipefail
export LC_ALL=C

ROOT=$(realpath "${0%/*}/..")
# shellcheck source=bench/target.bash
. "$ROOT/bench/target.bash"
# shellcheck source=tests/pg/check.bash
. "$ROOT/tests/pg/check.bash"

SEEDS=${SEEDS:-20}
RUNS=${RUNS:-3}
# Timed alone, each of these passes as faster, or as no different.
CLASSIC_BUGS='bug-no-second-attempt bug-update-wakes-nobody bug-update-looks-first
	bug-wakeup-clears-waiters bug-conditional-reads-then-adds'

TREE=$("$ROOT/scripts/pg-source" 18)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
status=0

# A right patch costs most, since the search runs to its end. No cache has seen these.
# shellcheck disable=SC2016 # the step's shell expands them
timing='for i in $(seq '"$RUNS"'); do
	rm -rf check
	sed -i "\$a int unseen_$$_$(date +%s);" build/src/backend/storage/lmgr/lwlock.c
	began=$(date +%s.%N)
	spinmod/pg/check/run 1 0 "" LWLockAcquire | grep "^ok" >/dev/null || exit 1
	awk "BEGIN { print $(date +%s.%N) - $began }"
done'
"$ROOT/build/tests/pg-sides" server "$timing" "$TREE" >"$work/seconds" 2>"$work/log" ||
	{ cat "$work/log" >&2 && exit 1; }
target 'pg: s that the check adds to a new patch' "$(sort -g "$work/seconds" | tail -n 1)" 0 15 \
	"the slowest of $RUNS" || status=1

# shellcheck disable=SC2086 # a list of names
mutate "$(seq -s ' ' "$SEEDS")" 0 $CLASSIC_BUGS >"$work/found" 2>"$work/log" ||
	{ cat "$work/log" >&2 && exit 1; }
for bug in $CLASSIC_BUGS; do
	read -r share most < <(results "$work/found" | awk -v bug="$bug" -v seeds="$SEEDS" '
		$1 == bug && $2 ~ /stuck|violation/ { caught++; if ($3 > most) most = $3 }
		END { print caught / seeds, most + 0 }')
	target "pg: seeds that catch ${bug#bug-}" "$share" 0.95 1 \
		"of $SEEDS, within $most schedules" || status=1
done
exit $status
