// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Finds the program and the kernels in an ELF file, which may be damaged or foreign. */
#include "image.h"

#include <gelf.h>
#include <stdlib.h>
#include <string.h>

#include "libruntime/device/note.h"
#include "uapi/vdavinci_isa.h"

/* The machine number in kernels from Huawei's compiler. */
#define EM_ASCEND 0x1029
#define MAX_KERNELS 65536
#define MAX_KERNEL_NAME 4096

#define REFUSE(name, format, ...)                                                              \
	FAIL(ACL_ERROR_INVALID_FILE, "Compile the kernel's source with npu-cc.", "%s " format, \
	     name __VA_OPT__(, ) __VA_ARGS__)

[[gnu::constructor]] static void start_libelf(void)
{
	elf_version(EV_CURRENT);
}

static bool in_file(const struct image *image, uint64_t offset, uint64_t size)
{
	return offset <= image->size && size <= image->size - offset;
}

static aclError check_header(const struct image *image, Elf *elf, const char *name)
{
	GElf_Ehdr header;

	if (image->size < SELFMAG || memcmp(image->bytes, ELFMAG, SELFMAG) != 0)
		return REFUSE(name, "is not an ELF file");
	if (!elf || !gelf_getehdr(elf, &header))
		return REFUSE(name, "is truncated or damaged");
	if (header.e_machine == EM_ASCEND)
		return REFUSE(name,
			      "holds code for a real Ascend chip, which this device cannot run");
	if (header.e_machine != EM_RISCV || header.e_ident[EI_CLASS] != ELFCLASS64 ||
	    header.e_ident[EI_DATA] != ELFDATA2LSB)
		return REFUSE(name, "is for another machine (ELF machine %u)", header.e_machine);
	if (header.e_type != ET_EXEC)
		return REFUSE(name, "is not linked as a kernel file (ELF type %u)", header.e_type);
	if (!in_file(image, header.e_shoff, (uint64_t)header.e_shnum * header.e_shentsize))
		return REFUSE(name, "is truncated");
	return ACL_SUCCESS;
}

static Elf_Data *next_section(Elf *elf, Elf_Scn **section, uint32_t type, GElf_Shdr *header)
{
	while ((*section = elf_nextscn(elf, *section))) {
		if (gelf_getshdr(*section, header) && header->sh_type == type)
			return elf_getdata(*section, nullptr);
	}
	return nullptr;
}

static aclError read_note(struct image *image, Elf *elf, const char *name)
{
	Elf_Scn *section = nullptr;
	struct kernel_note note;
	size_t owner, descriptor;
	GElf_Shdr header;
	GElf_Nhdr entry;
	Elf_Data *data;

	while ((data = next_section(elf, &section, SHT_NOTE, &header))) {
		if (!gelf_getnote(data, 0, &entry, &owner, &descriptor) ||
		    entry.n_type != KERNEL_NOTE_TYPE || entry.n_descsz < sizeof(note) ||
		    entry.n_namesz != sizeof(KERNEL_NOTE_OWNER) ||
		    memcmp((char *)data->d_buf + owner, KERNEL_NOTE_OWNER, entry.n_namesz) != 0)
			continue;
		memcpy(&note, (char *)data->d_buf + descriptor, sizeof(note));
		if (note.file_version > KERNEL_FILE_VERSION ||
		    note.isa_version > VDAVINCI_ISA_VERSION)
			return REFUSE(name,
				      "is from a later release (file version %u, ISA version %u)",
				      note.file_version, note.isa_version);
		image->program.isa_version = note.isa_version;
		break;
	}
	return image->program.isa_version ? ACL_SUCCESS :
					    REFUSE(name, "is RISC-V code, but not from npu-cc");
}

