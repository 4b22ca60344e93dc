# SPDX-License-Identifier: GPL-2.0 OR MIT
# The toolkit: the device model, the libraries, the headers and the device library.

# The releases of the toolkit and the driver whose interfaces these follow.
TOOLKIT_VERSION := 8.3.RC1
DRIVER_VERSION := 24.1.0
ARCH := $(shell uname -m)

WIDE_LEVELS := $(wildcard device_model/simd/avx*.c)
MODEL := $(filter-out $(if $(filter x86_64,$(ARCH)),,$(WIDE_LEVELS)), \
	 $(wildcard device_model/*.c device_model/*/*.c))
BACKENDS := $(MODEL) $(wildcard libruntime/backend/*.c libruntime/backend/*/*.c) \
	    $(addprefix libruntime/common/,host_memory.c range_map.c thread.c)
BACKEND_LIBS := -ldrm -lm
GLIB_FLAGS = $(call system_headers,glib-2.0)
GLIB_LIBS := -lglib-2.0
INCLUDES += -Ilibruntime/backend/embedded -isystem /usr/include/libdrm

AVX2 := -mavx2 -mfma -mf16c
AVX512 := $(AVX2) -mavx512f -mavx512bw -mavx512dq -mavx512vl
$(OBJ)/device_model/%: FLAGS += -fno-strict-aliasing -Wdeclaration-after-statement
# Or GCC merges the interpreter's jumps back into one, which predicts worse.
$(OBJ)/device_model/core/scalar.o: FLAGS += -fno-crossjumping -fno-gcse
# Or it undoes the interleaving of independent vectors.
$(OBJ)/device_model/simd/%.o: FLAGS += -fno-tree-ter
# Fully optimised and instrumented, or with each variable tracked, these take minutes to compile.
$(OBJ)/device_model/simd/%.o: FLAGS += -g1 $(if $(SANITIZE),-Og)
# A sanitized build runs only the widest kind that this CPU has, so the other is not instrumented.
IDLE_LEVELS := $(if $(shell grep -m1 -w avx512f /proc/cpuinfo),avx2,avx512 avx512_bf16)
$(IDLE_LEVELS:%=$(OBJ)/device_model/simd/%.o): FLAGS += -fno-sanitize=all
$(OBJ)/device_model/simd/avx2.%: FLAGS += $(AVX2)
$(OBJ)/device_model/simd/avx512.%: FLAGS += $(AVX512)
$(OBJ)/device_model/simd/avx512_bf16.%: FLAGS += $(AVX512) -mavx512bf16 -mavx512vnni

# For the libraries' own use, and for programs that speak the uapi.
BACKEND_ARCHIVE := $(OBJ)/libbackend.a
$(BACKEND_ARCHIVE): $(call objects,$(BACKENDS))
	$(call step,AR)
	$(Q)rm -f $@ && $(AR) rcs $@ $^

$(OBJ)/libruntime/aclrt/version.%: FLAGS += -DTOOLKIT_VERSION='"$(TOOLKIT_VERSION)"'

LIB := $(TOOLKIT)/lib64
# Builds link these and call nothing in them.
EMPTY_LIBRARIES := $(LIB)/libacl_op_compiler.so $(LIB)/libacl_cblas.so $(LIB)/libacl_dvpp.so \
		   $(LIB)/libmsprofiler.so
LIBRARIES := $(LIB)/libascendcl.so $(LIB)/libnnopbase.so $(LIB)/libopapi.so $(LIB)/libhccl.so \
	     $(LIB)/libvdtf.so $(EMPTY_LIBRARIES)
