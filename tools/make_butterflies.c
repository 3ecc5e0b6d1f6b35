/* Writes the butterflies of every radix as straight-line code. Usage: make_butterflies arrays|streams FILE
 *
 * A transform is run on symbols. Multiplying by a constant costs nothing at once: the factor stays with the
 * term, and is spent in the next sum as a x + b y = a (x + (b / a) y). So every operation is an addition
 * or one fused multiply-add, and a twiddle takes two of them. */
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum { MAX_RADIX = 32, MAX_NODES = 4096 };

static const double pi = 3.14159265358979323846, negligible = 1e-12;

/* ---- Symbols ---- */

typedef struct {
    double factor;
    int node;
} term;

typedef struct {
    term re, im;
} symbol;

/* factor * (left + ratio * right). Nodes 2 j and 2 j + 1 are input j, and have no operands. */
typedef struct {
    int left, right;
    double ratio, factor;
} node;

static node nodes[MAX_NODES];
static int node_count;

/* A multiply-add overwrites an operand on a CPU, so e + c t and e - c t cost a copy as well. There a twiddle,
 * or a sum of sines, spends its factor at once. */
static bool for_cpu;

static bool is_unit(double factor)
{
    return fabs(fabs(factor) - 1) < negligible;
}

static term times(term a, double factor)
{
    return (term){a.factor * factor, a.node};
}

/* The factor to keep: 1 needs no multiplication later, and otherwise the larger rounds better. */
static double merit(term a)
{
    return is_unit(a.factor) ? 1e6 + a.factor : fabs(a.factor);
}

static term sum(term a, term b)
{
    if (fabs(a.factor) < negligible)
        return b;
    if (fabs(b.factor) < negligible)
        return a;
    const bool swap = merit(b) > merit(a) + negligible;
    const term kept = swap ? b : a, spent = swap ? a : b;
    nodes[node_count] = (node){kept.node, spent.node, spent.factor / kept.factor, 1};
    return (term){kept.factor, node_count++};
}

static symbol add(symbol a, symbol b)
{
    const term re = sum(a.re, b.re);
    return (symbol){re, sum(a.im, b.im)};
}

static symbol scale(symbol a, double factor)
{
    return (symbol){times(a.re, factor), times(a.im, factor)};
}

static symbol times_i(symbol a)
{
    return (symbol){times(a.im, -1), a.re};
}

/* For a sum that nothing else uses yet. */
static term spend(term a)
{
    if (is_unit(a.factor))
        return a;
    nodes[a.node].factor = fabs(a.factor);
    return (term){copysign(1, a.factor), a.node};
}

/* a exp(-2 pi i k / n) */
static symbol turn(symbol a, int k, int n)
{
    const symbol turned = add(scale(a, cos(2 * pi * k / n)), scale(times_i(a), -sin(2 * pi * k / n)));
    return for_cpu && 4 * k % n ? (symbol){spend(turned.re), spend(turned.im)} : turned;
}

static void sum_and_difference(symbol a, symbol b, symbol *plus, symbol *minus)
{
    *plus = add(a, b);
    *minus = add(a, scale(b, -1));
}

/* ---- Transforms, in place ---- */

static void transform(symbol *x, int n);

/* Bins k and n - k share the sums over x_j + x_(n-j) and x_j - x_(n-j). */
static void transform_odd_prime(symbol *x, int n)
{
    const symbol first = x[0];
    symbol even[MAX_RADIX], odd[MAX_RADIX];
    for (int j = 1; 2 * j < n; j++) {
        sum_and_difference(x[j], x[n - j], &even[j], &odd[j]);
        x[0] = add(x[0], even[j]);
    }
    for (int k = 1; 2 * k < n; k++) {
        symbol cosines = first, sines = scale(first, 0);
        for (int j = 1; 2 * j < n; j++) {
            cosines = add(cosines, scale(even[j], cos(2 * pi * j * k / n)));
            sines = add(sines, scale(odd[j], -sin(2 * pi * j * k / n)));
        }
        if (for_cpu)
            sines = (symbol){spend(sines.re), spend(sines.im)};
        sum_and_difference(cosines, times_i(sines), &x[k], &x[n - k]);
    }
}

/* Decimation in time: `outer` transforms of n / outer points, then the other way. Coprime factors need no
 * twiddles (Good and Thomas). */
static void transform_composite(symbol *x, int n, int outer, bool coprime)
{
    const int inner = n / outer;
    symbol parts[MAX_RADIX][MAX_RADIX];
    for (int a = 0; a < outer; a++) {
        for (int b = 0; b < inner; b++)
            parts[a][b] = x[(a * (coprime ? inner : 1) + b * outer) % n];
        transform(parts[a], inner);
    }
    for (int k = 0; k < inner; k++) {
        symbol across[MAX_RADIX];
        for (int a = 0; a < outer; a++)
            across[a] = coprime ? parts[a][k] : turn(parts[a][k], a * k, n);
        transform(across, outer);
        for (int bin = k; bin < n; bin += inner)
            x[bin] = across[coprime ? bin % outer : bin / inner];
    }
}

