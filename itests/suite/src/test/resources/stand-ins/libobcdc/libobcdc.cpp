// Stands in for libobcdc. It takes ready log messages from OceanBaseStandIn at the configured tenant_endpoint.
// Like the real library, it prints to standard output, and copies its configuration into the working folder.
#include "libobcdc/libobcdc.h"

#include <arpa/inet.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <fstream>
#include <iostream>
#include <sstream>
#include <string>

using namespace oceanbase::libobcdc;

namespace {

struct Record : ICDCRecord {
    std::string bytes;

    const char *toString(size_t *size, oceanbase::logmessage::LogMsgBuf *, bool) override {
        *size = bytes.size();
        return bytes.data();
    }
};

class Instance : public IObCDCInstance {
    int server = socket(AF_INET, SOCK_STREAM, 0);
    void (*reportError)(const ObCDCError &) = nullptr;

    bool receive(void *into, size_t size) { return recv(server, into, size, MSG_WAITALL) == static_cast<ssize_t>(size); }

  public:
    int init(const char *configurationFile, uint64_t startSeconds, void (*onError)(const ObCDCError &)) override {
        reportError = onError;
        std::stringstream file;
        file << std::ifstream(configurationFile).rdbuf();
        std::string configuration = file.str();
        std::cout << "libobcdc is starting" << std::endl;
        mkdir("etc", 0755);
        std::ofstream("etc/libobcdc.conf") << configuration;

        std::string key = "tenant_endpoint=127.0.0.1:";
        sockaddr_in address = {};
        address.sin_family = AF_INET;
        address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
        address.sin_port = htons(std::stoi(configuration.substr(configuration.find(key) + key.size())));
        std::string request = "L\nstart_seconds=" + std::to_string(startSeconds) + "\n" + configuration + "\n";
        bool failed = connect(server, reinterpret_cast<sockaddr *>(&address), sizeof address) != 0
                || write(server, request.data(), request.size()) < 0;
        return failed ? -4006 : 0;
    }

    int launch() override { return 0; }

    int next_record(ICDCRecord **next, int64_t timeoutMicros) override {
        pollfd readable = {server, POLLIN, 0};
        if (poll(&readable, 1, timeoutMicros / 1000) == 0) return -4012;
        Record *record = new Record;
        *next = record;
        uint32_t size;
        if (receive(&size, sizeof size)) {
            record->bytes.resize(ntohl(size));
            if (receive(&record->bytes[0], record->bytes.size())) return 0;
        }
        reportError({ObCDCError::ERR_ABORT, -4233, "The log cannot be fetched"});
        return -4114;
    }

    void release_record(ICDCRecord *record) override { delete record; }
};

}  // namespace

IObCDCInstance *ObCDCFactory::construct_obcdc() { return new Instance; }
