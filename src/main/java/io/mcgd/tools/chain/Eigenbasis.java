package io.mcgd.tools.chain;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.OptionalDouble;
import java.util.Random;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.ejml.data.Complex_F64;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.ejml.dense.row.NormOps_DDRM;

/**
 * Computes the eigenvectors of a Hessenberg matrix by inverse iteration. EJML returns none for a complex eigenvalue.
 */
final class Eigenbasis {
    /**
     * Keeps the shifted matrix invertible, and is far above the rounding error that separates the copies of a repeated
     * eigenvalue.
     */
    private static final double SHIFT = 1e-10;

    /** Rounding error turns a 2 x 2 Jordan block into two eigenvectors whose matrix has an inverse norm near 1e8. */
    private static final double MAX_INVERSE_NORM = 1e6;

    private static final class ComplexVector {
        final double[] re;
        final double[] im;

        ComplexVector(double[] re, double[] im) {
            this.re = re;
            this.im = im;
        }

        ComplexVector(int size) {
            this(new double[size], new double[size]);
        }

        /** Subtracts a complex multiple of {@code other}, at indices from {@code fromIndex} on. */
        void subtractScaled(double scaleRe, double scaleIm, ComplexVector other, int fromIndex) {
            for (int j = fromIndex; j < re.length; j++) {
                double otherRe = other.re[j];
                double otherIm = other.im[j];
                re[j] -= scaleRe * otherRe - scaleIm * otherIm;
                im[j] -= scaleRe * otherIm + scaleIm * otherRe;
            }
        }

        void removeComponentAlong(ComplexVector unitVector) {
            double projectionRe = 0;
            double projectionIm = 0;
            for (int j = 0; j < re.length; j++) {
                projectionRe += unitVector.re[j] * re[j] + unitVector.im[j] * im[j];
                projectionIm += unitVector.re[j] * im[j] - unitVector.im[j] * re[j];
            }
            subtractScaled(projectionRe, projectionIm, unitVector, 0);
        }

        void normalize() {
            double norm = Math.hypot(NormOps_DDRM.normF(new DMatrixRMaj(re)), NormOps_DDRM.normF(new DMatrixRMaj(im)));
            Arrays.setAll(re, j -> re[j] / norm);
            Arrays.setAll(im, j -> im[j] / norm);
        }

        Complex_F64 get(int j) {
            return new Complex_F64(re[j], im[j]);
        }

        void set(int j, Complex_F64 value) {
            re[j] = value.real;
            im[j] = value.imaginary;
        }
    }

    private record Eigenpair(Complex_F64 value, ComplexVector vector) {}

    private final DMatrixRMaj hessenberg;
    private final int size;

    /** The augmented matrix of the linear system: each row is followed by its right-hand side. */
    private final ComplexVector[] augmentedRows;

    Eigenbasis(DMatrixRMaj hessenberg) {
        this.hessenberg = hessenberg;
        size = hessenberg.numRows;
        augmentedRows =
                Stream.generate(() -> new ComplexVector(size + 1)).limit(size).toArray(ComplexVector[]::new);
    }

    /** See {@link Spectrum#condition}. */
    OptionalDouble computeConditionNumber(List<Complex_F64> eigenvalues) {
        // A conjugate pair of vectors is a unitary transform of sqrt(2) times their real and imaginary parts.
        List<double[]> basis = new ArrayList<>();
        for (Eigenpair eigenpair : computeEigenpairs(eigenvalues)) {
            if (eigenpair.value.isReal()) {
                basis.add(eigenpair.vector.re);
            } else {
                basis.add(DoubleStream.of(eigenpair.vector.re)
                        .map(x -> x * Math.sqrt(2))
                        .toArray());
                basis.add(DoubleStream.of(eigenpair.vector.im)
                        .map(x -> x * Math.sqrt(2))
                        .toArray());
            }
        }
        DMatrixRMaj inverse = new DMatrixRMaj(basis.toArray(double[][]::new));
        double inverseNorm = CommonOps_DDRM.invert(inverse) ? NormOps_DDRM.fastNormF(inverse) : Double.NaN;
        return inverseNorm <= MAX_INVERSE_NORM
                ? OptionalDouble.of(Math.sqrt(size) * inverseNorm)
                : OptionalDouble.empty();
    }

    /** Returns one eigenpair for each real eigenvalue and one for each conjugate pair. */
    private List<Eigenpair> computeEigenpairs(List<Complex_F64> eigenvalues) {
        Random random = new Random(1);
        List<Eigenpair> eigenpairs = new ArrayList<>();
        for (Complex_F64 value : eigenvalues) {
            if (value.imaginary < 0) {
                continue;
            }
            ComplexVector start = new ComplexVector(
                    sampleGaussians(random), value.isReal() ? new double[size] : sampleGaussians(random));
            ComplexVector vector = applyInverseIteration(value, start);
            // Orthogonalise against the previous vectors of a repeated eigenvalue. The second iteration keeps them
            // independent, unless the eigenvalue is defective.
            for (Eigenpair previous : eigenpairs) {
                if (previous.value.minus(value).getMagnitude() < SHIFT
                        && (previous.value.isReal() || !value.isReal())) {
                    vector.removeComponentAlong(previous.vector);
                }
            }
            eigenpairs.add(new Eigenpair(value, applyInverseIteration(value, vector)));
        }
        return eigenpairs;
    }

    private double[] sampleGaussians(Random random) {
        return DoubleStream.generate(random::nextGaussian).limit(size).toArray();
    }

    /** Solves (H - eigenvalue - SHIFT) x = start by Gaussian elimination with partial pivoting, and normalizes x. */
    private ComplexVector applyInverseIteration(Complex_F64 eigenvalue, ComplexVector start) {
        for (int i = 0; i < size; i++) {
            ComplexVector row = augmentedRows[i];
            System.arraycopy(hessenberg.data, i * size, row.re, 0, size);
            Arrays.fill(row.im, 0);
            row.re[i] -= eigenvalue.real + SHIFT;
            row.im[i] -= eigenvalue.imaginary;
            row.set(size, start.get(i));
            if (i > 0) {
                eliminateBelow(i - 1);
            }
        }
        ComplexVector x = new ComplexVector(size);
        for (int i = size - 1; i >= 0; i--) {
            ComplexVector row = augmentedRows[i];
            double re = row.re[size];
            double im = row.im[size];
            for (int j = i + 1; j < size; j++) {
                re -= row.re[j] * x.re[j] - row.im[j] * x.im[j];
                im -= row.re[j] * x.im[j] + row.im[j] * x.re[j];
            }
            x.set(i, new Complex_F64(re, im).divide(row.get(i)));
        }
        x.normalize();
        return x;
    }

    private void eliminateBelow(int i) {
        if (augmentedRows[i + 1].get(i).getMagnitude2()
                > augmentedRows[i].get(i).getMagnitude2()) {
            Collections.swap(Arrays.asList(augmentedRows), i, i + 1);
        }
        Complex_F64 factor = augmentedRows[i + 1].get(i).divide(augmentedRows[i].get(i));
        augmentedRows[i + 1].subtractScaled(factor.real, factor.imaginary, augmentedRows[i], i + 1);
    }
}
