# SPDX-License-Identifier: GPL-2.0 OR MIT
# find_package(vdavinci) gives a target for each library, such as vdavinci::ascendcl.
cmake_policy(VERSION 4.4)

block(SCOPE_FOR VARIABLES)
  cmake_path(SET toolkit NORMALIZE "${CMAKE_CURRENT_LIST_DIR}/../../../")
  set(needs_nnopbase vdavinci::ascendcl)
  set(needs_opapi vdavinci::nnopbase)
  set(needs_hccl vdavinci::ascendcl)
  set(needs_vdtf vdavinci::hccl vdavinci::nnopbase)

  foreach(name IN ITEMS ascendcl nnopbase opapi hccl vdtf)
    if(NOT TARGET vdavinci::${name})
      add_library(vdavinci::${name} SHARED IMPORTED)
      set_target_properties(vdavinci::${name} PROPERTIES
        IMPORTED_LOCATION "${toolkit}lib64/lib${name}.so"
        INTERFACE_INCLUDE_DIRECTORIES "${toolkit}include"
        INTERFACE_LINK_LIBRARIES "${needs_${name}}")
    endif()
  endforeach()
endblock()
