#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# One backend of spinctl pg against a plain loop in the same servers, over all their link orders.
# Each of OPERATIONS has BUDGET (20) seconds.
# shellcheck source=bench/pg/common.bash
. "${0%/*}/pg/common.bash"

TURNS=1000
status=0

for name in ${OPERATIONS:-spin lwlock-shared buffer-pin}; do
	rm -f rounds.rec
	pg "$tree" "$tree" --driver "$(driver bare.c "BARE bare_${name//-/_}")" --lock "$name,driver" \
		--threads 1 --think-ns 0 --budget "${BUDGET:-20}" -o rounds.rec >/dev/null
	# Each server counts once, by its median round.
	read -r ours bare < <("$SPINCTL" show --each --format json rounds.rec | jq -rs --arg name "$name" '
		def ns($impl): map(select(.config.impl == $impl and .status == "ok")) |
			group_by([.plan.variant, .impl.placement]) |
			map(map(.summary.ns_per_op) | sort | .[length / 2 | floor]) | add / length;
		"\(ns($name)) \(ns("driver") / '$TURNS')"')
	# Far below 1, the plain loop would be the one at fault.
	target "pg: $name / a plain loop" "$(jq -n "$ours / $bare")" 0.85 1.03 \
		"$(printf '%.2f against %.2f ns' "$ours" "$bare")" || status=1
done
exit $status
