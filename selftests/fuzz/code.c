// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Device code: a byte of options, and then instructions, which are also the arguments. */
#include "core.h"

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	open_core();
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct vdavinci_launch launch = { .blocks = 1 };

	if (size <= sizeof(uint32_t))
		return -1;
	launch.args_size =
		min(ALIGN_DOWN(size - 1, sizeof(uint32_t)), (size_t)VDAVINCI_MAX_ARGS_SIZE);
	launch.program = load_code(data + 1, launch.args_size);
	run_block(&launch, data + 1, *data, 2);
	INSIST(!REQUEST(client, PROGRAM_UNLOAD, &(struct vdavinci_release){ launch.program }));
	return 0;
}
