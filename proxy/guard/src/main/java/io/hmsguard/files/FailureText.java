package io.hmsguard.files;

import com.google.common.base.Ascii;
import java.io.FileNotFoundException;
import java.net.UnknownHostException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.Objects;

/** Describes the failure of a file or a server. */
public final class FailureText {
    private FailureText() {}

    /** Returns one line, because Hadoop's messages can hold a whole stack trace. */
    public static String describe(Throwable failure) {
        String message = Objects.requireNonNullElse(
                failure.getMessage(), failure.getClass().getSimpleName());
        String ofS3 = S3Failure.of(failure).map(S3Failure::text).orElse(null);
        if (ofS3 != null) {
            // A message that holds the text already is the guard's own, and says more.
            return message.contains(ofS3) ? message : ofS3;
        } else if (failure instanceof FileNotFoundException || failure instanceof NoSuchFileException) {
            return "there is no such file";
        } else if (failure instanceof AccessDeniedException) {
            return "permission denied";
        } else if (failure instanceof UnknownHostException) {
            return "unknown host";
        }
        return Ascii.truncate(message.lines().findFirst().orElse(""), 400, "...");
    }
}
