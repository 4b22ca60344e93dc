// SPDX-License-Identifier: GPL-2.0 OR MIT
/* aclInit's JSON file. */
#include "config.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "file.h"
#include "libruntime/common/text.h"

#define MAX_CONFIG_SIZE (10 << 20)

static aclError check_settings(const char *path, json_t *root)
{
	const char *key;
	json_t *value;

	if (!json_is_object(root))
		return FAIL(ACL_ERROR_PARSE_FILE, "Put the settings between { and }.",
			    "%s does not hold a JSON object", path);
	json_object_foreach(root, key, value) {
		if (!json_is_object(value) || json_object_size(value))
			return FAIL(ACL_ERROR_FEATURE_UNSUPPORTED, "Remove it from the file.",
				    "%s: the setting \"%s\" is not supported", path, key);
	}
	return ACL_SUCCESS;
}

static aclError check_text(const char *path, const char *text, size_t size)
{
	size_t mark = byte_order_mark_size(text);
	json_error_t error;
	aclError result;
	json_t *root;

	if (mark + strspn(text + mark, " \t\r\n") == size)
		return ACL_SUCCESS;
	root = json_loadb(text + mark, size - mark, 0, &error);
	if (!root)
		return FAIL(ACL_ERROR_PARSE_FILE, "Correct the JSON, and save it as UTF-8.",
			    "%s:%d:%d: %s", path, error.line, error.column, error.text);
	result = check_settings(path, root);
	json_decref(root);
	return result;
}

aclError config_check(const char *path)
{
	aclError result;
	size_t size;
	char *text;

	if (!path || !*path)
		return ACL_SUCCESS;
	TRY(file_read(path, MAX_CONFIG_SIZE, &text, &size));
	result = check_text(path, text, size);
	free(text);
	return result;
}
