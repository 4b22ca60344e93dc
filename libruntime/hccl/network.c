// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "network.h"

#include <dlfcn.h>
#include <signal.h>
#include <ucp/api/ucp.h>
#include <ucs/debug/debug.h>
#include <unistd.h>

#define MESSAGE_ID 0
#define MAX_CONNECTIONS 1024
#define DRAIN_PATIENCE_NS (5 * NSEC_PER_SEC)

struct connection {
	ucp_ep_h endpoint;
	struct link *link; /* NULL for one that was accepted */
	bool is_refused; /* and so not listened to */
	bool is_broken;
};

struct network {
	ucp_context_h context;
	ucp_worker_h worker;
	ucp_listener_h listener;
	struct sockaddr_storage own;
	GStrv allowed;
	struct host refused;
	GPtrArray *connections;
	size_t requests; /* sends and closes that are under way */
	message_handler *handler;
	void *handler_context;
};

struct sending {
	struct network *network;
	struct message message;
};

#define UCX_CALLS(X)                      \
	X(ucp_am_send_nbx)                \
	X(ucp_cleanup)                    \
	X(ucp_config_modify)              \
	X(ucp_config_read)                \
	X(ucp_config_release)             \
	X(ucp_conn_request_query)         \
	X(ucp_ep_close_nbx)               \
	X(ucp_ep_create)                  \
	X(ucp_init_version)               \
	X(ucp_listener_create)            \
	X(ucp_listener_destroy)           \
	X(ucp_listener_query)             \
	X(ucp_listener_reject)            \
	X(ucp_request_free)               \
	X(ucp_worker_arm)                 \
	X(ucp_worker_create)              \
	X(ucp_worker_destroy)             \
	X(ucp_worker_get_efd)             \
	X(ucp_worker_progress)            \
	X(ucp_worker_set_am_recv_handler) \
	X(ucs_debug_disable_signal)       \
	X(ucs_status_string)

static struct {
#define DECLARE(name) typeof(name) *name;
	UCX_CALLS(DECLARE)
} ucx;
static bool has_ucx;

/* Only for a job of several hosts: as it is loaded, UCX takes signals and patches the C library. */
static void load_ucx(void)
{
	static const int taken[] = { SIGILL, SIGSEGV, SIGBUS, SIGFPE, SIGHUP };
	void *library = dlopen("libucp.so.0", RTLD_NOW);

	has_ucx = library;
#define FIND(name) has_ucx = has_ucx && (ucx.name = (typeof(ucx.name))dlsym(library, #name));
	UCX_CALLS(FIND)
	for (size_t i = 0; has_ucx && i < countof(taken); i++)
		ucx.ucs_debug_disable_signal(taken[i]);
}

static void on_error(void *argument, ucp_ep_h, ucs_status_t)
{
	struct connection *connection = argument;

	connection->is_broken = true;
	if (connection->link)
		connection->link->is_broken = true;
}

static ucp_ep_h add_connection(struct network *network, struct link *link, bool is_refused,
			       ucp_ep_params_t params)
{
	struct connection *connection = g_new0(struct connection, 1);

	connection->link = link;
	connection->is_refused = is_refused;
	params.field_mask |= UCP_EP_PARAM_FIELD_ERR_HANDLER | UCP_EP_PARAM_FIELD_ERR_HANDLING_MODE;
	params.err_mode = UCP_ERR_HANDLING_MODE_PEER;
	params.err_handler = (ucp_err_handler_t){ on_error, connection };
	if (ucx.ucp_ep_create(network->worker, &params, &connection->endpoint)) {
		g_free(connection);
		return nullptr;
	}
	g_ptr_array_add(network->connections, connection);
	return connection->endpoint;
}

static void on_request(ucp_conn_request_h request, void *argument)
{
	ucp_conn_request_attr_t client = { UCP_CONN_REQUEST_ATTR_FIELD_CLIENT_ADDR };
	struct network *network = argument;
	struct host host;

	ucx.ucp_conn_request_query(request, &client);
	host = host_of((struct sockaddr *)&client.client_address);
	const bool is_refused = network->allowed &&
				!g_strv_contains((const char *const *)network->allowed, host.ip);

	if (is_refused)
		network->refused = host;
	/* The last resort, because a rejection can trip an assertion in UCX 1.13. */
	if (network->connections->len >= MAX_CONNECTIONS)
		ucx.ucp_listener_reject(network->listener, request);
	else
		add_connection(network, nullptr, is_refused,
			       (ucp_ep_params_t){ UCP_EP_PARAM_FIELD_CONN_REQUEST,
						  .conn_request = request });
}

