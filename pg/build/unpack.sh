# SPDX-License-Identifier: GPL-2.0-only
# Finds the patches in what a user gives: files, folders, archives and mail, told by their
# contents. Each text that holds a diff goes to apply_text. What is left out is named.
# shellcheck shell=bash

MAX_MIB=64
MAX_DEPTH=8

scratch() {
	mktemp "$@" -p "$TMPDIR"
}

# bounded NAME: copy standard input to standard output.
bounded() {
	head -c $((MAX_MIB << 20))
	[[ ! $(head -c 1 | od) == *' '* ]] || refuse "$1: too large; allowed: $MAX_MIB MiB"
}

# bytes_at FILE OFFSET: eight of them, in hexadecimal.
bytes_at() {
	od -An -v -tx1 -j "$2" -N 8 "$1" 2>/dev/null | tr -d ' \n' || true
}

has_diff() {
	grep -qaE '^\s*(@@ -[0-9]|\*{15}( |$)|diff --git )' "$1"
}

is_mail() {
	awk 'NR == 1 && /^From / || /^[ \t]/ && NR > 1 { next }
		!/^[!-9;-~]+:/ { exit }
		tolower($0) ~ /^(subject|content-type|message-id):/ { found = 1 }
		END { exit !found }' "$1"
}

# is_cover_letter FILE NAME
is_cover_letter() {
	[[ $2 =~ (^|[^0-9])0000-|cover.letter ]] || grep -qaE '^Subject:.*\[[^]]*\b0+/[0-9]+\]' "$1"
}

leave_out() {
	note "left out $1: $2"
}

# no_diff FILE NAME WANTED WHY: it is an error only in what was meant for a patch.
no_diff() {
	if is_cover_letter "$1" "$2"; then
		leave_out "$2" 'it is a cover letter'
	elif [[ $3 == wanted || ${2,,} =~ \.(patch|diff)(\.[a-z0-9.]*)?$ ]]; then
		refuse "$2: $4; allowed: a unified or a context diff"
	else
		leave_out "$2" "$4"
	fi
}

# take_member FILE NAME: one that the user did not name, in a folder, an archive or a mail.
take_member() {
	case ${2,,} in
	nocfbot* | *.nocfbot*) leave_out "$2" 'its name says that it is not part of the series' ;;
	.* | *~ | \#*\# | *.orig | *.rej | *.bak) leave_out "$2" 'it is a hidden file or a backup' ;;
	*) take "$1" "$2" found ;;
	esac
}

# take_folder FOLDER [FIND_OPTION...]: in the order of the names, with 2 before 10.
take_folder() {
	local path paths

	mapfile -d '' paths < <(find "$1/" -mindepth 1 "${@:2}" -print0 | sort -zV)
	for path in "${paths[@]}"; do
		if [[ -f $path || ! -e $path ]]; then
			take_member "$path" "${path##*/}"
		else
			leave_out "${path##*/}" 'it is not a file'
		fi
	done
}

# unpacker PROGRAM NAME
unpacker() {
	have "$1" || fail "$2: unpacking it needs $1, which is not installed"
}

# take_compressed FILE NAME WANTED PROGRAM
take_compressed() {
	local plain statuses

	unpacker "$4" "$2"
	plain=$(scratch)
	"$4" -dc <"$1" | bounded "$2" >"$plain" || {
		statuses=("${PIPESTATUS[@]}")
		((statuses[1])) || refuse "$2: its $4 is damaged or cut short"
		exit 2
	}
	take "$plain" "$2" "$3"
}

# take_archive FILE NAME tar|unzip
take_archive() {
	local folder

	unpacker "$3" "$2"
	folder=$(scratch -d)
	if [[ $3 == tar ]]; then
		tar -x --no-same-owner -f "$1" -C "$folder"
	else
		(($(unzip -Zt "$1" | awk '{ print $3 + 0 }') <= MAX_MIB << 20)) ||
			refuse "$2: too large; allowed: $MAX_MIB MiB"
		unzip -qq -P '' "$1" -x '__MACOSX/*' -d "$folder" 2>/dev/null
	fi || refuse "$2: this archive is damaged, cut short or encrypted"
	chmod -R u+rwX "$folder"
	[[ ! $(find "$folder" -name s_lock.h -print -quit) ]] ||
		refuse "$2: holds PostgreSQL's source, not patches; unpack it, and give that folder"
	[[ ! $(find "$folder" -type l -print -quit) ]] || refuse "$2: holds a link; allowed: files"
	take_folder "$folder" ! -type d
}

# decode PART ENCODING
decode() {
	local -a lines

	case $2 in
	base64) base64 -di <"$1" ;;
	quoted-printable)
		mapfile -t lines < <(sed -E 's/\\/\\\\/g; s/=([0-9A-Fa-f]{2})/\\x\1/g; /=$/!s/$/\\n/; s/=$//' "$1")
		printf %b "${lines[@]}"
		;;
	*) cat "$1" ;;
	esac
}

