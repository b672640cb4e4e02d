package io.mcgd.tools.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.mcgd.base.InputException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests the persistence, directory lock and port check of the embedded broker. */
class EmbeddedBrokerTest {
    @TempDir
    Path directory;

    @Test
    void persistsDataAcrossRestartAndLocksDirectory() {
        try (EmbeddedBroker broker = EmbeddedBroker.start(0, directory)) {
            new TestKafka(broker.getAddress()).send("kept", List.of("one", "two"));

            assertThatThrownBy(() -> EmbeddedBroker.start(0, directory))
                    .isInstanceOf(InputException.class)
                    .hasMessageContaining("another broker is using");
        }
        try (EmbeddedBroker broker = EmbeddedBroker.start(0, directory)) {
            assertThat(new TestKafka(broker.getAddress()).readValues("kept")).containsExactly("one", "two");
        }
    }

    @Test
    void portInUseErrorIncludesAddress() throws IOException {
        try (ServerSocket boundSocket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            assertThatThrownBy(() -> EmbeddedBroker.start(boundSocket.getLocalPort(), directory))
                    .isInstanceOf(InputException.class)
                    .hasMessageContaining("cannot listen on 127.0.0.1:" + boundSocket.getLocalPort());
        }
    }
}
