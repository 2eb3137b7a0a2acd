package io.hmsguard.policy;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hmsguard.cli.Features;
import io.hmsguard.config.ConfigFile;
import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UnclosedTextTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "message: \"ask us\n  max-names: 5\n  window: 1m\n",
                "message: 'ask us\n  max-names: 5\n",
                "message: \"ask us\n  max-names: 5\n  window: \"1m\"\n",
                "rules: [{name: \"a}]\n  message: \"ask us\"\n",
                "rules: [{name: a}\n  max-names: 5\n  window: 1m\n"
            })
    void aQuoteOrBracketIsReportedWhereItOpens(String rest) {
        ConfigFile file = new ConfigFile(Path.of("p.yaml"), "version: 1\npartitions:\n  " + rest);

        assertThatThrownBy(() -> Features.POLICY_READER.read(file))
                .hasMessageContainingAll("p.yaml:3:", "is not closed");
    }
}
