# SPDX-License-Identifier: GPL-2.0 OR MIT
NPU_SMI := $(ASCEND)/driver/tools/npu-smi

$(NPU_SMI): $(call objects,$(wildcard tools/npu-smi/*.c)) $(BACKEND_ARCHIVE)
	$(call step,LD)
	$(Q)$(LINK) $^ $(BACKEND_LIBS) -o $@

all: $(NPU_SMI)

include tools/atc/rules.mk

# The native loop is to be as good as this machine's compiler makes it.
$(OBJ)/tools/bench/add.o: FLAGS += -O3 -march=native -fopenmp

$(BUILD)/bench: $(call objects,$(wildcard tools/bench/*.c)) $(LIBRARIES)
	$(call step,LD)
	$(Q)$(LINK) -fopenmp $(filter %.o,$^) $(USE_TOOLKIT) -lOpenCL -o $@

.PHONY: benchmarks
benchmarks: $(BUILD)/bench examples
