// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Data buffers. */
#include "error.h"

struct data_buffer {
	struct object object;
	void *_Atomic data;
	atomic_size_t size;
};

static struct handle_table data_buffers = DESCRIPTOR_TABLE('d');

static aclError create(void *data, size_t size, void **handle)
{
	HELD struct data_buffer *buffer = object_create(sizeof(*buffer), nullptr);

	if (!buffer)
		return FAIL_NO_HOST_MEMORY();
	buffer->data = data;
	buffer->size = size;
	return PUBLISH(&data_buffers, buffer, handle);
}

aclDataBuffer *aclCreateDataBuffer(void *data, size_t size)
{
	void *handle = nullptr;

	ENTER_OR_RETURN(nullptr);
	create(data, size, &handle);
	return handle;
}

aclError aclDestroyDataBuffer(const aclDataBuffer *dataBuffer)
{
	ENTER();
	return RETIRE(&data_buffers, dataBuffer);
}

aclError aclUpdateDataBuffer(aclDataBuffer *dataBuffer, void *data, size_t size)
{
	ENTER();
	USE_HANDLE(struct data_buffer, buffer, &data_buffers, dataBuffer);

	buffer->data = data;
	buffer->size = size;
	return ACL_SUCCESS;
}

struct contents {
	void *data;
	size_t size;
};

/* Zeroed after a failure. */
static struct contents contents_of(const aclDataBuffer *dataBuffer)
{
	HELD struct data_buffer *buffer = handle_find(&data_buffers, dataBuffer);

	if (buffer)
		return (struct contents){ buffer->data, buffer->size };
	FAIL_HANDLE("dataBuffer", dataBuffer);
	return (struct contents){};
}

void *aclGetDataBufferAddr(const aclDataBuffer *dataBuffer)
{
	ENTER_OR_RETURN(nullptr);
	return contents_of(dataBuffer).data;
}

size_t aclGetDataBufferSizeV2(const aclDataBuffer *dataBuffer)
{
	ENTER_OR_RETURN(0);
	return contents_of(dataBuffer).size;
}

uint32_t aclGetDataBufferSize(const aclDataBuffer *dataBuffer)
{
	size_t size;

	ENTER_OR_RETURN(0);
	size = contents_of(dataBuffer).size;
	if (size <= UINT32_MAX)
		return size;
	FAIL(ACL_ERROR_INVALID_PARAM, "Call aclGetDataBufferSizeV2().", "dataBuffer has %zu bytes",
	     size);
	return 0;
}
