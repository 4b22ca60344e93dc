// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The ways to make a communicator. */
#include <unistd.h>

#include "rendezvous.h"
#include "watcher.h"

#define ROOT_MAGIC "vdavinci-hccl-1"

struct root_info {
	char magic[sizeof(ROOT_MAGIC)];
	struct token token;
	struct host host;
};

/* One rank's place in a communicator that is to be. */
struct request {
	struct token token;
	uint32_t ranks, rank;
	uint32_t job_ranks[MAX_RANKS];
	const HcclCommConfig *config; /* may be NULL */
	int32_t device;
	uint32_t timeout;
	uint64_t deadline_ns;
};

static int check_config(const HcclCommConfig *config)
{
	uint32_t magic;

	memcpy(&magic, config->reserved + sizeof(uint64_t), sizeof(magic));
	if (magic != HCCL_COMM_CONFIG_MAGIC_WORD)
		return FAIL(HCCL_E_PARA, "Call HcclCommConfigInit() first.",
			    "config has not been initialised");
	if (!config->hcclBufferSize || !memchr(config->hcclCommName, 0, COMM_NAME_MAX_LENGTH))
		return FAIL(HCCL_E_PARA, "Correct the config.",
			    "hcclBufferSize is 0, or hcclCommName has no end");
	return 0;
}

static int check_size(uint32_t ranks)
{
	return ranks && ranks <= MAX_RANKS ?
		       0 :
		       FAIL(HCCL_E_PARA, "Use fewer ranks.",
			    "a communicator has 1 to %d ranks, not %u", MAX_RANKS, ranks);
}

static int begin_request(struct request *request, const struct token *token, uint32_t ranks,
			 uint32_t rank, const HcclCommConfig *config)
{
	*request = (struct request){ *token, ranks, rank, .config = config };
	TRY(check_size(ranks));
	REQUIRE_BELOW(rank, ranks);
	TRY(config ? check_config(config) : 0);
	TRY_ACL(aclrtGetDevice(&request->device));
	TRY(read_connect_timeout(&request->timeout));
	request->deadline_ns = monotonic_ns() + request->timeout * NSEC_PER_SEC;
	for (uint32_t i = 0; i < ranks; i++)
		request->job_ranks[i] = i;
	return 0;
}

static int fail_missing(struct watcher *watcher, const struct request *request, uint32_t missing)
{
	g_autofree char *names = rank_names(missing);

	GUARD(&watcher->lock);
	const char *refused = watcher->network ? network_refused(watcher->network) : "";

	return FAIL(
		HCCL_E_TIMEOUT,
		"Start every rank, with the same root info or rank table. For several hosts, set HCCL_IF_IP on each.",
		"%s did not come within " CONNECT_TIMEOUT "'s %u s%s%s", names, request->timeout,
		*refused ? ". HCCL_WHITELIST_FILE or the rank table has kept out " : "", refused);
}

static void name_comm(struct comm *comm, const HcclCommConfig *config)
{
	const struct token hidden = token_derive(&comm->token, "name", sizeof("name"));
	uint64_t number;

	memcpy(&number, hidden.bytes, sizeof(number));
	if (config && *config->hcclCommName)
		g_strlcpy(comm->name, config->hcclCommName, sizeof(comm->name));
	else
		snprintf(comm->name, sizeof(comm->name), "hccl_%016lx", number);
}

static int create_private_segment(uint32_t ranks, struct segment **segment)
{
	DESCRIPTOR fd = -1;

	return segment_create(ranks, segment, &fd);
}

static int meet_ranks(struct watcher *watcher, const struct request *request, struct comm *comm,
		      int own_fd)
{
	const struct host *hosts = watcher->job.hosts;
	uint32_t missing;

	comm->token = request->token;
	name_comm(comm, request->config);
	for (uint32_t rank = 0; rank < comm->ranks; rank++) {
		comm->peers[rank].job_rank = request->job_ranks[rank];
		if (!strcmp(hosts[request->job_ranks[rank]].ip,
			    hosts[request->job_ranks[comm->rank]].ip))
			continue;
		comm->remote |= 1U << rank;
		TRY(create_private_segment(comm->ranks, &comm->peers[rank].segment));
	}
	TRY(watcher_add(watcher, comm));
	TRY(link_local_ranks(comm, own_fd, request->deadline_ns, &missing));
	while (remote_missing(comm) && monotonic_ns() < request->deadline_ns)
		usleep(1000);
	missing |= remote_missing(comm);
	if (missing)
		return fail_missing(watcher, request, missing);
	return handle_publish(&communicators, &comm->object) ? 0 : FAIL_NO_MEMORY();
}

