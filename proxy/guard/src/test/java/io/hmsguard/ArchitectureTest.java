package io.hmsguard;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaPackage;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.hmsguard.sandbox.Checkout;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the code to the table of packages in docs/architecture.md. */
class ArchitectureTest {
    private static final JavaClasses CODE = new ClassFileImporter()
            .importPaths(Stream.of("protocol", "relay", "guard")
                    .map(module -> Checkout.root().resolve("proxy/" + module + "/target/classes"))
                    .toList());

    private static List<List<String>> rows() throws IOException {
        return Files.readAllLines(Checkout.root().resolve("docs/architecture.md")).stream()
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
    void nothingDependsOnOneVersionOfTheMetastoreApi() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.apache.hadoop.hive.metastore..")
                .check(CODE);
    }
}
