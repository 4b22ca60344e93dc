# SPDX-License-Identifier: GPL-2.0 OR MIT
# shellcheck shell=bash
# TAP for the tests that are scripts. Each function named test_* is one, run in a scratch folder.

# shellcheck disable=SC2034 # for the tests
top=$(readlink -f "$(dirname "${BASH_SOURCE[0]}")/..")

# expect_failure STATUS TEXT COMMAND...: the command exits so, and prints the text.
expect_failure() {
	local status=0
	"${@:3}" >output 2>&1 || status=$?
	cat output
	[ "$status" = "$1" ] && grep -qF -- "$2" output
}

run_tests() {
	local tests name number=0 failed=0 scratch
	mapfile -t tests < <(compgen -A function test_)
	printf 'TAP version 13\n1..%d\n' ${#tests[@]}
	for name in "${tests[@]}"; do
		scratch=$(mktemp -d)
		(set -ex && cd "$scratch"; "$name") >"$scratch.log" 2>&1
		# shellcheck disable=SC2181 # as a condition, the subshell would ignore set -e
		if [ $? != 0 ]; then
			sed 's/^/# /' "$scratch.log"
			printf 'not '
			failed=1
		fi
		echo "ok $((++number)) ${name#test_}"
		rm -rf "$scratch" "$scratch.log"
	done
	return $failed
}
