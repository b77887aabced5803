# SPDX-License-Identifier: GPL-2.0-only
# Prints each hunk that is not at its stated line, and fits in several places. patch(1) would take
# the nearest, and s_lock.h has the same lines for several architectures.
#
# It reads what diffs.awk wrote: for each hunk "@ OLD_PATH NEW_PATH NUMBER LINE", with tabs
# between, and the lines that it expects, each after a blank. STRIP is patch's -p.

function stripped(path, i) {
	for (i = 0; i < strip; i++)
		sub(/^[^\/]*\/+/, "", path)
	return path
}

function load(path, text) {
	for (size = 0; (getline text <("source/" path)) > 0; )
		file[++size] = text
	close("source/" path)
	return size
}

# The lines at which hunk H could start, without FUZZ lines at each end of it.
function search(h, fuzz, at, i) {
	for (at = 1 - fuzz; length_of[h] > 2 * fuzz && at + length_of[h] - fuzz - 1 <= size; at++) {
		for (i = 1 + fuzz; i <= length_of[h] - fuzz && file[at + i - 1] "" == wanted[h, i]; i++)
			;
		if (i > length_of[h] - fuzz)
			place[h, ++places[h]] = at
	}
}

function fits_at(h, offset, i) {
	for (i = 1; i <= places[h]; i++)
		if (place[h, i] - stated[h] == offset)
			return 1
	return 0
}

# The place that is the hunk's own, or 0: its stated one, or the only one that is as far from
# that as a neighbouring hunk has moved.
function settled(h, i, offset, own, count) {
	for (i = 1; i <= places[h]; i++) {
		offset = place[h, i] - stated[h]
		if (!offset)
			return i
		if (fits_at(h - 1, offset) || fits_at(h + 1, offset)) {
			own = i
			count++
		}
	}
	return count == 1 ? own : 0
}

# patch looks outwards from the stated line, moved as far as the hunk before it was.
function nearest(h, shift, but, i, best, distance, least) {
	for (i = 1; i <= places[h]; i++) {
		distance = (place[h, i] - stated[h] - shift - 0.25) ^ 2
		if (i != but && (!best || distance < least)) {
			best = i
			least = distance
		}
	}
	return best
}

function check_file(h, fuzz, shift, best) {
	for (h = 1; h <= hunks; h++)
		for (fuzz = 0; fuzz <= 2 && !places[h]; fuzz++)
			search(h, fuzz)
	for (h = 1; h <= hunks; h++) {
		if (!places[h])
			continue
		best = nearest(h, shift)
		if (places[h] > 1 && settled(h) != best)
			printf "%s: hunk %d is for line %d, and fits both at line %d (offset %d) and at line %d (offset %d)\n",
			       name, h, stated[h], place[h, best], place[h, best] - stated[h],
			       place[h, nearest(h, shift, best)], place[h, nearest(h, shift, best)] - stated[h]
		shift = place[h, best] - stated[h]
	}
	split("", places)
}

/^@/ {
	split($0, field, "\t")
	if (field[4] == 1) {
		check_file()
		if (!load(name = stripped(field[2])))
			load(name = stripped(field[3]))
	}
	hunks = field[4] + 0
	stated[hunks] = field[5] + 0
	length_of[hunks] = 0
	next
}

{
	wanted[hunks, ++length_of[hunks]] = substr($0, 2)
}

END {
	check_file()
}
