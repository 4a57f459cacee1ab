# A toolchain file for building on x86-64 for 64-bit Arm, with Debian's cross compiler. CTest then
# runs the unit tests under qemu-user. WEFT_ARM_ROOT is where the arm64 packages' files are, if they
# are not installed.

set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -L /usr/aarch64-linux-gnu)

set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES WEFT_ARM_ROOT)
set(arm_libraries ${WEFT_ARM_ROOT}/usr/lib/aarch64-linux-gnu)
set(ENV{PKG_CONFIG_LIBDIR} ${arm_libraries}/pkgconfig)
if(WEFT_ARM_ROOT)
  set(ENV{PKG_CONFIG_SYSROOT_DIR} ${WEFT_ARM_ROOT})
  set(CMAKE_FIND_ROOT_PATH ${WEFT_ARM_ROOT})
  foreach(kind INCLUDE LIBRARY PACKAGE)
    set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
  endforeach()
  set(CMAKE_CXX_FLAGS_INIT "-idirafter ${WEFT_ARM_ROOT}/usr/include/aarch64-linux-gnu")
  list(APPEND CMAKE_CROSSCOMPILING_EMULATOR
       -E LD_LIBRARY_PATH=${arm_libraries}:${WEFT_ARM_ROOT}/lib/aarch64-linux-gnu)
endif()
