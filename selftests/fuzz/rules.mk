# SPDX-License-Identifier: GPL-2.0 OR MIT
# The fuzzers. Each links the objects of all libraries and of atc, which clang has instrumented.
FUZZERS := $(patsubst %.c,$(BUILD)/%,$(FUZZ_SOURCES))
FUZZED := $(call objects,$(sort $(ASCENDCL) $(NNOPBASE) $(HCCL) $(ATC_SOURCES))) $(ONNX_PARSER).o

$(OBJ)/selftests/fuzz/%: private FLAGS += -isystem $(OBJ) $(GLIB_FLAGS)
$(call objects,$(FUZZ_SOURCES)) $(FUZZ_SOURCES:%.c=$(OBJ)/%.tidy): | $(ONNX_PARSER).h
ifneq ($(findstring fuzzer,$(SANITIZE)),)
$(OBJ)/tools/atc/main.o: FLAGS += -Dmain=atc_main -Wno-missing-prototypes
# These loops would spend most of their time reporting comparisons.
$(OBJ)/device_model/simd/%.o: FLAGS += -fno-sanitize-coverage=trace-cmp -Wno-unknown-pragmas
endif

$(FUZZERS): $(BUILD)/%: $(OBJ)/%.o $(FUZZED) $(PLANNERS) $(BACKEND_ARCHIVE)
	$(call step,LD)
	$(Q)$(LINK) -fsanitize=fuzzer -fuse-ld=lld-22 $^ \
		-Wl,--wrap=vd_host_memory_available,--wrap=_exit \
		-Wl,--defsym=coverage=__start___sancov_cntrs,--defsym=coverage_end=__stop___sancov_cntrs \
		$(BACKEND_LIBS) -ldw -lelf $(GLIB_LIBS) -ljansson -lprotobuf-c -lz -o $@

.PHONY: fuzz fuzzers
fuzzers: $(FUZZERS)

FUZZ_SECONDS ?= 600
fuzz:
	@tools/setup/install build test fuzz
	@$(MAKE) all examples
	@$(MAKE) fuzzers CC=clang-22 SANITIZE=fuzzer-no-link,address,undefined BUILD=build/fuzz
	@selftests/fuzz/run $(FUZZ_SECONDS) $(TARGETS)
