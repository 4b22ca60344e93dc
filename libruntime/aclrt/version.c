// SPDX-License-Identifier: GPL-2.0 OR MIT
/* What the toolkit says of itself. */
#include <stdio.h>

#include "error.h"

aclError aclrtGetVersion(int32_t *majorVersion, int32_t *minorVersion, int32_t *patchVersion)
{
	ENTER();
	REQUIRE(majorVersion);
	REQUIRE(minorVersion);
	REQUIRE(patchVersion);

	*majorVersion = ACL_MAJOR_VERSION;
	*minorVersion = ACL_MINOR_VERSION;
	*patchVersion = ACL_PATCH_VERSION;
	return ACL_SUCCESS;
}

aclError aclsysGetCANNVersion(aclCANNPackageName name, aclCANNPackageVersion *version)
{
	ENTER();
	REQUIRE_ENUM(name, ACL_PKG_NAME_DRIVER);
	REQUIRE(version);

	*version = (aclCANNPackageVersion){ TOOLKIT_VERSION };
	sscanf(TOOLKIT_VERSION, "%63[^.].%63[^.].%63[^.].%63s", version->majorVersion,
	       version->minorVersion, version->releaseVersion, version->patchVersion);
	return ACL_SUCCESS;
}

aclError aclrtGetRunMode(aclrtRunMode *runMode)
{
	ENTER();
	REQUIRE(runMode);

	*runMode = ACL_HOST;
	return ACL_SUCCESS;
}

aclError aclGetCannAttributeList(const aclCannAttr **cannAttrList, size_t *num)
{
	static const aclCannAttr all[] = { ACL_CANN_ATTR_INF_NAN, ACL_CANN_ATTR_BF16,
					   ACL_CANN_ATTR_JIT_COMPILE };

	ENTER();
	REQUIRE(cannAttrList);
	REQUIRE(num);

	*cannAttrList = all;
	*num = countof(all);
	return ACL_SUCCESS;
}

aclError aclGetCannAttribute(aclCannAttr cannAttr, int32_t *value)
{
	ENTER();
	REQUIRE_ENUM(cannAttr, ACL_CANN_ATTR_JIT_COMPILE);
	REQUIRE(value);

	*value = cannAttr != ACL_CANN_ATTR_JIT_COMPILE;
	return ACL_SUCCESS;
}
