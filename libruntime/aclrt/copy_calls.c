// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The calls that copy and fill: one row, several, or a batch; at once, or in a stream's order. */
#include "capture.h"
#include "copy.h"

/* @stream is NULL for a blocking call. */
static aclError perform(struct stream *stream, struct copy copy, aclrtMemcpyKind kind)
{
	REQUIRE_ENUM(kind, ACL_MEMCPY_INTER_DEVICE_TO_DEVICE);
	if (!copy.width || !copy.height)
		return ACL_SUCCESS;
	if (stream)
		return copy_in_order(stream, &copy, kind);
	TRY(capture_check_call("a blocking copy or fill"));
	return copy_now(&copy);
}

static aclError check_count(const char *limit_name, size_t limit, const char *count_name,
			    size_t count)
{
	if (count <= limit)
		return ACL_SUCCESS;
	return FAIL(ACL_ERROR_INVALID_PARAM, "Pass the memory's true size.",
		    "%s (%zu) is more than %s (%zu)", count_name, count, limit_name, limit);
}

static aclError copy_row(struct stream *stream, void *dst, size_t destMax, const void *src,
			 size_t count, aclrtMemcpyKind kind)
{
	TRY(check_count("destMax", destMax, "count", count));
	return perform(stream, (struct copy){ dst, src, count, 1 }, kind);
}

static aclError copy_rows(struct stream *stream, struct copy copy, aclrtMemcpyKind kind)
{
	TRY(check_count("dpitch", copy.dst_pitch, "width", copy.width));
	TRY(check_count("spitch", copy.src_pitch, "width", copy.width));
	return perform(stream, copy, kind);
}

static aclError fill(struct stream *stream, void *devPtr, size_t maxCount, uint8_t value,
		     size_t count)
{
	TRY(check_count("maxCount", maxCount, "count", count));
	return perform(stream,
		       (struct copy){ devPtr, nullptr, count, 1, .fills = true, .value = value },
		       ACL_MEMCPY_DEFAULT);
}

aclError aclrtMemcpy(void *dst, size_t destMax, const void *src, size_t count, aclrtMemcpyKind kind)
{
	ENTER();
	USE_CONTEXT(context);

	return copy_row(nullptr, dst, destMax, src, count, kind);
}

aclError aclrtMemcpyAsync(void *dst, size_t destMax, const void *src, size_t count,
			  aclrtMemcpyKind kind, aclrtStream stream)
{
	ENTER();
	USE_STREAM(target, stream);

	return copy_row(target, dst, destMax, src, count, kind);
}

/* The condition is whether the host memory is pinned, which the plain call goes by too. */
aclError aclrtMemcpyAsyncWithCondition(void *dst, size_t destMax, const void *src, size_t count,
				       aclrtMemcpyKind kind, aclrtStream stream)
{
	return aclrtMemcpyAsync(dst, destMax, src, count, kind, stream);
}

aclError aclrtMemcpy2d(void *dst, size_t dpitch, const void *src, size_t spitch, size_t width,
		       size_t height, aclrtMemcpyKind kind)
{
	ENTER();
	USE_CONTEXT(context);

	return copy_rows(nullptr, (struct copy){ dst, src, width, height, dpitch, spitch }, kind);
}

aclError aclrtMemcpy2dAsync(void *dst, size_t dpitch, const void *src, size_t spitch, size_t width,
			    size_t height, aclrtMemcpyKind kind, aclrtStream stream)
{
	ENTER();
	USE_STREAM(target, stream);

	return copy_rows(target, (struct copy){ dst, src, width, height, dpitch, spitch }, kind);
}

aclError aclrtMemset(void *devPtr, size_t maxCount, int32_t value, size_t count)
{
	ENTER();
	USE_CONTEXT(context);

	return fill(nullptr, devPtr, maxCount, value, count);
}

aclError aclrtMemsetAsync(void *devPtr, size_t maxCount, int32_t value, size_t count,
			  aclrtStream stream)
{
	ENTER();
	USE_STREAM(target, stream);

	return fill(target, devPtr, maxCount, value, count);
}

struct batch {
	void **dsts;
	const size_t *destMax;
	void **srcs;
	const size_t *sizes;
	size_t numBatches;
	const aclrtMemcpyBatchAttr *attrs;
	const size_t *attrsIndexes;
	size_t numAttrs;
};

static aclError check_batch(const struct batch *batch)
{
	bool ordered = batch->numAttrs && batch->numAttrs <= batch->numBatches;

	REQUIRE(batch->dsts);
	REQUIRE(batch->destMax);
	REQUIRE(batch->srcs);
	REQUIRE(batch->sizes);
	REQUIRE(batch->attrs);
	REQUIRE(batch->attrsIndexes);
	for (size_t i = 0; ordered && i < batch->numAttrs; i++) {
		size_t first = batch->attrsIndexes[i];

		ordered = i ? first > batch->attrsIndexes[i - 1] && first < batch->numBatches :
			      !first;
	}
	if (ordered)
		return ACL_SUCCESS;
	return FAIL(
		ACL_ERROR_INVALID_PARAM, "Give each attribute the index of its first copy.",
		"attrsIndexes is not numAttrs (%zu) numbers that ascend from 0, below numBatches (%zu)",
		batch->numAttrs, batch->numBatches);
}

static aclrtMemcpyKind kind_of(const aclrtMemcpyBatchAttr *attribute)
{
	bool to_device = attribute->dstLoc.type == ACL_MEM_LOCATION_TYPE_DEVICE;

	if (attribute->srcLoc.type == ACL_MEM_LOCATION_TYPE_DEVICE)
		return to_device ? ACL_MEMCPY_DEVICE_TO_DEVICE : ACL_MEMCPY_DEVICE_TO_HOST;
	return to_device ? ACL_MEMCPY_HOST_TO_DEVICE : ACL_MEMCPY_HOST_TO_HOST;
}

static aclError copy_batch(struct stream *stream, const struct batch *batch, size_t *failIndex)
{
	REQUIRE(failIndex);
	*failIndex = SIZE_MAX;
	TRY(check_batch(batch));

	for (size_t i = 0, attribute = 0; i < batch->numBatches; i++) {
		if (attribute + 1 < batch->numAttrs && batch->attrsIndexes[attribute + 1] == i)
			attribute++;
		*failIndex = i;
		TRY(copy_row(stream, batch->dsts[i], batch->destMax[i], batch->srcs[i],
			     batch->sizes[i], kind_of(&batch->attrs[attribute])));
	}
	*failIndex = SIZE_MAX;
	return ACL_SUCCESS;
}

#define BATCH \
	(&(struct batch){ dsts, destMax, srcs, sizes, numBatches, attrs, attrsIndexes, numAttrs })

aclError aclrtMemcpyBatch(void **dsts, size_t *destMax, void **srcs, size_t *sizes,
			  size_t numBatches, aclrtMemcpyBatchAttr *attrs, size_t *attrsIndexes,
			  size_t numAttrs, size_t *failIdx)
{
	ENTER();
	USE_CONTEXT(context);

	return copy_batch(nullptr, BATCH, failIdx);
}

aclError aclrtMemcpyBatchAsync(void **dsts, size_t *destMax, void **srcs, size_t *sizes,
			       size_t numBatches, aclrtMemcpyBatchAttr *attrs, size_t *attrsIndexes,
			       size_t numAttrs, size_t *failIndex, aclrtStream stream)
{
	ENTER();
	USE_STREAM(target, stream);

	return copy_batch(target, BATCH, failIndex);
}
