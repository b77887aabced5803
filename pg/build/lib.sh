# SPDX-License-Identifier: GPL-2.0-only
# What the scripts that read and build a side share. They run under ./step, whose
# descriptor 9 leads to spinctl; userctl/pg/step.c reads what is written there.
# shellcheck shell=bash
# shellcheck disable=SC2034 # the variables are for the scripts
set -euo pipefail
shopt -s inherit_errexit nullglob

HERE=$SPINMOD/pg/build
# The cache's folder, by a path that needs no quotes.
CACHE=$WORKSPACE/cache

tell() {
	printf '@%s %s\n' "$1" "${2//$'\n'/?}" >&9
}

note() {
	tell note "$1"
}

# The user's input is at fault. Standard error is shown under the message.
refuse() {
	tell refuse "$1"
	exit 2
}

# The machine is.
fail() {
	tell fail "$1"
	exit 1
}

have() {
	command -v -- "$1" >/dev/null
}

# need PROGRAM...
need() {
	local program missing=

	for program; do
		have "$program" || missing+=${missing:+, }$program
	done
	[[ ! $missing ]] || fail "building PostgreSQL needs programs that are not installed: $missing"
}

# absolute PATH: as the user meant it.
absolute() {
	[[ $1 == /* ]] || printf '%s/' "$CALLER_DIR"
	printf '%s\n' "$1"
}

# digest DIGITS: the start of the SHA-256 of standard input.
digest() {
	sha256sum | cut -c "1-$1"
}

# cache_put FILE COUNT: write standard input there, whole or not at all, and keep the COUNT newest
# files of that folder. A cache that cannot be written only costs time.
cache_put() {
	{
		mkdir -p "${1%/*}" && cat >"$1.$$" && mv "$1.$$" "$1"
		rm -f "$1.$$"
		find "${1%/*}" -type f -printf '%T@ %p\n' | sort -rn | sed "1,$2d; s/^[^ ]* //" | xargs -r rm -f
	} 2>/dev/null || true
}

# split_words ARRAY FLAG TEXT: at blanks, minding quotes, and expanding nothing.
split_words() {
	xargs true <<<"$3" 2>/dev/null || refuse "$2=$3: a quote is not closed"
	mapfile -d '' "$1" < <(xargs -r printf '%s\0' <<<"$3")
}

# anchor_paths ARRAY: builds run in another folder than the one that these options were typed in.
anchor_paths() {
	local -n options=$1
	local attached='^(-I|-L|-B|@|-specs=|-f(plugin|profile-use|auto-profile)=|--with-(includes|libraries|libs)=)'
	local i lead link path previous=

	for i in "${!options[@]}"; do
		lead='' path=
		if [[ $previous =~ ^-(include|imacros|isystem|iquote|idirafter|I|L|B)$ ]]; then
			path=${options[i]}
		elif [[ ${options[i]} =~ $attached ]]; then
			lead=${BASH_REMATCH[0]} path=${options[i]#"$lead"}
		fi
		previous=${options[i]}
		[[ $path ]] || continue
		path=$(absolute "${path/#\~\//${HOME-}/}")
		[[ -e $path ]] || continue
		# Neither configure nor make can quote.
		if [[ $path == *[^[:alnum:]/._+-]* ]]; then
			link=$TMPDIR/at-$(digest 12 <<<"${path%/*}")
			ln -sfn "${path%/*}" "$link"
			path=$link/${path##*/}
		fi
		options[i]=$lead$path
	done
}

# git on the workspace's own repository, which has trees and no files' contents.
own_git() {
	GIT_CONFIG_NOSYSTEM=1 GIT_CONFIG_GLOBAL=/dev/null git --git-dir "$WORKSPACE/git" \
		-c core.excludesFile=/dev/null -c core.trustctime=false -c core.quotePath=false "$@"
}
