package io.mcgd.decode;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import io.mcgd.data.RejectionReason;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests how {@link SampleBuilder} converts values to features, labels, weights and keys. */
class SampleBuilderTest {
    private static String decode(String options, String json) {
        return SampleFormatter.decodeAndFormat(
                InputFormats.JSON, requireNonNullElse(options, ""), json.replace('\'', '"'));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            | {'a':null,'b':'','c':'NA','d':'n/a','e':'NaN','f':'?','y':1} | 1.0 <-
            | {'a':1,'y':'NA'}                              | ? <- a:1.0
            | {'a':'12.5','b':' -1e2 ','c':'.5','y':'3'}    | 3.0 <- a:12.5 b:-100.0 c:0.5
            | {'a':'1d','b':'0x10','c':'1e','d':'+'}        | ? <- a=1d b=0x10 c=1e d=+
            | {'a':'TRUE','b':false,'c':'Yes'}              | ? <- a=true b=false c=Yes
            | {'t':'2024-02-28T17:05:00.5-08:00'}           | ? <- t.hour=17 t.weekday=3 t.month=2
            | {'t':'2024-02-28 07:05'}                      | ? <- t.hour=7 t.weekday=3 t.month=2
            | {'t':'2024-12-01','u':'2023-02-29'}           | ? <- t.weekday=7 t.month=12 u=2023-02-29
            | {'t':'2024/2/28 12:05 AM'}                    | ? <- t.hour=0 t.weekday=3 t.month=2
            | {'t':'28.02.2024','u':'01/02/2024'}           | ? <- t.weekday=3 t.month=2 u=01/02/2024
            | {'t':'28 Feb 2024 5:05 pm'}                   | ? <- t.hour=17 t.weekday=3 t.month=2
            ignore=t.month  | {'t':'2024-12-01'}            | ? <- t.weekday=7
            categorical=t   | {'t':'2024-12-01'}            | ? <- t=2024-12-01
            categorical=a   | {'a':[1,1.0,1e1,-0.50],'ab':1} | ? <- ab:1.0 a.0=1 a.1=1 a.2=10 a.3=-0.5
            categorical=a   | {'a':['7','007','red']}       | ? <- a=7 a=7 a=red
            categorical=a   | {'a':9007199254740993}        | ? <- a=9007199254740993
            ignore=a        | {'a':{'b':[1e200,'x']},'ab':2} | ? <- ab:2.0
            ignore=a label=a.y | {'a':{'b':1,'y':2}}        | 2.0 <-
            key=k weight=w  | {'k':1.0,'w':2,'x':3}         | ? <- x:3.0 weight 2.0 key 1
            key=k categorical=k | {'k':'a'}                 | ? <- k=a key a
            weight=w        | {'w':null}                    | ? <-
            cross=a:b       | {'a':'x','b':['u','v']}       | ? <- a=x b=u b=v a=x*b=u a=x*b=v
            cross=a:b       | {'b':{'c':2,'d':'u'},'a':3}   | ? <- b.c:2.0 a:3.0 a*b.c:6.0 a*b.d=u:3.0 b.d=u
            cross=a:a       | {'a':[2,3]}                   | ? <- a.0:2.0 a.1:3.0 a.0*a.0:4.0 a.0*a.1:6.0 a.1*a.1:9.0
            cross=t.hour:c  | {'t':'2024-12-01T09:00','c':'u'} | ? <- t.hour=9 t.weekday=7 t.month=12 c=u t.hour=9*c=u
            task=binary     | [{'y':1},{'y':'Yes'},{'y':true},{'y':-1},{'y':0.0},{'y':'no'}] \
            | 1.0 <-; 1.0 <-; 1.0 <-; 0.0 <-; 0.0 <-; 0.0 <-
            task=binary positive=2.   | [{'y':2},{'y':'2.0'},{'y':1},{'y':'x'}] | 1.0 <-; 1.0 <-; 0.0 <-; 0.0 <-
            task=binary positive=UP   | [{'y':'UP'},{'y':'DOWN'},{'y':'?'}]     | 1.0 <-; 0.0 <-; ? <-
            task=binary positive=True | [{'y':true},{'y':false}]                | 1.0 <-; 0.0 <-
            task=multiclass | [{'y':2.0},{'y':'Cat'}]       | 2 <-; Cat <-
            """)
    void appliesFieldMapping(String options, String json, String expected) {
        assertThat(decode(options, json)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
                        | {'a':'-inf'}          | BAD_VALUE  | value of a
                        | {'a':-1.1e100}        | BAD_VALUE  | value of a
            cross=a:b   | {'a':1e60,'b':1e60}   | BAD_VALUE  | crossed
            key=k       | {'k':{'a':1}}         | BAD_VALUE  | field k
                        | {'y':'high'}          | BAD_LABEL  | --task
                        | {'y':1e101}           | BAD_LABEL  | 1e100
                        | {'y':[1]}             | BAD_LABEL  | array
            task=binary | {'y':2}               | BAD_LABEL  | --positive
            weight=w    | {'w':-1}              | BAD_WEIGHT | '-1'
            weight=w    | {'w':'inf'}           | BAD_WEIGHT | 'inf'
            """)
    void rejectionReportsReasonAndCause(String options, String json, RejectionReason reason, String expectedCause) {
        assertThat(decode(options, json)).startsWith(reason.name()).contains(expectedCause);
    }

    @Test
    void crossesCountTowardValueLimit() {
        assertThat(decode("cross=a:a", "{'a':[" + "1,".repeat(500) + "1]}")).startsWith("TOO_LARGE");
    }
}
