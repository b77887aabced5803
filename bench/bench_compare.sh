#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Whether compare's verdicts can be trusted, natively and in User-Mode Linux.
# RUNS (default 20) is how many comparisons of identical code there are natively; a third as many
# run in the module, and half as many ask whether tas or cas is faster. PARTS chooses among them.
# shellcheck disable=SC2016,SC2317 # the variables are jq's, and the parts are called by name
set -euo pipefail

root=$(realpath "${0%/*}/..")
# shellcheck source=bench/target.bash
. "$root/bench/target.bash"

RUNS=${RUNS:-20}
PARTS=${PARTS:-identical verdicts widths uml}
SHORT_BUDGET=1.25
CONTENDED='--threads 2 --backoff none'
SETTINGS=("$CONTENDED --think-ns 20" "$CONTENDED --think-ns 30" "$CONTENDED --think-ns 100"
	'--threads 2 --think-ns 0' '--threads 1')
PAIRS=('a b' 'c d' 'pg tas' 'a c' 'b d' 'd a')
# The second thinks for longer, so that it does about 5% less.
UNEQUAL="$CONTENDED think_ns=1000 think_ns=1055"

# One s_lock.h under four names.
header=$("$root/scripts/pg-headers" 18)
names="a=$header b=$header c=$header d=$header"
make -s -C "$root" -j"$(nproc)" BUILD=build/names PG_HEADERS="$names" spinctl

# These two make a comparison for each line of arguments, and print its JSON.
natively() {
	xargs -L1 "$root/build/names/spinctl" compare --backend native --format json
}

in_module() {
	local line commands='insmod spinmod.ko'

	while read -r line; do
		commands+=" && spinctl compare --backend kernel --format json $line"
	done
	PG_HEADERS=$names "$root/scripts/vm" --arch um -- "$commands"
}

# identical_lines COUNT: every setting with every pair, in turn.
identical_lines() {
	local i

	for ((i = 0; i < $1; i++)); do
		echo "${PAIRS[i % ${#PAIRS[@]}]} ${SETTINGS[i % ${#SETTINGS[@]}]} --seed $((1000 * i)) --budget $SHORT_BUDGET"
	done
}

# judge WHAT LOW HIGH FILTER JSON: FILTER makes [value, detail] of the array of results.
judge() {
	local value detail

	IFS=$'\t' read -r value detail < <(jq --slurp --raw-output \
		"def round(\$by): . * \$by | round / \$by; $4 | @tsv" <<<"$5")
	target "$1" "$value" "$2" "$3" "$detail" || status=1
}

# false_alarms WHERE COUNT JSON: a winner at any distance counts. One in twenty may have one.
false_alarms() {
	local rows="map(.comparisons[0] + {budget_s}) | select(length == $2)"

	judge "identical code, $1: winners in $2" 0 $((($2 + 19) / 20)) "$rows"' |
		[(map(select(any(., .modes[]; .verdict == "faster" or .verdict == "slower"))) | length),
		"\(.[0].budget_s) s each; \(map(select(.same_code)) | length) said to be the same code"]' "$3"
	judge "identical code, $1: intervals without 1" 0 $((($2 + 9) / 10)) "$rows"' |
		[(map(select(any(., .modes[]; .low and (.low > 1 or .high < 1)))) | length),
		"\(map(select(.low)) | length) had an interval; at least \(map(.placements) | min) addresses"]' "$3"
}

# verdicts WHERE JSON: how often the default comparison of tas and cas is decided.
verdicts() {
	judge "compare tas cas, $1: % with a verdict" 90 100 'map(.comparisons[0].verdict) |
		[100 * (map(select(. != "inconclusive")) | length) / length,
		(group_by(.) | map("\(length) \(.[0])") | join(", "))]' "$2"
}

# default_lines COUNT
default_lines() {
	seq --format 'tas cas --seed %g000' "$1"
}

# interval WHAT PERCENT JSON
interval() {
	judge "interval, +-%, $1" 0 "$2" '.[0].comparisons[0] | [50 * (.high - .low),
		"\(.low | round(1e4)) to \(.high | round(1e4)), from \(.pairs) pairs of \(.round_ms) ms"]' "$3"
	judge "time measuring, %, $1" 80 100 '.[0] |
		[100 * .measuring_s / .wall_s, "of \(.wall_s | round(10)) s"]' "$3"
}

part_identical() {
	false_alarms native "$RUNS" "$(identical_lines "$RUNS" | natively)"
}

part_verdicts() {
	verdicts native "$(default_lines $(((RUNS + 1) / 2)) | natively)"
}

part_widths() {
	# Sleeping against spinning: the ratio that short rounds are the most likely to get wrong.
	local both='backoff=none backoff=pg --threads 2 --think-ns 0'

	interval '1 thread' 1 "$(natively <<<'a b --threads 1')"
	interval '2 threads, backoff=none' 2 "$(natively <<<"a b $CONTENDED --think-ns 0")"
	interval '2 threads, sleeping' 4 "$(natively <<<'a b --threads 2 --think-ns 0')"
	judge 'a real 5% with 2 threads: % found' 90 100 'map(.comparisons[0]) |
		[100 * (map(select(any(., .modes[]; .verdict == "slower"))) | length) / length,
		"\(length) of 5 s; median ratio \(map(.ratio) | sort[length / 2 | floor] | round(1e3))"]' \
		"$(seq --format "$UNEQUAL --budget 5 --seed %g000" $(((RUNS + 1) / 2)) | natively)"
	judge "compare's ratio over that of long runs" 0.9 1.1 'map(.comparisons[0].ratio) |
		[.[0] / .[1], "backoff=pg over none: \(.[0] | round(1e3)), and \(.[1] | round(1e3)) in runs of 1 s"]' \
		"$(printf '%s\n' "$both" "$both --round-ms 1000 --budget 20" | natively)"
}

part_uml() {
	local identical=$(((RUNS + 2) / 3)) defaults=$(((RUNS + 1) / 2)) results

	results=$({
		identical_lines "$identical"
		echo "a b $CONTENDED --think-ns 0"
		default_lines "$defaults"
	} | in_module)
	false_alarms UML "$identical" "$(head -n "$identical" <<<"$results")"
	interval 'UML, backoff=none' 3 "$(sed -n "$((identical + 1))p" <<<"$results")"
	verdicts UML "$(tail -n "$defaults" <<<"$results")"
}

status=0
for part in $PARTS; do
	"part_$part"
done
exit $status
