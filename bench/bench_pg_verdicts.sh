#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Whether spinctl pg's verdicts are true: no winner where there is none, and a real 5% found.
# RUNS (10) comparisons look for the 5%, and the one against itself has BUDGET (84) seconds.
# shellcheck source=bench/pg/common.bash
. "${0%/*}/pg/common.bash"

RUNS=${RUNS:-10}
status=0 found=0

pg "$tree" "$tree" --lock all --threads 1,2 --budget "${BUDGET:-84}" >self.json
read -r winners rows < <(jq -r '[.comparisons[].verdict] |
	"\(map(select(. == "faster" or . == "slower" or . == "depends")) | length) \(length)"' self.json)
target 'pg: winners in 20 rows, against itself' "$(jq -n "20 * $winners / $rows")" 0 1 \
	"$winners of $rows" || status=1

for ((run = 1; run <= RUNS; run++)); do
	pg "$tree" "$tree" --driver "$(driver pin-more.c 'EXTRA 0')" --driver "$(driver pin-more.c 'EXTRA 1')" \
		--lock driver --threads 1 --think-ns 0 --budget 10 --seed "$run" >"pin-$run.json"
	[[ $(jq -r '.comparisons[0].verdict' "pin-$run.json") != slower ]] || found=$((found + 1))
done
target 'pg: share of runs that find 5% in buffer-pin' "$(jq -n "$found / $RUNS")" 0.9 1 \
	"ratios: $(jq -rs 'map(.comparisons[0].ratio * 1000 | round / 1000) | join(" ")' pin-*.json)" || status=1
exit $status
