# SPDX-License-Identifier: GPL-2.0 OR MIT
obj-m := vdavinci.o

glue := module node file gem host prime sysfs tracepoints
model := buffer chip client device health layout program report request scheduler space \
	 space_run space_transfer stats stream task trace worker worker_step \
	 core/core core/cube core/decode core/dense core/depthwise core/layer core/matmul core/matvec \
	 core/sort core/stencil core/tile core/transfer core/vector core/watch core/window core/winograd \
	 simd/select
simd := simd/baseline simd/avx2
# These may use SIMD registers anywhere, so they hold only code that runs under the FPU guard.
floating := core/scalar $(simd)

vdavinci-y := $(glue:%=driver/%.o) $(patsubst %,device_model/%.o,$(model) $(floating))
ccflags-y := -I$(src)

# No contraction: an FMA is always explicit, so that every compiler gives the same bits.
$(foreach file,$(floating),$(eval CFLAGS_device_model/$(file).o += \
	-mhard-float -msse -msse2 -ffp-contract=off -fno-math-errno))
# immintrin.h comes with the compiler, and the macro keeps it from including the C library.
CFLAGS_device_model/simd/avx2.o += -g1 -mavx2 -mfma -mf16c -fno-tree-ter -D_MM_MALLOC_H_INCLUDED \
	-isystem $(shell $(CC) -print-file-name=include)

# sparse has no vector types.
$(simd:%=$(obj)/device_model/%.o): override CHECK := true
