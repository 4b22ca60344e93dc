/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Extensions: vdavinci has these, and a card's toolkit does not. */
#ifndef ACL_ACL_EXT_H
#define ACL_ACL_EXT_H

#include "acl_rt.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The library owns it, and adds fields only at its end. */
typedef struct aclextDeviceInfo {
	const char *soc; /* as from aclrtGetSocName() */
	const char *backend; /* "kernel" or "embedded" */
	const char *simd; /* what the tile units run on, such as "avx2" */
	uint32_t workers; /* how many blocks run at once */
	uint32_t localMemorySize; /* bytes, for a block's stack and static variables */
} aclextDeviceInfo;

/* Describes the current device. The result lasts until aclFinalize(). NULL without a device. */
ACL_FUNC_VISIBILITY const aclextDeviceInfo *aclextGetDeviceInfo(void);

typedef struct aclextCounters {
	uint64_t busyNs; /* run time, summed over the workers */
	uint64_t instructions;
	uint64_t macs; /* multiply-adds of the cube unit */
	uint64_t bytesRead; /* from device memory */
	uint64_t bytesWritten;
} aclextCounters;

/* The work that this process has done on the current device. */
ACL_FUNC_VISIBILITY aclError aclextGetCounters(aclextCounters *counters);

/* Memory that the host and every device reach at one address. aclrtFree() frees it. */
ACL_FUNC_VISIBILITY aclError aclextMallocUnified(void **ptr, size_t size);

/*
 * Each device has a pool of memory that is allocated and freed in stream order. A block is for the
 * work that follows on @stream, and a free is after the work that @stream has so far: make it wait
 * for any other stream that uses the block. The same stream gets the block again at once; others
 * only when that work is done.
 */
ACL_FUNC_VISIBILITY aclError aclextMemPoolMallocAsync(void **devPtr, size_t size,
						      aclrtStream stream);
ACL_FUNC_VISIBILITY aclError aclextMemPoolFreeAsync(void *devPtr, aclrtStream stream);
/*
 * Gives the current device back the free blocks whose work is done, until the pool holds no more
 * than @bytesToKeep. Any allocation that runs out of memory does so too.
 */
ACL_FUNC_VISIBILITY aclError aclextMemPoolTrimTo(size_t bytesToKeep);

/* Sizes are those of blocks, which are at most an eighth more than a padded request. */
typedef struct aclextMemPoolStats {
	uint64_t usedBytes;
	uint64_t peakUsedBytes;
	uint64_t reservedBytes; /* used or free */
	uint64_t peakReservedBytes;
	uint64_t allocations;
	uint64_t reuses; /* allocations that took a free block */
} aclextMemPoolStats;

ACL_FUNC_VISIBILITY aclError aclextMemPoolGetStats(aclextMemPoolStats *stats);

/* For libraries of operators: a launch whose errors and faults name @name, which must last. */
ACL_FUNC_VISIBILITY aclError aclextLaunchOperator(const char *name, aclrtFuncHandle funcHandle,
						  uint32_t blockDim, const void *hostArgs,
						  size_t argsSize, aclrtStream stream);

/* For libraries of collectives: work that depends on how often it has been queued before. */
typedef struct aclextSequenceKind {
	/* Queues it on @stream: at once, or for each replay of the graph that has captured it. */
	aclError (*queue)(void *argument, aclrtStream stream);
	/* Once for each of those, some time after it is over. A text fails the next synchronise. */
	const char *(*check)(void *argument, aclrtStream stream);
	void (*release)(void *argument);
} aclextSequenceKind;

/*
 * Takes over @argument, unless it refuses @name or @kind. @name and @kind must last. An idle stream
 * starts on the work only at its next task, a synchronise or aclextStreamWake(): to wake a worker
 * for a thread that is about to wait would take longer than a small collective.
 */
ACL_FUNC_VISIBILITY aclError aclextQueueSequence(const char *name, const aclextSequenceKind *kind,
						 void *argument, aclrtStream stream);
/*
 * Holds the stream until the word is at least @value, without a thread. After a millisecond it
 * reads the word again only when this process writes it on a stream, or calls aclextStreamWake().
 */
ACL_FUNC_VISIBILITY aclError aclextStreamAwaitWord(const uint64_t *word, uint64_t value,
						   aclrtStream stream);
/* Stores it as aclrtValueWrite() does, but a bad address is a fault of the stream. */
ACL_FUNC_VISIBILITY aclError aclextStreamSignalWord(uint64_t *word, uint64_t value,
						    aclrtStream stream);
/* These two need no context. The second drops what is queued, and does not wait. */
ACL_FUNC_VISIBILITY aclError aclextStreamWake(aclrtStream stream);
ACL_FUNC_VISIBILITY aclError aclextStreamDiscard(aclrtStream stream);
/* Fails, naming @argument, unless the current device reaches those bytes. */
ACL_FUNC_VISIBILITY aclError aclextCheckMemory(const char *argument, const void *ptr, size_t size);

/*
 * For libraries of operators: what lies between these is one call for the tools. @name must last.
 */
ACL_FUNC_VISIBILITY uint64_t aclextBeginCall(const char *name);
ACL_FUNC_VISIBILITY void aclextEndCall(uint64_t token);

/*
 * For libraries of operators, as the process ends: for the sanitizer's count of those not
 * destroyed.
 */
ACL_FUNC_VISIBILITY void aclextCountDescriptors(uint64_t count);

/* For libraries of operators: adds a message to aclGetRecentErrMsg()'s, and returns @code. */
ACL_FUNC_VISIBILITY aclError aclextReportError(aclError code, const char *call, const char *file,
					       uint32_t line, const char *solution,
					       const char *format, ...)
	__attribute__((format(printf, 6, 7)));

#ifdef __cplusplus
}
#endif

#endif
