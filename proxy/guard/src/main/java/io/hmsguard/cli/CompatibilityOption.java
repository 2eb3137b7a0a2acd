package io.hmsguard.cli;

import io.hmsguard.config.ConfigException;
import io.hmsguard.metastore.TableName;
import io.hmsguard.schema.Compatibility;
import io.hmsguard.schema.SchemaPolicy;
import io.hmsguard.settings.Settings;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** What a command demands of a table's next schema. */
final class CompatibilityOption {
    @Option(
            names = "--compatibility",
            paramLabel = "KIND",
            converter = Converters.CompatibilityKind.class,
            description =
                    "backward, forward, full or none, against all earlier versions (default: the policy's, or backward).")
    @Nullable
    Compatibility given;

    Compatibility demandedOf(TableName table, Settings settings) throws ConfigException {
        return given != null
                ? given
                : CommonOptions.policy(settings.policy())
                        .section(SchemaPolicy.class)
                        .compatibilityOf(table)
                        .orElse(Compatibility.BACKWARD);
    }
}
