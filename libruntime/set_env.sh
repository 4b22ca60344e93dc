# SPDX-License-Identifier: GPL-2.0 OR MIT
# shellcheck shell=bash
# Source this file, from bash or zsh, to use the toolkit in the current shell.

vdavinci_prepend() {
	vdavinci_old=$(printenv "$1" || true)
	case :$vdavinci_old: in
	*:"$2":*) ;;
	*) export "$1=$2${vdavinci_old:+:$vdavinci_old}" ;;
	esac
}

vdavinci_root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]:-$0}")")")
export ASCEND_TOOLKIT_HOME=$vdavinci_root/ascend-toolkit/latest
export ASCEND_HOME_PATH=$ASCEND_TOOLKIT_HOME
export ASCEND_DRIVER_HOME=$vdavinci_root/driver
export DDK_PATH=$ASCEND_TOOLKIT_HOME
export NPU_HOST_LIB=$ASCEND_TOOLKIT_HOME/runtime/lib64/stub
vdavinci_prepend LD_LIBRARY_PATH "$ASCEND_TOOLKIT_HOME/lib64"
vdavinci_prepend LD_LIBRARY_PATH "$vdavinci_root/driver/lib64/driver"
vdavinci_prepend PYTHONPATH "$ASCEND_TOOLKIT_HOME/python/site-packages"
vdavinci_prepend PKG_CONFIG_PATH "$ASCEND_TOOLKIT_HOME/lib64/pkgconfig"
vdavinci_prepend CMAKE_PREFIX_PATH "$ASCEND_TOOLKIT_HOME/lib64/cmake"
vdavinci_prepend PATH "$vdavinci_root/driver/tools"
vdavinci_prepend PATH "$ASCEND_TOOLKIT_HOME/bin"

if [ -n "${BASH_VERSION-}" ] && [ -n "${PS1-}" ]; then
	# shellcheck source=tools/package/completion.bash
	. "$ASCEND_TOOLKIT_HOME/share/completion.bash"
fi

unset -f vdavinci_prepend
unset vdavinci_old vdavinci_root