ASCENDCL := $(wildcard libruntime/aclrt/*.c libruntime/model/*.c libruntime/profiler/*.c \
	    libruntime/sanitizer/*.c) \
	    $(addprefix libruntime/common/,builtin.c handle.c local_socket.c)
NNOPBASE := $(wildcard libruntime/aclnn/*.c) libruntime/common/handle.c
HCCL := $(wildcard libruntime/hccl/*.c) \
	$(addprefix libruntime/common/,builtin.c handle.c local_socket.c thread.c)
TRANSFORMER := $(wildcard libruntime/transformer/*.c) libruntime/common/handle.c \
	       libruntime/common/range_map.c
OPAPI := $(wildcard libruntime/operators/aclnn/*.c)

# What plans the operators' launches, for libopapi and for atc.
PLANNERS := $(OBJ)/libplanners.a
$(PLANNERS): $(call objects,$(wildcard libruntime/operators/*.c) libruntime/common/builtin.c)
	$(call step,AR)
	$(Q)rm -f $@ && $(AR) rcs $@ $^

$(LIB)/libascendcl.so: $(call objects,$(ASCENDCL)) $(BACKEND_ARCHIVE)
$(LIB)/libascendcl.so: private LIBS := $(BACKEND_LIBS) -ldw -lelf -ljansson -lz
$(LIB)/libnnopbase.so: $(call objects,$(NNOPBASE)) $(LIB)/libascendcl.so
$(LIB)/libopapi.so: $(call objects,$(OPAPI)) $(PLANNERS) $(LIB)/libnnopbase.so $(LIB)/libascendcl.so
$(LIB)/libopapi.so: private LIBS := -lm
$(LIB)/libhccl.so: $(call objects,$(HCCL)) $(LIB)/libascendcl.so
$(LIB)/libhccl.so: private LIBS := $(GLIB_LIBS) -ljansson
$(OBJ)/libruntime/hccl/%: private FLAGS += $(GLIB_FLAGS)
$(LIB)/libvdtf.so: $(call objects,$(TRANSFORMER)) $(PLANNERS) $(LIB)/libhccl.so $(LIB)/libnnopbase.so \
		   $(LIB)/libascendcl.so
$(LIB)/libvdtf.so: private LIBS := -lm
$(EMPTY_LIBRARIES): $(LIB)/libascendcl.so

DCMI := $(ASCEND)/driver/lib64/driver/libdcmi.so
INCLUDES += -Ilibruntime/dcmi/include
$(OBJ)/libruntime/dcmi/%: FLAGS += -DDRIVER_VERSION='"$(DRIVER_VERSION)"'
$(DCMI): $(call objects,$(wildcard libruntime/dcmi/*.c)) $(BACKEND_ARCHIVE)
$(DCMI): private LIBS := $(BACKEND_LIBS)

# nodelete: workers may still be running the library's code when it is closed.
$(LIBRARIES) $(DCMI): libruntime/exports.map
	$(call step,LD)
	$(Q)$(LINK) -shared -Wl,-soname,$(@F),-rpath,'$$ORIGIN',-z,defs,-z,nodelete \
		-Wl,-Bsymbolic-functions,--version-script,libruntime/exports.map \
		$(filter-out %.map,$^) $(LIBS) -o $@

# How a program in $(BUILD) links them, as a user's does, and finds them without set_env.sh.
use_folder = -L$(1) -Wl,-rpath,'$$ORIGIN'/$(shell realpath -m --relative-to=$(@D) $(1))
USE_TOOLKIT = $(call use_folder,$(LIB)) -lvdtf -lhccl -lopapi -lnnopbase -lascendcl -lm
USE_DCMI = $(call use_folder,$(dir $(DCMI))) -ldcmi

# $(call stage,SOURCE,TARGET)
define stage
STAGED += $(2)
$(2): $(1)
	$$(Q)mkdir -p $$(@D) && cp $$< $$@
endef
stage_tree = $(foreach file,$(shell find $(1) -name '*.h'), \
	     $(eval $(call stage,$(file),$(file:$(1)/%=$(2)/%))))

DEVICE := $(TOOLKIT)/device
NPU_CC := $(TOOLKIT)/bin/npu-cc
$(call stage_tree,libruntime/device/include,$(DEVICE)/include)
$(eval $(call stage,uapi/vdavinci_isa.h,$(DEVICE)/include/vdavinci/vdavinci_isa.h))
$(eval $(call stage,libruntime/device/kernel.ld,$(DEVICE)/lib/kernel.ld))
$(eval $(call stage,tools/npu-cc/npu-cc,$(NPU_CC)))
DEVICE_COMPILER := $(STAGED)
$(call stage_tree,libruntime/include,$(TOOLKIT)/include)
$(call stage_tree,libruntime/dcmi/include,$(ASCEND)/driver/include)
$(foreach file,$(wildcard $(addprefix libruntime/python/*/,*.py *.pyi py.typed)), \
	$(eval $(call stage,$(file),$(file:libruntime/python/%=$(TOOLKIT)/python/site-packages/%))))
$(eval $(call stage,libruntime/set_env.sh,$(ASCEND)/ascend-toolkit/set_env.sh))

