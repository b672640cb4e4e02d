package io.mcgd.kafka.train;

/**
 * Recovery advice for the error message of a job that cannot resume. Each applies only to specific causes: the wrong
 * one could skip or repeat records.
 */
enum RecoveryHint {
    /** The job's stored state is unusable, but the offsets in its snapshots are still valid. */
    REPLACE_FROM_SNAPSHOT_OFFSETS("%s and --init FILE --from init to keep what was learned"),
    /** The offsets in the job's snapshots belong to another topic. */
    REPLACE_FROM_EARLIEST("%s and --init FILE to keep what was learned, and let it read this topic from the start"),
    /** The offsets in the job's snapshots may have been reassigned to other records. */
    REPLACE_FROM_TIMESTAMP("%s, --init FILE to keep what was learned, and as --from the time of the loss"),
    /** Reprocessing the same records would cause the same failure. */
    REPLACE_AFTER_DIVERGENCE(
            "%s, --init FILE to keep what was learned, and a smaller --step or a --from past the cause"),
    MATCH_INITIAL_MODEL("to resume it, pass the same --init or none; to roll back, %s"),
    DO_NOT_RESUME("leave it stopped, or to roll back to one of its models, %s and that model as --init"),
    RESTART("restart it to republish its model"),
    ACCEPT_GAPS("add --accept-gaps to skip them"),
    UPGRADE("upgrade mcgd");

    private final String template;

    RecoveryHint(String template) {
        this.template = template;
    }

    /** Returns the advice as a clause, for a job that writes the snapshot topic of {@code publishAs}. */
    String formatAdvice(String publishAs) {
        return template.replace(
                "%s", "start a job with another --name, with --publish-as " + publishAs + " to keep the consumers");
    }
}
