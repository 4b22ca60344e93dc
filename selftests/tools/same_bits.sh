#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# Every operator gives the same bits on the module as in the process, with another number of workers.
# shellcheck source=selftests/tap.sh
. "$(dirname "$0")/../tap.sh"

test_the_module_matches_the_embedded_backend() {
	local subset=(--rounds 1 -m 'not large')
	taskset -c "$(awk '/Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)" \
		"$top/selftests/run_python" build embedded operators "${subset[@]}" --digests="$PWD/embedded"
	"$top/tools/vm/run" --cpus 2 -- "$top/selftests/run_python" build kernel operators "${subset[@]}" --digests="$PWD/module"
	[ "$(wc -l <module)" -gt 200 ]
	diff embedded module
}

run_tests
