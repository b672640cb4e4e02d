package io.mcgd;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Checks the package dependency rules, and that the patterns in {@code bin/jit-hints} match existing methods. */
class ArchitectureTest {
    private static final JavaClasses MAIN_CLASSES = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("io.mcgd");

    /**
     * What a package and its subpackages may use besides {@code base} and the JDK.
     *
     * @param upstream the project's packages, separated by spaces
     */
    record Rule(String name, String upstream, String libraries) {}

    /** In the order of the data flow. */
    private static final List<Rule> RULES = List.of(
            new Rule("base", "", ""),
            new Rule("state", "", ""),
            new Rule("math", "state", "jdk.incubator.vector"),
            new Rule("objective", "", ""),
            new Rule("model", "state math", ""),
            new Rule("data", "state", ""),
            new Rule("features", "state math data", ""),
            new Rule("decode", "data features", "ch.randelshofer com.alibaba.fastjson2"),
            new Rule("config", "state objective model data features decode", ""),
            new Rule("snapshot", "math model data features decode config", "com.alibaba.fastjson2"),
            new Rule(
                    "scoring",
                    "state math objective model data features decode config snapshot",
                    "com.alibaba.fastjson2"),
            new Rule(
                    "client",
                    "data features config snapshot scoring",
                    "com.alibaba.fastjson2 org.apache.kafka org.slf4j"),
            new Rule("format.registry", "decode", "com.alibaba.fastjson2 org.slf4j"),
            new Rule("format.csv", "data decode", "com.alibaba.fastjson2 de.siegmar.fastcsv org.slf4j"),
            new Rule(
                    "format.avro",
                    "data decode",
                    "com.alibaba.fastjson2 org.apache.avro org.apache.commons org.xerial.snappy"),
            new Rule("typing", "state data decode", ""),
            new Rule("optim", "state math objective model", "org.ejml"),
            new Rule("learner", "state math objective model optim", ""),
            new Rule("diagnostics", "state math objective model features snapshot", "org.ejml"),
            new Rule("evaluation", "state math objective data config diagnostics", ""),
            new Rule(
                    "task",
                    "state math objective model data features config snapshot scoring optim learner diagnostics evaluation",
                    ""),
            new Rule(
                    "train",
                    "state typing math model data features config snapshot learner diagnostics evaluation task",
                    ""),
            new Rule(
                    "merge",
                    "state typing math objective model data features config snapshot scoring optim task train",
                    ""),
            new Rule("runtime", "data snapshot scoring diagnostics evaluation task", ""),
            new Rule(
                    "file",
                    "data decode config snapshot evaluation task train runtime",
                    "com.alibaba.fastjson2 org.apache.commons org.slf4j"),
            new Rule(
                    "kafka",
                    "state data decode config snapshot scoring client evaluation task train merge runtime",
                    "com.alibaba.fastjson2 org.apache.kafka org.slf4j"),
            new Rule(
                    "metrics",
                    "math model data config snapshot diagnostics evaluation runtime",
                    "com.alibaba.fastjson2 io.micrometer"),
            new Rule(
                    "http",
                    "math model data features decode config snapshot scoring client diagnostics evaluation runtime metrics",
                    "com.alibaba.fastjson2 org.apache.commons org.eclipse.jetty"),
            new Rule(
                    "onnx",
                    "math objective model data features config snapshot",
                    "ai.onnx com.alibaba.fastjson2 com.google.protobuf"),
            new Rule("tools.chain", "data decode format.csv file", "com.alibaba.fastjson2 de.siegmar.fastcsv org.ejml"),
            new Rule("tools.sim", "kafka tools.chain", "com.alibaba.fastjson2 de.siegmar.fastcsv org.ejml"),
            new Rule(
                    "tools.reproduce",
                    "objective config optim learner tools.chain tools.sim",
                    "de.siegmar.fastcsv org.apache.commons org.knowm.xchart javax.imageio"),
            new Rule("tools.broker", "", "kafka org.apache.kafka scala"),
            new Rule(
                    "tools.demo",
                    "data decode config snapshot scoring client evaluation task runtime kafka tools.sim tools.broker",
                    "org.apache.commons"),
            new Rule(
                    "cli",
                    "math model data features decode config snapshot scoring client format.registry diagnostics evaluation task train runtime file kafka metrics http onnx tools.chain tools.sim tools.reproduce tools.broker tools.demo",
                    "com.alibaba.fastjson2 org.slf4j org.snakeyaml picocli"));