# take_message FOLDER NAME WANTED: FOLDER is one of those that mail.awk fills.
take_message() {
	local part encoding name before=$DIFFS bodies=() attached=() in_attachments

	while read -r part encoding name; do
		decode "$1/$part" "$encoding" >"$1/$part.decoded" || refuse "$2: its $encoding is damaged"
		if [[ $name ]]; then attached+=("$name/$part"); else bodies+=("$1/$part.decoded"); fi
	done <"$1/parts"
	# Mailers shuffle attachments, and git numbers them.
	((!${#attached[@]})) || printf '%s\n' "${attached[@]}" | grep -qvE '[0-9]{4}-' ||
		mapfile -t attached < <(printf '%s\n' "${attached[@]}" | sort -V)
	for part in "${attached[@]}"; do
		take_member "$1/${part##*/}.decoded" "${part%/*}"
	done

	in_attachments=$((DIFFS - before))
	for part in "${bodies[@]}"; do
		make_plain "$part"
		has_diff "$part" || continue
		# git can show in a cover letter what changed since the last version.
		if grep -qaE '^Interdiff( against .*)?:$' "$part" && is_cover_letter "$1/header" "$2"; then
			continue
		fi
		if ((in_attachments)); then
			leave_out "the diff in the text of $2" 'the mail has patches attached'
		else
			drop_commit_message "$part" "$2"
			apply_text "$part" "$2"
		fi
	done
	((DIFFS > before)) || no_diff "$1/header" "$2" "$3" 'there is no diff in it'
}

# A commit's message may quote a diff. It ends where git puts the list of files.
drop_commit_message() {
	local end

	end=$(awk 'previous == "---" && /^ .* \| +(Bin|[0-9])/ { print NR; exit } { previous = $0 }' "$1")
	[[ $end ]] || return 0
	! has_diff <(head -n "$end" "$1") || leave_out "the diff in the commit message of $2" 'it is only quoted'
	sed -i "1,${end}d" "$1"
}

take_mail() {
	local folder count i wanted

	folder=$(scratch -d)
	count=$(awk -v folder="$folder" -f "$HERE/mail.awk" "$1")
	for ((i = 1; i <= count; i++)); do
		# A thread has mails that only talk, but each of git's is a patch.
		wanted=found
		! grep -qE '^From [0-9a-f]{40,} Mon Sep 17' "$folder/$i/header" || wanted=wanted
		if ((count == 1)); then
			take_message "$folder/$i" "$2" "$3"
		else
			take_message "$folder/$i" "$2 (mail $i)" $wanted
		fi
	done
}

# Undo what editors, mailers and terminals do: a byte order mark, CRLF, colours, a lost last newline.
make_plain() {
	# shellcheck disable=SC1003 # sed's command to append nothing
	sed -i -E -e '1s/^\xef\xbb\xbf//' -e 's/\x1b\[[0-9;]*m//g' -e 's/\r+$//' -e '$a\' "$1"
}

take_text() {
	local before=$DIFFS

	make_plain "$1"
	if head -c 512 "$1" | grep -qiE '^\s*<(!doctype html|html)'; then
		no_diff "$1" "$2" "$3" 'it is a web page'
	elif is_mail "$1"; then
		NESTED=yes take_mail "$@"
	elif has_diff "$1"; then
		apply_text "$1" "$2"
	elif grep -q $'\r' "$1"; then
		no_diff "$1" "$2" "$3" 'its lines end in CR alone'
	elif [[ -s $1 ]]; then
		no_diff "$1" "$2" "$3" 'there is no diff in it'
	else
		no_diff "$1" "$2" "$3" 'it is empty, so there is no diff in it'
	fi
	[[ ${NESTED-} ]] || ((DIFFS == before)) || printf ' + %s (sha256 %s)' "${2//$'\n'/?}" "$(digest 12 <"$1")"
}

# take FILE NAME wanted|found
take() {
	local depth=$((${depth:-0} + 1)) copy

	((depth <= MAX_DEPTH)) || refuse "$2: packed more than $MAX_DEPTH deep"
	[[ -e $1 ]] || refuse "$2: No such file or directory"
	[[ -r $1 ]] || refuse "$2: Permission denied"
	copy=$(scratch)
	bounded "$2" <"$1" >"$copy"

	case $(bytes_at "$copy" 0)/$(bytes_at "$copy" 257) in
	1f8b*) take_compressed "$copy" "$2" "$3" gzip ;;
	425a68*) take_compressed "$copy" "$2" "$3" bzip2 ;;
	fd377a585a00*) take_compressed "$copy" "$2" "$3" xz ;;
	28b52ffd*) take_compressed "$copy" "$2" "$3" zstd ;;
	504b0304*) take_archive "$copy" "$2" unzip ;;
	*/7573746172*) take_archive "$copy" "$2" tar ;;
	fffe* | feff*)
		iconv -f UTF-16 -t UTF-8 "$copy" >"$copy.text" || refuse "$2: its UTF-16 is damaged"
		take_text "$copy.text" "$2" "$3"
		;;
	*)
		if grep -qaP '\x00' "$copy"; then
			no_diff "$copy" "$2" "$3" 'it is binary, or UTF-16 without a byte order mark'
		else
			take_text "$copy" "$2" "$3"
		fi
		;;
	esac
}
