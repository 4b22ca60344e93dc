# SPDX-License-Identifier: GPL-2.0 OR MIT
EXAMPLES := $(patsubst %.c,$(BUILD)/%,$(wildcard examples/*.c))

$(EXAMPLES): $(BUILD)/%: $(OBJ)/%.o $(LIBRARIES)
	$(call step,LD)
	$(Q)$(LINK) $< $(USE_TOOLKIT) -o $@

$(BUILD)/examples/%.elf: $(OBJ)/examples/kernels/%.elf
	$(Q)mkdir -p $(@D) && cp $< $@

.PHONY: examples
examples: $(EXAMPLES) $(patsubst examples/kernels/%.c,$(BUILD)/examples/%.elf, \
	  $(wildcard examples/kernels/*.c))
