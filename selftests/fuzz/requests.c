// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Series of requests and tasks. The first byte gives the share of each. */
#include "rig.h"
#include "target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct choices choices = { data, size };
	uint8_t task_share = next_byte(&choices) % 8;
	struct rig rig;

	INSIST(!rig_open(&rig));
	rig_run(&rig, choices, task_share);
	rig_close(&rig);
	return 0;
}
