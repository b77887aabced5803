#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# What spinctl pg's builds cost: the first side beside a plain build, and then a new patch.
#
# The first half builds PostgreSQL twice from nothing, which takes minutes. COLD=0 leaves it out,
# and uses the usual cache. RUNS is the number of new patches.
set -euo pipefail
export LC_ALL=C

root=$(realpath "${0%/*}/..")
# shellcheck source=bench/target.bash
. "$root/bench/target.bash"

BUDGET=2
RUNS=${RUNS:-3}

tree=$("$root/scripts/pg-source" 18)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# seconds COMMAND...
seconds() {
	local began=$EPOCHREALTIME

	"$@" >"$work/log" 2>&1 || { cat "$work/log" >&2 && exit 1; }
	awk "BEGIN { print $EPOCHREALTIME - $began }"
}

# shellcheck disable=SC2317 # seconds runs it
plain_build() (
	cd "$work/plain" && ./configure --without-{readline,zlib,icu} &&
		make -j "$(nproc)" -C src/backend generated-headers &&
		make -j "$(nproc)" -C src/port && make -j "$(nproc)" -C src/common &&
		make -j "$(nproc)" -C src/backend
)

# new_patch FILE: one that no cache has seen. It is outside the locks, whose check has its own target.
new_patch() {
	local file=src/backend/storage/buffer/bufmgr.c

	sed "/^ReleaseBuffer(/,/^{/s/^{/{ volatile long unseen = ${EPOCHREALTIME/./};/" "$tree/$file" |
		diff -u --label "a/$file" --label "b/$file" "$tree/$file" - >"$1" || (($? == 1))
}

status=0
if ((${COLD:-1})); then
	export SPINMOD_CACHE=$work/cache
	cp -R "$tree" "$work/plain"
	plain=$(seconds plain_build)
	# Two sides that are the same are built once.
	ours=$(seconds "$SPINCTL" pg "$tree" "$tree" --build-only)
	target 'pg: first server / plain configure and make' "$(awk "BEGIN { print $ours / $plain }")" 0 1.2 \
		"${ours%.*} s against ${plain%.*} s" || status=1
fi
rest=$(seconds "$SPINCTL" pg "$tree" "$tree" --lock buffer-pin --threads 1 --budget $BUDGET)
echo "pg: the first measurement after that, with initdb and pgbench to build, took ${rest%.*} s"

for ((run = 0; run < RUNS; run++)); do
	new_patch "$work/new.patch"
	seconds "$SPINCTL" pg "$tree" "$work/new.patch" --threads 1 --budget $BUDGET
done >"$work/times"
median=$(sort -n "$work/times" | awk -v middle=$(((RUNS + 1) / 2)) "NR == middle { print \$1 - $BUDGET }")
target 'pg: s for a new patch, beyond its budget' "$median" 0 25 "median of $RUNS" || status=1
exit $status
