/* insonify: k-space simulation of ultrasound and acoustics. */
#ifndef INSONIFY_H
#define INSONIFY_H

/* Values are never renumbered or reused. */
typedef enum {
    INS_OK = 0,
    INS_EINPUT = 1,    /* a file, value or option is wrong */
    INS_ENOMEM = 2,    /* the host or the GPU has too little memory */
    INS_EIO = 3,       /* a file could not be read or written */
    INS_EDEVICE = 4,   /* the GPU cannot be used */
    INS_EUNSTABLE = 5, /* the fields grew without bound */
} ins_status;

/* Why a call failed, as UTF-8. Every function accepts NULL in its place. */
typedef struct {
    char message[1024];
} ins_error;

#endif
