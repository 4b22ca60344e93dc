// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "settings.h"

#include <ifaddrs.h>
#include <netdb.h>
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

struct host host_of(const struct sockaddr *address)
{
	struct host host = {};

	if (address && (address->sa_family == AF_INET || address->sa_family == AF_INET6) &&
	    !getnameinfo(address,
			 address->sa_family == AF_INET ? sizeof(struct sockaddr_in) :
							 sizeof(struct sockaddr_in6),
			 host.ip, sizeof(host.ip), nullptr, 0, NI_NUMERICHOST))
		host.port = ntohs(((const struct sockaddr_in *)address)->sin_port);
	return host;
}

static struct sockaddr_storage parse_address(const char *text)
{
	struct sockaddr_storage address = {};
	struct addrinfo *found;

	if (g_hostname_is_ip_address(text) &&
	    !getaddrinfo(text, nullptr, &(struct addrinfo){ .ai_flags = AI_NUMERICHOST }, &found)) {
		memcpy(&address, found->ai_addr, found->ai_addrlen);
		freeaddrinfo(found);
	}
	return address;
}

bool host_parse(const char *text, struct host *host)
{
	struct sockaddr_storage address = parse_address(text ?: "");

	*host = host_of((struct sockaddr *)&address);
	return *host->ip;
}

struct sockaddr_storage host_address(const struct host *host)
{
	struct sockaddr_storage address = parse_address(host->ip);

	/* Both families have it in that place. */
	((struct sockaddr_in *)&address)->sin_port = htons(host->port);
	return address;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)
typedef struct ifaddrs Interfaces;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Interfaces, freeifaddrs)

char *host_interface(const struct host *host)
{
	g_autoptr(Interfaces) all = nullptr;

	for (const Interfaces *each = getifaddrs(&all) ? nullptr : all; each;
	     each = each->ifa_next) {
		if (!strcmp(host_of(each->ifa_addr).ip, host->ip))
			return g_strdup(each->ifa_name);
	}
	return nullptr;
}

/* A list of prefixes. After = they are whole names, and after ^ they are the ones to leave out. */
static bool is_chosen(const char *name, const char *choice)
{
	const bool excludes = *choice == '^', is_exact = choice[excludes] == '=';
	g_auto(GStrv) items = g_strsplit(choice + excludes + is_exact, ",", -1);
	bool matches = false;

	for (char **item = items; *item; item++) {
		if (*g_strstrip(*item))
			matches |= is_exact ? !strcmp(name, *item) : g_str_has_prefix(name, *item);
	}
	return excludes ? !matches && strcmp(name, "lo") != 0 : matches;
}

int read_own_host(struct host *host)
{
	g_autofree char *ip = read_variable("HCCL_IF_IP"),
			*choice = read_variable("HCCL_SOCKET_IFNAME"), *interface = nullptr;
	g_autoptr(Interfaces) all = nullptr;

	*host = (struct host){};
	if (ip) {
		interface = host_parse(ip, host) ? host_interface(host) : nullptr;
		return interface ? 0 :
				   FAIL(HCCL_E_PARA, "Give an address that ip address shows.",
					"HCCL_IF_IP (%s) is not an address of this host", ip);
	}
	for (const Interfaces *each = !choice || getifaddrs(&all) ? nullptr : all; each;
	     each = each->ifa_next) {
		if (each->ifa_addr && each->ifa_addr->sa_family == AF_INET &&
		    is_chosen(each->ifa_name, choice)) {
			*host = host_of(each->ifa_addr);
			return 0;
		}
	}
	return choice ? FAIL(HCCL_E_PARA, "Give a name that ip address shows.",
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
	g_autoptr(json_t) json = nullptr;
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

struct token token_derive(const struct token *from, const void *bytes, size_t size)
{
	g_autoptr(GHmac) mac = g_hmac_new(G_CHECKSUM_SHA256, from->bytes, sizeof(from->bytes));
	struct token token;

	g_hmac_update(mac, bytes, (gssize)size);
	g_hmac_get_digest(mac, token.bytes, &(gsize){ sizeof(token.bytes) });
	return token;
}

/* In a time that says nothing about where they differ. */
bool token_equal(const struct token *a, const struct token *b)
{
	volatile uint8_t difference = 0;

	for (size_t i = 0; i < sizeof(a->bytes); i++)
		difference |= a->bytes[i] ^ b->bytes[i];
	return !difference;
}
