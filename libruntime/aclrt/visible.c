// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "visible.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "log.h"

#define VARIABLE "ASCEND_RT_VISIBLE_DEVICES"
#define CURE "List devices that exist, in ascending order, with commas and no spaces."

/* Why the list ends at this entry; or NULL. */
static const char *objection(const char *entry, size_t length, uint32_t present)
{
	if (!length)
		return "is empty";
	if (strcspn(entry, " \t\r\n") < length)
		return "has white space";
	if (strspn(entry, "0123456789") < length)
		return "is not a number";
	return strtoul(entry, nullptr, 10) < present ? nullptr : "names a device that is not there";
}

aclError visible_read(struct visible *visible, uint32_t present)
{
	const char *list = getenv(VARIABLE), *reason = nullptr;
	size_t length = 0;

	*visible = (struct visible){};
	if (!list) {
		for (; visible->count < present; visible->count++)
			visible->index[visible->count] = visible->count;
		return ACL_SUCCESS;
	}

	snprintf(visible->note, sizeof(visible->note),
		 ": those in " VARIABLE "=\"%.128s\" are numbered from 0", list);
	for (const char *entry = list;; entry += length + 1) {
		uint32_t index = strtoul(entry, nullptr, 10);

		length = strcspn(entry, ",");
		reason = objection(entry, length, present);
		if (reason) {
			snprintf(visible->note, sizeof(visible->note),
				 ": " VARIABLE
				 "=\"%.128s\" ends at the entry \"%.*s\", which %s; the "
				 "host has %u",
				 list, (int)min(length, 32), entry, reason, present);
			break;
		}
		if (visible->count && index <= visible->index[visible->count - 1])
			return FAIL(ACL_ERROR_RT_NO_DEVICE, CURE,
				    VARIABLE "=\"%.128s\" is not in ascending order", list);
		visible->index[visible->count++] = index;
		if (!entry[length])
			break;
	}
	if (!visible->count)
		return FAIL(ACL_ERROR_RT_NO_DEVICE, CURE, "no device is visible%s", visible->note);
	if (reason)
		LOG(ACL_WARNING, "some devices are not visible%s", visible->note);
	return ACL_SUCCESS;
}