static bool is_listened_to(const struct network *network, ucp_ep_h endpoint)
{
	for (guint i = 0; i < network->connections->len; i++) {
		const struct connection *connection = network->connections->pdata[i];

		if (connection->endpoint == endpoint)
			return !connection->is_refused;
	}
	return false;
}

static ucs_status_t on_message(void *argument, const void *header, size_t header_size, void *data,
			       size_t size, const ucp_am_recv_param_t *param)
{
	const struct network *network = argument;
	struct message message;

	if (header_size != sizeof(message) || param->recv_attr & UCP_AM_RECV_ATTR_FLAG_RNDV ||
	    !(param->recv_attr & UCP_AM_RECV_ATTR_FIELD_REPLY_EP) ||
	    !is_listened_to(network, param->reply_ep))
		return UCS_OK;
	memcpy(&message, header, sizeof(message));
	network->handler(network->handler_context, &message, data, size,
			 &(struct link){ .endpoint = param->reply_ep });
	return UCS_OK;
}

static ucs_status_t start_worker(struct network *network, const char *interface)
{
	const char *const settings[][2] = {
		{ "TLS", "tcp" },
		{ "NET_DEVICES", interface },
		{ "SOCKADDR_TLS_PRIORITY", "tcp" },
		{ "CM_REUSEADDR", "y" },
	};
	ucp_config_t *config;
	ucs_status_t status = UCS_OK;

	TRY(ucx.ucp_config_read(nullptr, nullptr, &config));
	for (size_t i = 0; i < countof(settings); i++)
		status = status ?: ucx.ucp_config_modify(config, settings[i][0], settings[i][1]);
	status =
		status ?:
			ucx.ucp_init_version(UCP_API_MAJOR, UCP_API_MINOR,
					     &(ucp_params_t){ UCP_PARAM_FIELD_FEATURES,
							      UCP_FEATURE_AM | UCP_FEATURE_WAKEUP },
					     config, &network->context);
	ucx.ucp_config_release(config);
	TRY(status);
	TRY(ucx.ucp_worker_create(network->context,
				  &(ucp_worker_params_t){ UCP_WORKER_PARAM_FIELD_THREAD_MODE,
							  UCS_THREAD_MODE_SERIALIZED },
				  &network->worker));
	return ucx.ucp_worker_set_am_recv_handler(
		network->worker,
		&(ucp_am_handler_param_t){
			UCP_AM_HANDLER_PARAM_FIELD_ID | UCP_AM_HANDLER_PARAM_FIELD_FLAGS |
				UCP_AM_HANDLER_PARAM_FIELD_CB | UCP_AM_HANDLER_PARAM_FIELD_ARG,
			MESSAGE_ID, UCP_AM_FLAG_WHOLE_MSG, on_message, network });
}

static ucs_status_t start_listener(struct network *network, struct host *host)
{
	const struct sockaddr_storage address = host_address(host);
	ucp_listener_attr_t bound = { UCP_LISTENER_ATTR_FIELD_SOCKADDR };

	TRY(ucx.ucp_listener_create(
		network->worker,
		&(ucp_listener_params_t){ UCP_LISTENER_PARAM_FIELD_SOCK_ADDR |
						  UCP_LISTENER_PARAM_FIELD_CONN_HANDLER,
					  { (const struct sockaddr *)&address, sizeof(address) },
					  .conn_handler = { on_request, network } },
		&network->listener));
	TRY(ucx.ucp_listener_query(network->listener, &bound));
	network->own = address;
	((struct sockaddr_in *)&network->own)->sin_port = 0;
	host->port = host_of((struct sockaddr *)&bound.sockaddr).port;
	return UCS_OK;
}

int network_open(struct host *host, GStrv allowed, message_handler *handler, void *context,
		 struct network **network)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	g_autofree char *interface = host_interface(host);
	struct network *opened = g_new(struct network, 1);
	ucs_status_t status;

	*opened = (struct network){ .allowed = allowed,
				    .connections = g_ptr_array_new_with_free_func(g_free),
				    .handler = handler,
				    .handler_context = context };
	pthread_once(&once, load_ucx);
	if (!has_ucx) {
		network_close(opened);
		return FAIL(HCCL_E_NOT_SUPPORT, "Install Debian's libucx0.",
			    "several hosts need UCX, and libucp.so.0 cannot be loaded");
	}
	status = interface ? start_worker(opened, interface) ?: start_listener(opened, host) :
			     UCS_ERR_NO_DEVICE;
	if (!status) {
		*network = opened;
		return 0;
	}
	network_close(opened);
	return FAIL(
		HCCL_E_TCP_CONNECT,
		"Check that the address is this host's. For another port, set HCCL_IF_BASE_PORT.",
		"cannot listen at %s, port %u: %s", host->ip, host->port,
		ucx.ucs_status_string(status));
}

