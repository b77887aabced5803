# SPDX-License-Identifier: GPL-2.0-only
# Reads impls/pg-header/probe.h as assembly, and says so if its inline assembly has a loop.
#
# Any branch backwards is one, except straight after a store-conditional: that only repeats an
# atomic operation whose reservation was lost, as the compiler's own atomics do.

/^[ \t]*(#|\/\/) ?APP/ { inline = 1; next }
/^[ \t]*(#|\/\/) ?NO_APP/ { inline = 0; next }

{
	gsub(/\/\*[^*]*\*\//, "")
	sub(/(\/\/|#[ \t]).*/, "")
	count = split($0, statements, ";")
	for (i = 1; i <= count; i++)
		look_at(statements[i])
}

function look_at(statement,    words, last) {
	sub(/^[ \t]+/, "", statement)
	while (match(statement, /^[A-Za-z0-9_.$]+[ \t]*:/)) {
		last = substr(statement, 1, RLENGTH - 1)
		statement = substr(statement, RLENGTH + 1)
		sub(/[ \t]+$/, "", last)
		sub(/^[ \t]+/, "", statement)
		behind[last ~ /^[0-9]+$/ ? last "b" : last] = 1
	}
	if (statement ~ /^(\.|$)/)
		return
	sub(/[ \t]+$/, "", statement)
	gsub(/[ \t]*-[ \t]*/, "-", statement)
	last = split(statement, words, /[ \t,]+/)
	last = words[last]
	if (inline && !retries && (last in behind || last ~ /^[.$](-|$)/))
		loops = 1
	retries = tolower(words[1]) ~ /^(stl?x[rp][bh]?|st[bhwdq]cx\.|sc\.[wd].*)$/
}

END { if (loops) print "has a loop in assembly" }
