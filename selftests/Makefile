# SPDX-License-Identifier: GPL-2.0 OR MIT
# kselftest's usual targets. rules.mk has the build, as part of the top-level one.

# Inside tools/vm/run the module is there to be tested.
BACKEND ?= $(if $(VDAVINCI_MODULE),kernel,embedded)

.PHONY: all run_tests
all:
	@../tools/setup/install build
	@$(MAKE) -C .. --no-print-directory -j$(shell nproc) selftests

run_tests: all
	@./run_programs ../build $(BACKEND) $(TARGETS)
