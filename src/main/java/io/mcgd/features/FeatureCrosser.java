package io.mcgd.features;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.mcgd.data.FeatureList;
import io.mcgd.data.FieldMapping;
import io.mcgd.data.HashedName;
import io.mcgd.data.Sample;
import java.util.ArrayList;
import java.util.List;

/** Collects the features of a sample's crossed fields and adds their pairwise interactions. */
public final class FeatureCrosser {
    /** Bounds the size of a sample, since the number of interactions is quadratic in the number of operands. */
    public interface SizeLimit {
        /** Called before each interaction is added, with the totals that include it. Throws to reject the record. */
        void checkSize(int valueCount, int nameByteCount);
    }

    @SuppressWarnings("ArrayRecordComponent") // Operands are never compared.
    private record Operand(String field, byte[] name, double value, boolean isCategory) {}

    private final List<FieldMapping.Cross> crosses;
    private final SizeLimit sizeLimit;
    private final List<Operand> operands = new ArrayList<>();
    private byte[] nameBuffer = new byte[0];
    private int valueCount;
    private int nameByteCount;

    public FeatureCrosser(List<FieldMapping.Cross> crosses, SizeLimit sizeLimit) {
        this.sizeLimit = sizeLimit;
        this.crosses = crosses;
    }

    public void clear() {
        operands.clear();
    }

    /** Records the last entry of {@code features}, which {@code field} has just added, as an operand. */
    public void addOperand(String field, FeatureList features, boolean isCategory) {
        int lastIndex = features.size() - 1;
        operands.add(new Operand(
                field, features.getName(lastIndex).getBytes(UTF_8), features.getValues()[lastIndex], isCategory));
    }

    /** Adds the interactions to {@code sample}. Returns the largest magnitude among them, or 0 if there is none. */
    public double addCrosses(Sample sample, int initialValueCount) {
        if (operands.isEmpty()) {
            return 0;
        }
        valueCount = initialValueCount;
        nameByteCount = 0;
        double maxMagnitude = 0;
        for (FieldMapping.Cross cross : crosses) {
            List<Operand> firstOperands = findOperands(cross.first());
            List<Operand> secondOperands = findOperands(cross.second());
            // A field crossed with itself would otherwise give both a*b and b*a.
            boolean isSelfCross = cross.first().equals(cross.second());
            for (int i = 0; i < firstOperands.size(); i++) {
                for (int j = isSelfCross ? i : 0; j < secondOperands.size(); j++) {
                    double product = addCross(firstOperands.get(i), secondOperands.get(j), sample);
                    maxMagnitude = Math.max(maxMagnitude, Math.abs(product));
                }
            }
        }
        return maxMagnitude;
    }

    private List<Operand> findOperands(String parent) {
        List<Operand> matches = new ArrayList<>();
        for (Operand operand : operands) {
            if (FieldMapping.isWithin(operand.field, parent)) {
                matches.add(operand);
            }
        }
        return matches;
    }

    private double addCross(Operand first, Operand second, Sample sample) {
        int length = first.name.length + 1 + second.name.length;
        nameByteCount += length;
        sizeLimit.checkSize(++valueCount, nameByteCount);
        if (length > nameBuffer.length) {
            nameBuffer = new byte[2 * length];
        }
        System.arraycopy(first.name, 0, nameBuffer, 0, first.name.length);
        nameBuffer[first.name.length] = '*';
        System.arraycopy(second.name, 0, nameBuffer, first.name.length + 1, second.name.length);
        double product = first.value * second.value;
        FeatureList features = first.isCategory && second.isCategory ? sample.categories : sample.numbers;
        features.add(HashedName.EMPTY, nameBuffer, 0, length, product);
        return product;
    }
}
