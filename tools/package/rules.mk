# SPDX-License-Identifier: GPL-2.0 OR MIT
# make install, the packages, and the files by which other tools find the toolkit.
PREFIX ?= /usr/local

$(eval $(call stage,tools/package/vdavinci-config.cmake,$(LIB)/cmake/vdavinci/vdavinci-config.cmake))
$(eval $(call stage,tools/package/completion.bash,$(TOOLKIT)/share/completion.bash))
all: $(STAGED) $(LIB)/pkgconfig/vdavinci.pc

$(LIB)/pkgconfig/vdavinci.pc: tools/package/vdavinci.pc libruntime/rules.mk
	$(Q)mkdir -p $(@D) && sed 's/@VERSION@/$(TOOLKIT_VERSION)/' $< >$@

# man looks in the share/ beside each folder of the PATH.
MANUALS := $(TOOLKIT)/share/man/man1
PROGRAMS := atc msprof npu-cc npu-sanitize npu-smi
ABOUT_atc := convert an ONNX model for aclmdl
ABOUT_msprof := profile a program
ABOUT_npu-cc := compile kernels for the device
ABOUT_npu-sanitize := find races and other bugs that a card hides
ABOUT_npu-smi := show the devices, and inject faults

$(MANUALS)/%.1: all
	$(call step,MAN)
	$(Q)PATH="$(abspath $(TOOLKIT)/bin):$(abspath $(dir $(NPU_SMI))):$$PATH" help2man --no-info \
		--version-string=$(TOOLKIT_VERSION) --source=vdavinci --name='$(ABOUT_$*)' -o $@ $*

.PHONY: install uninstall
install uninstall: export TARGET = $(DESTDIR)$(PREFIX)/Ascend
install: all $(PROGRAMS:%=$(MANUALS)/%.1)
	@tools/package/deploy install $(ASCEND) "$$TARGET"

uninstall:
	@tools/package/deploy uninstall "$$TARGET"

.PHONY: deb wheel
PACKAGES := build/packages

# In a copy, because dpkg-buildpackage cleans the tree and writes to the folder above it.
deb:
	@tools/setup/install build debian
	@rm -rf $(PACKAGES)/source $(PACKAGES)/*.deb && mkdir -p $(PACKAGES)/source
	@tar -c --exclude=./build --exclude=./.git . | tar -x -C $(PACKAGES)/source
	@cd $(PACKAGES)/source && env -u MAKEFLAGS -u MAKELEVEL dpkg-buildpackage -b --no-sign
	@rm -rf $(PACKAGES)/source && ls $(PACKAGES)/*.deb

# auditwheel adds the libraries that another machine may lack.
wheel:
	@tools/setup/install build wheel
	@rm -rf build/wheel/plain $(PACKAGES)/*.whl
	@bin=$$(tools/setup/download packaging)/env/bin && export PATH="$$bin:$$PATH" && \
		pip wheel -q --no-deps -w build/wheel/plain . && \
		env -u LD_LIBRARY_PATH auditwheel repair -w $(PACKAGES) build/wheel/plain/*.whl
