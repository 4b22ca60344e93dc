// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The calls that have no meaning here. Documentation/runtime-calls.md lists them. */
#include <acl/acl_prof.h>

#include "error.h"

#define ONE_SCHEDULER "Leave the call out: the device has one scheduler, and no groups of cores."
#define NO_CORES "Limit the process's CPUs instead, with taskset or a cgroup."
#define NO_FLAG "Look for infinities in the results: the device keeps no overflow flag."
#define NO_ECC \
	"An injected error has no address to list or repair: end it with npu-smi set -t reset."
#define NO_RANGES "Convert the model with --dynamic_dims, and call aclmdlSetInputDynamicDims()."
#define NO_DUMP "Make the tensors outputs, with atc --out_nodes."
#define NO_SUBSCRIPTION "Use aclprofStart(), and aclprofMark() on the host."
#define NO_ACLOP \
	"Use the aclnn operators: this is for single operators that are compiled at run time."

static aclError refuse(const char *call, const char *solution)
{
	KEEP_OUTER_CALL;
	TRY(begin_call(call));
	return FAIL_UNSUPPORTED(solution, "this call");
}

#define UNSUPPORTED(solution, name, ...)           \
	aclError name(__VA_ARGS__)                 \
	{                                          \
		return refuse(__func__, solution); \
	}
#define UNSUPPORTED_POINTER(solution, type, name, ...) \
	type *name(__VA_ARGS__)                        \
	{                                              \
		refuse(__func__, solution);            \
		return nullptr;                        \
	}

UNSUPPORTED(ONE_SCHEDULER, aclrtSetTsDevice, aclrtTsId)
UNSUPPORTED(ONE_SCHEDULER, aclrtSetGroup, int32_t)
UNSUPPORTED(ONE_SCHEDULER, aclrtGetGroupCount, uint32_t *)
UNSUPPORTED_POINTER(ONE_SCHEDULER, aclrtGroupInfo, aclrtCreateGroupInfo, void)
UNSUPPORTED(ONE_SCHEDULER, aclrtDestroyGroupInfo, aclrtGroupInfo *)
UNSUPPORTED(ONE_SCHEDULER, aclrtGetAllGroupInfo, aclrtGroupInfo *)
UNSUPPORTED(ONE_SCHEDULER, aclrtGetGroupInfoDetail, const aclrtGroupInfo *, int32_t, aclrtGroupAttr,
	    void *, size_t, size_t *)

UNSUPPORTED(NO_CORES, aclrtSetDeviceResLimit, int32_t, aclrtDevResLimitType, uint32_t)
UNSUPPORTED(NO_CORES, aclrtResetDeviceResLimit, int32_t)
UNSUPPORTED(NO_CORES, aclrtSetStreamResLimit, aclrtStream, aclrtDevResLimitType, uint32_t)
UNSUPPORTED(NO_CORES, aclrtResetStreamResLimit, aclrtStream)
UNSUPPORTED(NO_CORES, aclrtUseStreamResInCurrentThread, aclrtStream)
UNSUPPORTED(NO_CORES, aclrtUnuseStreamResInCurrentThread, aclrtStream)

UNSUPPORTED(NO_FLAG, aclrtGetOverflowStatus, void *, size_t, aclrtStream)
UNSUPPORTED(NO_FLAG, aclrtResetOverflowStatus, aclrtStream)

UNSUPPORTED(NO_ECC, aclrtGetMemUceInfo, int32_t, aclrtMemUceInfo *, size_t, size_t *)
UNSUPPORTED(NO_ECC, aclrtMemUceRepair, int32_t, aclrtMemUceInfo *, size_t)
UNSUPPORTED(NO_ECC, aclrtGetErrorVerbose, int32_t, aclrtErrorInfo *)
UNSUPPORTED(NO_ECC, aclrtRepairError, int32_t, const aclrtErrorInfo *)

UNSUPPORTED(NO_ACLOP, aclSetTensorValueRange, aclTensorDesc *, size_t,
	    int64_t[][ACL_TENSOR_VALUE_RANGE_NUM])
UNSUPPORTED(NO_ACLOP, aclTransTensorDescFormat, const aclTensorDesc *, aclFormat, aclTensorDesc **)
UNSUPPORTED(NO_ACLOP, aclSetTensorDynamicInput, aclTensorDesc *, const char *)
UNSUPPORTED(NO_ACLOP, aclSetTensorConst, aclTensorDesc *, void *, size_t)
UNSUPPORTED(NO_ACLOP, aclSetTensorPlaceMent, aclTensorDesc *, aclMemType)
UNSUPPORTED_POINTER(NO_ACLOP, aclTensorDesc, aclGetTensorDescByIndex, aclTensorDesc *, size_t)
UNSUPPORTED_POINTER(NO_ACLOP, void, aclGetTensorDescAddress, const aclTensorDesc *)

UNSUPPORTED(NO_RANGES, aclmdlSetDatasetTensorDesc, aclmdlDataset *dataset,
	    aclTensorDesc *tensorDesc, size_t index)
UNSUPPORTED_POINTER(NO_RANGES, aclTensorDesc, aclmdlGetDatasetTensorDesc,
		    const aclmdlDataset *dataset, size_t index)
UNSUPPORTED(NO_DUMP, aclmdlCreateAndGetOpDesc, uint32_t deviceId, uint32_t streamId,
	    uint32_t taskId, char *opName, size_t opNameLen, aclTensorDesc **inputDesc,
	    size_t *numInputs, aclTensorDesc **outputDesc, size_t *numOutputs)
UNSUPPORTED(NO_DUMP, aclmdlInitDump, void)
UNSUPPORTED(NO_DUMP, aclmdlSetDump, const char *dumpCfgPath)
UNSUPPORTED(NO_DUMP, aclmdlFinalizeDump, void)

UNSUPPORTED(NO_SUBSCRIPTION, aclprofMarkEx, const char *, size_t, aclrtStream)
UNSUPPORTED_POINTER(NO_SUBSCRIPTION, aclprofSubscribeConfig, aclprofCreateSubscribeConfig, int8_t,
		    aclprofAicoreMetrics, void *)
UNSUPPORTED(NO_SUBSCRIPTION, aclprofDestroySubscribeConfig, const aclprofSubscribeConfig *)
UNSUPPORTED(NO_SUBSCRIPTION, aclprofModelSubscribe, uint32_t, const aclprofSubscribeConfig *)
UNSUPPORTED(NO_SUBSCRIPTION, aclprofModelUnSubscribe, uint32_t)
