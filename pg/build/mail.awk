# SPDX-License-Identifier: GPL-2.0-only
# Splits a mailbox into its mails' MIME parts, and prints the number of mails.
# git mailinfo would run a mail's parts together, the compressed ones too.
#
# Mail N goes into FOLDER/N: its "header", its parts 1, 2..., still encoded, and
# "parts", with a line of "PART ENCODING [FILE NAME]" for each.

function begin_mail() {
	end_part()
	close(mail "/header")
	close(mail "/parts")
	mail = folder "/" ++mails
	system("mkdir " mail)
	printf "" >(mail "/parts")
	parts = depth = 0
	begin_header()
}

function begin_header() {
	in_header = 1
	header = ""
}

# The value of a header's field, or of the parameter of one, that the pattern leads to.
function after(pattern, rest) {
	if (!match(tolower(header), pattern))
		return ""
	rest = substr(header, RSTART + RLENGTH)
	if (sub(/^"/, "", rest))
		sub(/".*/, "", rest)
	else
		sub(/[; \t\n].*/, "", rest)
	return rest
}

function end_header(type, encoding, name) {
	in_header = 0
	type = tolower(after("\ncontent-type:[ \t]*"))
	if (type ~ /^multipart\//) {
		boundaries[++depth] = "--" after("[; \t]boundary=")
		return
	}
	encoding = tolower(after("\ncontent-transfer-encoding:[ \t]*"))
	name = after("\ncontent-(type|disposition):[^\n]*[; \t](file)?name[*0]*=")
	gsub(/\//, "_", name)
	# The text once more, or a signature.
	if (type == "text/html" && name == "" || type ~ /signature$/)
		return
	if (name == "" && type != "" && type != "text/plain")
		name = "attachment-" (parts + 1)
	part = mail "/" ++parts
	printf "" >part
	print parts, (encoding == "" ? "7bit" : encoding), name >(mail "/parts")
}

function end_part() {
	close(part)
	part = ""
}

# Which of the open multiparts this line divides, or 0.
function boundary(line, i) {
	sub(/[ \t]+$/, "", line)
	for (i = depth; i; i--)
		if (line == boundaries[i] || line == boundaries[i] "--") {
			closes = line != boundaries[i]
			return i
		}
	return 0
}

# An attached patch starts with such a line too.
NR == 1 || !depth && /^From [^ ]+ +(Mon|Tue|Wed|Thu|Fri|Sat|Sun) .*[0-9]:[0-9]/ {
	begin_mail()
}

/^--/ && (level = boundary($0)) {
	end_part()
	depth = level - closes
	if (!closes)
		begin_header()
	next
}

# A header that was written by hand may lack its empty line.
in_header && !/^([!-9;-~]+:|From |[ \t]|$)/ {
	end_header()
}

in_header {
	print >(mail "/header")
	if ($0 == "")
		end_header()
	else
		header = header (/^[ \t]/ ? "" : "\n") $0
	next
}

part != "" {
	print >part
}

END {
	print mails
}
