#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# spinctl pg applies each patch as its author meant, or refuses it by name.

load ../helpers
load ../pg/pg
load ../pg/sides

ONE=series/0001-one.patch TWO=series/0002-two.patch

# Two commits in "work", of which the second needs the first, and their patches.
make_series() {
	cp -R tree work
	git init -q work
	commit_all work base
	sed -i 's/ANSWER 1/ANSWER 2/' work/src/include/answer.h
	commit_all work one
	sed -i 's/ANSWER 2/ANSWER 3/' work/src/include/answer.h
	sed -i 's/Line 30 of/Liné = 30 \\n of/' work/doc/manual.txt
	printf 'new\n\n\tfile\n' >work/src/backend/new.c
	commit_all work two
	git -C work format-patch -q --cover-letter -o "$PWD/series" HEAD~2
	git -C work diff HEAD~ >two.diff
}

# all_give DIR SIDE...: on top of the tree, each side has just what DIR has.
all_give() {
	run -0 sides read "[[ \$PWD == */0 ]] || diff -r -x .git source '$PWD/$1'" tree "${@:2}"
}

# mail_with ENCODING FILE...: a mail that has these attached.
mail_with() {
	local file

	printf '%s\n' 'Subject: Re: faster' 'Content-Type: multipart/mixed;' ' boundary="=-b"' '' '--=-b' '' 'Hi,'
	for file in "${@:2}"; do
		printf '%s\n' '--=-b' 'Content-Type: application/octet-stream' "Content-Transfer-Encoding: $1" \
			'Content-Disposition: attachment;' $'\t'"filename=\"${file##*/}\"" ''
		case $1 in
		base64) base64 "$file" ;;
		quoted-printable) perl -MMIME::QuotedPrint -ne 'print encode_qp($_)' "$file" ;;
		*) cat "$file" ;;
		esac
	done
	echo '--=-b--'
}

@test "a diff is the same in any form that it is saved in" {
	make_series
	git -C work diff --color=always HEAD~ >coloured
	git -C work diff --no-prefix HEAD~ >no-prefix
	sed 's/^/    /' two.diff >indented
	sed 's/$/\r/; 1s/^/\xef\xbb\xbf/' $TWO >windows
	iconv -f UTF-8 -t UTF-16 two.diff >utf-16
	sed 's/^ $//' two.diff | head -c -1 >trimmed
	echo 'Subject: by hand' | cat - two.diff >headed
	xz <$TWO >2.patch.xz
	# shellcheck disable=SC2016 # no shell may expand it
	odd='-$(touch run); it'\''s.patch'
	cp -- $TWO "$odd"
	diff -rcN -x .git "$PWD/tree" "$PWD/work" >context || true
	git -C work diff HEAD~2 HEAD~ | cat - two.diff >joined
	all_give work "$ONE,"{coloured,no-prefix,indented,windows,utf-16,trimmed,headed,2.patch.xz,"$odd"} context joined
	says "0001-one.patch (sha256 $(sha256sum $ONE | cut -c 1-12)) + 2.patch.xz (sha256 $(sha256sum $TWO | cut -c 1-12))"
	[[ ! -e run ]]
}

