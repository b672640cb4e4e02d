package io.mcgd.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.alibaba.fastjson2.JSON;
import com.alibaba.fastjson2.JSONWriter;
import io.mcgd.client.Model;
import io.mcgd.decode.InputLimits;
import io.mcgd.metrics.PrometheusExporter;
import io.mcgd.metrics.ServingMetrics;
import io.mcgd.scoring.SnapshotEncoder;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpMethod;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.thread.Scheduler;
import org.jspecify.annotations.Nullable;

/** Routes the HTTP requests of {@code serve}. */
final class PredictionHandler extends Handler.Abstract {
    private static final String BEARER_PREFIX = "Bearer ";
    private static final String NO_MODEL_MESSAGE = "there is no model yet.";

    /** In body bytes times model outputs. */
    private static final int MAX_SMALL_REQUEST_COST = 256 << 10;

    /** A response of this size fits in a socket buffer. */
    private static final int MAX_UNCOUNTED_RESPONSE_BYTES = 4 << 10;

    private final Supplier<Optional<Model>> modelSupplier;
    private final byte @Nullable [] token;
    private final ServingMetrics metrics;
    private final PredictEndpoint predictEndpoint;
    private final ByteBudget requestBudget;
    private final ByteBudget responseBudget;
    private final Duration timeout;

    /** Limits the memory for decoding, and leaves the server's threads to small requests and health checks. */
    private final Executor largeRequestExecutor;

    PredictionHandler(
            Supplier<Optional<Model>> modelSupplier,
            @Nullable String token,
            ServingMetrics metrics,
            PredictionServer.Limits limits,
            Executor largeRequestExecutor) {
        this.requestBudget = new ByteBudget(limits.requestBytes());
        this.responseBudget = new ByteBudget(limits.responseBytes());
        this.timeout = limits.timeout();
        this.largeRequestExecutor = largeRequestExecutor;
        this.modelSupplier = modelSupplier;
        this.token = token == null ? null : token.getBytes(UTF_8);
        this.metrics = metrics;
        this.predictEndpoint = new PredictEndpoint(metrics);
    }

    @Override
    public boolean handle(Request request, Response response, Callback callback) {
        String path = Request.getPathInContext(request);
        if (!path.equals("/predict")) {
            handleGet(path, request, response).send(response, callback);
            return true;
        }
        Consumer<HttpResponse> responder = result -> sendResult(result, request, response, callback);
        if (!HttpMethod.POST.is(request.getMethod())) {
            responder.accept(createMethodNotAllowedResponse("POST", response));
        } else if (!isAuthorized(request)) {
            responder.accept(createUnauthorizedResponse(response));
        } else if (request.getLength() > InputLimits.MAX_RECORD_BYTES) {
            responder.accept(RequestBodyReader.PAYLOAD_TOO_LARGE_RESPONSE);
        } else {
            handlePredict(request, responder, callback);
        }
        return true;
    }

    private void handlePredict(Request request, Consumer<HttpResponse> responder, Callback callback) {
        new RequestBodyReader(request, requestBudget, timeout, new RequestBodyReader.Listener() {
                    @Override
                    public void onBody(byte[] body, Runnable releaseBody) {
                        Runnable task = () -> {
                            try {
                                responder.accept(respondWithModel(model -> predictEndpoint.handleRequest(model, body)));
                            } catch (RuntimeException e) {
                                recordRequest(request, HttpStatus.INTERNAL_SERVER_ERROR_500);
                                callback.failed(e);
                            } finally {
                                releaseBody.run();
                            }
                        };
                        if (isLargeRequest(body)) {
                            largeRequestExecutor.execute(task);
                        } else {
                            task.run();
                        }
                    }

                    @Override
                    public void onRefusal(HttpResponse errorResponse) {
                        responder.accept(errorResponse);
                    }

                    @Override
                    public void onFailure(Throwable failure) {
                        callback.failed(failure);
                    }
                })
                .run();
    }

