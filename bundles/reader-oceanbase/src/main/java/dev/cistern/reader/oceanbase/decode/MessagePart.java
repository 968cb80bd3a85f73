package dev.cistern.reader.oceanbase.decode;

/** The variable-length parts of a {@link LogMessage}, each of which has a reference in the message's header. */
public enum MessagePart {
    DATABASE(53, 0),
    TABLE(57, 0),
    NAMES(61, 0),
    TYPES(65, 0),
    KEY_TEXT(69, 0),
    OLD_VALUES(89, 0),
    NEW_VALUES(93, 0),
    PRIMARY_KEY(97, 0),
    UNIQUE_KEYS(101, 0),
    CHARSETS(105, 0),
    IDS(113, 0),
    TAIL(117, 0),
    FLAGS(125, 1),
    NOT_NULL(129, 2),
    SIGNED(133, 2),
    LENGTHS(153, 3),
    PRECISIONS(161, 3),
    SCALES(165, 3),
    OLD_ORIGINS(169, 4),
    NEW_ORIGINS(173, 4),
    DIFFS(177, 5);

    /** The offset in the message of the part's 4-byte reference. */
    final int offset;

    /** The first sub-version that has this part. The header's length field is no guide, because it is always 104. */
    final int sinceSubVersion;

    MessagePart(int offset, int sinceSubVersion) {
        this.offset = offset;
        this.sinceSubVersion = sinceSubVersion;
    }
}
