package io.mcgd.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.alibaba.fastjson2.JSON;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.stream.IntStream;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/** A complete HTTP response: status, content type and body. */
@SuppressWarnings("ArrayRecordComponent") // Responses are never compared.
record HttpResponse(int status, String contentType, byte[] body) {
    /** The JDK copies each write to a direct buffer of the same size, which it then caches for the thread. */
    private static final int MAX_WRITE_BYTES = 64 << 10;

    static HttpResponse ofContent(String contentType, String body) {
        return new HttpResponse(HttpStatus.OK_200, contentType, body.getBytes(UTF_8));
    }

    static HttpResponse ofJson(byte[] body) {
        return new HttpResponse(HttpStatus.OK_200, "application/json", body);
    }

    static HttpResponse ofError(int status, String message) {
        return new HttpResponse(status, "application/json", JSON.toJSONBytes(Map.of("error", message)));
    }

    static HttpResponse ofText(int status, String text) {
        return new HttpResponse(status, "text/plain; charset=utf-8", (text + "\n").getBytes(UTF_8));
    }

    void send(Response response, Callback callback) {
        response.setStatus(status);
        response.getHeaders()
                .put(HttpHeader.CONTENT_TYPE, contentType)
                .put(HttpHeader.CACHE_CONTROL, "no-store")
                // An error message or a not-ready reason can quote a record, which a browser must not interpret as
                // HTML.
                .put("X-Content-Type-Options", "nosniff");
        if (status == HttpStatus.SERVICE_UNAVAILABLE_503) {
            response.getHeaders().put(HttpHeader.RETRY_AFTER, 1);
        }
        if (body.length <= MAX_WRITE_BYTES) {
            response.write(true, ByteBuffer.wrap(body), callback);
            return;
        }
        response.getHeaders().put(HttpHeader.CONTENT_LENGTH, body.length);
        ByteBuffer[] slices = IntStream.iterate(0, from -> from < body.length, from -> from + MAX_WRITE_BYTES)
                .mapToObj(from -> ByteBuffer.wrap(body, from, Math.min(MAX_WRITE_BYTES, body.length - from)))
                .toArray(ByteBuffer[]::new);
        Content.copy(Content.Source.from(slices), response, callback);
    }
}
