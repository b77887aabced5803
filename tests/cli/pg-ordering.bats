#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# What a patch does to atomics and fences on other architectures, and when that is weaker.

load ../helpers

CODE=$ROOT/build/tests/pg-code
ALL='arm64 ppc64le riscv64'

setup_file() { make -s -C "$ROOT" build/tests/pg-code; }
setup() { cd "$BATS_TEST_TMPDIR" || return; }

# listing NAME BODY: a function with that body, a statement on each line, for $TRIPLET and $FLAGS.
listing() {
	cat - >"$1.c" <<-EOF
		#define RELAXED __ATOMIC_RELAXED
		#define ACQUIRE __ATOMIC_ACQUIRE
		#define RELEASE __ATOMIC_RELEASE
		#define FULL __ATOMIC_SEQ_CST
		#define fence(order) __atomic_thread_fence(order)
		#define swap(order) __atomic_exchange_n(flag, 1, order)
		#define add(order) __atomic_fetch_add(flag, 1, order)
		extern void wake(void);
		static __attribute__((noinline)) void publish(volatile int *to) {
			fence(FULL);
			*to = 1;
		}
		void f(volatile int *data, volatile int *flag, int x) {
		${2//; /;$'\n'}
		}
	EOF
	# shellcheck disable=SC2086 # several words
	"$TRIPLET-gcc" $FLAGS -O1 -g1 -fno-reorder-blocks -ffunction-sections -c "$1.c"
	"$TRIPLET-objdump" -drlt --no-show-raw-insn "$1.o" >"$1.txt"
}

# is weaker|changed|same|not-weaker BEFORE AFTER
is() {
	local found

	listing before "$2"
	listing after "$3"
	found=$("$CODE" fences "$ARCH" before.txt after.txt | tee /dev/stderr |
		jq -r '.ordering | if any(.weaker) then "weaker" elif . == [] then "same" else "changed" end')
	[[ $found == "$1" || ($1 == not-weaker && $found != weaker) ]] ||
		{ echo "$ARCH $FLAGS: '$2' to '$3' is $found, not $1" && false; }
}

assert_rules() {
	local ARCH=$1 TRIPLET=$2-linux-gnu FLAGS=${3-} publish='*data = x; fence(FULL); *flag = 1; wake();'
	local unlock=$'\n++*flag; UNLOCK(*(int *volatile *)data);'

	is weaker '__atomic_store_n(flag, 0, RELEASE);' '*flag = 0;'
	is weaker '*data = __atomic_load_n(flag, ACQUIRE);' '*data = *flag;'
	is weaker '*data = swap(ACQUIRE);' '*data = swap(RELAXED);'
	is weaker '*data = swap(ACQUIRE);' '*data = swap(RELEASE);'
	is weaker '*data = add(FULL);' '*data = add(ACQUIRE);'
	is weaker '*data = swap(FULL);' '*flag = 1;'
	is weaker "$publish" '*data = x; *flag = 1; wake();'
	is weaker "$publish" '*data = x; *flag = 1; fence(FULL); wake();'
	is weaker "$publish" 'fence(FULL); *data = x; *flag = 1; wake();'
	is weaker "$publish" '*flag = 1; fence(FULL); *data = x; wake();'
	is weaker "$publish" '*data = x; if (x) { fence(FULL); } ; *flag = 1; wake();'
	is weaker "$publish" '*data = x; *flag = 1; wake(); *data = add(FULL);'
	is weaker '*data = x; publish(flag); wake();' '*data = x; *flag = 1; wake();'

	is same "$publish" '*data = x; publish(flag); wake();'
	is same '*data = x; publish(flag); wake();' "$publish"
	is same "$publish" "; ; if (x == 5) { return; } ; $publish"
	is same 'if (x) { wake(); add(FULL); } else { add(FULL); *data = 1; }' 'add(FULL); if (x) { wake(); } else { *data = 1; }'
	is changed "$publish" "fence(FULL); $publish"
	is changed '*data = swap(ACQUIRE);' '*data = swap(FULL);'
	is not-weaker '*data = __sync_lock_test_and_set(flag, 1);' '*data = __atomic_compare_exchange_n(flag, &x, 1, 0, ACQUIRE, RELAXED);'
	is not-weaker '*data = swap(ACQUIRE);' 'x = swap(RELAXED); fence(ACQUIRE); *data = x;'
	is not-weaker '__atomic_store_n(flag, 0, RELEASE);' 'fence(RELEASE); *flag = 0;'
	is not-weaker '__atomic_store_n(flag, 0, RELEASE);' 'swap(RELEASE);'
	is not-weaker '*data = swap(ACQUIRE); __atomic_store_n(flag, 0, RELEASE);' \
		'*data = __atomic_compare_exchange_n(flag, &x, 1, 0, ACQUIRE, RELAXED); swap(RELEASE);'
	# Elsewhere gcc's release fence is a full one, which the exchange is not.
	[[ $ARCH != ppc64le ]] || is not-weaker "#define UNLOCK(lock) fence(RELEASE), *(lock) = 0$unlock" \
		"#define UNLOCK(lock) __atomic_exchange_n(lock, 0, RELEASE)$unlock"
}

# examine RELEASE PATCHES...: write NAME.json for each, where a side may be NAME+NAME.
examine() {
	local tree side name line

	tree=$("$ROOT/scripts/pg-source" "$1")
	shift
	for side; do
		for name in ${side//+/ }; do "$ROOT/tests/pg/make-patch" "$tree" "$name"; done >"$side.patch"
	done
	"$CODE" ordering "$tree" "${@/%/.patch}" >all.json 3>&-
	for side; do
		read -r line
		echo "$line" >"$side.json"
	done <all.json
}

# weaker SIDE FUNCTION ARCHS: that function is weaker on exactly those.
weaker() {
	jq -e --arg name "$2" --arg archs "$3" \
		'[.ordering[] | select(.weaker and .function == $name).arch] | unique | join(" ") == $archs' "$1.json" ||
		{ jq -r .details "$1.json" && false; }
}

not_weaker() {
	local side

	for side; do
		jq -e 'all(.ordering[]; .weaker | not) and all(.architectures[]; .error == null)' "$side.json" ||
			{ jq -r .details "$side.json" && false; }
	done
}

@test "the rules, on arm64" {
	assert_rules arm64 aarch64 '-march=armv8-a -mno-outline-atomics'
	assert_rules arm64 aarch64 -march=armv8.1-a
}

# bats test_tags=slow
@test "the rules, on POWER and RISC-V" {
	assert_rules ppc64le powerpc64le
	assert_rules riscv64 riscv64
}

# bats test_tags=slow
@test "three bugs of a real tree are weaker on arm64, and three correct edits are not" {
	local bugs=arm-plain-unlock+relaxed-release+wakeup-fenced-late correct=lwlock-spin+lwlock-fence+sleep-sooner

	SPINMOD_ORDERING=arm64 examine 18 $bugs $correct
	weaker $bugs LWLockRelease arm64
	weaker $bugs LWLockWakeup arm64
	weaker $bugs LWLockUpdateVar ''
	jq -e '(.ordering[] | select(.function == "SpinLockRelease") | [.before, .after, .weaker]) ==
		["stlr", "str", true] and .lock_code and (.text | test("SpinLockRelease was stlr") and
		test("not examined on ppc64le and riscv64"))' $bugs.json
	not_weaker $correct
	jq -e '[.ordering[].function] | unique == ["LWLockAcquire", "LWLockRelease"]' $correct.json
}

# bats test_tags=slow
@test "every kind of bug is weaker where it applies, in releases 15 and 18" {
	local release first=arm-plain-unlock+power-tas-unfenced+relaxed-release+wakeup-unfenced
	local second=arm-relaxed-tas+power-unlock-late+wakeup-fenced-late+sweep-relaxed
	local third=full-barrier-reads+buffer-unlock-unfenced

	for release in 15 18; do
		examine $release $first $second $third wakeup-fenced-elsewhere
		weaker $first SpinLockRelease arm64
		weaker $first SpinLockAcquire ppc64le
		weaker $first LWLockRelease "$ALL"
		weaker $first LWLockWakeup "$ALL"
		weaker $second SpinLockAcquire arm64
		weaker $second SpinLockRelease ppc64le
		weaker $second LWLockWakeup "$ALL"
		weaker $second StrategyGetBuffer "$ALL"
		jq -e 'any(.ordering[]; .function == "pg_memory_barrier" and .before == "hwsync" and
			.after == "lwsync" and .weaker) and
			any(.ordering[]; .arch == "riscv64" and .weaker and .function != "pg_memory_barrier")' $third.json
		weaker wakeup-fenced-elsewhere LWLockWakeup "$ALL"
	done
}

# bats test_tags=slow
@test "correct patches are not weaker, a comment compiles nothing, and x86's own code is reported" {
	local same=wakeup-helper+release-in-one+pretest-in-tas other=unlock-exchange+arm-tas-by-cas+lwlock-spin

	examine 17 $same lwlock-inlined $other comment x86-only
	not_weaker $same lwlock-inlined $other comment
	jq -e '.ordering == []' $same.json
	jq -e '.ordering == [] and all(.architectures[]; .status == "changed")' lwlock-inlined.json
	jq -e '.text == "" and (.lock_code | not) and all(.architectures[]; .status == "not-needed")' comment.json
	jq -e 'all(.architectures[]; .status == "broken" and (.error | test("__builtin_ia32_pause")))' x86-only.json
}
