#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# How long the memory ordering of a new patch takes, for each architecture that has been configured.
# RUNS is the number of patches, of which the median counts.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=bench/target.bash
. "$root/bench/target.bash"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
tree=$("$root/scripts/pg-source" 18)
make -s -C "$root" build/tests/pg-code

# new_patch FILE: to s_lock.h, which all lock code includes, and unlike any that ccache has seen.
new_patch() {
	local header=src/include/storage/s_lock.h

	sed "s/^#define S_LOCK_H\$/&\nextern int new_${RANDOM}_$RANDOM;/; s/__sync_lock_release(lock)/(*(lock) = 0)/" \
		"$tree/$header" | diff -u --label a/$header --label b/$header "$tree/$header" - >"$1" || true
}

status=0
for arch in arm64 ppc64le riscv64; do
	# The first pays for configure, if that is needed, and is not counted.
	for ((run = 0; run <= ${RUNS:-3}; run++)); do new_patch "$work/$run.patch"; done
	seconds=$(SPINMOD_ORDERING=$arch "$root/build/tests/pg-code" ordering "$tree" "$work"/*.patch 2>"$work/log" |
		jq -s --arg arch $arch '.[1:] | map(select(any(.architectures[]; .arch == $arch and
			(.status == "same" or .status == "changed"))).seconds) | sort | .[length / 2 | floor] // empty') ||
		cat "$work/log" >&2
	target "ordering of a new patch on $arch, seconds" "$seconds" 0 5 || status=1
done
exit $status
