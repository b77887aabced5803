#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# What -o and --plot do to files: nothing that was measured is lost.
# shellcheck disable=SC2154 # run sets stderr

load ../helpers

SAVED=$ROOT/tests/records/format-1-compare.rec
BRIEF=(--backend native --threads 1 --warmup-ms 0 --duration-ms 2)
# Would run for a quarter of an hour.
ENDLESS=(sweep --backend native --threads 1 --warmup-ms 0 --duration-ms 10 --vary think_ns=0-99 --repeats 900)
# In seconds. What has not happened by then is hanging.
PATIENCE=60

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	mkdir here && cd here && cp "$SAVED" old.rec
}

teardown() {
	[[ -z ${writer-} ]] || kill -9 "$writer" 2>/dev/null || true
}

count() {
	"$SPINCTL" show --format json "$1" >../counted && wc -l <../counted
}

# on_small_disk KIB ARGUMENT...: spinctl, with no file allowed to grow past that size.
on_small_disk() {
	(ulimit -f "$1" && exec "$SPINCTL" "${@:2}") 2>&1 | cat
	return "${PIPESTATUS[0]}"
}

# start_writer FILE: a sweep that has saved a few records there. nohup's choice of signals to
# ignore would be inherited.
start_writer() {
	local deadline=$((SECONDS + PATIENCE))

	env --default-signal "$SPINCTL" "${ENDLESS[@]}" -o "$1" >/dev/null 2>&1 3>&- &
	writer=$!
	until (($(zgrep -c '^end ' "$1" 2>/dev/null) + 0 >= 3)); do
		kill -0 "$writer"
		((SECONDS < deadline))
		sleep 0.05
	done
}

@test "-o keeps the former file as FILE.old, through a link and with its mode" {
	chmod 640 old.rec
	ln -s old.rec link.rec
	run -0 "$SPINCTL" run "${BRIEF[@]}" -o link.rec
	[[ $output == *'kept as old.rec.old'* ]]
	cmp old.rec.old "$SAVED"
	[[ -L link.rec && $(count old.rec) == 1 && $(stat -c %a old.rec) == 640 ]]
	[[ $(echo *) == 'link.rec old.rec old.rec.old' ]]
}

@test "a command that saves nothing leaves the files alone" {
	run -2 "$SPINCTL" run --cpus 8000 -o old.rec
	run -2 "$SPINCTL" run --cpus 8000 -o new.rec
	"$SPINCTL" "${ENDLESS[@]}" --dry-run -o new.rec --plot new.svg
	cmp old.rec "$SAVED"
	[[ $(echo *) == old.rec ]]
}

