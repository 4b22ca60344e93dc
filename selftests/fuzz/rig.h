/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Two clients on different devices, and random things to do with them: any request, with fields
 * that are mostly plausible, and any task. Several threads may work on one rig.
 */
#ifndef SELFTESTS_RIG_H
#define SELFTESTS_RIG_H

#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#include "choices.h"
#include "libruntime/backend/backend.h"
#include "selftests/common/instructions.h"
#include "uapi/vdavinci_isa.h"
#include "uapi/vdavinci_ring.h"

#define RIG_PAGE 4096UL
#define RIG_ADDRESS ((uint64_t)1 << 40)
#define RIG_MEMORY (4 * RIG_PAGE)
#define RIG_RING_SIZE VDAVINCI_MIN_RING_SIZE
#define ARENA_SIZE (1UL << 20)
/* Further than any size or pitch below, so that no pointer reaches the program's own memory. */
#define ARENA_GUARD (1UL << 33)
#define REMEMBERED 4

/*
 * A letter for each field. Of 32 bits: 0 padding, f flags, e an enumerator, n a size; h, p and s a
 * handle, a program and a stream, and in capitals one that comes out. Of 64 bits: N a size, O an
 * offset, A a device address, M a pointer, X either, and D a deadline.
 */
#define FORM(name, fields) { #name, VDAVINCI_IOCTL_##name, fields }
static const struct request_form {
	const char *name;
	unsigned long command;
	const char *fields;
} request_forms[] = {
	FORM(DEVICE_INFO, ""),
	FORM(DEVICE_USAGE, "00000ne0M"),
	FORM(BUFFER_CREATE, "NfH"),
	FORM(BUFFER_MAP, "h0"),
	FORM(BUFFER_FREE, "h0"),
	FORM(BIND, "hfAON"),
	FORM(UNBIND, "A"),
	FORM(TRANSFER, "e0XXNONN"),
	FORM(PROGRAM_LOAD, "MMMnnnneP"),
	FORM(PROGRAM_UNLOAD, "p0"),
	FORM(STREAM_CREATE, "hhn0S0ee"),
	FORM(STREAM_DESTROY, "s0"),
	FORM(STREAM_DOORBELL, "s0"),
	FORM(STREAM_WAIT, "s0OD"),
	FORM(STREAM_FAULT, "s"),
	FORM(STREAM_LOG, "snM"),
	FORM(STREAM_CONFIGURE, "sf"),
	FORM(STREAM_DISCARD, "seO"),
	FORM(BUFFER_REGISTER, "MNfH"),
	FORM(DEVICE_INJECT, "efO"),
	FORM(DEVICE_RESET, "00"),
	FORM(TRACE_ATTACH, "ehnf"),
};

/* Four kernels, of eight instructions each. */
static const uint32_t rig_code[][8] = {
	{ INCREMENT, RETURN },
	/* The arguments are a COPY. */
	{ 0x0005100b, RETURN },
	/* Logs 16 bytes of them. */
	{ 0x01000293, 0x0055000b, RETURN },
	{ LOOP_FOR_EVER },
};

struct lane {
	struct host_buffer ring, status;
	atomic_uint stream;
	_Atomic uint64_t tail;
};

struct rig_client {
	struct connection *connection;
	struct host_buffer memory; /* bound at RIG_ADDRESS */
	uint32_t program;
	struct lane lanes[2];
	/* The latest handles, programs and streams. */
	atomic_uint made[3], ids[3][REMEMBERED];
};

struct rig {
	struct rig_client clients[2];
};

static uint8_t *arena;
/* For each request, how often it has failed and how often it has succeeded. */
static atomic_uint outcomes[countof(request_forms)][2];

static inline size_t id_kind(char letter)
{
	static const char letters[] = "hps";

	return strchr(letters, letter | ' ') - letters;
}

static inline void remember(struct rig_client *client, char letter, uint32_t id)
{
	size_t kind = id_kind(letter);

	client->ids[kind][client->made[kind]++ % REMEMBERED] = id;
}

