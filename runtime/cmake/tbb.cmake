# A stream's `cores` is a limit on oneTBB, which Intel's libraries bring. Only its headers are new.
if(NOT EXISTS ${intel_lib}/../include/oneapi/tbb/global_control.h)
  message(FATAL_ERROR "oneTBB's headers are missing: pip install tbb-devel==2023.2.0")
endif()
target_link_libraries(xpurt PRIVATE ${intel_lib}/libtbb.so.12)
