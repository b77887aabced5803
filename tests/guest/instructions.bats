#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Every fast path, in spinmod.ko and in spinctl, has the expected atomics and barriers,
# and no call.  Emulation hides weak ordering, so nothing else checks the barriers.

load ../helpers
load ../locks/locks

@test "x86_64" {
	assert_guest_instructions x86_64
}

@test "x86_64's test-and-set loops each begin a cache line, and end in it" {
	local built binary paths build addresses address first

	built=$(vm --arch x86_64 --build-only)
	for binary in spinmod.ko spinctl; do
		paths=$(fast_paths x86_64 "$built/$binary" -v addresses=1 | grep -E '^(pg|tas|cas)_w[14] ')
		[[ $(wc -l <<<"$paths") == 6 ]]
		while read -r build addresses; do
			echo "$binary: $build: $addresses"
			first=$(for address in $addresses; do echo $((16#$address)); done | sort -n | head -n 1)
			((first % 64 == 0))
			for address in $addresses; do
				((16#$address < first + 60))
			done
		done <<<"$paths"
	done
}

# bats test_tags=slow
@test "arm64" {
	assert_guest_instructions arm64
}

# bats test_tags=slow
@test "ppc64le" {
	assert_guest_instructions ppc64le
}

# bats test_tags=slow
@test "riscv64" {
	assert_guest_instructions riscv64
}

# bats test_tags=slow
@test "arm64's pingpong has loops with LSE and without" {
	local dir file

	disassemble() {
		aarch64-linux-gnu-objdump --disassemble="sm_pingpong_$1" "$dir/$file"
	}
	dir=$(vm --arch arm64 --build-only)
	for file in spinmod.ko spinctl; do
		[[ $(disassemble fast_cas) == *$'\tcas\t'* && $(disassemble cas) == *$'\tldxr\t'* ]]
		[[ $(disassemble fast_xchg) == *$'\tswp\t'* && $(disassemble xchg) == *$'\tldxr\t'* ]]
	done
}

@test "a call on the fast path is noticed" {
	local source='extern void f(void); void sm_x_bare_same(int *p)
		{ for (;;) { __sync_lock_test_and_set(p, 1); CALL; *(volatile int *)p = 0; } }'

	x86_64-linux-gnu-gcc -O2 -DCALL= -xc -c -o "$BATS_TEST_TMPDIR/x.o" - <<<"$source"
	[[ $(fast_paths x86_64 "$BATS_TEST_TMPDIR/x.o") == 'x xchg st' ]]
	x86_64-linux-gnu-gcc -O2 '-DCALL=f()' -xc -c -o "$BATS_TEST_TMPDIR/x.o" - <<<"$source"
	[[ $(fast_paths x86_64 "$BATS_TEST_TMPDIR/x.o") == x ]]
}