@test "a series is the same in a folder, an archive or a mail" {
	make_series
	for end in txt patch.txt patch.1 patch.bz2; do
		mkdir "f.$end"
		cp $ONE "f.$end/9.patch"
		cp $TWO "f.$end/10.$end"
	done
	bzip2 <$TWO >f.patch.bz2/10.patch.bz2
	tar -czf series.tar.gz series
	zip -qr series.zip series
	git -C work format-patch --stdout HEAD~2 >mailbox
	git -C work format-patch --stdout --attach --cover-letter HEAD~2 | sed 's/$/\r/' | gzip >attached.gz
	git -C work format-patch -q -o "$PWD/f.interdiff" --cover-letter --interdiff=HEAD~1 HEAD~2
	gzip -k $ONE
	mv $ONE.gz .
	mail_with base64 0001-one.patch.gz $TWO >base64.eml
	mail_with quoted-printable $TWO $ONE >shuffled.eml
	mail_with 8bit $ONE $TWO >inline.eml
	all_give work series f.* series.{tar.gz,zip} mailbox attached.gz ./*.eml
}

@test "what is no part of a series is left out, and named" {
	make_series
	edited other 'echo more >>doc/manual.txt'
	cp other.patch series/nocfbot-x.patch
	cp other.patch series/x.patch.nocfbot
	cp $TWO $TWO~
	echo 'tps = 7' >series/results.txt
	all_give work series
	for name in nocfbot-x.patch x.patch.nocfbot 0000-cover-letter.patch 0002-two.patch~ results.txt; do
		says "left out $name:"
	done
}

@test "a diff that a commit's message quotes is not applied" {
	make_series
	edited other 'echo more >>doc/manual.txt'
	sed -i '/^Subject:/{n;r other.patch
		}' $TWO
	all_give work $ONE,$TWO
	says 'left out the diff in the commit message of 0002-two.patch'
}

@test "a later patch that is empty, a web page or damaged is refused by name" {
	make_series
	: >empty.patch
	echo '<!DOCTYPE html><html>Not found</html>' >page.patch
	echo 'Dear hackers' >letter.txt
	gzip <$TWO | head -c 90 >cut.gz
	head -n 12 two.diff >cut.patch
	sed 's/^@@ -0,0 +1,3/@@ -0,0 +1,2/' two.diff >long.patch
	sed 's/^\(.Line 29\) of/\1\nof/' two.diff >wrapped.patch
	head -c 70M /dev/zero | gzip -1 >bomb.gz
	for case in 'empty.patch: it is empty' 'page.patch: it is a web page' 'letter.txt: there is no diff' \
		'cut.gz: its gzip is damaged' 'cut.patch is damaged' 'long.patch is damaged' \
		'wrapped.patch is damaged' 'bomb.gz: too large' 'nonesuch.patch: No such file'; do
		refused 2 "$case" read tree "$ONE,${case%%[: ]*}"
	done
	cp page.patch series/0003-three.patch
	refused 2 '0003-three.patch: it is a web page' read tree series
	refused 2 '0002-two.patch does not apply' read tree $TWO
	says 'Hunk #1 FAILED'
	says 'earlier patches'
}

@test "a patch that is already in the tree is skipped with a note" {
	make_series
	patch -s -d tree -p1 <$ONE
	all_give work series
	says 'skipped 0001-one.patch: it is already in the first side'
	refused 2 'all of it is already in the first side' read tree $ONE
	refused 2 'the same change twice' read tree $TWO,$TWO
}

@test "git's binary files, renames and deletions are applied, and to that side alone" {
	cp -R tree work
	git init -q work
	commit_all work base
	head -c 300 /dev/urandom >work/doc/figure.png
	mv work/doc/{manual,guide}.txt
	rm work/src/template/linux
	touch work/src/template/empty
	echo '/* more */' >>work/src/backend/main.c
	commit_all work all
	git -C work format-patch --stdout HEAD~ >all.patch
	all_give work all.patch
	sides read "[[ \$PWD != */0 ]] || diff -r source '$PWD/tree'" tree all.patch
}

@test "a hunk that is off its line and fits in two places is refused with both" {
	edited x86 "sed -i '93s/nop/pause/' src/include/storage/s_lock.h"
	all_give x86 x86.patch
	sed 's/^@@ -90,7 +90,7/@@ -55,7 +55,7/' x86.patch >low.patch
	refused 2 'low.patch could be applied in more than one place' read tree low.patch
	says 'src/include/storage/s_lock.h: hunk 1 is for line 55, and fits both at line 42 (offset -13) and at line 90 (offset 35)'

	# A neighbour that has moved as far settles it.
	edited both "sed -i '93s/nop/pause/; 70s/Remark/Note/' src/include/storage/s_lock.h"
	edited each "sed -i s/nop/pause/ src/include/storage/s_lock.h"
	sed -i '1i/* Moved. */' {tree,both,each}/src/include/storage/s_lock.h
	all_give both both.patch
	all_give each each.patch
}

@test "fuzz is reported" {
	edited new "sed -i 's/Line 30 of/Row 30 of/' doc/manual.txt"
	sed -i 's/Line 27 of/Row 27 of/' {tree,new}/doc/manual.txt
	all_give new new.patch
	says 'new.patch applies only with fuzz'
	says doc/manual.txt
}

@test "a patch to configure.ac alone is refused, unless it is to a comment" {
	edited stale 'echo "AC_DEFINE(FAST)" >>configure.ac'
	refused 2 'not configure, which is stale' read tree stale.patch
	edited comment 'echo "# A remark." >>configure.ac'
	all_give comment comment.patch
}
