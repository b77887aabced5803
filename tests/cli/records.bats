#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Saved records through spinctl show: the samples of format 1, and what mail does to them.
# shellcheck disable=SC2154 # run sets stderr

load ../helpers

# These were measured, and are never to be changed or made again.
SAMPLES=$ROOT/tests/records
RUN=$SAMPLES/format-1-run.rec

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# same_as_clean FILE
same_as_clean() {
	local format

	for format in table json csv record; do
		"$SPINCTL" show --format "$format" "$RUN" >clean
		"$SPINCTL" show --format "$format" "$1" >passed-on 2>messages
		cmp clean passed-on
		[[ ! -s messages ]]
	done
}

# named FILE MESSAGE: between two whole records, it is named at its first line.
named() {
	cat "$RUN" "$1" "$RUN" >mail.txt
	run -2 --separate-stderr "$SPINCTL" show --format json mail.txt
	[[ $stderr == "spinctl: mail.txt:144: "*"$2"* ]]
	jq -es 'map(.summary.ops) == [141904, 141904]' <<<"$output"
}

@test "a run of format 1 opens whole, with the right values" {
	run -0 "$SPINCTL" show --format json "$RUN"
	jq -e '.status == "ok"
		and (.machine | .arch == "x86_64" and .backend == "native" and .emulated == false
			and .cpu == "Intel(R) Xeon(R) Processor @ 2.60GHz" and .cpus == 2 and .load == 8.31)
		and (.config | length == 32 and .impl == "cas" and .threads == 2 and .cpus == "0,1"
			and .think_ns == 50 and .label == "a \"sample\" = 100% é")
		and .warnings.load == "10 other tasks were running when the command began"
		and (.summary | .ops == 141904 and .ops_per_s == 8259808 and .min_share == 0.422651
			and (.ns_per_op * 1000 | round) == 121068 and .cpu_seconds == 0.012028823
			and (.handoff_fraction * 18620 | round) == 15363 and .irqs == null)
		and .clock.step_ns == 0.771 and .transfer.after_ns == 68.766
		and (.threads | map([.cpu, .ops, .lost_ns])) == [[0, 81928, 10094457], [1, 59976, 16157541]]
		and (.locks | map([.acquires, .spins, .release_ns])) == [[141904, 524, 23.374]]
		and (.hist.acquire | .p50_ns == 99.078 and .p99_ns == 358.918 and .max_ns == 526.618
			and (.buckets | length == 98 and (map(.count) | add) == 294
				and .[0] == {low_ns: 27.757, high_ns: 28.142, count: 2}))' <<<"$output"
	run -0 "$SPINCTL" show "$RUN"
	[[ $output == *'8.26 M times a second'*'121 ns'* ]]
}

@test "handoffs and kept acquisitions are apart in JSON, CSV and the plot" {
	local sample=$SAMPLES/format-1-handoffs.rec

	run -0 "$SPINCTL" show --format json "$sample"
	jq -e '.impl.code_hash == "f4be969d17496d72" and .summary.spin_fraction == 0.497115
		and (.hist | .handoff.p50_ns == 150.222 and .kept.p50_ns == 30.044
			and map(.count) == [6393, 1265, 5128] and map(.buckets | map(.count) | add) == map(.count)
			and (map(keys) | unique | length) == 1)' <<<"$output"
	"$SPINCTL" show --format csv "$sample" | sed 's/"0,1"/both/' | jq -eRs 'split("\n")[:2]
		| map(split(",")) | transpose | map({(.[0]): .[1]}) | add
		| .handoff_p50_ns == "150.222" and .kept_count == "5128" and .spin_fraction == "0.497115"
			and .code_hash == "f4be969d17496d72"'
	"$SPINCTL" show "$sample" --plot waits.svg
	grep -q '>handoff<' waits.svg
	grep -q '>kept<' waits.svg
}

