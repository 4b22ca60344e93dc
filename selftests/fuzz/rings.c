// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Series of tasks, with a request now and then. */
#include "rig.h"
#include "target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct rig rig;

	INSIST(!rig_open(&rig));
	rig_run(&rig, (struct choices){ data, size }, 6);
	rig_close(&rig);
	return 0;
}
