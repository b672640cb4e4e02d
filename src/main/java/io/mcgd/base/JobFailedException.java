package io.mcgd.base;

/** A failure with a known cause that is not a user error. The message is one sentence; the exit status is 1. */
public final class JobFailedException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public JobFailedException(String message) {
        super(message);
    }

    public JobFailedException(String message, Throwable cause) {
        super(message, cause);
    }
}
