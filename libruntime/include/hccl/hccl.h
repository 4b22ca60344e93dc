/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Collectives across devices. aclGetRecentErrMsg() explains each failure. */
#ifndef HCCL_HCCL_H
#define HCCL_HCCL_H

#include <stdbool.h>
#include <string.h>

#include "../acl/acl.h"
#include "hccl_types.h"

#ifdef __cplusplus
extern "C" {
#endif

static inline void HcclCommConfigInit(HcclCommConfig *config)
{
	const uint64_t size = sizeof(*config);
	const uint32_t stamp[] = { HCCL_COMM_CONFIG_MAGIC_WORD, HCCL_COMM_CONFIG_VERSION };

	memset(config, 0, sizeof(*config));
	memcpy(config->reserved, &size, sizeof(size));
	memcpy(config->reserved + sizeof(size), stamp, sizeof(stamp));
	config->hcclBufferSize = HCCL_COMM_DEFAULT_BUFFSIZE;
	config->hcclRdmaTrafficClass = HCCL_COMM_TRAFFIC_CLASS_CONFIG_NOT_SET;
	config->hcclRdmaServiceLevel = HCCL_COMM_SERVICE_LEVEL_CONFIG_NOT_SET;
}

/* Communicators, of 1 to 16 ranks. All but the first wait until every rank has called. */

ACL_FUNC_VISIBILITY HcclResult HcclCommInitAll(uint32_t ndev, int32_t *devices, HcclComm *comms);
ACL_FUNC_VISIBILITY HcclResult HcclGetRootInfo(HcclRootInfo *rootInfo);
ACL_FUNC_VISIBILITY HcclResult HcclCommInitRootInfo(uint32_t nRanks, const HcclRootInfo *rootInfo,
						    uint32_t rank, HcclComm *comm);
ACL_FUNC_VISIBILITY HcclResult HcclCommInitRootInfoConfig(uint32_t nRanks,
							  const HcclRootInfo *rootInfo,
							  uint32_t rank,
							  const HcclCommConfig *config,
							  HcclComm *comm);
/* @clusterInfo is the path of a rank table. */
ACL_FUNC_VISIBILITY HcclResult HcclCommInitClusterInfo(const char *clusterInfo, uint32_t rank,
						       HcclComm *comm);
ACL_FUNC_VISIBILITY HcclResult HcclCommInitClusterInfoConfig(const char *clusterInfo, uint32_t rank,
							     HcclCommConfig *config,
							     HcclComm *comm);
/* Only its members call it, and rankIds[subCommRankId] is the caller's rank in *@comm. */
ACL_FUNC_VISIBILITY HcclResult HcclCreateSubCommConfig(HcclComm *comm, uint32_t rankNum,
						       uint32_t *rankIds, uint64_t subCommId,
						       uint32_t subCommRankId,
						       HcclCommConfig *config, HcclComm *subComm);
/* Waits for its queued work. */
ACL_FUNC_VISIBILITY HcclResult HcclCommDestroy(HcclComm comm);

ACL_FUNC_VISIBILITY HcclResult HcclGetRankSize(HcclComm comm, uint32_t *rankSize);
ACL_FUNC_VISIBILITY HcclResult HcclGetRankId(HcclComm comm, uint32_t *rank);
/* @commName has room for COMM_NAME_MAX_LENGTH bytes. */
ACL_FUNC_VISIBILITY HcclResult HcclGetCommName(HcclComm commHandle, char *commName);
/* After an error, every further call on the communicator fails with it. */
ACL_FUNC_VISIBILITY HcclResult HcclGetCommAsyncError(HcclComm comm, HcclResult *asyncError);
ACL_FUNC_VISIBILITY const char *HcclGetErrorString(HcclResult code);
ACL_FUNC_VISIBILITY uint32_t HcclGetCommConfigCapability(void);
/* Results are deterministic with either value. */
ACL_FUNC_VISIBILITY HcclResult HcclSetConfig(HcclConfig config, HcclConfigValue configValue);
ACL_FUNC_VISIBILITY HcclResult HcclGetConfig(HcclConfig config, HcclConfigValue *configValue);

/* Collectives. Every rank queues the same ones, in the same order. Each may be in place. */

ACL_FUNC_VISIBILITY HcclResult HcclAllReduce(void *sendBuf, void *recvBuf, uint64_t count,
					     HcclDataType dataType, HcclReduceOp op, HcclComm comm,
					     aclrtStream stream);
ACL_FUNC_VISIBILITY HcclResult HcclReduce(void *sendBuf, void *recvBuf, uint64_t count,
					  HcclDataType dataType, HcclReduceOp op, uint32_t root,
					  HcclComm comm, aclrtStream stream);
ACL_FUNC_VISIBILITY HcclResult HcclReduceScatter(void *sendBuf, void *recvBuf, uint64_t recvCount,
						 HcclDataType dataType, HcclReduceOp op,
						 HcclComm comm, aclrtStream stream);
ACL_FUNC_VISIBILITY HcclResult HcclBroadcast(void *buf, uint64_t count, HcclDataType dataType,
					     uint32_t root, HcclComm comm, aclrtStream stream);
ACL_FUNC_VISIBILITY HcclResult HcclAllGather(void *sendBuf, void *recvBuf, uint64_t sendCount,
					     HcclDataType dataType, HcclComm comm,
					     aclrtStream stream);
/* In these two, a count is of the elements for one rank. */
ACL_FUNC_VISIBILITY HcclResult HcclScatter(void *sendBuf, void *recvBuf, uint64_t count,
					   HcclDataType dataType, uint32_t root, HcclComm comm,
					   aclrtStream stream);
ACL_FUNC_VISIBILITY HcclResult HcclAlltoAll(const void *sendBuf, uint64_t sendCount,
					    HcclDataType sendType, const void *recvBuf,
					    uint64_t recvCount, HcclDataType recvType,
					    HcclComm comm, aclrtStream stream);
/* Counts and displacements are arrays of uint64_t on the host, in elements, by rank. */
ACL_FUNC_VISIBILITY HcclResult HcclAlltoAllV(const void *sendBuf, const void *sendCounts,
					     const void *sdispls, HcclDataType sendType,
					     const void *recvBuf, const void *recvCounts,
					     const void *rdispls, HcclDataType recvType,
					     HcclComm comm, aclrtStream stream);
ACL_FUNC_VISIBILITY HcclResult HcclAllGatherV(const void *sendBuf, uint64_t sendCount,
					      const void *recvBuf, const void *recvCounts,
					      const void *rdispls, HcclDataType dataType,
					      HcclComm comm, aclrtStream stream);
ACL_FUNC_VISIBILITY HcclResult HcclReduceScatterV(const void *sendBuf, const void *sendCounts,
						  const void *sdispls, const void *recvBuf,
						  uint64_t recvCount, HcclDataType dataType,
						  HcclReduceOp op, HcclComm comm,
						  aclrtStream stream);
/* Holds the stream, not the host. */
ACL_FUNC_VISIBILITY HcclResult HcclBarrier(HcclComm comm, aclrtStream stream);

/* Between two ranks, in order. A send holds its stream until the other rank has received it. */

ACL_FUNC_VISIBILITY HcclResult HcclSend(void *sendBuf, uint64_t count, HcclDataType dataType,
					uint32_t destRank, HcclComm comm, aclrtStream stream);
ACL_FUNC_VISIBILITY HcclResult HcclRecv(void *recvBuf, uint64_t count, HcclDataType dataType,
					uint32_t srcRank, HcclComm comm, aclrtStream stream);
/* The items go on side by side, so they cannot hold each other up. */
ACL_FUNC_VISIBILITY HcclResult HcclBatchSendRecv(HcclSendRecvItem *sendRecvInfo, uint32_t itemNum,
						 HcclComm comm, aclrtStream stream);

/* These are for a card's network, and return HCCL_E_NOT_SUPPORT. */

ACL_FUNC_VISIBILITY HcclResult HcclCommResume(HcclComm comm);
ACL_FUNC_VISIBILITY HcclResult HcclCommWorkingDevNicSet(HcclComm comm, uint32_t *ranks,
							bool *useBackup, uint32_t nRanks);
ACL_FUNC_VISIBILITY HcclResult HcclCommSetMemoryRange(HcclComm comm, void *baseVirPtr, size_t size,
						      size_t alignment, uint64_t flags);
ACL_FUNC_VISIBILITY HcclResult HcclCommUnsetMemoryRange(HcclComm comm, void *baseVirPtr);
ACL_FUNC_VISIBILITY HcclResult HcclCommActivateCommMemory(HcclComm comm, void *virPtr, size_t size,
							  size_t offset, aclrtDrvMemHandle handle,
							  uint64_t flags);
ACL_FUNC_VISIBILITY HcclResult HcclCommDeactivateCommMemory(HcclComm comm, void *virPtr);

#ifdef __cplusplus
}
#endif

#endif
