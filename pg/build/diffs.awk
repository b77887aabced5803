# SPDX-License-Identifier: GPL-2.0-only
# Picks the diffs out of a text, and checks that they are whole. patch(1) takes whatever it
# cannot read for prose, and would apply the rest without a word.
#
# A new diff starts wherever a file is patched again. For diff N, FOLDER gets:
#   N.text    what patch applies           N.binary  what only git can apply
#   N.paths   its files' old and new names N.hunks   what each hunk expects; see places.awk
#   N.exact   if blank lines had to be put back at its end
# It prints the number of diffs. FOLDER/remarks has what was left out, and FOLDER/fault what is wrong.

function fault(why) {
	print "line " at ": " why >(folder "/fault")
	exit
}

function put(suffix, text) {
	print text >(folder "/" diffs "." suffix)
}

function file_name(text) {
	text = substr(text, 5)
	sub(/\t.*/, "", text)
	if (text !~ /^"/)
		sub(/ .*/, "", text)
	gsub(/"/, "", text)
	return text
}

function begin_file(old, new, name) {
	path = old == "/dev/null" ? new : old
	name = new == "/dev/null" ? old : new
	other = name
	sub(/^[^\/]*\//, "", name)
	if (!diffs || (diffs, name) in seen) {
		close(folder "/" diffs ".text")
		close(folder "/" diffs ".binary")
		close(folder "/" diffs ".paths")
		close(folder "/" diffs ".hunks")
		diffs++
	}
	seen[diffs, name]
	put("paths", path "\n" other)
	hunks = 0
}

function begin_hunk(start) {
	put("hunks", "@\t" path "\t" other "\t" ++hunks "\t" start)
}

function unified_hunk(old, new, ranges, kind, text) {
	split(line[at], ranges, " ")
	old = ranges[2] ~ /,/ ? substr(ranges[2], index(ranges[2], ",") + 1) + 0 : 1
	new = ranges[3] ~ /,/ ? substr(ranges[3], index(ranges[3], ",") + 1) + 0 : 1
	begin_hunk(-int(ranges[2]))
	put("text", line[at++])
	while (old > 0 || new > 0 || line[at] ~ /^\\/) {
		if (at > last && (old != new || old > 3))
			fault("it is cut short, inside a hunk")
		if (at > last)
			put("exact", "")
		# Mailers and editors drop the blank that starts an empty line, or one before a tab.
		text = line[at] ~ /^(\t|$)/ ? " " line[at] : line[at]
		kind = substr(text, 1, 1)
		old -= kind == " " || kind == "-"
		new -= kind == " " || kind == "+"
		if (kind !~ /[-+ \\]/ || old < 0 || new < 0)
			fault("this hunk is not as long as its header says; a mailer may have wrapped its lines")
		if (kind == " " || kind == "-")
			put("hunks", " " substr(text, 2))
		put("text", text)
		at++
	}
	if (line[at] ~ /^[-+]/ && line[at] !~ /^--+ *$/ && !starts_file(at) && line[at] !~ /^--[^ \t]/)
		fault("this hunk is longer than its header says")
}

function context_hunk(start, kept) {
	put("text", line[at++])
	if (line[at] !~ /^\*\*\* [0-9,]+ \*\*\*\*/)
		fault("this hunk is damaged")
	begin_hunk(int(substr(line[at], 5)))
	for (put("text", line[at++]); line[at] !~ /^--- [0-9,]+ ----/; put("text", line[at++])) {
		if (at > last)
			fault("it is cut short, inside a hunk")
		if (line[at] !~ /^\\/)
			put("hunks", " " substr(line[at], 3))
		kept = 1
	}
	# patch counts these lines, and fails if there are too few.
	for (put("text", line[at++]); at <= last && line[at] ~ /^([+!\\ ]( |\t|$)|\t|$)/; put("text", line[at++]))
		if (!kept && line[at] ~ /^ /)
			put("hunks", " " substr(line[at], 3))
}

function starts_file(i) {
	return line[i] ~ /^--- / && line[i + 1] ~ /^\+\+\+ / ||
	       line[i] ~ /^\*\*\* / && line[i + 1] ~ /^--- / && line[i + 2] ~ /^\*\*\*\*\*\*/
}

function file_hunks() {
	put("text", line[at] "\n" line[at + 1])
	for (at += 2; at <= last; )
		if (line[at] ~ /^@@ -[0-9,]+ \+[0-9,]+ @@/)
			unified_hunk()
		else if (line[at] ~ /^\*\*\*\*\*\*\*\*\*\*\*\*\*\*\*( |$)/)
			context_hunk()
		else if (line[at] == "" && line[at + 1] ~ /^@@ -/)
			at++
		else
			break
	if (!hunks)
		fault("a file is named, and no hunk follows")
}

# git's header may be all there is, as for a rename.
function git_file(header, names) {
	split(line[at], names, " ")
	for (header = line[at++]; line[at] ~ GIT_HEADER; at++)
		header = header "\n" line[at]
	if (line[at] ~ /^Binary files /)
		return
	if (starts_file(at))
		begin_file(file_name(line[at]), file_name(line[at + 1]))
	else
		begin_file(file_name("--- " names[3]), file_name("--- " names[4]))
	if (line[at] == "GIT binary patch") {
		put("binary", header "\n" line[at++])
		while (line[at] ~ /^(literal|delta) [0-9]+$/) {
			while (line[at] != "")
				put("binary", line[at++])
			put("binary", line[at++])
		}
	} else if (starts_file(at)) {
		put("text", header)
		file_hunks()
	} else if (header ~ /\n(rename|copy|new mode)/ || header ~ /\nindex (0+\.\.e69de|e69de)/) {
		put("text", header)
	} else {
		fault("a file is named, and no hunk follows")
	}
}

# A diff that was pasted into a text is often indented, all of it alike.
function remove_indent(i, indent) {
	for (i = 1; i <= last && line[i] !~ /^[ \t]*(@@ -[0-9]|\*\*\*\*\*\*\*\*\*\*\*\*\*\*\*)/; i++)
		;
	if (!match(line[i], /^[ \t]+/))
		return
	indent = substr(line[i], 1, RLENGTH)
	for (i = 1; i <= last; i++)
		if (index(line[i], indent) == 1)
			line[i] = substr(line[i], length(indent) + 1)
		else if (line[i] !~ /^[ \t]*$/)
			line[i] = "> " line[i]
}

{
	line[last = NR] = $0
}

END {
	GIT_HEADER = "^((old|new|deleted file|new file) mode|(copy|rename) (from|to)|(dis)?similarity index|index) "
	remove_indent()
	for (at = 1; at <= last; ) {
		if (line[at] ~ /^diff --git /) {
			git_file()
		} else if (starts_file(at)) {
			begin_file(file_name(line[at]), file_name(line[at + 1]))
			file_hunks()
		} else if (line[at] ~ /^[ \t]*(@@+ -[0-9]|\*\*\* [0-9,]+ \*\*\*\*)/) {
			fault("this hunk is not joined to a file's name, or is a merge's")
		} else {
			if (line[at] ~ /^(Only in .*: |Binary files .* differ$)/)
				print line[at] >(folder "/remarks")
			at++
		}
	}
	print diffs + 0
}
