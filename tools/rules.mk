# SPDX-License-Identifier: GPL-2.0 OR MIT
NPU_SMI := $(ASCEND)/driver/tools/npu-smi

$(NPU_SMI): $(call objects,$(wildcard tools/npu-smi/*.c)) $(DCMI)
	$(call step,LD)
	$(Q)$(LINK) $(filter %.o,$^) $(USE_DCMI) -ljansson -o $@

MSPROF := $(TOOLKIT)/bin/msprof

$(OBJ)/tools/msprof/%: FLAGS += $(GLIB_FLAGS) --embed-dir=.
$(OBJ)/tools/msprof/peak.o: FLAGS += -ffp-contract=fast
$(MSPROF): $(call objects,$(wildcard tools/msprof/*.c) tools/common/child.c libruntime/profiler/folder.c)
	$(call step,LD)
	$(Q)$(LINK) $^ $(GLIB_LIBS) -ljansson -o $@

NPU_SANITIZE := $(TOOLKIT)/bin/npu-sanitize

$(NPU_SANITIZE): $(call objects,tools/npu-sanitize/main.c tools/common/child.c)
	$(call step,LD)
	$(Q)$(LINK) $^ -ljansson -o $@

all: $(NPU_SMI) $(MSPROF) $(NPU_SANITIZE)

include tools/atc/rules.mk

# The native loop is to be as good as this machine's compiler makes it.
$(OBJ)/tools/bench/add.o: FLAGS += -O3 -march=native -fopenmp

$(BUILD)/bench: $(call objects,$(wildcard tools/bench/*.c)) $(LIBRARIES)
	$(call step,LD)
	$(Q)$(LINK) -fopenmp $(filter %.o,$^) $(USE_TOOLKIT) -lOpenCL -o $@

$(OBJ)/tools/bench/mpi/%: private FLAGS += $(call system_headers,mpi-c)
$(BUILD)/bench-all-reduce: $(call objects,tools/bench/mpi/all_reduce.c tools/bench/timing.c) $(LIBRARIES)
	$(call step,LD)
	$(Q)$(LINK) $(filter %.o,$^) $(USE_TOOLKIT) -lmpi -o $@

.PHONY: benchmarks
benchmarks: $(BUILD)/bench $(BUILD)/bench-all-reduce examples
