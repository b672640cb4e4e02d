package io.mcgd.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.sun.management.ThreadMXBean;
import io.mcgd.base.InputException;
import io.mcgd.base.WireNamed;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests round trips, section versions, decoding errors and the allocation of the writer. */
class StateSerializerTest {
    private enum Color implements WireNamed {
        RED("warm"),
        BLUE("cold");

        private final String wireName;

        Color(String wireName) {
            this.wireName = wireName;
        }

        @Override
        public String getWireName() {
            return wireName;
        }
    }

    /** Version 2 adds {@code height}, which is 9 in state of version 1. */
    private static final class Shape implements Checkpointed {
        private final int version;
        private long width;
        private long height;

        Shape(int version, long width, long height) {
            this.version = version;
            this.width = width;
            this.height = height;
        }

        @Override
        public int getStateVersion() {
            return version;
        }

        @Override
        public void serialize(StateSerializer serializer) {
            serializer.readOrWriteSection("child", child -> child.readOrWrite(0));
            width = serializer.readOrWrite(width);
            height = serializer.getSectionVersion() >= 2 ? serializer.readOrWrite(height) : 9;
        }
    }

    /** Returns a root that has {@code part} as the section {@code outer/inner}. */
    private static Checkpointed nestInSections(Checkpointed part) {
        return root -> root.readOrWriteSection("outer", outer -> outer.readOrWriteSection("inner", part));
    }

    /** Returns a part that consists of {@code count} scalars. */
    private static Checkpointed createScalars(int count) {
        return serializer -> IntStream.range(0, count).forEach(serializer::readOrWrite);
    }

    /** Returns one value of each type. Their contents depend on {@code seed}, and the arrays span several chunks. */
    private static Object[] readOrWriteAllTypes(StateSerializer serializer, int seed) {
        Random random = new Random(seed);
        byte[] bytes = new byte[301 * seed];
        random.nextBytes(bytes);
        return new Object[] {
            serializer.readOrWrite(random.nextLong()),
            serializer.readOrWrite(Integer.MIN_VALUE + seed),
            serializer.readOrWrite(seed == 1),
            serializer.readOrWrite(seed != 1),
            serializer.readOrWrite(random.nextGaussian()),
            serializer.readOrWrite("größe \uD835\uDEFE".repeat(30 * seed)),
            serializer.readOrWrite(bytes),
            serializer.readOrWrite(random.ints(301L * seed).toArray()),
            serializer.readOrWrite(random.longs(301L * seed).toArray()),
            serializer.readOrWrite(random.doubles(601L * seed).toArray()),
            serializer.readOrWrite(new double[] {seed, -0.0, Double.NaN, Double.NEGATIVE_INFINITY}),
            serializer.readOrWrite(new int[seed == 1 ? 0 : 1]),
            serializer.readOrWrite(List.of("", "item" + seed)),
            serializer.readOrWrite(seed == 1 ? Color.BLUE : Color.RED, List.of(Color.values()))
        };
    }

    private static void assertLoadFails(StoredState state, Checkpointed root, String... expectedMessageParts) {
        assertThatThrownBy(() -> StateSerializer.load(state, root))
                .isInstanceOf(InputException.class)
                .hasMessageContainingAll(expectedMessageParts);
    }

    /** The padding moves the first chunk boundary, at 256 bytes, through the section headers and the scalars. */
    @Test
    void everyTypeRoundTripsAcrossChunkBoundaries() {
        for (int paddingLength = 0; paddingLength <= 256; paddingLength++) {
            byte[] padding = new byte[paddingLength];
            List<Object[]> results = new ArrayList<>();
            Checkpointed root = serializer -> {
                serializer.readOrWrite(padding);
                nestInSections(inner -> results.add(readOrWriteAllTypes(inner, inner.isLoading() ? 2 : 1)))
                        .serialize(serializer);
            };
            StoredState state = StateSerializer.save(root);
            StateSerializer.load(state, root);

            assertThat(state.getChunks()).hasSizeGreaterThan(4);
            assertThat(results.get(1)).as("padding of %d bytes", paddingLength).isEqualTo(results.get(0));
        }
    }

    @Test
    void sectionIsStoredAsLittleEndianIdVersionLengthAndFields() {
        StoredState state =
                StateSerializer.save(root -> root.readOrWriteSection("a", part -> part.readOrWrite(0x0102)));

        assertThat(HexFormat.of().formatHex(state.toByteArray()))
                .isEqualTo("010000000000000061" + "0100000000000000" + "0800000000000000" + "0201000000000000");
    }

