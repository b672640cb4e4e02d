package io.mcgd.snapshot;

import static org.assertj.core.api.Assertions.assertThat;

import io.mcgd.config.Options;
import io.mcgd.features.FeatureSpace;
import io.mcgd.scoring.SnapshotEncoder;
import io.mcgd.train.TrainerHarness;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * A small trained model with probe records that contain outliers, missing values, late-appearing features and unseen
 * values.
 */
public final class TrainedModelFixture {
    private static final int SAMPLE_COUNT = 400;
    private static final List<String> TASKS =
            List.of("task=regression", "task=binary", "task=multiclass", "task=value", "task=control");
    private static final List<String> MODEL_OPTIONS = List.of("", " hidden=5,3", " optimizer=mcgd step=0.01");

    /** With these options, x is heavy-tailed, which raises its clip limit. */
    private static final String HEAVY_TAIL_OPTIONS = "task=regression seed=1";

    private static final List<String> ADDITIONAL_OPTIONS = List.of(
            HEAVY_TAIL_OPTIONS,
            "task=regression no-intercept=true ignore=v.1,t.month categorical=n,tags key=k weight=w",
            "task=binary optimizer=mcgd step=0.01 hidden=4",
            "task=regression cross=c:v,c:t,v:v",
            "task=binary max-features=16 cross=c:tags",
            "task=multiclass max-features=16 hidden=4",
            "task=regression max-features=16 optimizer=mcgd step=0.01",
            "task=regression lags=2 key=k",
            "task=multiclass lags=2 key=k",
            "task=regression lags=2 ahead=1 key=k",
            "task=binary lags=1 ahead=2 key=k",
            "task=multiclass lags=1 ahead=1 key=k",
            "task=value discount=0.5",
            "task=control discount=0.5",
            "task=control tiles=0.5,40");
    private static final List<String> RECORDS = """
            {"x":0.5,"p":101400.37,"c":"red","v":[0.1,0.9],"n":2,"tags":["a","b"],"t":"2024-02-28T17:05:00+01:00","o":{"on":true}}
            {"x":1e6,"p":-1e9,"c":"red","late":55,"y_lag1":1,"y_lag2":"0.0"}
            {"x":null,"p":"NA","c":"never seen","v":[null,"0.25"],"other":3,"tags":["new","a","a"],"late":"?"}
            {"c":" grün ","x":" 1e-1","o":{"on":"TRUE"},"n":"02.0","t":"3 Mar 2024 1:15 PM","w":7,"tags":[1,"1"]}
            {"t":"28.02.2024","o.on":false,"late":-3,"n":-0.0,"id":12345678901234567890123}
            {"x":150,"t":"2023-02-29","c":"blue","y_lag2":2}
            {"x":null,"unknown":{"deep":[[1,"z"]]}}
            """.lines().toList();
    private static final List<String> OBSERVATIONS = List.of("[0.3,120]", "[-40,1e7]", "[null,90]", "[0.1]");
    private static final List<String> STATES = List.of("0", "2", "77", "2.0", "-1", "\"1\"");

    public final String options;
    public final TrainerHarness harness;
    public final List<String> probes;
    public final byte[] snapshotBytes;
    private final boolean hasDiscreteStates;

    private static List<TrainedModelFixture> cachedFixtures;

    public static synchronized List<TrainedModelFixture> getAll() {
        if (cachedFixtures == null) {
            cachedFixtures = Stream.concat(
                            TASKS.stream()
                                    .flatMap(task -> MODEL_OPTIONS.stream().map(model -> task + model)),
                            ADDITIONAL_OPTIONS.stream())
                    .map(TrainedModelFixture::new)
                    .toList();
        }
        return cachedFixtures;
    }

