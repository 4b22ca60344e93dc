# SPDX-License-Identifier: GPL-2.0 OR MIT
ATC := $(TOOLKIT)/bin/atc
ATC_SOURCES := $(shell find tools/atc -name '*.c')
ONNX_PARSER := $(OBJ)/tools/atc/onnx/onnx.pb-c

$(ONNX_PARSER).c $(ONNX_PARSER).h &: tools/atc/onnx/onnx.proto
	$(call step,PROTOC)
	$(Q)protoc-c --c_out=$(OBJ) $<

$(ONNX_PARSER).o: $(ONNX_PARSER).c
	$(call step,CC)
	$(Q)$(COMPILE) -c $< -o $@

$(OBJ)/tools/atc/%: private FLAGS += -isystem $(OBJ) $(GLIB_FLAGS)
$(call objects,$(ATC_SOURCES)) $(ATC_SOURCES:%.c=$(OBJ)/%.tidy): | $(ONNX_PARSER).h

$(ATC): $(call objects,$(ATC_SOURCES) libruntime/model/om.c) $(ONNX_PARSER).o $(PLANNERS) $(LIBRARIES)
	$(call step,LD)
	$(Q)$(LINK) $(filter %.o %.a,$^) $(USE_TOOLKIT) $(GLIB_LIBS) -ljansson -lprotobuf-c -lz -o $@

all: $(ATC)