    /** Returns whether decoding {@code body} or encoding its predictions can take more than a few megabytes. */
    private boolean isLargeRequest(byte[] body) {
        long outputCount = modelSupplier
                .get()
                .map(model -> model.snapshot().model().getOutputCount())
                .orElse(1);
        return body.length > ByteBudget.MAX_SMALL_BYTES || body.length * outputCount > MAX_SMALL_REQUEST_COST;
    }

    private void recordRequest(Request request, int status) {
        metrics.recordRequest(status, System.nanoTime() - request.getBeginNanoTime());
    }

    /** Sends {@code result}, or status 503 if the responses that clients have yet to read leave no memory for it. */
    private void sendResult(HttpResponse result, Request request, Response response, Callback callback) {
        int byteCount = result.body().length;
        if (byteCount <= MAX_UNCOUNTED_RESPONSE_BYTES) {
            recordRequest(request, result.status());
            result.send(response, callback);
        } else if (responseBudget.tryResize(0, byteCount)) {
            recordRequest(request, result.status());
            Scheduler.Task deadline = request.getComponents()
                    .getScheduler()
                    .schedule(request.getConnectionMetaData().getConnection().getEndPoint()::close, timeout);
            result.send(
                    response,
                    Callback.from(
                            () -> {
                                deadline.cancel();
                                responseBudget.release(byteCount);
                            },
                            callback));
        } else {
            sendResult(RequestBodyReader.OVERLOADED_RESPONSE, request, response, callback);
        }
    }

    private HttpResponse handleGet(String path, Request request, Response response) {
        if (!HttpMethod.GET.is(request.getMethod()) && !HttpMethod.HEAD.is(request.getMethod())) {
            return createMethodNotAllowedResponse("GET, HEAD", response);
        }
        return switch (path) {
            case "/model" ->
                isAuthorized(request)
                        ? respondWithModel(PredictionHandler::describeModel)
                        : createUnauthorizedResponse(response);
            case "/metrics" -> HttpResponse.ofContent(PrometheusExporter.CONTENT_TYPE, metrics.scrape());
            case "/healthz" -> HttpResponse.ofText(HttpStatus.OK_200, "ok");
            case "/readyz" ->
                modelSupplier.get().isPresent()
                        ? HttpResponse.ofText(HttpStatus.OK_200, "ready")
                        : HttpResponse.ofText(HttpStatus.SERVICE_UNAVAILABLE_503, NO_MODEL_MESSAGE);
            default ->
                HttpResponse.ofError(
                        HttpStatus.NOT_FOUND_404, "try POST /predict, or GET /model, /metrics, /healthz or /readyz.");
        };
    }

    private HttpResponse respondWithModel(Function<Model, HttpResponse> handler) {
        return modelSupplier
                .get()
                .map(handler)
                .orElseGet(() -> HttpResponse.ofError(HttpStatus.SERVICE_UNAVAILABLE_503, NO_MODEL_MESSAGE));
    }

    private static HttpResponse describeModel(Model model) {
        return HttpResponse.ofJson(JSON.toJSONBytes(
                SnapshotEncoder.encodeMetadata(model.snapshot()), JSONWriter.Feature.WriteMapNullValue));
    }

    private boolean isAuthorized(Request request) {
        if (token == null) {
            return true;
        }
        String header = requireNonNullElse(request.getHeaders().get(HttpHeader.AUTHORIZATION), "");
        return header.regionMatches(true, 0, BEARER_PREFIX, 0, BEARER_PREFIX.length())
                && MessageDigest.isEqual(
                        header.substring(BEARER_PREFIX.length()).strip().getBytes(UTF_8), token);
    }

    private static HttpResponse createUnauthorizedResponse(Response response) {
        response.getHeaders().put(HttpHeader.WWW_AUTHENTICATE, "Bearer");
        return HttpResponse.ofError(HttpStatus.UNAUTHORIZED_401, "send the token as 'Authorization: Bearer TOKEN'.");
    }

    private static HttpResponse createMethodNotAllowedResponse(String allowedMethods, Response response) {
        response.getHeaders().put(HttpHeader.ALLOW, allowedMethods);
        return HttpResponse.ofError(HttpStatus.METHOD_NOT_ALLOWED_405, "use " + allowedMethods + ".");
    }
}
