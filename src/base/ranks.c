#include "base/ranks.h"

#include "base/numbers.h"

#include <string.h>

static bool is_alone(const ins_ranks *ranks)
{
    return !ranks || ranks->count < 2;
}

static void reach_verdict(ins_ranks *ranks, ins_status status, bool leaving, const ins_error *err)
{
    double news[2] = {status != INS_OK ? ranks->count - ranks->rank : 0, leaving};
    ranks->transport->combine(ranks, INS_MAX_DOUBLES, news, INS_COUNT(news));
    ranks->broken = news[1] > 0;
    if (news[0] == 0) {
        if (ranks->broken && !leaving)
            ranks->failure = ins_fail(&ranks->message, INS_EIO, "a rank has ended before the others");
        return;
    }
    const int first = ranks->count - (int)news[0];
    ranks->failure = status;
    ranks->message = status != INS_OK && err ? *err : (ins_error){"it failed"};
    if (first > 0 && status != INS_ESTOPPED)
        ins_explain(&ranks->message, "rank %d: %s", first, ranks->message.message);
    ranks->transport->broadcast(ranks, first, &ranks->failure, sizeof ranks->failure);
    ranks->transport->broadcast(ranks, first, &ranks->message, sizeof ranks->message);
}

static ins_status agree(ins_ranks *ranks, ins_status status, bool leaving, ins_error *err)
{
    if (is_alone(ranks))
        return status;
    if (ranks->failure == INS_OK)
        reach_verdict(ranks, status, leaving, err);
    if (ranks->failure != INS_OK && err)
        *err = ranks->message;
    return ranks->failure;
}

ins_status ins_agree(ins_ranks *ranks, ins_status status, ins_error *err)
{
    return agree(ranks, status, false, err);
}

void ins_ranks_recover(ins_ranks *ranks)
{
    if (ranks && !ranks->broken)
        ranks->failure = INS_OK;
}

ins_status ins_ranks_leave(ins_ranks *ranks, ins_status status, ins_error *err)
{
    return agree(ranks, status, true, err);
}

ins_status ins_combine(ins_ranks *ranks, ins_combination how, void *values, int64_t count, ins_error *err)
{
    INS_TRY(ins_agree(ranks, INS_OK, err));
    if (!is_alone(ranks))
        ranks->transport->combine(ranks, how, values, count);
    return INS_OK;
}

ins_status ins_broadcast(ins_ranks *ranks, int root, void *bytes, size_t count, ins_error *err)
{
    INS_TRY(ins_agree(ranks, INS_OK, err));
    if (!is_alone(ranks))
        ranks->transport->broadcast(ranks, root, bytes, count);
    return INS_OK;
}

ins_status ins_expect_same(ins_ranks *ranks, const void *bytes, size_t count, const char *complaint,
                           ins_error *err)
{
    bool same = true;
    for (size_t done = 0, size; !is_alone(ranks) && done < count; done += size) {
        char leaders[4096];
        size = (size_t)ins_min(sizeof leaders, (int64_t)(count - done));
        memcpy(leaders, (const char *)bytes + done, size);
        INS_TRY(ins_broadcast(ranks, 0, leaders, size, err));
        same &= memcmp(leaders, (const char *)bytes + done, size) == 0;
    }
    return same ? INS_OK : ins_fail(err, INS_EINPUT, "%s", complaint);
}

ins_status ins_ranks_keep(ins_ranks *ranks, int count, ins_error *err)
{
    INS_TRY(ins_agree(ranks, INS_OK, err));
    if (!ranks)
        return INS_OK;
    if (count < ranks->count)
        ranks->transport->keep(ranks, count);
    return ranks->count ? INS_OK : ins_fail(err, INS_ESTOPPED, "this rank has nothing to do");
}
