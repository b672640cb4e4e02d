package io.mcgd.kafka.train;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.mcgd.tools.broker.TestKafka;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.protocol.ApiKeys;

/** A loopback proxy between clients and brokers that can delay or drop a selected request or its response. */
final class FaultInjectingProxy implements AutoCloseable {
    enum Direction {
        REQUEST,
        REPLY
    }

    /** Intercepts one message, and blocks its connection until the message is forwarded or dropped. */
    static final class RequestInterceptor {
        private final String clientIdPrefix;
        private final ApiKeys api;
        private final Direction direction;
        private final CompletableFuture<String> interceptedClientId = new CompletableFuture<>();
        private final CompletableFuture<Boolean> forwardDecision = new CompletableFuture<>();

        private RequestInterceptor(String clientIdPrefix, ApiKeys api, Direction direction) {
            this.clientIdPrefix = clientIdPrefix;
            this.api = api;
            this.direction = direction;
        }

        /** Waits until a message is intercepted, and returns its client id. */
        String awaitIntercept() {
            return interceptedClientId
                    .orTimeout(TestKafka.TIMEOUT.toSeconds(), TimeUnit.SECONDS)
                    .join();
        }

        void forwardMessage() {
            forwardDecision.complete(true);
        }

        /** Discards the message and closes the connection. */
        void dropMessage() {
            forwardDecision.complete(false);
        }
    }

    private record Request(short apiKey, String clientId) {}

    private final List<ServerSocket> listeners = new ArrayList<>();
    private final List<RequestInterceptor> interceptors = new CopyOnWriteArrayList<>();
    private final ExecutorService executor = Executors.newCachedThreadPool();

    /** Opens a listener that forwards to {@code port}, and returns the listener's port. */
    int listenAndForwardTo(int port) throws IOException {
        ServerSocket listener = new ServerSocket(0, 200, InetAddress.getLoopbackAddress());
        listeners.add(listener);
        executor.execute(() -> {
            try {
                while (true) {
                    Socket client = listener.accept();
                    executor.execute(() -> proxyConnection(client, port));
                }
            } catch (IOException closed) {
                // The proxy has been closed.
            }
        });
        return listener.getLocalPort();
    }

    /** Intercepts the next message of type {@code api} from a client whose id starts with {@code clientIdPrefix}. */
    RequestInterceptor addInterceptor(String clientIdPrefix, ApiKeys api, Direction direction) {
        RequestInterceptor interceptor = new RequestInterceptor(clientIdPrefix, api, direction);
        interceptors.add(interceptor);
        return interceptor;
    }

    private void proxyConnection(Socket client, int port) {
        Map<Integer, Request> requests = new ConcurrentHashMap<>();
        try (client;
                Socket broker = new Socket(InetAddress.getLoopbackAddress(), port)) {
            executor.execute(() -> forwardFrames(broker, client, Direction.REPLY, requests));
            forwardFrames(client, broker, Direction.REQUEST, requests);
        } catch (IOException brokerUnreachable) {
            // The client sees its connection close.
        }
    }

    private void forwardFrames(Socket source, Socket destination, Direction direction, Map<Integer, Request> requests) {
        try (source;
                destination) {
            destination.setTcpNoDelay(true);
            DataInputStream in = new DataInputStream(source.getInputStream());
            while (true) {
                int size = in.readInt();
                byte[] frame =
                        ByteBuffer.allocate(Integer.BYTES + size).putInt(size).array();
                in.readFully(frame, Integer.BYTES, size);
                if (!shouldForward(
                        parseHeader(ByteBuffer.wrap(frame, Integer.BYTES, size), direction, requests), direction)) {
                    return;
                }
                destination.getOutputStream().write(frame);
            }
        } catch (IOException disconnected) {
            // Closing both sockets propagates the disconnect.
        }
    }

    /**
     * A request header has the API key, API version, correlation id and client id; a response header has the
     * correlation id.
     */
    private static Request parseHeader(ByteBuffer header, Direction direction, Map<Integer, Request> requests) {
        if (direction == Direction.REPLY) {
            return requests.remove(header.getInt());
        }
        short apiKey = header.getShort();
        header.getShort();
        int correlationId = header.getInt();
        byte[] clientId = new byte[Math.max(0, header.getShort())];
        header.get(clientId);
        Request request = new Request(apiKey, new String(clientId, UTF_8));
        requests.put(correlationId, request);
        return request;
    }

    private boolean shouldForward(Request request, Direction direction) {
        for (RequestInterceptor interceptor : interceptors) {
            if (interceptor.direction == direction
                    && interceptor.api.id == request.apiKey
                    && request.clientId.startsWith(interceptor.clientIdPrefix)
                    && interceptor.interceptedClientId.complete(request.clientId)) {
                return interceptor.forwardDecision.join();
            }
        }
        return true;
    }

    @Override
    public void close() throws IOException {
        interceptors.forEach(RequestInterceptor::dropMessage);
        for (ServerSocket listener : listeners) {
            listener.close();
        }
        executor.shutdown();
    }
}
