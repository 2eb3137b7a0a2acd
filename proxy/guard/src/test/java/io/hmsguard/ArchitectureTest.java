package io.hmsguard;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaPackage;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.hmsguard.sandbox.Checkout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the code to what docs/architecture.md says of it. */
class ArchitectureTest {
    private static final Path PAGE = Checkout.root().resolve("docs/architecture.md");
    private static final JavaClasses CODE = classesOf("protocol", "relay", "guard");

    private static JavaClasses classesOf(String... modules) {
        return new ClassFileImporter()
                .importPaths(Stream.of(modules)
                        .map(module -> Checkout.root().resolve("proxy/" + module + "/target/classes"))
                        .toList());
    }

    private static List<JavaClass> namedClasses() {
        return CODE.stream()
                .filter(type -> type.getPackageName().startsWith("io.hmsguard")
                        && !type.getSimpleName().isEmpty())
                .toList();
    }

    private static List<List<String>> rows() throws IOException {
        return Files.readAllLines(PAGE).stream()
                .dropWhile(line -> !line.startsWith("| Package |"))
                .skip(2)
                .takeWhile(line -> line.startsWith("|"))
                .map(line -> Arrays.asList(
                        line.split("\\|", -1)[1].replaceAll("[` ]", "").split(",", -1)))
                .toList();
    }

    @Test
    void everyPackageIsInTheTable() throws IOException {
        assertThat(CODE.getPackage("io.hmsguard").getSubpackages())
                .map(JavaPackage::getRelativeName)
                .containsExactlyInAnyOrderElementsOf(
                        rows().stream().flatMap(List::stream).toList());
    }

    @Test
    void aPackageUsesOnlyRowsBelowItsOwn() throws IOException {
        List<String> notBelow = new ArrayList<>();
        for (List<String> row : rows()) {
            notBelow.addAll(row);
            for (String name : row) {
                String[] forbidden = notBelow.stream()
                        .filter(other -> !other.equals(name))
                        .map(other -> "io.hmsguard." + other + "..")
                        .toArray(String[]::new);
                noClasses()
                        .that()
                        .resideInAPackage("io.hmsguard." + name + "..")
                        .should()
                        .dependOnClassesThat()
                        .resideInAnyPackage(forbidden)
                        .check(CODE);
            }
        }
    }

    @Test
    void protocolAndRelayUseNoWebServerDatabaseOrFileSystem() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "org.eclipse.jetty..",
                        "io.javalin..",
                        "java.sql..",
                        "javax.sql..",
                        "org.jdbi..",
                        "org.apache.hadoop.hdfs..")
                .orShould()
                .dependOnClassesThat()
                .haveNameMatching("org\\.apache\\.hadoop\\.fs\\..*File(System|Context)")
                .check(classesOf("protocol", "relay"));
    }

    @Test
    void noTwoClassesShareASimpleName() {
        Map<String, List<String>> byName = namedClasses().stream()
                .collect(Collectors.groupingBy(
                        JavaClass::getSimpleName, Collectors.mapping(JavaClass::getName, Collectors.toList())));

        assertThat(byName.values()).filteredOn(names -> names.size() > 1).isEmpty();
    }

    @Test
    void everyClassThatThePageNamesExists() throws IOException {
        Set<String> existing =
                namedClasses().stream().map(JavaClass::getSimpleName).collect(Collectors.toCollection(HashSet::new));
        try (Stream<Path> tests = Files.walk(Checkout.root().resolve("proxy/guard/src/test/java"));
                Stream<Path> flume = Files.walk(Checkout.root().resolve("flume/src/main/java"))) {
            Stream.concat(tests, flume)
                    .forEach(file -> existing.add(file.getFileName().toString().replace(".java", "")));
        }
        List<String> named = Pattern.compile("`(?:\\w+/)?([A-Z][a-z]\\w*)[`.<]")
                .matcher(Files.readString(PAGE))
                .results()
                .map(match -> match.group(1))
                .toList();

        assertThat(named).contains("Feature", "ListingFilter");
        assertThat(named).filteredOn(name -> !existing.contains(name)).isEmpty();
    }

    @Test
    void nothingDependsOnOneVersionOfTheMetastoreApi() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.apache.hadoop.hive.metastore..")
                .check(CODE);
    }
}
