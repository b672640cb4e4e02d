package io.mcgd.kafka.train;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A learner's first message to the merger, so that snapshots include the offset of a partition that stays idle. */
record StartOffsetMessage(int partition, long offset) {
    private static final Pattern MESSAGE_PATTERN =
            Pattern.compile("\\{\"partition\":(\\d{1,9}),\"start\":(\\d{1,18})}");
    private static final int MAX_MESSAGE_BYTES = 64;

    byte[] encode() {
        return ("{\"partition\":" + partition + ",\"start\":" + offset + "}").getBytes(UTF_8);
    }

    /** Returns empty if {@code record} is another kind of message, such as a model. */
    static Optional<StartOffsetMessage> decode(byte[] record) {
        return Optional.of(MESSAGE_PATTERN.matcher(
                        new String(record, 0, Math.min(record.length, MAX_MESSAGE_BYTES), UTF_8)))
                .filter(Matcher::matches)
                .map(matcher ->
                        new StartOffsetMessage(Integer.parseInt(matcher.group(1)), Long.parseLong(matcher.group(2))));
    }
}
