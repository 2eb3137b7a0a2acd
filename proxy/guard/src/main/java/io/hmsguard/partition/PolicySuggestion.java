package io.hmsguard.partition;

import static io.hmsguard.config.Values.format;

import io.hmsguard.config.Caller;
import io.hmsguard.incident.ObservedListing;
import io.hmsguard.incident.TrafficTable;
import io.hmsguard.metastore.ListingUnit;
import io.hmsguard.metastore.TableName;
import io.hmsguard.policy.RuleSet;
import java.net.InetAddress;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Drafts a policy from recorded traffic, which must come oldest first. The limit leaves ordinary listings twice the
 * room they need. Those who went beyond it get no exception, since repeating a full scan must not earn one. They
 * are listed as comments, for the admin to choose from.
 */
public final class PolicySuggestion implements Consumer<TrafficTable.HourlyListings> {
    private static final List<Long> ROUND_LIMITS =
            List.of(1000L, 2000L, 5000L, PartitionLimits.BUILT_IN.maxPartitions());
    private static final double ORDINARY_SHARE = 0.99;
    private static final int HOURS_OF_A_REGULAR = 3;
    /** This cap keeps the policy readable, and far below the size limit of a file. */
    private static final int MAX_RULES = 200;

    private static final Duration EXCEPTION_LASTS = Duration.ofDays(90);
    private static final String CANDIDATES =
            "# These callers went over the limit, and will be refused. To pace one, uncomment its rule.";
    private static final String END_OF_CANDIDATES = "# End of the candidates.";
    private static final String NO_CANDIDATES =
            "# Nobody went beyond that limit, so there is no need for an exception.";

    private static final String EARLIER_HEADING = "\\A# Suggested from .*\\R#   hms-guard replay .*\\R(# 99% .*\\R)?";

    /** A caller of one table. A user counts as one caller from any address, and a caller with no user is known by its address. */
    private record TableCaller(Caller caller, TableName table) {}

    /** One caller's listings of one table above one of the round limits. */
    private record OverLimitListings(long calls, long largest, long hours, Instant lastHour) {
        OverLimitListings then(OverLimitListings later) {
            long newHours = later.lastHour.equals(lastHour) ? 0 : 1;
            return new OverLimitListings(
                    calls + later.calls, Math.max(largest, later.largest), hours + newHours, later.lastHour);
        }
    }

    private final Set<String> catalogUsers;
    private final PartitionPolicy current;
    private final UnaryOperator<Caller> grouping;
    private final TreeMap<Long, Long> callsBySize = new TreeMap<>();
    private final Map<Long, Map<TableCaller, OverLimitListings>> excessByLimit = new HashMap<>();
    private long listings;

    /** The grouping gives a caller its groups, for the current policy's rules. */
    public PolicySuggestion(Set<String> catalogUsers, PartitionPolicy current, UnaryOperator<Caller> grouping) {
        this.current = current;
        this.grouping = grouping;
        this.catalogUsers = catalogUsers;
    }

    @Override
    public void accept(TrafficTable.HourlyListings row) {
        ObservedListing seen = row.listing();
        Caller caller = seen.caller();
        if (seen.unit() == ListingUnit.NAMES || catalogUsers.contains(caller.user())) {
            return;
        }
        // The suggestion keeps the existing rules first, so a listing that they match needs no new rule.
        String rule = current.limitsFor(seen.table(), grouping.apply(caller), catalogUsers)
                .inForce()
                .rule();
        long size = seen.size().atLeast();
        listings += row.calls();
        callsBySize.merge(size, row.calls(), Long::sum);
        TableCaller tableCaller = new TableCaller(
                caller.user().equals(Caller.NO_USER)
                        ? caller
                        : new Caller(caller.user(), InetAddress.getLoopbackAddress()),
                seen.table());
        for (long limit : ROUND_LIMITS) {
            if (size > limit && rule.equals(RuleSet.DEFAULT_RULE)) {
                excessByLimit
                        .computeIfAbsent(limit, key -> new HashMap<>())
                        .merge(
                                tableCaller,
                                new OverLimitListings(row.calls(), size, 1, row.hour()),
                                OverLimitListings::then);
            }
        }
    }

    public long listings() {
        return listings;
    }