    private static final List<String> NAMES = RULES.stream().map(Rule::name).toList();

    private static Stream<String> splitNames(String names) {
        return Stream.of(names.split(" ")).filter(name -> !name.isEmpty());
    }

    private static String[] toPatterns(String prefix, String names) {
        return splitNames(names).map(name -> prefix + name + "..").toArray(String[]::new);
    }

    @ParameterizedTest
    @FieldSource("RULES")
    void packageDependsOnlyOnAllowedPackages(Rule rule) {
        String[] allowed = Stream.of(
                        toPatterns("io.mcgd.", "base " + rule.name() + " " + rule.upstream()),
                        toPatterns("", "java org.jspecify " + rule.libraries()))
                .flatMap(Stream::of)
                .toArray(String[]::new);

        assertThat(splitNames(rule.upstream())).isSubsetOf(NAMES.subList(0, NAMES.indexOf(rule.name())));
        classes()
                .that()
                .resideInAnyPackage(toPatterns("io.mcgd.", rule.name()))
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage(allowed)
                .check(MAIN_CLASSES);
    }

    @Test
    void everyPackageHasRule() {
        classes()
                .should()
                .resideInAnyPackage(toPatterns("io.mcgd.", String.join(" ", NAMES)))
                .check(MAIN_CLASSES);
    }

    @Test
    void clientJarHasThePackagesUpToClient() throws IOException {
        Stream<String> included = Pattern.compile("<include>io/mcgd/(\\w+)/\\*\\*</include>")
                .matcher(Files.readString(Path.of("pom.xml")))
                .results()
                .map(match -> match.group(1));

        assertThat(included).containsExactlyInAnyOrderElementsOf(NAMES.subList(0, NAMES.indexOf("client") + 1));
    }

    @ParameterizedTest
    @ValueSource(strings = {"jdk.incubator..", "io.mcgd.math.simd.."})
    void onlySimdPackageUsesVectorApi(String pattern) {
        noClasses()
                .that()
                .resideOutsideOfPackage("io.mcgd.math.simd")
                .should()
                .dependOnClassesThat()
                .resideInAPackage(pattern)
                .check(MAIN_CLASSES);
    }

    /** A registry of built-in implementations may depend on subpackages, but those must not form a cycle with each other. */
    @ParameterizedTest
    @ValueSource(strings = {"decode", "optim", "diagnostics", "task", "kafka"})
    void subpackagesHaveNoCycles(String name) {
        slices().matching("io.mcgd." + name + ".(*)..")
                .should()
                .beFreeOfCycles()
                .check(MAIN_CLASSES);
    }

    @Test
    void learningPackagesUseNoClockOrConcurrency() {
        noClasses()
                .that()
                .resideInAnyPackage(toPatterns(
                        "io.mcgd.",
                        "state math objective model features optim learner diagnostics evaluation task train"))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("java.time..", "java.util.concurrent..")
                .orShould()
                .callMethod(System.class, "nanoTime")
                .orShould()
                .callMethod(System.class, "currentTimeMillis")
                .check(MAIN_CLASSES);
    }

    @Test
    void everyCompilerHintMatchesMethod() throws IOException {
        List<String> methods = MAIN_CLASSES.stream()
                .flatMap(type -> type.getMethods().stream().map(method -> type.getName() + "::" + method.getName()))
                .toList();
        List<String> patterns = Stream.of(
                        Files.readString(Path.of("bin/jit-hints")).split("\\s"))
                .filter(token -> token.startsWith("io.mcgd."))
                .toList();

        assertThat(patterns)
                .isNotEmpty()
                .allMatch(pattern -> methods.stream()
                        .anyMatch(Pattern.compile(pattern.replace("*", ".*")).asMatchPredicate()));
    }

    /** A vector that crosses a call is boxed, which makes its kernel many times slower. */
    @Test
    void noCompilerHintPreventsInliningOfMethodThatReturnsVector() throws IOException {
        List<String> patterns = Files.readAllLines(Path.of("bin/jit-hints")).stream()
                .filter(line -> line.startsWith("dontinline "))
                .map(line -> line.substring("dontinline ".length()).replace("*", ".*"))
                .toList();

        assertThat(MAIN_CLASSES.stream()
                        .flatMap(type -> type.getMethods().stream())
                        .filter(method -> method.getRawReturnType().getName().endsWith("DoubleVector"))
                        .map(method -> method.getOwner().getName() + "::" + method.getName()))
                .isNotEmpty()
                .noneMatch(name -> patterns.stream().anyMatch(name::matches));
    }
}
