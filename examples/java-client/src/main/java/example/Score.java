package example;

import io.mcgd.client.ModelClient;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.time.Duration;

/** Follows a job, and scores each line of standard input with its latest model. */
public final class Score {
    public static void main(String[] arguments) throws Exception {
        var records = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        try (ModelClient client = ModelClient.follow(arguments[0], arguments[1])) {
            client.await(Duration.ofSeconds(60));
            records.lines().map(client::predict).forEach(System.out::println);
        }
    }
}
