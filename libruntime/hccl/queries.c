// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The calls that neither make a communicator nor queue work. */
#include "comm.h"

static atomic_int deterministic = 1;

HcclResult HcclGetRankSize(HcclComm comm, uint32_t *rankSize)
{
	ENTER();
	REQUIRE(rankSize);
	USE_COMM(found, comm);

	*rankSize = found->ranks;
	return HCCL_SUCCESS;
}

HcclResult HcclGetRankId(HcclComm comm, uint32_t *rank)
{
	ENTER();
	REQUIRE(rank);
	USE_COMM(found, comm);

	*rank = found->rank;
	return HCCL_SUCCESS;
}

HcclResult HcclGetCommName(HcclComm commHandle, char *commName)
{
	ENTER();
	REQUIRE(commName);
	USE_COMM(found, commHandle);

	g_strlcpy(commName, found->name, COMM_NAME_MAX_LENGTH);
	return HCCL_SUCCESS;
}

HcclResult HcclGetCommAsyncError(HcclComm comm, HcclResult *asyncError)
{
	ENTER();
	REQUIRE(asyncError);
	USE_COMM(found, comm);

	*asyncError = comm_report(found);
	return HCCL_SUCCESS;
}

const char *HcclGetErrorString(HcclResult code)
{
	static const char *const texts[HCCL_E_RESERVED] = {
		[HCCL_SUCCESS] = "no error",
		[HCCL_E_PARA] = "a wrong argument, or ranks that disagree",
		[HCCL_E_PTR] = "a wrong pointer",
		[HCCL_E_MEMORY] = "not enough memory",
		[HCCL_E_INTERNAL] = "an internal error",
		[HCCL_E_NOT_SUPPORT] = "not supported",
		[HCCL_E_UNAVAIL] = "in use already",
		[HCCL_E_SYSCALL] = "a system call has failed",
		[HCCL_E_TIMEOUT] = "a rank has not come in time",
		[HCCL_E_OPEN_FILE_FAILURE] = "a file cannot be read",
		[HCCL_E_TCP_CONNECT] = "no connection",
		[HCCL_E_RUNTIME] = "the runtime has failed",
		[HCCL_E_REMOTE] = "another rank has failed",
	};

	return (size_t)code < countof(texts) && texts[code] ? texts[code] :
							      "not an error of this library";
}

uint32_t HcclGetCommConfigCapability(void)
{
	return HCCL_COMM_CONFIG_RESERVED;
}

HcclResult HcclSetConfig(HcclConfig config, HcclConfigValue configValue)
{
	ENTER();
	REQUIRE_BELOW(config, HCCL_CONFIG_RESERVED);
	REQUIRE_BELOW(configValue.value, 3);

	deterministic = configValue.value;
	return HCCL_SUCCESS;
}

HcclResult HcclGetConfig(HcclConfig config, HcclConfigValue *configValue)
{
	ENTER();
	REQUIRE_BELOW(config, HCCL_CONFIG_RESERVED);
	REQUIRE(configValue);

	configValue->value = deterministic;
	return HCCL_SUCCESS;
}

#define UNSUPPORTED(name, ...)                                                                  \
	HcclResult name(HcclComm comm __VA_OPT__(, ) __VA_ARGS__)                               \
	{                                                                                       \
		ENTER();                                                                        \
		return FAIL(HCCL_E_NOT_SUPPORT, "Leave it out.", "this call is not supported"); \
	}

UNSUPPORTED(HcclCommResume)
UNSUPPORTED(HcclCommWorkingDevNicSet, uint32_t *, bool *, uint32_t)
UNSUPPORTED(HcclCommSetMemoryRange, void *, size_t, size_t, uint64_t)
UNSUPPORTED(HcclCommUnsetMemoryRange, void *)
UNSUPPORTED(HcclCommActivateCommMemory, void *, size_t, size_t, aclrtDrvMemHandle, uint64_t)
UNSUPPORTED(HcclCommDeactivateCommMemory, void *)
