// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "settings.h"

#include <unistd.h>

#include "libruntime/common/text.h"

#define MAX_FILE_SIZE (1 << 20)
#define MAX_SECONDS INT32_MAX

/* Trimmed, for the caller to free; NULL if it is not set, or blank. */
static char *read_variable(const char *name)
{
	g_autofree char *text = g_strdup(secure_getenv(name) ?: "");

	return *g_strstrip(text) ? g_steal_pointer(&text) : nullptr;
}

static int read_number(const char *name, uint32_t usual, uint32_t least, uint32_t most,
		       uint32_t *value)
{
	g_autofree char *text = read_variable(name);
	guint64 number = usual;

	if (text && !g_ascii_string_to_unsigned(text, 10, least, most, &number, nullptr))
		return FAIL(HCCL_E_PARA, "Correct that variable.",
			    "%s is \"%s\", not a whole number from %u to %u", name, text, least,
			    most);
	*value = number;
	return 0;
}

int read_connect_timeout(uint32_t *seconds)
{
	return read_number(CONNECT_TIMEOUT, 120, 1, MAX_SECONDS, seconds);
}

int read_exec_timeout(uint32_t *seconds)
{
	return read_number(EXEC_TIMEOUT, 1836, 0, MAX_SECONDS, seconds);
}

int read_base_port(uint32_t *port)
{
	return read_number("HCCL_IF_BASE_PORT", 60000, 1024, UINT16_MAX - MAX_RANKS, port);
}

int read_own_host(struct host *host)
{
	g_autofree char *ip = read_variable("HCCL_IF_IP"),
			*choice = read_variable("HCCL_SOCKET_IFNAME"), *interface = nullptr;

	*host = (struct host){};
	if (ip) {
		interface = host_parse(ip, host) ? host_interface(host) : nullptr;
		return interface ? 0 :
				   FAIL(HCCL_E_PARA, "Give an address that ip address shows.",
					"HCCL_IF_IP (%s) is not an address of this host", ip);
	}
	return choice && !host_choose(choice, host) ?
		       FAIL(HCCL_E_PARA, "Give a name that ip address shows.",
			    "HCCL_SOCKET_IFNAME (%s) names no interface with an IPv4 address",
			    choice) :
		       0;
}

int read_json_file(const char *path, char **text, json_t **json)
{
	struct stat status;
	json_error_t error;
	size_t size;

	if (stat(path, &status) || access(path, R_OK))
		return FAIL(HCCL_E_OPEN_FILE_FAILURE, "Check the path.", "cannot read %s: %s", path,
			    strerror(errno));
	if (!S_ISREG(status.st_mode) || status.st_size > MAX_FILE_SIZE ||
	    !g_file_get_contents(path, text, &size, nullptr))
		return FAIL(HCCL_E_OPEN_FILE_FAILURE, "Check the path.",
			    "%s is not a file of at most 1 MiB", path);
	if (strlen(*text) != size)
		return FAIL(HCCL_E_PARA, "Save it as UTF-8.", "%s, line 1: this is not UTF-8 text",
			    path);
	*json = json_loads(*text + byte_order_mark_size(*text), JSON_REJECT_DUPLICATES, &error);
	return *json ? 0 :
		       FAIL(HCCL_E_PARA, "Correct that line, or the end of the one before it.",
			    "%s, line %d: %s", path, error.line, error.text);
}

int read_allowed_hosts(GStrv *allowed)
{
	g_autofree char *path = read_variable("HCCL_WHITELIST_FILE"), *text = nullptr;
	json_auto_t *json = nullptr;
	const json_t *list, *item;
	uint32_t disabled;
	struct host host;
	size_t index;

	TRY(read_number("HCCL_WHITELIST_DISABLE", !path, 0, 1, &disabled));
	if (disabled)
		return 0;
	if (!path)
		return FAIL(HCCL_E_PARA, "Set HCCL_WHITELIST_FILE.",
			    "HCCL_WHITELIST_DISABLE is 0, but there is no list");
	TRY(read_json_file(path, &text, &json));
	list = json_object_get(json, "host_ip");
	*allowed = g_new0(char *, json_array_size(list) + 1);
	json_array_foreach(list, index, item) {
		if (!host_parse(json_string_value(item), &host))
			break;
		(*allowed)[index] = g_strdup(host.ip);
	}
	if (!json_is_array(list) || index < json_array_size(list))
		return FAIL(HCCL_E_PARA, "Write it like {\"host_ip\": [\"10.0.0.1\"]}.",
			    "%s has no host_ip that is a list of addresses", path);
	return 0;
}