static inline int renew_lane(struct rig_client *client, struct lane *lane, uint32_t priority)
{
	struct vdavinci_stream_create create = { lane->ring.handle, lane->status.handle,
						 RIG_RING_SIZE, .priority = priority };

	REQUEST(client->connection, STREAM_DESTROY, &(struct vdavinci_release){ lane->stream });
	lane->tail = 0;
	__atomic_store_n((uint64_t *)lane->ring.memory, 0, __ATOMIC_SEQ_CST);
	TRY(REQUEST(client->connection, STREAM_CREATE, &create));
	lane->stream = create.stream;
	remember(client, 's', create.stream);
	return 0;
}

static inline int rig_client_open(struct rig_client *client, uint32_t device)
{
	struct vdavinci_program_load load = { .code = (uintptr_t)rig_code,
					      .code_size = sizeof(rig_code),
					      .isa_version = VDAVINCI_ISA_VERSION };
	struct backend_problem problem;
	uint32_t count;
	const struct backend *backend = backend_select(&count, &problem);

	if (!backend || device >= count)
		return -ENODEV;
	TRY(backend->open(device, &client->connection, &problem));
	TRY(host_buffer_create(client->connection, RIG_MEMORY, 0, &client->memory));
	TRY(REQUEST(
		client->connection, BIND,
		(&(struct vdavinci_bind){ client->memory.handle, 0, RIG_ADDRESS, 0, RIG_MEMORY })));
	TRY(REQUEST(client->connection, PROGRAM_LOAD, &load));
	client->program = load.program;
	for (struct lane *lane = client->lanes; lane < client->lanes + countof(client->lanes);
	     lane++) {
		TRY(host_buffer_create(client->connection, RIG_RING_SIZE + RIG_PAGE, 0,
				       &lane->ring));
		TRY(host_buffer_create(client->connection, RIG_PAGE, VDAVINCI_BUFFER_READ_ONLY,
				       &lane->status));
		TRY(renew_lane(client, lane, 0));
	}
	return 0;
}

/* It needs two devices. rig_close() follows, whatever the result. */
static inline int rig_open(struct rig *rig)
{
	if (!arena) {
		arena = (uint8_t *)mmap(nullptr, 2 * ARENA_GUARD, PROT_NONE,
					MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0) +
			ARENA_GUARD;
		TRY(mprotect(arena, ARENA_SIZE, PROT_READ | PROT_WRITE));
	}
	memcpy(arena, rig_code, sizeof(rig_code));
	*rig = (struct rig){};
	return rig_client_open(&rig->clients[0], 0) ?: rig_client_open(&rig->clients[1], 1);
}

static inline void rig_close(struct rig *rig)
{
	for (size_t i = 0; i < countof(rig->clients) && rig->clients[i].connection; i++) {
		struct rig_client *client = &rig->clients[i];

		REQUEST(client->connection, DEVICE_RESET, &(struct vdavinci_device_reset){});
		host_buffer_destroy(client->connection, &client->memory);
		for (size_t j = 0; j < countof(client->lanes); j++) {
			host_buffer_destroy(client->connection, &client->lanes[j].ring);
			host_buffer_destroy(client->connection, &client->lanes[j].status);
		}
		client->connection->backend->close(client->connection);
	}
}

static inline uint64_t any_address(struct choices *choices)
{
	return RIG_ADDRESS + RIG_PAGE * ANY_OF(choices, 0, 0, 1, 4, 4, 5, 6, 8, 24) +
	       ANY_OF(choices, 0, 0, 0, 0, 0, 8, 64, RIG_PAGE - 8);
}

static inline uint64_t any_pointer(struct choices *choices)
{
	return (uintptr_t)arena + ANY_OF(choices, 0, 0, RIG_PAGE, 1, ARENA_SIZE - RIG_PAGE,
					 ARENA_SIZE - 8, ARENA_SIZE);
}

