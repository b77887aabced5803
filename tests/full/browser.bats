#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# spinctl report in headless Chromium, with one machine and with five.
# Set SCREENSHOTS to a folder to keep a picture of each page.

load ../helpers

SAMPLES=$ROOT/tests/records
TOOLS=$ROOT/build/tests

setup_file() {
	make -s -C "$ROOT" build/tests/fake-records build/tests/fake-c2c
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

browse() {
	local flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-sync
		--disable-background-networking --disable-component-update --hide-scrollbars
		"--user-data-dir=$(mktemp -d -p "$PWD")")

	((EUID != 0)) || flags+=(--no-sandbox)
	timeout 120 "${CHROMIUM:-chromium}" "${flags[@]}" "$@" 2>>chromium.log 3>&-
}

# inspect NAME: what NAME.html is like in a wide window and on a phone, as JSON.
inspect() {
	cp "$1.html" page.html
	cp "$BATS_TEST_DIRNAME/inspect.html" .
	[[ -z ${SCREENSHOTS-} ]] ||
		browse --window-size=1440,1500 --screenshot="$SCREENSHOTS/$1.png" "file://$PWD/page.html"
	browse --allow-file-access-from-files --dump-dom "file://$PWD/inspect.html" |
		sed -n 's/.*<output>\(.*\)<\/output>.*/\1/p' | sed 's/&lt;/</g; s/&gt;/>/g; s/&amp;/\&/g'
}

# $output is of a page that has plots, all drawn, and fits its window however it is unfolded.
sound() {
	jq -e 'length == 2 and all(.images > 0 and .broken == 0 and .scripts == 0 and .outside == 0
		and .dead_links == 0 and .overflow == 0 and .styled)' <<<"$output"
}

# first_screen MACHINES: it has every question, opens with some of them and with drawn ratios,
# and draws all ratios of a question on one axis.
first_screen() {
	jq -e --argjson machines "$1" '.[0] | .machines == $machines and .questions >= 11
		and .first_questions >= 3 and .first_dots >= $machines and .most_axes == 1' <<<"$output"
}

@test "the samples" {
	"$SPINCTL" report "$SAMPLES"/*.rec -o samples.html
	run -0 inspect samples
	sound
}

@test "the survey of one measured machine" {
	local folders=("$ROOT"/results/*/)

	"$SPINCTL" report "${folders[0]}"*.rec.gz -o one.html
	run -0 inspect one
	sound
	first_screen 1
}

@test "invented records of five machines, one of them emulated" {
	local kind

	for kind in line experiments; do
		"$TOOLS/fake-records" "$kind" aarch64 64 8
		"$TOOLS/fake-records" "$kind" ppc64le 8 8
		"$TOOLS/fake-records" "$kind" x86_64 16 8
		"$TOOLS/fake-records" "$kind" x86_64 2 8
		"$TOOLS/fake-records" "$kind" riscv64 2 8 emulated
	done >invented.rec
	HWLOC_SYNTHETIC='package:2 [numa] l3:4 l2:4 core:1 pu:2' "$TOOLS/fake-c2c" --parallel --rounds 1 |
		sed -E 's/ crc32=.*//; s/ arch=[^ ]*/ arch=aarch64/' >>invented.rec
	"$SPINCTL" report invented.rec --title 'Invented timings, for a test' -o five.html
	(($(wc -c <five.html) < 3000000))
	run -0 inspect five
	sound
	first_screen 5
}

@test "markup in a record is shown as text, and breaks no plot" {
	local text='<script>alert("a")</script><img/src=x>&#x;`]]>'

	sed "s| crc32=.*||; s|cpu=Intel[^ ]*|cpu=${text//&/%26}|; s|name=cas|name=${text//&/%26}%EF%BF%BF|" "$SAMPLES"/*.rec |
		"$SPINCTL" report - --title "$text" -o markup.html
	run -0 inspect markup
	sound
	jq -e --arg text "$text" '.[0] | .title == $text and .cpu == $text' <<<"$output"
}
