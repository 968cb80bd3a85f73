// Runs OceanBase's libobcdc for one Cistern store, and passes its log messages on.
//
// Arguments: FOLDER START_SECONDS FIRST_TIMEOUT_SECONDS IDLE_TIMEOUT_SECONDS
// Input:     the library's configuration file and a zero byte. The end of the input ends the program.
// Output:    frames of count:4 length:4 content, big-endian. The content is that many log messages, or an error's text if the
//            count is -1.
//
// No call passes a type of the C++ library to libobcdc, so the compiler need not have the vendor's ABI.
#include <arpa/inet.h>
#include <fcntl.h>
#include <ftw.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <string>
#include <vector>

#include "libobcdc.h"
#include "oblogmsg/LogMsgBuf.h"

namespace {

const int LIBRARY_TIMEOUT = -4012;
const int64_t WAIT_MICROS = 100000;
const size_t FRAME_BYTES = 1 << 20;
const uint32_t ERROR_FRAME = 0xFFFFFFFF;

int frames;
std::mutex framesLock;

void send(uint32_t count, const std::string &content) {
    uint32_t header[] = {htonl(count), htonl(content.size())};
    std::string frame = std::string(reinterpret_cast<char *>(header), sizeof header) + content;
    std::lock_guard<std::mutex> guard(framesLock);
    for (size_t sent = 0; sent < frame.size();) {
        ssize_t written = write(frames, frame.data() + sent, frame.size() - sent);
        if (written < 0) _exit(1);
        sent += written;
    }
}

void require(int code, const std::string &step) {
    if (code != 0) {
        send(ERROR_FRAME, step + " (error " + std::to_string(code) + ")");
        _exit(1);
    }
}

// The library calls this on its own threads.
void onError(const oceanbase::libobcdc::ObCDCError &error) {
    if (error.level_ == oceanbase::libobcdc::ObCDCError::ERR_ABORT) {
        require(error.errno_ ? error.errno_ : -1, error.errmsg_ ? error.errmsg_ : "It has stopped");
    }
}

// An alarm ends the process if the library is silent for too long, even if it hangs in a call.
void readLog(const std::string &configuration, uint64_t startSeconds, unsigned firstTimeout, unsigned idleTimeout) {
    // The file has the password, so it exists only in memory.
    int file = syscall(SYS_memfd_create, "libobcdc.conf", 0);
    require(write(file, configuration.data(), configuration.size()) < 0, "Its configuration cannot be written");
    alarm(firstTimeout);
    oceanbase::libobcdc::ObCDCFactory factory;
    oceanbase::libobcdc::IObCDCInstance *library = factory.construct_obcdc();
    require(library == nullptr, "It cannot be created");
    require(library->init(("/proc/self/fd/" + std::to_string(file)).c_str(), startSeconds, onError), "It cannot start");
    require(library->launch(), "It cannot launch");

    oceanbase::logmessage::LogMsgBuf buffer;
    std::string messages;
    for (uint32_t count = 0;;) {
        ICDCRecord *record = nullptr;
        int code = library->next_record(&record, count == 0 ? WAIT_MICROS : 0);
        if (code != LIBRARY_TIMEOUT) {
            require(code, "It cannot read the next record");
            size_t size = 0;
            const char *message = record->toString(&size, &buffer, true);
            require(message == nullptr, "A record cannot be serialized");
            messages.append(message, size);
            count++;
            library->release_record(record);
        }
        if (count > 0 && (code == LIBRARY_TIMEOUT || messages.size() >= FRAME_BYTES)) {
            // A store that is slow to read must not count as a silent library.
            alarm(0);
            send(count, messages);
            alarm(idleTimeout);
            messages.clear();
            count = 0;
        }
    }
}

int removeEntry(const char *path, const struct stat *, int, struct FTW *) {
    return remove(path);
}

}  // namespace

// The library runs in a second process, so that this one can still delete its folder after killing it.
int main(int count, char **arguments) {
    if (count != 5 || chdir(arguments[1]) != 0) return 2;
    std::string configuration;
    for (char next; read(STDIN_FILENO, &next, 1) == 1 && next != '\0';) configuration += next;

    // The library prints to standard output too.
    frames = dup(STDOUT_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    int alive[2];
    pid_t supervisor = getpid();
    pid_t worker = pipe(alive) == 0 ? fork() : -1;
    if (worker == 0) {
        if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != supervisor) _exit(1);
        readLog(configuration, strtoull(arguments[2], nullptr, 10), atoi(arguments[3]), atoi(arguments[4]));
    }

    int status = 0;
    if (worker > 0) {
        // Ctrl-C in Cistern's terminal reaches this process too, which must live to clean up.
        for (int stop : {SIGINT, SIGTERM, SIGHUP}) signal(stop, SIG_IGN);
        close(alive[1]);
        struct pollfd ends[] = {{STDIN_FILENO, POLLIN, 0}, {alive[0], POLLIN, 0}};
        poll(ends, 2, -1);
        kill(worker, SIGKILL);
        waitpid(worker, &status, 0);
    }
    nftw(arguments[1], removeEntry, 16, FTW_DEPTH | FTW_PHYS);
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : 1;
}
