# SPDX-License-Identifier: GPL-2.0-only
# What the tests of spinctl pg share. TREE is the PostgreSQL source in hand.

# patches FILE NAME...: write those of tests/pg/make-patch into one file.
patches() {
	local name

	for name in "${@:2}"; do
		"$ROOT/tests/pg/make-patch" "$TREE" "$name" || return
	done >"$1"
}

# pg ARG...: without its notes, unless it fails.
pg() {
	local status=0

	"$SPINCTL" pg "$@" 2>"$BATS_TEST_TMPDIR/notes" 3>&- || status=$?
	((!status)) || cat "$BATS_TEST_TMPDIR/notes" >&2
	return $status
}

# says TEXT: $output has it, however its lines were filled.
says() {
	# shellcheck disable=SC2154 # bats sets it
	[[ $(tr -s '\n ' ' ' <<<"$output") == *"$1"* ]] || { echo "no '$1' in: $output" && false; }
}

commit_all() {
	git -C "$1" add --all
	git -C "$1" -c user.name=test -c user.email=test@example.org -c gc.auto=0 commit -qm "$2"
}
