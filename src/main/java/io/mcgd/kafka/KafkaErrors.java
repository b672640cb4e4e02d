package io.mcgd.kafka;

import static java.util.Objects.requireNonNullElse;

import io.mcgd.base.InputException;
import io.mcgd.base.JobFailedException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.InvalidSessionTimeoutException;
import org.apache.kafka.common.errors.InvalidTxnTimeoutException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.RecordBatchTooLargeException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Classifies Kafka exceptions as retriable or permanent, formats their messages, and provides waits that throw
 * unchecked exceptions.
 */
public final class KafkaErrors {
    private static final Logger LOG = LoggerFactory.getLogger(KafkaErrors.class);
    private static final List<Class<? extends KafkaException>> PERMANENT_ERROR_TYPES = List.of(
            AuthenticationException.class,
            AuthorizationException.class,
            InvalidConfigurationException.class,
            InvalidSessionTimeoutException.class,
            InvalidTxnTimeoutException.class,
            PolicyViolationException.class,
            RecordBatchTooLargeException.class,
            RecordTooLargeException.class,
            UnsupportedVersionException.class);

    private KafkaErrors() {}

    /** Waits for {@code future}, and rethrows the exception of its task. */
    public static <T> T awaitResult(Future<T> future) {
        try {
            return future.get();
        } catch (ExecutionException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw e.getCause() instanceof RuntimeException cause ? cause : new KafkaException(e.getCause());
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        }
    }

    /** Waits for {@code future}; returns empty if it failed with {@code ignoredType}. */
    static <T> Optional<T> awaitIgnoring(Future<T> future, Class<? extends KafkaException> ignoredType) {
        try {
            return Optional.ofNullable(awaitResult(future));
        } catch (KafkaException e) {
            if (ignoredType.isInstance(e)) {
                return Optional.empty();
            }
            throw e;
        }
    }

    /**
     * Runs a consumer's {@code action} on a partition, unless that is no longer assigned. With group.protocol=consumer a
     * partition can be lost between polls, and only the next poll reports it.
     */
    public static void runIfAssigned(Runnable action) {
        try {
            action.run();
        } catch (IllegalStateException notAssigned) {
            LOG.debug("A partition is no longer assigned.", notAssigned);
        }
    }

    public static void sleep(Duration duration) {
        try {
            Thread.sleep(duration.toMillis());
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        }
    }

    /** Throws an {@link InputException} unless {@code failure} is retriable. */
    public static void throwIfPermanent(KafkaException failure) {
        if (isPermanent(failure)) {
            throw new InputException("Kafka rejected the request: " + describeRootCause(failure) + ".", failure);
        }
    }

    /**
     * Returns the exception for an {@code operation}, such as "write to topic t", that failed and will not be retried.
     */
    public static RuntimeException toFatalException(String operation, KafkaException failure) {
        String message = "cannot " + operation + ": " + describeRootCause(failure) + ".";
        return isPermanent(failure) ? new InputException(message, failure) : new JobFailedException(message, failure);
    }

    /** Returns the message of the deepest cause that has one, on one line and without a final period. */
    public static String describeRootCause(Throwable failure) {
        Throwable rootCause =
                streamCauses(failure).reduce(failure, (outer, inner) -> inner.getMessage() == null ? outer : inner);
        String message = rootCause instanceof NoSuchFileException
                ? "there is no file " + rootCause.getMessage()
                : requireNonNullElse(
                        rootCause.getMessage(), rootCause.getClass().getSimpleName());
        return message.strip().replaceAll("\\s+", " ").replaceFirst("\\.$", "");
    }

    static Stream<Throwable> streamCauses(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause);
    }

    private static boolean isPermanent(KafkaException failure) {
        return streamCauses(failure)
                .anyMatch(cause -> PERMANENT_ERROR_TYPES.stream().anyMatch(type -> type.isInstance(cause)));
    }
}
