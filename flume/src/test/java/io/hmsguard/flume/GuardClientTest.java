package io.hmsguard.flume;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GuardClientTest {
    @ParameterizedTest
    @ValueSource(
            strings = {"url=http://guard:9085", "http://guard:9085/", "token-file=t, url=http://guard:9085/api/v1/rolls"
            })
    void theUrlMayBeWrittenInSeveralWays(String arguments) throws Exception {
        assertThat(GuardClient.fromArguments(arguments)).hasToString("http://guard:9085/api/v1/rolls");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"", "guard:9085", "token-file=t", "url=http://guard,token=s3cret", "url=http://ann:s3cret@guard"
            })
    void wrongArgumentsGetTheUsageAndAreNotEchoed(String arguments) {
        assertThatThrownBy(() -> GuardClient.fromArguments(arguments))
                .hasMessageContaining("url=http://GUARD:9085")
                .hasMessageNotContaining("s3cret");
    }

    @Test
    void aPathStaysOneString() {
        assertThat(GuardClient.json(Arrays.asList("/a\",\"\n", "/b")))
                .isEqualTo("{\"paths\":[\"/a\\u0022,\\u0022\\u000a\",\"/b\"]}");
    }
}