static inline uint64_t plausible(struct rig_client *client, struct choices *choices, char letter)
{
	switch (letter) {
	case 'f':
		return ANY_OF(choices, 0, 0, 0, 1, 1, 2, 3, 4, 5);
	case 'e':
		return ANY_OF(choices, 1, 0, 1, 2, 3, 4, 5, 6);
	case 'n':
	case 'N':
		return ANY_OF(choices, 128, 0, 4, 64, RIG_PAGE, RIG_PAGE, RIG_RING_SIZE,
			      RIG_RING_SIZE, RIG_MEMORY, 1 << 16, ARENA_SIZE);
	case 'O':
		return ANY_OF(choices, 0, 0, 0, 0, 1, 3, 64, RIG_PAGE);
	case 'X':
		return next_byte(choices) % 2 ? any_pointer(choices) : any_address(choices);
	case 'A':
		return any_address(choices);
	case 'M':
		return any_pointer(choices);
	case 'h':
	case 'p':
	case 's':
		return client->ids[id_kind(letter)][next_byte(choices) % REMEMBERED];
	default:
		return 0;
	}
}

static inline bool is_wide(char letter)
{
	return strchr("NOAMXD", letter);
}

static inline void put_fields(struct rig_client *client, struct choices *choices,
			      struct writer *writer, const char *fields)
{
	for (; *fields; fields++) {
		uint64_t value = plausible(client, choices, *fields);

		if (rarely(choices, 32))
			value = is_wide(*fields) ?
					ANY_OF(choices, 0, 1, 1UL << 46, (1UL << 56) - 64,
					       1UL << 63, -RIG_PAGE, -64, -1) :
					ANY_OF(choices, 0, 1, 2, 3, 7, 1 << 24, 1U << 31, -64, -1);
		if (*fields == 'D')
			value = monotonic_ns() + 200 * NSEC_PER_USEC;
		if (is_wide(*fields))
			put64(writer, value);
		else
			put32(writer, value);
	}
}

static inline void random_request(struct rig_client *client, struct choices *choices)
{
	size_t which = next_byte(choices) % countof(request_forms);
	const struct request_form *form = &request_forms[which];
	uint32_t argument[(_IOC_SIZEMASK + 1) / sizeof(uint32_t)] = {}, *field = argument;
	unsigned long command = form->command;
	int err;

	put_fields(client, choices, &(struct writer){ (uint8_t *)argument }, form->fields);
	/* Another size or direction. */
	if (rarely(choices, 32))
		command ^= 1UL << (_IOC_SIZESHIFT +
				   next_byte(choices) % (_IOC_SIZEBITS + _IOC_DIRBITS));
	err = client->connection->backend->request(client->connection, command, argument);
	outcomes[which][!err]++;
	for (const char *letter = form->fields; !err && *letter; field += 1 + is_wide(*letter++)) {
		if (strchr("HPS", *letter))
			remember(client, *letter, *field);
	}
}

static inline void random_sharing(struct rig_client *from, struct rig_client *to,
				  struct choices *choices)
{
	const struct backend *backend = from->connection->backend;
	struct vdavinci_buffer_map map = { plausible(from, choices, 'h') };
	size_t size = plausible(from, choices, 'N');
	uint32_t shared = 0;
	void *mapping;
	int fd;

	if (rarely(choices, 2)) {
		backend->share(from->connection, map.handle, to->connection, &shared);
	} else if (!REQUEST(from->connection, BUFFER_MAP, &map)) {
		if (!backend->map(from->connection, map.offset, size,
				  (int)ANY_OF(choices, PROT_READ, PROT_READ | PROT_WRITE),
				  &mapping))
			backend->unmap(mapping, size);
	} else if (!backend->export_fd(from->connection, map.handle, &fd)) {
		backend->import_fd(to->connection, fd, &shared);
		close(fd);
	}
	if (shared)
		remember(to, 'h', shared);
}

struct random_task {
	union {
		struct vdavinci_task header;
		struct vdavinci_launch launch;
		struct vdavinci_semaphore semaphore;
		struct vdavinci_call call;
	};
	struct vdavinci_copy args;
};