    @Test
    void onlyUsedPartOfArrayIsStored() {
        StoredState state = StateSerializer.save(root -> root.readOrWrite(new double[] {1, 2, 3}, 2));

        StateSerializer.load(
                state, root -> assertThat(root.readOrWrite(new double[0], 0)).containsExactly(1, 2));
    }

    @ParameterizedTest
    @CsvSource({"1, 9", "2, 4"})
    void version2ClassReadsBothVersions(int storedVersion, long expectedHeight) {
        Shape restored = new Shape(2, 0, 0);

        StateSerializer.load(
                StateSerializer.save(nestInSections(new Shape(storedVersion, 3, 4))), nestInSections(restored));

        assertThat(new long[] {restored.width, restored.height}).containsExactly(3, expectedHeight);
    }

    @Test
    void newerVersionIsRejected() {
        assertLoadFails(
                StateSerializer.save(nestInSections(new Shape(2, 3, 4))),
                nestInSections(new Shape(1, 0, 0)),
                "'outer/inner' (version 2)",
                "reads versions up to 1");
    }

    @Test
    void wrongSectionIdIsRejected() {
        assertLoadFails(
                StateSerializer.save(root -> root.readOrWriteSection("other", createScalars(1))),
                nestInSections(createScalars(1)),
                "section 'outer'",
                "found section 'other'");
    }

    @ParameterizedTest
    @CsvSource({"3, expected more bytes", "1, 8 bytes remain"})
    void sectionWithWrongFieldCountIsRejected(int readFieldCount, String expectedCause) {
        StoredState state = StateSerializer.save(root -> {
            nestInSections(createScalars(2)).serialize(root);
            // A read past the end of the section must not consume this field.
            root.readOrWrite(7);
        });

        assertLoadFails(state, nestInSections(createScalars(readFieldCount)), "'outer/inner'", expectedCause);
    }

    @Test
    void everyTruncationIsRejected() {
        Checkpointed root = nestInSections(createScalars(2));
        StoredState state = StateSerializer.save(root);

        for (int length = 0; length < state.size(); length++) {
            assertLoadFails(StoredState.of(state.copyRange(0, length)), root, "section 'outer'");
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {-1, 1, Integer.MAX_VALUE})
    void arrayLengthOutsideSectionIsRejected(long length) {
        assertLoadFails(
                StateSerializer.save(nestInSections(part -> part.readOrWrite(length))),
                nestInSections(part -> part.readOrWrite(new long[0])),
                "'outer/inner'",
                "stored length " + length);
    }

    @Test
    void loadPrefixSkipsTheRemainingFieldsOfEachSection() {
        StoredState state = StateSerializer.save(root -> {
            nestInSections(createScalars(5)).serialize(root);
            root.readOrWrite(7);
            root.readOrWrite(8);
        });
        List<Integer> values = new ArrayList<>();

        StateSerializer.loadPrefix(state, root -> {
            nestInSections(inner -> values.add(inner.readOrWrite(-1))).serialize(root);
            values.add(root.readOrWrite(-1));
        });

        assertThat(values).containsExactly(0, 7);
    }

    @Test
    void enumIsStoredByWireName() {
        Checkpointed color = nestInSections(part -> part.readOrWrite(Color.RED, List.of(Color.values())));

        assertThat(StateSerializer.save(color).toByteArray())
                .isEqualTo(StateSerializer.save(nestInSections(part -> part.readOrWrite("warm")))
                        .toByteArray());
        assertLoadFails(
                StateSerializer.save(nestInSections(part -> part.readOrWrite("RED"))),
                color,
                "'outer/inner'",
                "'RED' is unknown");
    }

    @Test
    void savingNestedSectionsAllocatesAboutTheStoredSize() {
        double[] values = new double[1 << 20];
        Checkpointed root = nestInSections(nestInSections(part -> part.readOrWrite(values)));
        ThreadMXBean threads = ManagementFactory.getPlatformMXBean(ThreadMXBean.class);
        // Class loading also allocates, so it precedes the measurement.
        StateSerializer.save(root);

        long initialBytes = threads.getCurrentThreadAllocatedBytes();
        StoredState state = StateSerializer.save(root);
        long allocatedBytes = threads.getCurrentThreadAllocatedBytes() - initialBytes;

        assertThat(state.size()).isCloseTo(values.length * Double.BYTES, within(200));
        assertThat(allocatedBytes).isCloseTo(state.size(), withinPercentage(5));
    }
}
