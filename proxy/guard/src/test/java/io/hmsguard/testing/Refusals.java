package io.hmsguard.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import org.apache.hadoop.hive.metastore.api.MetaException;
import org.apache.thrift.TApplicationException;
import org.assertj.core.api.AbstractStringAssert;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Assertions on the guard's refusals, as Hive's generated client reports them. */
public final class Refusals {
    private Refusals() {}

    public static AbstractStringAssert<?> assertRefused(ThrowingCallable call) {
        return assertThat(refusalOf(call));
    }

    public static String refusalOf(ThrowingCallable call) {
        Throwable error = catchThrowable(call);
        assertThat(error).as("the refusal").isInstanceOfAny(MetaException.class, TApplicationException.class);
        if (error instanceof TApplicationException thrift) {
            assertThat(thrift.getType())
                    .as(thrift.getMessage())
                    .isEqualTo(TApplicationException.UNSUPPORTED_CLIENT_TYPE);
        }
        assertThat(error.getMessage())
                .matches("(?s)hms-guard: .* \\[incident \\w+]")
                .doesNotContain("Exception");
        return error.getMessage();
    }

    public static String incidentIn(String refusal) {
        assertThat(refusal).contains("[incident ");
        return refusal.replaceFirst("(?s).*\\[incident (\\w+)].*", "$1");
    }
}
