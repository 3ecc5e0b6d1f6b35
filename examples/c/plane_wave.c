/* Sends a plane wave of 1 MHz through water, at two amplitudes, and prints what a sensor sees. */
#include <insonify.h>

#include <stdio.h>

static ins_error error;

static bool put(ins_job *job, const char *name, int rank, const int64_t *shape, const double *data)
{
    return ins_job_put(job, name, &(ins_values){INS_FLOAT64, rank, shape, data}, &error) == INS_OK;
}

static bool put_number(ins_job *job, const char *name, double value)
{
    return put(job, name, 0, NULL, &value);
}

/* The grid has one row, and is periodic along y. */
static bool describe(ins_job *job)
{
    const int64_t two[] = {2};
    return put(job, "shape", 1, two, (double[]){88, 1}) && put(job, "pml_size", 1, two, (double[]){20, 0}) &&
           put_number(job, "spacing", 1e-4) && put_number(job, "sound_speed", 1500) &&
           put_number(job, "steps", 600) && put_number(job, "source_frequency", 1e6) &&
           put(job, "source_points", 1, two, (double[]){8, 0}) &&
           put(job, "sensor_points", 1, two, (double[]){60, 0}) &&
           ins_job_set(job, "p_max", NULL, &error) == INS_OK;
}

static bool send(ins_job *job, double pascals)
{
    if (!put_number(job, "source_p", pascals) || ins_job_run_in_memory(job, &error) != INS_OK)
        return false;
    const float *peak = ins_job_result(job, "p_max")->values.data;
    printf("Sent %.0f kPa, and saw %.0f kPa\n", pascals / 1e3, peak[0] / 1e3);
    return true;
}

int main(void)
{
    ins_job *job;
    const bool done =
        ins_job_create(&job, &error) == INS_OK && describe(job) && send(job, 2e4) && send(job, 5e4);
    if (!done)
        fprintf(stderr, "%s\n", error.message);
    ins_job_destroy(job);
    return !done;
}