static bool take_segment(struct image *image, const GElf_Phdr *segment)
{
	struct vdavinci_program_load *program = &image->program;
	uint64_t contents = (uintptr_t)image->bytes + segment->p_offset, size = segment->p_filesz;
	bool filled = size == segment->p_memsz;

	if (segment->p_vaddr == VDAVINCI_CODE_BASE) {
		program->code = contents;
		program->code_size = size;
		return filled && size <= VDAVINCI_MAX_CODE_SIZE && size % sizeof(uint32_t) == 0;
	}
	if (segment->p_vaddr == VDAVINCI_CONST_BASE) {
		program->constants = contents;
		program->constants_size = size;
		return filled && size <= VDAVINCI_MAX_CONST_SIZE;
	}
	program->data = contents;
	program->data_size = size;
	program->static_size = segment->p_memsz;
	return segment->p_vaddr == VDAVINCI_STATIC_BASE && size <= segment->p_memsz &&
	       segment->p_memsz <= VDAVINCI_MAX_STATIC_SIZE;
}

static aclError read_segments(struct image *image, Elf *elf, const char *name)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type != PT_LOAD || !segment.p_memsz)
			continue;
		if (segment.p_filesz && !in_file(image, segment.p_offset, segment.p_filesz))
			return REFUSE(name, "is truncated");
		if (!take_segment(image, &segment))
			return REFUSE(
				name,
				"has a segment of %lu bytes at %#lx, which does not fit a core",
				segment.p_memsz, segment.p_vaddr);
	}
	return ACL_SUCCESS;
}

static aclError read_kernels(struct image *image, Elf *elf, const char *name)
{
	Elf_Scn *section = nullptr;
	GElf_Shdr header;
	Elf_Data *symbols = next_section(elf, &section, SHT_SYMTAB, &header);
	GElf_Sym symbol;
	char *copy;

	image->kernels =
		calloc(min(symbols ? symbols->d_size / sizeof(symbol) : 0, MAX_KERNELS) + 1,
		       sizeof(*image->kernels));
	if (!image->kernels)
		return FAIL_NO_HOST_MEMORY();
	for (int i = 0; symbols && gelf_getsym(symbols, i, &symbol); i++) {
		const char *text = elf_strptr(elf, header.sh_link, symbol.st_name);
		uint64_t entry = symbol.st_value - VDAVINCI_CODE_BASE;

		if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC ||
		    GELF_ST_BIND(symbol.st_info) == STB_LOCAL)
			continue;
		if (!text || entry >= image->program.code_size || entry % sizeof(uint32_t))
			return REFUSE(name, "has a damaged symbol table");
		if (image->kernel_count == MAX_KERNELS)
			return REFUSE(name, "has more than %d kernels", MAX_KERNELS);
		copy = strndup(text, MAX_KERNEL_NAME);
		if (!copy)
			return FAIL_NO_HOST_MEMORY();
		image->kernels[image->kernel_count++] = (struct image_kernel){ copy, entry };
	}
	return image->kernel_count ?
		       ACL_SUCCESS :
		       REFUSE(name,
			      "has no kernel: its functions are all static, or it is stripped");
}

static bool has_cube_instruction(const struct vdavinci_program_load *program)
{
	for (uint32_t offset = 0, word; offset < program->code_size; offset += sizeof(word)) {
		memcpy(&word, (const char *)(uintptr_t)program->code + offset, sizeof(word));
		if ((word & 0x707f) == (VDAVINCI_UNIT_CUBE << 12 | VDAVINCI_TILE_OPCODE))
			return true;
	}
	return false;
}

static aclError parse(struct image *image, Elf *elf, const char *name)
{
	TRY(check_header(image, elf, name));
	TRY(read_note(image, elf, name));
	TRY(read_segments(image, elf, name));
	TRY(read_kernels(image, elf, name));
	image->uses_cube = has_cube_instruction(&image->program);
	return ACL_SUCCESS;
}

aclError image_parse(struct image *image, char *bytes, size_t size, const char *name)
{
	Elf *elf = elf_memory(bytes, size);
	aclError result;

	*image = (struct image){ .bytes = bytes, .size = size };
	result = parse(image, elf, name);
	elf_end(elf);
	return result;
}

void image_fini(struct image *image)
{
	for (size_t i = 0; i < image->kernel_count; i++)
		free(image->kernels[i].name);
	free(image->kernels);
	free(image->bytes);
}
