/* Reads the words of a command. */
#include "doctor/build/command.h"

#include "base/numbers.h"

typedef enum {
    IGNORED,
    OUTPUT,
    LANGUAGE,
    HOST_COMPILER,
    PATH,
    LINKER,
    LIBRARY,
    ARCH,
    CODE,
    GENCODE,
    CLANG_ARCH,
    RDC,
    MORE
} role;

/* Options with a value, as the next word or after "=". Those of one letter may also have it joined. */
static const struct {
    const char *names;
    role role;
} valued[] = {
    {"-I -L -isystem --include-path --library-path --system-include", PATH},
    {"-Xlinker --linker-options", LINKER},
    {"-o --output-file", OUTPUT},
    {"-l --library", LIBRARY},
    {"-x --x", LANGUAGE},
    {"-gencode --generate-code", GENCODE},
    {"-arch --gpu-architecture", ARCH},
    {"-code --gpu-code", CODE},
    {"--cuda-gpu-arch --offload-arch", CLANG_ARCH},
    {"-ccbin --compiler-bindir", HOST_COMPILER},
    {"-rdc --relocatable-device-code", RDC},
    {"-optf --options-file", MORE},
    {"-D -U --define-macro --undefine-macro -include --pre-include -std --std -MF -MT -MQ "
     "--dependency-output "
     "--dependency-target-name -Xcompiler --compiler-options  -Xptxas "
     "--ptxas-options "
     "-Xnvlink --nvlink-options -Xcudafe -Xcicc -Xfatbin -Xarchive -Xclang --machine --optimize "
     "-maxrregcount "
     "--maxrregcount -cudart --cudart -cudadevrt --cudadevrt -odir --output-directory --keep-dir -keep-dir "
     "-Werror "
     "--Werror --default-stream -default-stream --threads -t -ftz --ftz -fmad --fmad -prec-div --prec-div "
     "-prec-sqrt --prec-sqrt --cl-version -diag-suppress --diag-suppress -diag-error --diag-error -diag-warn "
     "--diag-warn -dopt --dopt --split-compile -split-compile -compress-mode --compress-mode -target-dir "
     "-time "
     "--time -ldir -arbin -e --entries -m -O -iquote -idirafter -imacros --sysroot -Ofc --Ofast-compile "
     "--target-directory",
     IGNORED},
};

static const struct {
    const char *names;
    size_t member;
} switches[] = {
    {"-c /c --compile -dc --device-c -dw --device-w -cubin --cubin -ptx --ptx -fatbin --fatbin -S -lib --lib "
     "-optix-ir --optix-ir",
     offsetof(dr_command, compiles_only)},
    {"-E --preprocess -M -MM --generate-dependencies -cuda --cuda -V --version -h --help -fsyntax-only",
     offsetof(dr_command, makes_no_code)},
    {"-dc --device-c", offsetof(dr_command, relocatable)},
    {"-dlink --device-link", offsetof(dr_command, device_link)},
    {"-shared --shared -r", offsetof(dr_command, shared)},
    {"-G --device-debug", offsetof(dr_command, debug)},
};

/* Options of gcc and clang that nvcc passes on only when told to. */
static const char host_options[] =
    "^-(W(all|extra|shadow|pedantic|conversion|(no-)?(unused|sign|unknown).*|l,.*)|f(PI[CE]|pi[ce]|openmp.*|"
    "fast-math|unroll-loops|visibility=.*|no-(omit|strict|rtti|exceptions|math).*|sanitize=.*|permissive|lto|"
    "stack-.*)|"
    "m(arch=.*|tune=.*|avx.*|sse.*|fma)|pthread|rdynamic|pedantic|pipe|ggdb|qopenmp)$";

typedef struct {
    dr_pool *pool;
    dr_command *command;
    const char *arch, *code;
} parser;

static void take_linker_options(parser *p, const char *options)
{
    const dr_list words = dr_split(p->pool, options, ", ");
    for (int i = 0; i < words.count; i++) {
        if (dr_starts(words.at[i], "-L"))
            dr_push(p->pool, &p->command->paths, words.at[i] + 2);
        p->command->more_words |= dr_starts(words.at[i], "-l");
    }
}

