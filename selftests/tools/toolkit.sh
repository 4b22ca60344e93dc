#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# The toolkit as a user's build meets it: its layout, headers, symbols and npu-cc.
# shellcheck source=selftests/tap.sh
. "$(dirname "$0")/../tap.sh"
# shellcheck source=libruntime/set_env.sh
. "$top/build/Ascend/ascend-toolkit/set_env.sh"
export VDAVINCI_BACKEND=embedded
shopt -s globstar

test_public_headers_compile_alone_as_c99_and_cxx11() {
	local strict=(-fsyntax-only -pedantic -Wall -Wextra -Werror -Wno-unused-function)
	for header in "$ASCEND_HOME_PATH"/include/**/*.h "$ASCEND_DRIVER_HOME"/include/*.h "$top"/uapi/*.h; do
		printf '#include "%s"\nint unit_is_not_empty;\n' "$header" >unit.c
		"${CC:-gcc}" "${strict[@]}" -std=c99 unit.c
		clang-22 "${strict[@]}" -x c++ -std=c++11 unit.c
	done
	for header in "$ASCEND_HOME_PATH"/device/include/**/*.h; do
		printf '#include "%s"\n' "$header" >unit.c
		npu-cc "${strict[@]}" -std=c99 unit.c
		npu-cc "${strict[@]}" -x c++ -std=c++11 unit.c
	done
}

test_libraries_export_exactly_what_the_headers_declare() {
	find "$ASCEND_HOME_PATH/include" -name '*.h' -printf '#include "%p"\n' >all.c
	"${CC:-gcc}" -fsyntax-only -aux-info declarations all.c
	grep -v ' static ' declarations | grep -oE '\b(acl|Hccl|vdtf)\w+ \(' | tr -d ' (' | sort -u >declared
	nm -D --defined-only --format=just-symbols "$ASCEND_HOME_PATH"/lib64/*.so | grep . | sort >exported
	[ -s declared ]
	diff declared exported
}

test_the_manuals_table_has_each_runtime_call_once() {
	grep -E '\| (yes|no) \|' "$top/Documentation/runtime-calls.md" | grep -oE '\bacl\w+' | sort >listed
	nm -D --defined-only --format=just-symbols "$ASCEND_HOME_PATH/lib64/libascendcl.so" | sort >exported
	diff listed exported
}

test_a_moved_toolkit_builds_and_runs_a_program() {
	cp -a "$top/build/Ascend" 'moved here'
	unset LD_LIBRARY_PATH
	# shellcheck source=libruntime/set_env.sh
	. 'moved here/ascend-toolkit/set_env.sh'
	[ "$(command -v npu-smi)" = "$PWD/moved here/driver/tools/npu-smi" ]
	grep -q '^version=' "$ASCEND_HOME_PATH/$(uname -m)-linux/ascend_toolkit_install.info"

	"${CC:-gcc}" "$top/examples/tiled_matmul.c" -I "$DDK_PATH/runtime/include" \
		-L "$NPU_HOST_LIB" -lascendcl -lm -o program
	npu-cc "$top/examples/kernels/tiled_matmul.c" -o kernel.elf
	./program kernel.elf | grep 'is right'
}

test_the_examples_compile_without_the_projects_flags() {
	"${CC:-gcc}" -fsyntax-only -Wall -Werror -I "$ASCEND_HOME_PATH/include" -I "$top" "$top"/examples/*.c
}

test_npu_cc_takes_cxx_several_files_and_no_optimisation() {
	sed 's/^void tiled_matmul/template <typename T> static T same(T x) { return x; }\nextern "C" &/
		s/vd_min(TILE_M, args->m - row)/same(helper(args->m - row))/
		s/vd_min(TILE_N/(uint32_t)&/
		s/^#include <stdio.h>/&\nextern "C" uint32_t helper(uint64_t rows);/' \
		"$top/examples/kernels/tiled_matmul.c" >kernel.cpp
	printf '#include <vdavinci/kernel.h>\nuint32_t helper(uint64_t n) { return vd_min(480, n); }\n' >helper.c
	npu-cc -c helper.c
	npu-cc -O0 -I "$top/examples/kernels" kernel.cpp helper.o -o kernel.elf
	"$top/build/examples/tiled_matmul" kernel.elf | grep 'is right'
}

test_npu_cc_gives_each_file_its_language() {
	echo 'void set(bool *flag) { *flag = flag != nullptr; }' >c23.c
	echo 'extern "C" void set(bool *); extern "C" void kernel(bool *flag) { set(flag); }' >kernel.C
	npu-cc kernel.C c23.c -o kernel.elf
	nm kernel.elf | grep 'T kernel'
}

test_the_manuals_kernel_compiles() {
	awk '/^```c$/ && !blocks++ { copy = 1; next } /^```/ { copy = 0 } copy' \
		"$top/Documentation/writing-kernels.md" >manual.c
	npu-cc -Wall -Werror manual.c -o manual.elf
	nm manual.elf | grep 'T double_relu'
}

test_npu_cc_refuses_what_the_device_cannot_run() {
	echo 'static volatile char big[1 << 20]; void kernel(void) { big[0] = 1; }' >big.c
	expect_failure 1 '896 KiB' npu-cc big.c
	echo 'void *malloc(unsigned long); void *kernel(void) { return malloc(1); }' >heap.c
	expect_failure 1 'undefined symbol: malloc' npu-cc heap.c
	echo '_Thread_local int x; void kernel(void) { x++; }' >local.c
	expect_failure 1 thread-local npu-cc local.c
	expect_failure 2 Usage npu-cc
}

# A script that goes elsewhere, and passes over its program's status.
test_npu_sanitize_loses_no_finding() {
	grep -v 'StreamWaitEvent(up, slot->computed)' "$top/examples/overlap.c" >racy.c
	# shellcheck disable=SC2046 # several words
	"${CC:-gcc}" racy.c -I "$top/examples" $(pkg-config --cflags --libs vdavinci) -lm -o racy
	mkdir elsewhere
	TMPDIR=. expect_failure 66 '1 finding in all' npu-sanitize sh -c 'cd elsewhere; ../racy; true'
	# shellcheck disable=SC2016 # the script expands it
	expect_failure 125 'not whole' npu-sanitize sh -c 'printf { >>"$VDAVINCI_SANITIZE_LOG"; ./racy; true'
}

run_tests