@test "a record that does not tell them apart claims neither" {
	"$SPINCTL" show --format json "$RUN" |
		jq -e '.summary.spin_fraction == null and ([.hist.handoff, .hist.kept] | map([.count, .buckets])) == [[null, []], [null, []]]'
	"$SPINCTL" show "$RUN" --plot waits.svg
	grep -q 'Sampled times of cas' waits.svg
	run -1 grep -E '>(handoff|kept)<' waits.svg
}

@test "the plans of format 1 give their results again" {
	run -0 "$SPINCTL" show --summary --format json "$SAMPLES/format-1-compare.rec"
	jq -e '.comparisons | map([.variant, .threads, .verdict, (.ratio * 1000 | round)])
		== [["cas", 1, "inconclusive", 728]]' <<<"$output"
	run -0 "$SPINCTL" show "$SAMPLES/format-1-sweep.rec"
	grep -E '^cas +2 +16.1 M' <<<"$output"
	run -0 "$SPINCTL" show --summary --format json "$SAMPLES/format-1-c2c.rec"
	jq -e '.pairs[0] | [.from, .to, .op, (.ns * 10 | round)] == [0, 1, "cas", 675]' <<<"$output"
}

@test "a patch's sample keeps its pooled rounds and its findings" {
	local sample=$SAMPLES/format-1-pg.rec.gz

	"$SPINCTL" show --summary --format json "$sample" | jq -e '.check.schedules == 100000 and
		(.functions | length) == 76 and (.comparisons | map([.lock, .pairs, (.ratio * 1000 | round)])) ==
		[["buffer-pin", 35, 1001], ["buffer-lock", 54, 1011], ["buffer-evict", 52, 940]]'
	"$SPINCTL" show --format record "$sample" | cmp - <(gzip -dc "$sample")
}

@test "every sample is written back byte for byte" {
	for sample in "$SAMPLES"/*.rec; do
		"$SPINCTL" show --format record "$sample" -o copy.rec | cmp - "$sample"
		cmp copy.rec "$sample"
	done
}

@test "a quoted mail from Windows reads as the clean file" {
	{
		printf '\xef\xbb\xbfOn Monday, someone wrote:\r\n'
		sed 's/^/> > /; s/$/  \r\n>\r/' "$RUN"
		printf 'Thanks!\r\n'
	} >mail.txt
	same_as_clean mail.txt
}

@test "UTF-16, CR alone and no-break spaces read as the clean file" {
	sed 's/$/\r/' "$RUN" | iconv -t UTF-16 >powershell.txt
	same_as_clean powershell.txt
	iconv -t UTF-16BE "$RUN" >unmarked.txt
	same_as_clean unmarked.txt
	tr '\n' '\r' <"$RUN" >cr.txt
	same_as_clean cr.txt
	sed 's/ /\xc2\xa0/g' "$RUN" >web.txt
	same_as_clean web.txt
	sed 's/ /\xa0/g' "$RUN" >latin-1.txt
	same_as_clean latin-1.txt
}

@test "what a later release adds is passed over, and passed on" {
	sed 's/^clock .*/& drift=low\nenergy joules=1.5 as measured/; s/lines=143/lines=144/' "$RUN" >later.rec
	"$SPINCTL" show --format json later.rec | cmp - <("$SPINCTL" show --format json "$RUN")
	"$SPINCTL" show --format record later.rec | cmp - later.rec
}

@test "a truncated record is named, and those around it are read" {
	head -n 50 "$RUN" >cut.rec
	named cut.rec truncated
	sed 60d "$RUN" >gap.rec
	named gap.rec 'truncated record: it has 142 lines'
	tail -n 20 "$RUN" >end.rec
	run -2 "$SPINCTL" show end.rec
	[[ $output == *'end.rec:20: truncated record: an end with no beginning' ]]
}

@test "a wrapped record is named" {
	fold -s -w 60 "$RUN" >folded.rec
	named folded.rec wrapped
	fmt -w 72 "$RUN" >filled.rec
	named filled.rec wrapped
}

