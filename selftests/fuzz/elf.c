// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Kernel files: parsed, searched for a source line, and loaded onto the device. */
#include "libruntime/aclrt/image.h"
#include "libruntime/backend/backend.h"
#include "target.h"

static struct connection *client;

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	struct backend_problem problem;
	uint32_t count;

	INSIST(!embedded_backend.probe(&count, &problem) &&
	       !embedded_backend.open(0, &client, &problem));
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *bytes = malloc(size), place[256];
	struct image image;

	INSIST(bytes);
	if (!image_parse(&image, memcpy(bytes, data, size), size, "the input")) {
		uint64_t pc = 0xffffffff80000000 + image.kernels[image.kernel_count - 1].entry;

		image_place(&image, pc + 8, pc + 4, place, sizeof(place));
		if (!REQUEST(client, PROGRAM_LOAD, &image.program))
			REQUEST(client, PROGRAM_UNLOAD,
				&(struct vdavinci_release){ image.program.program });
	}
	image_fini(&image);
	return 0;
}
