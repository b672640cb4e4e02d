package io.mcgd.kafka.train;

import static io.mcgd.base.InputException.require;

import io.mcgd.base.InputException;
import java.util.regex.Pattern;

/** The validated {@code --name} and {@code --publish-as} of a job, which are known before its configuration is. */
record JobNames(String name, String publishAs) {
    private static final Pattern NAME_PATTERN = Pattern.compile("[A-Za-z0-9._-]{1,200}");

    JobNames {
        validate(name, publishAs);
    }

    static void validate(String name, String publishAs) {
        validateName("--name", name);
        validateName("--publish-as", publishAs);
    }

    private static void validateName(String option, String name) {
        require(
                NAME_PATTERN.matcher(name).matches(),
                "%s takes up to 200 letters, digits, '.', '_' and '-', not '%s'.",
                option,
                name);
    }

    /** Returns the exception for stored state that the job cannot resume from. */
    InputException createResumeError(String cause, RecoveryHint hint) {
        return createResumeError(cause, hint.formatAdvice(publishAs));
    }

    InputException createResumeError(String cause, String hint) {
        return new InputException("job " + name + " cannot resume: " + cause + "; " + hint + ".");
    }
}