static int join(struct watcher *watcher, const struct request *request, HcclComm *handle)
{
	HELD struct comm *comm = nullptr;
	DESCRIPTOR fd = -1;
	int result = comm_create(request->ranks, request->rank, request->device, &comm, &fd) ?:
			     meet_ranks(watcher, request, comm, fd);

	if (!result)
		*handle = comm->object.handle;
	else if (comm)
		comm_close(comm);
	return result;
}

HcclResult HcclGetRootInfo(HcclRootInfo *rootInfo)
{
	struct root_info root = { ROOT_MAGIC };

	ENTER();
	REQUIRE(rootInfo);
	arc4random_buf(&root.token, sizeof(root.token));
	TRY(read_own_host(&root.host));
	if (*root.host.ip)
		TRY(rendezvous_start(&root.token, &root.host));
	*rootInfo = (HcclRootInfo){};
	memcpy(rootInfo->internal, &root, sizeof(root));
	return HCCL_SUCCESS;
}

static int find_hosts(struct watcher *watcher, const struct request *request,
		      const struct host *root)
{
	struct host *own = &watcher->job.hosts[request->rank];
	uint32_t missing;

	TRY(read_own_host(own));
	if (!*own->ip)
		return FAIL(HCCL_E_PARA, "Set HCCL_IF_IP or HCCL_SOCKET_IFNAME for every rank.",
			    "the root is at %s, and this rank has no interface", root->ip);
	TRY(remote_listen(watcher, request->rank));
	TRY(remote_join(watcher, request->rank, root, request->deadline_ns, &missing));
	return missing ? fail_missing(watcher, request, missing) : 0;
}

static int init_from_root(uint32_t nRanks, const HcclRootInfo *rootInfo, uint32_t rank,
			  const HcclCommConfig *config, HcclComm *comm)
{
	HELD struct watcher *watcher = nullptr;
	struct request request;
	struct root_info root;

	REQUIRE(rootInfo);
	REQUIRE(comm);
	memcpy(&root, rootInfo->internal, sizeof(root));
	if (memcmp(root.magic, ROOT_MAGIC, sizeof(root.magic)) != 0 ||
	    !memchr(root.host.ip, 0, sizeof(root.host.ip)))
		return FAIL(HCCL_E_PARA, "Pass all that one rank's HcclGetRootInfo() wrote.",
			    "rootInfo is not root info");
	TRY(begin_request(&request, &root.token, nRanks, rank, config));
	TRY(watcher_create(&(struct job){ root.token, nRanks }, &watcher));
	if (*root.host.ip)
		TRY(find_hosts(watcher, &request, &root.host));
	return join(watcher, &request, comm);
}

HcclResult HcclCommInitRootInfo(uint32_t nRanks, const HcclRootInfo *rootInfo, uint32_t rank,
				HcclComm *comm)
{
	ENTER();
	return init_from_root(nRanks, rootInfo, rank, nullptr, comm);
}

HcclResult HcclCommInitRootInfoConfig(uint32_t nRanks, const HcclRootInfo *rootInfo, uint32_t rank,
				      const HcclCommConfig *config, HcclComm *comm)
{
	ENTER();
	REQUIRE(config);
	return init_from_root(nRanks, rootInfo, rank, config, comm);
}

static int init_from_table(const char *clusterInfo, uint32_t rank, const HcclCommConfig *config,
			   HcclComm *comm)
{
	HELD struct watcher *watcher = nullptr;
	struct request request;
	struct job job;

	REQUIRE(clusterInfo);
	REQUIRE(comm);
	TRY(read_rank_table(clusterInfo, &job));
	TRY(begin_request(&request, &job.token, job.ranks, rank, config));
	TRY(watcher_create(&job, &watcher));
	if (*job.hosts[rank].ip)
		TRY(remote_listen(watcher, rank));
	return join(watcher, &request, comm);
}

HcclResult HcclCommInitClusterInfo(const char *clusterInfo, uint32_t rank, HcclComm *comm)
{
	ENTER();
	return init_from_table(clusterInfo, rank, nullptr, comm);
}

HcclResult HcclCommInitClusterInfoConfig(const char *clusterInfo, uint32_t rank,
					 HcclCommConfig *config, HcclComm *comm)
{
	ENTER();
	REQUIRE(config);
	return init_from_table(clusterInfo, rank, config, comm);
}

