// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Each request, with each kind of bad argument, and the exact errno. */
#include <sys/sysinfo.h>

#include "selftests/common/client.h"

UAPI_FIXTURE

static const unsigned long commands[] = {
	VDAVINCI_IOCTL_DEVICE_INFO,	 VDAVINCI_IOCTL_DEVICE_USAGE,
	VDAVINCI_IOCTL_BUFFER_CREATE,	 VDAVINCI_IOCTL_BUFFER_MAP,
	VDAVINCI_IOCTL_BUFFER_FREE,	 VDAVINCI_IOCTL_BIND,
	VDAVINCI_IOCTL_UNBIND,		 VDAVINCI_IOCTL_TRANSFER,
	VDAVINCI_IOCTL_PROGRAM_LOAD,	 VDAVINCI_IOCTL_PROGRAM_UNLOAD,
	VDAVINCI_IOCTL_STREAM_CREATE,	 VDAVINCI_IOCTL_STREAM_DESTROY,
	VDAVINCI_IOCTL_STREAM_DOORBELL,	 VDAVINCI_IOCTL_STREAM_WAIT,
	VDAVINCI_IOCTL_STREAM_FAULT,	 VDAVINCI_IOCTL_STREAM_LOG,
	VDAVINCI_IOCTL_STREAM_CONFIGURE, VDAVINCI_IOCTL_STREAM_DISCARD,
	VDAVINCI_IOCTL_BUFFER_REGISTER,	 VDAVINCI_IOCTL_DEVICE_INJECT,
	VDAVINCI_IOCTL_DEVICE_RESET,	 VDAVINCI_IOCTL_TRACE_ATTACH,
};

static size_t first_size(unsigned long command)
{
	switch (command) {
	case VDAVINCI_IOCTL_DEVICE_INFO:
		return offsetof(struct vdavinci_device_info, vector_buffer_size);
	case VDAVINCI_IOCTL_DEVICE_USAGE:
		return offsetof(struct vdavinci_device_usage, bytes_per_second);
	case VDAVINCI_IOCTL_TRANSFER:
		return offsetof(struct vdavinci_transfer, rows);
	case VDAVINCI_IOCTL_STREAM_CREATE:
		return offsetof(struct vdavinci_stream_create, priority);
	case VDAVINCI_IOCTL_STREAM_FAULT:
		return offsetof(struct vdavinci_stream_fault, fault.label);
	default:
		return _IOC_SIZE(command);
	}
}

static int send_sized(unsigned long command, size_t size, void *argument)
{
	return client->backend->request(
		client, _IOC(_IOC_DIR(command), _IOC_TYPE(command), _IOC_NR(command), size),
		argument);
}

