# SPDX-License-Identifier: GPL-2.0 OR MIT
# The commands. Each folder's rules.mk says how its part is built.

# address,undefined or thread; each gets a build folder of its own.
SANITIZE ?=
comma := ,
BUILD ?= build$(if $(SANITIZE),/sanitize-$(subst $(comma),-,$(SANITIZE)))
KERNELS := 6.1 6.12

ASCEND := $(BUILD)/Ascend
TOOLKIT := $(ASCEND)/ascend-toolkit/latest
OBJ := $(BUILD)/obj

ifeq ($(origin CC),default)
CC := gcc
endif
ifeq ($(shell [ "$$($(CC) -dumpversion | cut -d. -f1)" -ge 16 ] 2>/dev/null && echo yes),)
$(error vdavinci needs GCC 16 or later, and $(CC) is not. Name one with CC=)
endif

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wshadow -Wmissing-prototypes -Wvla -Wno-unused-parameter \
	    -Wno-missing-field-initializers
# No contraction: an FMA is always explicit, so that every compiler gives the same bits.
LANGUAGE := -std=gnu23 -D_GNU_SOURCE -ffp-contract=off -fno-math-errno
# clang builds the fuzzers and runs the linter. It does not know these, but for the last, with
# which it takes the result of a conversion to bf16 from the wrong register.
GCC_ONLY := -fno-crossjumping -fno-gcse -fno-tree-ter -Wno-tsan -frounding-math
INCLUDES := -I. -Ilibruntime/include --embed-dir=$(OBJ)
SANITIZER := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -Wno-tsan)
known = $(filter-out $(if $(findstring clang,$(CC)),$(GCC_ONLY)),$(1))
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(INCLUDES) $(call known,$(SANITIZER)) -fPIC \
	  -fvisibility=hidden $(CPPFLAGS) $(CFLAGS) $(call known,$(FLAGS))
LINK = $(CC) $(call known,$(SANITIZER)) $(CFLAGS) $(LDFLAGS) -Wl,--as-needed
objects = $(patsubst %.c,$(OBJ)/%.o,$(1))
system_headers = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(1)))

# Only a parent make shares its jobs; a sub-make that named a number would leave them.
ifeq ($(MAKELEVEL),0)
MAKEFLAGS += -j$(shell nproc)
endif
MAKEFLAGS += --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:
.SECONDARY:

# make V=1 shows whole commands.
Q := $(if $(V),,@)
step = @mkdir -p $(@D) $(if $(V),,&& printf '  %-7s %s\n' $(1) $@)

.PHONY: all demo check check-clients check-stress check-debug check-packages coverage \
	bench lint format module clean
all:

include libruntime/rules.mk
include tools/rules.mk
include tools/package/rules.mk
include examples/rules.mk
include selftests/rules.mk
include tools/lint.mk

$(OBJ)/%.o: %.c
	$(call step,CC)
	$(Q)$(COMPILE) -MMD -MP -c $< -o $@

-include $(shell find $(OBJ) -name '*.d' 2>/dev/null)

# Set-up comes first, in a make of its own: the build needs what it installs.
demo check-clients: SHELL := bash
demo:
	@tools/setup/install build
	@$(MAKE) all examples
	@. $(ASCEND)/ascend-toolkit/set_env.sh && $(BUILD)/examples/demo

check:
	@tools/setup/install build test
	@$(MAKE) all examples selftests
	@$(MAKE) module sanitized-address,undefined sanitized-thread
	@selftests/run_everywhere $(KERNELS)

sanitized-%:
	@$(MAKE) SANITIZE=$* selftests

check-clients:
	@tools/setup/install build test
	@$(MAKE) all
	@tools/setup/with-llama $(BUILD) -m pytest -q selftests/clients/test_llama.py
	@. $(ASCEND)/ascend-toolkit/set_env.sh && \
		"$$(tools/setup/download nputop)/env/bin/python" -m pytest -q selftests/clients/test_nputop.py
	@. $(ASCEND)/ascend-toolkit/set_env.sh && \
		"$$(tools/setup/download transformers)/env/bin/python" -m pytest -qs selftests/clients/test_smollm.py
	@selftests/run_python $(BUILD) embedded clients/test_chat.py

# These take too long for CI.
check-stress check-debug: SUITE := selftests/run_programs build
check-stress:
	@tools/setup/install build test
	@$(MAKE) selftests
	@FULL_STRESS=1 $(SUITE) embedded stress
	@FULL_STRESS=1 tools/vm/run --timeout 7200 --param devices=8 --param memory_mb=256 -- \
		$(SUITE) kernel stress

check-debug:
	@tools/setup/install build test
	@$(MAKE) selftests
	@tools/vm/run --kernel debug --timeout 7200 --memory 4096 --param devices=2 \
		--param memory_mb=256 -- $(SUITE) kernel

coverage:
	@tools/setup/install build test fuzz
	@$(MAKE) selftests CC=clang-22 BUILD=build/coverage \
		CFLAGS='-O1 -g -w -fprofile-instr-generate -fprofile-continuous -fcoverage-mapping'
	@selftests/run_for_coverage build/coverage

check-packages:
	@tools/setup/install build test packages
	@selftests/packages/run

bench:
	@tools/setup/install build test bench
	@$(MAKE) all benchmarks module
	@tools/bench/run $(BUILD)

lint:
	@tools/setup/install build test lint
	@$(MAKE) tidy sparse style

module: $(KERNELS:%=build/module/%/vdavinci.ko)
build/module/%/vdavinci.ko: Kbuild $(shell find device_model driver uapi -type f)
	$(call step,KBUILD)
	+$(Q)tools/vm/build-module $* && touch $@

clean:
	rm -rf build
