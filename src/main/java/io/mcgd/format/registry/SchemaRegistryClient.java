package io.mcgd.format.registry;

import static io.mcgd.base.InputException.require;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.alibaba.fastjson2.JSON;
import com.alibaba.fastjson2.JSONArray;
import com.alibaba.fastjson2.JSONException;
import com.alibaba.fastjson2.JSONObject;
import io.mcgd.base.InputException;
import io.mcgd.base.JobFailedException;
import io.mcgd.decode.InvalidRecordException;
import io.mcgd.decode.SchemaSource;
import io.mcgd.decode.SchemaSource.Reference;
import io.mcgd.decode.SchemaSource.SchemaText;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Fetches schema text from a Confluent-compatible registry. A record is rejected only if the registry reports that its
 * id is not a schema of the expected type; any other error fails the job, so that an outage never discards valid records.
 */
public final class SchemaRegistryClient implements SchemaSource.Registry {
    private static final Logger LOG = LoggerFactory.getLogger(SchemaRegistryClient.class);
    /** The registry omits {@code schemaType} for this type. */
    private static final String DEFAULT_SCHEMA_TYPE = "AVRO";

    private static final int SCHEMA_NOT_FOUND = 40403;
    private static final Duration REQUEST_TIMEOUT = Duration.ofSeconds(10);
    private static final long INITIAL_BACKOFF_MILLIS = 50;
    private static final long MAX_BACKOFF_MILLIS = 2000;

    private final HttpClient client =
            HttpClient.newBuilder().followRedirects(HttpClient.Redirect.NORMAL).build();
    private final @Nullable String credentials;
    private final Duration retryTimeout;

    /** Excludes the credentials, so that it can appear in messages. */
    private final String baseUrl;

    /**
     * @param url may contain a user name and password
     * @param retryTimeout how long to retry a request while the registry is unavailable
     */
    public SchemaRegistryClient(URI url, Duration retryTimeout) {
        require(
                url.getHost() != null && ("http".equals(url.getScheme()) || "https".equals(url.getScheme())),
                "The schema registry's address must be a URL such as http://localhost:8081.");
        this.retryTimeout = retryTimeout;
        credentials = url.getUserInfo();
        baseUrl = url.getScheme() + "://" + url.getRawAuthority().replaceFirst(".*@", "")
                + url.getRawPath().replaceFirst("/$", "");
    }

    @Override
    public String getDisplayUrl() {
        return baseUrl;
    }

    @Override
    public SchemaText fetchSchema(int id, String typeName) {
        try {
            HttpResponse<String> response = sendGet("/schemas/ids/" + id);
            if (response.statusCode() == 404 && getErrorCode(response) == SCHEMA_NOT_FOUND) {
                throw InvalidRecordException.malformed("the schema registry has no schema with id " + id);
            }
            JSONObject entry = parseBody(response);
            String type = requireNonNullElse(entry.getString("schemaType"), DEFAULT_SCHEMA_TYPE);
            if (!type.equalsIgnoreCase(typeName)) {
                throw InvalidRecordException.malformed(
                        "the schema with id " + id + " is " + type + ", not " + typeName);
            }
            List<Reference> references = new ArrayList<>();
            fetchReferences(entry, new HashSet<>(), references);
            return new SchemaText(getSchemaText(entry), List.copyOf(references));
        } catch (JSONException e) {
            throw new InputException(baseUrl + " did not return the " + typeName + " schema for id " + id + ".", e);
        }
    }

    /** Appends the schemas that {@code entry} references to {@code results}, each once and after its own references. */
    private void fetchReferences(JSONObject entry, Set<String> fetchedPaths, List<Reference> results) {
        JSONArray references = requireNonNullElse(entry.getJSONArray("references"), JSONArray.of());
        for (int i = 0; i < references.size(); i++) {
            JSONObject reference = references.getJSONObject(i);
            String subject =
                    URLEncoder.encode(reference.getString("subject"), UTF_8).replace("+", "%20");
            String path = "/subjects/" + subject + "/versions/" + reference.getIntValue("version");
            if (fetchedPaths.add(path)) {
                JSONObject referencedEntry = parseBody(sendGet(path));
                fetchReferences(referencedEntry, fetchedPaths, results);
                results.add(new Reference(
                        requireNonNullElse(reference.getString("name"), ""), getSchemaText(referencedEntry)));
            }
        }
    }

    private static String getSchemaText(JSONObject entry) {
        return requireNonNullElse(entry.getString("schema"), "");
    }

    private static int getErrorCode(HttpResponse<String> response) {
        return JSON.isValidObject(response.body())
                ? JSON.parseObject(response.body()).getIntValue("error_code")
                : 0;
    }

    private JSONObject parseBody(HttpResponse<String> response) {
        int status = response.statusCode();
        String hint = status == 401 || status == 403 ? "the user and password in its URL" : "its URL";
        require(status == 200, "The schema registry at %s returned status %d; check %s.", baseUrl, status, hint);
        return requireNonNullElse(JSON.parseObject(response.body()), JSONObject.of());
    }

    private HttpResponse<String> sendGet(String path) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(baseUrl + path))
                .version(HttpClient.Version.HTTP_1_1)
                .timeout(REQUEST_TIMEOUT);
        if (credentials != null) {
            request.header("Authorization", "Basic " + Base64.getEncoder().encodeToString(credentials.getBytes(UTF_8)));
        }
        try {
            return sendWithRetries(request.build());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new JobFailedException("Interrupted while waiting for the schema registry at " + baseUrl + ".", e);
        }
    }

    private HttpResponse<String> sendWithRetries(HttpRequest request) throws InterruptedException {
        long startNanos = System.nanoTime();
        for (long backoffMillis = INITIAL_BACKOFF_MILLIS;
                ;
                backoffMillis = Math.min(2 * backoffMillis, MAX_BACKOFF_MILLIS)) {
            String failure;
            try {
                HttpResponse<String> response = client.send(request, HttpResponse.BodyHandlers.ofString());
                if (response.statusCode() < 500 && response.statusCode() != 429 && response.statusCode() != 408) {
                    return response;
                }
                failure = "status " + response.statusCode();
            } catch (IOException e) {
                failure = requireNonNullElse(e.getMessage(), "no connection");
            }
            if (System.nanoTime() - startNanos >= retryTimeout.toNanos()) {
                throw new JobFailedException(
                        "The schema registry at " + baseUrl + " is unavailable (" + failure + ").");
            }
            if (backoffMillis == INITIAL_BACKOFF_MILLIS) {
                LOG.warn("Waiting for the schema registry at {} ({})", baseUrl, failure);
            }
            Thread.sleep(backoffMillis);
        }
    }
}
