# SPDX-License-Identifier: GPL-2.0 OR MIT
EXAMPLES := $(patsubst %.c,$(BUILD)/%,$(wildcard examples/*.c examples/resnet50/*.c))

$(EXAMPLES): $(BUILD)/%: $(OBJ)/%.o $(LIBRARIES)
	$(call step,LD)
	$(Q)$(LINK) $< $(USE_TOOLKIT) $(LIBS) -o $@
$(BUILD)/examples/resnet50/classify: private LIBS := -lstb

$(BUILD)/examples/%.elf: $(OBJ)/examples/kernels/%.elf
	$(Q)mkdir -p $(@D) && cp $< $@

.PHONY: examples
examples: $(EXAMPLES) $(patsubst examples/kernels/%.c,$(BUILD)/examples/%.elf, \
	  $(wildcard examples/kernels/*.c))
