package io.mcgd.state;

import io.mcgd.base.InputException;
import io.mcgd.base.WireNamed;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/** Reads state, and checks the id, version and length of each section. */
final class StateReader extends StateSerializer {
    private final ByteBuffer buffer;
    private final boolean format1;
    private final List<String> sectionPath = new ArrayList<>();
    private int sectionVersion = 1;
    private boolean readsAllFields;

    StateReader(StoredState state) {
        buffer = state.toByteBuffer().order(ByteOrder.LITTLE_ENDIAN);
        format1 = state.isFormat1();
    }

    void read(Checkpointed root, boolean allFields) {
        readsAllFields = allFields;
        try {
            root.serialize(this);
            finishSection();
        } catch (BufferUnderflowException e) {
            throw createException("expected more bytes than the " + buffer.remaining() + " that remain");
        } catch (IndexOutOfBoundsException | IllegalArgumentException | NegativeArraySizeException e) {
            InputException exception = createException("a length or an index is out of range");
            exception.initCause(e);
            throw exception;
        }
    }

    @Override
    public boolean isLoading() {
        return true;
    }

    @Override
    public int getSectionVersion() {
        return sectionVersion;
    }

    @Override
    public void readOrWriteSection(String id, Checkpointed part) {
        sectionPath.add(id);
        if (!format1) {
            readSection(id, part);
        } else if (Format1Migration.enterSection(id, buffer)) {
            part.serialize(this);
        }
        sectionPath.removeLast();
    }

    private void readSection(String id, Checkpointed part) {
        String storedId = readOrWrite("");
        if (!storedId.equals(id)) {
            throw createException("found section '%.40s' instead".formatted(storedId));
        }
        int outerVersion = sectionVersion;
        int outerLimit = buffer.limit();
        sectionVersion = readOrWrite(0);
        if (sectionVersion < 1 || sectionVersion > part.getStateVersion()) {
            throw createException("this release reads versions up to " + part.getStateVersion() + "; upgrade mcgd");
        }
        int length = readOrWriteLength(0, 1);
        buffer.limit(buffer.position() + length);
        part.serialize(this);
        finishSection();
        buffer.limit(outerLimit);
        sectionVersion = outerVersion;
    }

    private void finishSection() {
        if (readsAllFields && buffer.hasRemaining()) {
            throw createException(buffer.remaining() + " bytes remain after the last field");
        }
        buffer.position(buffer.limit());
    }

    @Override
    public long readOrWrite(long value) {
        return buffer.getLong();
    }

    @Override
    public byte[] readOrWrite(byte[] values) {
        byte[] stored = new byte[readOrWriteLength(0, 1)];
        buffer.get(stored);
        return stored;
    }

    @Override
    public int[] readOrWrite(int[] values) {
        int[] stored = new int[readOrWriteLength(0, Integer.BYTES)];
        buffer.asIntBuffer().get(stored);
        buffer.position(buffer.position() + stored.length * Integer.BYTES);
        return stored;
    }

    @Override
    public double[] readOrWrite(double[] values, int length) {
        if (format1) {
            Format1Migration.skipArrayCapacity(buffer);
        }
        double[] stored = new double[readOrWriteLength(0, Double.BYTES)];
        buffer.asDoubleBuffer().get(stored);
        buffer.position(buffer.position() + stored.length * Double.BYTES);
        return stored;
    }

    /** Validates the length before the caller allocates an array of that length. */
    @Override
    int readOrWriteLength(int length, int elementBytes) {
        long stored = buffer.getLong();
        if (stored < 0 || stored > buffer.remaining() / elementBytes) {
            throw createException(
                    "the stored length %d exceeds the %d bytes that remain".formatted(stored, buffer.remaining()));
        }
        return (int) stored;
    }

    @Override
    public <T extends WireNamed> T readOrWrite(T value, List<T> values) {
        String stored = readOrWrite("");
        return WireNamed.find(values, format1 ? Format1Migration.toWireName(stored) : stored)
                .orElseThrow(() -> createException("the value '%.40s' is unknown".formatted(stored)));
    }

    private InputException createException(String cause) {
        String subject = sectionPath.isEmpty()
                ? "the stored state"
                : "checkpoint section '%s' (version %d)".formatted(String.join("/", sectionPath), sectionVersion);
        return new InputException("cannot decode %s at byte %d: %s.".formatted(subject, buffer.position(), cause));
    }
}
