// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Each function is a leaf, so that the return address in a fault is its caller's line. */
#include <string.h>
#include <vdavinci/kernel.h>

/* Field by field: an initialiser would be a call of memset(). */
VD_INTRINSIC void clear(struct vdavinci_copy *copy)
{
	typedef uint64_t word [[gnu::may_alias]];

#pragma clang loop unroll(full)
	for (size_t i = 0; i < sizeof(*copy) / sizeof(word); i++)
		((volatile word *)copy)[i] = 0;
}

/* Copies from @src, or fills with @byte. */
VD_INTRINSIC void transfer(char *dst, const char *src, bool fill, uint8_t byte, size_t size)
{
	/* An instruction takes a number of elements, so wide ones go further. */
	bool wide = ((uintptr_t)dst | (uintptr_t)src | size) % sizeof(uint64_t) == 0;
	bool backwards = !fill && (uintptr_t)dst - (uintptr_t)src < size;
	uint32_t shift = wide ? 3 : 0;
	struct vdavinci_copy copy;

	clear(&copy);
	copy.shape[VDAVINCI_PLANE] = 1;
	copy.shape[VDAVINCI_ROW] = 1;
	copy.fill = byte * 0x0101010101010101ULL;
	copy.dst.type = wide ? VDAVINCI_TYPE_I64 : VDAVINCI_TYPE_U8;
	copy.dst.stride[VDAVINCI_COLUMN] = 1;
	copy.src.type = fill ? VDAVINCI_TYPE_NONE : copy.dst.type;
	copy.src.stride[VDAVINCI_COLUMN] = !fill;

	for (size_t done = 0, piece; done < size; done += piece) {
		size_t offset;

		piece = vd_min(size - done, (size_t)VDAVINCI_MAX_TILE_ELEMENTS << shift);
		offset = backwards ? size - done - piece : done;
		copy.shape[VDAVINCI_COLUMN] = piece >> shift;
		copy.dst.address = (uintptr_t)dst + offset;
		copy.src.address = fill ? 0 : (uintptr_t)src + offset;
		vd_copy(&copy);
	}
}

void *memmove(void *dst, const void *src, size_t size)
{
	transfer(dst, src, false, 0, size);
	return dst;
}

[[gnu::alias("memmove")]] void *memcpy(void *dst, const void *src, size_t size);

void *memset(void *dst, int value, size_t size)
{
	transfer(dst, nullptr, true, value, size);
	return dst;
}

int memcmp(const void *left, const void *right, size_t size)
{
	const unsigned char *a = left, *b = right;

	for (size_t i = 0; i < size; i++) {
		if (a[i] != b[i])
			return a[i] - b[i];
	}
	return 0;
}

size_t strlen(const char *text)
{
	size_t length = 0;

	while (text[length])
		length++;
	return length;
}