static void on_sent(void *request, ucs_status_t, void *argument)
{
	((struct sending *)argument)->network->requests--;
	g_free(argument);
	ucx.ucp_request_free(request);
}

static ucp_request_param_t begin_request(struct network *network, uint32_t flags)
{
	struct sending *sending = g_new0(struct sending, 1);

	sending->network = network;
	network->requests++;
	return (ucp_request_param_t){ UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA |
					      UCP_OP_ATTR_FIELD_FLAGS,
				      flags, .cb.send = on_sent, .user_data = sending };
}

/* A failure reaches on_error() too. */
static void follow_request(struct network *network, const ucp_request_param_t *param,
			   ucs_status_ptr_t request)
{
	if (UCS_PTR_IS_PTR(request))
		return;
	network->requests--;
	g_free(param->user_data);
}

static void disconnect(struct network *network, guint index, bool at_once)
{
	struct connection *connection = network->connections->pdata[index];
	const ucp_request_param_t param =
		begin_request(network, at_once ? UCP_EP_CLOSE_FLAG_FORCE : 0);

	if (connection->link)
		connection->link->endpoint = nullptr;
	follow_request(network, &param, ucx.ucp_ep_close_nbx(connection->endpoint, &param));
	g_ptr_array_remove_index_fast(network->connections, index);
}

bool network_progress(struct network *network)
{
	bool happened = false;

	while (ucx.ucp_worker_progress(network->worker))
		happened = true;
	for (guint i = network->connections->len; i--;) {
		if (((struct connection *)network->connections->pdata[i])->is_broken)
			disconnect(network, i, true);
	}
	return happened;
}

bool network_is_drained(const struct network *network)
{
	return !network->requests;
}

void network_drain(struct network *network)
{
	for (uint64_t end = monotonic_ns() + DRAIN_PATIENCE_NS;
	     network->requests && monotonic_ns() < end;) {
		if (!network_progress(network))
			usleep(10);
	}
}

static void ignore_message(void *, const struct message *, const void *, size_t, struct link *)
{
}

void network_close(struct network *network)
{
	if (!network)
		return;
	network->handler = ignore_message;
	if (network->listener)
		ucx.ucp_listener_destroy(network->listener);
	network_drain(network);
	while (network->connections->len)
		disconnect(network, 0,
			   ((struct connection *)network->connections->pdata[0])->is_broken);
	network_drain(network);
	if (network->worker)
		ucx.ucp_worker_destroy(network->worker);
	if (network->context)
		ucx.ucp_cleanup(network->context);
	g_ptr_array_unref(network->connections);
	g_strfreev(network->allowed);
	g_free(network);
}

int network_arm(struct network *network)
{
	int fd;

	return ucx.ucp_worker_get_efd(network->worker, &fd) || ucx.ucp_worker_arm(network->worker) ?
		       -1 :
		       fd;
}

const char *network_refused(const struct network *network)
{
	return network->refused.ip;
}

void link_connect(struct network *network, struct link *link)
{
	const struct sockaddr_storage address = host_address(&link->host);

	if (link->endpoint)
		return;
	link->endpoint = add_connection(
		network, link, false,
		(ucp_ep_params_t){
			UCP_EP_PARAM_FIELD_FLAGS | UCP_EP_PARAM_FIELD_SOCK_ADDR |
				UCP_EP_PARAM_FIELD_LOCAL_SOCK_ADDR,
			.flags = UCP_EP_PARAMS_FLAGS_CLIENT_SERVER,
			.sockaddr = { (const struct sockaddr *)&address, sizeof(address) },
			.local_sockaddr = { (const struct sockaddr *)&network->own,
					    sizeof(network->own) } });
	link->is_broken = !link->endpoint;
}

void link_send(struct network *network, struct link *link, const struct message *message,
	       const void *data, size_t size)
{
	if (!link->endpoint || link->is_broken)
		return;
	/* Eager messages keep their order. */
	const ucp_request_param_t param =
		begin_request(network, UCP_AM_SEND_FLAG_EAGER | UCP_AM_SEND_FLAG_REPLY);
	struct sending *sending = param.user_data;

	sending->message = *message;
	follow_request(network, &param,
		       ucx.ucp_am_send_nbx(link->endpoint, MESSAGE_ID, &sending->message,
					   sizeof(*message), data, size, &param));
}
