/* libFuzzer's entry to every reader of the doctor. Inputs are recognised by content, so the seeds decide
 * which reader a run explores. tests/doctor/fuzz.sh builds and runs it. */
#include "doctor/doctor.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const ins_doctor_input input = {"input", size ? bytes : (const uint8_t *)"", size};
    /* An option keeps the machine out of it. */
    const ins_doctor_request request = {"sm_60,sm_90", size % 2 ? "535.104.05" : NULL,
                                        size % 3 ? NULL : "12.4", &input, 1};
    ins_diagnosis *diagnosis;
    if (ins_diagnose(&request, &diagnosis, NULL) != INS_OK)
        abort();
    for (int i = 0; i < diagnosis->finding_count; i++) {
        const ins_finding *finding = diagnosis->findings[i];
        if (!*finding->fix || strpbrk(finding->cause, "\n\033") || strstr(finding->cause, "PCRE2 error"))
            abort();
    }
    ins_diagnosis_free(diagnosis);
    return 0;
}