# It uses only Python's stable ABI, so one build serves each release from 3.11 on.
PYTHON_CALLS := $(TOOLKIT)/python/site-packages/acl/_native.abi3.so
$(OBJ)/libruntime/python/%: FLAGS += $(call system_headers,python3)
$(PYTHON_CALLS): $(OBJ)/libruntime/python/acl/_native.o
	$(call step,LD)
	$(Q)$(LINK) -shared $< -o $@

# The operators' headers are made from their definitions.
OPERATOR_SOURCES := $(wildcard libruntime/operators/aclnn/*.c)
OPERATOR_HEADERS := $(TOOLKIT)/include/aclnnop/aclnn_add.h
STAGED += $(OPERATOR_HEADERS)
INCLUDES += -isystem $(TOOLKIT)/include -idirafter libruntime/device/include -idirafter uapi
$(OPERATOR_HEADERS): libruntime/operators/make-headers $(OPERATOR_SOURCES) $(wildcard libruntime/operators/*.h) \
		     | $(OBJ)/libruntime/operators/kernels/attention.elf
	$(call step,HEADERS)
	$(Q)$(CC) $(LANGUAGE) $(INCLUDES) -fno-dollars-in-identifiers -DLIST_OPERATORS -E -P \
		$(OPERATOR_SOURCES) >$(OBJ)/operators.i && $< $(@D) <$(OBJ)/operators.i
OPERATOR_USERS := $(basename $(wildcard examples/*.c examples/resnet50/*.c selftests/*/*.c tools/bench/*.c) $(OPERATOR_SOURCES))
$(OPERATOR_USERS:%=$(OBJ)/%.o) $(OPERATOR_USERS:%=$(OBJ)/%.tidy): | $(STAGED)
$(OBJ)/libruntime/operators/aclnn/%.o: private FLAGS += -Wno-missing-prototypes

DEVICE_WARNINGS := -Wall -Wextra -Wno-missing-field-initializers $(filter -Werror,$(CFLAGS))
DEVICE_LIBRARY := $(wildcard libruntime/device/*.c)

# Hidden, so that none of it passes for a kernel; without line tables, so that faults name callers.
$(OBJ)/libruntime/device/%.o: libruntime/device/%.c $(DEVICE_COMPILER)
	$(call step,NPU-CC)
	$(Q)$(NPU_CC) $(DEVICE_WARNINGS) -g0 -fvisibility=hidden -MMD -MP -c $< -o $@

$(DEVICE)/lib/libdevice.a: $(call objects,$(DEVICE_LIBRARY))
	$(call step,AR)
	$(Q)rm -f $@ && $(AR) rcs $@ $^

$(OBJ)/%.elf: %.c $(DEVICE_COMPILER) $(DEVICE)/lib/libdevice.a
	$(call step,NPU-CC)
	$(Q)$(NPU_CC) $(DEVICE_WARNINGS) -ffile-prefix-map=$(CURDIR)=. -MMD -MP -MF $@.d $< -o $@

# Sources embed the kernels in the kernels/ folder beside them.
DEVICE_SOURCES := $(shell find examples libruntime selftests tools -path '*/kernels/*.c')
embedders = $(basename $(wildcard $(dir $(patsubst %/,%,$(dir $(1))))*.c))
$(foreach kernel,$(DEVICE_SOURCES),$(foreach stem,$(call embedders,$(kernel)), \
	$(eval $(OBJ)/$(stem).o $(OBJ)/$(stem).tidy: | $(OBJ)/$(kernel:.c=.elf))))

# The other names under which programs look for the same files.
INSTALL_INFO := $(TOOLKIT)/$(ARCH)-linux/ascend_toolkit_install.info
$(INSTALL_INFO): libruntime/rules.mk
	$(call step,LAYOUT)
	$(Q)mkdir -p $(TOOLKIT)/runtime $(LIB)/stub
	$(Q)for folder in runtime $(ARCH)-linux; do \
		ln -sfn ../include $(TOOLKIT)/$$folder/include; \
		ln -sfn ../lib64 $(TOOLKIT)/$$folder/lib64; done
	$(Q)ln -sf $(addprefix ../,$(notdir $(LIBRARIES))) $(LIB)/stub/
	$(Q)printf 'package_name=vdavinci\nversion=%s\narch=%s\nos=linux\n' \
		$(TOOLKIT_VERSION) $(ARCH) >$@

all: $(LIBRARIES) $(DCMI) $(PYTHON_CALLS) $(STAGED) $(DEVICE)/lib/libdevice.a $(INSTALL_INFO)
