#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# tools/vm/run, and that the demo gives the same bits in it as on the host.
# shellcheck source=selftests/tap.sh
. "$(dirname "$0")/../tap.sh"
# shellcheck source=libruntime/set_env.sh
. "$top/build/Ascend/ascend-toolkit/set_env.sh"
run=$top/tools/vm/run

# Each process of a run has its temporary folder on its command line.
nothing_is_left() {
	for _ in {1..50}; do
		grep -qsF -f <(echo "$PWD/tmp") /proc/[0-9]*/cmdline || return 0
		sleep 0.1
	done
	return 1
} 2>/dev/null

test_the_command_runs_as_it_would_here() {
	local status=0
	echo 'from the host' >input
	# shellcheck disable=SC2016 # the guest's shell expands it
	GREETING='a "b"' "$run" --kernel 6.1 --param devices=3 -- sh -c \
		'sleep 1000 & cat input; echo "$GREETING|$1" >written; uname -r >/dev/stderr
		echo /dev/davinci*; exit 7' sh '$(two  words)' >out 2>err || status=$?
	[ $status = 7 ]
	[ "$(<out)" = $'from the host\n/dev/davinci0 /dev/davinci1 /dev/davinci2' ]
	# shellcheck disable=SC2016 # it must arrive unexpanded
	[ "$(<written)" = 'a "b"|$(two  words)' ]
	grep '^6\.1\.' err
}

test_the_demo_gives_the_same_bits() {
	local expected
	expected=$(VDAVINCI_BACKEND=embedded "$top/build/examples/demo" 200 | grep digest)
	for version in 6.1 6.12; do
		"$run" --kernel $version -- "$top/build/examples/demo" 200 >out
		grep 'kernel backend' out
		grep -F "$expected" out
	done
}

test_a_kernel_warning_fails_the_run() {
	expect_failure 125 'gave a warning' "$run" -- sh -c 'echo "<2>WARNING: made up" >/dev/kmsg'
}

test_bad_options_and_parameters_are_refused() {
	expect_failure 125 'expected 6.1, 6.12 or debug' "$run" --kernel 5.4 -- true
	expect_failure 125 Usage "$run"
	expect_failure 125 'devices=99: expected' "$run" --param devices=99 -- true
	expect_failure 125 "unknown parameter 'device'" "$run" --param device=2 -- true
}

test_no_process_outlives_a_timeout_or_a_kill() {
	mkdir tmp
	export TMPDIR=$PWD/tmp
	expect_failure 124 'stopped after 2 s' "$run" --timeout 2 -- sleep 1000
	nothing_is_left
	[ -z "$(ls tmp)" ]

	"$run" -- sleep 1000 &
	until compgen -G 'tmp/*/console'; do
		sleep 0.1
	done
	kill -KILL $!
	nothing_is_left
}

run_tests