static void transform(symbol *x, int n)
{
    if (n < 2)
        return;
    int prime = 2;
    while (n % prime)
        prime++;
    int power = prime;
    while (n / power % prime == 0)
        power *= prime;

    if (n == 2)
        sum_and_difference(x[0], x[1], &x[0], &x[1]);
    else if (n == prime)
        transform_odd_prime(x, n);
    else if (power < n) /* a CPU spills less with the larger prime last */
        transform_composite(x, n, power < n / power && !for_cpu ? power : n / power, true);
    else
        transform_composite(x, n, prime == 2 && n >= 16 ? 4 : prime, false);
}

/* ---- Text ---- */

typedef struct {
    const char *preface, *opening, *closing, *line_end;
    const char *load;  /* j, the names of its parts */
    const char *store; /* j, its parts */
} form;

static const form arrays = {
    "/* In place, forward and in natural order; for the inverse, swap `re` and `im`. The includer defines\n"
    " * ins_real, INS_BUTTERFLY (how a function is declared) and INS_USES_RADIX(radix). */\n",
    "#if INS_USES_RADIX(%d)\nINS_BUTTERFLY void ins_dft%d(ins_real *re, ins_real *im)\n{\n",
    "}\n#endif\n\n",
    "\n",
    "    const ins_real t%d = re[%d], t%d = im[%d];",
    "    re[%d] = %st%d, im[%d] = %st%d;"};

static const form streams = {
    "/* Forward, with each input read when it is first needed and each output written when it is ready.\n"
    " * LOAD(re, j, im, turn) declares two values of the includer's ins_real, and STORE(j, re, im, turn) "
    "takes\n"
    " * two. `turn` counts both from 0. All loads come before TURN, and all stores after it. */\n",
    "#define INS_DFT%d(LOAD, TURN, STORE) /* radix %d */ \\\n",
    "\n",
    " \\\n",
    "    LOAD(t%d, %d, t%d, /* %d */ %d);",
    "    STORE(%d, %st%d, /* %d */ %st%d, %d);"};

static int accesses; /* loads and stores of this butterfly so far */

static void write_load(FILE *file, const form *style, int operand, int radix, bool *loaded)
{
    const int j = operand / 2;
    if (j >= radix || loaded[j])
        return;
    loaded[j] = true;
    fprintf(file, style->load, 2 * j, j, 2 * j + 1, j, accesses++);
    fputs(style->line_end, file);
}

static void write_product(FILE *file, double factor, int operand)
{
    if (!is_unit(factor))
        fprintf(file, "%#.10gf * ", fabs(factor));
    fprintf(file, "t%d", operand);
}

static void write_node(FILE *file, const form *style, int number)
{
    const node *n = &nodes[number];
    const bool common = is_unit(n->ratio) && !is_unit(n->factor);
    fprintf(file, "    const ins_real t%d = ", number);
    if (common)
        fprintf(file, "%#.10gf * (", n->factor);
    write_product(file, common ? 1 : n->factor, n->left);
    fputs(n->ratio < 0 ? " - " : " + ", file);
    write_product(file, common ? 1 : n->factor * n->ratio, n->right);
    fprintf(file, "%s;%s", common ? ")" : "", style->line_end);
}

/* Input 0 is never twiddled, so an output's factor is always 1. */
static bool write_store(FILE *file, const form *style, int radix, int bin, symbol x)
{
    if (style == &streams && accesses == radix)
        fprintf(file, "    TURN%s", style->line_end);
    fprintf(file, style->store, bin, x.re.factor < 0 ? "-" : "", x.re.node, bin, x.im.factor < 0 ? "-" : "",
            x.im.node, accesses++);
    fputs(style->line_end, file);
    return is_unit(x.re.factor) && is_unit(x.im.factor);
}

static bool write_butterfly(FILE *file, const form *style, int radix)
{
    symbol x[MAX_RADIX];
    for (int j = 0; j < radix; j++)
        x[j] = (symbol){{1, 2 * j}, {1, 2 * j + 1}};
    node_count = 2 * radix;
    accesses = 0;
    transform(x, radix);

    bool loaded[MAX_RADIX] = {false}, sound = true;
    fprintf(file, style->opening, radix, radix);
    write_load(file, style, 0, radix, loaded);
    for (int number = 0; number < node_count; number++) {
        if (number >= 2 * radix) {
            write_load(file, style, nodes[number].left, radix, loaded);
            write_load(file, style, nodes[number].right, radix, loaded);
            write_node(file, style, number);
        }
        for (int bin = 0; bin < radix; bin++)
            if (number == (x[bin].re.node > x[bin].im.node ? x[bin].re.node : x[bin].im.node))
                sound &= write_store(file, style, radix, bin, x[bin]);
    }
    fputs(style->closing, file);
    return sound;
}

int main(int argc, char **argv)
{
    FILE *file = argc == 3 ? fopen(argv[2], "w") : NULL;
    if (!file) {
        fputs("usage: make_butterflies arrays|streams FILE, where FILE can be written\n", stderr);
        return 1;
    }
    const form *style = strcmp(argv[1], "streams") == 0 ? &streams : &arrays;
    for_cpu = style == &streams;
    fprintf(file, "/* Written by tools/make_butterflies.c. */\n%s\n#define INS_EACH_RADIX(X)",
            style->preface);
    for (int radix = 1; radix <= MAX_RADIX; radix++)
        fprintf(file, " X(%d)", radix);
    fputs("\n\n", file);

    bool sound = true;
    for (int radix = 1; radix <= MAX_RADIX; radix++)
        sound &= write_butterfly(file, style, radix);
    return fclose(file) == 0 && sound ? 0 : 1;
}