static inline struct random_task random_task(struct rig_client *client, struct choices *choices)
{
	uint16_t type = ANY_OF(choices, 1, 1, 1, 1, 2, 2, 3, 4, 5);
	struct random_task task = { .header = { type, 0, VDAVINCI_TASK_ALIGN } };

	if (type == VDAVINCI_TASK_LAUNCH) {
		task.launch.program = rarely(choices, 4) ? plausible(client, choices, 'p') :
							   client->program;
		task.launch.entry = sizeof(*rig_code) * ANY_OF(choices, 0, 1, 1, 2, 3);
		task.launch.blocks = ANY_OF(choices, 1, 2, 7, 100);
		task.launch.args_size = sizeof(task.args);
		task.launch.args_address = rarely(choices, 8) ? any_address(choices) : 0;
		task.launch.timeout_ms = 1;
		task.header.size = task.launch.args_address ? VDAVINCI_TASK_ALIGN : sizeof(task);
		task.args = (struct vdavinci_copy){
			{ 1, 1, plausible(client, choices, 'n') },
			.dst = { any_address(choices), { 0, 0, 1 }, VDAVINCI_TYPE_U8 },
			.src = { any_address(choices), { 0, 0, 1 }, VDAVINCI_TYPE_U8 },
		};
		if (!task.launch.entry)
			put64(&(struct writer){ (uint8_t *)&task.args }, any_address(choices));
	} else {
		task.header.flags = plausible(client, choices, 'f');
		task.semaphore.address = any_address(choices);
		task.semaphore.value = ANY_OF(choices, 0, 1, 2, 64, 192, 256);
	}
	if (rarely(choices, 8))
		((uint32_t *)&task)[next_byte(choices) % 16] = next_word(choices);
	return task;
}

/* Into a ring, without a look at its room; or into the memory that a CALL may run. */
static inline void random_submission(struct rig_client *client, struct choices *choices)
{
	struct lane *lane = &client->lanes[next_byte(choices) % countof(client->lanes)];
	struct random_task task = random_task(client, choices);
	size_t size = min(ALIGN((size_t)task.header.size, VDAVINCI_TASK_ALIGN), sizeof(task));
	struct vdavinci_ring *ring = lane->ring.memory;
	struct vdavinci_stream_wait wait = { lane->stream };

	if (rarely(choices, 8)) {
		memcpy((char *)client->memory.memory + ANY_OF(choices, 0, 64, 192, RIG_PAGE), &task,
		       size);
		return;
	}
	wait.position = atomic_fetch_add(&lane->tail, size);
	for (size_t done = 0; done < size; done += VDAVINCI_TASK_ALIGN)
		memcpy((char *)(ring + 1) + (wait.position + done) % RIG_RING_SIZE,
		       (char *)&task + done, VDAVINCI_TASK_ALIGN);
	wait.position += rarely(choices, 64) ? next_word(choices) : size;
	__atomic_store_n(&ring->tail, wait.position, __ATOMIC_SEQ_CST);
	wait.deadline_ns = monotonic_ns() + ANY_OF(choices, 0, 200 * NSEC_PER_USEC);
	if (REQUEST(client->connection, STREAM_DOORBELL,
		    &(struct vdavinci_stream_doorbell){ wait.stream }) ||
	    REQUEST(client->connection, STREAM_WAIT, &wait) == -EIO || rarely(choices, 32))
		renew_lane(client, lane, next_byte(choices) % VDAVINCI_PRIORITIES);
}

/* Until the choices run out. @task_share of 8 steps submit a task. */
static inline void rig_run(struct rig *rig, struct choices choices, uint8_t task_share)
{
	while (choices.left) {
		uint8_t step = next_byte(&choices);
		struct rig_client *client = &rig->clients[step >= 192];

		if (step % 8 < task_share)
			random_submission(client, &choices);
		else if (rarely(&choices, 8))
			random_sharing(client, &rig->clients[next_byte(&choices) % 2], &choices);
		else
			random_request(client, &choices);
	}
}

#endif