@test "a newer record is named" {
	sed '1s/1$/2/' "$RUN" >newer.rec
	named newer.rec 'newer version 2'
	sed '1s/1$/2 codec=new/' "$RUN" >newer.rec
	named newer.rec 'newer version 2'
}

@test "a mail's source and a patch are named for what they are" {
	sed 's/=/=3D/g' "$RUN" >source.eml
	named source.eml quoted-printable
	sed 's/^/+/' "$RUN" >record.patch
	named record.patch 'other quoting'
}

@test "gzip is read from a file or a pipe, whatever its name" {
	gzip <"$RUN" >attachment.bin
	same_as_clean attachment.bin
	cat attachment.bin attachment.bin | "$SPINCTL" show --format record - | cmp - <(cat "$RUN" "$RUN")
}

@test "a damaged gzip file is named, and its whole records are read" {
	gzip <"$SAMPLES/format-1-compare.rec" >whole.gz
	head -c -300 whole.gz >cut.gz
	run -2 --separate-stderr "$SPINCTL" show --format json cut.gz
	[[ $stderr == *'cut.gz: truncated'* && ${#lines[@]} -gt 5 ]]
	{ head -c -8 whole.gz && printf 'oops\0\0\0\0'; } >bad.gz
	run -2 "$SPINCTL" show bad.gz
	[[ $output == *'bad.gz: damaged'* ]]
	cat whole.gz "$RUN" >joined
	run -2 "$SPINCTL" show joined
	[[ $output == *'joined: something else follows its compressed data'* ]]
	cat "$RUN" whole.gz >joined
	run -2 "$SPINCTL" show joined
	[[ $output == *'joined:144: compressed data'* ]]
}

@test "xz and zstd are named, with the command that unpacks them" {
	xz <"$RUN" >'my run.xz'
	run -2 "$SPINCTL" show 'my run.xz'
	[[ $output == *"xz -dc 'my run.xz' | spinctl show -" ]]
	printf '\x28\xb5\x2f\xfd\x04\x58' >run.rec
	run -2 "$SPINCTL" show run.rec
	[[ $output == *'zstd -dc run.rec | spinctl show -' ]]
}

@test "the checksum is gzip's, and outlasts mail" {
	"$SPINCTL" run --backend native --duration-ms 5 --warmup-ms 0 --threads 1 -o new.rec
	crc=$(sed '$s/ crc32=.*//' new.rec | head -c -1 | gzip | tail -c 8 | od -An -N4 -tx4 --endian=little)
	[[ $(tail -n 1 new.rec) == *" crc32=${crc# }" ]]
	sed 's/^/> > /; s/$/  \r\n>\r/' new.rec | "$SPINCTL" show --format record - | cmp - new.rec
}

@test "a record that has changed is named, until its checksum is taken off" {
	local damage

	"$SPINCTL" run --backend native --duration-ms 5 --warmup-ms 0 --threads 1 -o new.rec
	for damage in '/ violations=/c[...]' 's/^\(.\{60\}\).*/\1/' 's/ops_per_s=/&9/' 's/status=ok/status=stuck/' \
		's/ops/\x1b[01;31m&\x1b[m/' 's/crc32/\x1b[1m&\x1b[m/; s/ops=/&1/'; do
		sed "$damage" new.rec >damaged.rec
		named damaged.rec damaged
	done
	sed 's/ label=/&mine/' new.rec >edited.rec
	named edited.rec "on purpose, delete '$(grep -o 'crc32=.*' new.rec)'"
	sed 's/ crc32=.*//' edited.rec | "$SPINCTL" show --format json - | jq -e '.config.label == "mine"'
}

@test "a record with no checksum is refused for stray text, or for a key that it lacks" {
	local key

	sed '/ violations=/c[...]' "$RUN" >elided.rec
	named elided.rec "stray text '[...]'"
	sed 's/sleeps/\x1b[01;31m&\x1b[m/' "$RUN" >coloured.rec
	named coloured.rec 'stray text'
	for key in emulated impl threads ops measured_ns violations; do
		sed "s/ $key=[^ ]*//" "$RUN" >lacking.rec
		named lacking.rec "it lacks $key="
	done
}

@test "running out of memory is said once, as that" {
	local kib least=10000

	"$ROOT/build/tests/fake-records" runs x86_64 8 250 >many.rec
	# The room that the program needs just to start grows with its locks.
	until bash -c "ulimit -v $least && '$SPINCTL' --version; exit" &>/dev/null; do
		(((least += 1000) < 500000))
	done
	for kib in $(seq $((least + 1000)) 1000 $((least + 4000))); do
		run -1 bash -c "ulimit -v $kib && exec '$SPINCTL' show many.rec"
		[[ $output == 'spinctl: out of memory' ]]
	done
}

@test "a file that is missing, empty or a folder is named, and the others are read" {
	touch empty.rec
	run -2 --separate-stderr "$SPINCTL" show --format json nonesuch.rec empty.rec . "$RUN"
	[[ $stderr == *'nonesuch.rec: No such file'*'empty.rec: no record'*'.: Is a directory' ]]
	jq -e '.summary.ops == 141904' <<<"$output"
}

@test "-o does not replace a file by the part of it that could be read" {
	cat "$RUN" <(head -n 50 "$RUN") | tee before >both.rec
	run -2 "$SPINCTL" show both.rec -o both.rec
	cmp before both.rec
}

@test "a plan that is quoted twice gives the same result" {
	for plan in compare sweep c2c; do
		sample=$SAMPLES/format-1-$plan.rec
		sed 's/^/> /' "$sample" | "$SPINCTL" show "$sample" - | cmp - <("$SPINCTL" show "$sample")
	done
}

@test "input past a limit is refused" {
	truncate -s 2G large.rec
	run -2 "$SPINCTL" show large.rec
	[[ $output == *'large.rec: too large; allowed: up to 1024 MiB, unless SPINMOD_MAX_FILE_MIB is set higher' ]]
	sed "2s/\$/ note=$(printf %05000d 0)/" "$RUN" >long.rec
	named long.rec 'at most 4096 bytes'
	{ head -n 2 "$RUN" && seq -f 'machine key%g=1' 300; } >keys.rec
	named keys.rec 'more than 256 keys'
	{ head -n 2 "$RUN" && seq -f 'x%g' 1000000; } >lines.rec
	named lines.rec 'more than 1000000 lines'
}

@test "SPINMOD_MAX_FILE_MIB moves the limit on a file, a pipe and a resumed sweep" {
	local value

	cp "$RUN" large.rec
	truncate -s 1025M large.rec
	{ echo && cat "$RUN"; } >>large.rec
	SPINMOD_MAX_FILE_MIB=1026 "$SPINCTL" show --format record large.rec >both.rec
	cat "$RUN" "$RUN" | cmp - both.rec

	truncate -s 2M large.rec
	export SPINMOD_MAX_FILE_MIB=2
	run -0 "$SPINCTL" show large.rec
	SPINMOD_MAX_FILE_MIB=1
	run -2 "$SPINCTL" show - < <(cat large.rec)
	[[ $output == *'standard input: too large; allowed: up to 1 MiB'* ]]
	run -2 "$SPINCTL" sweep --resume -o large.rec
	[[ $output == *'large.rec: too large; allowed: up to 1 MiB'* ]]
	for value in 0 2G 1048577; do
		SPINMOD_MAX_FILE_MIB=$value run -2 "$SPINCTL" show "$RUN"
		[[ $output == "spinctl: SPINMOD_MAX_FILE_MIB=$value: allowed: a whole number from 1 to 1048576" ]]
	done
}

@test "what an earlier release measured with think times says that they hid a cost" {
	"$SPINCTL" show --summary --format json "$ROOT"/tests/records/*survey* | jq -e '.warnings.old_waits'
}
