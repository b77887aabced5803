# SPDX-License-Identifier: GPL-2.0-only
# Reads objdump -d --no-show-raw-insn, and prints each function that holds or thinks with "ok" or
# its fault. Its two chains of multiplications, the hold's and the think's, must each have a fence
# that a load follows at once, and it must not read the clock but to time an acquisition.

function finish() {
	if (name != "")
		print name, (chains < 2 ? "lacks a chain" : fences < 2 ? "lacks a fence" : \
			clocks && name ~ /working$/ ? "reads the clock" : "ok")
	name = last = ""
	chains = fences = clocks = since = 0
}

/^[0-9a-f]+ <.*>:$/ && $2 !~ /^<(\.L|\$)/ {
	finish()
	if ($2 ~ /^<sm_.*_(working|general|lwlock)>:$/) {
		# The other placements follow the first, and are copies of it.
		if (met[$2]++)
			exit
		name = substr($2, 2, length($2) - 3)
	}
}

name == "" || $1 !~ /^[0-9a-f]+:$/ { next }

{
	op = $2
	$1 = ""
	if (op ~ /^(imul|mul|mulld)$/ && last ~ /^(imul|mul|mulld)$/)
		chains++
	if (/^ (lfence|dsb ishld|isync|fence r,r)$/) {
		since = 1
	} else if (since && (op ~ /^(ldr|ld)$/ || /^ mov 0x[0-9a-f]+\(%r[a-z0-9]+\),%r/)) {
		fences++
		since = 0
	} else if (since && ++since > 4) {
		since = 0
	}
	clocks += /rdtsc|cntvct|mftb|rdtime/
	last = op
}

END { finish() }
