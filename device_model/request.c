// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Copies a request in, whatever its version, and hands it to the object that it is for. */
#include "buffer.h"
#include "client.h"
#include "program.h"
#include "report.h"
#include "stream.h"

/* Request, argument struct, last field of the struct's first version, handler. */
#define REQUESTS(X)                                                       \
	X(DEVICE_INFO, device_info, flags, vd_device_info)                \
	X(DEVICE_USAGE, device_usage, own.bytes_written, vd_device_usage) \
	X(BUFFER_CREATE, buffer_create, handle, vd_buffer_create)         \
	X(BUFFER_MAP, buffer_map, offset, vd_buffer_map)                  \
	X(BUFFER_FREE, release, pad, vd_buffer_free)                      \
	X(BIND, bind, size, vd_space_bind)                                \
	X(UNBIND, unbind, address, vd_space_unbind)                       \
	X(TRANSFER, transfer, size, vd_space_transfer)                    \
	X(PROGRAM_LOAD, program_load, program, vd_program_load)           \
	X(PROGRAM_UNLOAD, release, pad, vd_program_unload)                \
	X(STREAM_CREATE, stream_create, pad, vd_stream_create)            \
	X(STREAM_DESTROY, release, pad, vd_stream_destroy)                \
	X(STREAM_DOORBELL, stream_doorbell, pad, vd_stream_doorbell)      \
	X(STREAM_WAIT, stream_wait, deadline_ns, vd_stream_wait)          \
	X(STREAM_FAULT, stream_fault, fault.value, vd_report_take_fault)  \
	X(STREAM_LOG, stream_log, dropped, vd_report_take_log)            \
	X(STREAM_CONFIGURE, stream_configure, flags, vd_stream_configure) \
	X(STREAM_DISCARD, stream_discard, position, vd_stream_discard)    \
	X(BUFFER_REGISTER, buffer_register, handle, vd_buffer_register)   \
	X(DEVICE_INJECT, device_inject, operation, vd_health_inject)      \
	X(DEVICE_RESET, device_reset, flags, vd_health_reset)             \
	X(TRACE_ATTACH, trace_attach, flags, vd_trace_attach)

#define MEMBER(name, type, last, handler) struct vdavinci_##type name;
union request {
	REQUESTS(MEMBER)
};

#define ADAPTER(name, type, last, handler)                                      \
	static int run_##name(struct vd_client *client, union request *request) \
	{                                                                       \
		return handler(client, &request->name);                         \
	}
REQUESTS(ADAPTER)

#define ROW(name, type, last, handler)                              \
	[_IOC_NR(VDAVINCI_IOCTL_##name) - VDAVINCI_IOCTL_FIRST] = { \
		VDAVINCI_IOCTL_##name,                              \
		offsetofend(struct vdavinci_##type, last),          \
		run_##name,                                         \
	},

static const struct request_type {
	unsigned int command;
	unsigned int first_size;
	int (*run)(struct vd_client *client, union request *request);
} request_types[] = { REQUESTS(ROW) };

/* A lost device can still be asked about, and cleaned up after. */
static bool needs_live_device(unsigned int command)
{
	return command == VDAVINCI_IOCTL_BUFFER_CREATE || command == VDAVINCI_IOCTL_TRANSFER ||
	       command == VDAVINCI_IOCTL_PROGRAM_LOAD || command == VDAVINCI_IOCTL_STREAM_CREATE;
}

int vd_client_request(struct vd_client *client, unsigned int command, void __user *argument)
{
	unsigned int index = _IOC_NR(command) - VDAVINCI_IOCTL_FIRST;
	size_t size = _IOC_SIZE(command), known_size;
	const struct request_type *type;
	union request request;
	int err;

	if (_IOC_TYPE(command) != VDAVINCI_IOCTL_TYPE || index >= ARRAY_SIZE(request_types))
		return -ENOTTY;
	type = &request_types[array_index_nospec(index, ARRAY_SIZE(request_types))];
	if (_IOC_DIR(command) != _IOC_DIR(type->command) || size < type->first_size)
		return -EINVAL;
	if (vd_health_failing(client->health) & VD_INJECTED(LOSS) &&
	    needs_live_device(type->command))
		return -ENOLINK;

	known_size = min_t(size_t, _IOC_SIZE(type->command), sizeof(request));
	err = copy_struct_from_user(&request, known_size, argument, size);
	if (!err)
		err = type->run(client, &request);
	if (!err && (_IOC_DIR(command) & _IOC_READ) &&
	    copy_to_user(argument, &request, min(size, known_size)))
		return -EFAULT;
	return err;
}
