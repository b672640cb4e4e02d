package io.mcgd.http;

import io.mcgd.decode.InputLimits;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.server.Request;

/**
 * Reads one request body without blocking a thread. Its buffer grows with the bytes received, not with the declared
 * length, and counts against a budget that all requests share.
 */
final class RequestBodyReader implements Runnable {
    static final HttpResponse PAYLOAD_TOO_LARGE_RESPONSE = HttpResponse.ofError(
            HttpStatus.PAYLOAD_TOO_LARGE_413, "the body has more than " + InputLimits.MAX_RECORD_BYTES + " bytes.");
    static final HttpResponse OVERLOADED_RESPONSE = HttpResponse.ofError(
            HttpStatus.SERVICE_UNAVAILABLE_503,
            "the requests in progress have reached the server's memory limit; retry later.");

    /** Exactly one method is called, once. */
    interface Listener {
        /** Receives the whole body, and must run {@code releaseBody} once it no longer needs it. */
        void onBody(byte[] body, Runnable releaseBody);

        void onRefusal(HttpResponse errorResponse);

        /** The connection failed, or the request is not valid HTTP. */
        void onFailure(Throwable failure);
    }

    private static final byte[] EMPTY_BUFFER = {};

    private final Request request;
    private final ByteBudget budget;
    private final Duration timeout;
    private final Listener listener;
    private final EndPoint endPoint;
    private final long keepAliveMillis;
    private byte[] buffer = EMPTY_BUFFER;
    private int size;

    /** The rest of a body that does not fit is read and discarded, because most clients read only after they have sent. */
    private boolean isDiscarding;

    /** @param timeout from the first byte of {@code request} to the last */
    RequestBodyReader(Request request, ByteBudget budget, Duration timeout, Listener listener) {
        this.request = request;
        this.budget = budget;
        this.timeout = timeout;
        this.listener = listener;
        endPoint = request.getConnectionMetaData().getConnection().getEndPoint();
        keepAliveMillis = endPoint.getIdleTimeout();
    }

    /** Reads the available content, and schedules itself to run again if the body is incomplete. */
    @Override
    public void run() {
        for (Content.Chunk chunk = request.read(); chunk != null; chunk = request.read()) {
            if (Content.Chunk.isFailure(chunk)) {
                handleFailure(chunk.getFailure());
                return;
            }
            boolean isTooLarge = chunk.remaining() > InputLimits.MAX_RECORD_BYTES - size;
            if (!isTooLarge) {
                appendChunk(chunk);
            }
            boolean isLast = chunk.isLast();
            chunk.release();
            if (isTooLarge) {
                refuse(PAYLOAD_TOO_LARGE_RESPONSE);
                return;
            }
            if (isLast) {
                complete();
                return;
            }
        }
        long remainingMillis =
                timeout.toMillis() - TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - request.getBeginNanoTime());
        if (remainingMillis <= 0) {
            handleFailure(new TimeoutException());
            return;
        }
        endPoint.setIdleTimeout(remainingMillis);
        request.demand(this);
    }

    private void appendChunk(Content.Chunk chunk) {
        int newSize = size + chunk.remaining();
        if (!isDiscarding && newSize > buffer.length) {
            long maxSize = request.getLength() >= 0 ? request.getLength() : InputLimits.MAX_RECORD_BYTES;
            int capacity = (int) Math.max(newSize, Math.min(2L * buffer.length, maxSize));
            if (budget.tryResize(buffer.length, capacity)) {
                buffer = Arrays.copyOf(buffer, capacity);
            } else {
                isDiscarding = true;
                releaseBuffer();
            }
        }
        if (!isDiscarding) {
            chunk.get(buffer, size, newSize - size);
        }
        size = newSize;
    }

    private void complete() {
        if (isDiscarding) {
            refuse(OVERLOADED_RESPONSE);
            return;
        }
        restoreIdleTimeout();
        int capacity = buffer.length;
        byte[] body = size == capacity ? buffer : Arrays.copyOf(buffer, size);
        buffer = EMPTY_BUFFER;
        listener.onBody(body, () -> budget.release(capacity));
    }

    private void handleFailure(Throwable failure) {
        if (failure instanceof TimeoutException) {
            refuse(HttpResponse.ofError(
                    HttpStatus.REQUEST_TIMEOUT_408, "the body did not arrive within " + timeout.toSeconds() + " s."));
        } else {
            releaseBuffer();
            listener.onFailure(failure);
        }
    }

    private void refuse(HttpResponse errorResponse) {
        releaseBuffer();
        restoreIdleTimeout();
        listener.onRefusal(errorResponse);
    }

    private void releaseBuffer() {
        budget.release(buffer.length);
        buffer = EMPTY_BUFFER;
    }

    private void restoreIdleTimeout() {
        if (endPoint.getIdleTimeout() != keepAliveMillis) {
            endPoint.setIdleTimeout(keepAliveMillis);
        }
    }
}
