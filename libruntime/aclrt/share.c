// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Device memory that passes between processes: an allocation by key, or a block by number. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <unistd.h>

#include "broker.h"
#include "context.h"
#include "libruntime/sanitizer/sanitizer.h"
#include "region.h"
#include "virtual.h"

#define KEY_PREFIX "vdavinci-"
#define TICKET_DIGITS 16
#define KEY_SIZE (sizeof(KEY_PREFIX) + TICKET_DIGITS)

struct import {
	SLIST_ENTRY(import) link;
	uint64_t ticket;
	void *pointer;
};

static pthread_mutex_t imports_lock = PTHREAD_MUTEX_INITIALIZER;
static SLIST_HEAD(, import) imports;

aclError aclrtDeviceGetBareTgid(int32_t *pid)
{
	ENTER();
	REQUIRE(pid);

	*pid = getpid();
	return ACL_SUCCESS;
}

static aclError export_buffer(const void *owner, struct buffer *buffer, struct offer offer,
			      uint64_t flags, uint64_t *ticket)
{
	int fd, err;

	REQUIRE_FLAGS(flags, ACL_RT_IPC_MEM_EXPORT_FLAG_DISABLE_PID_VALIDATION);
	err = buffer_export(buffer, &fd);
	if (err)
		return fail_request("export the memory", err);
	SANITIZE(exported, buffer);
	offer.buffer_size = buffer->host.size;
	return broker_offer(owner, fd, &offer, flags, ticket);
}

static aclError import_buffer(const char *argument, uint64_t ticket, struct device *device,
			      struct offer *offer, struct buffer **buffer)
{
	int fd, err;

	TRY(broker_fetch(argument, ticket, offer, &fd));
	err = buffer_import(device, fd, offer->buffer_size, buffer);
	close(fd);
	if (err == -EINVAL)
		return FAIL(ACL_ERROR_RT_IPC_ERROR,
			    "Give both processes the same VDAVINCI_BACKEND.",
			    "%s is from another backend", argument);
	return err ? fail_request("import the memory", err) : ACL_SUCCESS;
}

aclError aclrtIpcMemGetExportKey(void *devPtr, size_t size, char *key, size_t len, uint64_t flags)
{
	struct region region = {};
	size_t offset, room;
	uint64_t ticket = 0;

	ENTER();
	REQUIRE(key);
	if (len < KEY_SIZE)
		return FAIL(ACL_ERROR_INVALID_PARAM, "Pass room for ACL_IPC_HANDLE_SIZE bytes.",
			    "len is %zu", len);
	USE_CONTEXT(context);
	region_get(devPtr, &region);
	HELD_BUFFER *buffer = region.buffer;

	offset = (uintptr_t)devPtr - region.extent.address;
	room = region.extent.bound_size - offset;
	if (region.kind != MEMORY_DEVICE || offset % VDAVINCI_BIND_ALIGN || !size || size > room)
		return region_fail(
			"devPtr", devPtr, nullptr,
			"Pass a size that fits, at a multiple of 64 in memory from aclrtMalloc().");
	TRY(export_buffer((void *)region.extent.address, buffer,
			  (struct offer){ OFFER_MEMORY, 0, offset, size,
					  min(padded_size(size, true), room) },
			  flags, &ticket));
	snprintf(key, len, KEY_PREFIX "%0*lx", TICKET_DIGITS, ticket);
	return ACL_SUCCESS;
}

static aclError parse_key(const char *key, uint64_t *ticket)
{
	const size_t start = strlen(KEY_PREFIX);

	REQUIRE(key);
	if (strncmp(key, KEY_PREFIX, start) != 0 ||
	    strspn(key + start, "0123456789abcdef") != TICKET_DIGITS)
		return FAIL(ACL_ERROR_RT_PARAM_INVALID,
			    "Pass all of what aclrtIpcMemGetExportKey() wrote.",
			    "key (\"%.*s\") is not a key", (int)KEY_SIZE, key);
	*ticket = strtoull(key + start, nullptr, 16);
	return ACL_SUCCESS;
}

aclError aclrtIpcMemSetImportPid(const char *key, int32_t *pid, size_t num)
{
	uint64_t ticket;

	ENTER();
	TRY(parse_key(key, &ticket));
	return broker_allow("key", ticket, pid, num);
}

aclError aclrtIpcMemImportByKey(void **devPtr, const char *key, uint64_t flags)
{
	struct offer offer = { OFFER_MEMORY };
	HELD_BUFFER *buffer = nullptr;
	struct import *import;
	struct region region;
	uint64_t ticket;
	int err;

	ENTER();
	REQUIRE(devPtr);
	REQUIRE_FLAGS(flags, ACL_RT_IPC_MEM_IMPORT_FLAG_ENABLE_PEER_ACCESS);
	TRY(parse_key(key, &ticket));
	USE_CONTEXT(context);
	TRY(import_buffer("key", ticket, context->device, &offer, &buffer));

	region = (struct region){
		MEMORY_IMPORTED, { 0, offer.size, offer.bound_size }, buffer, offer.offset
	};
	import = malloc(sizeof(*import));
	err = import ? region_create(&region) : -ENOMEM;
	if (err) {
		free(import);
		return fail_to_allocate(context->device, offer.size, false, err);
	}
	*devPtr = (void *)region.extent.address;
	*import = (struct import){ .ticket = ticket, .pointer = *devPtr };
	GUARD(&imports_lock);
	SLIST_INSERT_HEAD(&imports, import, link);
	return ACL_SUCCESS;
}

/* A reset may have ended the import already. */
static bool close_import(uint64_t ticket, const void *caller)
{
	struct import *import;

	GUARD(&imports_lock);
	SLIST_FOREACH(import, &imports, link) {
		if (import->ticket != ticket)
			continue;
		region_destroy(import->pointer, KIND(MEMORY_IMPORTED), caller);
		SLIST_REMOVE(&imports, import, import, link);
		free(import);
		return true;
	}
	return false;
}

aclError aclrtIpcMemClose(const char *key)
{
	uint64_t ticket;

	ENTER();
	TRY(parse_key(key, &ticket));
	if (close_import(ticket, __builtin_return_address(0)) || broker_withdraw(ticket))
		return ACL_SUCCESS;
	return FAIL(ACL_ERROR_RT_PARAM_INVALID, "Close it once, and before the memory is freed.",
		    "this process has no import or export of key");
}

aclError aclrtMemExportToShareableHandle(aclrtDrvMemHandle handle, aclrtMemHandleType handleType,
					 uint64_t flags, uint64_t *shareableHandle)
{
	ENTER();
	REQUIRE(shareableHandle);
	REQUIRE_ENUM(handleType, ACL_MEM_HANDLE_TYPE_NONE);
	USE_HANDLE(struct block, block, &blocks, handle);

	return export_buffer(block, block->buffer, (struct offer){ OFFER_BLOCK }, flags,
			     shareableHandle);
}

aclError aclrtMemSetPidToShareableHandle(uint64_t shareableHandle, int32_t *pid, size_t pidNum)
{
	ENTER();
	return broker_allow("shareableHandle", shareableHandle, pid, pidNum);
}

aclError aclrtMemImportFromShareableHandle(uint64_t shareableHandle, int32_t deviceId,
					   aclrtDrvMemHandle *handle)
{
	HELD_BUFFER *buffer = nullptr;

	ENTER();
	REQUIRE(handle);
	USE_DEVICE(device, deviceId);
	TRY(block_check_device(device));

	TRY(import_buffer("shareableHandle", shareableHandle, device,
			  &(struct offer){ OFFER_BLOCK }, &buffer));
	return block_create(buffer, handle);
}
