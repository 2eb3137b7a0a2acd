package io.hmsguard.cli;

import static io.hmsguard.config.Values.format;

import io.hmsguard.config.Caller;
import io.hmsguard.config.ConfigException;
import io.hmsguard.config.Values;
import io.hmsguard.metastore.Count;
import io.hmsguard.metastore.ListingUnit;
import io.hmsguard.metastore.TableName;
import io.hmsguard.partition.AppliedLimits;
import io.hmsguard.partition.Decision;
import io.hmsguard.partition.PartitionLimits;
import io.hmsguard.partition.PartitionPolicy;
import io.hmsguard.policy.Policy;
import io.hmsguard.settings.Settings;
import io.hmsguard.writes.WritesPolicy;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "explain", description = "Show which rule applies to a caller and a table.", sortOptions = false)
final class ExplainCommand implements Callable<Integer> {
    @Option(
            names = "--policy",
            paramLabel = "FILE",
            description = "The policy (default: that of --config, or the built-in one).")
    @Nullable
    Path policyFile;

    @Option(
            names = "--table",
            paramLabel = "DB.T",
            required = true,
            converter = Converters.QualifiedTable.class,
            description = "The table.")
    TableName table;

    @Option(names = "--user", paramLabel = "U", description = "The user (default: none).")
    String user = Caller.NO_USER;

    @Option(
            names = "--address",
            paramLabel = "A",
            converter = Converters.IpAddress.class,
            description = "The client's IP address (default: 127.0.0.1).")
    InetAddress address = InetAddress.getLoopbackAddress();

    @Option(
            names = "--partitions",
            paramLabel = "N",
            converter = Converters.WholeNumber.class,
            description = "Judge a listing of so many. The exit status is 1 if it is refused.")
    @Nullable
    Long partitions;

    @Mixin
    CommonOptions common;

    @Mixin
    Output output;

    @Override
    public Integer call() throws ConfigException, IOException {
        Settings settings = common.offlineSettings();
        Path file = policyFile != null ? policyFile : settings.policy();
        Policy policy = CommonOptions.policy(file);
        Caller caller = CommonOptions.grouping(settings, policy).apply(new Caller(user, address));
        AppliedLimits applied = policy.section(PartitionPolicy.class).limitsFor(table, caller, settings.catalogUsers());
        Decision decision = partitions == null
                ? null
                : Decision.of(applied, ListingUnit.PARTITIONS, Count.exactly(partitions), Decision.Basis.COUNTED);
        WritesPolicy.Protections writes = policy.section(WritesPolicy.class).inForce(table, caller);
        if (output.json) {
            printJson(caller, applied, decision, writes);
        } else {
            printText(caller, applied, decision);
            if (!writes.deny().isEmpty()) {
                output.line("Writes: rule \"" + writes.rule() + "\" " + (writes.observes() ? "would deny " : "denies ")
                        + writes.denyText() + ".");
            }
            if (settings.catalogUsers().contains(user)) {
                output.line(user + " is one of impala.catalog-users: paced, never refused, unless a rule names it.");
            }
        }
        return decision != null && decision.action() == Decision.Action.REFUSED ? Main.ANSWER_IS_NO : Main.FINE;
    }

    private void printJson(
            Caller caller, AppliedLimits applied, @Nullable Decision decision, WritesPolicy.Protections writes)
            throws IOException {
        Map<String, Object> report = new LinkedHashMap<>();
        report.put("table", table.toString());
        report.put("user", user);
        report.put("address", caller.addressText());
        report.putAll(applied.inForce().asSettings());
        report.put(
                "observed",
                applied.trials().stream().map(PartitionLimits::asSettings).toList());
        if (decision != null) {
            report.put("verdict", format(decision.action()));
        }
        report.put(
                "writes",
                Map.of(
                        "rule",
                        writes.rule(),
                        "mode",
                        format(writes.mode()),
                        "deny",
                        writes.deny().stream().map(Values::format).toList()));
        output.printJson(report);
    }

    private void printText(Caller caller, AppliedLimits applied, @Nullable Decision decision) {
        output.line("For " + table + ", user " + user + " at " + caller.addressText() + ":");
        output.table(applied.inForce().asSettings().entrySet().stream()
                .map(setting -> List.of(
                        setting.getKey(),
                        setting.getValue() instanceof Long number
                                ? format(number)
                                : setting.getValue().toString()))
                .toList());
        applied.trials()
                .forEach(trial -> output.line("Also observed: rule \"" + trial.rule() + "\", with max-partitions "
                        + format(trial.maxPartitions()) + "."));
        if (decision != null && partitions != null) {
            String limit = format(decision.limits().maxPartitions()) + ", "
                    + decision.limits().origin();
            output.line("A listing of " + format(partitions) + " partitions is "
                    + switch (decision.action()) {
                        case REFUSED -> "refused: it is over " + limit + ".";
                        case WOULD_REFUSE ->
                            "served, and recorded as one that would be refused: it is over " + limit + ".";
                        case PACED -> "paced: it is over " + limit + ".";
                        case SERVED, UNKNOWN -> "served.";
                    });
        }
    }
}
