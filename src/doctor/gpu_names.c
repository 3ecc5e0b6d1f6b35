/* The architecture of a GPU from its name, as nvidia-smi prints it. */
#include "base/numbers.h"
#include "doctor/setup.h"

/* The first row that matches decides. Narrow tables cut names short, so digits at the end are optional. */
static const struct {
    const char *pattern;
    int sm;
} names[] = {
    {"(?i)\\bGB10\\b", 121},
    {"(?i)RTX PRO|RTX\\s*50[5-9]", 120},
    {"(?i)\\bThor\\b|\\bT[45]000\\b", 110},
    {"(?i)\\bG?B300\\b", 103},
    {"(?i)\\bG?B[12]00\\b", 100},
    {"(?i)\\bG?H(100|200|800|20)\\b", 90},
    {"(?i)\\bL(2|4|20|40S?)\\b|RTX\\s*40[5-9]|RTX \\d+ (SFF )?Ada", 89},
    {"(?i)\\bOrin\\b", 87},
    {"(?i)\\bA(2|10G?|16|40)\\b|RTX\\s*30[5-9]|RTX A\\d", 86},
    {"(?i)\\bA(100|800|30)\\b", 80},
    {"(?i)\\bT(4G?|[456]00|550|1000|1200|2000)\\b|RTX\\s*20[6-8]|GTX\\s*16[3-6]|Quadro RTX|TITAN RTX", 75},
    {"(?i)\\bXavier\\b", 72},
    {"(?i)\\bG?V100S?\\b|TITAN V\\b", 70},
    {"(?i)\\bTX2\\b", 62},
    {"(?i)\\bG?P100\\b", 60},
    {"(?i)GTX TITAN X\\b|\\bM(4|6|40|60)\\b|GTX\\s*9([78]0|[56]0\\b)|Quadro M[2-6]000\\b", 52},
    {"(?i)\\bP(4|6|40)\\b|GTX\\s*10[5-8]|GT\\s*1030|TITAN Xp?\\b|Quadro P\\d", 61},
    {"(?i)Jetson Nano|Tegra X1", 53},
    {"(?i)GTX\\s*(750|9[56]0M)|Quadro K(620|1200|2200)\\b|\\bM10\\b", 50},
    {"(?i)\\bK80\\b", 37},
    {"(?i)\\bK[24]0[a-z]{0,2}\\b|GTX\\s*780\\b|GTX TITAN(?!\\s*\\.)|Quadro K(6000|5200)\\b", 35},
    {"(?i)\\bK10\\b|GTX\\s*(6[6-9]0|7[67]0)\\b|Quadro K[245]000\\b", 30},
    {"(?i)\\b[CM]20(50|7[05]|90)\\b|GTX\\s*[45][78]0\\b", 20},
};

int dr_sm_of_gpu_name(dr_pool *pool, const char *name)
{
    for (int i = 0; i < INS_COUNT(names); i++)
        if (dr_matches(pool, names[i].pattern, name))
            return names[i].sm;
    return 0;
}
