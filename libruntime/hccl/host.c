// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "host.h"

#include <glib.h>
#include <ifaddrs.h>
#include <netdb.h>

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

bool host_choose(const char *choice, struct host *host)
{
	g_autoptr(Interfaces) all = nullptr;

	for (const Interfaces *each = getifaddrs(&all) ? nullptr : all; each;
	     each = each->ifa_next) {
		if (each->ifa_addr && each->ifa_addr->sa_family == AF_INET &&
		    is_chosen(each->ifa_name, choice)) {
			*host = host_of(each->ifa_addr);
			return true;
		}
	}
	return false;
}