static char *page_of(int protection)
{
	return mmap(nullptr, PAGE, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static uint64_t bad_pointer(void)
{
	return (uintptr_t)page_of(PROT_NONE);
}

TEST_F(uapi, short_exact_and_long_structs)
{
	for (size_t i = 0; i < countof(commands); i++) {
		size_t size = _IOC_SIZE(commands[i]);
		alignas(uint64_t) char argument[512] = {};
		int exact = send_sized(commands[i], size, argument);

		memset(argument, 0, sizeof(argument));
		EXPECT_EQ(-EINVAL, send_sized(commands[i], 0, argument));
		EXPECT_EQ(-EINVAL, send_sized(commands[i], first_size(commands[i]) - 1, argument));
		EXPECT_EQ(exact, send_sized(commands[i], first_size(commands[i]), argument));
		memset(argument, 0, sizeof(argument));
		EXPECT_EQ(exact, send_sized(commands[i], sizeof(argument), argument));
		argument[sizeof(argument) - 1] = 1;
		EXPECT_EQ(-E2BIG, send_sized(commands[i], sizeof(argument), argument));
	}
}

TEST_F(uapi, bad_argument_pointers)
{
	for (size_t i = 0; i < countof(commands); i++) {
		EXPECT_EQ(-EFAULT, client->backend->request(client, commands[i], nullptr));
		EXPECT_EQ(-EFAULT,
			  client->backend->request(client, commands[i], page_of(PROT_NONE)));
	}
	EXPECT_EQ(-EFAULT, REQUEST(client, DEVICE_INFO, page_of(PROT_READ)));
}

TEST_F(uapi, bad_request_numbers)
{
	alignas(uint64_t) char argument[512] = {};

	for (size_t i = 0; i < countof(commands); i++) {
		unsigned long other_way = commands[i] ^ (unsigned long)_IOC_READ << _IOC_DIRSHIFT;

		EXPECT_EQ(-EINVAL, client->backend->request(client, other_way, argument));
		EXPECT_EQ(-ENOTTY, client->backend->request(
					   client, commands[i] + (1 << _IOC_TYPESHIFT), argument));
	}
	EXPECT_EQ(-ENOTTY,
		  client->backend->request(client, VDAVINCI_IOCTL(_IOW, countof(commands), release),
					   argument));
}

TEST_F(uapi, device_info)
{
	struct connection *second = open_client(_metadata, 1);
	struct vdavinci_device_info info;

	memset(&info, 0xff, sizeof(info));
	ASSERT_EQ(0, REQUEST(second, DEVICE_INFO, &info));
	EXPECT_STREQ("Ascend910B3", info.soc);
	EXPECT_EQ(0, info.soc[sizeof(info.soc) - 1]);
	EXPECT_EQ(DEVICE_MEMORY, info.memory_size);
	EXPECT_EQ(1, info.index);
	EXPECT_EQ(20, info.cube_cores);
	EXPECT_EQ(960 * KiB, info.local_size);
	EXPECT_EQ(VDAVINCI_DEVICE_HBM, info.flags);
	second->backend->close(second);
}

TEST_F(uapi, device_usage)
{
	struct {
		struct vdavinci_process known;
		uint64_t later;
	} entry = { .later = 1 };
	struct vdavinci_device_usage usage = { .process_size = sizeof(entry),
					       .process_capacity = 1,
					       .processes = (uintptr_t)&entry };

	EXPECT_EQ(0, usage_of(_metadata, client).process_count);
	create_buffer(_metadata, MiB, 0);
	create_buffer(_metadata, MiB, VDAVINCI_BUFFER_HOST);
	ASSERT_EQ(0, REQUEST(client, DEVICE_USAGE, &usage));
	EXPECT_EQ(MiB, usage.memory_used);
	EXPECT_EQ(DEVICE_MEMORY - MiB, usage.memory_free);
	EXPECT_EQ(1, usage.process_count);
	EXPECT_EQ((uint32_t)getpid(), entry.known.pid);
	EXPECT_STREQ("requests", entry.known.name);
	EXPECT_EQ(MiB, entry.known.memory_used);
	EXPECT_EQ(0, entry.later);

	usage.processes = bad_pointer();
	EXPECT_EQ(-EFAULT, REQUEST(client, DEVICE_USAGE, &usage));
	usage.process_capacity = UINT32_MAX;
	usage.process_size = UINT32_MAX;
	EXPECT_EQ(-EINVAL, REQUEST(client, DEVICE_USAGE, &usage));
	usage.process_size = sizeof(entry.known) - 1;
	EXPECT_EQ(-EINVAL, REQUEST(client, DEVICE_USAGE, &usage));
}

TEST_F(uapi, buffer_create_and_free)
{
	struct vdavinci_buffer_create create = { 1 };

	ASSERT_EQ(0, REQUEST(client, BUFFER_CREATE, &create));
	EXPECT_EQ(PAGE, create.size);
	EXPECT_EQ(-EINVAL, ASK(BUFFER_CREATE, buffer_create, 0));
	EXPECT_EQ(-EINVAL, ASK(BUFFER_CREATE, buffer_create, PAGE, 1 << 3));
	EXPECT_EQ(-EINVAL, ASK(BUFFER_CREATE, buffer_create, PAGE,
			       VDAVINCI_BUFFER_HOST | VDAVINCI_BUFFER_BLOCK));
	EXPECT_EQ(-ENOMEM, ASK(BUFFER_CREATE, buffer_create, UINT64_MAX));
	EXPECT_EQ(-ENOMEM,
		  ASK(BUFFER_CREATE, buffer_create, UINT64_MAX - PAGE, VDAVINCI_BUFFER_HOST));
	EXPECT_EQ(-ENOMEM, ASK(BUFFER_CREATE, buffer_create, DEVICE_MEMORY));

	EXPECT_EQ(-EINVAL, ASK(BUFFER_FREE, release, create.handle, 1));
	EXPECT_EQ(-ENOENT, ASK(BUFFER_FREE, release, 0));
	EXPECT_EQ(-ENOENT, ASK(BUFFER_FREE, release, UINT32_MAX));
	EXPECT_EQ(0, ASK(BUFFER_FREE, release, create.handle));
	EXPECT_EQ(-ENOENT, ASK(BUFFER_FREE, release, create.handle));
	EXPECT_EQ(0, usage_of(_metadata, client).memory_used);
}

TEST_F(uapi, more_than_the_host_has)
{
	struct sysinfo host;

	ASSERT_EQ(0, sysinfo(&host));
	EXPECT_EQ(-ENOMEM, ASK(BUFFER_CREATE, buffer_create,
			       (uint64_t)host.totalram * host.mem_unit, VDAVINCI_BUFFER_HOST));
	create_buffer(_metadata, 8 * MiB, VDAVINCI_BUFFER_HOST);
}

TEST_F(uapi, buffer_map)
{
	const int read_write = PROT_READ | PROT_WRITE;
	struct vdavinci_buffer_map map = { create_buffer(
		_metadata, PAGE, VDAVINCI_BUFFER_HOST | VDAVINCI_BUFFER_READ_ONLY) };
	void *memory = nullptr;

	EXPECT_EQ(-EINVAL, ASK(BUFFER_MAP, buffer_map, map.handle, 1));
	EXPECT_EQ(-ENOENT, ASK(BUFFER_MAP, buffer_map, map.handle + 100));
	EXPECT_EQ(-EPERM, ASK(BUFFER_MAP, buffer_map, create_buffer(_metadata, PAGE, 0)));

	ASSERT_EQ(0, REQUEST(client, BUFFER_MAP, &map));
	EXPECT_EQ(-EACCES, client->backend->map(client, map.offset, PAGE, read_write, &memory));
	EXPECT_EQ(-EINVAL, client->backend->map(client, map.offset, 2 * PAGE, PROT_READ, &memory));
	EXPECT_EQ(-EINVAL,
		  client->backend->map(client, map.offset + PAGE, PAGE, PROT_READ, &memory));
	ASSERT_EQ(0, client->backend->map(client, map.offset, PAGE, PROT_READ, &memory));
	EXPECT_EQ(0, *(char *)memory);
	if (is_kernel_backend()) {
		EXPECT_EQ(-1, mprotect(memory, PAGE, read_write));
	}
}

TEST_F(uapi, bind_and_unbind)
{
	uint32_t handle = create_buffer(_metadata, 2 * PAGE, 0);

	EXPECT_EQ(-ENOENT, ASK(BIND, bind, handle + 100, 0, ADDRESS, 0, PAGE));
	EXPECT_EQ(-EINVAL, ASK(BIND, bind, handle, 1 << 1, ADDRESS, 0, PAGE));
	EXPECT_EQ(-EINVAL, ASK(BIND, bind, handle, 0, 0, 0, PAGE));
	EXPECT_EQ(-EINVAL, ASK(BIND, bind, handle, 0, ADDRESS + 32, 0, PAGE));
	EXPECT_EQ(-EINVAL, ASK(BIND, bind, handle, 0, ADDRESS, 32, PAGE));
	EXPECT_EQ(-EINVAL, ASK(BIND, bind, handle, 0, ADDRESS, 0, 0));
	EXPECT_EQ(-EINVAL, ASK(BIND, bind, handle, 0, ADDRESS, PAGE, PAGE + 1));
	EXPECT_EQ(-EINVAL, ASK(BIND, bind, handle, 0, ADDRESS, -PAGE, 2 * PAGE));
	EXPECT_EQ(-EINVAL, ASK(BIND, bind, handle, 0, ADDRESS, PAGE, -PAGE));
	EXPECT_EQ(-EINVAL, ASK(BIND, bind, handle, 0, VDAVINCI_ADDRESS_LIMIT - 64, 0, PAGE));
	EXPECT_EQ(-EINVAL, ASK(BIND, bind, handle, 0, VDAVINCI_STATIC_BASE, 0, PAGE));

	ASSERT_EQ(0, ASK(BIND, bind, handle, 0, ADDRESS, 0, PAGE));
	EXPECT_EQ(-EEXIST, ASK(BIND, bind, handle, 0, ADDRESS, 0, PAGE));
	EXPECT_EQ(-EEXIST, ASK(BIND, bind, handle, 0, ADDRESS - 64, 0, 65));
	EXPECT_EQ(-EEXIST, ASK(BIND, bind, handle, 0, ADDRESS - 64, 0, 2 * PAGE));
	EXPECT_EQ(-EEXIST, ASK(BIND, bind, handle, 0, ADDRESS + PAGE - 64, 0, PAGE));
	EXPECT_EQ(0, ASK(BUFFER_FREE, release, handle));
	EXPECT_EQ(2 * PAGE, usage_of(_metadata, client).memory_used);

	EXPECT_EQ(-ENOENT, ASK(UNBIND, unbind, ADDRESS + 64));
	EXPECT_EQ(-ENOENT, ASK(UNBIND, unbind, UINT64_MAX));
	EXPECT_EQ(0, ASK(UNBIND, unbind, ADDRESS));
	EXPECT_EQ(-ENOENT, ASK(UNBIND, unbind, ADDRESS));
	EXPECT_EQ(0, usage_of(_metadata, client).memory_used);
}

TEST_F(uapi, transfer)
{
	const uint32_t up = VDAVINCI_TRANSFER_TO_DEVICE, down = VDAVINCI_TRANSFER_FROM_DEVICE;
	const uint32_t across = VDAVINCI_TRANSFER_ON_DEVICE, fill = VDAVINCI_TRANSFER_FILL;
	uint32_t handle = create_buffer(_metadata, PAGE, 0);
	char text[] = "abcdefgh";
	uint64_t host = (uintptr_t)text, read_only = 2 * ADDRESS;

	ASSERT_EQ(0, ASK(BIND, bind, handle, 0, ADDRESS, 0, 100));
	ASSERT_EQ(0, ASK(BIND, bind, handle, VDAVINCI_BIND_READ_ONLY, read_only, 0, 100));
	EXPECT_EQ(0, ASK(TRANSFER, transfer, up, 0, ADDRESS + 92, host, 8));
	EXPECT_EQ(0, ASK(TRANSFER, transfer, across, 0, ADDRESS + 94, ADDRESS + 92, 5));
	EXPECT_EQ(0, ASK(TRANSFER, transfer, fill, 0, ADDRESS + 92, '-', 2));
	EXPECT_EQ(0, ASK(TRANSFER, transfer, down, 0, host, read_only + 92, 8));
	EXPECT_STREQ("--abcdeh", text);

	EXPECT_EQ(-EINVAL, ASK(TRANSFER, transfer, 0, 0, ADDRESS, host, 8));
	EXPECT_EQ(-EINVAL, ASK(TRANSFER, transfer, fill + 1, 0, ADDRESS, host, 8));
	EXPECT_EQ(-EINVAL, ASK(TRANSFER, transfer, up, 1, ADDRESS, host, 8));
	EXPECT_EQ(-EINVAL, ASK(TRANSFER, transfer, up, 0, ADDRESS, host, 0));
	EXPECT_EQ(-EINVAL, ASK(TRANSFER, transfer, fill, 0, ADDRESS, 256, 8));
	EXPECT_EQ(-ENXIO, ASK(TRANSFER, transfer, up, 0, ADDRESS + 93, host, 8));
	EXPECT_EQ(-ENXIO, ASK(TRANSFER, transfer, up, 0, ADDRESS + 8, host, UINT64_MAX));
	EXPECT_EQ(-ENXIO, ASK(TRANSFER, transfer, across, 0, ADDRESS, ADDRESS - 1, 8));
	EXPECT_EQ(-EACCES, ASK(TRANSFER, transfer, fill, 0, read_only, 0, 8));
	EXPECT_EQ(-EFAULT, ASK(TRANSFER, transfer, up, 0, ADDRESS, bad_pointer(), 8));
	EXPECT_EQ(-EFAULT, ASK(TRANSFER, transfer, up, 0, ADDRESS, UINT64_MAX - 3, 8));
	EXPECT_EQ(-EFAULT,
		  ASK(TRANSFER, transfer, down, 0, (uintptr_t)page_of(PROT_READ), ADDRESS, 8));
}

#define EXPECT_WITH(error, name, valid, field, value)              \
	do {                                                       \
		auto changed = (valid);                            \
                                                                   \
		changed.field = (value);                           \
		EXPECT_EQ(error, REQUEST(client, name, &changed)); \
	} while (0)

TEST_F(uapi, program_load_and_unload)
{
	const uint32_t code = RETURN;
	const uint64_t good = (uintptr_t)&code;
	struct vdavinci_program_load load = { good, good, good, 4, 4, 4, 4, VDAVINCI_ISA_VERSION };

	EXPECT_WITH(-EINVAL, PROGRAM_LOAD, load, code_size, 0);
	EXPECT_WITH(-EINVAL, PROGRAM_LOAD, load, code_size, 6);
	EXPECT_WITH(-EINVAL, PROGRAM_LOAD, load, code_size, UINT32_MAX - 3);
	EXPECT_WITH(-EINVAL, PROGRAM_LOAD, load, constants_size, VDAVINCI_MAX_CONST_SIZE + 1);
	EXPECT_WITH(-EINVAL, PROGRAM_LOAD, load, static_size, VDAVINCI_MAX_STATIC_SIZE + 1);
	EXPECT_WITH(-EINVAL, PROGRAM_LOAD, load, data_size, 5);
	EXPECT_WITH(-EINVAL, PROGRAM_LOAD, load, isa_version, 0);
	EXPECT_WITH(-EOPNOTSUPP, PROGRAM_LOAD, load, isa_version, VDAVINCI_ISA_VERSION + 1);
	EXPECT_WITH(-EFAULT, PROGRAM_LOAD, load, code, bad_pointer());
	EXPECT_WITH(-EFAULT, PROGRAM_LOAD, load, constants, bad_pointer());
	EXPECT_WITH(-EFAULT, PROGRAM_LOAD, load, data, 0);

	for (int i = 0; i < VDAVINCI_MAX_PROGRAMS; i++)
		ASSERT_EQ(0, REQUEST(client, PROGRAM_LOAD, &load));
	EXPECT_WITH(-ENOSPC, PROGRAM_LOAD, load, program, 0);
	EXPECT_EQ(-EINVAL, ASK(PROGRAM_UNLOAD, release, load.program, 1));
	EXPECT_EQ(0, ASK(PROGRAM_UNLOAD, release, load.program));
	EXPECT_EQ(-ENOENT, ASK(PROGRAM_UNLOAD, release, load.program));
	EXPECT_EQ(0, REQUEST(client, PROGRAM_LOAD, &load));
}

TEST_F(uapi, stream_create_and_destroy)
{
	const uint32_t host = VDAVINCI_BUFFER_HOST, read_only = host | VDAVINCI_BUFFER_READ_ONLY;
	struct vdavinci_stream_create create = { create_buffer(_metadata, 2 * RING_SIZE, host),
						 create_buffer(_metadata, 2 * RING_SIZE, read_only),
						 RING_SIZE };

	EXPECT_WITH(-EINVAL, STREAM_CREATE, create, flags, 1U << 31);
	EXPECT_WITH(-EINVAL, STREAM_CREATE, create, pad, 1);
	EXPECT_WITH(-EINVAL, STREAM_CREATE, create, ring_size, 0);
	EXPECT_WITH(-EINVAL, STREAM_CREATE, create, ring_size, RING_SIZE / 2);
	EXPECT_WITH(-EINVAL, STREAM_CREATE, create, ring_size, RING_SIZE + 64);
	EXPECT_WITH(-EINVAL, STREAM_CREATE, create, ring_size, 2 * RING_SIZE);
	EXPECT_WITH(-EINVAL, STREAM_CREATE, create, ring_size, 1U << 31);
	EXPECT_WITH(-EINVAL, STREAM_CREATE, create, ring_handle, create.status_handle);
	EXPECT_WITH(-EINVAL, STREAM_CREATE, create, status_handle, create.ring_handle);
	EXPECT_WITH(-ENOENT, STREAM_CREATE, create, ring_handle, 100);
	EXPECT_WITH(-ENOENT, STREAM_CREATE, create, status_handle, 0);

	for (int i = 0; i < 2048; i++)
		ASSERT_EQ(0, REQUEST(client, STREAM_CREATE, &create));
	EXPECT_WITH(-ENOSPC, STREAM_CREATE, create, stream, 0);
	EXPECT_EQ(-EINVAL, ASK(STREAM_DESTROY, release, create.stream, 1));
	EXPECT_EQ(0, ASK(STREAM_DESTROY, release, create.stream));
	EXPECT_EQ(-ENOENT, ASK(STREAM_DESTROY, release, create.stream));
	EXPECT_EQ(0, REQUEST(client, STREAM_CREATE, &create));
}

TEST_F(uapi, stream_requests)
{
	uint32_t id = create_stream(_metadata).id;

	EXPECT_EQ(0, ASK(STREAM_DOORBELL, stream_doorbell, id));
	EXPECT_EQ(-EINVAL, ASK(STREAM_DOORBELL, stream_doorbell, id, 1));
	EXPECT_EQ(-ENOENT, ASK(STREAM_DOORBELL, stream_doorbell, id + 1));
	EXPECT_EQ(0, ASK(STREAM_WAIT, stream_wait, id, 0, 0, 0));
	EXPECT_EQ(-ETIME, ASK(STREAM_WAIT, stream_wait, id, 0, 64, 0));
	EXPECT_EQ(-ETIME, ASK(STREAM_WAIT, stream_wait, id, 0, UINT64_MAX,
			      monotonic_ns() + 10 * NSEC_PER_MSEC));
	EXPECT_EQ(-EINVAL, ASK(STREAM_WAIT, stream_wait, id, 1));
	EXPECT_EQ(-ENOENT, ASK(STREAM_WAIT, stream_wait, UINT32_MAX));
	EXPECT_EQ(0, ASK(STREAM_FAULT, stream_fault, id));
	EXPECT_EQ(-ENOENT, ASK(STREAM_FAULT, stream_fault, id + 1));
	EXPECT_EQ(0, ASK(STREAM_LOG, stream_log, id));
	EXPECT_EQ(-ENOENT, ASK(STREAM_LOG, stream_log, id + 1));
}

TEST_F(uapi, stream_log)
{
	/* li t0, 3; then LOG with a0 and t0 */
	uint32_t program = PROGRAM(0x00300293, 0x0055000b, RETURN);
	struct test_stream stream = create_stream(_metadata);
	char log[8] = {};
	struct vdavinci_stream_log take = { stream.id, sizeof(log), (uintptr_t)log };

	append_launch(&stream, launch_of(program, 1, 'a' | 'b' << 8 | 'c' << 16));
	ASSERT_EQ(0, finish(&stream));
	EXPECT_EQ(VDAVINCI_REPORT_LOG, stream.status->reports);
	EXPECT_WITH(-ENOSPC, STREAM_LOG, take, size, 6);
	ASSERT_EQ(0, REQUEST(client, STREAM_LOG, &take));
	EXPECT_EQ(7, take.size);
	EXPECT_EQ(0, memcmp(log, "\3\0\0\0abc", 7));
	EXPECT_EQ(0, stream.status->reports);

	append_launch(&stream, launch_of(program, 1, 0));
	ASSERT_EQ(0, finish(&stream));
	EXPECT_WITH(-EFAULT, STREAM_LOG, take, buffer, bad_pointer());
}

TEST_F(uapi, clients_share_no_names)
{
	struct connection *owner = client, *other = open_client(_metadata, 0);
	uint32_t handle = create_buffer(_metadata, PAGE, 0), program = PROGRAM(RETURN);
	uint32_t stream = create_stream(_metadata).id;

	ASSERT_EQ(0, ASK(BIND, bind, handle, 0, ADDRESS, 0, PAGE));
	client = other;
	EXPECT_EQ(-ENOENT, ASK(BIND, bind, handle, 0, ADDRESS, 0, PAGE));
	EXPECT_EQ(-ENXIO, ASK(TRANSFER, transfer, VDAVINCI_TRANSFER_FILL, 0, ADDRESS, 0, 1));
	EXPECT_EQ(-ENOENT, ASK(PROGRAM_UNLOAD, release, program));
	EXPECT_EQ(-ENOENT, ASK(STREAM_DESTROY, release, stream));
	EXPECT_EQ(PAGE, usage_of(_metadata, other).memory_used);
	owner->backend->close(owner);
}

TEST_HARNESS_MAIN
