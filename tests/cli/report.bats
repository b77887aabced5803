#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# spinctl report: what the page says.  tests/full/browser.bats looks at it in a browser.
# shellcheck disable=SC2154 # run sets stderr

load ../helpers

SAMPLES=$ROOT/tests/records
FAKE=$ROOT/build/tests/fake-records

setup_file() {
	make -s -C "$ROOT" build/tests/fake-records
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# Most tests need no plots, and are quicker for it.
report() {
	PATH=/nonexistent "$SPINCTL" report "$@"
}

# Markup as text, with a | before each cell.
as_text() {
	sed -E 's/<t[hd][ >]/|&/g; s/<(small|div)/ &/g; s/<[^>]*>//g; s/ +/ /g; s/ ?\| ?/|/g; s/ $//'
}

# What the page opens with: a line for each question, with a | before each answer and each cell.
answers() {
	sed -n '/<div id="answers"/,/<details/p' page.html | sed '$d' | tr -d '\n' |
		sed 's/<section/\n&/g; s/<li/|&/g' | as_text | sed 's/^ //'
	echo
}

# dots: where each ratio is drawn, in percent of its axis, after the two ends of its interval.
dots() {
	sed -nE 's/.*left:([0-9.]+)%;right:([0-9.]+)%.*"dot" style="left:([0-9.]+)%.*/\1 \2 \3/p' page.html
}

# section TITLE: the part of page.html that folds away under it.
section() {
	awk -v title="<summary>$1" '/<details class="section"/ { on = index($0, title) } on' page.html
}

rows() {
	section "$1" | as_text
}

# pictures TITLE: that section's plots, one on each line.
pictures() {
	section "$1" | grep -oP 'data:image/svg\+xml,\K[^"]*' | sed 's/%3C/</g; s/%3E/>/g'
}

@test "the page opens with its answers, folds the rest away, and has nothing to fetch" {
	run -0 "$SPINCTL" report "$SAMPLES"/*.rec -o page.html
	[[ -z $output ]]
	sed '/<details/,$d' page.html | grep -q 'class="question"'
	grep -q '<img .* src="data:image/svg+xml,' page.html
	run -1 grep -oP '<details[^>]*open|(src|href)="(?!data:|#)|url\((?!%23)|@import' page.html
}

@test "its figures are the records'" {
	report "$SAMPLES"/format-1-{c2c,compare,run}.rec -o page.html
	answers | grep -E '^How long does a cache line.*\|A .* 67\.5 ns'
	answers | grep '^Is cas faster than tas' | grep -F "$("$SPINCTL" show --summary --format json \
		"$SAMPLES/format-1-compare.rec" | jq -r '.comparisons[0] | [.verdict, .ratio, .low, .high] | @tsv' |
		awk '{ printf "|%s %.3fx %.3f to %.3f", $1, $2, $3, $4 }')"
	answers | grep -E '^How fast is impl=cas think_ns=50 .older.* with 2 threads.*sample.* 8\.26 M'
	rows 'Single runs' | grep -E 'max wait 6.63 us handoffs 82.5% min share 42.3% CPU/op 84.8 ns'
	rows 'The machines' | grep -F '|kernel|7.3.0-fc-v793'
	rows 'The machines' | grep -E '^\|disturbed\|[0-9]+ of [0-9]+ runs'
}

@test "each section names its command, the version and the compiler" {
	report "$SAMPLES"/format-1-{compare,run}.rec -o page.html
	rows 'Compared with tas' |
		grep -E 'spinctl compare tas cas --threads 1 --budget 0.25 --round-ms 10.* spinmod 0.1.0, built with gcc 12'
	rows 'Single runs' | grep -F 'spinctl run --impl cas --threads 2 --duration-ms 20 --think-ns 50'
}

@test "each side's source is named, and code from another source has another row" {
	local arch

	for arch in aarch64 x86_64; do
		"$FAKE" compare "$arch" 1 8 |
			sed "s/ crc32=.*//; s/ name=tas/& source=rev-1a2b/; s/ name=cas/& source=patch-$arch/"
	done | report - >page.html
	rows 'Compared with tas' | grep -E '^\|tas \(rev-1a2b\)\|1\|.* ops/s.*\|.* ops/s'
	rows 'Compared with tas' | grep -E '^\|cas \(patch-aarch64\)\|1\|faster [^|]*\|$'
	rows 'Compared with tas' | grep -E '^\|cas \(patch-x86_64\)\|1\|\|faster'
}

@test "each question is answered by each machine" {
	local kind

	for kind in experiments line; do
		"$FAKE" "$kind" aarch64 4 12
		"$FAKE" "$kind" x86_64 2 12
	done | report - >page.html
	answers | grep -E '^\|A aarch64 .* 4 CPUs.*\|B x86_64 .* 2 CPUs'
	answers | grep -E '^What does one access.*\|A .*5.00 ns.*14.0 ns.*\|B .*5.00 ns.*12.0 ns'
	answers | grep -E ' tas-vs-cas\|.*\|A 4 threads\|\|slower 0\.9[45].*\|B 2 threads\|\|faster 1\.0[89]'
	"$SPINCTL" experiment --format json list | jq -r .name >names
	while read -r name; do
		answers | grep -E "^[^|]*\\? $name\\|A [^|]+\\.\\|B [^|]+\\."
	done <names
	(($(wc -l <names) >= 9))
	rows 'One access' | grep -E '^\|modified\|cas\|14.0 ns [^|]*\|12.0 ns'
	[[ $(rows 'One access' | grep -cE '^\|(own|modified|exclusive|shared|memory)\|') == 35 ]]
}

@test "an answer is in the experiment's own sentences" {
	local answer

	"$FAKE" experiments x86_64 2 8 >all.rec
	report all.rec -o page.html
	answer=$(answers | grep ' tas-vs-cas|' | cut -d '|' -f 2)
	((${#answer} > 40))
	[[ $("$SPINCTL" show all.rec | tr -s ' \n' ' ') == *"${answer#A }"* ]]
}

@test "a ratio is drawn where it lies, within its interval" {
	"$FAKE" compare x86_64 1 8 | sed 's/ crc32=.*//' | report - >page.html
	# 1.25 and 0.6, each on a logarithmic axis from a half to a double.
	dots | awk 'BEGIN { split("66.1 13.2", wanted) }
		$1 <= $3 && $3 <= 100 - $2 && $1 < 100 - $2 && ($3 - wanted[NR]) ^ 2 < 2 { good++ }
		END { exit !(good == 2 && NR == 2) }'
}

@test "each distance has its own ratio and verdict, and none is blended" {
	"$FAKE" distances x86_64 2 24 | report - >page.html
	answers | grep -E '^Is cas faster.*2 threads, 27 ns apart\|\|faster 1\.0[89].*2 threads, 120 ns apart\|\|slower 0\.5[45]'
	rows 'Compared with tas' | grep -E '^\|cas\|2\|depends.*faster 1\.0[89].*27 ns.*slower 0\.5[45].*120 ns'
}

@test "single runs at two distances are not pooled" {
	"$FAKE" distances x86_64 2 12 | sed -E 's/ (command|kind)=compare//g; s/ crc32=.*//' | report - >page.html
	answers | grep -E 'impl=cas with 2.*\|A .* 7[12]\.[0-9] M .* 27 ns.*\|A .* 3[56]\.[0-9] M .* 120 ns'
}

@test "a published figure stands only beside the same load, with its source" {
	"$FAKE" experiments x86_64 2 8 | report - >page.html
	rows 'Is a spinlock faster' | grep -E '^\|cas\|2\|faster .*\|0\.473x Apple M1, 2 clients$'
	rows 'Is a spinlock faster' | grep -F 'Published by Tom Lane, pgsql-hackers'
	run -1 grep -E '4 clients|Opteron|Graviton' page.html
}

@test "two backends on one machine are one column" {
	"$FAKE" compare x86_64 1 8 >native.rec
	sed 's/ crc32=.*//; s/backend=native/backend=kernel packages=2/; s/ id=x86_64/ id=other/' native.rec >kernel.rec
	report native.rec kernel.rec -o page.html
	grep -F 'from 1 machine' page.html
	answers | grep -E '^Is cas faster.*\|A native 1 thread\|\|faster 1\.2[4-6].*\|A kernel 1 thread\|\|faster 1\.2[4-6]'
}

@test "a plan that a machine ran twice is there twice, and is not pooled" {
	"$FAKE" compare x86_64 1 8 >first.rec
	sed 's/ crc32=.*//; s/ id=x86_64/ id=other/' first.rec | report first.rec - >page.html
	answers | grep -E '^Is cas faster.*\|A 1 thread\|\|faster .*\|A run 2 1 thread\|\|faster'
}

@test "an emulated machine comes last, with no verdict and no plot" {
	"$FAKE" compare riscv64 4 8 emulated >emulated.rec
	"$FAKE" compare aarch64 8 12 >large.rec
	"$FAKE" compare x86_64 2 8 >small.rec
	"$SPINCTL" report emulated.rec large.rec small.rec -o page.html
	answers | grep -E '\|A aarch64 .*\|B x86_64 .*\|C riscv64 emulated'
	[[ $(answers | grep '^Is cas faster') != *'|C '* ]]
	rows 'Compared with' | grep -E '^\|cas\|1\|faster 1\.2[4-6].*\|faster 1\.2[4-6].*\|no verdict$'
	rows 'Compared with' | grep -E '^\|mcs\|8\|slower 0\.6[12][^|]*\|\|$'
	grep -q '<figcaption>.*aarch64' page.html
	run -1 grep '<figcaption>.*riscv64' page.html
}

@test "plots side by side share their axes, and two points get no curve" {
	"$FAKE" sweep aarch64 64 6 >large.rec
	"$FAKE" sweep x86_64 4 6 >small.rec
	"$SPINCTL" report large.rec small.rec -o page.html
	pictures 'A sweep' | grep 'million operations' | sed -E 's/<[^>]*>/ /g; s/ +/ /g' >labels
	[[ $(wc -l <labels) == 2 && $(sort -u labels | wc -l) == 1 ]]
	"$FAKE" sweep x86_64 2 6 | "$SPINCTL" report - >page.html
	run -1 grep 'million operations' page.html
}

@test "the plot of the waits has handoffs apart from kept acquisitions" {
	"$SPINCTL" report "$SAMPLES/format-1-handoffs.rec" -o page.html
	pictures 'Single runs' | grep -E 'handoff.*kept|kept.*handoff'
}

@test "single runs of several machines stand side by side, whatever their labels" {
	"$FAKE" runs aarch64 2 7 | sed 's/ crc32=.*//; s/^config impl=/config label=theirs impl=/' >arm.rec
	"$FAKE" runs x86_64 2 1 >x86.rec
	report arm.rec x86.rec -o page.html
	answers | grep -E 'impl=cas with 1 thread.*\|A .*12[4-6] M .* M to .* M.*\|B .*12[4-6] M .*too few'
	[[ $(answers | grep -c '^How fast is impl=') == 6 ]]
	grep -F '<q>theirs</q>' page.html
	run -1 grep 'class="pill' page.html
}

@test "what was measured with other settings is not put in one row" {
	"$FAKE" compare aarch64 1 8 | sed 's/ crc32=.*//; s/think_ns=0/think_ns=100/' >thinking.rec
	"$FAKE" compare x86_64 1 8 >plain.rec
	report thinking.rec plain.rec -o page.html
	answers | grep -E '^Is cas faster than tas\? think_ns=100\|A ' | grep -vF '|B '
	answers | grep -E '^Is cas faster than tas\?\|B '
}

@test "a sweep has its tipping points" {
	"$FAKE" sweep aarch64 128 6 | report - >page.html
	answers | grep -E 'impl=tas change with threads.*\|A .*1 thread.* half .*4'
	rows 'A sweep' | grep -E '^\|impl=mcs\|128\|13\.[4-7] M ops/s'
}

@test "a record that is there twice counts once" {
	"$FAKE" runs x86_64 1 3 >runs.rec
	report runs.rec runs.rec -o page.html
	answers | grep -F 'in 3 runs'
	grep -F 'held 9 records again' page.html
}

@test "a lock that failed is named first, and has no figures" {
	sed 's/^end status=ok/end status=violation/' "$SAMPLES/format-1-run.rec" | report - >page.html
	sed '/id="answers"/,$d' page.html | grep -F 'impl=cas threads=2</code> ended as <b>violation</b>'
	run -1 grep -F '8.26 M' page.html
}

@test "without gnuplot the page has its tables, and says why it has no plots" {
	run -0 --separate-stderr report "$SAMPLES"/*.rec -o page.html
	[[ $stderr == *gnuplot* ]]
	grep 'tables but no plots: cannot run gnuplot' page.html
	run -1 grep '<img' page.html
}

@test "damage is named, and the page is made of the rest" {
	head -n 50 "$SAMPLES/format-1-run.rec" >cut.rec
	run -2 report cut.rec "$SAMPLES/format-1-run.rec" -o page.html
	[[ $output == *'cut.rec:1: truncated'* ]]
	grep -F 'Some of the input could not be read' page.html
	answers | grep -F '8.26 M'
	run -2 report cut.rec -o nothing.html
	[[ ! -e nothing.html ]]
}

@test "the page never replaces a file of records" {
	cp "$SAMPLES/format-1-run.rec" first.rec
	sed 's/^/> /' first.rec >mail.txt
	run -2 report -o first.rec mail.txt
	run -2 report mail.txt -o ./mail.txt
	[[ $output == *'a file of records'* ]]
	"$SPINCTL" show --format record mail.txt | cmp - first.rec
	run -2 report first.rec -o missing/page.html
	run -1 report first.rec -o /dev/full
	run -2 report -o page.html
}

@test "the page stays small and says so, unless --all is given" {
	for machine in {1..14}; do
		"$FAKE" runs "arch$machine" 1 1
	done >many.rec
	run -0 report many.rec -o page.html
	[[ $output == *--all* ]]
	grep -F '2 more machines' page.html
	run -1 grep arch14 page.html
	report many.rec --all -o page.html
	answers | grep -F '|N arch14'
	run -1 grep -F 'Left out' page.html
}

@test "a column's heading says whether its CPUs are virtual" {
	report "$SAMPLES/format-1-compare.rec" -o page.html
	answers | grep -q '2 virtual CPUs'
	sed 's/ hypervisor=/ unknown=/' "$SAMPLES/format-1-compare.rec" >metal.rec
	report metal.rec -o page.html
	answers | grep -q ' 2 CPUs'
}

@test "a plot of ratios has few enough tics to read" {
	# Narrow intervals in a wide margin.
	"$FAKE" distances x86_64 2 12 |
		sed 's/ crc32=.*//; s/ variant=/ margin_ppm=200000&/' >wide.rec
	"$SPINCTL" show wide.rec --plot ratio.svg >table
	grep -F 'within 20%' ratio.svg
	tics=$(grep -cE '> *[0-9.]+<' ratio.svg)
	((tics >= 2 && tics <= 8))
}
