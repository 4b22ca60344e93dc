// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The device model inside the process: no module, no root, and requests by function call. */
#include "embedded.h"

#include <ctype.h>

#include "health_file.h"
#include "libruntime/common/host_memory.h"

/* A client may outlast its settings, so each set that has been seen is kept. */
struct board {
	struct board *earlier;
	struct vd_config config;
	struct vd_device devices[VDAVINCI_MAX_DEVICES];
};

static struct board *board;

/* Written to change the list or to freeze it, and read during a transfer. */
static pthread_rwlock_t connections_lock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
static LIST_HEAD(, embedded_connection) connections;

static bool choose_board(const struct vd_config *config)
{
	struct board *fresh;

	if (board && board->config.memory_size == config->memory_size &&
	    board->config.chip == config->chip && board->config.simd == config->simd)
		return true;
	fresh = malloc(sizeof(*fresh));
	if (!fresh)
		return false;
	*fresh = (struct board){ board, *config };
	for (u32 i = 0; i < VDAVINCI_MAX_DEVICES; i++)
		vd_device_init(&fresh->devices[i], &fresh->config, i);
	board = fresh;
	return true;
}

static int embedded_probe(uint32_t *count, struct backend_problem *problem)
{
	const struct vd_settings settings = {
		.devices = getenv("VDAVINCI_DEVICES"),
		.memory_mb = getenv("VDAVINCI_MEMORY_MB"),
		.soc = getenv("VDAVINCI_SOC"),
		.simd = getenv("VDAVINCI_SIMD"),
	};
	struct vd_refusal refusal;
	struct vd_config parsed;
	char name[16] = {};

	if (vd_config_parse(&parsed, &settings, &refusal)) {
		for (size_t i = 0; refusal.name[i] && i < sizeof(name) - 1; i++)
			name[i] = (char)toupper(refusal.name[i]);
		return backend_complain(problem, -EINVAL, "Correct the variable, or unset it.",
					"VDAVINCI_%s=%s: expected %s", name, refusal.value,
					refusal.expected);
	}

	*count = parsed.devices;
	return choose_board(&parsed) ? 0 :
				       backend_complain(problem, -ENOMEM, "Free some host memory.",
							"no memory for the devices");
}

static int open_client(uint32_t device, bool visible, struct connection **connection,
		       struct backend_problem *problem)
{
	struct embedded_connection *opened = calloc(1, sizeof(*opened));
	struct vd_health *health = opened ? health_file_map(device, &opened->shares_health) :
					    nullptr;

	if (!health || !stats_file_create(&opened->stats, device, visible)) {
		if (health)
			health_file_unmap(health);
		free(opened);
		return backend_complain(problem, -ENOMEM, "Free some host memory.",
					"no memory to open device %u", device);
	}
	opened->base.backend = &embedded_backend;
	mutex_init(&opened->lock);
	idr_init(&opened->handles);
	vd_client_init(&opened->client, &board->devices[device], &opened->stats.record->stats,
		       health);

	pthread_rwlock_wrlock(&connections_lock);
	LIST_INSERT_HEAD(&connections, opened, link);
	pthread_rwlock_unlock(&connections_lock);
	*connection = &opened->base;
	return 0;
}

static int embedded_open(uint32_t device, struct connection **connection,
			 struct backend_problem *problem)
{
	return open_client(device, true, connection, problem);
}

static int embedded_observe(uint32_t device, struct connection **connection,
			    struct backend_problem *problem)
{
	return open_client(device, false, connection, problem);
}

static void embedded_close(struct connection *connection)
{
	struct embedded_connection *embedded = from_base(connection);

	pthread_rwlock_wrlock(&connections_lock);
	LIST_REMOVE(embedded, link);
	vd_client_fini(&embedded->client);
	pthread_rwlock_unlock(&connections_lock);

	for (int handle = 0; idr_get_next(&embedded->handles, &handle);)
		vd_host_handle_delete(&embedded->client, handle);
	mutex_destroy(&embedded->lock);
	vd_client_put(&embedded->client);
}

void vd_host_client_free(struct vd_client *client)
{
	struct embedded_connection *embedded = from_client(client);

	health_file_unmap(client->health);
	stats_file_destroy(&embedded->stats);
	free(embedded);
}

void embedded_freeze(void)
{
	struct embedded_connection *connection;

	pthread_rwlock_wrlock(&connections_lock);
	LIST_FOREACH(connection, &connections, link)
		vd_workers_pause(&connection->client);
}

void embedded_thaw(void)
{
	struct embedded_connection *connection;

	LIST_FOREACH(connection, &connections, link) {
		vd_space_drop_runs(&connection->client.space);
		vd_workers_resume(&connection->client);
	}
	pthread_rwlock_unlock(&connections_lock);
}

/* A child inherits neither the workers, nor the memory, nor the lock on the statistics. */
static void embedded_disown(struct connection *connection)
{
}

static int embedded_request(struct connection *connection, unsigned long command, void *argument)
{
	bool transfer = _IOC_NR(command) == _IOC_NR(VDAVINCI_IOCTL_TRANSFER);
	int err;

	/* No other client would see the fault. */
	if (command == VDAVINCI_IOCTL_DEVICE_INJECT && !from_base(connection)->shares_health)
		return -EROFS;
	host_memory_forget();
	if (transfer)
		pthread_rwlock_rdlock(&connections_lock);
	err = vd_client_request(embedded_client(connection), command, argument);
	if (transfer)
		pthread_rwlock_unlock(&connections_lock);
	return err;
}

const struct backend embedded_backend = {
	.name = "embedded",
	.probe = embedded_probe,
	.open = embedded_open,
	.observe = embedded_observe,
	.close = embedded_close,
	.disown = embedded_disown,
	.request = embedded_request,
	.map = embedded_map,
	.unmap = embedded_unmap,
	.share = embedded_share,
	.export_fd = embedded_export,
	.import_fd = embedded_import,
};
