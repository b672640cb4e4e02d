package io.mcgd.kafka.train;

import java.time.Duration;
import java.util.concurrent.Future;

/**
 * The state of a {@link PartitionTask}, with the resources that the task holds in it.
 *
 * <pre>
 * From        Event                                       To
 * (start)     the partition is assigned                   BackingOff, with no delay
 * BackingOff  the backoff elapses                         Restoring
 * Restoring   the checkpoint has been loaded              Running
 * Running     a commit is due                             Committing
 * Committing  the commit succeeds                         Running
 * any         a retriable Kafka failure                   BackingOff
 * any         the partition is revoked, or the run ends   Closed
 * </pre>
 */
sealed interface PartitionTaskState {
    /** Cancels the background work and closes the producer. Whatever has not been committed is discarded. */
    default void releaseResources() {}

    /** The partition is paused, and the task has neither a processor nor a producer. */
    record BackingOff() implements PartitionTaskState {}

    /** The partition is paused, while another thread fences the previous owner and loads the checkpoint. */
    record Restoring(TransactionalCommitter committer, Future<PartitionSession> result) implements PartitionTaskState {
        @Override
        public void releaseResources() {
            result.cancel(true);
            committer.close();
        }
    }

    /** A state in which the processor receives records. */
    sealed interface Active extends PartitionTaskState {
        PartitionSession session();
    }

    /** No transaction is open. */
    record Running(PartitionSession session) implements Active {
        @Override
        public void releaseResources() {
            session.close();
        }
    }

    /** Another thread writes one transaction, while the processor continues. */
    record Committing(PartitionSession session, Future<PartitionSession.CommitResult> result, long startNanos)
            implements Active {
        Duration getElapsedTime() {
            return Duration.ofNanos(System.nanoTime() - startNanos);
        }

        @Override
        public void releaseResources() {
            result.cancel(true);
            session.close();
        }
    }

    /** The terminal state. */
    record Closed() implements PartitionTaskState {}
}
