package io.mcgd.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests access to the bytes of chunked state. */
class StoredStateTest {
    private final byte[] bytes = {1, 2, 3, 4, 5, 6, 7, 8};
    private final StoredState state = StoredState.of(List.of(
            ByteBuffer.wrap(bytes, 0, 3),
            ByteBuffer.allocate(0),
            ByteBuffer.wrap(bytes, 3, 1),
            ByteBuffer.wrap(bytes, 4, 4)));

    @Test
    void everyRangeEqualsTheRangeOfTheConcatenatedChunks() {
        for (int from = 0; from <= bytes.length; from++) {
            for (int to = from; to <= bytes.length; to++) {
                assertThat(state.copyRange(from, to)).isEqualTo(Arrays.copyOfRange(bytes, from, to));
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"-1, 2", "3, 2", "0, 9"})
    void invalidRangeIsRejected(int from, int to) {
        assertThatThrownBy(() -> state.copyRange(from, to)).isInstanceOf(IndexOutOfBoundsException.class);
    }

    @Test
    void consumingChunksLeavesStateUnchanged() {
        state.getChunks().forEach(chunk -> chunk.limit(0));

        assertThat(state.toByteArray()).isEqualTo(bytes);
    }
}
