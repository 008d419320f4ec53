# libxpurt_mkl.so, which the runtime loads for float64.
#
# The build has only oneMKL's headers, since its libraries are an extra of 830 MB. Empty libraries
# of the same names stand in at link time, so that the loader later brings the real ones together:
# they need each other's symbols without saying so.
add_library(xpurt_mkl MODULE mkl/gemm.cpp)
target_include_directories(xpurt_mkl PRIVATE include)
target_compile_definitions(xpurt_mkl PRIVATE MKL_ILP64)
target_compile_options(xpurt_mkl PRIVATE -Wall -Wextra)
target_link_options(xpurt_mkl PRIVATE LINKER:--no-as-needed LINKER:--disable-new-dtags)
target_link_libraries(xpurt_mkl PRIVATE intel_libraries)
set_target_properties(xpurt_mkl PROPERTIES INSTALL_RPATH "$ORIGIN/../../../..")

file(CONFIGURE OUTPUT empty.cpp CONTENT "")
set(mkl_libraries mkl_sycl_blas mkl_intel_ilp64 mkl_tbb_thread mkl_core)
set(mkl_versions 6 3 3 3)
foreach(library version IN ZIP_LISTS mkl_libraries mkl_versions)
  add_library(${library} SHARED ${PROJECT_BINARY_DIR}/empty.cpp)
  set_target_properties(${library} PROPERTIES SOVERSION ${version})
  target_link_libraries(xpurt_mkl PRIVATE ${library})
endforeach()

install(TARGETS xpurt_mkl DESTINATION lib)
