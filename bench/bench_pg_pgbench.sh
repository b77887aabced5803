#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Whether pgbench, on a function written by hand, bears out the ratios of spinctl pg's operations.
# Both go through the link orders. Each of PATCHES has BUDGET (10) seconds, and pgbench three times that.
# shellcheck source=bench/pg/common.bash
. "${0%/*}/pg/common.bash"

BUDGET=${BUDGET:-10}
# So many operations that the round trip is under a hundredth of a transaction.
CALLS=1000000
ADT=src/backend/utils/adt

cp -a "$tree/." base
sed -i 's/^int4gcd(/unused_gcd(/' base/$ADT/int.c
cat "$root/bench/pg/by-hand.c" >>base/$ADT/int.c

# against PATCH KIND BACKENDS OPERATION [FLAG...]: KIND is by-hand.c's number for the operation.
against() {
	local ours real

	[[ " ${PATCHES:-$1} " == *" $1 "* ]] || return 0
	"$root/tests/pg/make-patch" base "$1" >"$1.patch"
	echo "SELECT gcd($2, $CALLS);" >script.sql
	ours=$(pg base "$1.patch" --threads "$3" --think-ns 0 --budget "$BUDGET" --lock "${@:4}" |
		jq -e '.comparisons[0].ratio') || return
	real=$(pg base "$1.patch" --threads "$3" --budget $((3 * BUDGET)) --pgbench script.sql |
		jq -e '.comparisons[] | select(.lock == "pgbench") | .ratio') || return
	target "pg / pgbench: $1, backends: $3" "$(jq -n "$ours / $real")" 0.9 1.1 \
		"$(printf '%.3f against %.3f' "$ours" "$real")"
}

status=0
against unlock-exchange 1 1 spin --data read --fast-path call || status=1
against lwlock-fence 2 1 lwlock --data none || status=1
against lwlock-spin 2 2 lwlock --data none || status=1
against pin-fence 3 2 buffer-pin || status=1
against snapshot-never-reused 4 2 snapshot || status=1
exit $status
