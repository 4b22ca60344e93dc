/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Calls of PRINT, which a kernel and the host's C library must print alike. */
PRINT("plain, 100%%\n")
PRINT("%d %i %u %5d|%-5d|%05d %+d % d\n", -1, INT32_MIN, UINT32_MAX, 42, 42, 42, 7, 7)
PRINT("%ld %llu %zu %hd %hhu\n", INT64_MIN, 18446744073709551615ULL, sizeof(long), (short)-3,
      (unsigned char)200)
PRINT("%x %#X %#o %.6d %*d|%*d|\n", 255, 0xabcU, 8, 12, 4, 1, -4, 2)
PRINT("%f %.2e %g %10.3f %a %G\n", 1.5, 12345.678, 1e-5, -3.14159F, 0.75, __builtin_inf())
PRINT("%s|%8s|%-8s|%.3s|%.*s|%c%3c\n", "text", "right", "left", "truncated", 2, "abc", 'x', 'y')
PRINT("%p\n", (void *)0x1234)
PRINT("%2000s\n", "longer than a record")
