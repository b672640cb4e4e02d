package io.mcgd.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.mcgd.data.Rejection;
import io.mcgd.data.Sample;
import io.mcgd.scoring.Prediction;
import io.mcgd.task.TrainingListener;
import io.mcgd.train.TrainerHarness;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Tests the listener that {@link JobStatus} wraps. */
class JobStatusTest {
    private final JobStatus jobStatus = new JobStatus();

    @Test
    void wrappedListenerForwardsEventsAndRecordsRejections() {
        List<String> events = new ArrayList<>();
        TrainingListener listener = new TrainingListener() {
            @Override
            public void onRejected(Rejection rejection) {
                events.add("rejected");
            }

            @Override
            public void onPredicted(Sample sample, Prediction live, Prediction served) {
                events.add("predicted");
            }

            @Override
            public void onTrained(Sample sample, double surprisal) {
                events.add("trained " + sample.label);
            }
        };
        TrainerHarness harness = new TrainerHarness("");

        harness.trainer.train(
                harness.decodeRecords(List.of("{\"x\":1,\"y\":2.5}", "{"), harness.config.getFieldMapping()),
                jobStatus.wrapListener(3, listener));

        assertThat(events).containsExactlyInAnyOrder("predicted", "trained 2.5", "rejected");
        assertThat(jobStatus.getRecentRejections())
                .extracting(JobStatus.RejectedRecord::partition, JobStatus.RejectedRecord::recordPrefix)
                .containsExactly(tuple(3, "{"));
    }

    /** The interface's methods have empty defaults, so the compiler does not report a missing override. */
    @Test
    void wrappedListenerOverridesEveryMethod() {
        assertThat(jobStatus.wrapListener(0, TrainingListener.NONE).getClass().getMethods())
                .extracting(Method::getDeclaringClass)
                .noneMatch(TrainingListener.class::equals);
    }
}
