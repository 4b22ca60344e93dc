#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# make install, and the installed toolkit as other tools meet it.
# shellcheck source=selftests/tap.sh
. "$(dirname "$0")/../tap.sh"
export VDAVINCI_BACKEND=embedded
unset LD_LIBRARY_PATH PYTHONPATH

run_make() {
	env -u MAKEFLAGS -u MAKELEVEL make -s -C "$top" "$@"
}

activate_a_moved_copy() {
	run_make install DESTDIR="$PWD/staged" PREFIX=/opt
	mv staged/opt/Ascend moved
	# shellcheck source=libruntime/set_env.sh
	. moved/ascend-toolkit/set_env.sh
}

test_pkg_config_and_cmake_find_it() {
	activate_a_moved_copy
	# shellcheck disable=SC2046 # several words
	"${CC:-gcc}" "$top/examples/add.c" $(pkg-config --cflags --libs vdavinci) -lm -o add
	ldd add | grep "$PWD/moved/.*libascendcl"
	./add | grep '10 21 32 43'

	cat >CMakeLists.txt <<-END
		cmake_minimum_required(VERSION 4.4)
		project(add C)
		find_package(vdavinci REQUIRED)
		add_executable(add "$top/examples/add.c")
		target_link_libraries(add vdavinci::opapi m)
	END
	cmake -B built && cmake --build built
	env -u LD_LIBRARY_PATH built/add | grep '10 21 32 43'
}

test_manuals_and_completion() {
	activate_a_moved_copy
	grep 'soc_version' "$ASCEND_HOME_PATH/share/man/man1/atc.1"
	# shellcheck source=tools/package/completion.bash
	. "$ASCEND_HOME_PATH/share/completion.bash"
	COMP_CWORD=1
	_vdavinci_complete npu-sanitize --sh
	[ "${COMPREPLY[*]}" = --shuffle= ]
	_vdavinci_complete npu-smi in
	[ "${COMPREPLY[*]}" = 'info inject' ]
}

test_uninstall_takes_only_its_own_files() {
	run_make install PREFIX="$PWD/a b"
	run_make install PREFIX="$PWD/a b"
	echo mine >'a b/Ascend/driver/notes'
	mkdir 'a b/Ascend/logs'
	python3 -m compileall -q 'a b/Ascend/ascend-toolkit/latest/python'
	run_make uninstall PREFIX="$PWD/a b"
	[ "$(find 'a b/Ascend' -mindepth 1 -printf '%P\n' | sort | xargs)" = 'driver driver/notes logs' ]
}

test_download_removes_nothing_for_an_unknown_item() {
	mkdir -p cache/vdavinci cache/other
	XDG_CACHE_HOME=$PWD/cache expect_failure 2 'no such item' "$top/tools/setup/download" ../other
	[ "$(find cache -mindepth 1 | sort | xargs)" = 'cache/other cache/vdavinci' ]
}

test_a_real_toolkit_is_left_alone() {
	mkdir -p real/Ascend/driver
	echo real >real/Ascend/driver/version.info
	expect_failure 2 'holds another toolkit' run_make install PREFIX="$PWD/real"
	expect_failure 2 'not an installation' run_make uninstall PREFIX="$PWD/real"
	[ "$(find real -type f)" = real/Ascend/driver/version.info ]

	run_make install PREFIX="$PWD/later"
	sed -i s/vdavinci/Ascend-cann-toolkit/ later/Ascend/ascend-toolkit/latest/*-linux/*.info
	expect_failure 2 'overwritten by another' run_make uninstall PREFIX="$PWD/later"
	expect_failure 2 'overwritten by another' run_make install PREFIX="$PWD/later"
}

run_tests
