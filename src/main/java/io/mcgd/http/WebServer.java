package io.mcgd.http;

import io.mcgd.base.InputException;
import java.io.IOException;
import java.nio.channels.UnresolvedAddressException;
import java.time.Duration;
import java.util.Objects;
import org.eclipse.jetty.http.MimeTypes;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.handler.ErrorHandler;
import org.eclipse.jetty.util.HostPort;
import org.eclipse.jetty.util.component.LifeCycle;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

/** An HTTP server on one address. */
final class WebServer implements AutoCloseable {
    private static final int MAX_THREADS = 6;
    private static final int MIN_THREADS = 2;
    private static final int MAX_PORT = 65_535;
    private static final int ACCEPT_QUEUE_SIZE = 1024;
    private static final Duration STOP_TIMEOUT = Duration.ofSeconds(5);

    private final Server server;
    private final ServerConnector connector;
    private final String host;

    /**
     * Starts listening with a small thread pool, which leaves the processors to the trainer.
     *
     * @param port the port; 0 selects any free port
     * @throws InputException if the address is in use or is not local
     */
    WebServer(String host, int port, Handler handler) {
        this(host, port, handler, MAX_THREADS, 1);
    }

    /**
     * Starts a server with a larger thread pool, for a process that only serves requests. Closing waits for in-flight
     * requests.
     */
    static WebServer startDedicated(String host, int port, Handler handler) {
        int processorCount = Runtime.getRuntime().availableProcessors();
        WebServer webServer =
                new WebServer(host, port, handler, MAX_THREADS + 2 * processorCount, (processorCount + 3) / 4);
        webServer.server.setStopTimeout(STOP_TIMEOUT.toMillis());
        return webServer;
    }

    private WebServer(String host, int port, Handler handler, int maxThreads, int selectorCount) {
        InputException.require(port >= 0 && port <= MAX_PORT, "--port must be from 0 to %d, not %d.", MAX_PORT, port);
        this.host = host;
        QueuedThreadPool threadPool = new QueuedThreadPool(maxThreads, MIN_THREADS);
        threadPool.setName("http");
        threadPool.setDaemon(true);
        threadPool.setReservedThreads(0);
        server = new Server(threadPool);
        server.setHandler(handler);
        ErrorHandler errorHandler = new ErrorHandler();
        errorHandler.setDefaultResponseMimeType(MimeTypes.Type.TEXT_PLAIN.asString());
        server.setErrorHandler(errorHandler);

        HttpConfiguration httpConfig = new HttpConfiguration();
        httpConfig.setSendServerVersion(false);
        connector = new ServerConnector(server, 0, selectorCount, new HttpConnectionFactory(httpConfig));
        connector.setAcceptQueueSize(ACCEPT_QUEUE_SIZE);
        connector.setHost(host);
        connector.setPort(port);
        server.addConnector(connector);
        bindPort();
        LifeCycle.start(server);
    }

    private void bindPort() {
        try {
            connector.open();
        } catch (IOException e) {
            Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
            String reason = cause instanceof UnresolvedAddressException ? "no such host" : cause.getMessage();
            throw new InputException(
                    "cannot listen on " + formatAddress(connector.getPort()) + " (" + reason
                            + "); choose another --port or --host.",
                    e);
        }
    }

    /** Returns the base URL with the bound port, such as {@code http://127.0.0.1:9464}. */
    String getUrl() {
        return "http://" + formatAddress(connector.getLocalPort());
    }

    private String formatAddress(int port) {
        return HostPort.normalizeHost(host) + ":" + port;
    }

    @Override
    public void close() {
        LifeCycle.stop(server);
    }
}
