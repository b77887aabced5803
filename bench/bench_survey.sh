#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# How much a 2-minute survey decides, natively and in User-Mode Linux.
# SURVEY_BUDGET sets another time, and SURVEY_PLACES picks from "native uml".
# shellcheck disable=SC2016 # the variables are jq's
set -euo pipefail

root=$(realpath "${0%/*}/..")
# shellcheck source=bench/target.bash
. "$root/bench/target.bash"

budget=${SURVEY_BUDGET:-120}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# These two print a survey's JSON, and then the size of its file.
native() {
	"${SPINCTL:-$root/build/spinctl}" survey --backend native --budget "$budget" --format json \
		-o "$scratch/survey.rec.gz"
	wc -c <"$scratch/survey.rec.gz"
}

uml() {
	"$root/scripts/vm" --arch um --timeout 30000 -- "insmod spinmod.ko &&
		spinctl survey --backend kernel --budget $budget --format json -o /tmp/survey.rec.gz &&
		wc -c </tmp/survey.rec.gz"
}

# judge WHAT LOW HIGH FILTER: FILTER makes [value, detail] of $rows, $survey and $bytes.
judge() {
	local value detail

	IFS=$'\t' read -r value detail < <(jq --slurp --raw-output '. as [$survey, $bytes] |
		[$survey.experiments[].parts[].comparisons[]] as $rows | '"$4 | @tsv" "$scratch/json")
	target "$1" "$value" "$2" "$3" "$detail" || status=1
}

status=0
for place in ${SURVEY_PLACES:-native uml}; do
	case $place in
	native) native ;;
	uml) uml ;;
	*) echo "SURVEY_PLACES=$place: allowed: native, uml" >&2 && exit 2 ;;
	esac >"$scratch/json"
	judge "survey, $place: ratios undecided, %" 0 15 '
		($rows | map(select(.verdict == "inconclusive")) | length) as $open |
		[100 * $open / ($rows | length), "\($open) of \($rows | length), in \($survey.budget_s) s"]'
	judge "survey, $place: one-thread intervals in 2%, %" 90 100 '
		$rows | map(select(.config.threads == 1) |
			.low != null and (.high - .low) / 2 <= 0.02 * .ratio) |
		(map(select(.)) | length) as $narrow | [100 * $narrow / length, "\($narrow) of \(length)"]'
	judge "survey, $place: MB a minute" 0 5 \
		'[$bytes / 1e6 / ([$survey.budget_s / 60, 1] | max), "compressed"]'
done
exit $status
