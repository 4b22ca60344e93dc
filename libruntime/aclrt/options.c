// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Switches for what the device does anyway: it is deterministic, it checks each access, and an
 * overflow gives an infinity. They are kept for programs to read back, and the opposite is refused.
 */
#include "stream.h"

#define USE_INFINITIES "Look for infinities in the results instead."

enum option { OPTION_UNSET, OPTION_OFF, OPTION_ON };

static atomic_uchar process_options[SYS_PARAM_COUNT];

static aclError set_option(atomic_uchar *options, aclSysParamOpt opt, int64_t value)
{
	REQUIRE_ENUM(opt, SYS_PARAM_COUNT - 1);
	REQUIRE_ENUM(value, 1);

	options[opt] = value ? OPTION_ON : OPTION_OFF;
	return ACL_SUCCESS;
}

static aclError get_option(const atomic_uchar *options, aclSysParamOpt opt, int64_t *value)
{
	REQUIRE_ENUM(opt, SYS_PARAM_COUNT - 1);
	REQUIRE(value);

	if (options != process_options && options[opt] == OPTION_UNSET)
		return FAIL(ACL_ERROR_RT_SYSPARAMOPT_NOT_SET,
			    "Call aclrtCtxSetSysParamOpt() first.",
			    "opt %d has not been set in this context", opt);
	*value = options[opt] == OPTION_ON;
	return ACL_SUCCESS;
}

aclError aclrtSetSysParamOpt(aclSysParamOpt opt, int64_t value)
{
	ENTER();
	return set_option(process_options, opt, value);
}

aclError aclrtGetSysParamOpt(aclSysParamOpt opt, int64_t *value)
{
	ENTER();
	return get_option(process_options, opt, value);
}

aclError aclrtCtxSetSysParamOpt(aclSysParamOpt opt, int64_t value)
{
	ENTER();
	USE_CONTEXT(context);

	return set_option(context->options, opt, value);
}

aclError aclrtCtxGetSysParamOpt(aclSysParamOpt opt, int64_t *value)
{
	ENTER();
	USE_CONTEXT(context);

	return get_option(context->options, opt, value);
}

aclError aclrtSetDeviceSatMode(aclrtFloatOverflowMode mode)
{
	ENTER();
	REQUIRE_ENUM(mode, ACL_RT_OVERFLOW_MODE_INFNAN);
	USE_CONTEXT(context);

	if (mode == ACL_RT_OVERFLOW_MODE_SATURATION)
		return FAIL_UNSUPPORTED("Use ACL_RT_OVERFLOW_MODE_INFNAN.", "saturation");
	return ACL_SUCCESS;
}

static aclError set_overflow_switch(uint32_t flag)
{
	REQUIRE_ENUM(flag, 1);
	return flag ? FAIL_UNSUPPORTED(USE_INFINITIES, "overflow detection") : ACL_SUCCESS;
}

aclError aclrtSetStreamOverflowSwitch(aclrtStream stream, uint32_t flag)
{
	ENTER();
	USE_STREAM(found, stream);

	return set_overflow_switch(flag);
}

aclError aclrtGetStreamOverflowSwitch(aclrtStream stream, uint32_t *flag)
{
	ENTER();
	REQUIRE(flag);
	USE_STREAM(found, stream);

	*flag = 0;
	return ACL_SUCCESS;
}

aclError aclrtSetStreamAttribute(aclrtStream stream, aclrtStreamAttr stmAttrType,
				 aclrtStreamAttrValue *value)
{
	ENTER();
	REQUIRE(value);
	USE_STREAM(found, stream);

	switch (stmAttrType) {
	case ACL_STREAM_ATTR_FAILURE_MODE:
		return stream_set_failure_mode(found, value->failureMode);
	case ACL_STREAM_ATTR_FLOAT_OVERFLOW_CHECK:
		return set_overflow_switch(value->overflowSwitch);
	case ACL_STREAM_ATTR_USER_CUSTOM_TAG:
	case ACL_STREAM_ATTR_CACHE_OP_IFNO:
		return value->userCustomTag ? FAIL_UNSUPPORTED("Leave it at 0.", "that attribute") :
					      ACL_SUCCESS;
	}
	return FAIL_VALUE(stmAttrType);
}
