// Declares the part of libobcdc's interface that Cistern's program uses.
#pragma once
#include <cstdint>

#include "oblogmsg/LogMsgBuf.h"

typedef oceanbase::logmessage::ILogRecord ICDCRecord;

namespace oceanbase {
namespace libobcdc {

struct ObCDCError {
    enum ErrLevel { ERR_WARN, ERR_ABORT } level_;
    int errno_;
    const char *errmsg_;
};

class IObCDCInstance {
  public:
    virtual ~IObCDCInstance() {}
    virtual int init(const char *configurationFile, uint64_t startSeconds, void (*onError)(const ObCDCError &)) = 0;
    virtual int launch() = 0;
    virtual int next_record(ICDCRecord **record, int64_t timeoutMicros) = 0;
    virtual void release_record(ICDCRecord *record) = 0;
};

class ObCDCFactory {
  public:
    IObCDCInstance *construct_obcdc();
};

}  // namespace libobcdc
}  // namespace oceanbase
