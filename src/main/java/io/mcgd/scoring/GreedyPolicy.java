package io.mcgd.scoring;

import static io.mcgd.base.InputException.require;

import io.mcgd.config.Options;
import io.mcgd.config.PredictionType;
import io.mcgd.config.TrainingConfig;
import io.mcgd.data.FeatureList;
import io.mcgd.data.HashedName;
import io.mcgd.data.Sample;
import io.mcgd.snapshot.Snapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToIntFunction;

/** Maps a numeric observation array to the action with the highest value under one snapshot. Not thread-safe. */
public final class GreedyPolicy implements ToIntFunction<double[]> {
    private final Predictor predictor;
    private final Sample sample = new Sample(new FeatureList(), new FeatureList());
    private final List<HashedName> names = new ArrayList<>();

    /** Rejects a snapshot whose task is not control, or that uses --tiles or --categorical. */
    public GreedyPolicy(Snapshot snapshot) {
        TrainingConfig settings = snapshot.config();
        require(
                settings.getPredictionType() == PredictionType.ACTION_VALUES
                        && !settings.has(Options.TILES)
                        && !settings.has(Options.CATEGORICAL),
                "a policy needs a snapshot of --task control without --tiles or --categorical.");
        predictor = new Predictor(snapshot);
    }

    @Override
    public int applyAsInt(double[] observation) {
        sample.numbers.truncate(0);
        for (int i = 0; i < observation.length; i++) {
            if (i == names.size()) {
                names.add(HashedName.of("obs." + i));
            }
            sample.numbers.add(names.get(i), observation[i]);
        }
        sample.close();
        return predictor.predict(sample).getBestAction();
    }
}
