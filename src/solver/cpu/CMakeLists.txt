file(GLOB sources CONFIGURE_DEPENDS *.c)
target_sources(insonify_core PRIVATE ${sources})

# The inner loops are compiled once for each instruction set, and kernels.c picks one at run time.
function(insonify_simd set name lanes)
    add_library(simd_${set} OBJECT simd/gains.c simd/maps.c simd/table.c simd/transpose.c simd/update.c)
    add_library(butterflies_${set} OBJECT simd/butterflies.c)
    # Instrumented butterflies are slow to compile and to run. The C tests take the same code in the narrowest set.
    if(lanes GREATER 4)
        set_property(TARGET butterflies_${set} PROPERTY UNSANITIZED ON)
    elseif(INSONIFY_SANITIZE) # AddressSanitizer alone sees each of their thousands of loads
        target_compile_options(butterflies_${set} PRIVATE -fno-sanitize=undefined)
    endif()
    foreach(target simd_${set} butterflies_${set})
        add_dependencies(${target} butterflies)
        target_include_directories(${target} PRIVATE $<TARGET_PROPERTY:insonify_core,INCLUDE_DIRECTORIES>)
        target_compile_definitions(${target} PRIVATE INS_SET=${set} INS_SET_NAME="${name}" INS_LANES=${lanes})
        target_compile_options(${target} PRIVATE -ffp-contract=fast -fopenmp-simd ${ARGN})
        # Without optimisation, inlining every round into every variant takes minutes to compile.
        target_compile_definitions(${target} PRIVATE $<$<OR:$<CONFIG:None>,$<CONFIG:Debug>>:always_inline=unused>)
        if(MINGW AND CMAKE_C_COMPILER_ID STREQUAL "GNU") # whose stack is aligned to 16 bytes only
            target_compile_options(${target} PRIVATE -Wa,-muse-unaligned-vector-move)
        endif()
        target_sources(insonify_core PRIVATE $<TARGET_OBJECTS:${target}>)
    endforeach()
endfunction()

# Without the first, a loop that chooses between two values is not vectorised. The second gives a map the same
# result in every instruction set.
set_property(SOURCE simd/maps.c APPEND PROPERTY COMPILE_OPTIONS -fno-trapping-math -ffp-contract=off)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
    insonify_simd(sse2 SSE2 4)
    insonify_simd(avx2 AVX2 8 -mavx2 -mfma)
    insonify_simd(avx512 AVX-512 16 -mavx512f -mfma)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64|ARM64)$")
    insonify_simd(baseline NEON 4)
else()
    insonify_simd(baseline portable 4)
endif()