static void take_value(parser *p, role of, const char *value)
{
    dr_command *command = p->command;
    switch (of) {
    case OUTPUT: command->output = value; break;
    case LANGUAGE: command->language = value; break;
    case HOST_COMPILER: command->host_compiler = value; break;
    case PATH: dr_push(p->pool, &command->paths, value); break;
    case LINKER: take_linker_options(p, value); break;
    case LIBRARY: dr_push(p->pool, &command->inputs, dr_format(p->pool, "-l%s", value)); break;
    case ARCH: p->arch = value; break; /* the last one wins */
    case CODE: p->code = dr_format(p->pool, "%s,%s", p->code ? p->code : "", value); break;
    case GENCODE: dr_read_gencode(p->pool, command, value); break;
    case CLANG_ARCH: dr_read_arch(p->pool, command, value, NULL); break;
    case RDC: command->relocatable = dr_equal(value, "true"); break;
    case MORE: /* CMake's own option files hold only paths */
        command->more_words = true;
        command->more_targets |= !dr_matches(p->pool, "(?i)(includes|objects|libs)\\w*\\.rsp$", value);
        break;
    case IGNORED: break;
    }
}

static int valued_option(const dr_command *command, const char *name)
{
    if (command->tool != DR_NVCC && dr_among(name, "-Werror -t -m -O"))
        return -1;
    for (int i = 0; i < INS_COUNT(valued); i++)
        if (dr_among(name, valued[i].names))
            return i;
    return -1;
}

/* Reads an option; returns how many more words it takes. */
static int take_option(parser *p, const char *word, const char *next)
{
    dr_command *command = p->command;
    const char *equals = strchr(word, '=');
    const int option =
        valued_option(command, equals ? dr_copy(p->pool, word, (size_t)(equals - word)) : word);
    if (option >= 0) {
        if (!equals && *next == '-' && !command->bare_option &&
            dr_among(word, "-I -L -l -o -D -isystem -arch -ccbin"))
            command->bare_option = word;
        take_value(p, valued[option].role, equals ? equals + 1 : next);
        return !equals;
    }
    if (word[1] && strchr("ILl", word[1]) && !dr_among(word, "-lineinfo -lib -link -lto -ltoir"))
        take_value(p, word[1] == 'l' ? LIBRARY : PATH, word + 2);
    else if (!command->host_option && word[1] != 'D' && dr_matches(p->pool, host_options, word))
        command->host_option = word;
    return 0;
}

static void take_words(parser *p)
{
    dr_command *command = p->command;
    for (int i = 0; i < command->words.count; i++) {
        const char *word = command->words.at[i];
        const bool nvcc_slash = command->tool == DR_NVCC && *word == '/';
        for (int s = 0; s < INS_COUNT(switches); s++)
            if (!nvcc_slash && dr_among(word, switches[s].names))
                *(bool *)((char *)command + switches[s].member) = true;
        if (*word == '@') {
            take_value(p, MORE, word);
        } else if (*word == '-') {
            command->more_targets |= strchr(word, *DR_UNKNOWN) == word + 1;
            i += take_option(p, word, dr_item(command->words, i + 1));
        } else if (*word) {
            const bool whole = dr_ends(word, DR_UNKNOWN) || dr_ends(word, DR_OPAQUE);
            command->more_targets |= dr_ends(word, DR_UNKNOWN);
            command->more_words |= whole;
            if (!whole)
                dr_push(p->pool, &command->inputs, word);
        }
    }
    if (p->arch)
        dr_read_arch(p->pool, command, p->arch, p->code);
    const char *all = dr_join(p->pool, command->words, " ");
    if (strstr(all, "-forward-unknown-"))
        command->host_option = NULL;
    if (strstr(all, "-dopt")) /* optimises despite -G */
        command->debug = false;
}

