package dev.cistern.storage.mvstore;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.api.storage.DamagedLogException;
import dev.cistern.api.storage.LogOptions;
import dev.cistern.api.storage.LogReplica;
import dev.cistern.api.storage.LogStatus;
import dev.cistern.api.storage.Replicator;
import dev.cistern.storage.mvstore.io.ConsumerFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.SortedMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Replicas of one log, with a list of changes in place of Raft. */
class ReplicationTest {
    private static final LogOptions OPTIONS =
            new LogOptions(Duration.ofHours(1), Long.MAX_VALUE, Duration.ZERO, 64 << 10, true, false);

    private final List<byte[]> committed = new ArrayList<>(List.of(new byte[0]));
    private final List<Member> members = new ArrayList<>();
    private final AtomicLong nowMillis = new AtomicLong(1_000_000);
    private Member leader;
    private int exports;

    @TempDir
    Path root;

    private final class Member implements Replicator {
        final Path folder = root.resolve("member" + members.size());
        SegmentedLog log;
        LogReplica replica;
        TestLog test;
        int applied;

        /** The index from which a restart replays, as a Raft snapshot would say. */
        int snapshot;

        Member() {
            members.add(this);
            open();
        }

        void open() {
            log = SegmentedLog.open(
                    folder, "the log", OPTIONS, () -> Instant.ofEpochMilli(nowMillis.get()), closed -> {});
            replica = log.replicateWith(this);
            replica.changeLeader();
            test = new TestLog(log);
            applied = snapshot;
        }

        void applyUpTo(int index) {
            while (applied < index) {
                applied++;
                replica.apply(applied, committed.get(applied));
            }
        }

        void lead() {
            if (leader != null) {
                leader.test.writer.close();
            }
            leader = this;
            applyUpTo(committed.size() - 1);
            test.reopenWriter();
        }

        void installFrom(Member other) throws IOException {
            Path exported = Files.createDirectory(root.resolve("export" + exports++));
            other.replica.export(log.status().nextOffset(), exported);
            replica.install(exported);
            snapshot = other.applied;
            applied = snapshot;
        }

        @Override
        public void replicate(byte[] change) {
            committed.add(change);
            leader.applyUpTo(committed.size() - 1);
            applyUpTo(committed.size() - 1);
        }

        @Override
        public Optional<Consumer<byte[]>> asLeader() {
            return leader == this ? Optional.of(this::replicate) : Optional.empty();
        }
    }

