#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# bench_load's holds and thinks under a counter of 25 MHz, as an Ampere Altra's is: natively and
# in User-Mode Linux, or in the one that the argument names. They are built from a copy of the
# sources whose counter is divided down.
set -euo pipefail

root=$(realpath "${0%/*}/..")
spinctl=${SPINCTL:-$root/build/spinctl}
copy=$(dirname "$spinctl")/coarse
divisor=$("$spinctl" run --backend native --threads 1 --warmup-ms 0 --duration-ms 1 --format json |
	jq '[.clock.hz / 25e6 | round, 1] | max')
export PLACEMENTS=1

mkdir -p "$copy"
rsync -a --delete --exclude=/.git --exclude-from="$root/.gitignore" "$root/" "$copy/"
printf '#define %s() ({ %s() / %d; })\n' sm_ticks{,} "$divisor" sm_ticks_ordered{,} "$divisor" \
	>>"$copy/core/env.h"
touch -r "$root/core/env.h" "$copy/core/env.h"
make -s -j "$(nproc)" -C "$copy" BUILD=build PLACEMENTS=1 build/bench/bench_load

status=0
[[ ${1:-native} != native ]] || "$copy/build/bench/bench_load" native '25 MHz' || status=1
[[ ${1:-module} != module ]] || "$copy/scripts/vm" --arch um --add "$copy/build/bench/bench_load" -- \
	"insmod spinmod.ko && ROUNDS=${ROUNDS:-41} bench_load module '25 MHz'" || status=1
exit "$status"
