/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The reference for the device's types: the compiler's own conversions. */
#ifndef SELFTESTS_NUMBERS_H
#define SELFTESTS_NUMBERS_H

#include <math.h>

#include "backends.h"
#include "uapi/vdavinci_isa.h"

static const uint32_t float_types[] = { VDAVINCI_TYPE_F32, VDAVINCI_TYPE_F16, VDAVINCI_TYPE_BF16 };

#define PICK(array) ((array)[random_bits() % countof(array)])

static inline double get_number(const void *base, uint32_t type, int64_t index)
{
	switch (type) {
	case VDAVINCI_TYPE_F32:
		return ((const float *)base)[index];
	case VDAVINCI_TYPE_F16:
		return ((const _Float16 *)base)[index];
	case VDAVINCI_TYPE_BF16:
		return ((const __bf16 *)base)[index];
	case VDAVINCI_TYPE_I8:
		return ((const int8_t *)base)[index];
	case VDAVINCI_TYPE_U8:
		return ((const uint8_t *)base)[index];
	case VDAVINCI_TYPE_I32:
		return ((const int32_t *)base)[index];
	default:
		return (double)((const int64_t *)base)[index];
	}
}

static inline double saturated(double value, double low, double high)
{
	return isnan(value) ? 0 : fmin(fmax(trunc(value), low), high);
}

static inline void put_number(void *base, uint32_t type, int64_t index, double value)
{
	switch (type) {
	case VDAVINCI_TYPE_F32:
		((float *)base)[index] = (float)value;
		break;
	case VDAVINCI_TYPE_F16:
		((_Float16 *)base)[index] = (_Float16)value;
		break;
	case VDAVINCI_TYPE_BF16:
		((__bf16 *)base)[index] = (__bf16)value;
		break;
	case VDAVINCI_TYPE_I8:
		((int8_t *)base)[index] = (int8_t)saturated(value, INT8_MIN, INT8_MAX);
		break;
	case VDAVINCI_TYPE_U8:
		((uint8_t *)base)[index] = (uint8_t)saturated(value, 0, UINT8_MAX);
		break;
	case VDAVINCI_TYPE_I32:
		((int32_t *)base)[index] = (int32_t)saturated(value, INT32_MIN, INT32_MAX);
		break;
	default:
		((int64_t *)base)[index] = (int64_t)value;
	}
}

/* The value that @type holds for @value. */
static inline double stored_as(uint32_t type, double value)
{
	alignas(int64_t) char storage[sizeof(int64_t)];

	put_number(storage, type, 0, value);
	return get_number(storage, type, 0);
}

static inline bool same_number(double a, double b)
{
	return a == b || (isnan(a) && isnan(b));
}

/* Sums of products of these are exact in binary32, so a test can ask for equality. */
static inline double small_integer(void)
{
	return random_between(-4, 4);
}

static inline double random_real(void)
{
	return (double)(random_bits() >> 11) * 0x1p-52 - 1;
}

#endif