@test "show -o with the name forgotten loses no input" {
	cp "$ROOT/tests/records/format-1-run.rec" other.rec
	"$SPINCTL" show -o ./*.rec
	cmp old.rec.old "$SAVED"
}

@test "a file that cannot be replaced whole is left as it was" {
	run -1 on_small_disk 16 show old.rec -o old.rec
	[[ $output == *'old.rec: File too large; it is left as it was'* ]]
	cmp old.rec "$SAVED"
	echo before >page.html
	run -1 on_small_disk 1 report old.rec -o page.html
	[[ $(<page.html) == before && $(echo *) == 'old.rec page.html' ]]
}

@test "a page or a plot never replaces records" {
	local name

	xz --keep old.rec
	sed 's/^/> /' old.rec >mail.txt
	gzip <old.rec >packed.svg
	for name in old.rec old.rec.xz mail.txt packed.svg; do
		cp "$name" ../before
		run -2 "$SPINCTL" report "$SAVED" -o "$name"
		cmp "$name" ../before
	done
	run -2 "$SPINCTL" show old.rec --plot packed.svg
	run -2 "$SPINCTL" run "${BRIEF[@]}" -o old.rec.xz
	xzcat old.rec.xz | cmp - "$SAVED"
}

@test "a file has one writer" {
	start_writer busy.rec
	run -2 "$SPINCTL" run "${BRIEF[@]}" -o ./busy.rec
	[[ $output == *'busy.rec: already being written'* ]]
	run -2 "$SPINCTL" show old.rec -o busy.rec
	run -2 "$SPINCTL" sweep --resume -o busy.rec
	[[ ! -e busy.rec.old ]]
}

@test "-o - and its other names add to standard output" {
	local name

	echo before >log
	for name in - /dev/stdout /dev/fd/1 log; do
		"$SPINCTL" run "${BRIEF[@]}" -o "$name" >>log
	done
	"$SPINCTL" run "${BRIEF[@]}" -o - --format record >>log
	"$SPINCTL" run "${BRIEF[@]}" -o /dev/fd/5 5>>log
	[[ $(head -n 1 log) == before && $(count log) == 6 && $(echo *) == 'log old.rec' ]]
}

@test "a named pipe gets the records" {
	mkfifo pipe
	timeout 60 cat pipe >piped.rec 3>&- &
	timeout 60 "$SPINCTL" run "${BRIEF[@]}" -o pipe
	wait $!
	[[ $(count piped.rec) == 1 ]]
}

@test "every output is checked before anything is measured" {
	local command flags

	mkdir folder.svg
	for command in "${ENDLESS[*]}" 'compare tas cas --budget 900' 'c2c --rounds 100000' 'run --duration-ms 900s'; do
		for flags in '-o no/such.rec' '-o folder.svg' '--plot no/such.svg' '--plot folder.svg' '-o same.svg --plot ./same.svg'; do
			# shellcheck disable=SC2086 # they are several words
			run -2 timeout 60 "$SPINCTL" $command $flags
			[[ $output == *"${flags##* }: "* ]]
		done
	done
}

@test "a closed pipe or descriptor does not cost the records" {
	"$SPINCTL" show old.rec --each -o copy.rec | true
	cmp copy.rec "$SAVED"
	"$SPINCTL" sweep "${BRIEF[@]}" --vary think_ns=0-3 --repeats 2 --backend auto --format record -o swept.rec 2>&1 | true
	(($(count swept.rec) >= 8))
	"$SPINCTL" run "${BRIEF[@]}" -o closed.rec >&- 2>&- || true
	"$SPINCTL" show --format record closed.rec | cmp - closed.rec
}

@test "a dropped connection, which hangs up twice, ends a plan in good order" {
	local code=0 deadline

	trap '' HUP
	start_writer dropped.rec.gz
	deadline=$((SECONDS + PATIENCE))
	kill -HUP "$writer"
	# Signals of one kind merge while they are pending.
	while kill -HUP "$writer" 2>/dev/null; do ((SECONDS < deadline)); done
	wait "$writer" || code=$?
	((code == 1 && $(count dropped.rec.gz) >= 3))
}

@test "a full disk stops every command, which prints what it has and leaves whole records" {
	local command name

	for command in "${ENDLESS[*]}" 'compare tas cas --threads 1 --budget 60 --round-ms 2' 'c2c --rounds 100000'; do
		for name in full.rec full.rec.gz; do
			rm -f "$name"
			# shellcheck disable=SC2086 # it is several words
			run -1 on_small_disk 24 $command --backend native -o "$name"
			[[ $(grep -c "$name: File too large" <<<"$output") == 1 ]]
			grep -v '^spinctl: ' <<<"$output"
			(($(count "$name") > 0))
		done
	done
}

@test "a .gz file is whole after kill -9, is compressed across records, and can be resumed" {
	local before deadline

	start_writer killed.rec.gz
	deadline=$((SECONDS + PATIENCE))
	# Stopped first, so that it can be killed between two writes of its own.
	until kill -STOP "$writer" && sleep 0.05 && gzip --test killed.rec.gz; do
		kill -CONT "$writer" && sleep 0.01
		((SECONDS < deadline))
	done
	kill -9 "$writer"
	wait "$writer" || true
	before=$(count killed.rec.gz)
	((before >= 3))
	run -124 timeout -s INT 2 "$SPINCTL" sweep --resume -o killed.rec.gz
	(($(count killed.rec.gz) > before))
	[[ ! -e killed.rec.gz.old ]]
	(($(wc -c <killed.rec.gz) * 4 < $(zcat killed.rec.gz | wc -c)))
}

@test "--resume mends a .gz file that was cut off" {
	"$SPINCTL" sweep "${BRIEF[@]}" --vary think_ns=0-3 --repeats 2 -o whole.rec.gz
	head -c -200 whole.rec.gz | tee before >cut.rec.gz
	"$SPINCTL" sweep --resume -o cut.rec.gz --format json | jq -e '.runs == 8'
	(($(count cut.rec.gz) >= 8))
	cmp before cut.rec.gz.old
}
