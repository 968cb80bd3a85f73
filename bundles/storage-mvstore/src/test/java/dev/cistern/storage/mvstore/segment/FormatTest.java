package dev.cistern.storage.mvstore.segment;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.model.Position;
import dev.cistern.storage.mvstore.io.Checksums;
import dev.cistern.storage.mvstore.io.ConsumerFile;
import dev.cistern.storage.mvstore.io.DiskSpace;
import dev.cistern.storage.mvstore.io.TaggedFields;
import dev.cistern.storage.mvstore.recovery.LogRepairer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The hexadecimal constants are the bytes of a real store of format version 1. They must never change. */
class FormatTest {
    private static final String MANIFEST =
            "012434376365633163302d353534652d343935622d396338362d66653438303161373264383701001c00000054ea2d32";
    private static final String CONSUMERS = "010762696c6c696e6707e5ee4222";
    private static final String CHECKPOINT = "011c96fbc8a9cedcb10605fea4a2e5aa34e4b3a2e5aa34d4094401056d7973716c2464"
            + "363336636637362d303034392d313166322d616463332d3032666330303030303030310d62696e6c6f672e303030303031"
            + "a5c7f28201f7fcb8d9061762696e6c6f672e3030303030313a323734353036363631e82fb174";
    private static final int REQUIRED_TAG = 1000;
    private static final int IGNORABLE_TAG = 1001;
    private static final byte[] VALUE = {4, 2};
    private static final HexFormat HEX = HexFormat.of();

    @TempDir
    Path folder;

    @Test
    void aVersionOneManifestIsReadAndWrittenUnchanged() throws IOException {
        Path file = Files.write(folder.resolve("manifest"), HEX.parseHex(MANIFEST));
        Manifest manifest = Manifest.readFrom(folder);
        assertThat(manifest.logId()).isEqualTo("47cec1c0-554e-495b-9c86-fe4801a72d87");
        assertThat(manifest.segments()).containsExactly(new SegmentInfo(1, 0, 28, 0, 0, false));

        Files.delete(file);
        manifest.writeTo(folder);
        assertThat(file).hasBinaryContent(HEX.parseHex(MANIFEST));
    }

    @Test
    void aVersionOneCheckpointIsReadAndWrittenUnchanged() {
        Checkpoint checkpoint = Checkpoint.decode(folder, Checksums.verify("checkpoint", HEX.parseHex(CHECKPOINT)));
        assertThat(checkpoint.nextOffset()).isEqualTo(28);
        assertThat(checkpoint.position().text()).isEqualTo("binlog.000001:274506661");
        assertThat(HEX.formatHex(Checksums.append("checkpoint", checkpoint.encode())))
                .isEqualTo(CHECKPOINT);
    }

    @Test
    void versionOneConsumerOffsetsAreReadAndWrittenUnchanged() throws IOException {
        new ConsumerFile(folder, new DiskSpace(folder)).put("billing", 7, () -> {});
        assertThat(folder.resolve("consumers")).hasBinaryContent(HEX.parseHex(CONSUMERS));
        assertThat(ConsumerFile.offsetsIn(folder)).isEqualTo(Map.of("billing", 7L));
    }

    @Test
    void knownFieldsAreReadBack() {
        TaggedFields written = TaggedFields.NONE.with(3, new byte[0]).with(2, VALUE);
        byte[] header = written.encodeHeader().toByteArray();
        assertThat(HEX.formatHex(header)).isEqualTo("0202" + "02020402" + "0300");

        TaggedFields read = TaggedFields.decodeHeader(folder, new ByteReader(header), Set.of(2, 3, 4));
        assertThat(read.get(2)).contains(VALUE);
        assertThat(read.get(3)).contains(new byte[0]);
        assertThat(read.get(4)).isEmpty();
    }

    @Test
    void anUnknownIgnorableFieldIsDropped() {
        manifestWith(IGNORABLE_TAG).writeTo(folder);
        assertThat(Manifest.readFrom(folder))
                .isEqualTo(new Manifest("id", List.of(SegmentInfo.empty(1, 0)), TaggedFields.NONE));
        assertThat(readBack(checkpointWith(IGNORABLE_TAG))).isEqualTo(Checkpoint.NEW_LOG);
    }

    @Test
    void anUnknownRequiredFieldIsRejectedAndNotRepairedAsDamage() {
        assertThatThrownBy(() -> readBack(checkpointWith(REQUIRED_TAG))).hasMessageContaining("required field 1000");
        manifestWith(REQUIRED_TAG).writeTo(folder);
        assertThatThrownBy(() -> LogRepairer.repair(folder, "id", false, 0))
                .isExactlyInstanceOf(CisternException.class)
                .hasMessageContainingAll("manifest has the required field 1000", "release of Cistern");
    }

    @Test
    void fieldsSurviveANewPositionAndARoll() {
        Checkpoint next =
                checkpointWith(REQUIRED_TAG).at(Position.of(VALUE, "later")).forNextSegment();
        assertThat(next.fields().get(REQUIRED_TAG)).contains(VALUE);
        Manifest rolled =
                manifestWith(REQUIRED_TAG).replacing(SegmentInfo.empty(1, 0), List.of(SegmentInfo.empty(2, 0)));
        assertThat(rolled.fields().get(REQUIRED_TAG)).contains(VALUE);
    }

    private Checkpoint readBack(Checkpoint checkpoint) {
        return Checkpoint.decode(folder, new ByteReader(checkpoint.encode().toByteArray()));
    }

    private static Manifest manifestWith(int tag) {
        return new Manifest("id", List.of(SegmentInfo.empty(1, 0)), TaggedFields.NONE.with(tag, VALUE));
    }

    private static Checkpoint checkpointWith(int tag) {
        return new Checkpoint(0, Long.MIN_VALUE, 1, 0, 0, 0, null, TaggedFields.NONE.with(tag, VALUE));
    }
}
