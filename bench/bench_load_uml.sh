#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# bench_load for the module. It and its probe both run inside one User-Mode Linux guest, since
# only rounds that are milliseconds apart find the CPUs at the same distance.
set -euo pipefail

root=$(realpath "${0%/*}/..")
build=$(dirname "${SPINCTL:-$root/build/spinctl}")

make -s -C "$root" BUILD="$(realpath --relative-base="$root" "$build")" \
	"$(realpath --relative-base="$root" "$build")/bench/bench_load"
exec "$root/scripts/vm" --arch um --add "$build/bench/bench_load" -- \
	"insmod spinmod.ko && ROUNDS=${ROUNDS:-41} bench_load module"