/* Or a late message of an earlier one with that id and those ranks would reach the new one. */
static struct token unused_token(struct comm *parent, struct token token)
{
	GUARD(&parent->lock);
	for (guint i = 0; i < parent->children->len; i++) {
		if (token_equal(&token, &g_array_index(parent->children, struct token, i)))
			token = token_derive(&token, "again", sizeof("again"));
	}
	return token;
}

HcclResult HcclCreateSubCommConfig(HcclComm *comm, uint32_t rankNum, uint32_t *rankIds,
				   uint64_t subCommId, uint32_t subCommRankId,
				   HcclCommConfig *config, HcclComm *subComm)
{
	struct request request;
	uint32_t members = 0;

	ENTER();
	REQUIRE(comm);
	REQUIRE(rankIds);
	REQUIRE(config);
	REQUIRE(subComm);
	USE_COMM(parent, *comm);

	TRY(begin_request(&request, &parent->token, rankNum, subCommRankId, config));
	for (uint32_t i = 0; i < rankNum; i++) {
		REQUIRE_BELOW(rankIds[i], parent->ranks);
		members |= 1U << rankIds[i];
		request.job_ranks[i] = parent->peers[rankIds[i]].job_rank;
	}
	if ((uint32_t)__builtin_popcount(members) != rankNum ||
	    rankIds[subCommRankId] != parent->rank)
		return FAIL(HCCL_E_PARA, "Correct rankIds or subCommRankId.",
			    "rankIds has a rank twice, or rankIds[%u] is not the caller's rank, %u",
			    subCommRankId, parent->rank);
	request.token = token_derive(&request.token, &subCommId, sizeof(subCommId));
	request.token = token_derive(&request.token, rankIds, rankNum * sizeof(*rankIds));
	request.token = unused_token(parent, request.token);
	TRY(join(parent->watcher, &request, subComm));
	GUARD(&parent->lock);
	g_array_append_val(parent->children, request.token);
	return HCCL_SUCCESS;
}

static int check_devices(uint32_t count, const int32_t *devices)
{
	uint32_t present;
	uint64_t seen = 0;

	TRY_ACL(aclrtGetDeviceCount(&present));
	for (uint32_t i = 0; i < count; i++) {
		if ((uint32_t)devices[i] >= present || seen >> devices[i] & 1)
			return FAIL(
				HCCL_E_PARA,
				"Name each device once. VDAVINCI_DEVICES sets how many there are.",
				"devices[%u] is %d, of %u devices", i, devices[i], present);
		seen |= 1ULL << devices[i];
	}
	return 0;
}

/* All in one thread, which is why they cannot wait for each other as the others do. */
static int create_all(uint32_t count, const int32_t *devices, struct comm **all)
{
	HELD struct watcher *watcher = nullptr;
	struct job job = { .ranks = count };

	arc4random_buf(&job.token, sizeof(job.token));
	TRY(watcher_create(&job, &watcher));
	for (uint32_t rank = 0; rank < count; rank++) {
		DESCRIPTOR fd = -1;

		TRY(comm_create(count, rank, devices[rank], &all[rank], &fd));
	}
	for (uint32_t rank = 0; rank < count; rank++) {
		FOR_EACH_RANK(other, others(all[rank]))
			all[rank]->peers[other].segment =
				segment_get(all[other]->peers[other].segment);
		all[rank]->token = job.token;
		name_comm(all[rank], nullptr);
		TRY(watcher_add(watcher, all[rank]));
		TRY(handle_publish(&communicators, &all[rank]->object) ? 0 : FAIL_NO_MEMORY());
	}
	return 0;
}

HcclResult HcclCommInitAll(uint32_t ndev, int32_t *devices, HcclComm *comms)
{
	struct comm *all[MAX_RANKS] = {};
	int result;

	ENTER();
	REQUIRE(devices);
	REQUIRE(comms);
	TRY(check_size(ndev));
	TRY(check_devices(ndev, devices));

	result = create_all(ndev, devices, all);
	for (uint32_t rank = 0; rank < ndev && all[rank]; rank++) {
		comms[rank] = result ? nullptr : all[rank]->object.handle;
		if (result) {
			object_put(handle_retire(&communicators, all[rank]->object.handle));
			comm_close(all[rank]);
		}
		object_put(all[rank]);
	}
	return result;
}
