# Defines xpurt::xpurt. Installed in site-packages/xpurt/lib/cmake/xpurt.
if(NOT TARGET xpurt::xpurt)
  get_filename_component(_xpurt_root "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
  add_library(xpurt::xpurt SHARED IMPORTED)
  set_target_properties(xpurt::xpurt PROPERTIES
    IMPORTED_LOCATION "${_xpurt_root}/lib/libxpurt.so"
    INTERFACE_COMPILE_FEATURES cxx_std_17
    INTERFACE_INCLUDE_DIRECTORIES "${_xpurt_root}/include"
    # The environment's lib folder, where the linker finds what Intel's libraries need.
    INTERFACE_LINK_OPTIONS "LINKER:-rpath-link,${_xpurt_root}/../../..")
  unset(_xpurt_root)
endif()