    public TrainedModelFixture(String options) {
        this.options = options;
        boolean usesTransitions = options.matches("task=(value|control).*");
        hasDiscreteStates = options.contains("discount");
        int sampleCount = options.equals(HEAVY_TAIL_OPTIONS) ? 20 * SAMPLE_COUNT : SAMPLE_COUNT;
        harness = new TrainerHarness(options + " horizon=" + sampleCount + (usesTransitions ? " label=reward" : ""));
        Random random = new Random(1);
        harness.train(TrainerHarness.createRecords(
                sampleCount + harness.config.get(Options.AHEAD),
                i -> usesTransitions ? generateTransition(random, i) : generateSample(random, i)));
        assertThat(harness.rejections).isEmpty();
        if (options.equals(HEAVY_TAIL_OPTIONS)) {
            assertThat(harness.buildServedModel().features().getClipLimit(1))
                    .isGreaterThan(FeatureSpace.DEFAULT_CLIP_LIMIT);
        }
        snapshotBytes = SnapshotEncoder.encode(new Snapshot(
                7,
                "job",
                Instant.EPOCH,
                sampleCount,
                "topic-id",
                Map.of(0, 5L),
                harness.config,
                harness.trainer.getSchema(),
                harness.buildServedModel(),
                Map.of(0, harness.trainer.getSummary())));
        // Probes are complete records, so that the trainer can score them too, each in its own trajectory.
        probes = usesTransitions
                ? (hasDiscreteStates ? STATES : OBSERVATIONS.subList(0, options.contains("tiles") ? 2 : 4))
                        .stream()
                                .map(obs -> "{\"obs\":%s,\"action\":0,\"reward\":1,\"next_obs\":%s,\"terminated\":true}"
                                        .formatted(obs, obs))
                                .toList()
                : RECORDS.stream()
                        .map(record -> record.replaceFirst("}$", ",\"k\":\"new\",\"y\":1}"))
                        .toList();
    }

    private String generateSample(Random random, int i) {
        double x = options.equals(HEAVY_TAIL_OPTIONS) ? Math.exp(1.5 * random.nextGaussian()) : random.nextDouble();
        double y = 3 * x + i % 3 + random.nextGaussian() / 4;
        Object label = options.contains("regression")
                ? (Object) y
                : (Object) ((int) Math.abs(y) % (options.contains("binary") ? 2 : 3));
        return TrainerHarness.createRecord(
                "x",
                i % 9 == 4 ? null : x,
                "p",
                options.contains("mcgd") ? random.nextGaussian() : 101325 + 500 * random.nextGaussian(),
                "c",
                List.of("red", "grün", "blue").get(i % 3),
                "v",
                List.of(random.nextDouble(), random.nextDouble()),
                "n",
                i % 4,
                "tags",
                List.of("a", "b", "c").subList(i % 2, 2 + i % 2),
                "t",
                "2024-0%d-28T1%d:00:00Z".formatted(2 + i % 2, 3 + i % 5),
                "o",
                Map.of("on", i % 2 == 0),
                "late",
                i % 5 == 3 ? (Object) (4 + x) : null,
                "k",
                "only",
                "w",
                1 + i % 2,
                "y",
                label);
    }

    /** Action 1 never occurs, and action 2 occurs before action 0. */
    private String generateTransition(Random random, int i) {
        double scale = options.contains("mcgd") ? 1 : 100;
        Supplier<Object> observation = () -> hasDiscreteStates
                ? (Object) random.nextInt(3)
                : List.of(random.nextGaussian(), scale * (1 + random.nextDouble()));
        return TrainerHarness.createRecord(
                "obs",
                observation.get(),
                "action",
                i % 2 == 0 ? 2 : 0,
                "reward",
                random.nextDouble() + i % 2 / 9.0,
                "next_obs",
                observation.get(),
                "terminated",
                i % 7 == 6);
    }

    public Snapshot decodeSnapshot() {
        return SnapshotCodec.decode(snapshotBytes);
    }

    @Override
    public String toString() {
        return options;
    }
}