/* Notes an empty variable that was an option's value, or the root of a path. */
static void find_empty_variable(dr_pool *pool, dr_command *command, const char *before, const char *word)
{
    static const char root[] = "(?:^|[\\s,=]-[IL]|-rpath[,=]|^(?:-[IL]|-isystem|--?[\\w-]+=))" DR_EMPTY
                               "([\\w.-]+)" DR_EMPTY_END "/";
    static const char value[] =
        "(?:^-[ILlDo]|^--?(?:arch|gpu-architecture|ccbin|std|code)=|sm_|compute_)" DR_EMPTY
        "([\\w.-]+)" DR_EMPTY_END "(?:$|,)";
    if (command->empty_variable || !strchr(word, *DR_EMPTY))
        return;
    const char *name = dr_capture(pool, root, word), *shown = word;
    if (!name)
        name = dr_capture(pool, value, word);
    if (!name && !*dr_unmarked(pool, word) && valued_option(command, before) >= 0) {
        name = dr_capture(pool, DR_EMPTY "([\\w.-]+)", word);
        shown = dr_format(pool, "%s %s", before, word);
    }
    if (name && !dr_among(name, "DESTDIR SYSROOT")) { /* these are empty by design */
        command->empty_variable = name;
        command->broken_word = dr_replace(pool, dr_replace(pool, shown, DR_EMPTY, "$("), DR_EMPTY_END, ")");
    }
}

static bool find_tool(dr_pool *pool, const char *word, dr_tool *tool)
{
    static const char tools[] =
        "(?i)^(?:(nvcc)|(clang(?:\\+\\+)?)|(?:\\w+-)*(?:(ar)|gcc|g\\+\\+|c\\+\\+|cc|cl|ic[cx]|icp[cx]|"
        "mpic(?:c|xx|\\+\\+)|gfortran))(?:-[\\d.]+)?(?:\\.exe)?$";
    dr_match match;
    if (strchr(word, '=') || *word == '-' || !dr_find(pool, tools, dr_base_name(word), &match))
        return false;
    *tool = match.start[1]   ? DR_NVCC
            : match.start[2] ? DR_CLANG
            : match.start[3] ? DR_ARCHIVER
                             : DR_HOST_TOOL;
    return true;
}

dr_command *dr_parse_command(dr_pool *pool, dr_place place, dr_list words)
{
    dr_command *command = DR_NEW(pool, dr_command);
    int at = 0;
    for (; at < words.count && !command->program; at++) { /* past prompts, settings and launchers */
        const char *word = dr_unmarked(pool, words.at[at]);
        if (dr_among(word, "echo printf which command type test [ cp ln rm ls install apt apt-get module"))
            return NULL;
        if (find_tool(pool, word, &command->tool))
            command->program = word;
    }
    if (!command->program)
        return NULL;
    command->place = place;
    for (at--; at < words.count; at++) {
        find_empty_variable(pool, command, dr_item(command->words, command->words.count - 1), words.at[at]);
        const char *word = dr_unmarked(pool, words.at[at]);
        if (*word)
            dr_push(pool, &command->words, word);
    }
    command->words = dr_from(command->words, 1);
    take_words(&(parser){.pool = pool, .command = command});
    return command;
}

const char *dr_cuda_source(const dr_command *command)
{
    const bool by_option = command->language && dr_among(command->language, "cu cuda");
    for (int i = 0; i < command->inputs.count; i++) {
        const char *input = command->inputs.at[i];
        if (dr_ends(input, ".cu") || (by_option && *input != '-'))
            return input;
    }
    return NULL;
}

const char *dr_stray_word(dr_pool *pool, const dr_command *command)
{
    bool has_source = false;
    const char *stray = NULL;
    for (int i = 0; i < command->inputs.count; i++) {
        const char *input = command->inputs.at[i];
        if (dr_matches(
                pool, "^-l|^(true|false|on|off|\\d+)$|\\.(o|obj|a|lib|so[\\d.]*)$|[" DR_UNKNOWN DR_OPAQUE "]",
                input))
            continue;
        const bool is_source = dr_matches(pool, "\\.(cu|c|cc|cpp|cxx|ptx|cubin)$", input);
        if (!stray && (!is_source || (has_source && command->output && command->compiles_only)))
            stray = input;
        has_source |= is_source;
    }
    return command->inputs.count > 1 ? stray : NULL;
}
