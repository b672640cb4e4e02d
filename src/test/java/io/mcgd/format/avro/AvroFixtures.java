package io.mcgd.format.avro;

import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.commons.io.IOUtils;

/** Loads the Avro test resources, and defines their expected decoded content. */
public final class AvroFixtures {
    public static final String OPTIONS = "key=id";

    public static final String FIRST_EVENT = "3.0 <- x.0:0.5 x.1:-2.0 counts.z:1.0 counts.b:2.0 place.lat:51.5"
            + " price:-12.5 note=café on=true colour=blue tags=a tags=b at.hour=17 at.weekday=3 at.month=2"
            + " day.weekday=7 day.month=12 mac=0x01ff key 9007199254740993";

    private AvroFixtures() {}

    public static byte[] readResource(String name) {
        try {
            return IOUtils.resourceToByteArray("/avro/" + name);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
