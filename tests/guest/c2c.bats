# SPDX-License-Identifier: GPL-2.0-only
# The ping-pong, node=, --place and c2c in a guest with SMT, two packages and two memory nodes.
# Its timings mean nothing.

load ../helpers

# On a busy host the guest's CPUs take turns, and only a long slice holds a round trip.
PATIENT='--slice-us 100000 --duration-ms 300 --warmup-ms 0'
C2C="spinctl c2c $PATIENT --rounds 1 --lines 1"

setup_file() { guest_start --smp sockets=2,cores=1,threads=2 --nodes 2; }
teardown_file() { guest_stop; }

setup() { guest_load_module; }

# json COMMAND FILTER: spinctl's JSON must satisfy the filter.
json() {
	run -0 --separate-stderr guest "$1 --format json"
	jq -e "$2" <<<"$output"
}

@test "insmod runs a ping-pong, and hist gives its distribution" {
	run -0 guest "rmmod spinmod; insmod spinmod.ko workload=pingpong cpus=0,3 slice_us=100000 &&
		cat $DEBUGFS/hist"
	[[ $output == *'pingpong, 2 threads: ok'*'from CPU 0 to 3'*'round trips'* ]]
	grep -E '^ *[0-9.]+ +[0-9.]+ +[0-9]+' <<<"$output"
}

@test "the module refuses a pair that is no pair, and a node that is not there" {
	local config

	for config in cpus=1,1:repeated cpus=1:'needs two CPUs' cpus=0-2:'an even number' \
		node=2:'allowed: 0 1'; do
		run -1 guest "echo workload=pingpong ${config%%:*} >$DEBUGFS/run"
		run -0 guest "cat $DEBUGFS/error"
		[[ $output == *"${config#*:}"* ]]
	done
}

@test "node= places the line of every workload, in both backends" {
	local backend workload

	for backend in kernel native; do
		for workload in pound ring lwlock pingpong; do
			json "spinctl run --backend $backend --workload $workload --cpus 0,1 --node 1 $PATIENT" \
				'.summary.lock_node == 1 and .config.node == 1 and .warnings.node == null'
		done
		json "spinctl run --backend $backend --cpus 2,0 $PATIENT" \
			'.summary.lock_node == 1'
	done
}

@test "--place becomes cpus" {
	local place

	for place in smt:0,1 sockets:0,2 spread:0,2; do
		json "spinctl run --place ${place%:*} $PATIENT" \
			".config.cpus == \"${place#*:}\""
	done
}

@test "c2c finds the siblings and the packages, and puts each line by its first CPU" {
	json "$C2C" '.machine.backend == "kernel" and .warnings.emulated and
		[.pairs[] | [.from, .to, .relation, .node]] == [[0, 1, "smt", 0], [0, 2, "remote", 0],
			[0, 3, "remote", 0], [1, 2, "remote", 0], [1, 3, "remote", 0], [2, 3, "smt", 1]]'
}

@test "c2c takes a node, every op, and interrupts off" {
	json "$C2C --cpus 0,1 --node 1 --op cas,xchg,store --context noirq" \
		'.config.node == 1 and [.pairs[].node] == [1, 1, 1] and all(.pairs[]; .ns > 0)'
}

@test "parallel pairs are recorded as such" {
	json "$C2C --parallel -o /tmp/c.rec" \
		'.parallel and .warnings.parallel and (.pairs | length == 6)'
	run -0 guest 'spinctl show /tmp/c.rec --format json'
	jq -se 'map(select(.pairs | length == 2)) | length == 1 and
		(.[0].pairs | map([.from, .node]) | sort) == [[0, 0], [2, 1]]' <<<"$output"
}

@test "insmod times one access, and hist gives its cost" {
	run -0 guest "rmmod spinmod; insmod spinmod.ko workload=access op=cas state=modified cpus=0,3 \
		slice_us=100000 && cat $DEBUGFS/hist"
	[[ $output == *'access, 2 threads: ok'*'On CPU 0, one cas takes'*'modified'* ]]
}

@test "line has a table for the siblings, and one for the packages" {
	json "spinctl line $PATIENT --rounds 1 --op add --state shared,memory" \
		'.machine.backend == "kernel" and all(.costs[]; .ns > 0) and
		[.costs[] | [.relation, .state]] ==
			[["smt", "shared"], ["smt", "memory"], ["remote", "shared"], ["remote", "memory"]]'
}

@test "--explain measures the run's own CPUs" {
	json 'spinctl run --explain --cpus 3,1 --think-ns 1000 --duration-ms 200' \
		'.plan.transfer_pairs == 1 and .plan.transfer_ns > 0 and .config.cpus == "3,1"'
}

@test "an offline CPU is left out, and refused by name" {
	guest 'echo 0 >/sys/devices/system/cpu/cpu1/online'
	json "$C2C" '[.cpus[].cpu] == [0, 2, 3]'
	json "spinctl run --place smt $PATIENT" '.config.cpus == "2,3"'
	run -2 guest 'spinctl c2c --cpus 0-3'
	[[ $output == *'CPU 1 is offline'* ]]
	guest 'echo 1 >/sys/devices/system/cpu/cpu1/online'
}
