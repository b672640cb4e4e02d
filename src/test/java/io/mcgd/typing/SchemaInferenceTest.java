package io.mcgd.typing;

import static org.assertj.core.api.Assertions.assertThat;

import io.mcgd.data.FieldSchema;
import io.mcgd.train.TrainerHarness;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class SchemaInferenceTest {
    record Column(String name, String expectedType, Function<Random, Object> generator) {
        @Override
        public String toString() {
            return name;
        }
    }

    private static final DateTimeFormatter DAY_FIRST = DateTimeFormatter.ofPattern("dd/MM/yyyy");
    private static final DateTimeFormatter MONTH_FIRST = DateTimeFormatter.ofPattern("M/d/yy h:mm a", Locale.US);

    static Stream<Column> listColumns() {
        return Stream.of(
                new Column("x", "numeric", Random::nextGaussian),
                new Column("count", "numeric", random -> random.nextInt(100_000)),
                new Column("quoted", "numeric", random -> String.valueOf(random.nextInt(5000) / 10.0)),
                new Column("flag", "numeric", random -> random.nextInt(2)),
                new Column("latency_time_ns", "numeric", random -> 1_000_000_000L + random.nextInt(1_000_000_000)),
                new Column("bytes", "numeric", random -> 1_700_000_000L + random.nextInt(1_000_000)),
                new Column("order_id", "numeric", random -> random.nextLong(1L << 50)),
                new Column(
                        "reading",
                        "numeric (with some text)",
                        random -> random.nextInt(3) == 0 ? "ERR" : (Object) random.nextGaussian()),
                new Column(
                        "rooms",
                        "numeric (with some text)",
                        random -> List.of("1", "2", "3", "4", "5+").get(random.nextInt(5))),
                new Column(
                        "price",
                        "numeric ($)",
                        random -> String.format(Locale.US, "$%,.2f", 5000 * random.nextDouble())),
                new Column(
                        "preis",
                        "numeric (€, decimal comma)",
                        random -> String.format(Locale.GERMANY, "%,.2f\u00a0€", 5000 * random.nextDouble())),
                new Column("share", "numeric (%)", random -> random.nextInt(100) + "%"),
                new Column("mass", "numeric (kg)", random -> random.nextInt(100) + " kg"),
                new Column("candidate_salary", "numeric", random -> 35_000 + random.nextInt(30_000)),
                new Column("sales_to_date", "numeric", random -> 35_000 + random.nextInt(30_000)),
                new Column("lines_of_code", "numeric", random -> random.nextInt(50)),
                new Column("flight", "categorical", random -> "DLH " + random.nextInt(40)),
                new Column("fee", "numeric (USD)", random -> "USD " + random.nextInt(400)),
                new Column(
                        "umsatz",
                        "numeric (€, decimal comma)",
                        random -> String.format(Locale.GERMANY, "%,d €", random.nextInt(5000))),
                new Column("network", "categorical", random -> (3 + random.nextInt(3)) + "G"),
                new Column(
                        "color",
                        "categorical",
                        random -> List.of("red", "light blue", "green").get(random.nextInt(3))),
                new Column("email", "categorical", random -> "first.last" + random.nextInt() + "@mail.example.org"),
                new Column(
                        "ad",
                        "categorical",
                        random -> List.of("15e76802", "12345678", "87654321", "00112233", "a73ee510")
                                .get(random.nextInt(5))),
                new Column("user_id", "categorical", random -> random.nextInt(500)),
                new Column("area", "categorical", random -> "%05d".formatted(100 * random.nextInt(200))),
                new Column("tags", "set", random -> List.of("t" + random.nextInt(9), "t" + random.nextInt(9))),
                new Column(
                        "genres", "set (separated by |)", random -> "g" + random.nextInt(9) + "|g" + random.nextInt(9)),
                new Column(
                        "body",
                        "text",
                        random -> random.ints(6, 0, 50)
                                .mapToObj(word -> "w" + word)
                                .collect(Collectors.joining(" "))),
                new Column("iso", "time", random -> createTime(random).toString()),
                new Column(
                        "clock",
                        "time",
                        random -> createTime(random).toLocalTime().toString()),
                new Column(
                        "day_first",
                        "time (date order dmy)",
                        random -> createTime(random).format(DAY_FIRST)),
                new Column(
                        "month_first",
                        "time (date order mdy)",
                        random -> createTime(random).format(MONTH_FIRST)),
                new Column(
                        "createdAt",
                        "time (epoch-s)",
                        random -> createTime(random).toEpochSecond(ZoneOffset.UTC)),
                new Column(
                        "event_ts",
                        "time (epoch-us)",
                        random -> 1_000_000 * createTime(random).toEpochSecond(ZoneOffset.UTC)),
                new Column(
                        "order_date",
                        "time (yyyymmdd)",
                        random -> Integer.parseInt(createTime(random).format(DateTimeFormatter.BASIC_ISO_DATE))),
                new Column("Date", "time (serial-date)", random -> 45_000 + random.nextInt(900)));
    }

    /** A field of a few values such as 4G never settles, since they cannot be told from a slow sensor's readings. */
    static Stream<Column> listSettlingColumns() {
        return listColumns().filter(column -> !column.name().equals("network"));
    }

    private static LocalDateTime createTime(Random random) {
        return LocalDateTime.of(2023, 1, 1, 0, 0).plusMinutes(random.nextInt(1_000_000));
    }

    private static List<Object> generateValues(Column column, Random random, int count) {
        return Stream.generate(() ->
                        random.nextInt(10) == 0 ? "NA" : column.generator().apply(random))
                .limit(count)
                .toList();
    }

    @ParameterizedTest
    @MethodSource("listColumns")
    void typeDoesNotDependOnWhichValuesComeFirst(Column column) {
        for (int seed = 0; seed < 20; seed++) {
            InferenceHarness harness =
                    new InferenceHarness("").addValues(column.name(), generateValues(column, new Random(seed), 300));
            assertThat(harness.describeType(column.name())).as("seed %d", seed).isEqualTo(column.expectedType());
        }
    }

    @ParameterizedTest
    @MethodSource("listColumns")
    void restartsChangeNoFeature(Column column) {
        Random random = new Random(1);
        InferenceHarness unbroken = new InferenceHarness("");
        InferenceHarness restarted = new InferenceHarness("");
        for (Object value : generateValues(column, random, 120)) {
            String record = TrainerHarness.createRecord(column.name(), value);
            assertThat(restarted.decode(record)).isEqualTo(unbroken.decode(record));
            if (random.nextBoolean()) {
                restarted.restart();
            }
        }
        assertThat(restarted.inference.getSchema()).isEqualTo(unbroken.inference.getSchema());
    }

    @ParameterizedTest
    @MethodSource("listSettlingColumns")
    void featuresRecoverFromAnotherColumnsValues(Column column) {
        for (Column intruder : listColumns().toList()) {
            Random random = new Random(2);
            List<Object> values = generateValues(column, random, 600);
            InferenceHarness clean = new InferenceHarness("").addValues(column.name(), values);
            InferenceHarness damaged = new InferenceHarness("")
                    .addValues(column.name(), values)
                    .addValues(column.name(), generateValues(intruder, random, 50));
            String record = TrainerHarness.createRecord(
                    column.name(), column.generator().apply(random));
            assertThat(damaged.decode(record)).as("after %s", intruder).isEqualTo(clean.decode(record));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"x", "price", "mass", "body", "day_first", "createdAt"})
    void repeatedPlaceholderDoesNotDecideType(String name) {
        Column column =
                listColumns().filter(it -> it.name().equals(name)).findFirst().orElseThrow();
        InferenceHarness harness = new InferenceHarness("")
                .addValues(name, Collections.nCopies(500, "off"))
                .addValues(name, generateValues(column, new Random(1), 200));
        assertThat(harness.describeType(name)).startsWith(column.expectedType().replaceFirst(" .*", ""));
    }

    @Test
    void typeFollowsValuesAfterIdlePrefix() {
        Random random = new Random(1);
        InferenceHarness harness = new InferenceHarness("")
                .addValues(
                        "x",
                        IntStream.range(0, 99)
                                .mapToObj(i -> List.of("off", "init", "warmup").get(i % 3))
                                .toList())
                .addValues("x", random.doubles(40).boxed().toList())
                .addValues("mass", Collections.nCopies(99, 0))
                .addValues(
                        "mass",
                        random.ints(40, 1, 900).mapToObj(mass -> mass + " kg").toList())
                .addValues("timestamp", Collections.nCopies(99, 0))
                .addValues("timestamp", List.of(1709139000, 1709139100))
                .addValues(
                        "count",
                        IntStream.range(0, 99)
                                .mapToObj(i -> i == 10 ? "bad001" : (Object) (1000 + i))
                                .toList());
        assertThat(harness.decode("{\"x\":2,\"mass\":\"3 kg\",\"count\":1500,\"timestamp\":1709139900}"))
                .startsWith("x:2.0 mass:3.0 count:1500.0 timestamp.hour=17");
    }

    @Test
    void warmStartFromPlaceholdersCanBecomeNumeric() {
        InferenceHarness harness = new InferenceHarness("");
        harness.inference.adopt(new InferenceHarness("")
                .addValues("w", Collections.nCopies(9, "off"))
                .inference
                .getSchema());
        assertThat(harness.addValues("w", List.of(0.5, 1.5)).decode("{\"w\":2}"))
                .isEqualTo("w:2.0");
    }

    @Test
    void changeOfScaleIsNotMergedSilently() {
        InferenceHarness harness = new InferenceHarness("")
                .addValues("rate", List.of(0.1, 0.2, 0.3))
                .addValues(
                        "rate",
                        IntStream.range(0, 20).mapToObj(rate -> rate + "%").toList())
                .addValues(
                        "power",
                        IntStream.range(0, 40).mapToObj(power -> power + " MW").toList());
        assertThat(harness.decode("{\"rate\":\"50%\"}")).isEqualTo("rate=50%");
        assertThat(harness.inference.getSchema().getWarnings())
                .singleElement()
                .asString()
                .startsWith("rate began with numbers");
        assertThat(harness.decode("{\"power\":\"9 mW\"}")).startsWith("rejected");
    }

    @Test
    void textOfOneSampleIsNotPublished() {
        InferenceHarness harness = new InferenceHarness("numeric=x").addValues("x", List.of(1, 2, 3, "12 Kowalski"));
        harness.decode("{\"roles\":{\"alice@example.org\":[\"read\",\"write\",\"admin\"]}}");
        assertThat(harness.inference.getSchema().describe(9)).containsExactly("numeric (with some text): x");
    }

    @Test
    void undecidedFieldsNameTheirOption() {
        Random random = new Random(1);
        InferenceHarness harness = new InferenceHarness("")
                .addValues(
                        "month",
                        IntStream.rangeClosed(1, 12)
                                .mapToObj(month -> "01/%02d/2024".formatted(month))
                                .toList())
                .addValues("order_id", IntStream.range(0, 100).boxed().toList())
                .addValues(
                        "size",
                        random.ints(40, 1, 900)
                                .mapToObj(size -> size + (size % 2 == 0 ? " kg" : " g"))
                                .toList());
        assertThat(harness.inference.getSchema().getWarnings())
                .satisfiesExactly(
                        warning -> assertThat(warning).contains("month", "--date-order"),
                        warning -> assertThat(warning).contains("order_id", "--categorical"),
                        warning -> assertThat(warning).contains("size", "several units"));
    }

    @Test
    void optionsOverruleInference() {
        InferenceHarness harness =
                new InferenceHarness("numeric=timestamp,items.price text=title categorical=items date-order=dmy");
        assertThat(harness.decode("{\"timestamp\":1700000000,\"title\":\"Red, RED shoes\",\"d\":\"01/06/2024\"}"))
                .isEqualTo("timestamp:1.7E9 title=red title=shoes d.weekday=6 d.month=6");
        assertThat(harness.decode("{\"items\":[{\"sku\":7,\"price\":2},{\"price\":\"$3.5\",\"sku\":\"b\"}]}"))
                .isEqualTo("items.price:5.5 items.sku=7 items.sku=b");
    }

    @Test
    void memberOptionMakesListOfObjectsSet() {
        assertThat(new InferenceHarness("categorical=items.sku")
                        .decode("{\"items\":[{\"sku\":7,\"n\":2},{\"sku\":8,\"n\":1}]}"))
                .isEqualTo("items.n:3.0 items.sku=7 items.sku=8");
    }

    @Test
    void positionsStaySignificantWhereTheyHaveMeaning() {
        assertThat(new InferenceHarness("task=value label=reward categorical=obs")
                        .decode("{\"obs\":[3,5],\"reward\":1}"))
                .isEqualTo("obs.0=3 obs.1=5");
        assertThat(new InferenceHarness("categorical=v.0,v.1").decode("{\"v\":[3,5,7]}"))
                .isEqualTo("v.2:7.0 v.0=3 v.1=5");
        assertThat(new InferenceHarness("").decode("{\"on\":[true,false]}")).isEqualTo("on.0=true on.1=false");
    }

    @Test
    void equalNumbersAreOneCategoryUntilTwoSpellingsMeet() {
        InferenceHarness harness = new InferenceHarness("categorical=c").addValues("c", List.of("07", 7, 7.0, "1.10"));
        assertThat(harness.decode("{\"c\":\"07\"}")).isEqualTo("c=7");
        assertThat(harness.inference.getSchema().requiresFormat2()).isFalse();
        assertThat(harness.decode("{\"c\":\"1.1\"}")).isEqualTo("c=1.1");
        assertThat(harness.decode("{\"c\":\"1.10\"}")).isEqualTo("c=1.10");
        assertThat(harness.inference.getSchema().requiresFormat2()).isTrue();
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            $1,234.50; v:1234.5
            -$5; v:-5.0
            ($5.25); v:-5.25
            ＄１２．５; v:12.5
            7; v:7.0
            €5; rejected: the value '€5' of v is not in $, the unit of that field
            """)
    void amountsAreNumbers(String text, String expected) {
        assertThat(new InferenceHarness("")
                        .addValues("v", List.of("$1", "$2", "$3"))
                        .decode(TrainerHarness.createRecord("v", text)))
                .isEqualTo(expected);
    }

    @Test
    void labelMayHaveUnit() {
        InferenceHarness harness = new InferenceHarness("");
        assertThat(harness.decodeSample("{\"y\":\"$1,200.50\"}").label).isEqualTo(1200.5);
        assertThat(harness.decode("{\"y\":\"€3\"}")).startsWith("rejected");
        assertThat(new InferenceHarness("").decode("{\"y\":\"1.2k\"}")).startsWith("rejected");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "2024-02-28T17:05:00Z",
                "28/02/2024 17:05",
                "2/28/24 5:05 PM",
                "Feb 28, 2024 17:05:00",
                "Wed, 28 February 2024 17:05:00 GMT",
                "28/Feb/2024:17:05:00 +0000",
                "1709139900",
                "1709139900123",
                "1709139900123456789",
                "45350.7118"
            })
    void everyNotationOfOneTimeGivesSameFeatures(String text) {
        assertThat(new InferenceHarness("").decode(TrainerHarness.createRecord("date", text)))
                .isEqualTo("date.hour=17 date.weekday=3 date.month=2");
    }

    @Test
    void dateInOtherOrderIsRejected() {
        InferenceHarness harness = new InferenceHarness("");
        assertThat(harness.decode("{\"d\":\"01/02/2024 09:00\"}")).isEqualTo("d.hour=9");
        harness.decode("{\"d\":\"13/02/2024\"}");
        assertThat(harness.decode("{\"d\":\"02/13/2024\"}")).contains("rejected", "dmy", "--date-order");
    }

    @Test
    void unicodeFormsOfCategoryAndWordAgree() {
        InferenceHarness harness = new InferenceHarness("text=t");
        assertThat(harness.decode("{\"c\":\"gru\u0308n\u00a0\",\"t\":\"ＧＲU\u0308N 東京\"}"))
                .isEqualTo("c=grün t=grün t=東 t=京");
    }

    @Test
    void rareFieldNamesAreNotPublished() {
        InferenceHarness harness = new InferenceHarness("");
        IntStream.range(0, 2 * SchemaInference.MAX_FIELDS)
                .forEach(i -> harness.decode("{\"x\":1,\"sent\":{\"user" + i + "@example.org\":1}}"));
        assertThat(harness.inference.getSchema().fields()).containsOnlyKeys("x");
    }

    @Test
    void recordWhoseNamesExceedLimitIsRejected() {
        assertThat(new InferenceHarness("")
                        .decode(TrainerHarness.createRecord("n".repeat(400), Collections.nCopies(66_000, 1))))
                .isEqualTo("rejected: more than 4194304 characters in the dotted names of a sample's fields");
    }

    @Test
    void learnersAgreeAfterMerging() {
        InferenceHarness first = new InferenceHarness("")
                .addValues("d", List.of("01/02/2024", "02/02/2024", "03/02/2024"))
                .addValues("x", List.of("off", "off", "off"))
                .addValues("ad", List.of("11111111", "22222222", "33333333"));
        InferenceHarness second = new InferenceHarness("")
                .addValues("d", List.of("13/02/2024", "14/02/2024", "15/02/2024"))
                .addValues("x", List.of(0.5, 1.5, 2.5))
                .addValues("ad", List.of("a73ee510", "44444444", "b73ee510"));
        FieldSchema merged = SchemaMerger.merge(first.inference.getSchema(), second.inference.getSchema());
        for (InferenceHarness learner : List.of(first, second)) {
            learner.inference.adopt(merged);
            assertThat(learner.decode("{\"d\":\"01/06/2024\",\"x\":2,\"ad\":11111111}"))
                    .isEqualTo("x:2.0 d.weekday=6 d.month=6 ad=11111111");
            assertThat(learner.inference.getSchema().fields()).isEqualTo(merged.fields());
        }
    }
}
