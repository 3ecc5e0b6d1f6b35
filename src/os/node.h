/* For processes that share a machine, as the ranks of an MPI job do. Only on systems where that program is
 * built. */
#ifndef INS_OS_NODE_H
#define INS_OS_NODE_H

/* A number from 0 that is the same in processes that may run on the same cores. */
int ins_cores_mark(void);

/* ins_default_threads for one of several processes, itself counted. */
int ins_threads_among(int on_its_cores, int on_its_machine);

void ins_sleep(double seconds);

#endif
