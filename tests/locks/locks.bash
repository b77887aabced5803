# SPDX-License-Identifier: GPL-2.0-only
# The proofs that every lock is put through, natively and in each guest.
#
# A file that loads this defines on_target COMMAND, which runs a shell command where
# spinctl is on the path.  BACKEND says which backend that should use.

BRIEF='--duration-ms 10 --warmup-ms 0'

# available lock|delay: the names, without the two locks that exclude nobody.
available() {
	on_target "spinctl list --backend $BACKEND --format json" |
		jq -r ".$1s[] | select(.available).name" | grep -vx 'busted\|empty' | xargs
}

# The host's locks wait where nothing can cut the wait short, and counters have no holder.
our_locks() {
	available lock | xargs -n 1 |
		grep -Evx 'pthread-.*|qspinlock|kmutex|fetch-add|cas-loop|per-thread' | xargs
}

# run_each FLAGS...: one run for each, as a line of JSON.
run_each() {
	local flags script=

	for flags; do
		script+="spinctl run --backend $BACKEND --format json $flags || :"$'\n'
	done
	GUEST_TIMEOUT=900 on_target "$script"
}

# assert_each CONDITION FLAGS...: every run's JSON meets jq's CONDITION.
assert_each() {
	local condition=$1 results failures

	shift
	(($# > 0))
	results=$(run_each "$@")
	failures=$(jq -c "select($condition | not) | {status, config, summary}" <<<"$results")
	echo "$failures"
	[[ -z $failures && $(jq -s length <<<"$results") == "$#" ]]
}

# assert_exclusion LOCKS FLAGS...: each of LOCKS excludes with each of FLAGS.
assert_exclusion() {
	local lock flags runs=()

	for lock in $1; do
		for flags in "${@:2}"; do
			runs+=("--impl $lock $BRIEF $flags")
		done
	done
	assert_each '.status == "ok" and .summary.violations == 0 and .summary.observed_ops > 0' \
		"${runs[@]}"
}

assert_all_exclude() {
	assert_exclusion "$(available lock)" '--threads '{1,2,3,5}" $*"
}

# assert_stuck LOCKS [FLAGS]: each gets out when a holder never releases.
assert_stuck() {
	local lock runs=()

	for lock in $1; do
		runs+=("--impl $lock --fault hold --duration-ms 20000 ${2:-}")
	done
	assert_each '.status == "stuck" and .summary.wall_ns < 15e9' "${runs[@]}"
}

assert_every_delay_works() {
	local delay flags=()

	for delay in $(available delay); do
		flags+=("--delay $delay" "--delay $delay --delay-count 3")
	done
	assert_exclusion 'tas ticket mcs' "${flags[@]}"
}

# assert_refused KEY VALUE REASON: it is listed with the reason, and never run.
assert_refused() {
	local status=0 said

	on_target "spinctl list --backend $BACKEND" | grep -E "^ +$2 +unavailable: .*$3"
	said=$(on_target "spinctl run --backend $BACKEND --$1 $2" 2>&1) || status=$?
	echo "$said"
	[[ $status == 2 && $said == *"$2"*"$3"* ]]
}

# disassembly ARCH FILE [OBJDUMP_OPTION...]
disassembly() {
	local -A triplet=([x86_64]=x86_64 [arm64]=aarch64 [ppc64le]=powerpc64le [riscv64]=riscv64)

	"${triplet[$1]}-linux-gnu-objdump" -d --no-show-raw-insn -j .text "${@:3}" "$2"
}

# fast_paths ARCH FILE [AWK_OPTION...]
fast_paths() {
	disassembly "$1" "$2" -r | awk "${@:3}" -f "$ROOT/tests/locks/fast-path.awk"
}

# assert_chains ARCH FILE: each chain of workload=access is its one access, and depends on the last.
assert_chains() {
	disassembly "$1" "$2" | awk -f "$ROOT/tests/access/chains.awk" | LC_ALL=C sort |
		diff <(grep -v '^#' "$ROOT/tests/access/$1.txt") -
}

# assert_instructions ARCH FILE: every lock built into FILE has the fast path that
# tests/locks/ARCH.txt gives for it, and every lock named there is built.
assert_instructions() {
	local table=$ROOT/tests/locks/$1.txt paths build path names pattern status=0 known

	paths=$(fast_paths "$1" "$2")
	while read -r build path; do
		# These are calls, as they are in the kernel, the C library and PostgreSQL.
		[[ ! $build =~ ^(pthread_|qspinlock|kmutex|lwlock_atomic|pg[0-9]+) ]] || continue
		known=
		while read -r names pattern; do
			[[ $build =~ ^($names)(_test)?$ ]] || continue
			known=1
			[[ $path =~ ^($pattern)$ ]] && continue
			echo "$build: '$path' is not '$pattern'"
			status=1
		done < <(grep '^[^#]' "$table")
		[[ -n $known ]] || { echo "$build: '$path' is not in $table" && status=1; }
	done <<<"$paths"
	while read -r names pattern; do
		[[ $2 == *.ko && $names == futex* ]] || grep -Eq "^($names) " <<<"$paths" ||
			{ echo "$names: not built" && status=1; }
	done < <(grep '^[^#]' "$table")
	return $status
}

# assert_spins_without_calls ARCH FILE: under a return thunk, a call would cost more than a spin.
# The store is the count of spins, which an atomic's own retry loop does not reach.
assert_spins_without_calls() {
	local paths build

	paths=$(fast_paths "$1" "$2" -v loop=s_lock)
	for build in {pg,tas,cas}_w4; do
		grep -E "^$build .*(xchg|lda?xr|lwarx|amoswap|lr\.w).* st( |$)" <<<"$paths" || return
	done
}

# assert_work_is_fenced ARCH FILE: in every lock's loops, holds and thinks wait for earlier loads.
assert_work_is_fenced() {
	local loops

	loops=$(disassembly "$1" "$2" | awk -f "$ROOT/tests/locks/work.awk")
	grep -q '^sm_mcs_working ' <<<"$loops" && ! grep -v ' ok$' <<<"$loops"
}

# assert_guest_instructions ARCH: of both backends, as scripts/vm builds them.
assert_guest_instructions() {
	local dir

	dir=$(vm --arch "$1" --build-only)
	assert_instructions "$1" "$dir/spinmod.ko"
	assert_instructions "$1" "$dir/spinctl"
	assert_spins_without_calls "$1" "$dir/spinmod.ko"
	assert_work_is_fenced "$1" "$dir/spinmod.ko"
	assert_work_is_fenced "$1" "$dir/spinctl"
	assert_chains "$1" "$dir/spinmod.ko"
	assert_chains "$1" "$dir/spinctl"
}

# PG_HEADERS for the releases that are tested.
real_headers() {
	local release path

	for release in 15 17 18; do
		path=$("$ROOT/scripts/pg-headers" $release) || return
		printf 'pg%s=%s ' $release "$path"
	done
}

# assert_pg_is_postgresql ARCH FILE: every instruction on pg's fast path is the real header's.
assert_pg_is_postgresql() {
	local paths release build builds=('') width=4 ours theirs

	[[ $1 != x86_64 ]] || width=1
	[[ $1 != arm64 ]] || builds+=(__lse)
	paths=$(fast_paths "$1" "$2" -v all=1)
	for build in "${builds[@]}"; do
		ours=$(sed -n "s/^pg${build}_w$width //p" <<<"$paths")
		for release in 15 17 18; do
			theirs=$(sed -n "s/^pg$release$build //p" <<<"$paths")
			printf '%s\n' "pg$build: $ours" "pg$release$build: $theirs"
			[[ -n $ours && $ours == "$theirs" ]] || return
		done
	done
}

# assert_patches_count: the patches that both backends take each have their effect.
# A busy machine can only make a turn longer, and none takes under 0.1 ns.
assert_patches_count() {
	assert_each '.status == "ok" and .summary.ns_per_op > 100' \
		'--impl slow-'{lock,unlock}" --threads 1 $BRIEF"
	assert_each '.summary | .spins > 0 and .spins * 1000 < .measured_ns' \
		'--impl slow-delay --threads 2 --backoff none --hold-ns 100000 --duration-ms 200'
	assert_each '.status == "violation"' '--impl open-spin --threads 2 --hold-ns 1000 --duration-ms 20000'
	assert_each '.config.spins_start == 5000 and .threads[0].spins_per_delay == 5000' \
		"--impl spins --threads 1 $BRIEF"
	assert_each '.config.spins_start == 50' "--impl spins --spins-start 50 $BRIEF"
	assert_exclusion 'slow-lock slow-unlock slow-delay' '--threads 2'
	assert_stuck 'slow-lock slow-delay'
}

# code_hash LOCK
code_hash() {
	run_each "--impl $1 --threads 1 $BRIEF" | jq -er .impl.code_hash
}

# assert_placed COUNT LOCK...: each has that many placements, and excludes at the last.
assert_placed() {
	local lock runs=()

	for lock in "${@:2}"; do
		runs+=("--impl $lock --placement $(($1 - 1)) --threads 2 $BRIEF")
	done
	assert_each ".status == \"ok\" and .summary.violations == 0 and
		(.impl | [.placements, .placement] | map(tonumber)) == [$1, $1 - 1]" "${runs[@]}"
}

# assert_hashes SAME SAME OTHER: only the first two locks have the same machine code.
assert_hashes() {
	local hashes=() lock

	for lock; do
		hashes+=("$(code_hash "$lock")")
	done
	echo "$*: ${hashes[*]}"
	[[ ${hashes[0]} == "${hashes[1]}" && ${hashes[0]} != "${hashes[2]}" ]]
}

# patched_headers DIR [NAME...]: PG_HEADERS for release 18 with each of tests/locks/patches
# at its end, each in a tree of its own under DIR.
patched_headers() {
	local real patch name

	real=$("$ROOT/scripts/pg-headers" 18) || return
	for patch in "$ROOT"/tests/locks/patches/*.h; do
		name=$(basename "$patch" .h)
		[[ $# == 1 || " ${*:2} " == *" $name "* ]] || continue
		mkdir -p "$1/$name/storage"
		ln -sfn "${real%/storage/*}/port" "$1/$name/port"
		cat "$real" "$patch" >"$1/$name/storage/s_lock.h"
		printf '%s=%s ' "$name" "$1/$name/storage/s_lock.h"
	done
}
