// Declares the part of OceanBase's message library that Cistern's program uses.
#pragma once
#include <cstddef>

namespace oceanbase {
namespace logmessage {

class LogMsgBuf {};

class ILogRecord {
  public:
    virtual ~ILogRecord() {}
    virtual const char *toString(size_t *size, LogMsgBuf *buffer, bool reserveMemory) = 0;
};

}  // namespace logmessage
}  // namespace oceanbase
