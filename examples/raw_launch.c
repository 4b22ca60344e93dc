// SPDX-License-Identifier: GPL-2.0 OR MIT
/* One launch on the module, with no library: the requests and the ring of uapi/. */
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "uapi/vdavinci_accel.h"
#include "uapi/vdavinci_isa.h"
#include "uapi/vdavinci_ring.h"

/* The process chooses its device addresses. */
#define COUNTER_ADDRESS 0x100000

static int device;

static void check(int failed, const char *what)
{
	if (!failed)
		return;
	perror(what);
	exit(EXIT_FAILURE);
}

#define REQUEST(name, argument) check(ioctl(device, VDAVINCI_IOCTL_##name, argument), #name)

static void *host_buffer(size_t size, uint32_t flags, __u32 *handle)
{
	int protection = flags & VDAVINCI_BUFFER_READ_ONLY ? PROT_READ : PROT_READ | PROT_WRITE;
	struct vdavinci_buffer_create create = { size, VDAVINCI_BUFFER_HOST | flags };
	struct vdavinci_buffer_map map = {};
	void *memory;

	REQUEST(BUFFER_CREATE, &create);
	*handle = map.handle = create.handle;
	REQUEST(BUFFER_MAP, &map);
	memory = mmap(NULL, size, protection, MAP_SHARED, device, (off_t)map.offset);
	check(memory == MAP_FAILED, "mmap");
	return memory;
}

int main(void)
{
	static const uint32_t code[] = {
		0x00053283, /* ld   t0, 0(a0)   a0 points to the arguments */
		0x0002b303, /* ld   t1, 0(t0) */
		0x00130313, /* addi t1, t1, 1 */
		0x0062b023, /* sd   t1, 0(t0) */
		0x00008067, /* ret */
	};
	struct vdavinci_program_load load = { .code = (uintptr_t)code,
					      .code_size = sizeof(code),
					      .isa_version = VDAVINCI_ISA_VERSION };
	struct vdavinci_bind bind = { .address = COUNTER_ADDRESS, .size = sizeof(uint64_t) };
	struct vdavinci_stream_create stream = { .ring_size = VDAVINCI_MIN_RING_SIZE };
	struct vdavinci_stream_wait wait = { .deadline_ns = VDAVINCI_NO_DEADLINE };
	struct vdavinci_device_info info = {};

	device = open("/dev/davinci0", O_RDWR);
	check(device < 0, "/dev/davinci0");
	REQUEST(DEVICE_INFO, &info);

	uint64_t *counter = host_buffer(bind.size, 0, &bind.handle);
	struct vdavinci_ring *ring =
		host_buffer(sizeof(*ring) + stream.ring_size, 0, &stream.ring_handle);
	const struct vdavinci_status *status =
		host_buffer(sizeof(*status), VDAVINCI_BUFFER_READ_ONLY, &stream.status_handle);

	REQUEST(BIND, &bind);
	REQUEST(PROGRAM_LOAD, &load);
	REQUEST(STREAM_CREATE, &stream);

	struct task {
		struct vdavinci_launch launch;
		uint64_t args[VDAVINCI_TASK_ALIGN / sizeof(uint64_t)];
	} *task = (struct task *)(ring + 1);

	*counter = 41;
	*task = (struct task){ { { VDAVINCI_TASK_LAUNCH, 0, sizeof(*task) },
				 load.program,
				 .blocks = 1,
				 .args_size = sizeof(uint64_t) },
			       { COUNTER_ADDRESS } };
	/* The device sets the flag and then reads the tail, so one side always sees the other. */
	__atomic_store_n(&ring->tail, sizeof(*task), __ATOMIC_SEQ_CST);
	if (__atomic_load_n(&status->need_wakeup, __ATOMIC_SEQ_CST))
		REQUEST(STREAM_DOORBELL, &(struct vdavinci_stream_doorbell){ stream.stream });

	wait.stream = stream.stream;
	wait.position = sizeof(*task);
	REQUEST(STREAM_WAIT, &wait);
	printf("%s has turned 41 into %lu\n", info.soc, *counter);
	/* The close frees the rest. */
	return *counter == 42 ? EXIT_SUCCESS : EXIT_FAILURE;
}
