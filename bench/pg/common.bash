# SPDX-License-Identifier: GPL-2.0-only
# What the benchmarks of spinctl pg's measurements share. They work in a folder that goes with them.
set -euo pipefail
export LC_ALL=C

root=$(realpath "${0%/*}/..")
# shellcheck source=bench/target.bash
. "$root/bench/target.bash"

# shellcheck disable=SC2034 # for the benchmarks
tree=$("$root/scripts/pg-source" 18)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# pg ARG...: prints its JSON, and its notes only if it fails.
pg() {
	"$SPINCTL" pg "$@" --no-check --format json 2>notes || { cat notes >&2 && return 1; }
}

# driver FILE DEFINITION: print the name of a driver that is FILE of bench/pg/, with that macro.
driver() {
	printf '#define %s\n#include "%s"\n' "$2" "$root/bench/pg/$1" >"${2// /-}.c"
	echo "${2// /-}.c"
}
