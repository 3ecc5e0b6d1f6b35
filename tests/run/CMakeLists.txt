# Both are driven by pytest, which makes their input files.
add_executable(job_client job_client.c)
target_link_libraries(job_client PRIVATE insonify_core)

add_library(disk_faults MODULE disk_faults.c)
target_compile_options(disk_faults PRIVATE -fno-sanitize=all -fvisibility=default)
target_link_libraries(disk_faults PRIVATE ${CMAKE_DL_LIBS})
