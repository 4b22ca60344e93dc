# SPDX-License-Identifier: GPL-2.0 OR MIT
# shellcheck shell=bash
# Completes a tool's options and npu-smi's commands, from its own help. All else is a file's name.

_vdavinci_complete() {
	local pattern='(?<![\w-])--?[a-z][\w-]*=?'
	COMPREPLY=()
	if [ "${1##*/}" = npu-smi ] && [ "$COMP_CWORD" = 1 ] && [[ $2 != -* ]]; then
		pattern='npu-smi \K(info|inject|set|monitor)'
	elif [[ $2 != -* ]]; then
		return
	fi
	mapfile -t COMPREPLY < <(compgen -W "$("$1" --help | grep -oP -- "$pattern" | sort -u)" -- "$2")
	[[ ${COMPREPLY[*]} != *= ]] || compopt -o nospace 2>/dev/null || true
}

complete -o default -F _vdavinci_complete atc msprof npu-cc npu-sanitize npu-smi
