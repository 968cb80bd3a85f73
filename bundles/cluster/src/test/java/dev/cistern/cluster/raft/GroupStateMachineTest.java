package dev.cistern.cluster.raft;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.api.CisternException;
import dev.cistern.cluster.members.SerialTask;
import java.nio.file.Path;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GroupStateMachineTest {
    @Test
    void aFailureIsKeptFromRatisAndNothingIsAppliedAfterIt(@TempDir Path folder) {
        AtomicInteger attempts = new AtomicInteger();
        ReplicatedState fullDisk = new EmptyState() {
            @Override
            public void changeLeader() {
                attempts.incrementAndGet();
                throw CisternException.retry("The disk is full", "Make room");
            }
        };
        GroupStateMachine machine = new GroupStateMachine(
                new UUID(1, 1),
                fullDisk,
                folder,
                new Transfers(folder.resolve("transfers"), member -> null),
                new SerialTask("download", Runnable::run));

        machine.notifyTermIndexUpdated(1, 1);
        machine.notifyTermIndexUpdated(2, 2);

        assertThat(machine.failure().orElseThrow()).hasMessageContaining("The disk is full");
        assertThat(attempts).hasValue(1);
        assertThat(machine.whenApplied(1)).isNotDone();
    }
}
