/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Lays a kernel file out by the memory map of vdavinci_isa.h. */
EXTERN(vd_note)
ENTRY(vd_note)

PHDRS
{
	code PT_LOAD FLAGS(1);
	constants PT_LOAD FLAGS(4);
	statics PT_LOAD FLAGS(6);
	tls PT_TLS; /* only so that the assertion below is reached */
}

SECTIONS
{
	.text 0xffffffff80000000 : { *(.text .text.*) } :code
	/* Not a section's own address, which is lost when that section is empty. */
	. = 0xffffffff90000000;
	.rodata : { *(.rodata .rodata.* .srodata .srodata.*) } :constants
	.got : { *(.got) } :constants
	.init_array : { KEEP(*(.init_array .init_array.* .ctors .ctors.*)) } :constants
	. = 0xffffffffa0000000;
	.data : { *(.data .data.* .sdata .sdata.*) } :statics
	.bss : { *(.sbss .sbss.* .bss .bss.* COMMON) } :statics
	.tdata : { *(.tdata .tdata.* .tbss .tbss.*) } :statics :tls
	.note.vdavinci 0 (INFO) : { KEEP(*(.note.vdavinci)) } :NONE
	/DISCARD/ : { *(.eh_frame .eh_frame_hdr) }
}

ASSERT(SIZEOF(.text) <= 4M, "the code needs more than 4 MiB")
ASSERT(SIZEOF(.rodata) + SIZEOF(.got) <= 16M, "constants need more than 16 MiB")
ASSERT(SIZEOF(.data) + SIZEOF(.bss) <= 896K, "static variables need more than 896 KiB of local memory")
ASSERT(SIZEOF(.init_array) == 0, "a kernel cannot have global constructors")
ASSERT(SIZEOF(.tdata) == 0, "a kernel cannot have thread-local variables: static ones are per block")
