/* Stands for the library of built-in functions that comes with NVRTC. */
const char emulated_builtins[] = "none";
