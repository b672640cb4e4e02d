package io.mcgd.http;

import io.mcgd.metrics.PrometheusExporter;
import io.mcgd.runtime.JobStatus;
import java.net.InetSocketAddress;
import java.util.Set;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpMethod;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/** Handles requests for the status page, {@code /metrics}, {@code /healthz} and {@code /readyz}. */
final class StatusHandler extends Handler.Abstract {
    private static final String CONTENT_SECURITY_POLICY = "default-src 'self'; base-uri 'none'; form-action 'none'";
    private static final Set<String> LOOPBACK_NAMES = Set.of("localhost", "127.0.0.1", "[::1]");

    private final JobStatus jobStatus;
    private final PrometheusExporter exporter;
    private final StatusPage page;

    StatusHandler(JobStatus jobStatus, PrometheusExporter exporter, StatusPage page) {
        this.page = page;
        this.jobStatus = jobStatus;
        this.exporter = exporter;
    }

    @Override
    public boolean handle(Request request, Response response, Callback callback) {
        boolean isGetOrHead = HttpMethod.GET.is(request.getMethod()) || HttpMethod.HEAD.is(request.getMethod());
        HttpResponse httpResponse = isGetOrHead
                ? routeRequest(request)
                : HttpResponse.ofText(HttpStatus.METHOD_NOT_ALLOWED_405, "Use GET.");
        response.getHeaders()
                .put(HttpHeader.ALLOW, "GET, HEAD")
                .put("Content-Security-Policy", CONTENT_SECURITY_POLICY);
        httpResponse.send(response, callback);
        return true;
    }

    /** The port may be exposed to a network for Prometheus, but record contents are sent only to loopback clients. */
    private static boolean isLocalRequest(Request request) {
        return request.getConnectionMetaData().getRemoteSocketAddress() instanceof InetSocketAddress peer
                && peer.getAddress().isLoopbackAddress()
                && LOOPBACK_NAMES.contains(Request.getServerName(request));
    }

    private HttpResponse routeRequest(Request request) {
        String path = Request.getPathInContext(request);
        StatusPage.Asset asset = StatusPage.ASSETS.get(path);
        if (asset != null) {
            return HttpResponse.ofContent(asset.mediaType() + "; charset=utf-8", asset.readText());
        }
        return switch (path) {
            case "/status.json" ->
                HttpResponse.ofContent("application/json", page.buildStatusJson(isLocalRequest(request)));
            case "/metrics" -> HttpResponse.ofContent(PrometheusExporter.CONTENT_TYPE, exporter.scrape());
            case "/healthz" -> HttpResponse.ofText(HttpStatus.OK_200, "ok");
            case "/readyz" ->
                jobStatus
                        .getNotReadyReason()
                        .map(reason -> HttpResponse.ofText(HttpStatus.SERVICE_UNAVAILABLE_503, reason))
                        .orElse(HttpResponse.ofText(HttpStatus.OK_200, "ready"));
            default -> HttpResponse.ofText(HttpStatus.NOT_FOUND_404, "Try /, /metrics, /healthz or /readyz.");
        };
    }
}
