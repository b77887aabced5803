#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# make static gives one file that works without root, and with no other file in reach.
# shellcheck disable=SC2016 # the guest expands it

load ../helpers

# assert_static_runs ARCH
assert_static_runs() {
	local build=$BATS_TEST_TMPDIR/build program

	run -0 make -s -C "$ROOT" static "ARCH=$1" "BUILD=$build" 3>&-
	[[ $output != *warning:* ]]
	program=$build/spinctl-static
	run -0 readelf --program-headers --dynamic "$program"
	[[ $output != *INTERP* && $output != *NEEDED* ]]

	# An ordinary user may change its root only in a user namespace.
	run -0 --separate-stderr vm --arch "$1" --add "$program:/empty/" -- '
		set -e
		mkdir -m 777 /empty/proc /empty/sys /empty/out
		mount -t proc proc /empty/proc
		mount -t sysfs sysfs /empty/sys
		spinctl() {
			start-stop-daemon -S -c nobody -x /bin/unshare -- \
				-r chroot /empty /spinctl-static "$@" 2>/dev/null
		}
		spinctl doctor --format json
		spinctl run --impl cas --duration-ms 200 -o /out/run.rec.gz >/dev/null
		spinctl show --format json /out/run.rec.gz
		spinctl survey --dry-run >/dev/null'
	jq -e --arg arch "$1" '.machine | .arch == $arch and .privileges != "root"' <<<"${lines[0]}"
	jq -e '.status == "ok" and .summary.ops > 0 and (.threads | length) == 2' <<<"${lines[1]}"
}

@test "x86_64" {
	assert_static_runs x86_64
	[[ $HOSTTYPE == x86_64 ]] || return 0
	tree=$("$ROOT/scripts/pg-source" 18)
	"$ROOT/tests/pg/make-patch" "$tree" lwlock-dawdle >"$BATS_TEST_TMPDIR/slow.patch"
	"$BATS_TEST_TMPDIR/build/spinctl-static" pg "$tree" "$BATS_TEST_TMPDIR/slow.patch" --no-check \
		--lock lwlock --threads 1 --budget 5 --format json 3>&- |
		jq -e '.comparisons[0].verdict == "slower"'
}

@test "arm64" {
	assert_static_runs arm64
}

@test "ppc64le" {
	assert_static_runs ppc64le
}

@test "riscv64" {
	assert_static_runs riscv64
}

@test "another architecture is refused" {
	run -2 make -s -C "$ROOT" static ARCH=vax
	[[ $output == *"'vax': must be one of x86_64 arm64"* ]]
}