    @AfterEach
    void close() {
        members.forEach(member -> member.log.close());
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4})
    void replicasAreEqualThroughLagsRestartsSnapshotsRetentionAndNewLeaders(long seed) throws IOException {
        Random random = new Random(seed);
        Member first = founder();
        new Member().installFrom(first);
        new Member().installFrom(first);
        for (int step = 0; step < 60; step++) {
            Member member = members.get(random.nextInt(3));
            switch (member == leader ? 0 : random.nextInt(7)) {
                case 0 -> leader.test.appendEachSynced(1 + random.nextInt(3), 1 + random.nextInt(60));
                case 1 -> member.applyUpTo(member.applied + random.nextInt(committed.size() - member.applied));
                case 2 -> {
                    member.log.close();
                    member.open();
                }
                case 3 -> member.installFrom(leader);
                case 4 -> member.lead();
                case 5 ->
                    leader.log.putConsumerOffset("app", leader.log.status().nextOffset());
                default -> {
                    nowMillis.addAndGet(Duration.ofMinutes(25).toMillis());
                    members.forEach(each -> each.test.maintain());
                }
            }
        }
        leader.test.appendEachSynced(1, 1);

        LogStatus expected = leader.log.status();
        SortedMap<String, Long> consumers = leader.log.consumerOffsets();
        for (Member member : members) {
            member.lead();
            member.test.verify();
            assertThat(member.log.verify().nextOffset()).isEqualTo(expected.nextOffset());
            assertThat(member.log.status().firstOffset()).isEqualTo(expected.firstOffset());
            assertThat(member.log.consumerOffsets()).isEqualTo(consumers);
        }
    }

    @Test
    void aNewLeaderDiscardsTheUnfinishedTransactionOfTheOldOne() throws IOException {
        Member old = founder();
        Member next = new Member();
        next.installFrom(old);
        old.test.appendEachSynced(1, 1);
        int before = committed.size();
        old.test.appendEachSynced(1, 6000);
        old.log.close();
        committed.subList(before + 1, committed.size()).clear();
        next.applyUpTo(before);
        assertThat(next.replica.hasUnfinishedTransaction()).isTrue();
        assertThat(next.log.status().nextOffset()).isEqualTo(3);

        next.lead();
        next.test.appendEachSynced(1, 2);

        next.test.verify();
        assertThat(next.log.status().nextOffset()).isEqualTo(7);
    }

    @Test
    void aReplayNeverMovesAConsumerBack() {
        Member member = founder();
        member.test.appendEachSynced(2, 1);
        member.log.putConsumerOffset("app", 3);
        int first = member.applied;
        member.log.putConsumerOffset("app", 6);
        member.log.close();

        member.open();
        member.applyUpTo(first);

        assertThat(member.log.consumerOffsets()).containsEntry("app", 6L);
    }

    @Test
    void aCommitThatWasHeldUpDoesNotUndoALaterOne() {
        Member member = founder();
        member.test.appendEachSynced(2, 1);
        member.log.putConsumerOffset("app", 3);
        byte[] heldUp = committed.get(member.applied);
        member.log.putConsumerOffset("app", 6);

        member.replicate(heldUp);

        assertThat(member.log.consumerOffsets()).containsEntry("app", 6L);
    }

    @Test
    void aMemberThatIsBehindCommitsAndRemovesButUndoesNoLaterCommit() throws IOException {
        Member first = founder();
        first.test.appendEachSynced(3, 1);
        Member behind = new Member();
        behind.installFrom(first);

        first.log.putConsumerOffset("app", 3);
        behind.log.putConsumerOffset("app", 6);
        assertThat(first.log.consumerOffsets()).containsEntry("app", 6L);

        first.log.putConsumerOffset("app", 9);
        assertThatThrownBy(() -> behind.log.putConsumerOffset("app", 7)).hasMessageContaining("another request");
        assertThat(first.log.consumerOffsets()).containsEntry("app", 9L);

        first.log.putConsumerOffset("app", 3);
        behind.log.removeConsumer("app");
        assertThat(first.log.consumerOffsets()).isEmpty();
    }

    @Test
    void offsetsAreStoredBeforeRetentionPassesTheirOldValues() {
        Member member = founder();
        member.log.putConsumerOffset("app", 0);
        member.replica.flush();
        member.test.appendEachSynced(4, 80);
        member.log.putConsumerOffset("app", member.log.status().nextOffset());
        nowMillis.addAndGet(Duration.ofDays(1).toMillis());

        member.test.maintain();

        assertThat(member.log.status().firstOffset())
                .isPositive()
                .isLessThanOrEqualTo(ConsumerFile.Replicated.readFrom(member.folder)
                        .offsets()
                        .get("app"));
    }

    @Test
    void aFollowerKeepsWhatItsLeaderStillServes() throws IOException {
        Member first = founder();
        Member follower = new Member();
        follower.installFrom(first);
        first.test.appendEachSynced(4, 80);
        follower.applyUpTo(committed.size() - 1);
        nowMillis.addAndGet(Duration.ofDays(1).toMillis());

        follower.test.maintain();
        assertThat(follower.log.status().firstOffset()).isZero();

        first.test.maintain();
        follower.applyUpTo(committed.size() - 1);
        follower.test.maintain();
        assertThat(follower.log.status().firstOffset())
                .isPositive()
                .isEqualTo(first.log.status().firstOffset());
        assertThat(follower.log.holds(0)).isFalse();
    }

    @Test
    void aDamagedSegmentIsNotExported() throws IOException {
        Member first = founder();
        first.test.appendEachSynced(3, 80);
        Path sealed = TestLog.segmentsIn(first.folder).get(0);
        byte[] bytes = Files.readAllBytes(sealed);
        bytes[bytes.length / 2] ^= 1;
        Files.write(sealed, bytes);

        assertThatThrownBy(() -> new Member().installFrom(first)).isInstanceOf(DamagedLogException.class);
        assertThat(first.replica.isDamaged()).isTrue();
    }

    private Member founder() {
        Member first = new Member();
        first.replica.startHistory();
        first.lead();
        return first;
    }
}
