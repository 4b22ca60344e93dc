# SPDX-License-Identifier: GPL-2.0 OR MIT
# make install, and the files by which other tools find the toolkit.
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