    /** Returns the current policy, whose text is given, with the suggested limit and rules. */
    public String toYaml(String currentText, String span, Instant now) {
        long ordinary = ordinarySize();
        long highest = ROUND_LIMITS.get(ROUND_LIMITS.size() - 1);
        long limit = ROUND_LIMITS.stream()
                .filter(round -> round >= 2 * ordinary)
                .findFirst()
                .orElse(highest);
        String heading = String.format(Locale.ROOT, """
                # Suggested from %s partition listings in the last %s. Read it, then try it:
                #   hms-guard replay --policy THIS_FILE --since %s
                # 99%% of the listings read at most %s partitions.
                """, format(listings), span, span, format(ordinary));
        StringBuilder rules = new StringBuilder();
        Iterator<String> names = IntStream.iterate(1, number -> number + 1)
                .mapToObj(number -> "pace-" + number)
                .filter(name -> current.rules().stream()
                        .noneMatch(rule -> rule.values().rule().equalsIgnoreCase(name)))
                .filter(name -> current.rules().expiries().stream()
                        .noneMatch(expiry -> expiry.rule().equalsIgnoreCase(name)))
                .iterator();
        List<Map.Entry<TableCaller, OverLimitListings>> beyond =
                excessByLimit.getOrDefault(limit, Map.of()).entrySet().stream()
                        .sorted(Comparator.comparingLong(
                                        (Map.Entry<TableCaller, OverLimitListings> entry) -> -entry.getValue().hours)
                                .thenComparing(entry -> entry.getKey().toString()))
                        .toList();
        Instant expires = now.plus(EXCEPTION_LASTS).truncatedTo(ChronoUnit.DAYS);
        rules.append(beyond.isEmpty() ? NO_CANDIDATES : CANDIDATES).append('\n');
        for (int i = 0; i < Math.min(beyond.size(), MAX_RULES); i++) {
            rules.append(
                    rule(names.next(), beyond.get(i).getKey(), beyond.get(i).getValue(), expires)
                            .indent(0));
        }
        if (beyond.size() > MAX_RULES) {
            rules.append("# And ")
                    .append(format(beyond.size() - MAX_RULES))
                    .append(" rarer ones, which replay lists.\n");
        }
        if (!beyond.isEmpty()) {
            rules.append(END_OF_CANDIDATES).append('\n');
        }
        return heading
                + new PolicyEdit(withoutEarlierSuggestion(currentText))
                        .setMode("enforce")
                        .setMaxPartitions(limit)
                        .addPartitionRules(rules.toString())
                        .text();
    }

    /** Keeps the rules that the admin has uncommented. */
    private static String withoutEarlierSuggestion(String policy) {
        String candidates = "(?s) *" + Pattern.quote(CANDIDATES) + ".*?" + Pattern.quote(END_OF_CANDIDATES) + "\\R?";
        return Pattern.compile(candidates)
                .matcher(policy.replaceFirst(EARLIER_HEADING, "")
                        .replaceAll(" *" + Pattern.quote(NO_CANDIDATES) + "\\R?", ""))
                .replaceAll(block -> Matcher.quoteReplacement(block.group().replaceAll("(?m)^ *#.*\\R?", "")));
    }

    private long ordinarySize() {
        long seen = 0;
        for (Map.Entry<Long, Long> entry : callsBySize.entrySet()) {
            seen += entry.getValue();
            if (seen >= ORDINARY_SHARE * listings) {
                return entry.getKey();
            }
        }
        return 0;
    }

    private static String rule(String name, TableCaller tableCaller, OverLimitListings excess, Instant expires) {
        String summary = "%s %s over the limit, in %s, the largest of %s partitions."
                .formatted(
                        format(excess.calls),
                        excess.calls == 1 ? "call" : "calls",
                        excess.hours == 1 ? "one hour" : excess.hours + " different hours",
                        format(excess.largest));
        String rule =
                RuleText.pacing(name, tableCaller.table, tableCaller.caller).orElse(null);
        if (rule == null) {
            return "# " + RuleText.quoted(tableCaller.caller.user()) + " on "
                    + RuleText.quoted(tableCaller.table.toString()) + ", which no rule can name: " + summary;
        }
        return (excess.hours >= HOURS_OF_A_REGULAR ? "# Regular: " : "# Occasional: ") + summary + "\n"
                + Stream.concat(rule.lines(), Stream.of("  expires: " + RuleText.quoted(expires.toString())))
                        .map(line -> "# " + line)
                        .collect(Collectors.joining("\n"));
    }
}
