// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Loaded programs. */
#include "program.h"

#include "client.h"
#include "uapi/vdavinci_isa.h"

static void program_release(struct kref *ref)
{
	struct vd_program *program = container_of(ref, struct vd_program, ref);

	kvfree(program->constants);
	kvfree(program->data);
	kvfree(program);
}

void vd_program_put(struct vd_program *program)
{
	kref_put(&program->ref, program_release);
}

struct vd_program *vd_program_find(struct vd_client *client, u32 id)
{
	struct vd_program *program;

	mutex_lock(&client->lock);
	program = idr_find(&client->programs, id);
	if (program)
		kref_get(&program->ref);
	mutex_unlock(&client->lock);
	return program;
}

static int copy_section(u8 **section, u64 pointer, u32 size)
{
	u32 padded = ALIGN(size, VDAVINCI_BIND_ALIGN);

	if (!size)
		return 0;
	*section = kvzalloc(padded, VD_GFP);
	if (!*section)
		return -ENOMEM;
	return copy_from_user(*section, u64_to_user_ptr(pointer), size) ? -EFAULT : 0;
}

static int copy_code(struct vd_program *program, u64 pointer)
{
	u8 *words = NULL;
	int err = copy_section(&words, pointer, program->length * sizeof(u32));

	if (!err)
		vd_decode(program->code, (const u32 *)words, program->length);
	kvfree(words);
	return err;
}

static int publish(struct vd_client *client, struct vd_program *program, u32 *id)
{
	int result = -ENOSPC;

	mutex_lock(&client->lock);
	if (client->program_count < VDAVINCI_MAX_PROGRAMS)
		result = idr_alloc_cyclic(&client->programs, program, 1, 0, GFP_KERNEL);
	if (result > 0)
		client->program_count++;
	mutex_unlock(&client->lock);

	if (result < 0)
		return result;
	*id = result;
	return 0;
}

int vd_program_load(struct vd_client *client, struct vdavinci_program_load *request)
{
	u32 length = request->code_size / sizeof(u32);
	struct vd_program *program;
	size_t size;
	int err;

	if (!length || request->code_size % sizeof(u32) ||
	    request->code_size > VDAVINCI_MAX_CODE_SIZE ||
	    request->constants_size > VDAVINCI_MAX_CONST_SIZE ||
	    request->static_size > VDAVINCI_MAX_STATIC_SIZE ||
	    request->data_size > request->static_size || !request->isa_version)
		return -EINVAL;
	if (request->isa_version > VDAVINCI_ISA_VERSION)
		return -EOPNOTSUPP;

	size = sizeof(*program) + (length + 1) * sizeof(*program->code);
	if (!vd_client_admit(client, size + request->constants_size + request->data_size, false))
		return -ENOMEM;
	program = kvzalloc(size, VD_GFP);
	if (!program)
		return -ENOMEM;
	kref_init(&program->ref);
	program->length = length;
	program->constants_size = request->constants_size;
	program->data_size = request->data_size;
	program->static_size = ALIGN(request->static_size, VDAVINCI_BIND_ALIGN);

	err = copy_code(program, request->code);
	if (!err)
		err = copy_section(&program->constants, request->constants,
				   request->constants_size);
	if (!err)
		err = copy_section(&program->data, request->data, request->data_size);
	if (!err)
		err = publish(client, program, &request->program);
	if (err)
		vd_program_put(program);
	return err;
}

int vd_program_unload(struct vd_client *client, const struct vdavinci_release *request)
{
	struct vd_program *program;

	if (request->pad)
		return -EINVAL;
	mutex_lock(&client->lock);
	program = idr_remove(&client->programs, request->id);
	if (program)
		client->program_count--;
	mutex_unlock(&client->lock);

	if (!program)
		return -ENOENT;
	WRITE_ONCE(program->unloaded, true);
	vd_program_put(program);
	return 0;
}
