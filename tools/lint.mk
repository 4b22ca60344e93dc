# SPDX-License-Identifier: GPL-2.0 OR MIT
# The linters. driver/ builds only with the kernel's headers, so sparse stands in for clang-tidy.
FOLDERS := device_model driver examples libruntime selftests tools uapi
C_FILES = $(shell find $(FOLDERS) -name '*.[ch]')
SCRIPTS = $(shell grep -rlE '^(\#!/bin/|\# shellcheck shell=)' .ci debian $(FOLDERS))
PYTHON = "$$(tools/setup/download python)/env/bin/python"
TIDIED := $(filter-out $(filter-out $(MODEL),$(WIDE_LEVELS)), \
	  $(shell find $(filter-out driver,$(FOLDERS)) -name '*.c'))
FOR_DEVICE := $(patsubst %.c,$(OBJ)/%.tidy,$(DEVICE_SOURCES) $(DEVICE_LIBRARY))

TIDY_FLAGS = $(LANGUAGE) $(INCLUDES) $(filter-out $(GCC_ONLY),$(FLAGS))
$(FOR_DEVICE): private TIDY_FLAGS = --target=riscv64-unknown-elf -march=rv64imfd -std=gnu23 \
	-ffreestanding -nostdlibinc -Ilibruntime/device/include -Iuapi -isystem $(DEVICE)/include

$(OBJ)/%.tidy: %.c .clang-tidy $(filter %.h,$(C_FILES)) | $(DEVICE_COMPILER)
	$(call step,TIDY)
	$(Q)clang-tidy-22 --quiet $< -- $(TIDY_FLAGS) >$@ 2>&1 || { cat $@; exit 1; }

.PHONY: tidy sparse style
tidy: $(TIDIED:%.c=$(OBJ)/%.tidy)

sparse:
	+@tools/vm/build-module 6.1 C=2

style:
	$(Q)clang-format-22 --dry-run --Werror $(C_FILES)
	$(Q)shellcheck -x $(SCRIPTS)
	$(Q)$(PYTHON) -m ruff format -q --check $(FOLDERS)
	$(Q)$(PYTHON) -m ruff check -q $(FOLDERS)
	$(Q)$(PYTHON) -m mypy --no-error-summary

format:
	@clang-format-22 -i $(C_FILES)
	@$(PYTHON) -m ruff check -q --select I --fix $(FOLDERS)
	@$(PYTHON) -m ruff format -q $(FOLDERS)
