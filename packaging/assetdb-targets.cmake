# Defines assetdb::assetdb, the shared library, and assetdb::static.
function(assetdb_add_targets include_dir library_dir dll_dir)
  if(TARGET assetdb::assetdb)
    return()
  endif()

  add_library(assetdb::assetdb SHARED IMPORTED)
  set_target_properties(assetdb::assetdb PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${include_dir}")
  if(WIN32)
    set(import_library assetdb.dll.lib)
    if(EXISTS "${library_dir}/libassetdb.dll.a")
      set(import_library libassetdb.dll.a)
    endif()
    set_target_properties(assetdb::assetdb PROPERTIES
      IMPORTED_LOCATION "${dll_dir}/assetdb.dll"
      IMPORTED_IMPLIB "${library_dir}/${import_library}")
  elseif(APPLE)
    set_target_properties(assetdb::assetdb PROPERTIES IMPORTED_LOCATION "${library_dir}/libassetdb.dylib")
  else()
    # Cargo gives it no soname, so linking by path would write that path into the program.
    set_target_properties(assetdb::assetdb PROPERTIES
      IMPORTED_LOCATION "${library_dir}/libassetdb.so"
      IMPORTED_NO_SONAME TRUE)
  endif()

  # archive.py copies this system's line into assetdb.pc.
  set(_assetdb_needs_Linux stdc++ pthread dl m)
  set(_assetdb_needs_Darwin c++ iconv objc "-framework CoreFoundation" "-framework CoreServices" "-framework Security")
  set(_assetdb_needs_Windows advapi32 bcrypt crypt32 dbghelp ntdll userenv ws2_32)

  add_library(assetdb::static STATIC IMPORTED)
  set_target_properties(assetdb::static PROPERTIES
    IMPORTED_LOCATION "${library_dir}/${CMAKE_STATIC_LIBRARY_PREFIX}assetdb${CMAKE_STATIC_LIBRARY_SUFFIX}"
    INTERFACE_INCLUDE_DIRECTORIES "${include_dir}"
    INTERFACE_LINK_LIBRARIES "${_assetdb_needs_${CMAKE_SYSTEM_NAME}}")
endfunction()
