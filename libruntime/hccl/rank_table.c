// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The JSON file that lists each server's devices, and their ranks. */
#include "settings.h"

struct table {
	const char *path;
	char *text;
	const char *at; /* the key that was read last, in the text */
	const char *server_at;
	uint32_t base_port;
	uint32_t seen; /* a bit for each rank */
};

/* jansson keeps no places, but keys are read in the order of the text. */
static const char *next_key(const char *from, const char *key)
{
	g_autofree char *quoted = g_strdup_printf("\"%s\"", key);
	const char *found = strstr(from + !!*from, quoted);

	return found ?: from;
}

static int refuse(const struct table *table, const char *at, const char *problem)
{
	size_t line = 1;

	for (const char *letter = table->text; letter < at; letter++)
		line += *letter == '\n';
	return FAIL(HCCL_E_PARA, "Correct the rank table.", "%s, line %zu: %s", table->path, line,
		    problem);
}

/* Tables have their numbers as strings. */
static bool read_number(const json_t *value, uint64_t most, uint64_t *number)
{
	g_autofree char *text = json_is_string(value) ? g_strdup(json_string_value(value)) :
							json_dumps(value, JSON_ENCODE_ANY);

	return text && g_ascii_string_to_unsigned(g_strstrip(text), 10, 0, most, number, nullptr);
}

static int read_device(struct table *table, const json_t *device, struct host host, struct job *job)
{
	const json_t *port = json_object_get(device, "host_port");
	uint64_t rank, number = host.port;

	if (!json_object_get(device, "rank_id"))
		return refuse(table, strchr(table->at + 1, '{') ?: table->at,
			      "a device has no rank_id");
	table->at = next_key(table->at, "rank_id");
	if (!read_number(json_object_get(device, "rank_id"), MAX_RANKS - 1, &rank))
		return refuse(table, table->at, "rank_id is not a number from 0 to 15");
	if (table->seen >> rank & 1)
		return refuse(table, table->at, "an earlier device has this rank_id");
	if (port && !read_number(port, UINT16_MAX, &number))
		return refuse(table, table->at, "this rank's host_port is not a port");
	table->seen |= 1U << rank;
	job->hosts[rank] = host;
	job->hosts[rank].port = number;
	job->ranks++;
	return 0;
}

static int read_server(struct table *table, const json_t *server, bool is_alone, struct job *job)
{
	const json_t *devices = json_object_get(server, "device"), *device;
	struct host host = {};
	size_t index;

	table->server_at = next_key(table->server_at, "server_id");
	if (!is_alone &&
	    !host_parse(json_string_value(json_object_get(server, "host_ip") ?:
						  json_object_get(server, "server_id")),
			&host))
		return refuse(table, table->server_at,
			      "neither this server's host_ip nor its server_id is an address");
	if (!json_array_size(devices))
		return refuse(table, table->server_at, "this server has no list of devices");
	table->at = next_key(table->at, "device");
	json_array_foreach(devices, index, device) {
		host.port = table->base_port + index;
		TRY(read_device(table, device, host, job));
	}
	return 0;
}

static int read_servers(struct table *table, const json_t *json, struct job *job)
{
	const json_t *servers = json_object_get(json, "server_list"), *server,
		     *status = json_object_get(json, "status"),
		     *count = json_object_get(json, "server_count");
	uint64_t number;
	size_t index;

	if (status && g_ascii_strcasecmp(json_string_value(status) ?: "", "completed") != 0)
		return refuse(table, next_key(table->text, "status"),
			      "status is not \"completed\"");
	if (!json_array_size(servers))
		return refuse(table, next_key(table->text, "server_list"),
			      "there is no server_list with a server in it");
	if (count &&
	    (!read_number(count, UINT32_MAX, &number) || number != json_array_size(servers)))
		return refuse(table, next_key(table->text, "server_count"),
			      "server_count is not the length of server_list");
	json_array_foreach(servers, index, server)
		TRY(read_server(table, server, json_array_size(servers) == 1, job));
	if (table->seen != (1U << job->ranks) - 1)
		return refuse(table, table->at,
			      "the ranks up to here are not the numbers from 0 on, without a gap");
	return 0;
}

int read_rank_table(const char *path, struct job *job)
{
	const char *secret = secure_getenv("VDAVINCI_HCCL_TOKEN") ?: "";
	g_autofree char *text = nullptr, *content = nullptr;
	json_auto_t *json = nullptr;
	struct table table;

	TRY(read_json_file(path, &text, &json));
	table = (struct table){ path, text, text, text };
	*job = (struct job){ .is_from_table = true };
	TRY(read_base_port(&table.base_port));
	TRY(read_servers(&table, json, job));

	content = json_dumps(json, JSON_SORT_KEYS);
	if (!content)
		return FAIL_NO_MEMORY();
	job->token = token_derive(&job->token, secret, strlen(secret));
	job->token = token_derive(&job->token, content, strlen(content));
	return 0;
}
