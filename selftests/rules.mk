# SPDX-License-Identifier: GPL-2.0 OR MIT
# Each source in a subfolder is a program. Those that speak the uapi hold a backend of their own.
FUZZ_SOURCES := $(wildcard selftests/fuzz/*.c)
TEST_SOURCES := $(filter-out $(FUZZ_SOURCES),$(wildcard selftests/*/*.c))
TESTS := $(TEST_SOURCES:%.c=$(BUILD)/%)
UAPI_TESTS := $(filter $(BUILD)/selftests/uapi/% $(BUILD)/selftests/driver/% \
	      $(BUILD)/selftests/debug/% %/stress/requests,$(TESTS))

KSELFTEST := build/kselftest
$(KSELFTEST)/kselftest_harness.h:
	$(Q)mkdir -p build && folder=$$(tools/setup/download kselftest) && ln -sfn "$$folder" $(KSELFTEST)

# The harness's macros compare values of any two types, in variables of one name.
$(OBJ)/selftests/%: private FLAGS += -isystem $(KSELFTEST) -Wno-sign-compare -Wno-shadow -Wno-missing-prototypes \
	-frounding-math -DTOP='"$(CURDIR)"' -DBUILD='"$(abspath $(BUILD))"'
$(call objects,$(TEST_SOURCES)) $(TEST_SOURCES:%.c=$(OBJ)/%.tidy): | $(KSELFTEST)/kselftest_harness.h

SAMPLE_USERS := $(basename $(wildcard selftests/tools/*.c selftests/stress/*.c))
$(SAMPLE_USERS:%=$(OBJ)/%.o) $(SAMPLE_USERS:%=$(OBJ)/%.tidy): | $(OBJ)/selftests/runtime/kernels/samples.elf

$(UAPI_TESTS): $(BUILD)/%: $(OBJ)/%.o $(BACKEND_ARCHIVE)
	$(call step,LD)
	$(Q)$(LINK) $^ $(BACKEND_LIBS) -o $@

$(filter-out $(UAPI_TESTS),$(TESTS)): $(BUILD)/%: $(OBJ)/%.o $(LIBRARIES) $(DCMI)
	$(call step,LD)
	$(Q)$(LINK) $< $(USE_TOOLKIT) $(USE_DCMI) -ljansson -o $@

FAULTY_SOURCES := $(wildcard selftests/sanitizer/faulty/*.c)
FAULTY := $(BUILD)/selftests/sanitizer/faulty-programs
$(call objects,$(FAULTY_SOURCES)) $(FAULTY_SOURCES:%.c=$(OBJ)/%.tidy): | $(STAGED) $(KSELFTEST)/kselftest_harness.h
# As one builds a program to debug it: a tail call would leave no line.
$(call objects,$(FAULTY_SOURCES)): private FLAGS += -Og -g -fno-optimize-sibling-calls
$(FAULTY): $(call objects,$(FAULTY_SOURCES)) $(LIBRARIES)
	$(call step,LD)
	$(Q)$(LINK) $(filter %.o,$^) $(USE_TOOLKIT) -o $@

.PHONY: selftests
selftests: all examples $(TESTS) $(FAULTY)

include selftests/fuzz/rules.mk
