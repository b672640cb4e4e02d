package io.mcgd.kafka.train;

import static io.mcgd.kafka.train.FixtureRecords.createCycle;
import static io.mcgd.kafka.train.FixtureRecords.createNumericWalk;
import static io.mcgd.kafka.train.FixtureRecords.createRegimes;

import io.mcgd.train.TrainerHarness;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.function.IntFunction;

/**
 * A job whose stored state is kept as a fixture. Stored files depend on every value here: add a case instead of
 * changing one.
 *
 * @param name the fixture's directory name
 * @param options in the syntax of {@link TrainerHarness}
 * @param checkpointRecordCount the number of records before the checkpoint, over all partitions
 */
record FixtureCase(
        String name,
        Topology topology,
        String options,
        int checkpointRecordCount,
        Function<Random, IntFunction<String>> generatorFactory) {
    /** The number of records after the checkpoint, over all partitions. */
    static final int CONTINUATION_RECORD_COUNT = 3000;

    enum Topology {
        /** One learner, on the first of two partitions. It never receives the merged model. */
        SINGLE,
        /** As {@link #SINGLE}, with --init. */
        WARM_STARTED,
        /** Three learners, which receive the merged model after every round. */
        MERGED
    }

    private static final String VALUE = "task=value label=reward discount=0.9";
    private static final String CONTROL = "task=control label=reward discount=0.9";

    static final List<FixtureCase> ALL = List.of(
            new FixtureCase("regression", "task=regression lags=1", 200, _ -> createCycle()),
            new FixtureCase("network", "task=multiclass hidden=3", 200, _ -> createCycle()),
            new FixtureCase("mcgd", "task=binary optimizer=mcgd step=0.1 decay=0.6", 200, _ -> createCycle()),
            new FixtureCase("value", VALUE, 200, _ -> createCycle()),
            new FixtureCase("control", CONTROL, 200, _ -> createCycle()),
            new FixtureCase("tabular-value", VALUE + " key=env", 1500, FixtureRecords::createDiscreteWalk),
            new FixtureCase("tabular-control", CONTROL + " key=env", 1500, FixtureRecords::createDiscreteWalk),
            new FixtureCase(
                    "replay-network-value",
                    VALUE + " key=env hidden=6 memory=500",
                    1500,
                    random -> createNumericWalk(random, false)),
            new FixtureCase(
                    "replay-network-control",
                    CONTROL + " key=env hidden=6,4 memory=500",
                    1500,
                    random -> createNumericWalk(random, false)),
            new FixtureCase(
                    "td-lambda-tiles",
                    VALUE + " key=env lambda=0.7 tiles=2,2 memory=300",
                    1500,
                    random -> createNumericWalk(random, true)),
            new FixtureCase(
                    "gtd-lambda-tiles",
                    VALUE + " key=env lambda=0.7 tiles=2,2 step=0.05",
                    1500,
                    random -> createNumericWalk(random, true)),
            new FixtureCase(
                    "gtd-fallback",
                    "task=value label=reward discount=0.99 lambda=0 no-intercept=true memory=300",
                    1500,
                    FixtureRecords::createDivergentTransitions),
            new FixtureCase("forecast", "key=id lags=2 ahead=3", 2500, FixtureRecords::createKeyedSeries),
            new FixtureCase("evicted-keys", "key=id lags=2 max-keys=4", 2500, FixtureRecords::createKeyedSeries),
            new FixtureCase("radius", "radius=0.5 l2=0.01 noise=0.1", 2500, FixtureRecords::createLinear),
            new FixtureCase("simplex", "simplex=true", 2500, FixtureRecords::createLinear),
            new FixtureCase("l1-radius", "l1-radius=1", 2500, FixtureRecords::createLinear),
            new FixtureCase("suspended-experts", "task=regression", 202_500, FixtureRecords::createLinear),
            new FixtureCase("hashed-overflow", "task=binary max-features=32", 2500, FixtureRecords::createWords),
            new FixtureCase("crosses", "task=binary cross=c:d,c:x", 2500, FixtureRecords::createInteractions),
            new FixtureCase("dirty-records", "weight=w", 8500, FixtureRecords::createDirtyRecords),
            new FixtureCase("quantile", "loss=quantile quantile=0.9", 2500, FixtureRecords::createLinear),
            new FixtureCase("huber", "loss=huber", 2500, FixtureRecords::createLinear),
            new FixtureCase(
                    "drift", "task=regression", 9000, random -> createRegimes(random, i -> i < 8000 ? 1.0 : -1.0)),
            new FixtureCase("slow-chain", "task=regression", 12_500, FixtureCase::createSlowChain),
            new FixtureCase("slow-chain-detected", "task=regression", 18_500, FixtureCase::createSlowChain),
            new FixtureCase("warm-start", Topology.WARM_STARTED, "task=regression", 500, FixtureRecords::createLinear),
            new FixtureCase(
                    "merged", Topology.MERGED, "task=regression", 7500, FixtureRecords::createShiftedPartitions),
            new FixtureCase(
                    "merged-network",
                    Topology.MERGED,
                    "task=multiclass hidden=4",
                    7500,
                    FixtureRecords::createClassPerPartition));

    private FixtureCase(
            String name,
            String options,
            int checkpointRecordCount,
            Function<Random, IntFunction<String>> generatorFactory) {
        this(name, Topology.SINGLE, options, checkpointRecordCount, generatorFactory);
    }

    /** Stationary for 8,000 records, then switches between two regimes every 1,000. */
    private static IntFunction<String> createSlowChain(Random random) {
        return createRegimes(random, i -> i < 8000 || i / 1000 % 2 == 1 ? 1.0 : -1.0);
    }

    boolean isMerged() {
        return topology == Topology.MERGED;
    }

    int getLearnerCount() {
        return isMerged() ? 3 : 1;
    }

    /** Returns the records before the checkpoint, followed by those of the continuation. */
    List<String> generateRecords() {
        return generateRecords(checkpointRecordCount + CONTINUATION_RECORD_COUNT, 1);
    }

    /** Returns the records on which the model of --init is trained. */
    List<String> generateInitRecords() {
        return generateRecords(2000, 2);
    }

    /** Returns the record whose prediction is stored. */
    String generateScoredRecord() {
        return generateRecords(4, 1).getLast();
    }

    private List<String> generateRecords(int count, long seed) {
        return TrainerHarness.createRecords(count, generatorFactory.apply(new Random(seed)));
    }
}
